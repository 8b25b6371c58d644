"""Stresses the log reader and the owner decision.

python benchmarks/fuzz_logs.py scale                   # time on huge and hostile inputs, at two sizes
python benchmarks/fuzz_logs.py -max_total_time=120     # coverage-guided fuzzing; needs `pip install atheris`
"""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SNAPSHOTS = Path(__file__).parents[1] / "tests/logs/snapshots"
CRASH = "\n\nopt: Loads.cpp:5: void llvm::hoistLoads(): Assertion `Depth < MaxDepth' failed.\n"
PROSE = """The model fails with `tiles do not fit the grid` since Monday.
I bisected the crash to https://github.com/llvm/llvm-project/commit/0123abcd or llvm/circt#12.
It regressed in llvm commit 0123abcd, or was broken by 4567cdef.
Toy model fails with Tiles do not fit the grid error
"""
FAILED_TESTS = """FAIL: Toy :: loops/tile.mlir (3 of 9)
[  FAILED  ] Loops/Tiling.Ragged/2
FAILED tests/test_loops.py::test_ragged[4]
"""
MORE_FAILED_TESTS = """3/9 Test #4: loops/tile ....***Failed 0.5 sec
FAIL: test_ragged (__main__.Loops)
t.py::test_ragged FAILED
[1] 71 abort (core dumped)  toy a.mlir
"""
UNDRESSED = """After the last metal uplift, net/pytorch-big-inference hangs with the following error:
It stops with `toy.GridError: unsupported node: erf` at once
PCC is 0.55, but expected 0.98
/usr/bin/ld: library not found for -ltoy
"""
MEASURED = """PCC of output 0: pcc=0.91, Required=0.94
atol=0.5, allowed 1e-2
"""
QUOTED = """It fails due to 'tiles do not fit the grid', or with "error: tiles do not fit".
It fails with: Expected two tiles, but got `one that must be odd`
10:04:05.1: E toy.cc:12] Met an odd node type
Failed Tests (1):
"""
MEGABYTE = 1_000_000


def repeated(piece: str) -> Callable[[int], str]:
    return lambda size: piece * (size // len(piece))


def numbered(line: str) -> Callable[[int], str]:
    return lambda size: "".join(line.replace("NUMBER", str(number)) for number in range(size // len(line)))


HUGE_INPUTS = {
    "build log": numbered("[NUMBER/90000] Building CXX object lib/Target/CMakeFiles/Target.dir/FileNUMBER.cpp.o\n"),
    "errors": numbered("lib/FileNUMBER.cpp:12:3: error: use of undeclared identifier 'symbolNUMBER'\n"),
    "frames": numbered(
        "#NUMBER 0x0000000000401000 clang::Sema::CheckNUMBER(clang::Expr*) (/usr/bin/clang-20+0x1000)\n"
    ),
    "one line": repeated("word "),
    "unbalanced <": repeated("#1 0x0000000000401000 f" + "<" * 3000 + "\n"),
    "scopes before an exception": repeated("a::" * 1300 + " Error: none\n"),
    "rejected ops": numbered(
        "m.mlir:1:1: error: failed to legalize operation 'a.bNUMBER'\n%0 = a.c %x : tensor<4xf32>\n"
    ),
    "wrong results": numbered("t.py::test_aNUMBER - PCC comparison failed. Calculated: pcc=0.NUMBER\n"),
    "short lines": repeated("a b\n"),
}


def logs() -> list[str]:
    snapshots = (path.read_text(encoding="utf-8") for path in sorted(SNAPSHOTS.glob("*.txt")))
    return [
        PROSE,
        FAILED_TESTS,
        MORE_FAILED_TESTS,
        UNDRESSED,
        MEASURED,
        QUOTED,
        *(snapshot.partition("======== is")[0] for snapshot in snapshots),
    ]


def seconds_to_read(text: str) -> float:
    from index.logs.read import read_text

    start = time.process_time()
    failures = read_text(text + CRASH).failures
    if not any(failure.message == "Depth < MaxDepth" for failure in failures):
        raise AssertionError(f"the crash was lost after {text[:80]!r}")
    return time.process_time() - start


def stutters(length: int) -> list[str]:
    """Every line of every format with one word or sign in it repeated, which is what makes a pattern backtrack."""
    lines = {line for log in logs() for line in log.splitlines()[:4]}
    return sorted(
        line[: token.start()] + token[0] * (length // len(token[0])) + tail
        for line in lines
        for token in list(re.finditer(r"\w+ ?|\W", line))[:40]
        for tail in ("~", line[token.end() :])
    )


def seconds_in_place(line: str) -> float:
    """Some lines are read only as a title, below an error, or in a report with no other failure."""
    from index.logs.read import read_text

    start = time.process_time()
    for before in ("", "error: failed to legalize operation 'torch.operator'\n", "PCC comparison failed\n"):
        read_text(before + line, line)
    return (time.process_time() - start) / 3


def scale() -> None:
    for name, make in HUGE_INPUTS.items():
        small, large = (seconds_to_read(make(size * MEGABYTE)) for size in (1, 10))
        print(f"{name}: {small:.2f} s for 1 MB, {large:.2f} s for 10 MB")
    slowest = sorted(
        ((max(seconds_to_read(line), seconds_in_place(line)), line) for line in stutters(3700)), reverse=True
    )
    print(f"slowest of {len(slowest)} hostile lines at the length limit:")
    for seconds, line in slowest[:5]:
        print(f"  {1000 * seconds:.1f} ms: {line[:150]!r}")


def fuzz() -> None:
    import atheris

    with atheris.instrument_imports(include=["index", "bot"]):
        from bot.cli.symbols.traces import symbolized
        from bot.owner.decide import decide_owner
        from index.logs.read import read_text
        from index.projects.catalog import load_projects

    def check(data: bytes) -> None:
        title, _, body = data.decode(errors="replace").partition("\0")
        symbolized(body or title, [], load_projects(), print)
        reading = read_text(body or title, title if body else "")
        for repo in (None, "llvm/llvm-project", "iree-org/iree", "tenstorrent/tt-xla"):
            owner = decide_owner(reading, repo, load_projects())
            assert owner.evidence.count("`") % 2 == 0
            assert "\n" not in owner.evidence

    with tempfile.TemporaryDirectory() as corpus:
        for number, log in enumerate(logs()):
            Path(corpus, str(number)).write_text(log, encoding="utf-8")
        atheris.Setup([*sys.argv, "-timeout=2", corpus], check)
        atheris.Fuzz()


if __name__ == "__main__":
    scale() if sys.argv[1:] == ["scale"] else fuzz()
