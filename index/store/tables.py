"""The schema. A change here needs a migration and a new `SCHEMA_REVISION`."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, String, Table

SCHEMA_REVISION = "0006"

metadata = MetaData()
_WIDE = BigInteger().with_variant(Integer, "sqlite")  # whose integers all have 64 bits

threads = Table(
    "threads",
    metadata,
    Column("id", Integer, primary_key=True),  # never reused: it is the thread's row in every index
    Column("repo", String, nullable=False),
    Column("number", _WIDE, nullable=False),
    Column("is_pull", Boolean, nullable=False),
    Column("state", String, nullable=False),
    Column("created_at", BigInteger, nullable=False),  # Unix seconds
    Column("short_commit", String, index=True),
    Column("head", LargeBinary, nullable=False),  # the Thread as JSON, less its comments
    Column("comments", LargeBinary, nullable=False),
    Index("ix_threads_ref", "repo", "number", unique=True),
    Index("ix_threads_kind", "repo", "is_pull", "state"),
    sqlite_autoincrement=True,
)

# Small named values: repositories, sync cursors, cached answers, deleted threads.
facts = Table(
    "facts",
    metadata,
    Column("kind", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("value", LargeBinary, nullable=False),
)

# One row. Writers raise `revision` first, which also makes them take turns on any database.
clock = Table(
    "clock",
    metadata,
    Column("store_id", String, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

# The last revision that touched each thread, deleted ones too. Indexes follow it.
changes = Table(
    "changes",
    metadata,
    Column("thread_id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Index("ix_changes_order", "revision", "thread_id"),
)

# Webhook deliveries: waiting, done or set aside. Only a waiting one keeps its payload.
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", String, primary_key=True),
    Column("event", String, nullable=False),
    Column("state", String, nullable=False),
    Column("received_at", Double, nullable=False),  # Unix seconds
    Column("payload", LargeBinary),
    Column("error", String),
    Index("ix_deliveries_state", "state", "received_at"),
)

# Every comment that seenit decided on. The other columns repeat parts of `action`, for queries.
actions = Table(
    "actions",
    metadata,
    Column("repo", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("slot", String, primary_key=True),
    Column("state", String, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("sent_at", Double, index=True),
    Column("asked_by", String, index=True),
    Column("action", String, nullable=False),  # the Action as JSON
    Index("ix_actions_due", "state", "due_at"),
)

# What each action rests on, its own thread included, so that a change finds the comments that it outdates.
citations = Table(
    "citations",
    metadata,
    Column("repo", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("slot", String, primary_key=True),
    Column("cited_repo", String, primary_key=True),
    Column("cited_number", _WIDE, primary_key=True, autoincrement=False),  # 0: the repository as a whole
    Column("compared_at", BigInteger),  # the cited thread's revision when the two were last compared
)

# The default branch of each repository whose history was read.
commits = Table(
    "commits",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("repo", String, nullable=False),
    Column("position", Integer, nullable=False),
    Column("sha", String, nullable=False),
    Column("at", BigInteger, nullable=False),  # Unix seconds
    Column("on_main_line", Boolean, nullable=False),
    Column("is_about_another", Boolean, nullable=False),
    Column("change", LargeBinary, nullable=False),  # the Change, from which the other columns and three tables derive
    Column("patch_id", BigInteger),
    Column("topic", BigInteger),  # a hash of the title that it shares with its reverts and relands
    Index("ix_commits_order", "repo", "position", unique=True),
    Index("ix_commits_sha", "repo", "sha"),
    Index("ix_commits_patch", "repo", "patch_id", "position"),
    Index("ix_commits_topic", "repo", "topic", "position"),
    Index("ix_commits_about", "repo", "is_about_another", "position"),
)

commit_pins = Table(
    "commit_pins",
    metadata,
    Column("commit_id", Integer, primary_key=True, autoincrement=False),
    Column("upstream", String, primary_key=True),
    Column("pinned", String, nullable=False),
)

commit_names = Table(
    "commit_names",
    metadata,
    Column("name", String, primary_key=True),
    Column("commit_id", Integer, primary_key=True, autoincrement=False),
    Column("is_new", Boolean, nullable=False),  # or else it is gone
    sqlite_with_rowid=False,
)

commit_printed = Table(
    "commit_printed",
    metadata,
    Column("key", BigInteger, primary_key=True, autoincrement=False),  # of a message, pass or op
    Column("commit_id", Integer, primary_key=True, autoincrement=False),
    Column("path", String, primary_key=True),
    Column("added", Integer, nullable=False),  # how many times; below zero if it was removed
    sqlite_with_rowid=False,
)

# The tables below are derived from `threads`.

profiles = Table(
    "profiles",
    metadata,
    Column("thread_id", Integer, primary_key=True, autoincrement=False),
    Column("profile", LargeBinary, nullable=False),
)

vectors = Table(
    "vectors",
    metadata,
    Column("thread_id", Integer, primary_key=True, autoincrement=False),
    Column("model", String, primary_key=True),
    Column("digest_key", String, nullable=False, index=True),
    Column("vector", LargeBinary, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("thread_id", Integer, nullable=False, index=True),  # where it was said
    Column("subject", String, nullable=False, index=True),
    Column("target", String, nullable=False, index=True),
    Column("link", LargeBinary, nullable=False),
)
