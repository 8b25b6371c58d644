"""Commits that were pushed without a pull request."""

import pytest

from bot.lookup.hits import Filters
from bot.lookup.search import search
from bot.lookup.show import show
from index.store.listings import numbers_by_age
from index.store.moves import rename_repo
from index.threads.refs import Ref, thread_ref
from tests.builders import REPO, day, pull
from tests.history.clones import Clone
from tests.standin.routes.comments import grant


@pytest.fixture
def project(clone):
    git = clone(REPO)
    git.add(1, "Start")
    git.sha = git.add(2, "Peel the last iteration in `peelQuokka`")
    git.add(3, "Update the notes")
    return git


def test_a_commit_is_found_and_shown_but_is_no_pull_request_of_githubs(project, workspace):
    project.read()
    workspace.index.fill_vectors()
    hit, *_ = search(workspace, "peelQuokka", Filters())
    assert (hit.ref, hit.url) == (Ref(REPO, project.sha, "commit"), f"https://github.com/{REPO}/commit/{project.sha}")
    assert show(workspace, hit.ref).files == ("notes.txt",)
    assert workspace.store.counts() == {REPO: (0, 0)} and not numbers_by_age(workspace.store, REPO, is_pull=True)
    rename_repo(workspace.store, REPO, "acme/renamed")
    assert workspace.store.get(hit.ref).ref == Ref("acme/renamed", project.sha, "commit")


@pytest.mark.parametrize("git_first", [True, False])
def test_a_pull_request_stands_for_a_commit_that_does_not_name_it(project, workspace, git_first):
    told = pull(2, "Peel in `peelQuokka`", merge_commit=project.sha)
    steps = [project.read, lambda: workspace.store.save([told])]
    for step in steps if git_first else reversed(steps):
        step()
    workspace.index.fill_vectors()
    assert [hit.ref for hit in search(workspace, "peelQuokka", Filters()) if hit.exact] == [thread_ref(REPO, 2)]
    assert show(workspace, Ref(REPO, project.sha[:9], "commit")).ref == told.ref


@pytest.mark.parametrize("said_in", ["commit", "issue"])
def test_a_stated_fix_is_taken_back_after_a_force_push(tracker, bot, tmp_path, said_in):
    git = Clone(tmp_path / "clone", REPO, bot.workspace.store)
    git.add(1, "Start")
    sha = git.add(2, "Round the tile size down" + "\n\nFixes #1" * (said_in == "commit"))
    git.run("tag", "v2.0.0")
    git.read()
    bot.serve(tracker.open(1))
    if said_in == "issue":
        grant(tracker.github, REPO, "maintainer", "write")
        bot.serve(tracker.say(1, "maintainer", f"Fixed by {sha}."))
    bot.serve(tracker.open(2))
    assert f"**Fix:** [{REPO}@{sha[:7]}]" in tracker.said(2)[0] and "Fixed in `v2.0.0`" in tracker.said(2)[0]
    git.do("commit", "--amend", "-m", "Something else", at=day(3))
    assert git.read().dropped == 1
    bot.serve(tracker.say(1, "user", "Me too."))
    (comment,) = tracker.said(2)
    assert "compiler#1]" in comment and sha[:7] not in comment and "v2.0.0" not in comment
