"""The caches that a repository's workflows have saved."""

from bot.github.client import GitHub


def delete_older_caches(github: GitHub, repo: str, key_prefix: str) -> None:
    """Each branch keeps its newest, as one branch cannot read another's. Past 100, the next call goes on."""
    path = f"/repos/{repo}/actions/caches"
    parameters = {"key": key_prefix, "sort": "created_at", "direction": "desc", "per_page": 100}
    branches = set()
    for saved in github.rest(repo, "GET", path, parameters=parameters)["actions_caches"]:
        if saved["ref"] in branches and saved["key"].startswith(key_prefix):
            github.rest(repo, "DELETE", f"{path}/{saved['id']}")
        branches.add(saved["ref"])
