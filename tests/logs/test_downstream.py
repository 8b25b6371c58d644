"""Rejected ops, runtime failures and errors in prose: what identifies each, and what does not."""

import pytest

from index.logs.read import read_text

NO_SPACE = "Out of Memory: Not enough space to allocate {} B L1 buffer across 8 banks, where each bank needs 64 B"
PCC = "AssertionError: PCC comparison failed. Calculated: pcc=0.5. Required: pcc=0.99."


def failure(text, title=""):
    return read_text(text, title).failures[0]


def carried(op, operands="%a, %b", attributes="", shape="[2,8],f32"):
    return (
        "m.mlir:2:8: error: failed to legalize operation 'torch.operator' that was explicitly marked illegal\n"
        f'%0 = torch.operator "{op}"({operands}) {attributes} : (!torch.vtensor<{shape}>) -> !torch.vtensor<{shape}>\n'
    )


def test_a_carriers_identity_is_the_op_inside():
    found = failure(carried("onnx.Tile"))
    assert (found.op, found.carrier, found.signature.names_a_cause) == ("onnx.Tile", "torch.operator", True)
    assert found.signature.message == failure("failed to legalize operation 'onnx.Tile'").signature.message
    assert not failure(carried("onnx.Tile").splitlines()[0]).signature.names_a_cause


def test_the_call_target_is_found_in_the_reproducer_unless_there_are_several():
    error = "It gives `error: failed to legalize operation 'stablehlo.custom_call'` for\n"
    call = "%0 = stablehlo.custom_call @{}(%a) : (tensor<4xf32>) -> tensor<4xf32>\n"
    assert failure(error + "\n\n" + call.format("qr")).signature.op == "qr"
    assert failure(error + "\n\n" + call.format("qr") + call.format("svd")).signature.op == ""


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ({"shape": "[5,300],f32"}, 1),
        ({"shape": "[2,8],bf16"}, -1),
        ({"shape": "[2,8,8],f32"}, -1),
        ({"shape": "[?,8],f32"}, -1),
        ({"attributes": '{torch.onnx.mode = "wrap"}'}, -1),
    ],
)
def test_types_and_attributes_tell_cases_apart_but_sizes_do_not(other, same):
    usual = {"attributes": '{torch.onnx.mode = "edge"}'}
    ours, theirs = (failure(carried("onnx.Pad", **form)).signature for form in (usual, usual | other))
    assert ours.same_case(theirs) == same
    assert ours.same_case(failure("failed to legalize operation 'onnx.Pad'").signature) == 0


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (carried("onnx.MatMul"), "not implemented"),
        (carried("onnx.MatMul", operands="%a"), "invalid input"),
        ("m.mlir:1:1: error: 'tosa.add' op requires equal ranks\n %0 = tosa.add %a, %b", "invalid input"),
        ("m.mlir:1:1: error: 'arith.addf' op requires equal ranks\n %0 = tosa.add %a, %b", ""),
        ("m.mlir:1:1: error: 'tosa.add' op unsupported element type\n %0 = tosa.add %a, %b", "not implemented"),
        ("m.mlir:1:1: error: use of undeclared SSA value name", "invalid input"),
    ],
)
def test_invalid_input_is_told_from_what_is_not_implemented(log, reason):
    assert failure(log).reason == reason


@pytest.mark.parametrize(
    "form",
    [
        "It stops with `{}`",
        "| critical | Always | TT_FATAL: {} (assert.hpp:104)",
        "TT_FATAL @ /m/tt_metal/alloc.cpp:4: false\ninfo:\n{}\nbacktrace:\n --- tt::tt_metal::Buffer::create(int)",
    ],
)
def test_out_of_memory_is_known_by_its_bytes_however_it_is_printed(form):
    (found,) = read_text(form.format(NO_SPACE.format(512))).failures
    assert found.signature == failure("", NO_SPACE.format(512)).signature
    assert found.signature.same_case(failure(NO_SPACE.format(1024)).signature) == -1
    assert not found.signature.is_crash


def test_a_checks_explanation_is_the_same_with_or_without_its_macro():
    words = "Shards must cover the whole grid"
    check = f"TT_FATAL @ /m/ttnn/shard.cpp:4: cores == shards\ninfo:\n{words}"
    forms = [check, f"Always | FATAL    | {words}", f"TT_FATAL: {words}", f"The model fails with `{words}`."]
    assert {failure(form).signature.remark for form in forms} == {words}
    assert len(read_text(f"TT_FATAL: {words}\n{check}").failures) == 1


@pytest.mark.parametrize("error", [PCC, "TT_THROW: TIMEOUT: device timeout, potential hang detected"])
def test_a_wrong_result_or_a_hang_is_known_by_what_was_run(error):
    one, again, other = (
        failure(f"pytest tests/test_all.py::test_run[{model}/torch-base]\n\n{error}").signature
        for model in ("lenet", "lenet", "unet")
    )
    assert (one.names_a_cause, one.same_case(again), one.same_case(other)) == (True, 1, -1)
    assert one.message != other.message
    assert not failure(error).signature.names_a_cause


