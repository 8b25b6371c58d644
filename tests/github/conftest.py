import json
import sys

import pytest

from bot.cli import main


@pytest.fixture
def run(github, monkeypatch, capfd):
    """Run a command against the stand-in. Returns its status, output and errors; with --json, the output's objects."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["seenit", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capfd.readouterr()
        return ended.value.code, list(map(json.loads, out.splitlines())) if "--json" in arguments else out, err

    return run_command
