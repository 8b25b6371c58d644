"""Stream JSON objects out of a file: an array, pages of arrays or JSON Lines, gzipped or not."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn, TextIO, cast

from index.errors import BadInputError
from index.text_files import open_text

MAX_RECORD_CHARS = 32 << 20
MAX_EXPANSION = 200  # tracker dumps expand about sixfold
_MOST_VALUES = 1_000_000  # an empty list takes 3 bytes to write and 60 to hold
_MOST_INDENT = 100
_CHUNK_CHARS = 1 << 18
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")

OnFault = Callable[[BadInputError], None]


def refuse(error: BadInputError) -> NoReturn:
    raise error from None


def read_records(path: Path, on_fault: OnFault = refuse) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each object with its place, `file:line`. Memory is bounded by the largest object.

    If `on_fault` returns, reading goes on with the next record. A fault of the whole file is always raised.
    """
    decoder = json.JSONDecoder()
    with open_text(path, "surrogateescape") as stream:
        window, depth, lead = _Window(path, stream), 0, ""
        while True:
            gap = cast(re.Match[str], _BETWEEN_RECORDS.match(window.text, window.start))[0]
            window.advance(window.start + len(gap))
            depth += gap.count("[") - gap.count("]")
            lead = (lead + gap).rpartition("\n")[2][:_MOST_INDENT]  # what stands before the record on its line
            if window.pending:
                place = f"{path}:{window.line}"
            elif window.extend():
                continue
            elif depth > 0:
                raise BadInputError(f"{path}:{window.line}: the file ends inside an array. It may have been cut short.")
            else:
                return
            try:
                record, end = decoder.raw_decode(window.text, window.start)
            except (ValueError, RecursionError) as error:
                if _ran_out(error) and window.extend():
                    continue
                lost = " The rest of the array on that line was not read." * (depth > 0 and bool(lead.strip()))
                on_fault(BadInputError(_malformed(path, window, error) + lost))
                window.skip_record(lead if lead.isspace() else "")
                depth, lead = 0, ""
                continue
            if not isinstance(record, dict):
                on_fault(BadInputError(f"{place}: expected a JSON object, found {str(record)[:40]!r}."))
                end = end if depth > 0 else window.end_of_line()
            elif _NOT_UTF8.search(window.text, window.start, end):
                on_fault(BadInputError(f"{place}: this is not UTF-8 text. Save the file as UTF-8."))
            else:
                yield place, record
            window.advance(end)
            lead = "}" * (window.text[end - 1] != "\n")


class _Window:
    """The part of a stream that is being parsed."""

    def __init__(self, path: Path, stream: TextIO) -> None:
        self.text, self.start, self.line = "", 0, 1
        self._path, self._stream = path, stream
        self._allowance = MAX_RECORD_CHARS + MAX_EXPANSION * path.stat().st_size if path.is_file() else sys.maxsize

    @property
    def pending(self) -> int:
        return len(self.text) - self.start

    def advance(self, end: int) -> None:
        self.line, self.start = self.line + self.text.count("\n", self.start, end), end

    def extend(self) -> bool:
        """One line between records, so that a pipe is answered as it is fed; within a record, twice as much."""
        if self.pending >= MAX_RECORD_CHARS:
            return False
        if self.text.count("[", self.start) + self.text.count("{", self.start) > _MOST_VALUES:
            raise BadInputError(f"{self._path}:{self.line}: this record has over {_MOST_VALUES:,} opening brackets.")
        read = self._stream.read if self.pending else self._stream.readline
        more = read(max(_CHUNK_CHARS, self.pending))
        self.text, self.start, self._allowance = self.text[self.start :] + more, 0, self._allowance - len(more)
        if self._allowance < 0:
            raise BadInputError(f"{self._path} expands over {MAX_EXPANSION} times, which no dump does.")
        return bool(more)

    def end_of_line(self) -> int:
        return self.text.find("\n", self.start) + 1 or len(self.text)

    def skip_record(self, indent: str) -> None:
        """Go to the next line that opens an object, or a page of them, at this indentation."""
        opening = re.compile(rf"\n{indent}\[?\{{")
        while not (found := opening.search(self.text, self.start)):
            self.advance(max(self.start, len(self.text) - len(indent) - len("\n[")))
            if not self.extend():
                break
        self.advance(found.start() + 1 if found else len(self.text))


def _ran_out(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos <= len("-Infinity")
    )


def _malformed(path: Path, window: _Window, error: Exception) -> str:
    line = window.line
    if isinstance(error, RecursionError):
        return f"{path}:{line}: the JSON is nested too deeply. About 900 levels are read."
    if not isinstance(error, json.JSONDecodeError):
        return f"{path}:{line}: not valid JSON ({error})."
    if _ran_out(error) and window.pending >= MAX_RECORD_CHARS:
        return f"{path}:{line}: this record is over the limit of {MAX_RECORD_CHARS >> 20} MB."
    read = error.doc[window.start : error.pos + 1]
    if "\n{" not in read:  # otherwise the record was cut short, and ran into the next
        line += read.rstrip().count("\n")
    return f"{path}:{line}: not valid JSON ({error.msg.removesuffix(' at')})."
