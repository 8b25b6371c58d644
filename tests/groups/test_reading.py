import gzip
import io
import lzma
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.groups.gather import gather
from bot.groups.runners import read_run
from bot.unpack import Limits, OverLimitError, Unpacked, Unpacker
from index.logs.pieces import failed_pieces
from index.logs.read import read_text
from index.projects.catalog import load_projects
from tests.archives import tarred, zipped
from tests.builders import crash_log

TILING = crash_log().strip("`\n")
FOLDING = crash_log("a fold must keep the type", ("foldCast", "foldAll", "FoldPass::run")).strip("`\n")
STARS = "*" * 20
SMALL = Limits(files=20, file_bytes=1 << 20, total_bytes=4 << 20)


def unpacked(content):
    return list(Unpacker(SMALL, bool).unpack("in", io.BytesIO(content)))


def bugs_in(**logs):
    gathered = gather((Unpacked(name, text) for name, text in logs.items()), load_projects())
    assert not gathered.faults
    return sorted(sorted(name for each in bug for name in each.members) for bug in gathered.bugs.values())


def stripped(*offsets, names=(), base=0x7F0000100000):
    """As a release build prints it: only the functions that it exports have names."""
    named = [" llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54", " llvm::sys::RunSignalHandlers() + 80"]
    frames = [f"libAcme.so 0x{base + 0x3C6 + at:016x}{name}" for at, name in enumerate(named)]
    frames.append(f"libc.so.6 0x{base * 2 + 0x50:016x}")
    symbols = [""] * (len(offsets) - len(names)) + [f" acme::{name}() + 12" for name in names]
    frames += [f"libAcme.so 0x{base + offset:016x}{name}" for offset, name in zip(offsets, symbols, strict=True)]
    return "\n".join(["Stack dump:", "0.\tProgram arguments: acme-opt", *(f"{at}  {f}" for at, f in enumerate(frames))])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("said\r\n".encode("utf-16"), "in"),
        (lzma.compress(b"said\n"), "in"),
        (tarred({"./a/b.log": b"said\n"}, "xz"), "in/a/b.log"),
        (tarred({"b": b"said\n"}, ""), "in/b"),
        (zipped({"logs.tgz": tarred({"b.gz": gzip.compress(b"said\n")})}), "in/logs.tgz/b.gz"),
        (tarred({"z": zipped({"b": b"said\n"})}), "in/z/b"),
    ],
    ids=["UTF-16", "xz", "tar.xz", "tar", "nested", "zip in tar"],
)
def test_files_are_opened_by_their_content(content, name):
    assert unpacked(content) == [Unpacked(name, "said\n")]


def test_a_bad_member_costs_only_itself_and_is_named():
    deep = b"said"
    for _ in range(5):
        deep = gzip.compress(deep)
    members = {"cut": gzip.compress(b"x" * 99)[:-9], "big": b"x" * (2 << 20), "deep": deep, "elf": b"\x7fELF\0\1" * 99}
    cut, big, packed, binary, good = unpacked(zipped(members | {"good": b"said"}))
    assert "in/cut is damaged" in cut.fault and "limit of 1 MB" in big.fault and "packed over" in packed.fault
    assert (binary, good) == (Unpacked("in/elf", None), Unpacked("in/good", "said"))


@pytest.mark.parametrize(("count", "size", "limit"), [(21, 1, "20 files"), (9, 1 << 19, "4 MB")])
def test_too_many_files_or_bytes_stop_everything(count, size, limit):
    with pytest.raises(OverLimitError, match=limit):
        unpacked(zipped({str(at): b"x" * size for at in range(count)}))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([zipped, tarred, lambda files: tarred(files, "xz")]), st.integers(0, 200), st.binary(max_size=4))
def test_a_damaged_archive_never_raises(pack, at, noise):
    content = pack({"a.log": TILING.encode()})
    assert isinstance(unpacked(content[:at] + noise + content[at + 3 :]), list)


