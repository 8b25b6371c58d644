import gzip
import json
import re
import subprocess
from html import escape
from pathlib import Path

import pytest

from tests.builders import REPO, crash_log, issue
from tests.servers import SEENIT

ORIGINAL, FIX = f"https://github.com/{REPO}/issues/1", f"https://github.com/{REPO}/pull/2"
LOG = crash_log().strip("`\n").encode()
TERMINAL = {"FORCE_COLOR": 1, "TERM": "xterm-256color", "COLUMNS": 120}


def line(report_id, **fields):
    return json.dumps({"id": report_id, "repo": REPO, "title": "Tiling aborts", "body": crash_log()} | fields)


@pytest.mark.parametrize(
    "log",
    [
        LOG,
        b"\xff\x00\x80 stray\n" + LOG,
        b"\0\0\0\0\n" + LOG,
        LOG.replace(b"\n", b"\r\n"),
        LOG.decode().encode("utf-16"),
        gzip.compress(LOG),
    ],
    ids=["plain", "stray bytes", "leading zeros", "CRLF", "UTF-16", "gzip"],
)
def test_a_bare_log_on_standard_input_finds_its_issue_and_fix(seenit, stored, log):
    (result,) = seenit("triage", "-", "--json", stdin=log).json
    assert (result["similar"][0]["url"], result["similar"][0]["same_crash"]) == (ORIGINAL, True)
    assert {key: result["fixes"][0][key] for key in ("url", "role", "state", "in_pin")} == {
        "url": FIX,
        "role": "fix",
        "state": "merged",
        "in_pin": None,
    }
    assert {"repo", "elsewhere", "components"} <= result["owner"].keys()


def test_a_pipe_gets_addresses_and_marked_frames_without_escape_codes(seenit, stored):
    Path("crash.log").write_bytes(LOG)
    ran = seenit("triage", "crash.log", "--repo", REPO)
    assert (ran.status, ran.err) == (0, "")
    assert ORIGINAL in ran.out and FIX in ran.out and "\x1b" not in ran.out
    assert re.search(r"^  =  \S*tileLoopNest$", ran.out, re.MULTILINE)


def test_a_terminal_gets_links_and_colour_unless_no_color_is_set(seenit, stored):
    shown = seenit("triage", "-", stdin=LOG, **TERMINAL).out
    assert re.search(rf"\x1b\]8;[^;]*;{ORIGINAL}\x1b", shown)
    assert re.search(r"\x1b\[1;32m\S*tileLoopNest", shown)
    plain = seenit("triage", "-", stdin=LOG, NO_COLOR=1, **TERMINAL).out
    assert "\x1b" not in plain and ORIGINAL in plain


@pytest.mark.parametrize("terminal", [{}, TERMINAL], ids=["pipe", "terminal"])
def test_escape_codes_and_markup_in_reports_are_only_text(seenit, workspace, terminal):
    title = "Tiling \x1b]0;owned\x07\x1b[2J\x9b2J[red]aborts[/nope] :smile:\r"
    workspace.store.save(
        [issue(1, title, crash_log(), labels=("\x1b[2J",), author="\x1b[2J"), issue(2, title, crash_log())]
    )
    for command in (("triage", "-", "--explain"), ("show", f"{REPO}#1"), ("search", "tiling"), ("sweep", REPO)):
        shown = seenit(*command, stdin=LOG, **terminal).out
        assert "[red]aborts[/nope] :smile:" in shown
        assert not re.search(r"\x1b\]0|\x1b\[2J|[\x9b\x07\r]", shown)


def test_explain_says_which_frames_were_skipped_and_why(seenit, stored):
    assert re.search(r"PrintStackTrace +\(skipped: \w", seenit("triage", "-", "--explain", stdin=LOG).out)
    assert seenit("triage", "-", "--explain", "--json", stdin=LOG).json[0]["reading"]["failures"]
    assert seenit("triage", "-", "--json", stdin=LOG).json[0]["reading"] is None


def test_a_stored_thread_is_not_its_own_duplicate(seenit, stored, github):
    (result,) = seenit("triage", f"{REPO}#1", "--json").json
    assert result["id"] == ORIGINAL and result["fixes"][0]["url"] == FIX
    assert ORIGINAL not in [other["url"] for other in result["similar"]]


def test_a_thread_that_is_not_stored_is_fetched(seenit, stored, github):
    github.add(issue(30, "Abort in the tiler", crash_log()))
    url = f"https://github.com/{REPO}/issues/30"
    without_token = seenit("triage", url, GITHUB_TOKEN="")
    assert without_token.status == 3 and "GITHUB_TOKEN" in without_token.err
    assert seenit("triage", url, "--json").json[0]["similar"][0]["url"] == ORIGINAL
    assert seenit("triage", f"{REPO}#31").status == 3
    assert not github.thread(REPO, 30).comments


def test_an_empty_store_says_how_to_fill_it_and_still_names_the_owner(seenit):
    log = b"circt-opt: /src/circt/lib/Dialect/HW/HWOps.cpp:12: void circt::hw::renamePorts(): Assertion `ok' failed.\n"
    ran = seenit("triage", "-", "--json", stdin=log)
    assert ran.status == 0 and "seenit sync" in ran.err
    assert ran.json[0]["owner"]["repo"] == "llvm/circt"


def test_a_bad_line_of_a_batch_costs_only_itself(seenit, stored):
    lines = [line("a"), '{"id": "cut", "body": "sho', line(3), line("b", repo="no repo"), "[1]", line("c", extra=[])]
    Path("batch.jsonl").write_text("\n".join(lines))
    ran = seenit("triage", "--batch", "batch.jsonl", "--json")
    assert ran.status == 2
    assert [result["id"] for result in ran.json] == ["a", None, 3, "b", None, "c"]
    assert [result.get("error", "").partition(" ")[0] for result in ran.json] == [
        f"batch.jsonl:{at}:" * (at in (2, 4, 5)) for at in range(1, 7)
    ]
    assert all(result["similar"][0]["url"] == ORIGINAL for result in ran.json if "error" not in result)


def test_a_batch_answers_each_line_of_a_pipe_as_it_comes_and_ends_quietly_when_nobody_reads(seenit, stored):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SEENIT, "triage", "--batch", "-", "--json"], text=True, **pipes) as process:
        for report_id in (1, 2):
            print(line(report_id), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == report_id
        process.stdout.close()
        print(line(3), file=process.stdin)
        process.stdin.close()
        assert process.stderr.read() == ""
    assert process.returncode == 1


def test_a_line_of_a_batch_with_several_failures_says_so(seenit, stored):
    logs = [crash_log(), crash_log("a register is spilled twice", ("spill", "assign", "Allocator::run"))]
    cases = "".join(
        f'<testcase name="t{at}"><failure>{escape(log)}</failure></testcase>' for at, log in enumerate(logs)
    )
    bodies = ["\n".join(logs), f"<testsuite>{cases}</testsuite>", logs[0] + "\n" + logs[0]]
    Path("batch.jsonl").write_text("\n".join(json.dumps({"body": body}) for body in bodies))
    notes = [result["note"] for result in seenit("triage", "--batch", "batch.jsonl", "--json").json]
    assert ["2 distinct failures" in note for note in notes] == [True, True, False]
    assert seenit("triage", "--batch", "batch.jsonl").out.count("2 distinct failures") == 2
