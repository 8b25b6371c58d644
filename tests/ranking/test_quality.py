"""A quick guard against regressions. The shipped weights have seen this tracker, so these are not held-out figures."""

from bot.replay.run import judge_answer
from bot.replay.timeline import open_timeline
from bot.settings import Settings
from bot.triage.report import as_filed
from bot.triage.triage import triage
from bot.workspace import Workspace
from index.ranking.scoring import scores_of
from tests import llvm_part


def test_second_logs_find_their_bug(shared, llvm_home):
    workspace = Workspace(Settings(home=llvm_home))
    scores = scores_of(
        [judge_answer(triage(workspace, report).similar, bugs) for report, bugs in llvm_part.second_logs(shared)]
    )
    assert scores.top1 >= 0.56
    assert scores.top3 >= 0.81


def test_duplicates_are_found_and_distinct_issues_left_alone(shared, llvm_home):
    answers = llvm_part.originals(shared)
    with open_timeline(Workspace(Settings(home=llvm_home))) as timeline:
        issues = timeline.filed(lambda _, ref: ref in answers)
        scores = scores_of(
            [judge_answer(triage(timeline.past, as_filed(issue)).similar, answers[issue.ref]) for issue in issues]
        )
    assert scores.top1 >= 0.9
    assert scores.top3 >= 0.93
    assert scores.caught_by_default >= 0.26
    assert scores.false_alarms_by_default <= 0.022
