from tests.builders import REPO, crash_log
from tests.servers import API_TOKEN
from tests.standin.fixtures import free_port


def test_a_server_answers_as_the_local_store_does(seenit, stored, serve, tmp_path):
    server = serve(api_token=f"{API_TOKEN}\n")  # as a secret that is read from a file
    remote = {"SEENIT_HOME": tmp_path / "laptop", "SEENIT_SERVER": server.url, "SEENIT_API_TOKEN": API_TOKEN}
    log = crash_log().encode()
    for command in (
        ("triage", "-", "--repo", REPO),
        ("search", "tiling", "--label", "crash", "--since", "2026-01-01", "--state", "closed"),
        ("search", "splitTile", "--kind", "issue"),
        ("show", "compiler#1"),
    ):
        for form in ((), ("--json",)):
            local = seenit(*command, *form, stdin=log)
            assert f"{REPO}/issues/1" in local.out
            assert seenit(*command, *form, stdin=log, **remote) == local
    assert len(seenit("search", "tiling", "--merged-since", "2026-01-01", "--json", **remote).json) == 1
    assert seenit("triage", "1", "--json", **remote) == seenit("triage", f"{REPO}#1", "--json")
    assert not (tmp_path / "laptop").exists()

    assert seenit("show", f"{REPO}#99", **remote).status == 3
    refused = seenit("show", f"{REPO}#1", **remote | {"SEENIT_API_TOKEN": "another"})
    assert refused.status == 1 and "refused the token" in refused.err


def test_no_server_or_the_wrong_one(seenit, github):
    nowhere = f"http://127.0.0.1:{free_port()}"
    assert "SEENIT_API_TOKEN" in seenit("search", "x", "--server", nowhere, SEENIT_API_TOKEN="").err
    for address, advice in ((nowhere, "Cannot reach"), (github.url, "seenit: http")):
        ran = seenit("search", "x", "--server", address, SEENIT_API_TOKEN="token")
        assert ran.status == 1 and advice in ran.err
