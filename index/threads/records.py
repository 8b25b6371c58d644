"""Stream JSON objects out of a file: an array, pages of arrays or JSON Lines, gzipped or not."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, cast

from index.errors import BadInputError

MAX_RECORD_CHARS = 32 << 20
MAX_EXPANSION = 200  # tracker dumps expand about sixfold
_CHUNK_CHARS = 1 << 18
_GZIP_MAGIC = b"\x1f\x8b"
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    """Open a file, or standard input for `-`. Faults while reading it become errors that name it."""
    try:
        with cast(io.BufferedReader, sys.stdin.buffer) if str(path) == "-" else path.open("rb") as raw:
            stream = io.BufferedReader(raw)
            content = (
                io.BufferedReader(gzip.GzipFile(fileobj=stream)) if stream.peek().startswith(_GZIP_MAGIC) else stream
            )
            yield io.TextIOWrapper(content, encoding=json.detect_encoding(content.peek()[:4]), errors=errors)
    except UnicodeError as error:
        raise BadInputError(f"{path} is not UTF-8 or UTF-16 text ({error}). Save it as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadInputError(f"{path} is a damaged gzip file ({error}). Write it again.") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error


def read_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each object with its place, `file:line`. Memory is bounded by the largest object."""
    most_chars = MAX_RECORD_CHARS + MAX_EXPANSION * path.stat().st_size if path.is_file() else sys.maxsize
    decoder = json.JSONDecoder()
    with open_text(path) as stream:
        text, start, line, depth, chars_read = "", 0, 1, 0, 0
        while True:
            gap = cast(re.Match[str], _BETWEEN_RECORDS.match(text, start))[0]
            start, line, depth = start + len(gap), line + gap.count("\n"), depth + gap.count("[") - gap.count("]")
            try:
                record, end = decoder.raw_decode(text, start)
            except RecursionError:
                raise BadInputError(f"{path}:{line}: the JSON is nested too deeply to be a thread.") from None
            except ValueError as error:
                pending = len(text) - start
                more = stream.read(max(_CHUNK_CHARS, pending)) if pending < MAX_RECORD_CHARS else ""
                if not more:
                    if pending or depth:
                        raise _malformed(path, line, text, start, error) from None
                    return
                text, start, chars_read = text[start:] + more, 0, chars_read + len(more)
                if chars_read > most_chars:
                    raise BadInputError(f"{path} expands over {MAX_EXPANSION} times, which no dump does.") from None
                continue
            if not isinstance(record, dict):
                raise BadInputError(f"{path}:{line}: expected a JSON object, found {str(record)[:40]!r}.")
            yield f"{path}:{line}", record
            line, start = line + text.count("\n", start, end), end


def _malformed(path: Path, line: int, text: str, start: int, error: ValueError) -> BadInputError:
    if start == len(text):
        return BadInputError(f"{path}:{line}: the file ends inside an array. It may have been cut short.")
    if not isinstance(error, json.JSONDecodeError):
        return BadInputError(f"{path}:{line}: not valid JSON ({error}).")
    ran_out = error.msg.startswith("Unterminated") or len(text) - error.pos < len("false")
    if ran_out and len(text) - start >= MAX_RECORD_CHARS:
        return BadInputError(f"{path}:{line}: this record is over the limit of {MAX_RECORD_CHARS >> 20} MB.")
    line += text.count("\n", start, error.pos)
    return BadInputError(f"{path}:{line}: not valid JSON ({error.msg.removesuffix(' at')}).")
