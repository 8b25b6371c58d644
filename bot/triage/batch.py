"""Many reports from one file, each answered or refused on its own."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from msgspec import Struct

from bot.triage.model import Triage
from bot.triage.report import Report, read_report
from index.errors import BadInputError
from index.threads.fields import text_of
from index.threads.json_stream import read_records

_AT_ONCE = 3  # some reports are embedded while another is ranked


class Refused(Struct, frozen=True):
    id: Any
    error: str  # with file and line


def triage_batch(path: Path, repo: str | None, ask: Callable[[Report], Triage]) -> Iterator[Triage | Refused]:
    """Results in the order of the file. `repo` is for the reports that name none."""
    running: deque[Future[Triage | Refused]] = deque()

    def answer(place: str, record: dict[str, Any]) -> Triage | Refused:
        try:
            return ask(read_report(record | {"repo": record.get("repo") or repo}))
        except BadInputError as error:
            return Refused(_id_of(record), f"{place}: {error}")

    def refuse(error: BadInputError) -> None:
        running.append(pool.submit(Refused, None, str(error)))

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        ahead = 0  # the first report loads the model alone
        try:
            for place, record in read_records(path, refuse):
                running.append(pool.submit(answer, place, record))
                while len(running) > ahead:
                    yield running.popleft().result()
                ahead = _AT_ONCE if path.is_file() else 0  # whoever feeds a pipe may be waiting for the answer
        except BadInputError:  # of the whole file; what was read before it is still answered
            yield from (job.result() for job in running)
            raise
        yield from (job.result() for job in running)


def _id_of(record: dict[str, Any]) -> str | int | None:
    given = record.get("id")
    return text_of(given, "id") if isinstance(given, str) else given if isinstance(given, int) else None
