"""The first schema."""

import uuid

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, String

revision = "0001"
down_revision = None


def _thread_id() -> Column[int]:
    return Column("thread_id", Integer, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "threads",
        Column("id", Integer, primary_key=True),
        Column("repo", String, nullable=False),
        Column("number", Integer, nullable=False),
        Column("is_pull", Boolean, nullable=False),
        Column("state", String, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("short_commit", String, index=True),
        Column("head", LargeBinary, nullable=False),
        Column("comments", LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_threads_ref", "threads", ["repo", "number"], unique=True)
    op.create_index("ix_threads_kind", "threads", ["repo", "is_pull", "state"])
    op.create_table(
        "facts",
        Column("kind", String, primary_key=True),
        Column("key", String, primary_key=True),
        Column("value", LargeBinary, nullable=False),
    )
    clock = op.create_table(
        "clock", Column("store_id", String, primary_key=True), Column("revision", BigInteger, nullable=False)
    )
    op.bulk_insert(clock, [{"store_id": uuid.uuid4().hex, "revision": 0}])
    op.create_table("changes", _thread_id(), Column("revision", BigInteger, nullable=False))
    op.create_index("ix_changes_order", "changes", ["revision", "thread_id"])
    op.create_table("profiles", _thread_id(), Column("profile", LargeBinary, nullable=False))
    op.create_table(
        "vectors",
        _thread_id(),
        Column("model", String, primary_key=True),
        Column("digest_key", String, nullable=False, index=True),
        Column("vector", LargeBinary, nullable=False),
    )
    op.create_table(
        "links",
        Column("thread_id", Integer, nullable=False, index=True),
        Column("subject", String, nullable=False, index=True),
        Column("target", String, nullable=False, index=True),
        Column("link", LargeBinary, nullable=False),
    )
    op.create_table(
        "deliveries",
        Column("id", String, primary_key=True),
        Column("event", String, nullable=False),
        Column("state", String, nullable=False),
        Column("received_at", Double, nullable=False),
        Column("payload", LargeBinary),
        Column("error", String),
    )
    op.create_index("ix_deliveries_state", "deliveries", ["state", "received_at"])
    op.create_table(
        "actions",
        Column("repo", String, primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("slot", String, primary_key=True),
        Column("state", String, nullable=False),
        Column("due_at", Double, nullable=False),
        Column("sent_at", Double, index=True),
        Column("asked_by", String, index=True),
        Column("action", String, nullable=False),
    )
    op.create_index("ix_actions_due", "actions", ["state", "due_at"])
