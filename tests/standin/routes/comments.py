"""Comments, their reactions, and who may maintain a repository."""

from msgspec.structs import replace

from index.threads.model import Comment
from tests.standin.nodes import actor
from tests.standin.routes.threads import comment_json, find_repo, find_thread, page_of
from tests.standin.server import Response, refusal, route
from tests.standin.world import now, stamp

_PERMISSIONS = {"maintain": "write", "triage": "read"}


def grant(github, repo, login, role):
    github.extras["roles"][repo, login] = role


def lock(github, repo, number):
    github.extras["locked"][repo, number] = True


def react(github, comment_id, up=0, down=0):
    github.extras["reactions"][comment_id] = {"+1": up, "-1": down}


def add_comment(github, repo, number, author, body):
    standing = {"author": author, "by_member": (repo, author) in github.extras["roles"]}
    said = Comment(id=str(next(github.ids)), body=body, created_at=now(), updated_at=now(), **standing)
    with github.lock:
        github.edit(repo, number, comments=(*github.thread(repo, number).comments, said))
    return said


def remove_comment(github, repo, number, gone):
    thread = github.thread(repo, number)
    github.add(
        replace(thread, comments=tuple(each for each in thread.comments if each is not gone))
    )  # no listing shows it
    deletion = {
        "__typename": "CommentDeletedEvent",
        "createdAt": stamp(now()),
        "deletedCommentAuthor": actor(gone.author),
    }
    github.extras["events"].setdefault(thread.ref, []).append(deletion)


def delete_revision(github, text):
    """`text` is a comment's id, or a thread's Ref for its body."""
    github.extras["deleted revisions"][text] = stamp(now())


@route("GET", "/repos/{repo}/issues/comments/{comment_id}")
def get_comment(github, request, repo, comment_id):
    reactions = github.extras["reactions"].get(comment_id, {})
    return comment_json(*_find_comment(github, repo, comment_id)) | {"reactions": reactions}


@route("PATCH", "/repos/{repo}/issues/comments/{comment_id}")
def edit_comment(github, request, repo, comment_id):
    found, thread, comment = _find_comment(github, repo, comment_id)
    edited = replace(comment, body=request.json["body"], updated_at=now())
    github.extras["earlier texts"].setdefault(comment_id, []).append(comment.body)
    github.edit(repo, thread.number, comments=tuple(edited if each is comment else each for each in thread.comments))
    return comment_json(found, thread, edited)


@route("DELETE", "/repos/{repo}/issues/comments/{comment_id}")
def delete_comment(github, request, repo, comment_id):
    _, thread, comment = _find_comment(github, repo, comment_id)
    remove_comment(github, repo, thread.number, comment)
    return Response(204, None)


@route("GET", "/repos/{repo}/issues/{number}/comments")
def list_comments(github, request, repo, number):
    found, thread = find_thread(github, request, repo, number)
    return page_of(github, request, [comment_json(found, thread, comment) for comment in thread.comments])


@route("POST", "/repos/{repo}/issues/{number}/comments")
def create_comment(github, request, repo, number):
    found, thread = find_thread(github, request, repo, number)
    if (repo, thread.number) in github.extras["locked"]:
        return refusal(403, "Unable to create comment because issue is locked.")
    if len(request.json["body"]) > 65_536:
        return refusal(422, "Body is too long (maximum is 65536 characters)")
    said = add_comment(github, repo, number, github.tokens[request.token], request.json["body"])
    return Response(201, comment_json(found, thread, said))


@route("GET", "/repos/{repo}/collaborators/{login}/permission")
def get_permission(github, request, repo, login):
    role = github.extras["roles"].get((repo, login), "read")
    return {"permission": _PERMISSIONS.get(role, role), "role_name": role}


def _find_comment(github, name, comment_id):
    repo = find_repo(github, name)
    for thread in repo.threads.values():
        for comment in thread.comments:
            if comment.id == comment_id:
                return repo, thread, comment
    raise refusal(404, "Not Found")
