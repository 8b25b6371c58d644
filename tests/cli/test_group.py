import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from msgspec.structs import replace

from bot.groups.model import Night, Sample
from bot.groups.night import as_bug
from bot.render.job_summary import night_markdown
from bot.triage.report import Report
from bot.triage.triage import triage
from index.threads.refs import thread_ref
from tests.archives import zipped
from tests.builders import REPO, comment, crash_log, day, issue, pull
from tests.history.clones import Clone
from tests.servers import API_TOKEN, SEENIT

FIXED = crash_log().strip("`\n")
KNOWN = crash_log("a fold must keep the type", ("foldCast", "foldAll", "FoldPass::run")).strip("`\n")
NEW = crash_log("the stride is never negative", ("lowerCopy", "lowerAll", "LowerPass::run")).strip("`\n")
LOGS = {"1.log": FIXED, "2.log": KNOWN, "3.log": NEW, "4.log": KNOWN.replace(":88:", ":91:"), "5.log": "All is well."}


@pytest.fixture
def night(seenit, stored):
    stored.store.save([issue(30, "Folding a cast aborts", f"```\n{KNOWN}\n```")])
    stored.index.fill_vectors()
    Path("night").mkdir()
    for name, log in (LOGS | {"repro.mlir": f"// {NEW}"}).items():
        Path("night", name).write_text(log)


def statuses(ran):
    return {bug["members"][0]: bug["status"] for bug in ran.json}


def test_a_folder_is_counted_and_each_bug_has_its_issue_and_fix(seenit, night):
    ran = seenit("group", "night", "night/*.log", "--repo", REPO)
    assert ran.out.splitlines()[:2] == [
        "4 failures, 3 bugs: 1 known, 1 fixed, 1 new",
        "Read 5 logs, 1 with no failure. Passed over 1 other file.",
    ]
    assert ran.status == 0 and f"{REPO}/pull/2 (whether this build has it is not known)" in ran.out
    known = seenit("group", "night", "--json").json[0]
    assert (known["count"], known["members"]) == (2, ["night/2.log", "night/4.log"])
    assert known["issue"]["url"] == known["triage"]["similar"][0]["url"] == f"https://github.com/{REPO}/issues/30"
    assert known["fingerprint"] == seenit("triage", "night/4.log", "--json").json[0]["fingerprint"]


def test_the_date_of_the_build_tells_fixed_from_regressed(seenit, night):
    assert "1 fixed since this build" in seenit("group", "night", "--built", "2020-01-01").out
    ran = seenit("group", "night", "--built", "2040-01-01", "--fail-on", "regressed", "--json")
    assert (ran.status, statuses(ran)["night/1.log"]) == (4, "regressed")


def test_a_baseline_marks_what_came_and_went_and_only_what_came_fails_the_run(seenit, night):
    assert seenit("group", "night/[13].log", "--save", "night/before.jsonl", "--fail-on", "new").status == 4
    Path("night/1.log").unlink()
    ran = seenit("group", "night", "--baseline", "night/before.jsonl", "--fail-on", "new", "--json")
    changes = {bug["status"]: bug["change"] for bug in ran.json}
    assert (ran.status, changes) == (0, {"known": "appeared", "new": "stayed", "fixed": "gone"})
    Path("next.jsonl").write_text(ran.out)
    assert "0 bugs appeared and 0 went away" in seenit("group", "night", "--baseline", "next.jsonl").out
    Path("other.jsonl").write_text('{"id": 1}')
    assert "other.jsonl:1 is not a line" in seenit("group", "night", "--baseline", "other.jsonl").err


def test_a_bug_in_the_baseline_fails_the_run_once_when_its_fix_did_not_help(seenit, night):
    run = ("group", "night", "--fail-on", "regressed", "--save")
    assert seenit(*run, "1.jsonl").status == 0
    assert seenit(*run, "2.jsonl", "--built", "2040-01-01", "--baseline", "1.jsonl").status == 4
    assert seenit(*run, "3.jsonl", "--built", "2040-01-01", "--baseline", "2.jsonl").status == 0


def test_an_unreadable_file_is_never_taken_for_a_clean_run(seenit):
    Path("cut.zip").write_bytes(zipped({"a.log": NEW})[:50])
    for command in ("group", "triage"):
        ran = seenit(command, "cut.zip", "--fail-on", "new")
        assert ran.status == 2 and "cut.zip is damaged" in ran.err and "Nothing failed" not in ran.out


def test_triage_answers_each_failure_of_an_archive_or_a_long_log(seenit, night):
    for content in (zipped(LOGS), "\n".join(LOGS.values()).encode()):
        ran = seenit("triage", "-", "--json", "--fail-on", "new", stdin=content)
        assert ran.status == 4 and "3 distinct failures" in ran.err
        assert sorted(result["status"] for result in ran.json) == ["fixed", "known", "new"]
    assert "Seen before?" not in seenit("triage", "-", stdin=zipped(LOGS)).out
    ran = seenit("triage", "-", "--json", "--title", "Two crashes", stdin=f"{NEW}\n{KNOWN}".encode())
    assert len(ran.json) == 1 and "2 distinct failures" in ran.err


