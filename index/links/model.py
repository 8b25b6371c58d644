"""What one thread says that another thread or commit has to do with it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from index.threads.refs import Ref

Role = Literal["fix", "workaround", "culprit", "bump", "duplicate", "related", "revert", "reland"]


class Link(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Reads as "`target` is the `role` of `subject`"; for `duplicate`, `target` is the original."""

    subject: Ref
    target: Ref
    role: Role
    basis: Literal["correction", "record", "stated", "guessed", "withdrawn"]
    sentence: str = ""
    source_url: str = ""  # where it was said
    at: datetime
