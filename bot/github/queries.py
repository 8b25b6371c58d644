"""The GraphQL that reads threads. `$size` is threads per page, and `$inner` comments, files or mentions per thread."""

from typing import NamedTuple

OUTLINE_SIZE = 10
_PAGE = "pageInfo { hasNextPage endCursor }"
_AUTHOR = "author { __typename login } authorAssociation"
_LINK = "url repository { isPrivate }"
_THREAD_LINK = f"... on Issue {{ {_LINK} }} ... on PullRequest {{ {_LINK} }}"
_MARK = f"createdAt canonical {{ {_THREAD_LINK} }} duplicate {{ {_THREAD_LINK} }}"
_DELETIONS = """deletions: timelineItems(last: 100, itemTypes: [COMMENT_DELETED_EVENT]) {
  nodes { ... on CommentDeletedEvent { createdAt deletedCommentAuthor { login } } } }"""
_EDITS = "userContentEdits(last: 100) { nodes { deletedAt } }"
_REVISIONS = f"{_EDITS} comments(last: 100) {{ nodes {{ fullDatabaseId {_EDITS} }} }}"
_IDENTITY = "databaseId nameWithOwner isPrivate"
_BUDGET = "rateLimit { remaining resetAt }"


class LongList(NamedTuple):
    """A list in a thread that may not fit in the thread's own page."""

    field: str
    arguments: str
    selection: str
    most: int

    def part(self, alias: str, after: str = "") -> str:
        return (
            f"{alias}: {self.field}(first: $inner {self.arguments} {after}) {{ {_PAGE} nodes {{ {self.selection} }} }}"
        )


LONG_LISTS = {
    "comments": LongList("comments", "", f"fullDatabaseId body createdAt updatedAt isMinimized {_AUTHOR}", 10_000),
    "files": LongList("files", "", "path", 3000),
    "mentions": LongList(
        "timelineItems",
        "itemTypes: [CROSS_REFERENCED_EVENT]",
        f"... on CrossReferencedEvent {{ createdAt source {{ {_THREAD_LINK} }} }}",
        200,
    ),
}

_SHARED = f"""__typename id url number title body createdAt updatedAt closedAt {_AUTHOR}
  labels(first: 100) {{ nodes {{ name }} }} {LONG_LISTS["comments"].part("comments")}"""

# In one query, `state` cannot have both an issue's type and a pull request's.
_ISSUE = f"""{_SHARED} issueState: state stateReason {LONG_LISTS["mentions"].part("mentions")}
  closedByPullRequestsReferences(first: 10, includeClosedPrs: true) {{ nodes {{ {_LINK} }} }}
  events: timelineItems(
    last: 10, itemTypes: [CLOSED_EVENT, REOPENED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT]
  ) {{ nodes {{ __typename
    ... on ClosedEvent {{ createdAt duplicateOf {{ {_THREAD_LINK} }}
      closer {{ ... on Commit {{ {_LINK} }} ... on PullRequest {{ {_LINK} }} }} }}
    ... on MarkedAsDuplicateEvent {{ {_MARK} }}
    ... on UnmarkedAsDuplicateEvent {{ {_MARK} }} }} }}"""

_PULL = f"""{_SHARED} state isDraft mergedAt baseRefName mergeCommit {{ oid }} {LONG_LISTS["files"].part("files")}
  closingIssuesReferences(first: 25) {{ nodes {{ {_LINK} }} }}"""


def _in_repo(variables: str, selection: str) -> str:
    return f"""query($owner: String!, $name: String!, {variables}) {{
  {_BUDGET} repository(owner: $owner, name: $name) {{ {selection} }} }}"""


def _in_thread(selection: str) -> str:
    either = f"... on Issue {{ {selection} }} ... on PullRequest {{ {selection} }}"
    return _in_repo("$number: Int!", f"issueOrPullRequest(number: $number) {{ {either} }}")


def _blob(alias: str, expression: str) -> str:
    return f"{alias}: object(expression: {expression}) {{ ... on Blob {{ text }} }}"


# In the order in which GitHub looks for the file.
CODEOWNERS = {"dotGithub": ".github/CODEOWNERS", "root": "CODEOWNERS", "docs": "docs/CODEOWNERS"}

REPO = _in_repo(
    "$labeller: String!",
    f"""{_IDENTITY} defaultBranchRef {{ name }} issues {{ totalCount }} pullRequests {{ totalCount }}
    {_blob("labeller", "$labeller")}
    {" ".join(_blob(alias, f'"HEAD:{path}"') for alias, path in CODEOWNERS.items())}""",
)

ONE_THREAD = _in_repo(
    "$number: Int!, $inner: Int!",
    f"""{_IDENTITY}
    issueOrPullRequest(number: $number) {{ ... on Issue {{ {_ISSUE} }} ... on PullRequest {{ {_PULL} }} }}""",
)

DELETED_COMMENTS, REVISIONS = _in_thread(_DELETIONS), _in_thread(_REVISIONS)


def thread_page(is_pull: bool, order: str) -> str:
    """Whole threads, latest first by CREATED_AT or UPDATED_AT."""
    return _page(is_pull, order, "$size: Int!, $inner: Int!", "$size", f"nodes {{ {_PULL if is_pull else _ISSUE} }}")


def outline_page(is_pull: bool, order: str) -> str:
    """A few of the same threads, with too little of each for it to fail."""
    return _page(is_pull, order, "", str(OUTLINE_SIZE), "nodes { number createdAt updatedAt }")


def number_page(is_pull: bool) -> str:
    return _page(is_pull, "CREATED_AT", "", "100", "totalCount nodes { number createdAt }")


def rest_of_list(typename: str, name: str) -> str:
    return f"""query($id: ID!, $after: String!, $inner: Int!) {{
  {_BUDGET} node(id: $id) {{ ... on {typename} {{ {LONG_LISTS[name].part("rest", "after: $after")} }} }} }}"""


def _page(is_pull: bool, order: str, variables: str, size: str, selection: str) -> str:
    arguments = f"first: {size}, after: $after, orderBy: {{field: {order}, direction: DESC}}"
    listing = "pullRequests" if is_pull else "issues"
    return _in_repo(f"$after: String {variables}", f"page: {listing}({arguments}) {{ {_PAGE} {selection} }}")