def test_a_compile_that_succeeded_fails_nothing(seenit):
    ran = seenit("triage", "-", "--fail-on", "new")
    assert ran.status == 0 and ran.out.startswith("Nothing failed") and "2>&1" in ran.err
    for log in (b"", b"a.c:1:1: warning: unused variable 'x'"):
        ran = seenit("triage", "-", "--fail-on", "new", "--json", stdin=log)
        assert (ran.status, ran.json[0]["fingerprint"]) == (0, None)


@pytest.mark.parametrize("where", ["here", "server"])
def test_a_summary_names_no_other_private_repository(seenit, night, serve, where):
    asked = {"SEENIT_SERVER": serve().url, "SEENIT_API_TOKEN": API_TOKEN} if where == "server" else {}
    assert "issues/30" in seenit("group", "night", "--markdown", "--repo", REPO, **asked).out
    for repo in ((), ("--repo", "llvm/llvm-project")):
        ran = seenit("group", "night", "--markdown", *repo, GITHUB_ACTIONS="true", **asked)
        assert "3 bugs: 3 new" in ran.out and REPO not in ran.out + ran.err


def test_a_store_without_issues_says_that_it_cannot_tell(seenit, workspace):
    commands, no_issues = (("triage", "-"), ("group", "-"), ("group", "-", "--markdown")), "no issue to compare with"
    workspace.store.save([pull(1)])
    assert all(no_issues in seenit(*command, stdin=KNOWN.encode()).out for command in commands)
    workspace.store.save([issue(2, "The install guide names an old Python", repo="acme/docs")])
    workspace.index.fill_vectors()
    assert not any(no_issues in seenit(*command, "--repo", REPO, stdin=KNOWN.encode()).out for command in commands[:2])


def test_results_that_cannot_be_saved_are_refused_before_the_work(seenit):
    ran = seenit("group", "-", "--save", "missing/bugs.jsonl", stdin=KNOWN.encode())
    assert ran.status == 2 and "in a folder that exists" in ran.err and "SEENIT_HOME" not in ran.err


def test_a_logs_words_stay_words_in_a_summary_and_its_annotations(seenit):
    said = "@team | <b>x</b> #1 100%0A"
    Path("a|b.log").write_text(crash_log(said).strip("`\n") + "\n::warning::own\n````\n</details><img src=x>")
    ran = seenit("group", "a|b.log", "--markdown", GITHUB_ACTIONS="true")
    html = MarkdownIt().enable("table").render(ran.out)
    assert html.count("<td") == 7 and "<code>@team | &lt;b&gt;" in html
    assert "<img" not in html and html.count("</details>") == 1 and "\n::" not in ran.out
    error, notice = (line for line in ran.err.splitlines() if line.startswith("::"))
    assert error.startswith("::error title=New bug (1 failed)::@team") and "%250A" in error and "1 bug" in notice


def test_a_draft_files_as_it_reads_without_tokens_or_home_folders(seenit, tmp_path):
    token = "ghp_" + "a1" * 18
    log = (
        f"$ circt-opt /home/ada/in.mlir --key={token} $(touch ran)\nLLVM version 20.1.2\nEND_OF_ISSUE\n"
        "circt-opt: /src/circt/lib/Dialect/HW/HWOps.cpp:12: void circt::hw::renamePorts(): "
        "Assertion `ok && \"it's $(touch ran) a port\"' failed.\nEND_OF_ISSUE\n"
    )
    assert "add --draft" in seenit("triage", "-", stdin=log.encode()).out
    draft = seenit("triage", "-", "--draft", "--json", stdin=log.encode()).json[0]["draft"]
    assert draft["command"] in seenit("group", "-", "--draft", stdin=log.encode()).out
    assert "circt-opt ~/in.mlir" in draft["body"] and "20.1.2" in draft["body"]
    assert token not in json.dumps(draft) and "ada" not in json.dumps(draft)
    script = f'gh() {{ printf "%s\\n" "$@"; cat; }}\n{draft["command"]}'
    shown = subprocess.run([b"bash", b"-c", os.fsencode(script)], capture_output=True, text=True).stdout
    words = ["issue", "create", "--repo", "llvm/circt", "--title", draft["title"], "--body-file", "-", draft["body"]]
    assert shown == "\n".join(words) + "\n" and not (tmp_path / "ran").exists()


