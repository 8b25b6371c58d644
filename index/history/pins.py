"""Read the pins that a commit moves."""

import re
from collections.abc import Sequence

from index.history.diffs import SUBMODULE, ChangedPath
from index.history.git import Repository, repo_at
from index.projects.catalog import Projects

_MODULES = ".gitmodules"
_SIBLING = re.compile(r"\.\./([\w.-]+?)(?:\.git)?/?")  # an address relative to the project's own


class PinReader:
    """It is given the commits of the main line in order. Any submodule is a pin, described or not."""

    def __init__(self, git: Repository, repo: str, projects: Projects) -> None:
        self._git, self._repo, self._projects = git, repo, projects
        project = projects.get(repo)
        self._described = {pin.submodule: pin for pin in (project.pins if project else ()) if pin.submodule}
        self._in_files = [pin for pin in (project.pins if project else ()) if pin.file]
        self._forks = {pin.fork: pin.upstream for each in projects for pin in each.pins if pin.fork}
        self._submodules: dict[str, str] = {}  # by path: the repository
        self._checked_out: dict[str, str] = {}  # by path: the commit
        self._pinned: dict[str, str] = {}  # by upstream

    def moved_by(self, entries: Sequence[ChangedPath]) -> dict[str, str]:
        """By upstream, the new commit or tag. It is empty for an upstream that is no longer pinned."""
        by_path, before = {entry.path: entry for entry in entries}, self._pinned_by_submodules()
        if modules := by_path.get(_MODULES):
            self._submodules = self._read_submodules(modules.new)
        for entry in entries:
            self._checked_out.pop(entry.path, None)
            if entry.mode == SUBMODULE:
                self._checked_out[entry.path] = entry.new
        after = self._pinned_by_submodules()
        now = {name: after.get(name, "") for name in before | after if before.get(name) != after.get(name)}
        for pin in self._in_files:
            if file := by_path.get(pin.file or ""):
                now[self._projects.canonical(pin.upstream)] = pin.named_in(
                    self._git.text_if_any("cat-file", "blob", file.new)
                )
        moved = {upstream: to for upstream, to in now.items() if upstream and to != self._pinned.get(upstream, "")}
        self._pinned |= moved
        return moved

    def _pinned_by_submodules(self) -> dict[str, str]:
        return {self._upstream_at(path): commit for path, commit in self._checked_out.items()}

    def _upstream_at(self, path: str) -> str:
        named = self._described[path].upstream if path in self._described else self._submodules.get(path, "")
        return self._projects.canonical(self._forks.get(named, named))

    def _read_submodules(self, blob: str) -> dict[str, str]:
        listed = self._git.text_if_any("config", "--no-includes", "--blob", blob, "--null", "--list")
        settings = dict(item.partition("\n")[::2] for item in listed.split("\0"))
        urls = {path: settings.get(f"{key[:-5]}.url", "") for key, path in settings.items() if key.endswith(".path")}
        return {path: repo for path, url in urls.items() if (repo := self._repo_at(url))}

    def _repo_at(self, url: str) -> str | None:
        if sibling := _SIBLING.fullmatch(url):
            return f"{self._repo.partition('/')[0]}/{sibling[1]}"
        return repo_at(url.replace("../../", "host:"))
