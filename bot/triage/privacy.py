"""Keep a private repository's threads out of what is said in any other."""

from bot.workspace import Workspace


def hidden_repos(workspace: Workspace, repo: str | None) -> set[str]:
    """What an answer for `repo` must leave out. With no repo, the store's own user is asking, and sees everything."""
    if repo is None:
        return set()
    private = {name for name, info in workspace.store.repos.all().items() if info.private}
    return private - {workspace.projects.canonical(repo)}
