"""Write a home's configuration and credentials, leaving whatever is already there as it is."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from bot.settings import CREDENTIALS_FILE, Mode, SavedApp
from bot.workspace import Workspace
from index.errors import BadInputError

_HEADER = """\
# seenit speaks only in the repositories listed here. Modes:
#   auto     comment on new issues        approve  a maintainer releases each draft with `seenit review`
#   command  answer slash commands only   off      index only
# Beside a mode, `labels = true` adds a sure component label, and `ask = true` asks for what a crash report lacks.
"""


class RepoChoice(msgspec.Struct, frozen=True):
    repo: str
    mode: Mode
    added: bool  # False: the file already had it
    reason: str = ""


def add_repos(workspace: Workspace, repos: Iterable[str]) -> list[RepoChoice]:
    """Append the repositories that `seenit.toml` lacks."""
    projects, path = workspace.project_files, workspace.settings.config_path
    modes = {projects.canonical(name): config.mode for name, config in workspace.config.repos.items()}
    choices = [
        RepoChoice(repo, modes[repo], added=False) if repo in modes else _choose(workspace, repo)
        for repo in dict.fromkeys(map(projects.canonical, repos))
    ]
    tables = "".join(_table(choice) for choice in choices if choice.added)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.write_text(_HEADER + tables, encoding="utf-8")
        elif tables:
            _append(path, tables)
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}. Set SEENIT_HOME to a folder of yours.") from None
    return choices


def save_app(home: Path, app: SavedApp) -> None:
    """Readable by its owner alone, from its first byte."""
    with os.fdopen(os.open(home / CREDENTIALS_FILE, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(msgspec.json.encode(app))


def _choose(workspace: Workspace, repo: str) -> RepoChoice:
    project = workspace.project_files.get(repo)
    if policy := project and project.bot_policy:
        return RepoChoice(repo, "approve", added=True, reason=f"{' '.join(policy.reason.split())} {policy.url}")
    return RepoChoice(repo, "auto", added=True)


def _table(choice: RepoChoice) -> str:
    why = f"# {choice.reason}\n" if choice.reason else ""
    return f'\n[repos."{choice.repo}"]\n{why}mode = "{choice.mode}"\n'


def _append(path: Path, tables: str) -> None:
    try:
        tomllib.loads(path.read_text(encoding="utf-8-sig") + tables)
    except ValueError:  # it is UTF-16, or has `repos` as an inline table
        raise BadInputError(f"{path} is written in a way that seenit cannot add to. Add this:\n{tables}") from None
    with path.open("a", encoding="utf-8") as file:
        file.write(tables)