@pytest.mark.parametrize(
    ("xml", "fault"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><testsuite><testcase name="&b;"/></testsuite>', "entities"),
        ('<?xml version="1.0"?>\n<testsuites><testsuite><testcase name="a">', "cut short"),
        ("", "cut short"),
    ],
)
def test_unsafe_or_broken_junit_is_refused(xml, fault):
    (said,) = gather([Unpacked("r.xml", xml)], load_projects()).faults
    assert "r.xml" in said and fault in said


def test_pytests_output_and_its_junit_report_give_the_same_bugs(tmp_path):
    (tmp_path / "test_it.py").write_text(
        "import os, pytest\n"
        "@pytest.mark.parametrize('log', ['ONE', 'TWO', 'AGAIN'])\n"
        "def test_compile(log): print(os.environ[log]); assert False\n"
        "class TestSums:\n"
        "    def test_a(self): assert 1 == 2\n"
        "    def test_b(self): assert 1 == 2\n"
        "def test_crashes_on_purpose(): print(os.environ['TWO'])\n"
    )
    environment = {"ONE": TILING, "TWO": FOLDING, "AGAIN": TILING, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-rA", "--color=yes", "--junitxml=r.xml", "-ojunit_logging=all"]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    for text in (output, output.replace("\n", " \r"), (tmp_path / "r.xml").read_text()):
        tests = [[name.rpartition("test_")[2] for name in bug] for bug in bugs_in(run=text)]
        assert tests == [["a"], ["b"], ["compile[AGAIN]", "compile[ONE]"], ["compile[TWO]"]]
    report = (tmp_path / "r.xml").read_text()
    for same_run in (report, re.sub(r"(?s)<system-out>.*?</system-out>", "", report)):
        assert bugs_in(log=output, xml=same_run) == bugs_in(log=output)
    assert sum(map(len, bugs_in(a=output, b=output, x=report, y=report))) == 10


def lit(**tests):
    lines = []
    for at, (name, output) in enumerate(tests.items(), 1):
        lines += [f"FAIL: Acme :: {name} ({at} of 9)", f"{STARS} TEST 'Acme :: {name}' FAILED {STARS}", output, STARS]
    return "\n".join(
        [*lines, "PASS: Acme :: dies (8 of 9)", "Exit Code: 0", FOLDING, STARS, "TIMEOUT: Acme :: slow (9 of 9)"]
    )


def test_lit_in_a_ci_log():
    mismatch = "t.ll:2:10: error: CHECK: expected string not found in input"
    output = lit(a=TILING.replace("\n", "\n# | "), b=mismatch, c=mismatch, d=TILING) + "\nninja: build stopped"
    stamped = "\n".join(f"2026-03-01T02:00:00.1234567Z {line}" for line in output.split("\n"))
    tests = [[name.removeprefix("job::Acme :: ") for name in bug] for bug in bugs_in(job=stamped)]
    assert tests == [["a", "d"], ["b"], ["c"], ["slow"]]


def test_a_test_in_a_log_and_in_a_report_counts_once_unless_it_failed_in_two_ways():
    case = '<testcase classname="Acme.Acme" name="{}.ll"><failure><![CDATA[{}]]></failure></testcase>'
    report = f"<testsuite>{''.join(case.format(name, TILING) for name in 'abcd')}</testsuite>"
    log = lit(**{"a.ll": TILING, "b.ll": "", "c.ll": FOLDING})
    assert bugs_in(log=log, xml=report) == [
        ["log::Acme :: a.ll", *(f"xml::Acme.Acme.{name}.ll" for name in "bcd")],
        ["log::Acme :: c.ll"],
        ["log::Acme :: slow"],
    ]


def test_ctest_with_output_on_failure_and_a_suite_inside():
    lines = [
        *("    Start 1: tile", "1/3 Test #1: tile ......Subprocess aborted***Exception:   0.22 sec", TILING),
        *("    Start 2: fine", "2/3 Test #2: fine ......   Passed    0.04 sec"),
        *("    Start 3: all", "3/3 Test #3: all .......***Failed    0.01 sec", lit(a=TILING), "33% tests passed"),
    ]
    assert bugs_in(c="\n".join(lines)) == [["c::Acme :: a", "c::tile"], ["c::Acme :: slow"]]


def test_verbose_ctest_interleaves_its_tests():
    outputs = [["Test command: acme-opt", *log.split("\n")] for log in (TILING, FOLDING)]
    lines = [f"{test}: {line}" for pair in zip(*outputs, strict=True) for test, line in enumerate(pair, 1)]
    lines += ["1/2 Test #2: dies ....   Passed    0.1 sec", "2/2 Test #1: tile ....***Failed    0.1 sec"]
    run = read_run("\n".join(lines))
    assert [(test.name, test.output) for test in run.failed] == [("tile", "\n".join(outputs[0]))]
    assert "foldCast" not in run.rest


def test_a_log_of_many_runs_hides_none_of_them():
    crashes = [crash_log(f"check {'x' * at} holds", (f"step{at}", f"walk{at}")).strip("`") for at in range(30)]
    errors = [f"{op}.mlir:1:1: error: failed to legalize operation 'acme.{op}'" for op in ("add", "mul")]
    bugs = bugs_in(all="\n".join([*crashes[:15], crashes[0], *crashes[15:], *errors]))
    assert sorted(map(len, bugs)) == [1] * 31 + [2]


@pytest.mark.parametrize("before", [f"{TILING}\n", "all is well so far\n" * 12_000], ids=["second run", "long log"])
@pytest.mark.parametrize(
    "log",
    [
        "no such tile layout\nUNREACHABLE executed at /a/Tiles.cpp:3!",
        "TT_THROW @ /a/tiles.cpp:3: tt::exception\ninfo:\nno such tile layout",
        "a.mlir:1:1: error: failed to legalize operation 'torch.operator'\n%0 = torch.operator \"onnx.Det\"(%a)",
    ],
)
def test_the_sample_that_is_triaged_shows_the_whole_failure(before, log):
    *_, piece = failed_pieces(before + log, load_projects())
    assert read_text(piece.sample).failures == read_text(log).failures == (piece.failure,)


def test_the_sample_keeps_a_crash_that_follows_a_flood_of_errors():
    errors = f"a.mlir:1:1: error: {'this tile is odd ' * 50}\n" * 300
    (piece,) = failed_pieces(errors + TILING, load_projects())
    assert read_text(piece.sample).failures[0] == piece.failure


def test_an_error_and_the_crash_after_it_are_one_run():
    log = "a.mlir:1:1: error: 'acme.add' op has no result\n" + TILING + "\nAborted (core dumped)"
    assert bugs_in(a=log, b=TILING) == [["a", "b"]]


def test_one_bug_comes_together_with_or_without_symbols():
    offsets = (0x1111, 0x2222, 0x3333, 0x4444, 0x5555)
    names = ("split", "tile", "walk", "visitAll", "drive")
    logs = {"all": stripped(*offsets, names=names), "some": stripped(*offsets, names=names[2:], base=0x7E0000200000)}
    assert bugs_in(**logs, none=stripped(*offsets)) == [["all", "none", "some"]]


def test_crashes_at_other_places_under_the_same_named_callers_stay_apart():
    callers = (0x3333, 0x4444, 0x5555)
    one, other = (stripped(fault, *callers, names=("walk", "visitAll", "drive")) for fault in (0x1111, 0x1222))
    short = {"c": stripped(0x777), "d": stripped(0x777, base=0x7E0000200000), "e": stripped(0x888)}
    assert bugs_in(a=one, b=other, **short) == [["a"], ["b"], ["c", "d"], ["e"]]
    assert bugs_in(a=one, other_build=other.replace("1003c6", "1004d6")) == [["a"], ["other_build"]]


def test_a_message_without_its_trace_joins_only_where_it_fits_one_bug():
    message = TILING.partition("\n")[0]
    other_path = crash_log(callers=("splitTile", "fuseProducer", "FusionPass::run"))
    assert bugs_in(a=TILING, b=message) == [["a", "b"]]
    assert bugs_in(a=TILING, b=message, c=other_path) == [["a"], ["b"], ["c"]]
