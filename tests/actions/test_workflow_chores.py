"""Labels and requests in Actions mode, where no run remembers another."""

from tests.builders import REPO
from tests.chores import COMMAND_AND_VERSION, LABEL, SOURCE, asked_on, labelled_history, labels_on, slow_report
from tests.standin.server import refusal


def test_a_label_is_added_once_and_stays_off_once_removed(workflow, tracker, monkeypatch):
    labelled_history(tracker)
    opened = slow_report(tracker)
    workflow.run(opened)
    assert labels_on(tracker) == ()
    monkeypatch.setenv("INPUT_LABELS", "true")  # as action.yml passes it
    for sent in (1, 0):
        workflow.run(opened)
        assert (labels_on(tracker), len(tracker.github.requests("POST", "/labels"))) == ((LABEL,), sent)
    tracker.relabel(10)
    workflow.run(tracker.change("edited", 10, body="It takes a minute."))
    assert labels_on(tracker) == ()


def test_a_run_fails_if_github_refuses_the_label_that_a_maintainer_orders(workflow, tracker):
    workflow.options = ["--mode", "command", "--labels"]
    labelled_history(tracker)
    slow_report(tracker)
    ordered = tracker.say(10, "ada", "/seenit label")
    tracker.github.fail(refusal(403, "Slow down", retry_after="3600"), method="POST", path="/labels")
    result = workflow.start(ordered)
    assert (result.exit_code, "Could not write" in result.stderr, labels_on(tracker)) == (1, True, ())
    workflow.run(ordered)
    assert (labels_on(tracker), len(tracker.said(10))) == ((LABEL,), 1)


def test_the_reply_says_so_if_the_workflow_may_not_label(workflow, tracker):
    workflow.options = ["--mode", "command", "--labels"]
    labelled_history(tracker)
    slow_report(tracker)
    tracker.github.fail(refusal(403, "Resource not accessible"), method="POST", path="/labels")
    assert workflow.start(tracker.say(10, "ada", "/seenit label")).exit_code == 1
    assert ["It was not added. GitHub refused" in said for said in tracker.said(10)] == [True]


def test_a_request_shrinks_and_never_returns(workflow, tracker):
    workflow.options.append("--ask")
    workflow.run(tracker.open(3, "The parser crashes", ""))
    assert asked_on(tracker, 3) == ["reproducer", "command", "version", "log"]
    supplied = tracker.say(3, "reporter3", f"{COMMAND_AND_VERSION}\n{SOURCE}")
    workflow.run(supplied)
    assert asked_on(tracker, 3) == ["log"]
    workflow.run(tracker.resay(3, supplied, "https://godbolt.org/z/x1y2z3"))
    workflow.run(tracker.unsay(3, tracker.github.thread(REPO, 3).comments[-1].id))
    assert ["withdrew" in said for said in tracker.said(3)] == [True]


def test_a_scheduled_run_notices_what_someone_else_supplied(workflow, tracker):
    workflow.options.append("--ask")
    workflow.run(tracker.open(3, "The parser crashes", ""))
    tracker.say(3, "helper", f"{COMMAND_AND_VERSION}\n{SOURCE}")
    assert (workflow.schedule(), asked_on(tracker, 3), workflow.schedule()) == (["posted"], ["log"], [])
    tracker.say(3, "helper", "https://godbolt.org/z/x1y2z3")
    assert workflow.schedule() == ["withdrawn"]
