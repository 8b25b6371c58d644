"""People at work on the stand-in's tracker. Each method returns the event that GitHub would send for it."""

from datetime import timedelta
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from bot.actions.log import ActionLog
from bot.actions.markers import FIRST_LINE
from bot.actions.model import Key
from bot.actions.writer import Writer
from bot.events.dispatch import handle
from bot.workspace import Workspace
from index.threads.authors import OWN_MARKER
from index.threads.refs import thread_ref
from tests.builders import REPO, crash_log, issue
from tests.standin.routes.comments import add_comment, remove_comment
from tests.standin.routes.labels import set_labels
from tests.standin.routes.threads import comment_json, issue_json, repo_json
from tests.standin.world import now

TITLE = "acme-opt crashes while tiling a loop nest"
OTHER_CRASH = crash_log("buffer was freed while a view is alive", ("freeBuffer", "releaseViews", "BufferPass::run"))


class Event(NamedTuple):
    name: str
    payload: dict


class Tracker:
    def __init__(self, github):
        self.github = github
        self._seconds = count(1)

    def open(self, number, title=TITLE, body=None, *, repo=REPO, **fields):
        fields = {"created_at": now(), "author": f"reporter{number}"} | fields
        with self.github.lock:
            self.github.add(issue(number, title, crash_log() if body is None else body, repo=repo, **fields))
        return self.event("opened", number, repo=repo)

    def change(self, action, number, *, repo=REPO, **fields):
        with self.github.lock:
            before = self.github.thread(repo, number)
            self.github.edit(repo, number, updated_at=now() + timedelta(seconds=next(self._seconds)), **fields)
        changes = {name: {"from": getattr(before, name)} for name in ("title", "body") if name in fields}
        return self.event(action, number, repo=repo, changes=changes)

    def relabel(self, number, *labels, repo=REPO):
        set_labels(self.github, repo, number, labels)
        return self.change("labeled" if labels else "unlabeled", number, repo=repo)

    def say(self, number, author, body, *, repo=REPO):
        return self.comment_event("created", number, add_comment(self.github, repo, number, author, body), repo=repo)

    def resay(self, number, said, body, *, repo=REPO):
        """Edit the comment of an earlier event."""
        comments = self.github.thread(repo, number).comments
        (old,) = (comment for comment in comments if comment.id == str(said.payload["comment"]["id"]))
        new = replace(old, body=body, updated_at=now() + timedelta(seconds=next(self._seconds)))
        self.github.edit(repo, number, comments=tuple(new if comment is old else comment for comment in comments))
        return self.comment_event("edited", number, new, repo=repo)

    def unsay(self, number, comment_id, *, repo=REPO):
        comments = self.github.thread(repo, number).comments
        (gone,) = (comment for comment in comments if comment.id == str(comment_id))
        remove_comment(self.github, repo, number, gone)
        return self.comment_event("deleted", number, gone, repo=repo)

    def transfer(self, number, new_repo, new_number):
        """The event in the repository that it leaves, and the one where it arrives."""
        left = self.event("transferred", number)
        self.github.transfer(REPO, number, new_repo, new_number)
        arrived = self.event("opened", new_number, repo=new_repo, changes={"old_issue": left.payload["issue"]})
        changes = {"new_issue": arrived.payload["issue"], "new_repository": arrived.payload["repository"]}
        return [Event("issues", left.payload | {"changes": changes}), arrived]

    def event(self, action, number, *, repo=REPO, **more):
        found = self.github.repo(repo)
        thread = issue_json(found, found.threads[number])
        return Event("issues", {"action": action, "issue": thread, "repository": repo_json(found)} | more)

    def comment_event(self, action, number, comment, *, repo=REPO):
        said = comment_json(self.github.repo(repo), self.github.thread(repo, number), comment)
        return Event("issue_comment", self.event(action, number, repo=repo, comment=said).payload)

    def repo_event(self, action, repo, **more):
        return Event("repository", {"action": action, "repository": repo_json(self.github.repo(repo))} | more)

    def ours(self, number, *, repo=REPO):
        """seenit's comments on a thread."""
        logins = set(self.github.tokens.values())
        comments = self.github.thread(repo, number).comments
        return [comment for comment in comments if comment.author in logins and OWN_MARKER in comment.body]

    def ever_said(self, number, *, repo=REPO):
        """All that anyone can read of seenit's there, in the edit histories too."""
        earlier = self.github.extras["earlier texts"]
        return "\n".join(
            text for each in self.ours(number, repo=repo) for text in (*earlier.get(each.id, ()), each.body)
        )

    def said(self, number, *, repo=REPO):
        return [comment.body.removeprefix(FIRST_LINE).lstrip() for comment in self.ours(number, repo=repo)]


class Bot:
    """The handlers and the writer in the test's own process, without the server."""

    def __init__(self, settings, modes=None):
        self.settings = replace(settings, write_timeout=1)
        self.configure(modes or {REPO: "auto"})

    def configure(self, modes, extra="", **settings):
        write_config(self.settings.home, modes, extra)
        self.workspace = Workspace(replace(self.settings, **settings))

    def hear(self, *events):
        for event in events:
            handle(self.workspace, *event)

    def write(self):
        return list(Writer(self.workspace).write_due())

    def write_until_done(self):
        """As the server would, but without waiting for each retry's time to come."""
        for _ in range(20):
            for action in self.log.due():
                self.log.change(action.key, lambda action: replace(action, due_at=0))
            self.write()

    @property
    def log(self):
        return ActionLog(self.workspace.store)

    def action(self, number, *, repo=REPO):
        return self.log.get(Key(thread_ref(repo, number)))

    def stored(self, number, *, repo=REPO):
        return self.workspace.store.get(thread_ref(repo, number))

    def serve(self, *events):
        for event in events:
            self.hear(event)
            while any(action.is_due and not action.error for action in self.write()):  # some take several turns
                pass


def _table(mode, *chores):
    return f'mode = "{mode}"\n' + "".join(f"{chore} = true\n" for chore in chores)


def write_config(home, modes, extra=""):
    """Chores may follow a mode, as in "auto labels"."""
    home.mkdir(parents=True, exist_ok=True)
    repos = "".join(f'[repos."{repo}"]\n{_table(*mode.split())}' for repo, mode in modes.items())
    (home / "seenit.toml").write_text(f"{extra}\n{repos}")
