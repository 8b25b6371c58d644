import gzip
import signal
import subprocess
from datetime import timedelta
from functools import partial
from itertools import islice

import pytest
from msgspec.structs import replace

from bot.github.errors import ForbiddenError, GoneError, RateLimitedError, TransientError
from bot.github.queries import LONG_LISTS
from bot.github.sync import repos_to_sync, sync_repo
from index.store.importing import import_files
from index.store.store import Store
from index.threads.dumps import read_dump
from index.threads.model import Correction, RecordedLink
from index.threads.refs import Ref, thread_ref
from tests.builders import REPO, comment, day, issue, pull
from tests.servers import SEENIT
from tests.standin.dumps import as_dumped, disturb
from tests.standin.routes.graphql import spent_points
from tests.standin.server import Response, refusal
from tests.standin.world import now, stamp


def sync(workspace, repo=REPO, waits=None, **options):
    return sync_repo(workspace, repo, wait=lambda seconds, _: waits.append(seconds), **options)


def numbers(workspace, repo=REPO):
    return sorted(thread.number for thread in workspace.store.threads(repo))


def is_page(request):
    return "size" in request.json["variables"]


def test_the_rust_set_syncs_to_what_import_gives_despite_faults(github, connected, shared, tmp_path):
    dump = tmp_path / "slice.jsonl"
    with gzip.open(shared / "data/rust/threads.jsonl.gz") as lines:
        dump.write_bytes(b"".join(islice(lines, 0, None, 40)))
    imported = Store(f"sqlite:///{tmp_path}/imported.db")
    import_files(imported, [dump], lambda _: None)
    github.add(*read_dump(dump))
    disturb(github)
    waits = []
    assert sync(connected, "rust-lang/rust", waits).finished
    assert len(waits) > 5
    assert as_dumped(connected.store) == as_dumped(imported)
    assert len(numbers(connected, "rust-lang/rust")) > 500


def test_every_field_and_long_list_arrives(github, connected):
    fix, original = thread_ref(REPO, 2), thread_ref("other/repo", 9)
    mentions = [RecordedLink("mentioned_by", thread_ref(REPO, 100 + n), day(n)) for n in range(120)]
    talk = [comment(n, f"Remark {n}", minimized=n == 7) for n in range(1, 250)]
    records = (RecordedLink("closed_by", fix, day(3)), RecordedLink("duplicate_of", original, day(3)), *mentions)
    closed = {"state": "closed", "state_reason": "duplicate", "closed_at": day(3)}
    change = {
        "merge_commit": "a" * 40,
        "base_branch": "main",
        "records": (RecordedLink("closes", thread_ref(REPO, 1)),),
    }
    github.add(
        issue(1, labels=("crash",), comments=tuple(talk), records=records, **closed),
        pull(2, files=tuple(f"lib/{n}.cpp" for n in range(230)), author="helper[bot]", by_bot=True, **change),
        pull(3, state="open", is_draft=True, base_branch="next", author=""),
        issue(4, records=(RecordedLink("closed_by", Ref(REPO, "b" * 40, "commit"), day(5)),), **closed),
    )
    sync(connected)
    assert {thread.number: thread for thread in connected.store.threads()} == github.repo(REPO).threads


def test_repo_facts_arrive_and_the_first_codeowners_wins(github, connected):
    files = {"CODEOWNERS": "* @root", "docs/CODEOWNERS": "* @docs", ".github/new-prs-labeler.yml": "mlir: [mlir/**]"}
    repo = github.repo("llvm/llvm-project", files=files, private=True, default_branch="trunk")
    sync(connected, "LLVM/llvm-project")
    info = connected.store.repos.get("llvm/llvm-project")
    assert (info.github_id, info.private, info.default_branch) == (repo.id, True, "trunk")
    assert (info.codeowners, info.labeller) == ("* @root", "mlir: [mlir/**]")


def test_the_next_run_fetches_only_changes(github, connected):
    github.add(*map(issue, range(1, 121)), *map(pull, range(121, 241)))
    assert sync(connected).changed == 240
    github.log.clear()
    assert sync(connected).changed == 0
    assert len(github.log) == 3
    for number in range(100, 140):
        github.edit(REPO, number, title="Edited")
    github.add(issue(241, updated_at=now()))
    summary = sync(connected)
    assert (summary.changed, summary.finished) == (41, True)
    assert summary.fetched < 45
    assert connected.store.get(thread_ref(REPO, 139)).title == "Edited"


