"""Decide what an issue's one comment should say, and record that. Nothing here writes to GitHub."""

import hashlib
from collections.abc import Callable

from msgspec.structs import replace

from bot.actions.labels import drop_needless_label, propose_label
from bot.actions.log import ActionLog
from bot.actions.markers import is_own
from bot.actions.model import TRIAGE, Action, Key, with_proposal
from bot.actions.modes import is_from_bot, mode_of
from bot.actions.wording import keeping_edit
from bot.claims.decide import sure_label
from bot.claims.model import Claims
from bot.claims.privacy import hidden_after_asking
from bot.claims.sources import with_sources
from bot.drafting import draft
from bot.render.json import to_json
from bot.triage.model import Triage
from bot.triage.report import report_of
from bot.triage.triage import triage
from bot.workspace import Workspace
from index.threads.model import Thread
from index.threads.refs import Ref


def consider(workspace: Workspace, ref: Ref, *, is_news: bool = False, again: bool = False) -> None:
    """Bring the comment in line with the stored issue. Safe to repeat.

    Only news starts a comment; anything else just updates one. `again` triages even an unchanged report.
    """
    is_first = is_news and not ActionLog(workspace.store).get(Key(ref))
    considered = result = None
    # Another replica may be storing an edit. Whoever finishes last must have seen the last text.
    while (thread := workspace.store.get(ref)) and _report_key(thread) != considered:
        considered = _report_key(thread)
        result = _consider_once(workspace, thread, is_news=is_news, again=again)
    if is_first and thread and not thread.is_pull:
        _wake_later_reports(workspace, thread, result or triage(workspace, report_of(thread)))


def leave_alone(workspace: Workspace, ref: Ref, reason: str, *, is_deleted: bool = False) -> None:
    """Never start or update this issue's comment again. One that still shows can yet be withdrawn."""

    def ended(action: Action) -> Action:
        if is_deleted:
            action = replace(action, posted_body=None, posted_claims=Claims(), is_withdrawing=False, origins=())
        return replace(withdrawn(action), state="ended", error=reason, is_withdrawing=action.is_withdrawing)

    ActionLog(workspace.store).put(Action(thread=ref, slot=TRIAGE), ended)


def proposed(action: Action, text: str | None, claims: Claims, *, is_draft: bool) -> Action:
    if action.state in ("rejected", "ended"):
        return action
    if text is None:
        return withdrawn(action)
    if text == action.proposed and action.state != "failed":  # which keeps an approval, and a maintainer's wording
        is_posted = action.posted_body == action.body
        return replace(action, claims=claims, posted_claims=claims if is_posted else action.posted_claims)
    return replace(with_proposal(keeping_edit(action), text, is_draft=is_draft), claims=claims)


def withdrawn(action: Action) -> Action:
    """Saying less needs no approval."""
    state = action.state if action.state in ("rejected", "ended") else "posted" if action.sent_at else "silent"
    emptied = replace(keeping_edit(action), body=None, proposed=None, claims=Claims(), report_key="")
    return replace(emptied, state=state, is_withdrawing=action.posted_body is not None)


def _consider_once(workspace: Workspace, thread: Thread, *, is_news: bool, again: bool) -> Triage | None:
    """Returns the triage, if it took one."""
    mode, log = mode_of(workspace, thread.repo), ActionLog(workspace.store)
    if thread.is_pull or mode == "off" or is_from_bot(workspace, thread):
        return None
    drop_needless_label(workspace, thread)
    logged = log.get(Key(thread.ref))
    action = logged or Action(thread=thread.ref, slot=TRIAGE)
    # The log may be younger than the comment: a workflow run starts with none.
    is_unlogged = not action.sent_at and any(is_own(workspace, said, action) for said in thread.comments)
    if not (logged or is_news or is_unlogged):
        return None

    def record(change: Callable[[Action], Action]) -> None:
        log.put(action, lambda current: change(replace(current, posted_body="") if is_unlogged else current))

    said, report_key = {correction.kind for correction in thread.corrections}, _report_key(thread)
    is_posted = bool(action.sent_at or is_unlogged) and not action.is_erased
    if "wrong" in said or (not is_posted and ("stop" in said or thread.state != "open")):
        record(withdrawn)
        return None
    is_left_alone = "stop" in said or mode == "command" or action.state in ("rejected", "ended")
    # What is asked for may also come from someone else, whose comment is no part of the key.
    if is_left_alone or (action.report_key == report_key and not (again or action.claims.lacks)):
        return None
    asked = action.posted_claims.lacks if is_posted else None
    result, claims = draft(workspace, report_of(thread), hidden_after_asking(workspace, thread.repo), asked)
    propose_label(workspace, thread, sure_label(result), is_news=is_news)
    is_echo = action.state == "silent" and not is_posted and _only_repeats(claims, thread)
    text, is_draft = None if is_echo else result.comment, mode == "approve"
    claims = with_sources(claims, text, thread.ref, workspace.store) if text else claims
    record(lambda current: replace(_updated(current, text, claims, is_draft=is_draft), report_key=report_key))
    return result


def _only_repeats(claims: Claims, thread: Thread) -> bool:
    """Whether it would only name the original that a maintainer gave, which the reply to them has done."""
    given = {correction.target for correction in thread.corrections}
    is_given = all(claim.role == "same" and claim.ref in given for claim in claims.cited)
    return is_given and not (claims.owner or claims.lacks)


def _updated(action: Action, text: str | None, claims: Claims, *, is_draft: bool) -> Action:
    """A request that has been met does not stay up while a draft waits."""
    is_met = set(action.posted_claims.lacks) > set(claims.lacks)
    only_asks_less = is_met and bool(claims.lacks) and not action.is_edited
    action = proposed(action, text, claims, is_draft=is_draft and not only_asks_less)
    is_withdrawing = action.is_withdrawing or (is_met and action.state == "draft")
    return replace(action, has_findings=not only_asks_less, is_withdrawing=is_withdrawing)


def _wake_later_reports(workspace: Workspace, thread: Thread, result: Triage) -> None:
    """Deliveries come out of order, so a later report of this bug may have been triaged without it."""
    log = ActionLog(workspace.store)
    for other in result.similar:
        if other.verdict != "weak" and other.created_at >= thread.created_at:
            action = log.get(Key(other.ref))
            if action and not action.claims.about("same"):
                consider(workspace, other.ref, again=True)


def _report_key(thread: Thread) -> str:
    report = report_of(thread)
    parts = (report.title, report.body, report.additions, report.corrections)
    return hashlib.sha256(to_json(parts)).hexdigest()[:16]
