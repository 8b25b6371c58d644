"""The messages, passes and ops that commits add to a file or take from it."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, String

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "commit_printed",
        Column("key", BigInteger, primary_key=True, autoincrement=False),
        Column("commit_id", Integer, primary_key=True, autoincrement=False),
        Column("path", String, primary_key=True),
        Column("added", Integer, nullable=False),
        sqlite_with_rowid=False,
    )
