"""Add a label, and read what is needed to add it rightly. Nothing here removes one."""

from collections.abc import Iterable
from urllib.parse import quote

from bot.github.client import GitHub
from bot.github.errors import GitHubError, GoneError
from index.threads.github_json import read_thread
from index.threads.model import Thread
from index.threads.refs import Ref


def issue_now(github: GitHub, thread: Ref) -> Thread:
    """Without its comments."""
    return read_thread(github.rest(thread.repo, "GET", _path(thread)))


def removed_labels(github: GitHub, thread: Ref) -> set[str]:
    """All that were ever taken off the issue."""
    events = github.items(thread.repo, f"{_path(thread)}/events")
    return {event["label"]["name"] for event in events if event["event"] == "unlabeled"}


def label_exists(github: GitHub, repo: str, label: str) -> bool:
    try:
        github.rest(repo, "GET", f"/repos/{repo}/labels/{quote(label, safe='')}")
    except GoneError:
        return False
    return True


def add_label(github: GitHub, thread: Ref, label: str, timeout: int) -> None:
    """Safe to repeat. GitHub creates a label that the repository lacks, so ask `label_exists` first."""
    now = github.rest(thread.repo, "POST", f"{_path(thread)}/labels", body={"labels": [label]}, timeout=timeout)
    if not is_among(label, (each["name"] for each in now)):
        raise GitHubError("GitHub took the request, but did not add the label.")


def is_among(label: str, labels: Iterable[str]) -> bool:
    """GitHub ignores the case of labels."""
    return label.lower() in map(str.lower, labels)


def _path(thread: Ref) -> str:
    return f"/repos/{thread.repo}/issues/{thread.id}"
