"""Rewrite or withdraw whatever rests on text that has changed or gone, or on a repository that is not public."""

import random
from collections import defaultdict

from msgspec.structs import replace

from bot.actions.decide import consider, withdrawn
from bot.actions.log import ActionLog, Touched
from bot.actions.model import TRIAGE, Action, Key, reply_slot
from bot.actions.transfers import follow_transfers
from bot.actions.wording import without_quotes
from bot.claims.model import Claims
from bot.claims.privacy import hidden_after_asking, public_repos
from bot.claims.sources import still_holds, with_sources
from bot.commands.answer import answer
from bot.events.erase import CitedThreads, origins_left
from bot.events.outages import logging_faults
from bot.workspace import Workspace
from index.store.store import Store
from index.threads.refs import Ref, thread_ref

_MOST_REREAD = 50  # about a GraphQL point each


def retract_outdated(workspace: Workspace) -> None:
    """It looks only at what has changed since it last ran, whoever changed it, so it can follow every event."""
    log = ActionLog(workspace.store)
    follow_transfers(workspace)
    log.follow_renames()
    touched: defaultdict[Key, list[Touched]] = defaultdict(list)
    for each in log.touched():
        touched[each.key].append(each)
    for key, changes in touched.items():
        retract(workspace, key, _changed(workspace.store, changes))
        for each in changes:
            log.note_compared(each)
    for key in log.citing_others_than(public_repos(workspace)):
        retract(workspace, key, {})


def look_for_deleted_revisions(workspace: Workspace) -> None:
    """Deleting a revision changes nothing that a delivery or a sync would bring."""
    watched = ActionLog(workspace.store).quoting_edited_text()
    for action in random.sample(watched, min(len(watched), _MOST_REREAD)):
        retract(workspace, action.key, {})


def sources_now(workspace: Workspace, action: Action) -> CitedThreads:
    return {ref: workspace.store.get(ref) for ref in source_refs(workspace, action)}


def source_refs(workspace: Workspace, action: Action) -> list[Ref]:
    refs = [each.ref for each in action.claims.sources or ()] + [each.ref for each in action.origins]
    return list(dict.fromkeys(_present(workspace, ref) for ref in refs))


def is_outdated(workspace: Workspace, claims: Claims, repo: str, now: CitedThreads) -> bool:
    """`repo` is where they are said. A source that is not in `now` is taken to be unchanged."""
    sources = ((each, now[ref]) for each in claims.sources or () if (ref := _present(workspace, each.ref)) in now)
    is_public = (public_repos(workspace) | {repo}).issuperset(map(workspace.projects.canonical, claims.repos))
    return not (is_public and all(thread and still_holds(thread, source) for source, thread in sources))


def _present(workspace: Workspace, ref: Ref) -> Ref:
    return thread_ref(workspace.projects.canonical(ref.repo), ref.number)


def _changed(store: Store, changes: list[Touched]) -> CitedThreads:
    """One that was never stored may be on its way: an export has the actions before the threads."""
    return {
        each.source: thread
        for each in changes
        if (thread := store.get(each.source)) or each.was_stored or store.tombstones.get(str(each.source))
    }


def retract(workspace: Workspace, key: Key, now: CitedThreads) -> None:
    log = ActionLog(workspace.store)
    if now.get(key.thread, True) is None:
        follow_transfers(workspace)  # another process may have just moved it
        log.forget(key)
        return
    action = log.change(key, lambda action: _grounded(workspace, action)) or log.get(key)
    if action is None:
        return
    quoted_repos = {origin.ref.repo for origin in action.origins}
    if (action.claims.repos | action.posted_claims.repos | quoted_repos) - {key.thread.repo}:
        hidden_after_asking(workspace, key.thread.repo)

    def outdated(claims: Claims) -> bool:
        return is_outdated(workspace, claims, key.thread.repo, now)

    def without_outdated(current: Action) -> Action:
        if outdated(current.claims):
            current = withdrawn(current)
        wordings = (without_quotes(each) if outdated(each.claims) else each for each in current.wordings)
        current = replace(current, wordings=tuple(wordings))
        if not outdated(current.posted_claims):
            return current
        return replace(current, is_withdrawing=True, posted_body="", posted_claims=Claims())

    if outdated(action.claims):
        _decide_again(workspace, key)
    if any(map(outdated, action.all_claims)):
        log.change(key, without_outdated)
    checked = log.change(key, lambda current: _following_origins(workspace, current, now))
    if checked and checked.must_erase:
        _decide_again(workspace, key)  # a new comment may not be due where an edit was


def _following_origins(workspace: Workspace, action: Action, now: CitedThreads) -> Action | None:
    if action.must_erase:
        return None
    if (left := origins_left(workspace, action, now)) is None:
        return replace(action, must_erase=True)
    return None if left == action.origins else replace(action, origins=left)


def _decide_again(workspace: Workspace, key: Key) -> None:
    """After a fault, what is outdated is withdrawn."""
    with logging_faults(key.thread):
        if key.slot == TRIAGE:
            consider(workspace, key.thread, again=True)
        elif thread := workspace.store.get(key.thread):
            for comment in thread.comments:
                if reply_slot(comment) == key.slot:
                    answer(workspace, thread, comment, again=True)


def _grounded(workspace: Workspace, action: Action) -> Action | None:
    """An action of an older release comes without its sources. Its links to unknown repositories rest on nothing."""

    def grounded(claims: Claims, text: str) -> Claims:
        known, present_name = workspace.known_repos(), workspace.projects.canonical
        cited = tuple(claim for claim in claims.cited if present_name(claim.ref.repo) in known)
        owner = claims.owner if claims.owner and known.issuperset(map(present_name, claims.owner.projects)) else None
        return with_sources(Claims(cited, owner), text, action.thread, workspace.store)

    versions = {"claims": (action.claims, action.body), "posted_claims": (action.posted_claims, action.posted_body)}
    found = {
        name: grounded(claims, text or "")
        for name, (claims, text) in versions.items()
        if claims.sources is None and (claims.cited or text)
    }
    origins = found["posted_claims"].origins if "posted_claims" in found else action.origins
    return replace(action, origins=origins, **found) if found else None
