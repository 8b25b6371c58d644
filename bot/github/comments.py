"""Write comments, and read what is needed to write them once."""

from collections.abc import Iterator
from datetime import datetime

from bot.github import queries
from bot.github.client import GitHub
from bot.github.nodes import listed
from bot.github.reader import Reader
from index.threads.github_json import Json, read_comment
from index.threads.model import Comment
from index.threads.refs import Ref

MAX_COMMENT_CHARS = 65_000  # GitHub's 65,536, less room for the marker


def list_comments(github: GitHub, thread: Ref) -> Iterator[Comment]:
    """Oldest first."""
    return map(read_comment, github.items(thread.repo, f"/repos/{thread.repo}/issues/{thread.id}/comments"))


def last_deletion(github: GitHub, thread: Ref) -> datetime | None:
    """When one of seenit's comments there was last deleted."""
    found, login = _ask(github, thread, queries.DELETED_COMMENTS), github.login.removesuffix("[bot]").lower()
    authors = ((each["createdAt"], each["deletedCommentAuthor"]) for each in listed(found["deletions"]))
    own = (at for at, author in authors if author and author["login"].removesuffix("[bot]").lower() == login)
    return max(map(datetime.fromisoformat, own), default=None)


def with_deleted_revision(github: GitHub, thread: Ref) -> set[str]:
    """Of its "body" and the ids of its last 100 comments, those that lost a revision. No webhook tells of that."""
    found = _ask(github, thread, queries.REVISIONS)
    texts = {"body": found} | {str(each["fullDatabaseId"]): each for each in listed(found["comments"])}
    return {part for part, text in texts.items() if any(edit["deletedAt"] for edit in listed(text["userContentEdits"]))}


def create_comment(github: GitHub, thread: Ref, body: str, timeout: int) -> str:
    path = f"/repos/{thread.repo}/issues/{thread.id}/comments"
    return str(github.rest(thread.repo, "POST", path, body={"body": body}, timeout=timeout)["id"])


def edit_comment(github: GitHub, repo: str, comment_id: str, body: str, timeout: int) -> None:
    github.rest(repo, "PATCH", f"/repos/{repo}/issues/comments/{comment_id}", body={"body": body}, timeout=timeout)


def delete_comment(github: GitHub, repo: str, comment_id: str, timeout: int) -> None:
    github.rest(repo, "DELETE", f"/repos/{repo}/issues/comments/{comment_id}", timeout=timeout)


def thumbs_on(github: GitHub, repo: str, comment_id: str) -> tuple[int, int]:
    """Up and down. No webhook tells of reactions."""
    reactions = github.rest(repo, "GET", f"/repos/{repo}/issues/comments/{comment_id}").get("reactions") or {}
    return reactions.get("+1", 0), reactions.get("-1", 0)


def _ask(github: GitHub, thread: Ref, query: str) -> Json:
    answer = Reader(github, thread.repo, seconds=0).query(query, number=thread.number)
    found: Json = answer["repository"]["issueOrPullRequest"]
    return found
