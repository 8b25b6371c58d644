"""A store or an export made by any release opens whole in this one."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from msgspec.structs import replace
from sqlalchemy import MetaData, create_engine

from bot.actions import review
from bot.actions.grading import graded_comments
from bot.actions.log import ActionLog
from bot.actions.model import Key
from bot.archive import export_lines, import_dumps
from bot.events.retract import retract_outdated
from bot.triage.report import Report
from bot.triage.triage import triage
from index.store.repos import RepoInfo
from index.threads.refs import thread_ref
from tests.builders import issue
from tests.deploy.keep_store import REPO, STORES

RELEASES = sorted(path.name.removesuffix(".db.gz") for path in STORES.glob("*.db.gz"))


def holds(new, old):
    """A later release may add fields, but not lose or change one."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def records(lines):
    """Claims have changed their shape, so they are checked by what they mean."""
    kept = [line for line in map(json.loads, lines) if line["seenit"] in ("fact", "action", "thread")]
    for line in kept:
        for name in ("claims", "posted_claims", "proposed"):
            line.get("action", {}).pop(name, None)
    return kept


def test_the_first_release_is_kept():
    assert "0.1.0" in RELEASES


def copy_to_postgres(database, url):
    """With the tables as that release made them."""
    old, new = create_engine(f"sqlite:///{database}"), create_engine(url.replace("://", "+psycopg://"))
    with old.connect() as source, new.begin() as target:
        tables, config = MetaData(), Config(attributes={"connection": target})
        tables.reflect(source)
        config.set_main_option("script_location", "index.store:migrations")
        command.upgrade(config, source.scalar(tables.tables["alembic_version"].select()))
        for table in tables.sorted_tables:
            target.execute(table.delete())
            for row in source.execute(table.select()):
                target.execute(table.insert(), row._asdict())
    old.dispose(), new.dispose()


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("kept_as", ["sqlite", "postgresql", "export"])
def test_it_opens_whole_and_answers(workspace, release, kept_as, request):
    export, database = STORES / f"{release}.jsonl.gz", workspace.settings.home / "seenit.db"
    if kept_as == "export":
        assert not import_dumps(workspace.store, [export], lambda _: None, lambda: None).skipped
    else:
        database.parent.mkdir()
        database.write_bytes(gzip.decompress((STORES / f"{release}.db.gz").read_bytes()))
    if kept_as == "postgresql":
        workspace.settings = replace(
            workspace.settings, database_url=request.getfixturevalue("postgres").new_database()
        )
        copy_to_postgres(database, workspace.database_url)

    now = records(export_lines(workspace.store, lambda _: None))
    then = records(gzip.decompress(export.read_bytes()).splitlines())
    assert {line["seenit"] for line in then} == {"fact", "action", "thread"}
    assert [old for old in then if not any(holds(new, old) for new in now)] == []
    posted = ActionLog(workspace.store).get(Key(thread_ref(REPO, 11)))
    told = [claim.ref for claims in (posted.posted_claims, posted.first_claims) for claim in claims.about("same")]
    assert told == [thread_ref(REPO, 2)] * 2

    retract_outdated(workspace)
    assert [draft.body for draft in review.drafts(workspace)] == ["Perhaps seen before."]
    assert not ActionLog(workspace.store).due()
    assert [comment.grade for comment in graded_comments(workspace)] == ["hit"]

    workspace.index.fill_vectors()
    crash = workspace.store.get(thread_ref(REPO, 2))
    result = triage(workspace, Report(repo=REPO, title=crash.title, body=crash.body))
    assert crash.url in [similar.url for similar in result.similar[:2]]
    assert result.fixes[0].url.endswith("/pull/6")


@pytest.mark.parametrize("change", ["none", "title", "private"])
def test_a_reply_of_the_first_release_is_still_taken_back(workspace, change):
    workspace.settings.home.mkdir()
    database = workspace.settings.home / "seenit.db"
    database.write_bytes(gzip.decompress((STORES / "0.1.0.db.gz").read_bytes()))
    body = f"- [compiler#2](https://redirect.github.com/{REPO}/issues/2) (open) `Quokka`"
    body += " [lib#7](https://redirect.github.com/never/stored/pull/7)"  # which alone is no cause to take it back
    old = {"thread": ["acme/tool", "1"], "slot": "reply-5", "state": "posted", "body": body, "sent_at": 1.0}
    with closing(sqlite3.connect(database)) as connection, connection:
        row = ("acme/tool", 1, "reply-5", "posted", 0, 1.0, None, json.dumps(old))
        connection.execute("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    store, cited = workspace.store, thread_ref(REPO, 2)
    store.save([issue(1, repo="acme/tool")])
    store.change(cited, lambda thread: replace(thread, title="Quokka"))
    retract_outdated(workspace)

    store.change(cited, lambda thread: replace(thread, title="Wombat" if change == "title" else "Quokka", labels=()))
    store.repos.put(REPO, RepoInfo(private=change == "private"))
    retract_outdated(workspace)
    assert [action.slot for action in ActionLog(store).due()] == ([] if change == "none" else ["reply-5"])
