"""Labels and requests through a real server, with a repository in each mode."""

import json

from tests.chores import LABEL, SLOW, asked_on, labelled_history, labels_on

MODES = ("auto", "approve", "command", "off")
REPOS = {mode: f"acme/{mode}" for mode in MODES}


def test_each_mode(serve, tracker):
    for repo in REPOS.values():
        tracker.github.repo(repo, private=True)  # so that none is told of another's reports
    server = serve(modes={repo: f"{mode} labels ask" for mode, repo in REPOS.items()})

    def everywhere(act):
        for repo in REPOS.values():
            for event in act(repo):
                server.deliver(event)
        server.settle()
        return [(LABEL in labels_on(tracker, 10, repo), asked_on(tracker, 11, repo)) for repo in REPOS.values()]

    def history_then_reports(repo):
        for event in labelled_history(tracker, repo):
            yield event._replace(payload=event.payload | {"action": "labeled"})
        yield from [tracker.open(10, SLOW, "", repo=repo), tracker.open(11, repo=repo)] * 2

    lacks = ["reproducer", "command", "version"]
    assert everywhere(history_then_reports) == [(True, lacks), (False, None), (False, None), (False, None)]

    drafts = [json.loads(line) for line in server.run("review", "--json").stdout.splitlines()]
    (label,) = (draft for draft in drafts if draft["body"] == LABEL)
    assert server.run("review", "approve", label["url"], "--version", label["version"]).returncode == 0
    assert server.run("review", "approve", f"{REPOS['approve']}#11").returncode == 0
    ordered = everywhere(lambda repo: [tracker.say(10, "ada", "/seenit label", repo=repo)])
    assert ordered == [(True, lacks), (True, lacks), (True, None), (False, None)]

    def undo(repo):
        tracker.relabel(10, repo=repo)  # and no delivery tells of it
        yield tracker.say(11, "reporter11", "https://godbolt.org/z/x1y2z3", repo=repo)
        yield tracker.say(10, "ada", "/seenit label", repo=repo)

    assert everywhere(undo) == [(False, []), (False, []), (False, None), (False, None)]
    assert len(tracker.github.requests("POST", "/labels")) == 3
