"""Where in a repository a report points: what names the component when there are no labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from posixpath import dirname, normpath

from index.components.precedents import Precedent
from index.components.rules import rules
from index.projects.catalog import FOREIGN_FOLDERS, Projects


def path_in_repo(printed: str, repo: str, projects: Projects, known_files: Iterable[str]) -> str:
    """Empty if it is another project's, or cannot be told from the folders of the reporter's machine."""
    if "/" not in printed and "\\" not in printed:
        return ""
    if located := projects.locate(printed):
        return normpath(located[1]) if located[0] == repo else ""
    path = normpath(printed.replace("\\", "/"))
    if known := [file for file in known_files if f"/{path}".endswith(f"/{file}") and "/" in file]:
        return max(known, key=len)
    *folders, name = path.split("/")
    if path.startswith(rules().system_folders) or not FOREIGN_FOLDERS.isdisjoint(folders):
        return ""
    checkouts = [at + 1 for at, folder in enumerate(folders) if folder.lower() == repo.partition("/")[2]]
    roots = [at for at, folder in enumerate(folders) if folder in rules().source_roots]
    start = checkouts[-1:] or roots[-1:]
    return "/".join([*folders[start[0] :], name]) if start else ""


def folder_most_fixed(precedents: Sequence[Precedent]) -> str:
    """Empty unless the issues whose fixes changed it add up to one that is alike."""
    votes: dict[str, float] = defaultdict(float)
    for issue in precedents:
        for path in issue.fixed_files:
            votes[dirname(path)] += issue.weight / len(issue.fixed_files)
    return max((folder for folder, vote in votes.items() if vote >= 1), key=votes.__getitem__, default="")


def is_source(path: str) -> bool:
    """Tests and release notes change with a fix wherever the bug was."""
    return "/" in path and rules().not_source.isdisjoint(path.lower().split("/"))