def test_a_change_that_is_listed_late_is_found_and_an_old_burst_is_not_read_again(github, connected):
    github.add(*(issue(n, updated_at=day(99) + timedelta(seconds=n)) for n in range(1, 61)))
    sync(connected)
    assert sync(connected).fetched == 1
    github.edit(REPO, 1, title="Listed at once")
    sync(connected)
    github.edit(REPO, 2, title="Listed late", updated_at=now() - timedelta(minutes=2))
    assert sync(connected).changed == 1


def test_a_repo_that_was_empty_gets_all_its_later_threads(github, connected):
    github.repo(REPO)
    assert sync(connected).finished
    github.add(*map(issue, range(1, 61)))
    assert sync(connected).changed == 60


def test_a_stopped_run_has_the_newest_and_goes_on_with_changes_first(github, connected):
    github.add(*(issue(n) if n % 2 else pull(n) for n in range(1, 201)))
    first = sync(connected, seconds=0)
    assert not first.finished
    assert 0 < first.remaining < 200 and min(numbers(connected)) > 150
    github.edit(REPO, 199, title="Edited")
    sync(connected, backfill=False)
    assert connected.store.get(thread_ref(REPO, 199)).title == "Edited"
    assert min(numbers(connected)) > 150
    assert not connected.store.sync_states.get(REPO).complete
    while not sync(connected, seconds=0).finished:
        pass
    assert numbers(connected) == list(range(1, 201))
    assert connected.store.sync_states.get(REPO).complete


def test_changes_during_an_interrupted_walk_are_not_lost(github, connected):
    github.add(*map(issue, range(1, 61)))
    sync(connected)
    for number in range(1, 61):
        github.edit(REPO, number, title="Second", updated_at=day(100 + number))
    assert not sync(connected, seconds=0).finished
    github.edit(REPO, 1, title="Third")
    sync(connected)
    assert [thread.title for thread in connected.store.threads()].count("Second") == 59
    assert connected.store.get(thread_ref(REPO, 1)).title == "Third"


def test_pages_shrink_on_time_outs(github, connected):
    github.add(*map(issue, range(1, 41)))
    github.fail(504, when=lambda request: request.json["variables"].get("size", 0) > 2, times=1000)
    assert sync(connected, waits=[]).changed == 40
    assert [request.json["variables"]["size"] for request in filter(is_page, github.log)][:3] == [10, 5, 2]


def test_an_outage_ends_in_an_error_and_the_next_run_goes_on(github, connected):
    github.add(*map(issue, range(1, 61)))
    github.fail(502, when=lambda request: request.json["variables"].get("after"), times=9)
    with pytest.raises(TransientError):
        sync(connected, waits=[])
    assert 0 < len(numbers(connected)) < 60
    sync(connected)
    assert len(numbers(connected)) == 60


def test_threads_are_not_skipped_when_none_loads(github, connected):
    github.add(*map(issue, range(1, 31)))
    github.fail(502, when=lambda request: "inner" in request.json["variables"], times=1000)
    with pytest.raises(TransientError):
        sync(connected, waits=[])


def test_repeated_rate_limits_wait_longer_each_time(github, connected):
    github.add(issue(1))
    github.fail(refusal(403, "You have exceeded a secondary rate limit"), times=4)
    waits = []
    sync(connected, waits=waits)
    assert waits == [60, 60, 180, 420]
    github.fail(refusal(429, "Slow down"), times=100)
    with pytest.raises(RateLimitedError):
        sync(connected, waits=[])


def test_a_timed_run_stops_at_a_long_rate_limit_and_spares_the_last_points(github, connected):
    github.add(*map(issue, range(1, 61)))
    github.extras["budget"]["remaining"] = 10
    summary = sync(connected, seconds=600)
    assert not summary.finished and 0 < summary.changed < 60


def test_withheld_threads_are_an_error_not_an_empty_repo(github, connected):
    github.add(issue(1))
    page = {"nodes": [None], "pageInfo": {"hasNextPage": False}}
    errors = [{"type": "FORBIDDEN", "path": ["repository", "page", "nodes", 0]}]
    github.fail(
        Response(200, {"data": {"rateLimit": None, "repository": {"page": page}}, "errors": errors}), when=is_page
    )
    with pytest.raises(ForbiddenError):
        sync(connected)


