"""Reverts and copies are found without reading the other commits."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_index("ix_commits_about", "commits", ["repo", "is_about_another", "position"])
