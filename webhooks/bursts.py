"""Tell when deliveries come so fast that answering them must go first.

Handling shares the interpreter with answering, and GitHub never sends again what was not answered in time.
"""

import time
from collections import deque

_PER_SECOND = 20
_LONGEST_SECONDS = 120  # past this it is the new normal, and handling must go on beside it


class Bursts:
    def __init__(self) -> None:
        self._arrivals: deque[float] = deque(maxlen=_PER_SECOND)
        self._calm_at = time.monotonic()

    def note_arrival(self, now: float) -> None:
        if not self._is_fast(now):
            self._calm_at = now
        self._arrivals.append(now)

    def is_on(self, now: float) -> bool:
        return self._is_fast(now) and now - self._calm_at < _LONGEST_SECONDS

    def wait_out(self) -> None:
        while self.is_on(time.monotonic()):
            time.sleep(0.1)

    def _is_fast(self, now: float) -> bool:
        return len(self._arrivals) == _PER_SECOND and now - self._arrivals[0] < 1
