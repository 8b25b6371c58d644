"""Opens a file that someone names as text: gzipped or not, in UTF-8 or UTF-16."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from index.errors import BadInputError

_GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    """Open a file, or standard input for `-`. Faults while reading it become errors that name it."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) if str(path) == "-" else path.open("rb") as raw:
            content = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(_GZIP_MAGIC) else raw
            # Only a byte order mark counts: zeros at the start of a log are no sign of UTF-16.
            encoding = json.detect_encoding(content.peek(3)[:3].replace(b"\0", b" "))
            with io.TextIOWrapper(content, encoding, errors) as text:
                yield text
    except UnicodeError as error:
        raise BadInputError(f"{path} is not UTF-8 or UTF-16 text ({error}). Save it as UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadInputError(f"{path} is a damaged gzip file ({error}). Write it again.") from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error
