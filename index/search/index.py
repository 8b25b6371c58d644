"""The store's threads, searchable by signature, words and meaning."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from math import inf
from pathlib import Path

import numpy as np

from index.batches import batches
from index.embedding.embedder import Embedder, Vectors
from index.profile.model import VIEWS, Profile
from index.search.files import IndexFiles, Snapshot
from index.search.rows import ABSENT
from index.store.store import Store

_EMBEDDING_BATCH = 256
_REPORTS_AT_ONCE = 4


class SearchIndex:
    def __init__(self, folder: Path, store: Store, embedder: Embedder, vector_source: Store | None = None) -> None:
        """`vector_source` is where to look for a text's vector before embedding it; by default, `store`."""
        self.store = store
        self.embedder = embedder
        self._vector_source = vector_source or store
        self._files = IndexFiles(folder / embedder.key, store, embedder.key, embedder.description.centre)
        # A report is triaged twice where the public may see less than the asker.
        self.start_embedding_report = lru_cache(_REPORTS_AT_ONCE)(self._start_report)

    def snapshot(self) -> Snapshot:
        return self._files.snapshot()

    def rebuild(self) -> None:
        self._files.snapshot(rebuild=True)

    def profiles(self, thread_ids: Collection[int]) -> dict[int, Profile]:
        return self.store.derived.read_profiles(thread_ids)

    def unembedded(self) -> list[int]:
        """Ids of the threads that are searchable only by words and signatures so far, newest first."""
        rows = self.snapshot().rows
        waiting = np.flatnonzero((rows["kind"] != ABSENT) & ~rows["embedded"])
        return list(waiting[np.argsort(-rows["created_at"][waiting])].tolist())

    def fill_vectors(
        self, most: int | None = None, advance: Callable[[int], None] = lambda _: None, ends_at: float = inf
    ) -> int:
        """Embed the newest `most` threads that wait, or all, until the monotonic time `ends_at`. Returns how many."""
        done = 0
        for batch in batches(self.unembedded()[:most], _EMBEDDING_BATCH):
            profiles = self.profiles(batch)
            vectors = self.start_embedding(list(profiles.values()))().astype("<f2")
            embedded = {
                key: (profile.digest_key, vector.tobytes())
                for (key, profile), vector in zip(profiles.items(), vectors, strict=True)
            }
            self.store.derived.write_vectors(self.embedder.key, embedded)
            advance(len(profiles))
            done += len(batch)
            if time.monotonic() >= ends_at:
                break
        self.snapshot()
        return done

    def _start_report(self, report: Profile) -> Callable[[], Vectors]:
        return cache(self.start_embedding([report]))

    def start_embedding(self, profiles: Sequence[Profile]) -> Callable[[], Vectors]:
        """Call the result for an array of profiles by views by dimensions. Stored text is not embedded again."""
        keys = [profile.digest_key for profile in profiles]
        stored = self._vector_source.derived.read_vectors(self.embedder.key, keys)
        missing = [at for at, key in enumerate(keys) if key not in stored]
        running = self.embedder.start([view for at in missing for view in profiles[at].views]) if missing else None

        def finish() -> Vectors:
            vectors = np.empty((len(profiles), len(VIEWS), self.embedder.description.dimensions), "<f2")
            if running:
                vectors[missing] = running.result().reshape(-1, *vectors.shape[1:])
            for vector, key in zip(vectors, keys, strict=True):
                if key in stored:
                    vector[:] = np.frombuffer(stored[key], "<f2").reshape(vector.shape)
            return vectors.astype(np.float32)

        return finish
