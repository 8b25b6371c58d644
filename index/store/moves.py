"""Keep the store level with what things are called: renamed repositories, transferred issues, changed project files."""

import logging
from typing import Any

from msgspec.structs import replace
from sqlalchemy import select

from index.projects.catalog import Projects
from index.store.database import writing
from index.store.derived import DERIVED_VERSION, derive, write_derived
from index.store.store import Store
from index.store.tables import threads
from index.store.thread_rows import thread_of, write_thread
from index.threads.merge import merge_threads
from index.threads.model import Thread
from index.threads.refs import Ref

_PAGE = 200
_WORTH_A_NOTE = 1000  # threads, which take a few seconds


def open_store(url: str, project_files: Projects) -> Store:
    store = Store(url, project_files)
    bring_up_to_date(store)
    return store


def bring_up_to_date(store: Store) -> None:
    """Move what is stored under a former name, and read again what would now be read differently. It can resume."""
    projects, versions = store.projects, store.facts("version", int)
    for name in store.repo_names():
        if (present := projects.canonical(name)) != name:
            _move_repo(store, name, present)
    stored = versions.all()
    if (stored.get("derived"), stored.get("names")) != (DERIVED_VERSION, projects.naming_key):
        if (size := store.size()) > _WORTH_A_NOTE:
            logging.getLogger(__name__).warning("Reading the %s stored threads again. This happens once.", f"{size:,}")
        store.derive_again(only_links=stored.get("derived") == DERIVED_VERSION)
        versions.put("derived", DERIVED_VERSION)
        versions.put("names", projects.naming_key)


def note_repo(store: Store, repo: str, github_id: int, **facts: Any) -> str:
    """Record what GitHub says of a repository now, following a rename by its id. Returns its name in the store."""
    name = store.project_files.canonical(repo)
    for known_as, info in store.repos.all().items():
        if info.github_id == github_id:
            rename_repo(store, known_as, name)
    store.renames.remove(name)  # another repository may have taken a former name
    store.update_repo(name, github_id=github_id, **facts)
    return name


def rename_repo(store: Store, old: str, new: str) -> None:
    """Threads keep their ids, so nothing is embedded again."""
    old, new = map(store.project_files.canonical, (old, new))
    if old != new:
        store.renames.remove(new)
        for name in (*(name for name, present in store.renames.all().items() if present == old), old):
            store.renames.put(name, new)
        bring_up_to_date(store)


def transfer_thread(store: Store, old: Ref, arrived: Thread) -> None:
    """Carry what a delivery lacks (comments, logs, corrections) over to the issue's new place."""
    left = store.get(old)
    store.save([merge_threads(left and replace(left, updated_at=None), arrived)])
    store.transfers.put(str(old), arrived.ref)
    store.delete(old)


def _move_repo(store: Store, old: str, new: str) -> None:
    if info := store.repos.get(old):  # first, so that a private repository is hidden under both names
        known = store.repos.get(new)
        store.repos.put(new, replace(info, private=known.private) if known and known.private is not None else info)
    if state := store.sync_states.get(old):
        store.sync_states.put(new, state)
    for repo, _, number in (key.partition("#") for key in store.tombstones.all()):
        if repo == old:
            store.delete(Ref(new, number))
    for decision in store.sweep_decisions.all().values():
        if decision.proposal.names(old):
            proposal = decision.proposal.renamed(store.projects.canonical)
            store.sweep_decisions.put(proposal.key, replace(decision, proposal=proposal))
    store.history.move(old, new)
    while _move_page(store, old, new):
        pass
    store.forget(old)


def _move_page(store: Store, old: str, new: str) -> int:
    projects = store.projects
    with writing(store.engine) as (connection, revision):
        rows = connection.execute(select(threads).where(threads.c.repo == old).limit(_PAGE)).all()
        same_numbers = (threads.c.repo == new) & threads.c.number.in_([row.number for row in rows])
        taken = set(connection.scalars(select(threads.c.number).where(same_numbers)))
        derived, doubles = {}, []
        for row in rows:
            thread = thread_of(row)
            site, _, _, section, number = thread.url.rsplit("/", 4)
            thread = replace(thread, repo=new, url=f"{site}/{new}/{section}/{number}")
            if row.number in taken:  # it has arrived under the new name too
                doubles.append(thread)
                continue
            write_thread(connection, row.id, thread)
            derived[row.id] = derive(thread, projects)
        write_derived(connection, revision, derived)
    # Where times do not tell which copy is newer, it is the one with the new name.
    store.save(doubles, lambda stored, former: merge_threads(former, stored or former))
    store.forget(old, [thread.number for thread in doubles])
    return len(rows)
