"""The App's whole round against an emulator that we did not write: its webhooks, its tokens, its comments."""

import httpx

from tests.builders import crash_log
from tests.servers import SECRET, Server, eventually
from tests.tracker import TITLE, write_config


def test_an_issue_filed_on_the_emulator_gets_one_comment_from_the_app(emulator, app_key, tmp_path):
    write_config(tmp_path / "home", {"alice/demo": "auto"})
    server = Server(tmp_path / "home", None, github_token=None, app_id=1, app_key=app_key)
    url = server.env["SEENIT_GITHUB_URL"] = emulator(webhook_url=f"{server.url}/webhook", webhook_secret=SECRET)
    alice = httpx.Client(base_url=f"{url}/repos/alice/demo", headers={"Authorization": "Bearer alice-token"})

    def comments_by_the_app(least):
        def found():
            bodies = [
                each["body"] for each in alice.get("/issues/2/comments").json() if "[bot]" in each["user"]["login"]
            ]
            return len(bodies) >= least and bodies

        return eventually(found, explain=lambda: server.log)

    server.start()
    try:
        for _ in range(2):
            alice.post("/issues", json={"title": TITLE, "body": crash_log()}).raise_for_status()
        assert "alice/demo#1]" in comments_by_the_app(1)[0]
        alice.post("/issues/2/comments", json={"body": "/seenit wrong"}).raise_for_status()
        comments_by_the_app(2)
        server.settle()
        withdrawn, reply = comments_by_the_app(2)
        assert ("withdrew" in withdrawn, "Sorry" in reply) == (True, True)
        assert server.metric("seenit_queue_set_aside") == 0
    finally:
        server.kill()
