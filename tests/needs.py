"""Tools that a machine may lack. A test that needs one skips and says so, but in CI it fails."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}", pytrace=False)
    pytest.skip(f"needs {what}")


def program(name):
    """The path of a program such as node, initdb or actionlint."""
    return shutil.which(name) or lacking(f"`{name}` on PATH")


def node():
    """The path of a Node that is new enough for the emulator."""
    version = subprocess.run([program("node"), "--version"], capture_output=True, text=True, check=True).stdout
    return program("node") if int(version[1:].partition(".")[0]) >= 24 else lacking("Node 24 or later on PATH")


def npm_file(path):
    """The path of a file in the packages of tests/package.json."""
    file = Path(__file__).parent / "node_modules" / path
    return file if file.exists() else lacking("Node and the test packages: run `npm ci --prefix tests`")
