"""Vectors in FAISS indexes of a fixed size, memory-mapped and written in place: a thread's id is its row."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from index.search.embedder import Vectors
from index.search.rows import write_at

SHARD_ROWS = 16_384


class VectorIndex:
    def __init__(self, folder: Path, dimensions: int) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._dimensions = dimensions
        self._shards: dict[int, Any] = {}

    def write(self, vectors: Mapping[int, bytes]) -> None:
        """Each value is a float16 vector, or empty to erase the row."""
        row_bytes = 2 * self._dimensions
        for shard in {thread_id // SHARD_ROWS for thread_id in vectors}:
            path = self._created(shard)
            first_row = path.stat().st_size - SHARD_ROWS * row_bytes  # the codes end the file
            own = ((key % SHARD_ROWS, vector) for key, vector in vectors.items() if key // SHARD_ROWS == shard)
            write_at(path, {first_row + row * row_bytes: vector.ljust(row_bytes, b"\0") for row, vector in own})

    def open_new_shards(self) -> None:
        paths = {int(path.stem): str(path) for path in self._folder.glob("*.faiss")}
        self._shards = {
            key: self._shards.get(key) or faiss.read_index(paths[key], faiss.IO_FLAG_MMAP_IFC) for key in sorted(paths)
        }

    def search(self, vector: Vectors, allowed: NDArray[np.bool_], most: int) -> list[tuple[int, float]]:
        """The nearest allowed threads and their cosines. The search is exact."""
        faiss.omp_set_num_threads(1)  # for this thread; idle helpers would spin on the cores that embed
        found: list[tuple[int, float]] = []
        for number, shard in self._shards.items():
            first = number * SHARD_ROWS
            if (wanted := allowed[first : first + SHARD_ROWS]).any():
                bitmap = np.packbits(wanted, bitorder="little")
                only_wanted = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bitmap))  # type: ignore[call-arg,arg-type]
                cosines, rows = shard.search(vector[None], most, params=only_wanted)
                hits = zip(rows[0].tolist(), cosines[0].tolist(), strict=True)
                found += [(first + row, cosine) for row, cosine in hits if row >= 0]
        return sorted(found, key=lambda hit: -hit[1])[:most]

    def get(self, thread_ids: Sequence[int]) -> Vectors:
        """A row of zeros stands for a thread that is not embedded yet."""
        faiss.omp_set_num_threads(1)
        vectors = np.zeros((len(thread_ids), self._dimensions), np.float32)
        numbers, rows = np.divmod(np.array(thread_ids, np.int64), SHARD_ROWS)
        for number in self._shards.keys() & set(numbers.tolist()):
            vectors[numbers == number] = self._shards[number].reconstruct_batch(rows[numbers == number])
        return vectors

    def _created(self, shard: int) -> Path:
        path = self._folder / f"{shard}.faiss"
        if not path.exists():
            index = faiss.IndexScalarQuantizer(
                self._dimensions, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
            )
            index.add_sa_codes(np.zeros((SHARD_ROWS, 2 * self._dimensions), np.uint8))
            draft = path.with_suffix(".draft")
            draft.write_bytes(faiss.serialize_index(index).data)
            draft.replace(path)
        return path