def test_deleted_comments_leave_with_their_logs_but_newer_ones_and_corrections_stay(github, connected):
    kept, regretted = comment(1, "It crashes."), comment(2, "My password is in https://example.org/my.log")
    github.add(issue(1, comments=(kept, regretted)))
    sync(connected)
    ref, stop = thread_ref(REPO, 1), (Correction(kind="stop", by="reporter", at=day(2)),)
    github.edit(REPO, 1, comments=(kept,))
    delivered = comment(3, "This came by webhook while the page was on its way.", created_at=now())
    own = {"corrections": stop, "attachments": {"https://example.org/my.log": "secret"}}
    connected.store.change(ref, lambda thread: replace(thread, comments=(kept, regretted, delivered), **own))
    sync(connected)
    connected.store.save([issue(1, comments=(regretted,))])  # a late delivery
    stored = connected.store.get(ref)
    assert [each.id for each in stored.comments] == ["1", "3"]
    assert (stored.attachments, stored.corrections) == ({}, stop)


def test_comments_past_the_limit_are_not_taken_for_deleted(github, connected, monkeypatch):
    monkeypatch.setitem(LONG_LISTS, "comments", LONG_LISTS["comments"]._replace(most=100))
    long = issue(1, comments=tuple(comment(n, "More") for n in range(1, 121)))
    github.add(long)
    connected.store.save([long])
    sync(connected)
    assert len(connected.store.get(long.ref).comments) == 120


def test_duplicate_marks_count_on_one_side_and_until_unmarked(github, connected):
    def mark(kind):
        sides = [{"__typename": "Issue", "url": issue(n).url, "repository": {"isPrivate": False}} for n in (1, 2)]
        event = {"__typename": kind, "createdAt": stamp(day(3)), "canonical": sides[0], "duplicate": sides[1]}
        for number in (1, 2):
            github.extras["events"].setdefault(github.edit(REPO, number).ref, []).append(event)
        sync(connected)
        return [connected.store.get(thread_ref(REPO, number)).records for number in (1, 2)]

    github.add(issue(1), issue(2))
    assert mark("MarkedAsDuplicateEvent") == [(), (RecordedLink("duplicate_of", thread_ref(REPO, 1), day(3)),)]
    assert mark("UnmarkedAsDuplicateEvent") == [(), ()]


def test_a_reopening_withdraws_the_closer_and_private_mentions_are_left_out(github, connected):
    github.repo("acme/secret", private=True)
    closer = RecordedLink("closed_by", thread_ref(REPO, 2), day(2))
    github.add(issue(1, records=(closer, RecordedLink("mentioned_by", thread_ref("acme/secret", 5), day(2)))))
    sync(connected)
    assert connected.store.get(thread_ref(REPO, 1)).records == (closer,)
    github.extras["events"][github.edit(REPO, 1).ref] = [{"__typename": "ReopenedEvent"}]
    sync(connected)
    assert connected.store.get(thread_ref(REPO, 1)).records == ()


def test_deleted_hidden_and_transferred_threads_leave(github, connected):
    github.add(*map(issue, range(1, 331)))
    github.repo("acme/other")
    github.repo("acme/secret", private=True)
    sync(connected), sync(connected, "acme/other")
    github.delete(REPO, 320)
    hidden = github.remove(REPO, 230)
    github.transfer(REPO, 229, "acme/other", 1)
    github.transfer(REPO, 150, "acme/secret", 1)
    github.log.clear()
    while not sync(connected, seconds=0).finished:
        pass
    assert set(range(1, 331)) - set(numbers(connected)) == {320, 230, 229, 150}
    assert connected.store.counts() == {REPO: (326, 0), "acme/other": (1, 0)}
    assert sum("totalCount nodes" in request.json["query"] for request in github.requests("POST")) == 2
    github.add(replace(hidden, updated_at=now()))
    sync(connected)
    assert 230 in numbers(connected)


def test_a_repo_that_goes_out_of_sight_counts_as_private(github, connected):
    github.add(issue(1))
    sync(connected)
    del github.repos[REPO]
    with pytest.raises(GoneError, match="no repository acme/compiler"):
        sync(connected)
    assert connected.store.repos.get(REPO).private


def test_the_default_repos(github, connected):
    usual = {"llvm/llvm-project", "iree-org/iree", "onnx/onnx-mlir", "tenstorrent/tt-mlir"}
    assert set(repos_to_sync(connected)) == usual
    github.add(issue(1))
    sync(connected)
    assert set(repos_to_sync(connected)) == usual | {REPO}


def test_the_command_embeds_waits_visibly_and_goes_on_past_a_missing_repo(github, connected, run):
    github.add(issue(1, "Tiling crashes"), pull(2))
    github.fail(refusal(429, "Slow down", retry_after=0))
    status, [summary], errors = run("sync", "acme/typo", f"https://github.com/{REPO}", "--json")
    assert (status, summary["repo"], summary["changed"], summary["finished"]) == (3, REPO, 2, True)
    assert "rate limit is used up; waiting until" in errors and "no repository acme/typo" in errors
    assert connected.index.unembedded() == []
    assert run("sync", REPO, "--again")[:2] == (0, f"{REPO}: 0 threads new or changed.\n")


