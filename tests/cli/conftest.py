import json
import sys
from typing import NamedTuple

import pytest

from bot.cli import main
from tests.builders import comment, crash_log, day, issue, pull


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def seenit(github, monkeypatch, capfd, tmp_path):
    """Run the command line in this process, in the home of `workspace`, in front of the stand-in."""
    for name in ("NO_COLOR", "FORCE_COLOR", "SEENIT_SERVER", "SEENIT_DEBUG", "SEENIT_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", **environment):
        (tmp_path / "stdin").write_bytes(stdin)
        with (tmp_path / "stdin").open() as stream, monkeypatch.context() as patch:
            for name, value in {
                "argv": ["seenit", *map(str, arguments)],
                "stdin": stream,
                "stdout": sys.stdout,
            }.items():
                patch.setattr(sys, name, value)
            for name, value in environment.items():
                patch.setenv(name, str(value))
            with pytest.raises(SystemExit) as stopped:
                main()
        return Ran(stopped.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def stored(workspace):
    """A fixed crash, its fix, and two issues that have nothing to do with it."""
    fixed = {"state": "closed", "closed_at": day(3), "comments": (comment(3, "Fixed by #2."),)}
    workspace.store.save(
        [
            issue(1, "acme-opt crashes while tiling a loop nest", crash_log(), labels=("crash", "tiling"), **fixed),
            pull(2, "Round the tile size down", "Handle a remainder in `splitTile`.", files=("lib/Tiling.cpp",)),
            issue(10, "The install guide names an old Python", "Please update the docs.", labels=("docs",)),
            issue(20, "Linking takes forever", "It spins in `mergeSections` for an hour.", repo="acme/linker"),
        ]
    )
    workspace.index.fill_vectors()
    return workspace
