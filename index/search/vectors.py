"""Vectors in a plain file of rows, where a thread's id is its row. FAISS searches the rows that a query allows."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from index.embedding.embedder import Vectors
from index.search.mapped import read_mapped, write_at

_MOST_COMPARED_WHOLE = 8000
_LEAST_SHORTLIST, _SHORTLISTED_SHARE = 1500, 0.03
_ROWS_AT_ONCE = 512  # FAISS copies what it is given, and so many stay in the processor's cache


class VectorIndex:
    def __init__(self, folder: Path, centre: Sequence[float]) -> None:
        """`centre` is a typical vector. A bit for each dimension says on which side of it a vector lies."""
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._centre = np.array(centre, np.float32)
        self.reopen()

    def write(self, vectors: Mapping[int, bytes]) -> None:
        """Each value is a float16 vector, or empty to erase the row."""
        vectors = {key: vector.ljust(2 * len(self._centre), b"\0") for key, vector in vectors.items()}
        table = np.frombuffer(b"".join(vectors.values()), "<f2").reshape(-1, len(self._centre))
        sides = dict(zip(vectors, map(bytes, self._sides_of(table)), strict=True))
        for name, rows in (("vectors", vectors), ("sides", sides)):
            write_at(self._folder / name, {key * len(row): row for key, row in rows.items()})

    def reopen(self) -> None:
        """Map what has been added, here or by another process. Every row of sides has its vector."""
        sides = read_mapped(self._folder / "sides", np.dtype((np.uint8, self._sides_of(self._centre).shape)))
        self._vectors = read_mapped(self._folder / "vectors", np.dtype(("<f2", self._centre.shape)))
        self._sides = sides

    def search(self, vector: Vectors, allowed: NDArray[np.bool_], most: int) -> list[tuple[int, float]]:
        """The nearest allowed threads and their cosines."""
        faiss.omp_set_num_threads(1)  # OpenMP keeps this for each thread. Its idle helpers would spin on the cores.
        ids = self._shortlist(vector, np.flatnonzero(allowed[: len(self._sides)]))
        index = faiss.IndexScalarQuantizer(len(vector), faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
        nearest = faiss.ResultHeap(1, most, keep_max=True)
        for start in range(0, len(ids), _ROWS_AT_ONCE):
            some = ids[start : start + _ROWS_AT_ONCE]
            index.reset()
            index.add_sa_codes(self._vectors.take(some, axis=0).view(np.uint8))
            cosines, places = index.search(vector[None], min(most, len(some)))
            nearest.add_result(cosines, some[places])
        hits = zip(nearest.I[0].tolist(), nearest.D[0].tolist(), strict=True)
        return sorted((hit for hit in hits if hit[0] >= 0), key=lambda hit: (-hit[1], hit[0]))

    def get(self, thread_ids: Sequence[int] | NDArray[np.intp]) -> Vectors:
        """A row of zeros stands for a thread that is not embedded yet."""
        ids = np.array(thread_ids, np.intp)
        vectors, written = np.zeros((len(ids), len(self._centre)), np.float32), ids < len(self._vectors)
        vectors[written] = self._vectors[ids[written]]
        return vectors

    def _shortlist(self, vector: Vectors, ids: NDArray[np.intp]) -> NDArray[np.intp]:
        """Of many rows, those with the most bits in common. Reading every vector would be bound by memory."""
        if len(ids) <= _MOST_COMPARED_WHOLE:
            return ids
        count = max(_LEAST_SHORTLIST, int(_SHORTLISTED_SHARE * len(ids)))
        _, best = faiss.knn_hamming(self._sides_of(vector)[None], self._sides.take(ids, axis=0), count, "mc")
        return np.sort(ids[best[0]])

    def _sides_of(self, vectors: NDArray[Any]) -> NDArray[np.uint8]:
        size = len(self._centre)
        above = np.zeros((*vectors.shape[:-1], size + -size % 64), np.bool_)  # FAISS compares 64 bits at a time
        above[..., :size] = vectors > self._centre
        return np.packbits(above, axis=-1)
