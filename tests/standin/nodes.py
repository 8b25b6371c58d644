"""The stand-in's threads as GraphQL nodes. A function in a node resolves a field that takes arguments."""

from bisect import bisect_right
from datetime import timedelta

from tests.standin.world import association, now, stamp, web_url

_ORDERS = {"CREATED_AT": "created_at", "UPDATED_AT": "updated_at"}


class Missing(Exception):  # noqa: N818
    pass


def root(github, login):
    def repository(_, owner, name, **__):
        if (repo := github.repos.get(f"{owner}/{name}".lower())) is None:
            raise Missing(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return _repository(github, repo)

    def node(_, id):
        name, _, number = id.partition("#")
        return _numbered(github, github.repos[name.lower()], int(number))

    budget = {"remaining": github.extras["budget"].get("remaining", 4321), "resetAt": stamp(now() + timedelta(hours=1))}
    return {"repository": repository, "node": node, "rateLimit": budget, "viewer": {"login": login}}


def _repository(github, repo):
    def listing(is_pull):
        def resolve(info, orderBy=None, **paging):  # noqa: N803
            order = orderBy or {"field": "CREATED_AT", "direction": "ASC"}
            keys = _sorted_keys(repo, is_pull, _ORDERS[order["field"]], -1 if order["direction"] == "DESC" else 1)
            return _connection(keys, lambda key: _thread(github, repo, repo.threads[abs(key[1])]))(info, **paging)

        return resolve

    def blob(_, expression):
        text = repo.files.get(expression.removeprefix("HEAD:"))
        return None if text is None else {"__typename": "Blob", "text": text}

    return {
        "databaseId": repo.id,
        "nameWithOwner": repo.name,
        "isPrivate": repo.private,
        "defaultBranchRef": {"name": repo.default_branch},
        "object": blob,
        "issues": listing(False),
        "pullRequests": listing(True),
        "issueOrPullRequest": lambda _, number: _numbered(github, repo, number),
    }


def _sorted_keys(repo, is_pull, time, sign):
    if (is_pull, time, sign) not in repo.orders:
        repo.orders[is_pull, time, sign] = sorted(
            (sign * int(getattr(thread, time).timestamp()), sign * thread.number)
            for thread in repo.threads.values()
            if thread.is_pull == is_pull
        )
    return repo.orders[is_pull, time, sign]


def _connection(keys, node_of):
    """As on GitHub, a cursor names a place in the order, and survives changes before it."""

    def resolve(info, first=None, last=None, after=None, **_):
        asked = {field.name.value for field in info.field_nodes[0].selection_set.selections}
        if asked != {"totalCount"} and not 1 <= (first or last or 0) <= 100:
            raise ValueError(f"You must provide a `first` or `last` from 1 to 100 to paginate `{info.field_name}`.")
        start = bisect_right(keys, tuple(map(int, after.split(":")))) if after else 0
        page = keys[start:][-last:] if last else keys[start : start + (first or 0)]
        end = ":".join(map(str, page[-1])) if page else None
        page_info = {"hasNextPage": not last and start + len(page) < len(keys), "endCursor": end}
        return {"totalCount": len(keys), "pageInfo": page_info, "nodes": [node_of(key) for key in page]}

    return resolve


def _listed(nodes):
    return _connection([(at,) for at in range(len(nodes))], lambda key: nodes[key[0]])


def _numbered(github, repo, number):
    if number not in repo.threads:
        raise Missing(f"Could not resolve to an issue or pull request with the number of {number}.")
    return _thread(github, repo, repo.threads[number])


def _thread(github, repo, thread):
    def linked(kind, dated):
        records = (record for record in thread.records if record.kind == kind and dated in (None, bool(record.at)))
        return [(stamp(record.at), _linked(github, record)) for record in records]

    def timeline(info, itemTypes, **paging):  # noqa: N803
        originals = [node for _, node in linked("duplicate_of", None)]
        closings = linked("closed_by", True) or [(stamp(thread.closed_at), None)] * bool(thread.closed_at)
        events = [
            {"__typename": "ClosedEvent", "createdAt": at, "closer": node, "duplicateOf": next(iter(originals), None)}
            for at, node in closings
        ] + [
            {"__typename": "CrossReferencedEvent", "createdAt": at, "source": node}
            for at, node in linked("mentioned_by", True)
        ]
        events += github.extras["events"].get(thread.ref, [])
        wanted = {kind.title().replace("_", "") for kind in itemTypes}
        return _listed([event for event in events if event["__typename"] in wanted])(info, **paging)

    def body(_):
        if (repo.name, thread.number) in github.extras["unloadable"]:
            raise RuntimeError("Something went wrong while executing your query.")
        return thread.body

    return {
        "__typename": "PullRequest" if thread.is_pull else "Issue",
        "id": f"{repo.name}#{thread.number}",
        "url": web_url(repo, thread),
        "number": thread.number,
        "title": thread.title,
        "body": body,
        "author": actor(thread.author),
        "authorAssociation": association(thread),
        "state": thread.state.upper(),
        "stateReason": thread.state_reason and thread.state_reason.upper(),
        "createdAt": stamp(thread.created_at),
        "updatedAt": stamp(thread.updated_at),
        "closedAt": stamp(thread.closed_at),
        "mergedAt": stamp(thread.merged_at),
        "isDraft": thread.is_draft,
        "baseRefName": thread.base_branch or repo.default_branch,
        "mergeCommit": thread.merge_commit and {"oid": thread.merge_commit},
        "labels": _listed([{"name": label} for label in thread.labels]),
        "files": _listed([{"path": path} for path in thread.files]),
        "comments": _listed([_comment(github, comment) for comment in thread.comments]),
        "userContentEdits": _edits(github, thread.ref),
        "closedByPullRequestsReferences": _listed([node for _, node in linked("closed_by", False)]),
        "closingIssuesReferences": _listed([node for _, node in linked("closes", None)]),
        "timelineItems": timeline,
    }


def _linked(github, record):
    target, repo = record.target, github.repos.get(record.target.repo)
    kind = "Commit" if target.kind == "commit" else "PullRequest" if record.kind == "closed_by" else "Issue"
    url = target.url(pull=kind == "PullRequest")
    return {"__typename": kind, "url": url, "repository": {"isPrivate": bool(repo and repo.private)}}


def _edits(github, text):
    return _listed([{"deletedAt": None}, {"deletedAt": github.extras["deleted revisions"].get(text)}])


def _comment(github, comment):
    return {
        "userContentEdits": _edits(github, comment.id),
        "fullDatabaseId": comment.id,
        "author": actor(comment.author),
        "authorAssociation": association(comment),
        "body": comment.body,
        "createdAt": stamp(comment.created_at),
        "updatedAt": stamp(comment.updated_at),
        "isMinimized": comment.minimized,
    }


def actor(login):
    kind = "Bot" if login.endswith("[bot]") else "User"
    return {"__typename": kind, "login": login.removesuffix("[bot]")} if login else None
