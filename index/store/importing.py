"""Load dumps into the store in batches, so that memory stays flat."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

import msgspec

from index.store.store import Store
from index.threads.dumps import LooseComment, read_dump
from index.threads.merge import with_comments
from index.threads.model import Comment, Thread
from index.threads.refs import Ref

T = TypeVar("T")
_BATCH = 200


class ImportSummary(msgspec.Struct):
    threads: int = 0
    changed: int = 0
    orphans: int = 0  # comments on threads that are not stored


def import_files(store: Store, paths: Sequence[Path], advance: Callable[[int], None]) -> ImportSummary:
    summary = ImportSummary()
    with TemporaryFile() as loose:  # comments wait here, as their threads may come in a later file
        for batch in _batches(item for path in paths for item in read_dump(path)):
            threads = [item for item in batch if isinstance(item, Thread)]
            loose.writelines(msgspec.json.encode(item) + b"\n" for item in batch if isinstance(item, LooseComment))
            summary.threads += len(threads)
            summary.changed += store.save(threads)
            advance(len(threads))
        loose.seek(0)
        for comments in _batches(msgspec.json.decode(line, type=LooseComment) for line in loose):
            _attach(store, comments, summary)
    return summary


def _attach(store: Store, loose: list[LooseComment], summary: ImportSummary) -> None:
    heads = store.heads({item.thread for item in loose})
    comments: defaultdict[Ref, list[Comment]] = defaultdict(list)
    for item in loose:
        if head := heads.get(item.thread):
            comments[head.ref].append(item.comment)
        else:
            summary.orphans += 1
    summary.changed += store.save(
        heads.values(), lambda stored, seen: with_comments(stored or seen, comments[seen.ref])
    )


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    batch: list[T] = []
    for item in items:
        batch.append(item)
        if len(batch) == _BATCH:
            yield batch
            batch = []
    yield batch
