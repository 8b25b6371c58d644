"""Which stored files hold a message, pass or op."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Engine, bindparam, func, select

from index.store.database import read
from index.store.tables import commit_printed, commits

_HOLDER = (commit_printed.c.key, commits.c.repo, commit_printed.c.path)
_HOLDERS = (
    select(*_HOLDER)
    .join(commits, commits.c.id == commit_printed.c.commit_id)
    .where(commit_printed.c.key.in_(bindparam("keys", expanding=True)), commits.c.at <= bindparam("at"))
    .group_by(*_HOLDER)
    .having(func.sum(commit_printed.c.added) > 0)
)


class Holder(NamedTuple):
    key: int
    repo: str
    path: str


def holders_of(engine: Engine, keys: Collection[int], at: float) -> list[Holder]:
    """As the code stood at that time."""
    return [Holder(*row) for row in read(engine, _HOLDERS, keys=list(keys), at=int(at))]
