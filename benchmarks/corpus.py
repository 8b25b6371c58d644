"""Large stores grown from the evaluation sets. Text is varied and really indexed; vectors are derived, not embedded."""

import random
import re
from itertools import chain, count, islice
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from bot.settings import Settings
from bot.workspace import Workspace
from index.batches import batches

_LONG_WORD = re.compile(r"\b[A-Za-z]\w{11,40}\b")
_NOISE = 0.012  # for each dimension; a copy then has a cosine of about 0.97 to its source


def grown_home(sets, size, unseen):
    """`size` threads, in copies of the LLVM and rust trackers. The threads in `unseen` are left out."""

    def threads(sources):
        kept = [thread for home in sources.values() for thread in home.store.threads() if thread.ref not in unseen]
        random.Random(0).shuffle(kept)
        return _copies(kept, size)

    return _filled(sets, f"grown-{size}", size, threads).settings.home


def crowded_llvm(sets, others):
    """The LLVM set as it is, among so many copies of rust's threads."""

    def threads(sources):
        return chain(sources["llvm"].store.threads(), _copies(list(sources["rust"].store.threads()), others))

    return _filled(sets, f"crowded-{others}", others, threads)


def _filled(sets, name, size, threads):
    workspace = Workspace(Settings(home=sets.cache / name))
    if workspace.store.size() < size or workspace.index.unembedded():
        sources = {name: sets.home(name) for name in ("llvm", "rust")}
        for batch in batches(threads(sources)):
            workspace.store.save(batch)
        _derive_vectors(workspace, sources.values())
    for repo in workspace.store.repo_names():
        workspace.store.update_repo(repo, private=False)
    return workspace


def _copies(threads, size):
    return islice((_copy(thread, copy) for copy in count() for thread in threads), size)


def _copy(thread, copy):
    """Each copy spells a third of the long words its own way, so that the vocabulary grows with the store."""
    if not copy:
        return thread

    def varied(text):
        return _LONG_WORD.sub(lambda word: word[0] + "x" * copy * (crc32(word[0].encode(), copy) % 3 == 0), text)

    repo = f"{thread.repo}-{copy}"
    return replace(
        thread,
        repo=repo,
        url=thread.url.replace(thread.repo, repo),
        title=varied(thread.title),
        body=varied(thread.body),
        comments=tuple(replace(said, body=varied(said.body)) for said in thread.comments),
    )


def _derive_vectors(workspace, sources):
    originals = {}
    for source in sources:
        snapshot = source.index.snapshot()
        for ids in batches(snapshot.rows["embedded"].nonzero()[0].tolist()):
            vectors = np.stack([view.get(ids) for view in snapshot.vectors], axis=1)
            profiles = source.index.profiles(ids)
            originals |= {
                (profiles[key].repo, profiles[key].number): vector for key, vector in zip(ids, vectors, strict=True)
            }
    noise = np.random.default_rng(0)
    for ids in batches(workspace.index.unembedded()):
        embedded = {}
        for key, profile in workspace.index.profiles(ids).items():
            source = re.sub(r"-\d+$", "", profile.repo)
            vector = originals[source, profile.number]
            vector = vector + noise.normal(0, _NOISE * (source != profile.repo), vector.shape)
            vector /= np.linalg.norm(vector, axis=1, keepdims=True)
            embedded[key] = profile.digest_key, vector.astype("<f2").tobytes()
        workspace.store.derived.write_vectors(workspace.embedder.key, embedded)
    workspace.index.snapshot()
