from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.components.guide import load_guides
from index.components.labeller import MAX_CHARS, Labeller
from index.components.names import Names, folded, parts_of
from index.components.places import path_in_repo
from index.components.rules import is_never_a_component, looks_like_a_component
from index.components.teams import team_of
from index.projects.catalog import load_projects

OLD_LAYOUT = """
core:
  - lib/**
loops:
  - any: ['lib/**/{Tile,Fuse}*.cpp', '!lib/Old/**']
"""
NEW_LAYOUT = """
changed-files-labels-limit: 5
core:
  - changed-files:
      - any-glob-to-any-file: lib/**
loops:
  - all:
      - head-branch: ['**']
      - changed-files:
          - any-glob-to-any-file: ['lib/**/{Tile,Fuse}*.cpp']
          - all-globs-to-all-files: '!lib/Old/**'
"""


@pytest.mark.parametrize("text", [OLD_LAYOUT, NEW_LAYOUT])
def test_both_labeller_layouts_give_the_most_specific_label_first(text):
    labeller = Labeller(text)
    assert labeller.labels == {"core", "loops"}
    assert labeller.labels_of("lib/Loops/Tiles.cpp") == ("loops", "core")
    assert labeller.labels_of("lib/Old/Tile.cpp") == ("core",)
    assert labeller.labels_of("tools/Tile.cpp") == ()


@pytest.mark.parametrize(
    "text",
    ["a: [", "- lib/**", "a: " + "[" * 150_000, "a: ['lib/**']\n" + "#" * MAX_CHARS, "a: ['*l*i*b*/*a*.*']"],
    ids=["broken", "a list", "deep", "long", "many wildcards"],
)
def test_a_labeller_that_is_broken_or_past_the_limits_gives_nothing(text):
    assert Labeller(text).labels_of("lib/a.cpp") == ()


def test_a_yaml_alias_serves_each_label_that_has_it_but_not_without_end():
    layers = [f"l{at}: &l{at} [{', '.join([f'*l{at - 1}'] * 9)}]" for at in range(1, 30)]
    assert Labeller("\n".join(["l0: &l0 ['lib/**']", *layers])).labels_of("lib/a.cpp")[:2] == ("l0", "l1")


@given(st.text("ab/*{},[]!()\\?.", max_size=12))
def test_any_glob_is_survived(glob):
    assert Labeller(f"x: ['{glob}']").labels_of("a/b.a") in ((), ("x",))
    assert team_of(f"{glob} @o/t", "a/b.a") in ("", "o/t")


CODEOWNERS = """
* @acme/everyone
/lib/Loops/ @someone @acme/loops
/lib/Loops/Old/  # once @acme/loops
/lib/Tools/ @someone
/lib/[Loops @acme/broken
"""


@pytest.mark.parametrize(
    ("path", "team"),
    [("a.cpp", "acme/everyone"), ("lib/Loops/a.cpp", "acme/loops"), ("lib/Loops/Old/a.cpp", ""), ("lib/Tools/a", "")],
)
def test_the_last_matching_line_names_a_team_and_never_a_person(path, team):
    assert team_of(CODEOWNERS, path) == team


@pytest.mark.parametrize(
    "label",
    [
        *("crash-on-valid", "llvm:crash", "confirmed", "duplicate", "regression:20", "bug 🐞", "P0", "priority/high"),
        *("clang:to-be-triaged", "good first issue", "platform:windows", "kind/compiler", "I-ICE", "build issue"),
    ],
)
def test_labels_of_kind_state_and_priority_are_never_components(label):
    assert is_never_a_component(label)


@pytest.mark.parametrize("label", ["A-type-system", "area/loops", "Component: Tiler", "codegen/vmvx", "MLIR Ops"])
def test_usual_component_labels_are_known_without_a_guide(label):
    assert looks_like_a_component(label)
    assert not is_never_a_component(label)


@pytest.mark.parametrize(
    ("printed", "path"),
    [
        ("/home/someone/compiler/opt/Loops/a.cpp", "opt/Loops/a.cpp"),
        ("C:\\Users\\someone\\src\\fork\\lib\\Loops\\a.cpp", "lib/Loops/a.cpp"),
        ("/home/someone/fork/passes/tile.cpp", "passes/tile.cpp"),
        ("/home/someone/fork/a.cpp", ""),
        ("/w/compiler/third_party/zip/lib/a.c", ""),
        ("/w/compiler/llvm/lib/IR/Value.cpp", ""),
        ("/usr/include/c++/13/vector", ""),
    ],
)
def test_a_path_loses_the_folders_above_the_repository(printed, path):
    assert path_in_repo(printed, "acme/compiler", load_projects(), ["passes/tile.cpp"]) == path


def test_the_longest_name_wins_however_it_is_spelled():
    names = Names({"loop": "any", "loopunroll": "unroll", "loopbuilder": ""})
    assert list(names.labels_in(parts_of("LoopUnrollPass, loop-unroll, LoopBuilder, loophole, a loop"))) == [
        "unroll",
        "unroll",
        "any",
    ]


def test_no_bundled_name_or_path_has_two_meanings(tmp_path):
    for guide in load_guides(tmp_path).values():
        keys = Counter(
            key
            for component in guide.components.values()
            for key in {*component.paths, *map(folded, (*component.names, *component.tags))}
        )
        assert [key for key, count in keys.items() if count > 1] == []