def test_the_actions_step_writes_the_summary_and_fails_on_a_new_bug(night):
    steps = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())["runs"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("id") == "group")
    Path("bin").mkdir()
    Path("bin/seenit").write_text(f'#!/bin/sh\nexec {shlex.join(SEENIT)} "$@"')
    Path("bin/seenit").chmod(0o755)
    runner = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary", "GITHUB_OUTPUT": "output"}
    runner |= {"GITHUB_REPOSITORY": REPO, "RUNNER_TEMP": ".", "VENV": "."}
    inputs = {
        "LOGS": "night/[12].log\nnight/3.log\n",
        "BASELINE": "lost.jsonl",
        "FAIL_ON": "regressed new",
        "BUILT": "",
    }
    ran = subprocess.run(["bash", "-ec", script], env=os.environ | runner | inputs, capture_output=True, text=True)
    assert ran.returncode == 4 and "::error title=New bug" in ran.stderr and "baseline is not there" in ran.stdout
    assert Path("summary").read_text().startswith("### 3 failures, 3 bugs: 1 known, 1 fixed, 1 new")
    assert len(Path(Path("output").read_text().strip().removeprefix("results=")).read_text().splitlines()) == 3


def test_the_version_in_a_log_tells_fixed_from_regressed(seenit, stored, tmp_path):
    git = Clone(tmp_path / "git", REPO, stored.store)
    git.add(0, "Start")
    before = git.add(1, "Add the notes")
    git.run("tag", "v1.0.0")
    fix = git.add(2.5, "Peel the last tile (#2)")
    after = git.add(9, "Update the notes")
    git.run("tag", "v1.1.0")
    stored.store.change(thread_ref(REPO, 2), lambda merged: replace(merged, merge_commit=fix))
    git.read()
    builds = {"1.0.0": False, "1.1.0": True, f"1.1.0git ({before})": False, f"1.1.0git ({after})": True}
    for version, has_fix in builds.items():
        log = f"Version: {version}\n{FIXED}".encode()
        (bug,) = seenit("group", "-", "--repo", REPO, "--json", stdin=log).json
        assert (bug["status"], bug["in_build"]) == ("regressed" if has_fix else "fixed", has_fix), version


def test_an_issues_own_log_is_not_new_though_other_bugs_fail_the_same_way(seenit, workspace):
    bare = NEW.splitlines()[0]
    closed = {"state": "closed", "closed_at": day(20)}
    workspace.store.save([issue(number, f"Report {number}", f"```\n{bare}\n```", **closed) for number in (1, 2, 3)])
    ran = seenit("group", "-", "--repo", REPO, "--json", "--fail-on", "new", stdin=bare.encode())
    (bug,) = ran.json
    assert (ran.status, bug["status"]) == (0, "known")
    assert bug["issue"]["verdict"] != "likely" and "cannot tell" in bug["caveat"]


def test_crashes_without_a_message_part_by_their_paths_and_a_doubt_is_told(seenit):
    def segfault(*callers):
        return crash_log(callers=callers).split("\n", 2)[2].strip("`\n")

    inner = [f"step{name}" for name in "ABCDEFG"]
    paths = {"a": [*inner, "fromLoop"], "b": [*inner, "fromCall"], "c": [*inner[:5], "viaCast", "viaFold"]}
    for name, callers in paths.items():
        Path(f"{name}.log").write_text(segfault(*callers))
    together, apart = seenit("group", "*.log", "--json").json
    assert (together["members"], apart["members"], apart["caveat"]) == (["a.log", "b.log"], ["c.log"], "")
    assert apart["fingerprint"] == seenit("group", "c.log", "--json").json[0]["fingerprint"]
    assert "may be several bugs" in seenit("group", "*.log", "--markdown").out


def test_a_summary_names_the_issue_that_a_report_is_said_to_duplicate(seenit, stored):
    said = comment(41, "Duplicate of #10", by_member=True)
    stored.store.save([issue(40, "Our logo is blurry", state="closed", closed_at=day(41), comments=(said,))])
    row = seenit("triage", f"{REPO}#40", "--markdown").out.partition("\n| 1 | ")[2].split(" | ")
    assert (row[0], row[3]) == ("known", f"[{REPO}#10](https://redirect.github.com/{REPO}/issues/10) (open)")


def test_a_summary_stays_under_githubs_limit_and_counts_what_it_leaves_out(workspace):
    wide = "\U0001f41b|" * 100
    result = triage(workspace, Report(body=crash_log(wide, (wide[::2], "b"))))
    bug = as_bug(replace(result, owner=replace(result.owner, name=wide)), "")
    bug = replace(bug, members=(wide,) * 9, sample=Sample(log="\n".join([wide] * 60), command="", version=""))
    text = night_markdown(Night(bugs=(bug,) * 400, gone=(bug,) * 400, faults=(wide * 2,) * 40), workspace.projects)
    assert len(text.encode()) < 1 << 20
    assert f"And {400 - text.count('| new |')} more bugs" in text and "<details>" in text
