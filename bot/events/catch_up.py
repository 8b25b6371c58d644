"""After a sync, do what the deliveries that never came would have done."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from bot.actions.decide import consider
from bot.actions.log import ActionLog
from bot.actions.markers import expect_first_line
from bot.actions.modes import modes
from bot.actions.transfers import follow_transfers
from bot.commands.answer import answer, learn
from bot.commands.model import Request
from bot.events.outages import logging_faults
from bot.events.payloads import is_recent
from bot.events.retract import look_for_deleted_revisions, retract_outdated
from bot.github.errors import GitHubError, GoneError
from bot.github.fetch import attach_logs, fetch_thread
from bot.github.visibility import recheck_unsynced
from bot.workspace import Workspace
from index.store.facts import Facts
from index.store.listings import changed_since
from index.threads.model import Thread
from index.threads.refs import Ref

_SOURCES_A_TURN = 50


def start_listening(workspace: Workspace) -> None:
    """Note since when seenit has been speaking in each repository. What was filed before that is never news."""
    expect_first_line(workspace, time.time())
    since = _listening_since(workspace)
    speaking = {name.lower(): repo.mode for name, repo in workspace.config.repos.items() if repo.mode != "off"}
    wanted = {f"{name} {mode}" for name, mode in speaking.items()}  # a change of mode starts afresh
    known = since.all().keys()
    for key in known - wanted:
        since.remove(key)
    for key in wanted - known:
        since.put(key, int(time.time()))


def catch_up(workspace: Workspace) -> None:
    """Comment on missed issues, answer missed commands, and take back what missed edits have outdated."""
    present_name = workspace.projects.canonical
    starts = {present_name(key.split()[0]): start for key, start in _listening_since(workspace).all().items()}

    def is_news(repo: str, moment: datetime) -> bool:
        return repo in starts and moment.timestamp() >= starts[repo] and is_recent(moment)

    log = ActionLog(workspace.store)
    log.follow_renames()
    with suppress(GitHubError):
        recheck_unsynced(workspace)
    with suppress(GitHubError):  # the rest wait until their turn comes again
        fetch_in_turn(workspace, log.sources(workspace.store.sync_states.all()), _SOURCES_A_TURN)
    follow_transfers(workspace)
    for thread in _changed_threads(workspace):
        with logging_faults(thread.ref):  # after an outage, the next call starts from the same place
            for comment in thread.comments:
                if is_news(thread.repo, comment.created_at):
                    answer(workspace, thread, comment)
                else:
                    learn(Request(workspace, thread, comment))
            if is_new := is_news(thread.repo, thread.created_at):
                attach_logs(workspace, thread.ref)
            consider(workspace, thread.ref, is_news=is_new)
    retract_outdated(workspace)
    look_for_deleted_revisions(workspace)


def read_back_corrections(workspace: Workspace) -> None:
    """Learn from the commands in newly synced comments, saying nothing."""
    for thread in _changed_threads(workspace):
        for comment in thread.comments:
            learn(Request(workspace, thread, comment))


def fetch_in_turn(workspace: Workspace, sources: list[Ref], most: int) -> None:
    """No listing shows that a comment was deleted, so the threads that seenit's words rest on are read again."""
    turns = workspace.store.facts("version", int)
    start = (turns.get("sources fetched") or 0) % max(len(sources), 1)
    turns.put("sources fetched", start + most)
    for ref in (sources[start:] + sources[:start])[:most]:
        with suppress(GoneError):
            fetch_thread(workspace, ref)


def _listening_since(workspace: Workspace) -> Facts[int]:
    return workspace.store.facts("listening", int)


def _changed_threads(workspace: Workspace) -> Iterator[Thread]:
    """Those that changed since the last call ran to its end, in the repositories where seenit speaks."""
    store, speaking = workspace.store, [repo for repo, mode in modes(workspace).items() if mode != "off"]
    cursors, (_, revision) = store.facts("version", int), store.clock()
    changed = changed_since(store, cursors.get("caught up") or 0, speaking)
    yield from filter(None, (store.get(ref) for ref in changed if ref.kind == "thread"))
    cursors.put("caught up", revision)
