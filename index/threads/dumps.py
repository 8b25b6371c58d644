"""Read a dump of issues, pull requests or comments."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from index.errors import BadInputError
from index.threads.github_json import Json, read_comment, read_thread, ref_of
from index.threads.model import Comment, Thread
from index.threads.records import read_records
from index.threads.refs import Ref


class LooseComment(Struct, frozen=True):
    """REST lists comments apart from their threads."""

    thread: Ref
    comment: Comment


def read_dump(path: Path) -> Iterator[Thread | LooseComment]:
    for place, record in read_records(path):
        try:
            yield from map(_read_item, record.get("items", [record]))  # the search API wraps its results
        except BadInputError as error:
            raise BadInputError(f"{place}: {error}") from None
        except (AttributeError, KeyError, TypeError) as error:
            raise BadInputError(f"{place}: not shaped like gh's or GitHub's JSON ({error}).") from None


def _read_item(item: Json) -> Thread | LooseComment:
    if "issue_url" in item and "title" not in item:
        return LooseComment(ref_of(item["issue_url"]), read_comment(item))
    return read_thread(item)
