from msgspec.structs import replace

from bot.replay.run import replay, review
from bot.replay.timeline import open_timeline
from bot.settings import Settings
from bot.workspace import Workspace
from index.threads.diff_digest import DiffDigest
from index.threads.model import Correction, RecordedLink
from tests.builders import comment, crash_log, day, issue, pull
from tests.chores import LABEL, SLOW, SOURCE
from tests.tracker import OTHER_CRASH

ORIGINAL = issue(1, "Tiling aborts on a ragged loop", crash_log(), labels=("tiling",))
BYSTANDER = issue(2, "Linker drops a weak symbol", "Only with section garbage collection.")
OPEN_PULL = pull(3, "Round the last tile up", "It was ragged.", state="open")
REPORT = issue(10, "My kernel does not compile", crash_log(), author="newcomer")


def replayed(home, threads):
    workspace = Workspace(Settings(home=home))
    workspace.store.save(threads)
    return {thread.number: result for thread, result, _ in replay(workspace, None, lambda _: None)}


def test_nothing_from_the_future_changes_an_answer(tmp_path):
    closed = {"state": "closed", "closed_at": day(20)}
    future = [
        replace(
            ORIGINAL,
            comments=(comment(20, "Fixed by #3"),),
            records=(RecordedLink("closed_by", OPEN_PULL.ref),),
            **closed,
        ),
        replace(BYSTANDER, comments=(comment(11, f"My kernel does not compile.\n{crash_log()}"),)),
        replace(OPEN_PULL, state="merged", merged_at=day(19), closed_at=day(19), merge_commit="a" * 40),
        replace(
            REPORT,
            labels=("linker", "duplicate"),
            comments=(comment(12, "Duplicate of #2"), comment(13, "It is the linker.", author="newcomer")),
            corrections=(Correction(kind="duplicate", by="maintainer", at=day(14), target=BYSTANDER.ref),),
            **closed,
        ),
        *(issue(number, REPORT.title, REPORT.body) for number in range(15, 19)),
        pull(19, "Compile my kernel", "Fixes #10"),
    ]
    then = replayed(tmp_path / "then", [ORIGINAL, BYSTANDER, OPEN_PULL, REPORT])
    assert replayed(tmp_path / "later", future)[10] == then[10]
    assert then[10].similar[0].ref == ORIGINAL.ref
    assert then[1].similar == ()


def test_patches_count_from_the_push_that_they_show(workspace):
    patched = replace(OPEN_PULL, diff=DiffDigest(lines=4), diff_at=day(8))
    workspace.store.save([patched])
    with open_timeline(workspace) as timeline:
        for moment, diff in ((7, None), (9, patched.diff)):
            timeline.advance_to(day(moment))
            assert timeline.past.store.get(patched.ref).diff == diff


def test_a_store_on_postgresql_replays_as_one_on_sqlite(tmp_path, postgres):
    threads = [replace(ORIGINAL, comments=(comment(5, "Fixed by #3"),)), BYSTANDER, OPEN_PULL, REPORT]
    workspace = Workspace(Settings(home=tmp_path / "shared", database_url=postgres.new_database()))
    workspace.store.save(threads)
    workspace.index.fill_vectors()
    results = {thread.number: result for thread, result, _ in replay(workspace, None, lambda _: None)}
    assert results == replayed(tmp_path / "own", threads)


def test_earlier_comments_and_closings_do_count(tmp_path):
    fixed = replace(ORIGINAL, comments=(comment(5, "Fixed by #4"),), state="closed", closed_at=day(5))
    result = replayed(tmp_path, [fixed, pull(4), REPORT])[10]
    assert (result.similar[0].state, result.fixes[0].ref.id, result.fixes[0].state) == ("closed", "4", "merged")


def test_a_review_scores_by_the_trackers_own_records(workspace):
    marked = replace(REPORT, comments=(comment(12, "Duplicate of #1"),), state="closed", closed_at=day(12))
    workspace.store.save([ORIGINAL, BYSTANDER, marked, pull(5, "Keep weak symbols", "Fixes #2")])
    reviewed = review(workspace, day(2), lambda _: None)
    scores = reviewed.scores
    assert (reviewed.issues, reviewed.comments) == (2, {"right": 1, "wrong": 0, "unconfirmed": 0})
    assert (scores.answered, scores.top1, scores.distinct, scores.false_alarms_by_default) == (1, 1, 1, 0)
    assert [(said.url, said.outcome) for said in reviewed.latest] == [(REPORT.url, "right")]


def test_a_comment_is_wrong_if_the_issue_got_a_fix_of_its_own_and_else_unconfirmed(workspace):
    again = replace(REPORT, number=11, url=issue(11).url, created_at=day(11))
    workspace.store.save([ORIGINAL, REPORT, again, pull(15, "Guard empty kernels", "Fixes #10")])
    assert review(workspace, None, lambda _: None).comments == {"right": 0, "wrong": 1, "unconfirmed": 1}


def test_an_abandoned_pull_request_is_no_fix(workspace):
    workspace.store.save([ORIGINAL, REPORT, pull(15, "Guard empty kernels", "Fixes #10", state="closed")])
    assert review(workspace, None, lambda _: None).comments == {"right": 0, "wrong": 0, "unconfirmed": 1}


def test_labels_are_chosen_from_earlier_issues_and_held_against_an_issues_own(workspace):
    own_labels = [(LABEL,)] * 4 + [("area/parser", "bug"), ("bug",)]
    workspace.store.save(issue(number, SLOW, labels=labels) for number, labels in enumerate(own_labels, 1))
    # The first three have too few before them, whatever they and later ones carry.
    assert review(workspace, None, lambda _: None).chores.labels == {"right": 1, "wrong": 1, "unconfirmed": 1}


def test_requests_are_made_of_the_report_as_filed_and_held_against_peoples(workspace):
    asking, met = comment(5, "Could you share a reproducer?"), comment(6, SOURCE, author="reporter")
    workspace.store.save(
        [
            replace(ORIGINAL, comments=(asking, met)),
            issue(2, "Use after free", OTHER_CRASH, comments=(comment(5, "> Please attach the source\nNo need."),)),
            issue(3, "The parser crashes", SOURCE, comments=(comment(5, "Which version is that?"),)),
        ]
    )
    chores = review(workspace, None, lambda _: None).chores
    assert (chores.asks, chores.missed_asks) == ({True: 1, False: 1}, 1)
