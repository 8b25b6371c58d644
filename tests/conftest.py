import os
from importlib.resources import files
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from bot.settings import Settings
from bot.workspace import Workspace
from index.embedding import embedder
from index.store.importing import import_files
from tests import llvm_part, made_up_bugs

pytest_plugins = ["tests.standin.fixtures", "tests.bot_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the evaluation data in ../shared")
    return folder


@pytest.fixture(autouse=True, scope="session")
def _each_text_embedded_once():
    """Hundreds of tests file the same crash. The real model's answer to it is kept, for the test's own process."""
    infer, known = embedder._infer, {}

    def remembered(session, batch):
        key = session, str(batch)
        return known[key] if key in known else known.setdefault(key, infer(session, batch))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedder, "_infer", remembered)
        yield


@pytest.fixture
def workspace(tmp_path):
    return Workspace(Settings(home=tmp_path / "home"))


def filled_home(folders, name, dumps, threads=()):
    """Made once, also where the tests run in several processes."""
    own = folders.getbasetemp()
    home = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name
    with FileLock(f"{home}.lock"):
        if not home.exists():
            workspace = Workspace(Settings(home=own / "filling"))
            import_files(workspace.store, dumps, lambda _: None)
            workspace.store.save(threads)
            workspace.index.fill_vectors()
            workspace.store.close()
            workspace.settings.home.rename(home)
    return home


@pytest.fixture(scope="session")
def llvm_home(shared, tmp_path_factory):
    """A home with the seed threads and a part of the LLVM set. Copy it before changing it."""
    return filled_home(tmp_path_factory, "llvm-home", [shared / "data/seeds/threads.jsonl"], llvm_part.threads(shared))


@pytest.fixture(scope="session")
def made_up_home(tmp_path_factory):
    """The same, with the demo's sample and the made-up bugs."""
    sample = files("bot") / "sample/threads.jsonl"
    return filled_home(tmp_path_factory, "made-up-home", [sample], made_up_bugs.threads())
