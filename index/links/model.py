"""What one thread says that another thread or commit has to do with it."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from index.threads.refs import Ref

Role = Literal["fix", "workaround", "culprit", "bump", "duplicate", "related", "revert", "reland"]
KnownRole = Literal["fix", "workaround", "culprit", "bump", "duplicate", "related"]
Basis = Literal["correction", "record", "stated", "guessed", "withdrawn"]  # strongest first
State = Literal["merged", "open", "draft", "closed", "reverted", "unknown"]

BASES: tuple[Basis, ...] = get_args(Basis)
SURE_BASES: tuple[Basis, ...] = ("correction", "record", "stated")
CHANGES: tuple[Role, ...] = ("fix", "workaround", "culprit", "bump")  # roles that only a change can have
EVENTS: tuple[Role, ...] = ("revert", "reland")


class Link(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Reads as "`target` is the `role` of `subject`"; for `duplicate`, `target` is the original."""

    subject: Ref
    target: Ref
    role: Role
    basis: Basis
    sentence: str = ""
    source_url: str = ""  # where it was said
    at: datetime


class KnownLink(Struct, frozen=True, kw_only=True):
    """The settled link between the thread that was asked about and `ref`."""

    ref: Ref
    url: str
    title: str | None = None  # None if it is not stored
    role: KnownRole
    state: State
    basis: Basis
    sentence: str
    source_url: str
    at: datetime
    commit: str | None = None
    # "subject": `ref` is the asked thread's fix, original and so on. "target": the asked thread is that for `ref`.
    direction: Literal["subject", "target"] = "subject"
    via: tuple[Ref, ...] = ()  # the threads in between, if it was reached by following others
