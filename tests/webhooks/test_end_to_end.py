"""The whole path on real threads: signed webhooks into a real server, comments out to the stand-in."""

import json
import shutil
from math import inf

from index.threads.refs import parse_ref

FIRST_NUMBER = 900_001


def test_six_reports_get_the_right_comments(llvm_home, shared, tmp_path, serve, tracker):
    lines = (shared / "data/seeds/reports.jsonl").read_text(encoding="utf-8").splitlines()
    reports = {report["id"]: report for report in map(json.loads, lines)}
    shutil.copytree(llvm_home, tmp_path / "home")
    server = serve(modes={report["repo"]: "auto" for report in reports.values()})

    tracker.github.fail(500, when=lambda request: "/comments" not in request.path, times=inf)  # every side look-up
    answers = {name: server.api("POST", "/api/triage", json=report).json() for name, report in reports.items()}
    numbers = {name: number for number, name in enumerate(reports, FIRST_NUMBER)}
    for name, report in reports.items():
        event = tracker.open(numbers[name], report["title"], report["body"], repo=report["repo"])
        assert [server.deliver(event, name).status_code for _ in range(2)] == [202, 202]
    server.settle()
    said = {name: tracker.said(numbers[name], repo=report["repo"]) for name, report in reports.items()}

    assert {name: len(comments) for name, comments in said.items()} == {name: name != "unrelated" for name in reports}
    assert answers["unrelated"]["comment"] is None
    for name, original, fix in [
        ("windows-llama", "iree-org/iree#17734", "llvm/llvm-project#96732"),
        ("granite", "onnx/onnx-mlir#2814", "onnx/onnx-mlir#2853"),
        ("int32-view", "tenstorrent/tt-mlir#1455", None),
        ("removed-api", None, "onnx/onnx-mlir#1599"),
    ]:
        for kind, expected in (("similar", original), ("fixes", fix)):
            if expected:
                assert str(parse_ref(answers[name][kind][0]["url"])) == expected
                assert f"#{expected.partition('#')[2]}](" in said[name][0]
        assert not original or "Likely the same bug" in said[name][0]
    assert answers["windows-llama"]["owner"]["repo"] == "llvm/llvm-project"
    assert answers["windows-llama"]["owner"]["elsewhere"]
    assert not answers["granite"]["owner"]["elsewhere"]
    assert "not upstream code" in said["tpuc-opt"][0]
    assert "sophgo/tpu-mlir" in said["tpuc-opt"][0]
    (draft,) = (line for line in said["int32-view"][0].splitlines() if "#1626]" in line)
    assert "draft" in draft
    assert "fixed" not in said["int32-view"][0]
