"""The part of `seenit sync` that needs no token."""

from collections.abc import Iterator, Sequence

from bot.cli.output import note, progress
from bot.github.mirror import remove_other_mirrors, update_mirror
from bot.workspace import Workspace
from index.errors import SeenitError
from index.history.git import OutOfTimeError
from index.store.git_import import HistorySummary, import_history


def sync_histories(
    workspace: Workspace, repos: Sequence[str], ends_at: float, afresh: bool
) -> Iterator[HistorySummary | SeenitError]:
    """Upstreams come last, as they are the largest and would leave the others no time."""
    remove_other_mirrors(workspace, {*repos, *workspace.store.history.repo_names()})
    ordered = sorted(repos, key=lambda repo: -len(workspace.projects.upstreams_of(repo)))
    for done, repo in enumerate(ordered):
        try:
            with progress(f"Fetching {repo}"):
                mirror = update_mirror(workspace, repo, ends_at)
            with progress(f"Reading {repo}") as advance:
                summary = import_history(workspace.store, mirror, repo, advance, afresh=afresh)
        except OutOfTimeError:
            note(f"Time ran out before the history of {', '.join(ordered[done:])} was read. The next run goes on.")
            return
        except SeenitError as error:
            yield SeenitError(f"The history of {repo} was not read. {error}")
        else:
            yield summary
