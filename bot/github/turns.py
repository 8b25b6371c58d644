"""Share a sync's time among repositories."""

import math
import time
from collections.abc import Callable, Iterator, Sequence

from bot.github.errors import CredentialsError, GitHubError, RateLimitedError
from bot.github.reader import LIMITED, Wait, sleep
from bot.github.walks import SyncSummary

_FIRST_TURN = 60  # seconds


def take_turns(
    names: Sequence[str], ends_at: float, sync: Callable[[str, float], SyncSummary], wait: Wait = sleep
) -> Iterator[SyncSummary | GitHubError]:
    """A short turn each, then the smallest first, so that no repository waits hours behind a large one.

    It ends at a refusal that outlasts the time, as GitHub may ban whoever sends on.
    """
    unfinished: dict[str, SyncSummary] = {}

    def turns() -> Iterator[tuple[str, float]]:
        yield from ((name, _FIRST_TURN) for name in names)
        yield from ((name, math.inf) for name in sorted(unfinished, key=lambda name: unfinished[name].remaining))

    for name, longest in turns():
        first = unfinished.pop(name, None)
        try:
            summary = sync(name, min(longest, ends_at - time.monotonic()))
        except (CredentialsError, RateLimitedError):  # these hold for every repository
            raise
        except GitHubError as error:
            yield error
            continue
        if first:
            summary.fetched += first.fetched
            summary.changed += first.changed
            summary.removed += first.removed
        if summary.refused_for is not None:
            if first or time.monotonic() + summary.refused_for >= ends_at:
                yield from (*unfinished.values(), summary)
                return
            wait(summary.refused_for, LIMITED)
            summary.refused_for = summary.limit = None
        if first or summary.finished or time.monotonic() >= ends_at:
            yield summary
        else:
            unfinished[summary.repo] = summary