def test_a_miscompile_keeps_its_op_target_and_flag():
    body = (
        "```\n%0 = tosa.erf %a : tensor<4xf16>\n```\n"
        "iree-compile --iree-hal-target-backends=cuda a.mlir\nIt is fine without `--iree-fuse-more`."
    )
    case = dict(failure(body, "Wrong results on my GPU").signature.case)
    assert case == {"op": "tosa.erf", "target": "nvptx", "flag": "--iree-fuse-more"}
    assert read_text("Please help.", "Wrong results on my GPU").failures == ()


@pytest.mark.parametrize(
    ("log", "kind", "message"),
    [
        ("toy-opt: Unknown command line argument '--tile=4'.  Try: 'toy-opt --help'", "flag", "unknown flag tile"),
        ("<unknown>:0: error: 'tile' does not refer to a registered pass or pipeline", "flag", "unknown flag tile"),
        ("a.cc:3: undefined reference to toy::Table::rehashAll()", "link", "missing rehashAll"),
        ("lld-link: error: duplicate symbol: public: __cdecl toy::Table::~Table(void)", "link", "duplicate ~Table"),
        ("/usr/bin/ld: cannot find -ltoyrt", "link", "missing toyrt"),
        ("ModuleNotFoundError: No module named 'toyrt'", "exception", "ModuleNotFoundError: No module named 'toyrt'"),
        ("Loading gives UNAVAILABLE; no device found; creating driver", "status", "UNAVAILABLE; no device found"),
        ("m.mlir:4:1: error: tile sizes do not divide the loop", "pass", "tile sizes do not divide the loop"),
        ('loc("add.3"): error: tile sizes do not divide the loop', "pass", "tile sizes do not divide the loop"),
        ("ERROR: Failed building wheel for toy", "diagnostic", "Failed building wheel for toy"),
        ('I get the error "tiles do not fit the grid" here.', "diagnostic", "tiles do not fit the grid"),
        ("It fails with:\n```\ntiles do not fit the grid\n```", "diagnostic", "tiles do not fit the grid"),
        ("10:04:05.123 | ERROR    | toy.load:parse:22 - Met an odd node type", "diagnostic", "Met an odd node type"),
        (
            "Warm-up ends in\n```\nthe tile cannot be moved to the host\n```",
            "diagnostic",
            "the tile cannot be moved to the host",
        ),
        ("Error: unable to open the second device", "diagnostic", "unable to open the second device"),
        ("ld: library not found for -ltoy", "diagnostic", "library not found for -ltoy"),
        ("### Error log\n```\ntiles do not fit the grid\n```", "diagnostic", "tiles do not fit the grid"),
        ("The error msg:\n> tiles do not fit the grid", "diagnostic", "tiles do not fit the grid"),
        ("I get the following error:\nthe grid cannot be tiled", "diagnostic", "the grid cannot be tiled"),
        ("It stops with `toy.GridError: tiles do not fit` at once", "exception", "GridError: tiles do not fit"),
        ('I see "error: tiles do not fit the grid". Why?', "diagnostic", "tiles do not fit the grid"),
        ("net/pytorch-big-inference: PCC is 0.55, but expected 0.98", "mismatch", "wrong result in net"),
        ("Getting `tile sizes must be even` today.", "diagnostic", "tile sizes must be even"),
        ("It fails with: Tile sizes must be even", "diagnostic", "Tile sizes must be even"),
        ("F0101 10:04:05.1 7 toy.cc:12] Met an odd node type", "diagnostic", "Met an odd node type"),
        ("FATAL | tiles do not fit the grid", "fatal", "tiles do not fit the grid"),
        ("RuntimeError: PassManager::run failed: error: 'toy.pool' op is empty", "verifier", "'toy.pool' op is empty"),
    ],
)
def test_errors_are_read_without_their_usual_dress(log, kind, message):
    found = failure(log).signature
    assert (found.kind, found.message) == (kind, message)


@pytest.mark.parametrize(
    "text",
    [
        "It fails with `clang -O2 -c a.c -o a.o`.",
        "It fails with:\n```\nint a = b + c;\n```",
        "```\nret void ; this must be the last one\n```",
        "To reproduce the error:\n```\nclone it and build it all\n```",
        "Error handling is poor, as we cannot tell the cause.",
        '```\nprintln!("error: {}", reason);\n```',
        "pcc=0.999, required=0.99",
        "PCC=0.94, Required=0.94",
        "required_pcc=0.95, expected 0.99 once it is tuned",
        "atol=1e-3, allowed 0.01",
        "```\n-- Looking for toy.h - not found\n```",
        "ERROR: Source is more defined than target",
    ],
)
def test_quoted_code_is_no_error(text):
    assert read_text(text).failures == ()


