"""One server for the tests of what the bot says. Each test files crashes of its own."""

from datetime import timedelta
from itertools import count

import pytest
from msgspec.structs import replace

from tests import needs
from tests.builders import REPO, crash_log
from tests.servers import Server
from tests.standin.routes.comments import grant
from tests.standin.routes.graphql import SCHEMA_FILE
from tests.standin.server import StandIn
from tests.standin.world import now
from tests.tracker import Tracker, write_config

MODES = {
    REPO: "auto",
    "acme/gated": "approve",
    "acme/quiet": "command",
    "llvm/llvm-project": "auto",
    "iree-org/iree": "command",
}


class Site(Tracker):
    """The tracker with a server behind it. Ada maintains every repository."""

    def __init__(self, home):
        super().__init__(StandIn())
        write_config(home, MODES)
        (home / "projects").mkdir()
        for name in ("kestrel", "merlin"):
            project = f'repo = "acme/{name}"\nname = "{name.title()}"\nshort_name = "{name}"\n'
            (home / f"projects/{name}.toml").write_text(
                f'{project}upstreams = ["llvm/llvm-project"]\nnamespaces = ["{name}::"]\n'
            )
        for repo in MODES:
            grant(self.github, self.github.repo(repo).name, "ada", "write")
        self.server = Server(home, self.github.url, sync_schedule="0 0 29 2 *", writes_per_minute=500).start()
        self._numbers = count(1)

    def file(self, word, title="It stops", *, repo=REPO, **fields):
        """An issue with the crash that `word` stands for. Returns its number."""
        number, name = next(self._numbers), word.title()
        log = crash_log(f"the {word} is stale", (f"check{name}", f"walk{name}s", f"{name}Pass::run"))
        self.tell(self.open(number, title, **{"body": log, "repo": repo} | fields))
        return number

    def write(self, number, author, body, *, repo=REPO):
        """Its event is dated an hour back, as a sync takes only an older comment for deleted."""
        with self.github.lock:
            self.say(number, author, body, repo=repo)
            *others, said = self.github.thread(repo, number).comments
            said = replace(said, created_at=now() - timedelta(hours=1))
            self.github.edit(repo, number, comments=(*others, said))
        self.tell(event := self.comment_event("created", number, said, repo=repo))
        return event

    def tell(self, *events):
        assert all(self.server.deliver(event).status_code == 202 for event in events)

    def settled(self, number, *, repo=REPO):
        self.server.settle()
        return self.said(number, repo=repo)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    needs.npm_file(SCHEMA_FILE)
    site = Site(tmp_path_factory.mktemp("site") / "home")
    yield site
    site.server.kill()
    site.github.close()
    assert not site.github.crashes, site.github.crashes[0]
