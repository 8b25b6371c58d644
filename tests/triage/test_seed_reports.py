"""The six seed reports against the seed threads and a part of the LLVM set."""

import pytest

from bot.drafting import preview
from bot.settings import Settings
from bot.triage.report import read_report
from bot.workspace import Workspace
from index.threads.json_stream import read_records


@pytest.fixture(scope="module", params=[None, "2027-01-01T00:00:00Z"], ids=["undated", "filed later"])
def answers(request, shared, llvm_home):
    workspace = Workspace(Settings(home=llvm_home))
    reports = (record | {"createdAt": request.param} for _, record in read_records(shared / "data/seeds/reports.jsonl"))
    return {report["id"]: preview(workspace, read_report(report)) for report in reports}


@pytest.mark.parametrize(
    ("report", "original", "fix"),
    [("windows-llama", "17734", "96732"), ("granite", "2814", "2853"), ("int32-view", "1455", "1626")],
)
def test_the_original_and_its_change_come_first(answers, report, original, fix):
    first = answers[report].similar[0]
    assert (first.ref.id, first.verdict, answers[report].fixes[0].ref.id) == (original, "likely", fix)


def test_owners(answers):
    owners = {name: (answer.owner.repo, answer.owner.elsewhere) for name, answer in answers.items()}
    assert owners["windows-llama"] == ("llvm/llvm-project", True)
    assert owners["tpuc-opt"] == ("sophgo/tpu-mlir", True)
    assert not owners["granite"][1]
    assert "not upstream code" in answers["tpuc-opt"].comment


def test_a_draft_is_not_called_a_fix(answers):
    assert answers["int32-view"].fixes[0].state == "draft"
    assert "fixed" not in answers["int32-view"].comment


def test_a_removed_api_finds_its_bump(answers):
    assert answers["removed-api"].fixes[0].ref.id == "1599"


def test_an_unrelated_report_gets_silence(answers):
    assert answers["unrelated"].comment is None
