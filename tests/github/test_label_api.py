"""What seenit assumes of GitHub's labels, against an emulator that we did not write."""

import httpx

from bot.github.client import GitHub
from bot.github.labels import add_label, issue_now, label_exists, removed_labels
from bot.settings import Settings
from index.threads.refs import thread_ref


def test_the_app_adds_a_label_and_sees_it_taken_off(emulator, app_key, tmp_path):
    url, ref, label = emulator(), thread_ref("alice/demo", 1), "area/c++ parser"
    github = GitHub(Settings(home=tmp_path, github_url=url, app_id="1", app_key=app_key))
    alice = httpx.Client(base_url=f"{url}/repos/alice/demo", headers={"Authorization": "Bearer alice-token"})
    alice.post("/issues", json={"title": "A report"}).raise_for_status()

    def seen():
        return label_exists(github, ref.repo, label), issue_now(github, ref).labels, removed_labels(github, ref)

    assert seen() == (False, (), set())
    for _ in range(2):
        add_label(github, ref, label, 15)
    assert seen() == (True, (label,), set())
    alice.put("/issues/1/labels", json={"labels": []}).raise_for_status()
    assert seen() == (True, (), {label})
