"""What a command is, and what it is given."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

from bot.claims.model import Claim, Claims, OwnerClaim
from bot.claims.privacy import hidden_after_asking
from bot.github.access import is_maintainer
from bot.github.client import connect
from bot.render.comment import cite, render_claims
from bot.render.markdown import code
from bot.triage.model import Triage
from bot.triage.report import report_of
from bot.triage.triage import triage
from bot.workspace import Workspace
from index.links.mentions import mentioned_refs
from index.projects.catalog import Projects
from index.threads.model import Comment, Correction, CorrectionKind, Thread
from index.threads.refs import Ref, parse_ref, renamed


class UsageError(Exception):
    """Its message is the reply, in Markdown."""


class Request:
    """One comment that addresses seenit."""

    def __init__(self, workspace: Workspace, thread: Thread, comment: Comment) -> None:
        self.workspace = workspace
        self.thread = thread
        self.comment = comment
        self.claims = Claims()  # of the reply so far
        self.label_sentence = ""  # set if it has ordered a label

    @cached_property
    def hidden(self) -> frozenset[str]:
        return hidden_after_asking(self.workspace, self.thread.repo)

    @cached_property
    def projects(self) -> Projects:
        return self.workspace.projects.without(self.hidden)

    @cached_property
    def result(self) -> Triage:
        return triage(self.workspace, report_of(self.thread), self.hidden)

    @cached_property
    def by_maintainer(self) -> bool | None:
        return is_maintainer(connect(self.workspace.settings), self.thread.repo, self.comment.author)

    def correction(self, kind: CorrectionKind, *, target: Ref | None = None, owner: str | None = None) -> Correction:
        said = self.comment
        return Correction(kind=kind, by=said.author, at=said.created_at, target=target, owner=owner, comment_id=said.id)

    def named_in(self, words: str) -> Ref:
        """The one other thread or commit that `words` name."""
        written = f"#{words}" if words.isdigit() and len(words) < 7 else words
        refs = {ref} if (ref := parse_ref(written)) else mentioned_refs(written, self.thread.repo, self.projects)
        if len(refs) != 1:
            problem = f"{code(words)} does not name exactly one thing." if words else "That needs a target."
            raise UsageError(f"{problem} Write `#123`, `owner/repo#123` or a link after the command.")
        ref = renamed(refs.pop(), self.projects.canonical)
        if ref == self.thread.ref:
            raise UsageError("That is this thread itself.")
        return ref

    def is_pull(self, ref: Ref) -> bool | None:
        """None for what is not stored, or is not for these readers to know."""
        thread = None if ref.repo in self.hidden else self.workspace.store.heads([ref]).get(ref)
        return thread.is_pull if thread else None

    def noted(self, what: str, ref: Ref, url: str) -> str:
        """The reply to a correction. A private repository gets the same caveat as an unknown one."""
        is_citable = ref.repo in self.workspace.known_repos() - self.hidden
        caveat = "" if is_citable else " Its comments link only to public repositories that it knows, so not to this."
        return f"Noted: {what} {cite(ref, url, self.projects)}. seenit closes nothing.{caveat}"

    def note(self, *cited: Claim, owner: OwnerClaim | None = None) -> None:
        """Whatever a reply takes from the store passes here, so that it can be taken back."""
        self.claims = Claims((*self.claims.cited, *cited), owner or self.claims.owner)

    def say(self, *cited: Claim, owner: OwnerClaim | None = None) -> str:
        self.note(*cited, owner=owner)
        return render_claims(Claims(cited, owner), self.result, self.projects)

    def cite(self, ref: Ref, url: str, source_url: str = "") -> str:
        self.note(Claim(ref, "listed", source_url=source_url))
        return cite(ref, url, self.projects)


class Command(NamedTuple):
    name: str
    summary: str
    reply: Callable[[Request, str], str]  # given the words after the name
    argument: str = ""
    who: Literal["anyone", "author", "maintainer"] = "anyone"  # "author" takes in maintainers
    teach: Callable[[Request, str], Correction] | None = None

    @property
    def has_findings(self) -> bool:
        """Whether its reply draws on the store, and so waits for approval where comments do."""
        return self.who == "anyone" and self.name != "help"

    @property
    def usage(self) -> str:
        return f"`{' '.join(filter(None, ['/seenit', self.name, self.argument]))}`"
