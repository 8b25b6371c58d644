"""Work that runs by the clock, on one replica at a time."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from croniter import croniter
from dbos import DBOS, ScheduleInput

from bot.actions.grading import poll_reactions
from bot.events.catch_up import catch_up, start_listening
from bot.github.access import note_graphql_budget
from bot.github.client import connect
from bot.github.errors import GitHubError
from bot.github.sync import repos_to_sync
from bot.workspace import Workspace
from index.errors import BadInputError
from webhooks.metrics import Metrics
from webhooks.queue import DeliveryQueue

_QUEUE = "schedule"
_RUN_MINUTES = 10
_SYNC = [sys.executable, "-P", "-u", "-c", "from bot.cli import main; main()", "sync", "--minutes", str(_RUN_MINUTES)]
_log = logging.getLogger(__name__)


class Schedule:
    def __init__(self, workspace: Workspace, metrics: Metrics, queue: DeliveryQueue, stopping: threading.Event) -> None:
        self._workspace, self._metrics, self._stopping = workspace, metrics, stopping
        self._syncing: subprocess.Popen[str] | None = None
        settings = workspace.settings
        if settings.sync_schedule != "off" and not croniter.is_valid(settings.sync_schedule, second_at_beginning=True):
            raise BadInputError("SEENIT_SYNC_SCHEDULE must be a cron line such as `*/15 * * * *`, or `off`.")
        syncs = settings.has_credentials and settings.sync_schedule != "off"
        self._jobs = [
            self._job("sync", settings.sync_schedule if syncs else "", self._sync),
            self._job("reactions", "23 */3 * * *" if syncs else "", partial(poll_reactions, workspace)),
            self._job("housekeeping", "7 * * * *", queue.keep_house),
        ]

    def start(self) -> None:
        start_listening(self._workspace)
        DBOS.register_queue(_QUEUE, global_concurrency=1, on_conflict="always_update")
        DBOS.apply_schedules([job for job in self._jobs if job["schedule"]])
        for job in self._jobs:
            if not job["schedule"]:
                DBOS.delete_schedule(job["schedule_name"])

    def stop(self) -> None:
        if self._syncing:
            self._syncing.terminate()  # it goes on from its last page

    def _job(self, name: str, cron: str, work: Callable[[], None]) -> ScheduleInput:
        @DBOS.workflow(name=name)
        def run(planned_for: datetime, _context: None) -> None:
            following = croniter(cron or "* * * * *", planned_for, second_at_beginning=True).get_next(float)
            if not cron or time.time() > following + 60 * _RUN_MINUTES:  # a later run is queued behind this one
                return
            try:
                work()
            except Exception as error:
                _log.error("The %s failed: %s", name, error, exc_info=not isinstance(error, GitHubError))
                self._metrics.errors.labels(name).inc()

        return {"schedule_name": name, "workflow_fn": run, "schedule": cron, "context": None, "queue_name": _QUEUE}

    def _sync(self) -> None:
        """In a process of its own, as a first sync would hold this one's interpreter for hours."""
        with subprocess.Popen(_SYNC, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as self._syncing:
            for line in self._syncing.stdout or ():
                _log.info("Sync: %s", line)
        if self._stopping.is_set():
            return
        if self._syncing.returncode:
            self._metrics.errors.labels("sync").inc()
        catch_up(self._workspace)
        with suppress(GitHubError):
            note_graphql_budget(connect(self._workspace.settings), repos_to_sync(self._workspace)[0])
