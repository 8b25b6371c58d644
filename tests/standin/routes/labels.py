"""A repository's labels, and the history of each issue's."""

from tests.standin.routes.threads import find_repo, find_thread, page_of
from tests.standin.server import refusal, route


def define_labels(github, repo, *names):
    github.extras["labels"].update({(repo, name.lower()): name for name in names})


def set_labels(github, repo, number, names):
    with github.lock:
        before = github.thread(repo, number).labels
        changes = {"unlabeled": set(before) - set(names), "labeled": set(names) - set(before)}
        events = [{"event": event, "label": {"name": name}} for event, changed in changes.items() for name in changed]
        github.extras["issue events"].setdefault((repo, number), []).extend(events)
        github.edit(repo, number, labels=tuple(names))


@route("GET", "/repos/{repo}/labels/{rest}")
def get_label(github, request, repo, rest):
    find_repo(github, repo)
    name = github.extras["labels"].get((repo, rest.lower()))
    return {"name": name} if name else refusal(404, "Not Found")


@route("GET", "/repos/{repo}/issues/{number}/events")
def list_events(github, request, repo, number):
    _, thread = find_thread(github, request, repo, number)
    events = github.extras["issue events"].get((repo, thread.number), [])
    return page_of(github, request, [{"event": "subscribed"}, *events])


@route("POST", "/repos/{repo}/issues/{number}/labels")
def add_labels(github, request, repo, number):
    """As on GitHub, a label that the repository lacks is created."""
    _, thread = find_thread(github, request, repo, number)
    added = [github.extras["labels"].setdefault((repo, name.lower()), name) for name in request.json["labels"]]
    names = list(dict.fromkeys([*thread.labels, *added]))
    set_labels(github, repo, thread.number, names)
    return [{"name": name} for name in names]
