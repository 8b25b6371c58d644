"""Each file under snapshots/ holds a log and what is read from it. UPDATE_SNAPSHOTS=1 rewrites the second half."""

import os
from pathlib import Path

import msgspec
import pytest

from index.logs.read import read_text

DIVIDER = "======== is read as ========\n"
SNAPSHOTS = sorted((Path(__file__).parent / "snapshots").glob("*.txt"))


def fields(struct, *, without):
    return [f"{key}: {value!r}" for key, value in msgspec.to_builtins(struct).items() if key not in without]


def shown(reading):
    lines = []
    for failure in reading.failures:
        lines.append(failure.kind)
        lines += [f"  {field}" for field in fields(failure, without=("kind", "frames", "signature", "origin"))]
        lines += [f"  signature {field}" for field in fields(failure.signature, without=("kind",))]
        for frame in failure.frames:
            parts = (frame.function, frame.path, frame.module, frame.project, frame.skipped and f"({frame.skipped})")
            lines.append("  frame " + " | ".join(filter(None, parts)))
    rest = fields(reading, without=("failures", "clues", "describes_crash", "build", "steps", "places"))
    return "\n".join([*lines, *rest]) + "\n"


@pytest.mark.parametrize("path", SNAPSHOTS, ids=lambda path: path.stem)
def test_log_is_read_as_its_snapshot_says(path):
    log, _, expected = path.read_text(encoding="utf-8").partition(DIVIDER)
    actual = shown(read_text(log))
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(log + DIVIDER + actual, encoding="utf-8")
        pytest.skip("rewritten")
    assert actual == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda log: f"It stops:\n\n```console\n{log}```\nAny idea?",
        lambda log: f"<details>\n\n~~~\n{log}~~~\n</details>",
        lambda log: log.replace("\n", "\r\n"),
        lambda log: "".join(f"\x1b[1;31m{line}\x1b[0m\n" for line in log.splitlines()),
        lambda log: "".join(f"2025-01-01T00:00:00.0000000Z {line}\n" for line in log.splitlines()),
        lambda log: "".join(f"> {line}\n" for line in log.splitlines()),
    ],
    ids=["fenced", "folded", "crlf", "coloured", "timestamped", "quoted"],
)
def test_the_way_a_log_is_pasted_changes_no_signature(damage):
    for path in SNAPSHOTS:
        log = path.read_text(encoding="utf-8").partition(DIVIDER)[0]
        if "--Type" not in log:  # gdb's pager only appears in a terminal
            signatures = [[failure.signature for failure in read_text(text).failures] for text in (log, damage(log))]
            assert signatures[0] == signatures[1], path.stem