@pytest.mark.parametrize(
    "line",
    [
        "PCC=0.91, Required=0.94",
        "Pcc: -0.12 (threshold: 0.99)",
        "PCC of output 0: calculated_pcc=nan, required_pcc=0.99",
        "pcc is 0.99, but expected 0.99",
        "ATOL=0.5, Required=1e-2",
    ],
)
def test_a_measure_that_misses_what_is_required_is_a_wrong_result(line):
    assert (failure(line).kind, failure(line).message) == ("mismatch", line)


def test_a_check_without_a_condition_is_known_by_its_explanation():
    check = "TT_FATAL @ /m/tt_metal/layout.cpp:4: false\ninfo:\n{}\n"
    said = ["Unsupported data format for a tile", "Shards must divide the grid"]
    assert [found.signature.message for found in read_text("".join(map(check.format, said))).failures] == said


def test_a_templates_hidden_comment_states_nothing():
    template = "<!--\nDoes it crash? Did it start with 17, or since the LLVM bump?\n-->\nIt is slow."
    assert read_text(template) == read_text("It is slow.")


def test_a_traceback_through_a_console_script_is_no_crash():
    log = 'Traceback (most recent call last):\n  File "/v/bin/toy-import", line 5, in <module>\n    go()\nKeyError: 3'
    assert [(found.kind, found.tool) for found in read_text(log).failures] == [("exception", "toy-import")]


def test_a_crash_under_open_mpis_handler_has_its_callers():
    found = failure(
        "[box:71] Signal: Segmentation fault (11)\n"
        "[box:71] [ 0] /lib/x86_64-linux-gnu/libc.so.6(+0x42520)[0x7f1e5a042520]\n"
        "[box:71] [ 1] /opt/libRuntime.so(_ZN2tt7runtime10runSoftmaxEv+0x1a)[0x7f1e4a042520]\n"
    )
    assert found.kind == "signal" and "runSoftmax" in found.signature.callers[0]


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("ERROR: test=a.ttnn experienced an error with exception=No such layout", "exception", "No such layout"),
        ('  "exception": "No such layout",', "exception", "No such layout"),
        ("ERROR: test=a.ttnn experienced an error with exception=TT_FATAL @ /a/b.cpp:7: n > 0", "assertion", "n > 0"),
        ("It throws:\n\n`KeyError: 'rank'`", "exception", "KeyError: 'rank'"),
        ("Error invoking iree-run-module\nError code: 245", "signal", ""),
    ],
)
def test_a_test_runners_report_of_a_failure(text, kind, message):
    assert (failure(text).kind, failure(text).message) == (kind, message)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("FAIL: Toy Suite :: loops/v2/tile.mlir (3 of 9)", "loops/v2/tile.mlir"),
        ("**** TEST 'Toy :: loops/tile.mlir' FAILED ****", "loops/tile.mlir"),
        ("[  FAILED  ] Loops/Tiling.Ragged/2 (4 ms)", "Loops/Tiling.Ragged/2"),
        ("Failed Tests (2):\n  Toy :: loops/tile.mlir", "loops/tile.mlir"),
        ("3/9 Test #4: loops/tile ....***Failed 0.5 sec", "loops/tile"),
        ("FAIL: test_ragged (__main__.Loops)", "test_ragged"),
        ("FAILED tests/test_loops.py::test_ragged[4]", "tests/test_loops.py::test_ragged[4]"),
    ],
)
def test_a_failed_test_counts_only_where_nothing_explains_it(line, name):
    found = failure(line)
    assert (found.kind, found.signature.message) == ("test", f"the test {name} fails")
    assert [each.kind for each in read_text(f"{line}\n{PCC}").failures] == ["mismatch"]


@pytest.mark.parametrize("line", ["Aborted (core dumped)", "make[1]: *** [all] Error 2", "Killed"])
def test_a_shells_word_that_a_program_died_identifies_nothing(line):
    assert (failure(line).kind, failure(line).signature.generic) == ("wrapper", True)


def test_a_bare_wrapper_is_a_failure_that_identifies_nothing():
    wrapper = "RuntimeError: PassManager::run failed"
    assert (failure(wrapper).kind, failure(wrapper).signature.generic) == ("wrapper", True)
    assert failure(f"`E       {wrapper}`").kind == "wrapper"
    assert [each.kind for each in read_text(f"{PCC}\n{wrapper}").failures] == ["mismatch"]


def test_an_error_in_backticks_ends_where_its_sentence_goes_on():
    error = "error: 'acme.pool' op window must not exceed the padded input"
    assert failure(f"My model hits `{error}` on every run").signature == failure(error).signature
