"""Find what would keep seenit from working on GitHub, without writing anything there."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from typing import Literal

from msgspec import Struct

from bot.github import queries
from bot.github.access import is_maintainer
from bot.github.client import GitHub, connect
from bot.github.manifest import EVENTS, PERMISSIONS
from bot.github.reader import Reader, now
from bot.render.figures import utc_time
from bot.workspace import Workspace
from index.errors import SeenitError

_LEVELS = (None, "read", "write", "admin")
_STALE = timedelta(days=1)

Health = Literal["ok", "warning", "problem"]
Diagnosis = tuple[Health, str]


class Check(Struct, frozen=True):
    name: str
    status: Health
    detail: str


def run_checks(workspace: Workspace) -> Iterator[Check]:
    """A check that rests on one that failed is left out."""
    passed: set[str] = set()

    def run(name: str, check: Callable[[], Diagnosis], *needs: str) -> Iterator[Check]:
        if passed.issuperset(needs):
            try:
                result = Check(name, *check())
            except Exception as error:  # whatever breaks is what the user came to learn
                result = Check(name, "problem", str(error) if isinstance(error, SeenitError) else repr(error))
            if result.status != "problem":
                passed.add(name)
            yield result

    yield from run("config", lambda: _config(workspace))
    yield from run("store", lambda: _store(workspace), "config")
    yield from run("model", lambda: _model(workspace), "config")
    yield from run("index", lambda: _index(workspace), "store", "model")
    yield from run("credentials", lambda: _credentials(connect(workspace.settings)))
    yield from run("webhook", lambda: _webhook(workspace), "credentials")
    for repo in workspace.config.repos if "config" in passed else ():
        yield from run(f"{repo} access", partial(_access, workspace, repo), "credentials")
        yield from run(f"{repo} sync", partial(_freshness, workspace, repo), "store")
    for repo, state in workspace.store.sync_states.all().items() if "store" in passed else ():
        if state.skipped and repo not in map(workspace.projects.canonical, workspace.config.repos):
            yield from run(f"{repo} sync", partial(_freshness, workspace, repo))


def _config(workspace: Workspace) -> Diagnosis:
    repos = workspace.config.repos
    if not repos:
        return "warning", "No repository is listed, so seenit speaks nowhere. Run `seenit init OWNER/REPO`."
    for name, config in repos.items():
        project = workspace.project_files.get(name)
        if config.mode == "auto" and project and project.bot_policy:
            return "warning", f'{name} should have mode "approve". {project.bot_policy.reason}'
        if (config.ask and config.mode in ("command", "off")) or (config.labels and config.mode == "off"):
            idle = "ask" if config.ask else "labels"
            return "warning", f'`{idle} = true` does nothing for {name}, as its mode is "{config.mode}".'
    return "ok", ", ".join(
        f"{name} ({config.mode}{', labels' * config.labels}{', ask' * config.ask})" for name, config in repos.items()
    )


def _store(workspace: Workspace) -> Diagnosis:
    counts = workspace.store.counts()
    if not counts:
        return "warning", "It is empty. Run `seenit sync` or `seenit import`."
    return "ok", f"{sum(map(sum, counts.values())):,} threads from {', '.join(sorted(counts))}"


def _model(workspace: Workspace) -> Diagnosis:
    dimensions = workspace.embedder.start(["a test"]).result().size
    return "ok", f"{workspace.model}, {dimensions} dimensions"


def _index(workspace: Workspace) -> Diagnosis:
    if waiting := len(workspace.index.unembedded()):
        return "warning", f"{waiting:,} threads are found only by their words so far. `seenit sync` embeds them."
    return "ok", "Every thread is embedded."


def _credentials(github: GitHub) -> Diagnosis:
    return "ok", f"{'App' if github.app else 'Token of'} {github.login}"


def _webhook(workspace: Workspace) -> Diagnosis:
    if not workspace.settings.webhook_secret:
        return "warning", "SEENIT_WEBHOOK_SECRET is not set, so the server accepts no deliveries."
    app = connect(workspace.settings).app
    subscribed = app.call("GET", "/app")["events"] if app else EVENTS
    if missing := [event for event in EVENTS if event not in subscribed]:
        return "problem", f"In the App's settings, subscribe to these events: {', '.join(missing)}."
    return "ok", "A secret is set."


def _access(workspace: Workspace, repo: str) -> Diagnosis:
    github = connect(workspace.settings)
    speaks = workspace.config.repos[repo].mode != "off"
    if github.app and (installation := github.app.installation(repo)):
        granted = installation["permissions"]
        needed = PERMISSIONS if speaks else dict.fromkeys(PERMISSIONS, "read")
        lacking = [name for name, level in needed.items() if _LEVELS.index(granted.get(name)) < _LEVELS.index(level)]
        if lacking:
            names = ", ".join(f"{name} ({needed[name]})" for name in lacking)
            return "problem", f"The App lacks {names}. Add it in the App's settings; the owner must then accept it."
    elif github.app and speaks:
        return "problem", 'The App is not installed there. Install it, or set mode = "off" to only read.'
    data = Reader(github, repo, seconds=0).query(queries.REPO, labeller="HEAD:")
    name = data["repository"]["nameWithOwner"]
    if workspace.project_files.canonical(name) != workspace.project_files.canonical(repo):
        return "problem", f"It is now called {name}. Change the name in seenit.toml."
    if speaks and is_maintainer(github, repo, github.login) is None:
        return "problem", (
            "GitHub will not tell these credentials who the maintainers are, so their commands would be refused. "
            "Use the token of an account with push access, or an App."
        )
    can = "Reads and writes" if github.app and speaks else "Reads (writing cannot be checked)" if speaks else "Reads"
    return "ok", can + (f"; {data['rateLimit']['remaining']:,} GraphQL points left" if data["rateLimit"] else "")


def _freshness(workspace: Workspace, repo: str) -> Diagnosis:
    state = workspace.store.sync_states.get(workspace.projects.canonical(repo))
    if state is None or state.synced_at is None:
        return "warning", "Never synced. Run `seenit sync`."
    when = f"Current to {utc_time(state.synced_at)}"
    if state.skipped:
        numbers = ", ".join(f"#{number}" for number in sorted(state.skipped))
        return "warning", f"{when}, but for threads that fail to load. Each sync tries them again: {numbers}."
    if not state.complete:
        return "warning", f"{when}, but older threads are missing. Run `seenit sync`."
    return ("warning", f"{when}. Run `seenit sync`.") if now() - state.synced_at > _STALE else ("ok", when)
