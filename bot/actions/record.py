"""A comment as its own record, where no log is kept: a hidden line says what it rests on, in links and hashes.

The line is no proof of who wrote it. It only tells what to watch, and nothing in it is ever said or spares a triage.
"""

import re
from base64 import b64decode, b64encode
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from bot.actions.model import Action
from bot.claims.model import Claims
from index.threads.refs import parse_ref

_RECORD = re.compile(r"<!-- rests on ([A-Za-z0-9+/=]+) -->")


def with_record(text: str, action: Action) -> str:
    """The record's origins are those of the earlier versions too."""
    claims = replace(action.wanted_claims, origins=action.origins_with(action.wanted_claims))
    if claims == Claims():
        return text
    return f"{text}\n\n<!-- rests on {b64encode(msgspec.msgpack.encode(claims)).decode()} -->"


def without_record(text: str) -> tuple[str, Claims | None]:
    """There are no claims if there is no record, or someone has spoilt it."""
    words, _, last_line = text.rpartition("\n")
    if record := _RECORD.fullmatch(last_line):
        with suppress(ValueError, msgspec.DecodeError):
            claims = msgspec.msgpack.decode(b64decode(record[1]), type=Claims)
            cited = [ref for ref in claims.refs if ref.kind != "review"]
            watched = [each.ref for each in claims.sources or ()] + [each.ref for each in claims.origins]
            if all(parse_ref(str(ref)) == ref for ref in cited + watched):
                return words.rstrip(), claims
    return text, None
