"""Run git's plumbing on a repository that is not trusted: no shell, hook or filter. Only `ask` uses the network."""

import math
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from threading import TIMEOUT_MAX, Timer
from typing import NamedTuple

from index.errors import BadInputError, SeenitError
from index.history.messages import Commit
from index.threads.refs import REPO_PATTERN, checked_repo

_GIT = ("git", "--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_ONLINE = {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}
_REMOTE_SETTINGS = {
    "credential.helper": "",
    "core.hooksPath": os.devnull,
    "gc.autoDetach": "false",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
}
_PUSHED = ("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master")
_LOCAL = ("refs/heads/main", "refs/heads/master")
_REMOTE = re.compile(rf"(?:(?:https?|ssh|git)://[^/]+/|[^/:]+:)({REPO_PATTERN})", re.ASCII)
_LONGEST_MESSAGE = 20_000
_LAST_SECOND = 2**32


class GitError(BadInputError):
    pass


class OutOfTimeError(Exception):
    pass


class Remote(NamedTuple):
    url: str
    authorization: str = ""

    @property
    def environment(self) -> dict[str, str]:
        """The token goes to git here, where no list of processes shows it, and to that address alone."""
        settings = _REMOTE_SETTINGS | (
            {f"http.{self.url}.extraHeader": f"Authorization: {self.authorization}"} if self.authorization else {}
        )
        numbered = {
            f"GIT_CONFIG_{part}_{at}": text
            for at, setting in enumerate(settings.items())
            for part, text in zip(("KEY", "VALUE"), setting, strict=True)
        }
        return _ONLINE | numbered | {"GIT_CONFIG_COUNT": str(len(settings))}


class Repository:
    def __init__(self, path: Path, *, create: bool = False, ends_at: float = math.inf) -> None:
        """With `create`, a bare one is made unless it is there. git is stopped at the monotonic time `ends_at`."""
        self.path, self._ends_at = path, ends_at
        inherited = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name[:8] == "GIT_SSL_"}
        # The ceiling keeps a plain folder from passing for the repository around it.
        self._environment = inherited | _OFFLINE | {"GIT_CEILING_DIRECTORIES": str(path.resolve().parent)}
        if create:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.text("init", "--bare", "--quiet", "--template=", "--initial-branch=main")
        self._is_bare = self.text("rev-parse", "--is-bare-repository").strip() == "true"

    @property
    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository").strip() == "true"

    def lines(self, *arguments: str, given: Iterable[str] = (), remote: Remote | None = None) -> Iterator[bytes]:
        """The output as it comes, with the `given` lines as input."""
        with TemporaryFile() as stdin, TemporaryFile() as stderr:
            stdin.writelines(f"{line}\n".encode() for line in given)
            stdin.seek(0)
            command = (*_GIT, "-C", str(self.path), *arguments)
            environment = self._environment | (remote.environment if remote else {})
            try:
                git = subprocess.Popen(
                    command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=environment, process_group=0
                )
            except FileNotFoundError:
                raise SeenitError("Reading a repository takes the `git` program. Install it.") from None
            with git, _stopping(git.pid, self._ends_at):
                yield from git.stdout or ()
            if time.monotonic() >= self._ends_at:
                raise OutOfTimeError
            if git.returncode:
                stderr.seek(0)
                problem = " ".join(decoded(stderr.read(500)).split())
                raise GitError(f"git cannot read {remote.url if remote else self.path}: {problem}")

    def text(self, *arguments: str, given: Iterable[str] = ()) -> str:
        return decoded(b"".join(self.lines(*arguments, given=given)))

    def ask(self, remote: Remote, *arguments: str, given: Iterable[str] = ()) -> str:
        return decoded(b"".join(self.lines(*arguments, remote.url, given=given, remote=remote)))

    def fetch(self, remote: Remote, refspecs: Sequence[str], *options: str) -> None:
        if refspecs:
            self.ask(remote, "fetch", "--quiet", "--no-tags", "--stdin", *options, given=refspecs)

    def text_if_any(self, *arguments: str) -> str:
        """For commands that fail when they find nothing."""
        try:
            return self.text(*arguments).strip()
        except GitError:
            return ""

    def resolve(self, name: str) -> str:
        """The commit of that name, or nothing."""
        return self.text_if_any("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def default_tip(self) -> str:
        """What was pushed comes first: nobody else can open a link to a local commit."""
        for name in (*_PUSHED, *(() if self._is_bare else _LOCAL), "HEAD", *_LOCAL):
            if tip := self.resolve(name):
                return tip
        raise BadInputError(f"{self.path} has no commits on its default branch.")

    def repo(self, given: str | None) -> str:
        """Its name on GitHub."""
        if name := checked_repo(given) or repo_at(self.text_if_any("config", "--get", "remote.origin.url")):
            return name
        raise BadInputError(f"{self.path} has no origin that names a repository. Add --repo OWNER/NAME.")

    def commits(self, shas: Iterable[str]) -> list[Commit]:
        """In the order given."""
        options = ("--no-walk=unsorted", "--stdin", "--encoding=UTF-8", "--format=%x00%H %ct%x00%B%x00")
        fields = self.text("rev-list", *options, given=shas).split("\0")
        return [
            Commit(sha=sha, at=moment(seconds), message=message[:_LONGEST_MESSAGE].replace("\r\n", "\n").strip())
            for head, message in zip(fields[1::3], fields[2::3], strict=True)
            for sha, _, seconds in [head.partition(" ")]
        ]


@contextmanager
def _stopping(group: int, ends_at: float) -> Iterator[None]:
    """End git and its helpers at that time, or when nobody reads on. The signal lets git remove its locks."""

    def stop() -> None:
        with suppress(ProcessLookupError, PermissionError):  # they have ended
            os.killpg(group, signal.SIGTERM)

    timer = Timer(min(ends_at - time.monotonic(), TIMEOUT_MAX), stop)
    timer.daemon = True
    if ends_at < math.inf:
        timer.start()
    try:
        yield
    except BaseException:
        stop()
        raise
    finally:
        timer.cancel()


def decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def moment(seconds: str) -> datetime:
    return datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC)


def repo_at(url: str) -> str | None:
    """The `owner/name` in a remote's address. A folder on this machine has none."""
    match = _REMOTE.fullmatch(url.rstrip("/").removesuffix(".git"))
    return match[1].lower() if match else None
