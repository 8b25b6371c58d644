"""Keep a bare copy of a repository's default branch and release tags."""

import math
import shutil
from base64 import b64encode
from collections.abc import Container
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.github.client import connect, web_address
from bot.workspace import Workspace
from index.history.git import Remote, Repository
from index.history.releases import is_release
from index.projects.model import Project

_BRANCH = "+HEAD:refs/heads/main"
DEPTH = 10_000  # commits
ENOUGH_BYTES = 500 << 20  # a mirror of this size is made no deeper
_STEP = 2000  # a fetch that is stopped keeps nothing, so the depth is reached in steps


def update_mirror(workspace: Workspace, repo: str, ends_at: float = math.inf) -> Repository:
    remote = _remote(workspace, repo)
    mirror = Repository(_mirror_of(workspace, repo), create=True, ends_at=ends_at)
    try:
        _fetch_branch(mirror, remote)
        _fetch_releases(mirror, remote, workspace.projects.get(repo), ends_at)
    except BaseException:
        for unfinished in mirror.path.glob("objects/pack/tmp_*"):
            unfinished.unlink(missing_ok=True)
        raise
    return mirror


def mirrored_repos(workspace: Workspace) -> list[str]:
    """Those whose history is still stored."""
    stored = sorted(workspace.store.history.repo_names())
    return [repo for repo in stored if _mirror_of(workspace, repo).exists()]


def remove_other_mirrors(workspace: Workspace, kept: Container[str]) -> None:
    for folder in _folder(workspace).glob("*+*"):
        if folder.name.replace("+", "/") not in kept:
            shutil.rmtree(folder)


def _fetch_branch(mirror: Repository, remote: Remote) -> None:
    mirror.fetch(remote, [_BRANCH], *(() if mirror.resolve("main") else ("--depth=1",)))
    had = 0
    while mirror.is_shallow and had < (has := _depth(mirror)) < DEPTH and _size(mirror) < ENOUGH_BYTES:
        mirror.fetch(remote, [_BRANCH], f"--deepen={min(_STEP, DEPTH - has)}")
        had = has


def _depth(mirror: Repository) -> int:
    return int(mirror.text("rev-list", "--first-parent", "--count", "main"))


def _size(mirror: Repository) -> int:
    return sum(file.stat().st_size for file in mirror.path.glob("objects/*/*"))


def _fetch_releases(mirror: Repository, remote: Remote, project: Project | None, ends_at: float) -> None:
    listed = (line.split("\t")[1] for line in mirror.ask(remote, "ls-remote", "--tags", "--refs").splitlines())
    known = mirror.text("for-each-ref", "--format=%(refname)").split()
    tags = [tag for tag in listed if is_release(tag.removeprefix("refs/tags/"), project) and tag not in known]
    if tags and mirror.is_shallow:  # a tag from before its oldest commit would bring all that the depth left out
        since = int(mirror.text("rev-list", "--first-parent", "--max-parents=0", "--timestamp", "main").split()[0])
        mirror.fetch(remote, _same_names(_made_after(since, remote, tags, ends_at)), f"--shallow-since={since}")
    else:
        mirror.fetch(remote, _same_names(tags))


def _folder(workspace: Workspace) -> Path:
    return workspace.settings.home / "mirrors"


def _mirror_of(workspace: Workspace, repo: str) -> Path:
    return _folder(workspace) / repo.replace("/", "+")


def _remote(workspace: Workspace, repo: str) -> Remote:
    url = f"{web_address(workspace.settings)}/{repo}.git"
    if not workspace.settings.has_credentials:
        return Remote(url)
    token = connect(workspace.settings).token_for(repo)
    return Remote(url, f"Basic {b64encode(f'x-access-token:{token}'.encode()).decode()}")


def _same_names(tags: list[str]) -> list[str]:
    return [f"+{tag}:{tag}" for tag in tags]


def _made_after(seconds: int, remote: Remote, tags: list[str], ends_at: float) -> list[str]:
    """It fetches the tagged commits alone, without their files, to see their dates."""
    with TemporaryDirectory() as folder:
        probe = Repository(Path(folder), create=True, ends_at=ends_at)
        probe.fetch(remote, _same_names(tags), "--depth=1", "--filter=tree:0")
        dates = probe.text("for-each-ref", "--format=%(refname) %(committerdate:unix)%(*committerdate:unix)")
    return [tag for tag, *date in map(str.split, dates.splitlines()) if date and int(date[0]) > seconds]
