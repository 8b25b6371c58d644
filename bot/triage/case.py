"""A report, read once and ready for the three questions."""

from collections.abc import Collection
from functools import cached_property

from msgspec.structs import replace

from bot.triage.report import Report
from bot.workspace import Workspace
from index.links.culprits import read_culprits
from index.links.graph import LinkGraph
from index.links.mentions import mentioned_refs
from index.links.model import Link
from index.logs.read import read_text
from index.profile.model import Profile
from index.profile.read import profile_of_text
from index.search.candidates import KINDS, CandidateKind, Finder
from index.threads.model import Thread
from index.threads.refs import Ref

_MOST_LINKED_CHARS = 200_000


class Case:
    """It sees the repositories that seenit knows, less the `hidden` ones: their threads, links and project files."""

    def __init__(
        self,
        workspace: Workspace,
        report: Report,
        hidden: frozenset[str] = frozenset(),
        kinds: Collection[CandidateKind] = KINDS,
    ) -> None:
        """`kinds` are the candidates that will be asked for."""
        self.workspace, self.hidden = workspace, hidden
        self.projects = projects = workspace.projects.without(hidden)
        self.report = report = replace(report, repo=report.repo and projects.canonical(report.repo))
        self.links = LinkGraph(workspace.store, workspace.known_repos() - hidden | {report.repo or ""})
        opening = read_text(report.body, report.title, projects)
        additions = [read_text(text, "", projects) for text in report.additions]
        self._opening, self._additions, self.kinds = opening, additions, kinds
        readings = (opening, *additions)
        failures = [failure for reading in readings for failure in reading.failures]
        self.reading = replace(
            opening,
            failures=tuple(sorted(failures, key=lambda failure: not failure.signature.is_crash)),
            clues=tuple(clue for reading in readings for clue in reading.clues),
            after_bump_of=tuple(repo for reading in readings for repo in reading.after_bump_of),
            describes_crash=any(reading.describes_crash for reading in readings),
        )

    @cached_property
    def profile(self) -> Profile:
        report = self.report
        return replace(
            profile_of_text(report.title, self._opening, self._additions, [link.target for link in self.culprits]),
            repo=report.repo or "",
            number=report.ref.number if report.ref else 0,
            author=report.author,
            created_at=report.created_at.timestamp() if report.created_at else None,
        )

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.workspace.index, self.profile, self.hidden, self.kinds)

    @cached_property
    def histories(self) -> set[str]:
        """The repositories whose commits are stored."""
        return self.workspace.store.history.repo_names() - self.hidden

    @cached_property
    def reproducer(self) -> bytes:
        """Its code, as a change's tests are kept."""
        from index.history.digests import runs_of

        return runs_of(self.reading.code)

    def may_be_fixed_in(self, repo: str) -> bool:
        filed_in = self.report.repo
        return filed_in in (None, repo) or repo in self.projects.upstreams_of(filed_in)

    @cached_property
    def built_by(self) -> float | None:
        """A time by which the reporter's build existed: when its commit was merged, or another report first ran it."""
        build = self.profile.build
        if not (build and (build.release or build.commit)):
            return None
        merges = [head.merged_at.timestamp()] if (head := self.built_commit) and head.merged_at else []
        return min(filter(None, [*merges, self.finder.first_showed_build()]), default=None)

    @cached_property
    def built_commit(self) -> Thread | None:
        """The stored change that was merged as the commit which the reporter built."""
        build = self.profile.build
        commits = [Ref(build.project or self.profile.repo, build.commit, "commit")] if build and build.commit else []
        return next((head for head in self.links.heads(commits).values() if head.merged_at), None)

    @cached_property
    def culprits(self) -> list[Link]:
        texts = [text[:_MOST_LINKED_CHARS] for text in self.report.texts]
        return read_culprits(texts, self.report.repo or "", self.projects)

    @cached_property
    def already_linked(self) -> set[Ref]:
        texts, repo = self.report.texts, self.report.repo or ""
        return {ref for text in texts for ref in mentioned_refs(text[:_MOST_LINKED_CHARS], repo, self.projects)}
