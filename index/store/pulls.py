"""Look through a repository's pull requests without loading their comments."""

import msgspec
from sqlalchemy import select

from index.store.store import Store
from index.store.tables import threads
from index.threads.model import Thread

_HEAD = msgspec.json.Decoder(Thread)


def merged_pulls(store: Store, repo: str, since: int, most: int) -> list[Thread]:
    """The latest `most` that were opened after `since`, in Unix seconds."""
    wanted = (threads.c.repo == repo, threads.c.state == "merged", threads.c.created_at >= since)
    query = select(threads.c.head).where(*wanted).order_by(threads.c.number.desc()).limit(most)
    with store.engine.connect() as connection:
        return list(map(_HEAD.decode, connection.scalars(query)))
