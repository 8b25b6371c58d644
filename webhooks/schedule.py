"""Work that runs by the clock, on one replica at a time."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from croniter import croniter
from dbos import DBOS, ScheduleInput

from bot.actions.grading import poll_reactions
from bot.events.catch_up import catch_up, start_listening
from bot.events.inbox import Inbox
from bot.github.errors import GitHubError
from bot.github.sync import repos_to_sync, sync_repo
from bot.workspace import Workspace
from index.errors import BadInputError
from webhooks.metrics import Metrics
from webhooks.queue import DeliveryQueue

_QUEUE = "schedule"
_SLICE_SECONDS = 30  # of one repository's sync, before the next has its turn
_RUN_SECONDS = 600
_VECTORS_AT_ONCE = 16
_RUNS_KEPT_FOR = timedelta(days=1)
_log = logging.getLogger(__name__)


class _StoppingError(Exception):
    pass


class Schedule:
    def __init__(self, workspace: Workspace, metrics: Metrics, queue: DeliveryQueue, stopping: threading.Event) -> None:
        self._workspace, self._metrics, self._queue, self._stopping = workspace, metrics, queue, stopping
        settings = workspace.settings
        if settings.sync_schedule != "off" and not croniter.is_valid(settings.sync_schedule, second_at_beginning=True):
            raise BadInputError("SEENIT_SYNC_SCHEDULE must be a cron line such as `*/15 * * * *`, or `off`.")
        syncs = settings.has_credentials and settings.sync_schedule != "off"
        self._jobs = [
            self._job("sync", settings.sync_schedule if syncs else "", self._sync),
            self._job("reactions", "23 */3 * * *" if syncs else "", partial(poll_reactions, workspace)),
            self._job("housekeeping", "7 * * * *", self._keep_house),
        ]

    def start(self) -> None:
        start_listening(self._workspace)
        DBOS.register_queue(_QUEUE, global_concurrency=1, on_conflict="always_update")
        DBOS.apply_schedules([job for job in self._jobs if job["schedule"]])
        for job in self._jobs:
            if not job["schedule"]:
                DBOS.delete_schedule(job["schedule_name"])

    def _job(self, name: str, cron: str, work: Callable[[], None]) -> ScheduleInput:
        @DBOS.workflow(name=name)
        def run(planned_for: datetime, _context: None) -> None:
            following = croniter(cron or "* * * * *", planned_for, second_at_beginning=True).get_next(float)
            if not cron or time.time() > following + _RUN_SECONDS:  # a later run is queued behind this one
                return
            try:
                work()
            except _StoppingError:
                _log.info("The %s stopped with the server. The next run goes on from there.", name)
            except Exception as error:
                _log.error("The %s failed: %s", name, error, exc_info=not isinstance(error, GitHubError))
                self._metrics.errors.labels(name).inc()

        return {"schedule_name": name, "workflow_fn": run, "schedule": cron, "context": None, "queue_name": _QUEUE}

    def _sync(self) -> None:
        """In slices, so that a first sync of a large repository does not hold up the others."""
        ends_at, unfinished = time.monotonic() + _RUN_SECONDS, repos_to_sync(self._workspace)
        while unfinished and time.monotonic() < ends_at:
            unfinished = [repo for repo in unfinished if self._sync_slice(repo)]
            self._embed(_SLICE_SECONDS)
            catch_up(self._workspace)
        self._embed(ends_at - time.monotonic())

    def _sync_slice(self, repo: str) -> bool:
        """Whether there is more to fetch right now."""
        try:
            summary = sync_repo(
                self._workspace,
                repo,
                seconds=_SLICE_SECONDS,
                wait=lambda seconds, _reason: self._rest(seconds),
                report=lambda _summary: self._rest(0),
            )
        except GitHubError as error:
            _log.warning("Could not sync %s: %s", repo, error)
            self._metrics.errors.labels("sync").inc()
            return False
        _log.info("Synced %s: %d changed, %d older ones left", repo, summary.changed, summary.remaining)
        return summary.fetched > 0 and not summary.finished

    def _embed(self, seconds: float) -> None:
        ends_at = time.monotonic() + seconds
        while time.monotonic() < ends_at and self._workspace.index.fill_vectors(_VECTORS_AT_ONCE):
            self._rest(0)

    def _rest(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise _StoppingError

    def _keep_house(self) -> None:
        self._queue.set_aside_crashers()
        Inbox(self._workspace.store.engine).prune()
        old_runs = DBOS.list_workflows(
            status=["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"],
            end_time=(datetime.now(UTC) - _RUNS_KEPT_FOR).isoformat(),
            limit=20_000,
            load_input=False,
            load_output=False,
        )
        DBOS.delete_workflows([run.workflow_id for run in old_runs])
