"""Which later commits revert, copy or reland a change, by their messages and by their diffs."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar

from index.history.messages import Commit, cue, mentions

_TELLING_TITLE = 20  # characters; unrelated commits share shorter ones

C = TypeVar("C", bound=Commit)
Effect = Literal["applies", "reverts", "unclear"]


def last_effect(fix: Commit, history: Iterable[Commit]) -> Effect | None:
    """What the commits, oldest first, last did to the fix. None if none of them is about it."""
    return next((effect for _, effect in reversed(list(effects(fix, history)))), None)


def effects(fix: Commit, history: Iterable[C]) -> Iterator[tuple[C, Effect]]:
    """The commits that apply or undo the fix. A patch file that a build applies is not seen."""
    effect: Effect | None = None
    doer = fix
    for commit in history:
        if effect in ("applies", "reverts") and doer is not fix and _effect(commit, doer) == "reverts":
            found: Effect | None = "applies" if effect == "reverts" else "reverts"
        else:
            is_next_try = effect == "reverts" and commit.title == fix.title and _may_touch(commit, fix)
            found = _effect(commit, fix) or ("applies" if is_next_try else None)
        if found:
            is_partial = commit.sha != fix.sha and cue("partly").search(commit.subject.replace(fix.title, ""))
            effect, doer = "unclear" if is_partial else found, commit
            yield commit, effect


def effect_in_text(patch: str, text: str) -> Effect | None:
    """For where the later diffs are not at hand. None if the lines around the patch have changed since."""
    hunks = [hunk.splitlines()[1:] for hunk in f"\n{patch}".split("\n@@")[1:]]
    text = "\n".join(["", *text.splitlines(), ""])
    has_old, has_new = (
        ["\n".join(["", *(line[1:] for line in hunk if line[:1] in marks), ""]) in text for hunk in hunks]
        for marks in (" -", " +")
    )
    if hunks and all(has_old) and not any(has_new):
        return "reverts"
    return "applies" if hunks and all(has_new) and not any(has_old) else None


def is_about_another(commit: Commit) -> bool:
    in_subject = any(cue(name).search(commit.subject) for name in ("revert", "apply"))
    return in_subject or any(cue(name).search(commit.message) for name in ("undoes", "copies", "listed"))


def topic_of(commit: Commit) -> str:
    """The title that it shares with its reverts and relands."""
    title = commit.subject
    while quoted := cue("quoting").search(title):
        title = quoted[1]
    return re.sub(r" \(#\d+\)", "", title)


def _effect(commit: Commit, fix: Commit) -> Effect | None:
    if commit.sha == fix.sha or _names("copies", commit, fix) or _names("copies", fix, commit):
        return "applies"
    if _names("undoes", commit, fix):
        return "reverts"
    if fix.patch_id and abs(commit.patch_id) == abs(fix.patch_id):
        return "applies" if commit.patch_id == fix.patch_id else "reverts"
    if not (fix.title in commit.message or mentions(commit.message, fix.sha, fix.pull_number)):
        return None  # as for nearly all, and the rest is slow
    may_touch = _may_touch(commit, fix)
    headlines = (commit.subject, *(cue("listed").findall(commit.message) if may_touch else ()))
    # A short title names it only in a commit that changes the same file and gives no other commit's hash.
    takes_any_title = may_touch and not cue("undoes").search(commit.message)
    return next(filter(None, (_said_by(line, fix, takes_any_title=takes_any_title) for line in headlines)), None)


def _said_by(headline: str, fix: Commit, *, takes_any_title: bool) -> Effect | None:
    title = fix.title
    has_title = title in headline if len(title) >= _TELLING_TITLE else takes_any_title and f'"{title}"' in headline
    if not (has_title or mentions(headline, fix.sha, fix.pull_number)):
        return None
    before, _, after = headline.partition(title)
    reverts = list(cue("revert").finditer(before))
    applies = cue("apply").search(before)
    if applies and not (reverts and reverts[0].start() < applies.start()):
        return "applies"
    if reverts:
        return "reverts" if len(reverts) % 2 else "applies"
    same_change = not after or after.startswith(f" (#{fix.pull_number})")
    return "applies" if title in headline and same_change and cue("only_tags").fullmatch(before) else None


def _may_touch(commit: Commit, fix: Commit) -> bool:
    return not commit.paths or fix.main_path in commit.paths


def _names(pattern: str, commit: Commit, other: Commit) -> bool:
    return any(map(other.sha.startswith, cue(pattern).findall(commit.message)))
