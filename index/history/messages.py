"""Read commit messages for reverts and cherry-picks."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct

from index.data_files import read_toml
from index.threads.refs import Ref, thread_ref

_PULL_NUMBER = re.compile(r" \(#(\d+)\)")
_MERGED_PULL = re.compile(r"Merge pull request #([1-9]\d{0,8})\b.*|.* \(#([1-9]\d{0,8})\)", re.ASCII)
_TELLING_TITLE = 20  # characters; unrelated commits share shorter ones

C = TypeVar("C", bound="Commit")
Effect = Literal["applies", "reverts", "unclear"]


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(read_toml(Path(__file__).with_suffix(".toml"), dict[str, str])[name], re.IGNORECASE)


class Commit(Struct, frozen=True, kw_only=True):
    sha: str
    message: str
    at: datetime
    paths: tuple[str, ...] = ()  # not every listing gives them

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0][:300].strip()

    @property
    def pull_number(self) -> str | None:
        """By which later commits speak of it. A copy may have it anywhere in its subject."""
        return next(reversed(_PULL_NUMBER.findall(self.subject)), None)

    @property
    def merged_pull(self) -> str | None:
        """The number that GitHub wrote when it merged a pull request as this commit."""
        match = _MERGED_PULL.fullmatch(self.subject)
        return (match[1] or match[2]) if match else None

    def ref_in(self, repo: str) -> Ref:
        return thread_ref(repo, self.merged_pull) if self.merged_pull else Ref(repo, self.sha, "commit")

    @property
    def title_and_body(self) -> tuple[str, str]:
        """As its pull request had them."""
        body = self.message.partition("\n")[2].strip()
        if body and self.subject.startswith("Merge pull request #"):
            title, _, body = body.partition("\n")
            return title, body.strip()
        return self.subject.removesuffix(f" (#{self.merged_pull})"), body

    @property
    def main_path(self) -> str | None:
        """A file that any revert or copy of it must touch too."""
        return min(self.paths, key=lambda path: bool(cue("side_file").search(path)), default=None)


def last_effect(fix: Commit, history: Iterable[Commit]) -> Effect | None:
    """What the commits, oldest first, last did to the fix. None if none of them is about it."""
    return next((effect for _, effect in reversed(list(effects(fix, history)))), None)


def effects(fix: Commit, history: Iterable[C]) -> Iterator[tuple[C, Effect]]:
    """The commits that apply or undo the fix, and name its hash, number or title.

    One that does not name it is not seen, nor is a patch file that a build applies.
    """
    effect: Effect | None = None
    doer = fix
    for commit in history:
        if effect in ("applies", "reverts") and _names(cue("undoes"), commit, doer):
            found: Effect | None = "applies" if effect == "reverts" else "reverts"
        else:
            found = _effect(commit, fix)
        if found:
            is_partial = commit.sha != fix.sha and cue("partly").search(commit.subject.replace(_title(fix), ""))
            effect, doer = "unclear" if is_partial else found, commit
            yield commit, effect


def is_about_another(commit: Commit) -> bool:
    in_subject = any(cue(name).search(commit.subject) for name in ("revert", "apply"))
    return in_subject or any(cue(name).search(commit.message) for name in ("undoes", "copies"))


def mentions(text: str, sha: str | None, number: str | None) -> bool:
    by_number = number and re.search(rf"(?:#|/pull/){number}\b", text)
    return bool(by_number or (sha and sha[:7] in text))


def _effect(commit: Commit, fix: Commit) -> Effect | None:
    if commit.sha == fix.sha or _names(cue("copies"), commit, fix) or _names(cue("copies"), fix, commit):
        return "applies"
    if _names(cue("undoes"), commit, fix):
        return "reverts"
    title = _title(fix)
    has_title = len(title) >= _TELLING_TITLE and title in commit.subject
    if not (has_title or mentions(commit.subject, fix.sha, fix.pull_number)):
        return None
    before, _, after = commit.subject.partition(title)
    reverts = list(cue("revert").finditer(before))
    applies = cue("apply").search(before)
    if applies and not (reverts and reverts[0].start() < applies.start()):
        return "applies"
    if reverts:
        return "reverts" if len(reverts) % 2 else "applies"
    same_change = not after or after.startswith(f" (#{fix.pull_number})")
    return "applies" if title in commit.subject and same_change and cue("only_tags").fullmatch(before) else None


def _title(commit: Commit) -> str:
    return commit.subject.removesuffix(f" (#{commit.pull_number})") or commit.sha


def _names(pattern: re.Pattern[str], commit: Commit, other: Commit) -> bool:
    return any(map(other.sha.startswith, pattern.findall(commit.message)))
