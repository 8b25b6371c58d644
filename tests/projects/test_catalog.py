import re

import pytest

from index.errors import BadInputError
from index.links.pulls import read_bump
from index.projects.catalog import load_projects
from tests.builders import pull

PROJECTS = load_projects()
MINIMAL = 'repo = "Me/Toy"\nname = "Toy"\nshort_name = "toy"\n'
SHA = "0123456789abcdef0123456789abcdef01234567"


def test_bundled_projects_refer_only_to_each_other():
    for project in PROJECTS:
        assert all(PROJECTS.get(repo) for repo in project.upstreams)
        for pin in project.pins:
            pin.check_patterns()
            assert pin.upstream in project.upstreams
    names = [name for project in PROJECTS for name in (project.short_name, *project.aliases)]
    assert len(names) == len(set(names))


def test_defaults_and_policies():
    assert {p.short_name for p in PROJECTS if p.synced_by_default} == {"llvm", "iree", "onnx-mlir", "tt-mlir"}
    assert {p.short_name for p in PROJECTS if p.bot_policy} == {"llvm", "iree"}


def test_former_names_and_case():
    assert PROJECTS.canonical("OpenXLA/IREE") == PROJECTS.get("google/iree").repo == "iree-org/iree"
    assert (PROJECTS.canonical("Some/Where"), PROJECTS.get("some/where")) == ("some/where", None)


@pytest.mark.parametrize(
    ("path", "place"),
    [
        ("/w/iree/third_party/llvm-project/mlir/lib/IR/A.cpp", ("llvm/llvm-project", "mlir/lib/IR/A.cpp")),
        (r"C:\w\llvm-project\mlir\include\mlir/IR/A.h", ("llvm/llvm-project", "mlir/include/mlir/IR/A.h")),
        ("/opt/toolchain/include/mlir/IR/A.h", ("llvm/llvm-project", "mlir/include/mlir/IR/A.h")),
        ("/w/llvm/build/../tools/clang/lib/Sema/A.cpp", ("llvm/llvm-project", "clang/lib/Sema/A.cpp")),
        ("/w/circt/llvm/mlir/lib/IR/A.cpp", ("llvm/llvm-project", "mlir/lib/IR/A.cpp")),
        ("/w/circt/lib/Dialect/HW/A.cpp", ("llvm/circt", "lib/Dialect/HW/A.cpp")),
        ("/w/iree/compiler/src/iree/compiler/A.cpp", ("iree-org/iree", "compiler/src/iree/compiler/A.cpp")),
        ("/tt-xla/third_party/tt-mlir/src/tt-mlir/lib/A.cpp", ("tenstorrent/tt-mlir", "lib/A.cpp")),
        ("/tt-mlir/third_party/tt-metal/src/tt-metal/ttnn/a.cpp", ("tenstorrent/tt-metal", "ttnn/a.cpp")),
        ("/w/onnx-mlir/third_party/protobuf/a.cc", None),
        ("/w/llvm-project/my-tool/lib/A.cpp", None),
        ("", None),
    ],
)
def test_locate(path, place):
    assert PROJECTS.locate(path) == place


@pytest.mark.parametrize(
    ("op", "short_name"),
    [
        ("tpu.Gather", "tpu-mlir"),
        ("tpu.matmul", "jax"),
        ("tt.load", None),
        ("nvgpu.mma", None),
        ("ttg.alloc", "triton"),
    ],
)
def test_dialects_that_share_a_name(op, short_name):
    assert getattr(PROJECTS.of_op(op), "short_name", None) == short_name


def test_namespaces_that_share_a_name():
    assert PROJECTS.of_function("mlir::tt::ttnn::AddOp::verify") == "tenstorrent/tt-mlir"
    assert PROJECTS.of_function("ttnn::add") == "tenstorrent/tt-metal"
    assert PROJECTS.of_function("mlir::ONNXAddOp::verify") == "onnx/onnx-mlir"
    assert PROJECTS.of_function("mlir::anyonesHelper") is None


def test_a_downstreams_tool_beats_an_upstreams_pattern():
    assert [PROJECTS.of_tool(tool).short_name for tool in ("mlir-opt", "mlir-hlo-opt")] == ["llvm", "xla"]


@pytest.mark.parametrize(
    ("repo", "pin", "title"),
    [
        ("iree-org/iree", 0, "Integrate LLVM at llvm/llvm-project@1234567"),
        ("iree-org/iree", 1, "Integrate llvm/torch-mlir@1234567"),
        ("iree-org/iree", 0, "Update LLVM to llvm/llvm-project@1234567"),
        ("iree-org/iree", 0, "Integrates/llvm@1234567"),
        ("onnx/onnx-mlir", 0, "Update the llvm commit to 1234567"),
        ("tenstorrent/tt-mlir", 1, "Uplift third_party/tt-metal to 1234567 2025-01-01"),
    ],
)
def test_bump_titles_give_the_commit(repo, pin, title):
    assert read_bump(pull(1, title, repo=repo), PROJECTS) == (PROJECTS.get(repo).pins[pin].upstream, "1234567")


def test_a_pins_pattern_takes_its_own_commit_from_a_shared_file():
    text = f'set(STABLEHLO_VERSION "{"f" * 40}")\nset(LLVM_PROJECT_VERSION "{SHA}")'
    assert re.search(PROJECTS.get("tenstorrent/tt-mlir").pins[0].patterns[0], text)[1] == SHA


def test_a_users_file_adds_or_replaces_a_project(tmp_path):
    (tmp_path / "toy.toml").write_text(MINIMAL + 'upstreams = ["openxla/iree"]')
    (tmp_path / "zig.toml").write_text('repo = "ziglang/zig"\nname = "My Zig"\nshort_name = "zig"')
    projects = load_projects(tmp_path)
    assert {"iree-org/iree", "llvm/llvm-project"} <= projects.upstreams_of("me/toy")
    assert projects.get("me/toy").tracker_url == "https://github.com/me/toy/issues"
    assert (projects.get("ziglang/zig").name, PROJECTS.get("ziglang/zig").name) == ("My Zig", "Zig")


def test_a_missing_folder_is_no_error(tmp_path):
    assert list(load_projects(tmp_path / "absent")) == list(PROJECTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("repo = ", "Invalid value"),
        ('repo = "me/toy"', "missing required field `name`"),
        (MINIMAL + 'tool = ["toy-opt"]', "unknown field `tool`"),
        (MINIMAL + 'tools = "toy-opt"', r"Expected `array`, got `str` - at `\$.tools`"),
        (MINIMAL + 'tools = ["*"]', r"\$.tools\[0\]"),
        (MINIMAL + 'paths = ["lib/Toy"]', r"\$.paths\[0\]"),
        (MINIMAL + '[[pins]]\nupstream = "a/b"', "either `submodule` or `file`"),
        (MINIMAL + '[[pins]]\nupstream = "a/b"\nfile = "v"\npatterns = ["("]', "not a regular expression"),
        (MINIMAL + '[[pins]]\nupstream = "a/b"\nfile = "v"\npatterns = ["a"]', "needs a group"),
        (MINIMAL + "#" * 100_001, "over 100,000 bytes"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "toy.toml").write_text(text)
    with pytest.raises(BadInputError, match=rf"toy\.toml .*{cause}"):
        load_projects(tmp_path)


def test_two_files_for_one_repo_are_refused(tmp_path):
    for name in ("a.toml", "b.toml"):
        (tmp_path / name).write_text(MINIMAL)
    with pytest.raises(BadInputError, match="already describes me/toy"):
        load_projects(tmp_path)
