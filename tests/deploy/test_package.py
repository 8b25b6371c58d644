"""What is declared, locked and shipped is what the code needs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.servers import SEENIT

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("bot", "index", "webhooks")


def by_name(requirements):
    return {canonicalize_name(each.name): each for each in map(Requirement, requirements)}


def imported_by(*folders):
    modules = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    outside = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, *PACKAGES, "tests"}
    providers = packages_distributions()
    return {canonicalize_name(providers.get(name, [name])[0]) for name in outside}


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_dependencies_are_what_the_source_imports():
    loaded_by_libraries = {"onnxscript", "psycopg", "python-multipart"}
    assert imported_by(*PACKAGES) | loaded_by_libraries == by_name(PROJECT["dependencies"]).keys()


def test_the_lock_pins_every_dependency_but_pytorch():
    lines = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if not line.startswith("#")]
    pins = by_name(lines)
    wanted = by_name(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"])
    assert wanted.keys() - pins.keys() == {"torch"}, "run `make lock`"
    for name in wanted.keys() & pins.keys():
        (pin,) = pins[name].specifier
        assert pin.version in wanted[name].specifier, "run `make lock`"
    assert not [line for line in lines if "://" in line or line.startswith(("triton", "nvidia", "cuda"))]


@pytest.mark.parametrize(
    ("pretence", "words"),
    [
        ("sys.version_info = (3, 10, 0)", "this is 3.10"),
        ("sys.version_info = (3, 15, 0)", "this is 3.15"),
        ("platform.system, platform.machine = lambda: 'Darwin', lambda: 'x86_64'", "Intel Macs"),
        ("", "reached pip"),
    ],
)
def test_the_installer_refuses_a_python_without_wheels(tmp_path, pretence, words):
    (tmp_path / "sitecustomize.py").write_text(f"import platform, sys\n{pretence}")
    (tmp_path / "bin").mkdir()
    for name in ("bin/pip", "bin/python"):
        (tmp_path / name).write_text("#!/bin/sh\necho reached pip; exit 1")
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PYTHON": sys.executable, "PYTHONPATH": str(tmp_path)}
    ran = subprocess.run([ROOT / "deploy/install.sh", tmp_path], env=environment, capture_output=True, text=True)
    assert (ran.returncode, words in ran.stderr.splitlines()[-1]) == (1, True)


def test_the_wheel_holds_every_file_of_the_packages(unpacked_wheel):
    files = [path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file()]
    names = [path.relative_to(ROOT) for path in files if path.suffix != ".pyc" and not path.name.startswith(".")]
    assert [name for name in names if not (unpacked_wheel / name).exists()] == []


def test_the_demo_runs_from_the_wheel_and_leaves_the_users_store_alone(unpacked_wheel, tmp_path):
    own = {"SEENIT_HOME": str(tmp_path / "own"), "SEENIT_DATABASE_URL": f"sqlite:///{tmp_path / 'own.db'}"}
    environment = os.environ | own | {"PYTHONPATH": str(unpacked_wheel)}
    ran = subprocess.run(
        [*SEENIT, "demo", "--home", "demo"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert str(unpacked_wheel / "bot/sample/crash.log") in ran.stdout
    assert "Why likely: it is the same log" in ran.stdout.partition("Seen before?")[2]
    assert "CRC32" in ran.stdout.partition("Is there a fix?")[2]
    assert re.search(r"\d+ failures, \d bugs: \d known, 1 fixed, 1 new", ran.stdout)
    assert ran.stdout.splitlines()[-1].endswith(" serve")
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
