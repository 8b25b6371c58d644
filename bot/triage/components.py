"""Which part of the owner's code is it? In that repository's labels; failing those, a folder or a pass."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from posixpath import dirname

from msgspec.structs import replace

from bot.owner.model import Owner
from bot.triage.case import Case
from bot.workspace import Workspace
from index.components.guide import Guide
from index.components.hints import Hint, hints_of
from index.components.labeller import read_labeller
from index.components.naming import gather_evidence, is_sure, is_sure_label, probabilities
from index.components.places import folder_most_fixed, is_source, path_in_repo
from index.components.precedents import Precedent, precedents_in
from index.components.teams import team_of
from index.components.vocabulary import Vocabulary
from index.links.model import Link
from index.ranking.comparison import Comparison
from index.store.repos import RepoInfo
from index.threads.refs import Ref

_MOST_LABELS = 3
_LEAST_LIKELY = 0.1  # for a label after the first
_MOST_FIXED_ISSUES, _MOST_FIXED_FILES = 5, 6


def with_components(owner: Owner, case: Case, issues: Comparison) -> Owner:
    """While the owner is unknown the report stays where it was filed, and is named in that tracker's labels."""
    workspace, filed_in = case.workspace, case.report.repo
    repo = owner.repo or (None if owner.elsewhere else filed_in or owner.failed_in)
    if repo is None:
        return owner
    guide = _guide_of(workspace, repo)
    precedents = _with_fixed_files(precedents_in(issues.pool, repo), guide, issues.links, case)
    fixed_files = [path for issue in precedents for path in issue.fixed_files]
    from_downstream = repo in case.projects.upstreams_of(filed_in)
    hints = [
        hint._replace(path=path_in_repo(hint.printed_path, repo, case.projects, fixed_files))
        for hint in hints_of(case.report.title, case.reading, repo, from_downstream=from_downstream)
    ]
    if owner.printed_in and not any(hint.path for hint in hints):
        hints.append(Hint("place", "", path=owner.printed_in))
    path = next((hint.path for hint in hints if hint.path), "")
    is_needed = path or fixed_files or not guide.labels
    info = (is_needed and repo not in case.hidden and workspace.store.repos.get(repo)) or RepoInfo()
    vocabulary = Vocabulary(guide, read_labeller(info.labeller), hints, precedents)
    evidence = gather_evidence(vocabulary, hints, precedents)
    if ranked := probabilities(evidence):
        names = [ranked[0][0], *(label for label, chance in ranked[1:_MOST_LABELS] if chance >= _LEAST_LIKELY)]
        sure = is_sure(*ranked[0], evidence, precedents)
    else:
        passes = (hint.text for hint in hints if hint.kind == "pass")
        names = list(dict.fromkeys(filter(None, [dirname(path), *passes, folder_most_fixed(precedents)])))
        sure = bool(dirname(path))
    return replace(
        owner,
        components=tuple(names),
        component_is_sure=sure and owner.repo is not None,
        are_labels=bool(ranked),
        label_is_sure=bool(ranked and owner.repo) and is_sure_label(*ranked[0], evidence, precedents, vocabulary),
        team=team_of(info.codeowners, path) if owner.repo else "",
    )


def component_labels(workspace: Workspace, repo: str, labels: Iterable[str]) -> list[str]:
    """Those that stand for a component, whatever the report."""
    labeller = read_labeller((workspace.store.repos.get(repo) or RepoInfo()).labeller)
    return list(filter(Vocabulary(_guide_of(workspace, repo), labeller, (), ()).is_component, labels))


def _guide_of(workspace: Workspace, repo: str) -> Guide:
    return workspace.guides.get(repo) or Guide(repo=repo)


def _with_fixed_files(
    precedents: Sequence[Precedent], guide: Guide, links: Sequence[Link], case: Case
) -> list[Precedent]:
    """Looked up only for the closest, and not where a known label makes them needless."""
    closest = {i.ref for i in precedents[:_MOST_FIXED_ISSUES] if guide.components.keys().isdisjoint(i.labels)}
    fixes = [
        link
        for link in links
        if link.role == "fix" and link.subject in closest and link.target.repo == link.subject.repo
    ]
    pulls = case.links.heads({link.target for link in fixes})
    files: dict[Ref, list[str]] = defaultdict(list)
    for link in fixes:
        if pull := pulls.get(link.target):
            files[link.subject] += filter(is_source, pull.files)
    return [
        issue._replace(fixed_files=tuple(dict.fromkeys(files[issue.ref]))[:_MOST_FIXED_FILES]) for issue in precedents
    ]
