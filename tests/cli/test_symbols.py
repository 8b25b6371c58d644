"""A trace without symbols is named from a real library, but only on the command line, and only from its own build."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.symbols.traces import BANNER, symbolized
from index.logs.read import read_text
from index.projects.catalog import load_projects
from tests.builders import REPO, crash_log, issue

pytestmark = pytest.mark.skipif(not (shutil.which("g++") and shutil.which("nm")), reason="needs g++ and nm")

CALLS = ["PrintStackTrace", "RunSignalHandlers", "splitTile", "tileLoops", "planTiles"]
SOURCE = """
int padding() { return PADDING; }
namespace llvm::sys { int PrintStackTrace() { return 1; } int RunSignalHandlers() { return 2; } }
static int splitTile(int size) { return size / 2; }
static int tileLoops(int size) { return splitTile(size) + 1; }
int planTiles(int size) { return tileLoops(size) + 1; }
"""


def build(folder, padding="0"):
    (folder / "Tiling.cpp").write_text(SOURCE)
    command = ["g++", "-std=c++17", "-shared", "-fPIC", f"-DPADDING={padding}", "Tiling.cpp", "-o", "libToy.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "libToy.so"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build"))


def trace(library, base=0x7F1234560000, exported=CALLS[:2]):
    symbols = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout.splitlines()
    lines = [f"0.\tProgram arguments: {library.parent}/toy-opt a.mlir", f"{BANNER}:"]
    for number, call in enumerate(CALLS):
        start = next(int(symbol.split()[0], 16) for symbol in symbols if call in symbol)
        if number == 2:
            lines.append("2  libc.so.6 0x00007e000003c050")
        number += number >= 2
        lines.append(f"{number}  libToy.so {base + start + 4:#018x}" + f" llvm::sys::{call}() + 4" * (call in exported))
    return "\n".join(lines) + "\n"


def named(log, *given):
    told = []
    return read_text(symbolized(log, given, load_projects(), told.append)).failures[0], " ".join(told)


@pytest.mark.parametrize("exported", [CALLS[:2], []])
@pytest.mark.parametrize("has_symbolizer", [True, False])
def test_frames_are_named_from_the_library_beside_the_program(library, exported, has_symbolizer, monkeypatch):
    log = trace(library, exported=exported)
    if not has_symbolizer:
        monkeypatch.setenv("PATH", "")
    failure, told = named(log)
    assert failure.signature.callers == tuple(CALLS[2:])
    assert failure.frames[3].path == "Tiling.cpp"
    assert failure.signature.same_addresses(read_text(log).failures[0].signature)
    assert str(library) in told


def test_another_build_or_something_else_of_that_name_is_refused(library, tmp_path):
    log = trace(library).replace(str(library.parent), "/gone")
    other = build(tmp_path, padding="padding() + padding() * padding()")
    for spoil in (lambda: None, lambda: other.write_bytes(library.read_bytes()[:3000]), lambda: other.write_text("x")):
        spoil()
        failure, told = named(log, other)
        assert failure.signature.callers == ()
        assert "cannot name the frames" in told
    other.unlink()
    os.mkfifo(other)
    assert named(log, other)[1] == ""
    assert named(log, library.parent)[0].signature.callers


@given(st.data())
def test_any_damage_to_a_trace_only_ever_adds_to_it(library, data):
    log = trace(library)
    at = data.draw(st.integers(0, len(log)))
    damaged = (
        log[:at] + data.draw(st.text("0123456789abcdefx +/\0\n", max_size=6)) + log[at + data.draw(st.integers(0, 6)) :]
    )
    lines = symbolized(damaged, [], load_projects(), print).split("\n")
    assert all(line.startswith(old) for line, old in zip(lines, damaged.split("\n"), strict=True))


def test_only_a_local_log_is_named(seenit, workspace, library):
    workspace.store.save([thread := issue(1, "It crashes", trace(library))])
    local = seenit("triage", "-", "--explain", "--json", stdin=trace(library, 0x7F7654320000).encode())
    assert "splitTile" in local.out
    assert str(library) in local.err
    assert "splitTile" not in seenit("triage", thread.url, "--explain", "--json").out


def test_the_binary_option_names_a_log_from_another_machine(seenit, stored, library, tmp_path):
    (tmp_path / "a.log").write_text(trace(library).replace(str(library.parent), "/gone"))
    (tmp_path / "b.log").write_text(crash_log().strip("`\n"))
    assert "splitTile" not in seenit("triage", "a.log", "--explain", "--json").out
    for binary in (library, library.parent):
        ran = seenit("triage", "a.log", "--binary", binary, "--explain", "--json")
        assert ran.json[0]["reading"]["failures"][0]["signature"]["callers"] == CALLS[2:]
        assert ran.err == f"Naming the frames from {library}.\n"
    assert "One log got no names from --binary" in seenit("group", "*.log", "--binary", library).err
    assert seenit("triage", f"{REPO}#1", "--binary", library).status == 2
