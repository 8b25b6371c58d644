"""How the bot is doing: what it knows, how fresh that is, what waits, and how its comments turned out."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from bot.actions.grading import Graded, Week, by_week, graded_comments
from bot.actions.log import ActionLog
from bot.actions.modes import modes
from bot.events.inbox import Backlog, Inbox, SetAside
from bot.settings import Mode
from bot.workspace import Workspace

_MOST_LISTED = 20


class RepoStatus(Struct, frozen=True, kw_only=True):
    repo: str
    mode: Mode | None  # None: not listed
    issues: int
    pulls: int
    synced_at: datetime | None
    sync_complete: bool


class TrackRecord(Struct, frozen=True, kw_only=True):
    comments: int
    hits: int
    false_alarms: int
    weeks: list[Week]
    latest: list[Graded]  # newest first


class Stuck(Struct, frozen=True):
    thread: str
    state: str  # due: it will be tried again; failed: it will not
    error: str


class Status(Struct, frozen=True, kw_only=True):
    repos: list[RepoStatus]
    index_bytes: int
    deliveries: Backlog
    set_aside: list[SetAside]
    actions: dict[str, int]  # by state
    stuck: list[Stuck]
    record: TrackRecord


def read_status(workspace: Workspace) -> Status:
    log, inbox = ActionLog(workspace.store), Inbox(workspace)
    graded = graded_comments(workspace)
    grades = Counter(comment.grade for comment in graded)
    troubled = {"due": log.due(), "failed": log.in_state("failed", "draft")}
    index_files = workspace.index_folder.rglob("*")
    return Status(
        repos=_repos(workspace),
        index_bytes=sum(map(_size, index_files)),
        deliveries=inbox.backlog(),
        set_aside=inbox.set_aside(),
        actions=log.counts(),
        stuck=[
            Stuck(str(each.thread), state, each.error) for state, own in troubled.items() for each in own if each.error
        ],
        record=TrackRecord(
            comments=len(graded),
            hits=grades["hit"],
            false_alarms=grades["false_alarm"],
            weeks=by_week(graded),
            latest=graded[::-1][:_MOST_LISTED],
        ),
    )


def _repos(workspace: Workspace) -> list[RepoStatus]:
    counts, listed, synced = workspace.store.counts(), modes(workspace), workspace.store.sync_states.all()
    return [
        RepoStatus(
            repo=repo,
            mode=listed.get(repo),
            issues=counts.get(repo, (0, 0))[0],
            pulls=counts.get(repo, (0, 0))[1],
            synced_at=synced[repo].synced_at if repo in synced else None,
            sync_complete=repo in synced and synced[repo].complete,
        )
        for repo in sorted(counts.keys() | listed.keys())
    ]


def _size(path: Path) -> int:
    try:
        return path.stat().st_size if path.is_file() else 0
    except FileNotFoundError:  # a running server has just merged it away
        return 0