def test_the_command_goes_on_past_a_repo_that_keeps_failing(github, connected, run):
    github.add(issue(1), issue(1, repo="acme/broken"))
    github.fail(422, when=lambda request: "broken" in f"{request.path} {request.json}", times=99)
    assert run("sync", "--no-history", "acme/broken", REPO)[0] == 1
    assert connected.store.repo_names() == {REPO}


def test_reading_again_forgets_no_repo_that_it_does_not_reach(github, connected, run, monkeypatch):
    github.add(issue(1, "Tiling crashes"))
    sync(connected)
    with monkeypatch.context() as without_token:
        without_token.delenv("GITHUB_TOKEN")
        run("sync", REPO, "--again")
    assert connected.store.sync_states.get(REPO).complete
    github.fail(refusal(401, "Bad credentials"))
    assert run("sync", REPO, "--again")[0] == 1
    assert REPO in repos_to_sync(connected)


@pytest.mark.parametrize(
    ("response", "named"),
    [
        (refusal(403, "You have exceeded a secondary rate limit", retry_after=900), "secondary"),
        (spent_points(), "this hour's GraphQL points"),
    ],
)
@pytest.mark.parametrize("pages_before", [0, 3])
def test_a_timed_command_sends_nothing_after_a_refusal(github, run, response, named, pages_before):
    github.add(*map(issue, range(1, 31)), issue(1, repo="acme/other"))
    github.fail(response, when=lambda _: len(github.log) > pages_before)
    status, output, errors = run("sync", REPO, "acme/other", "--minutes", "5")
    assert (status, len(github.log), named in errors) == (1, pages_before + 1, True)
    assert ("10 threads" in output) if pages_before else output == ""


def test_a_refusal_that_outlasts_a_turn_is_waited_out_before_the_next_repo(github, run, monkeypatch):
    github.add(issue(1), issue(1, repo="acme/other"))
    github.fail(refusal(429, "Slow down", retry_after=100))
    waits = []
    monkeypatch.setattr("bot.cli.sync._wait", lambda seconds, _: waits.append((seconds, len(github.log))))
    status, summaries, _ = run("sync", REPO, "acme/other", "--minutes", "5", "--no-history", "--json")
    assert (status, waits, [each["changed"] for each in summaries]) == (0, [(100, 1)], [1, 1])


@pytest.mark.parametrize("number", [14, 30])
def test_a_thread_that_never_loads_is_skipped_listed_and_tried_again(github, connected, run, monkeypatch, number):
    monkeypatch.setattr("bot.cli.sync._wait", lambda *_: None)
    github.add(*map(issue, range(1, 31)))
    github.extras["unloadable"][REPO, number] = True
    for _ in range(2):
        status, _, errors = run("sync", REPO, "--no-history")
        assert (status, f"{REPO}#{number} failed to load" in errors) == (0, True)
        assert set(range(1, 31)) - set(numbers(connected)) == {number}
        assert run("doctor")[1].count(f"again: #{number}.") == 1
        run("init", REPO)  # it is listed whether or not the repository is
    github.extras["unloadable"].clear()
    assert run("sync", REPO, "--no-history") == (0, f"{REPO}: 1 thread new or changed.\n", "")


@pytest.mark.parametrize(("token", "advice"), [("", "gh auth token"), ("expired", "current token")])
def test_the_command_says_what_to_do_about_a_token(run, monkeypatch, token, advice):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    status, output, errors = run("sync", "--no-history")
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert advice in errors


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_command_is_searchable_midway_and_resumes_after_a_signal(github, connected, run, stop):
    github.add(*map(issue, range(1, 60)), issue(60, "The quokka pass crashes"))
    github.fail(refusal(429, "Wait", retry_after=50), when=lambda request: request.json["variables"].get("after"))
    command = [*SEENIT, "sync", REPO]
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        try:
            assert any("Ctrl-C is safe" in line for line in process.stderr)
            assert "issues/60" in str(run("search", "quokka", "--json")[1][0])
        finally:
            process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    github.log.clear()
    assert sync(connected).finished and len(numbers(connected)) == 60
    history = [request for request in github.log if "CREATED_AT" in request.json["query"]]
    assert all(request.json["variables"]["after"] for request in history if "page: issues" in request.json["query"])
