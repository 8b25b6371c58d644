import json

import pytest

from benchmarks import owners


@pytest.fixture(scope="module")
def threads(shared):
    return owners.records(shared / "data/llvm/threads.jsonl.gz")


def test_no_known_owner_is_missed(shared):
    assert set(owners.score_owners(shared / "data/owners.jsonl")) <= {"right", "abstained"}


def test_issues_that_llvm_fixed_stay_there(shared, threads):
    fixed = set(json.loads((shared / "data/llvm/truth.json").read_text())["fixes"])
    assert len(owners.sent_elsewhere(threads, fixed)) <= 2


def test_visible_crashes_yield_a_failure(threads):
    unread, visible = owners.unread_crashes(threads)
    assert len(unread) < visible / 100


def test_most_second_logs_of_a_bug_agree_with_the_first(shared, threads):
    agreement = owners.retrace_agreement(threads, owners.records(shared / "data/llvm/retraces.jsonl"))
    assert agreement["no agreement"] <= agreement.total() / 4
