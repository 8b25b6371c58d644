"""Which build a report says that it ran."""

from collections.abc import Iterable, Iterator
from itertools import islice

from index.logs.model import Build
from index.logs.rulebook import mapping, regex, rule
from index.projects.catalog import Projects

_MOST_READ = 20_000  # characters from each end of a text
_MOST_VERSIONS = 40
_CONTEXT = 120
# `_SHA` and `_VERSION` look behind only after their first character, which lets the search skip ahead.
_SHA = r"[0-9a-f](?<![\w.-].)[0-9a-f]{6,39}(?![\w-]|\.\w)"
_FRAME = r"\n *#\d++ +0x[^\n/]*+"  # up to its path; the bulk of a long report, and it names no build
_LINKED_REPO = r"([\w-]+/[\w.-]+?)(?:\.git)?(?: |@|/commit/|/tree/)\Z"
_VERSION = (
    r"\d(?<![\d.].)\d{0,2}+(?:\.\d{1,3}){2,3}(?:[-.+]?(?:git|dev|pre|rc|nightly|alpha|beta)\w{0,12}|\+)?(?!\.?\d)"
)


def read_build(text: str, projects: Projects) -> Build | None:
    """Of several versions, none is known to be the one that failed. The main branch outranks a release."""
    ends = regex(_FRAME).sub("\n", "\n".join(_ends(text)))
    versions = set(_versions(ends, projects))
    commits = {sha[:7] for _, sha in built_commits([ends])}
    prerelease = max((version for _, version in versions if rule("builds", "unreleased").search(version)), default="")
    on_main = bool(prerelease) or any(marker in ends for marker in mapping("builds", "main_branch"))
    if not (versions or commits or on_main):
        return None
    owners = {project for project, _ in versions}
    releases = {version for _, version in versions}
    return Build(
        project=max(owners, default="") if len(owners - {""}) <= 1 else "",
        release=releases.pop() if len(releases) == 1 and not on_main else "",
        commit=commits.pop() if len(commits) == 1 else "",
        on_main=on_main,
        prerelease=prerelease,
    )


def _ends(text: str) -> tuple[str, str]:
    return text[:_MOST_READ], text[_MOST_READ:][-_MOST_READ:]


def _versions(text: str, projects: Projects) -> Iterator[tuple[str, str]]:
    """Each with its project's repository, which is empty for the tracker's own."""
    for match in islice(regex(_VERSION).finditer(text), _MOST_VERSIONS):
        before, line = _surroundings(text, *match.span())
        if rule("builds", "not_run").search(line) or rule("builds", "vendors").search(line):
            continue
        if rule("builds", "unnamed").search(before):
            yield "", match[0]
        elif named := rule("builds", "named").search(before[-70:]):
            name = named["name"].lower()
            if project := projects.of_tool(name) or next((p for p in projects if p.short_name == name), None):
                yield project.repo, match[0]


def _surroundings(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands just before a match, and the rest of its line."""
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return before, before.rpartition("\n")[2] + " " + after.partition("\n")[0]


def built_commits(texts: Iterable[str]) -> Iterator[tuple[str | None, str]]:
    """Each commit that may be the reporter's build, with its repository if the text names one."""
    for text in (part for whole in texts for part in _ends(whole)):
        for match in regex(_SHA).finditer(text):
            before, line = _surroundings(text, *match.span())
            if match[0].isdigit() and len(match[0]) < 40:
                continue
            linked = regex(_LINKED_REPO).search(before)
            said = before.rpartition("http")[0] if linked and "http" in before else before
            if rule("builds", "built").search(said) and not rule("builds", "not_built").search(line):
                yield linked and linked[1].lower(), match[0]


def named_revisions(text: str) -> list[str]:
    """The first few commits and versions in it, whatever is said of them."""
    ends = "\n".join(_ends(text))
    found = (
        match[0] for pattern in (_SHA, _VERSION) for match in islice(regex(pattern).finditer(ends), _MOST_VERSIONS)
    )
    return list(dict.fromkeys(found))
