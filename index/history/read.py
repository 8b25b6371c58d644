"""Turn a stretch of the default branch into changes."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from index.batches import batches
from index.history.diffs import (
    ChangedPath,
    FileDiff,
    Step,
    changed_entries,
    diffs_by_commit,
    file_diffs,
    readable_files,
)
from index.history.digests import Digester
from index.history.git import Repository
from index.history.model import MOST_PATHS, Change
from index.history.names import NameCounts, Rewriter
from index.history.pins import PinReader
from index.history.printed import PrintedCounter

_BATCH = 500


def read_changes(
    git: Repository, pins: PinReader, counts: NameCounts, main_line: Sequence[str], after: Change | None
) -> Iterator[list[Change]]:
    """Batches for `main_line`, oldest first. It follows `after`; without that, its first commit adds everything."""
    steps = [Step(sha, parent) for parent, sha in pairwise([after.sha if after else None, *main_line]) if sha]
    start = [Step(after.sha, None)] if after else []
    uncounted = [] if counts.is_restored else start
    pathspecs = readable_files(git, [*uncounted, *steps])
    counts.apply(file_diffs(git, uncounted, pathspecs))
    for entries_at_start in changed_entries(git, start).values():
        pins.moved_by(entries_at_start)
    merged = _merged_commits(git, [after.sha, *main_line] if after else main_line)
    position = after.position if after else 0
    for batch in batches(steps, _BATCH):
        order = [sha for step in batch for sha in (*merged.get(step.sha, ()), step.sha)]
        commits = {commit.sha: commit for commit in git.commits(order)}
        entries = changed_entries(git, batch)
        changes = []
        for (sha, parent), diffs in zip(batch, diffs_by_commit(git, batch, pathspecs), strict=True):
            arrived = partial(Change, at=commits[sha].at)
            for side in merged.get(sha, ()):
                position += 1
                changes.append(arrived(sha=side, message=commits[side].message, position=position, on_main_line=False))
            position += 1
            change = arrived(
                sha=sha,
                message=commits[sha].message,
                position=position,
                paths=tuple(entry.path for entry in entries.get(sha, ())[:MOST_PATHS]) if parent else (),
                pins=pins.moved_by(entries.get(sha, ())),
            )
            changes.append(_with_diff(change, entries.get(sha, ()), diffs, counts))
        yield changes


def _with_diff(change: Change, entries: Sequence[ChangedPath], diffs: Iterator[FileDiff], counts: NameCounts) -> Change:
    digester, counter = Digester(), PrintedCounter()
    rewriter = Rewriter(is_bump=bool(change.pins))
    new, gone = counts.apply(digester.watch(counter.watch(rewriter.watch(diffs))))
    change = replace(change, printed=counter.printed, patch_id=digester.patch_id(entries))
    return replace(change, diff=digester.digest(), new_names=new, gone_names=gone, rewrites=rewriter.rewrites(gone))


def _merged_commits(git: Repository, main_line: Sequence[str]) -> dict[str, list[str]]:
    """For each merge after the first commit of the line, the commits that it brought in, oldest first."""
    listed = git.lines("rev-list", "--parents", "--topo-order", "--reverse", f"{main_line[0]}..{main_line[-1]}")
    waiting = {sha: (at, parents) for at, (sha, *parents) in enumerate(line.decode().split() for line in listed)}
    merged = {}
    for sha in main_line[1:]:
        found, parents = [], waiting.pop(sha)[1]
        for parent in parents:
            if side := waiting.pop(parent, None):
                found.append((side[0], parent))
                parents += side[1]
        if found:
            merged[sha] = [side for _, side in sorted(found)]
    return merged
