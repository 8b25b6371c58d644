"""What each answer from GitHub does to an action, which the writer took up as `held` and is now `current`."""

import time

from msgspec.structs import replace

from bot.actions.model import Action, ActionState
from bot.claims.model import Claims
from bot.text import one_line

_LONGEST_REASON = 300


def announced(current: Action, held: Action, claims: Claims) -> Action:
    """Its first version is about to be sent. From now on GitHub may show it, whether or not an answer comes."""
    first = current.first_claims if current.posted_at else claims
    return replace(_showing(current, held), sent_at=time.time(), sent_version=held.version, first_claims=first)


def unannounced(current: Action, held: Action) -> Action:
    """GitHub refused, so nothing arrived."""
    names = ("sent_at", "sent_version", "posted_body", "posted_claims", "first_claims", "origins")
    return replace(current, **{name: getattr(held, name) for name in names})


def written(current: Action, held: Action, comment_id: str | None) -> Action:
    """GitHub shows what `held` wanted."""
    text = held.wanted
    is_done = text is not None and text == current.wanted
    return replace(
        _arrived(_showing(current, held), text and held.version, comment_id),
        state="posted" if is_done or (current.state == "silent" and not text) else current.state,
        is_withdrawing=bool(text) and not is_done and (current.is_withdrawing or current.body is None),
    )


def erased(current: Action) -> Action:
    """The comment is gone, and its edit history with it. What it still had to say is to be posted anew."""
    now = time.time()
    return replace(
        current,
        state="due" if current.state == "posted" and current.body else current.state,
        must_erase=False,
        is_withdrawing=False,
        origins=(),
        comment_id=None,
        posted_body=None,
        posted_claims=Claims(),
        wanted_since=now,
        due_at=now,
        tries=0,
        error=None,
    )


def looked_for(current: Action, held: Action, comment_id: str | None) -> Action | None:
    """Settles whether a POST without an answer arrived. Whatever was decided since is written on the next turn."""
    if (current.sent_at, current.due_at) != (held.sent_at, held.due_at):  # someone else has taken it up
        return None
    if comment_id is None:
        return replace(current, sent_version=None, due_at=time.time(), origins=(), must_erase=False)
    is_done = current.state == "due" and current.version == held.sent_version and not current.is_withdrawing
    return replace(_arrived(current, held.sent_version, comment_id), state="posted" if is_done else current.state)


def put_off(current: Action, held: Action, wait: float, reason: str) -> Action:
    # If someone else has taken it up meanwhile, their POST keeps its time to arrive.
    due_at = max(time.time() + wait, current.due_at if current.sent_at != held.sent_at else 0)
    return replace(current, due_at=due_at, tries=current.tries + 1, error=one_line(reason, _LONGEST_REASON))


def given_up(current: Action, held: Action, state: ActionState, reason: str | None) -> Action | None:
    """What a maintainer approved goes back to them as a draft, with the reason."""
    if current.wanted != held.wanted:
        return None
    reason = reason and one_line(reason, _LONGEST_REASON)
    current = replace(current, error=reason, sent_version=None if held.sent_version else current.sent_version)
    if current.is_approved:  # a withdrawal may still follow
        refused = _noting(current, current.version, refusal=reason)
        return replace(refused, state="draft", decided_by=None, decided_at=None, due_at=time.time(), tries=0)
    may_take_back = (state, current.state) == ("silent", "due")
    return replace(
        current,
        state=current.state if current.state in ("draft", "rejected", "ended") else state,
        is_withdrawing=current.is_withdrawing and may_take_back,
        must_erase=current.must_erase and may_take_back,
        origins=() if current.must_erase and state != "silent" else current.origins,  # or it would be tried for ever
    )


def _arrived(current: Action, version: str | None, comment_id: str | None) -> Action:
    now = time.time()
    return replace(
        _noting(current, version, is_posted=True),
        comment_id=comment_id,
        sent_at=current.sent_at or now,
        sent_version=None,
        posted_at=current.posted_at or current.sent_at or now,
        due_at=now,
        tries=0,
        error=None,
    )


def _noting(action: Action, version: str | None, **outcome: object) -> Action:
    """On the latest approval of that version."""
    approvals = [each for each in action.decisions if (each.verdict, each.version) == ("approved", version)]
    noted = (replace(each, **outcome) if each in approvals[-1:] else each for each in action.decisions)
    return replace(action, decisions=tuple(noted))


def _showing(action: Action, held: Action) -> Action:
    claims = held.wanted_claims
    return replace(action, posted_body=held.wanted, posted_claims=claims, origins=action.origins_with(claims))
