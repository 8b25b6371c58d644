"""Deliveries, handled by DBOS in the store's own database. Its tables see only their keys, never a payload."""

import json
import logging
import threading
from collections.abc import Callable
from functools import cached_property

from dbos import DBOS, DBOSClient, EnqueueOptions, SetEnqueueOptions
from sqlalchemy.exc import IntegrityError, InterfaceError, OperationalError

from bot.events import inbox
from bot.events.dispatch import handle
from bot.github.errors import CredentialsError, RateLimitedError, TransientError
from bot.render.text import one_line
from bot.workspace import Workspace
from index.errors import BadInputError, SeenitError
from webhooks.metrics import Metrics

APPLICATION = "seenit"
VERSION = "1"  # of the workflows' arguments; while it stays, a new release finishes an old one's work
_QUEUE = "deliveries"
_MOST_TRIES = 4
_MOST_CRASHES = 15
_LONGEST_WAIT = 300
_OUTAGES = (TransientError, RateLimitedError, CredentialsError, OperationalError, InterfaceError)
_log = logging.getLogger(__name__)


class DeliveryQueue:
    def __init__(self, workspace: Workspace, metrics: Metrics, after_each: Callable[[], None]) -> None:
        self._workspace, self._metrics, self._after_each = workspace, metrics, after_each
        self._inbox = inbox.Inbox(workspace.store.engine)
        self._turn = threading.Lock()
        self._accepting = threading.Lock()

        @DBOS.workflow(name="deliver", max_recovery_attempts=_MOST_CRASHES)
        def deliver(key: str, failures: int, waits: int) -> None:
            if again := self._try(key, failures, waits):
                with SetEnqueueOptions(delay_seconds=again[0]):
                    DBOS.enqueue_workflow(_QUEUE, deliver, key, *again[1:])

    def start(self) -> None:
        # One is handled while the next stands ready, so that each issue is stored before the one after it is triaged.
        DBOS.register_queue(_QUEUE, worker_concurrency=2, polling_interval_sec=0.2, on_conflict="always_update")

    def accept(self, key: str, event: str, payload: bytes) -> bool:
        """Store and queue a delivery in one transaction. False for a repeat."""
        options: EnqueueOptions = {"workflow_name": "deliver", "queue_name": _QUEUE, "app_version": VERSION}
        try:
            # Threads that wait for SQLite's own lock are not served in turn.
            with self._accepting, self._workspace.store.engine.begin() as connection:
                if not inbox.accept(connection, key, event, payload):
                    return False
                self._client.enqueue_in_transaction(connection, options, key, 0, 0)
        except IntegrityError:  # another replica took the same delivery at the same moment
            return False
        DBOS.wake_queue(_QUEUE)
        return True

    def set_aside_crashers(self) -> None:
        for run in DBOS.list_workflows(name="deliver", status=["MAX_RECOVERY_ATTEMPTS_EXCEEDED", "ERROR"]):
            if run.input:
                self._inbox.finish(run.input["args"][0], "The server stopped each time that it handled this.")

    @cached_property
    def _client(self) -> DBOSClient:
        engine = self._workspace.store.engine
        return DBOSClient(system_database_engine=engine, application_name=APPLICATION, retry_connection_errors=False)

    def _try(self, key: str, failures: int, waits: int) -> tuple[float, int, int] | None:
        """If it must be tried again: the delay, and the new counts. An outage is waited out however long it lasts."""
        try:
            with self._turn:
                return self._handle(key, failures, waits)
        except _OUTAGES as error:
            _log.warning("Delivery %s waits: %s", key, one_line(str(error), 300))
            self._metrics.errors.labels("outage").inc()
            wait = error.wait if isinstance(error, RateLimitedError) else 0
            return max(wait, min(2**waits, _LONGEST_WAIT)), failures, min(waits + 1, 10)
        finally:
            DBOS.wake_queue(_QUEUE)
            self._after_each()

    def _handle(self, key: str, failures: int, waits: int) -> tuple[float, int, int] | None:
        if not (delivery := self._inbox.waiting(key)):
            return None
        event, payload = delivery[0], json.loads(delivery[1])
        problem = None
        try:
            with self._metrics.handling.labels(event).time():
                handle(self._workspace, event, payload)
        except _OUTAGES:
            raise
        except Exception as error:
            _log.error("Delivery %s failed: %s", key, error, exc_info=not isinstance(error, SeenitError))
            self._metrics.errors.labels("delivery").inc()
            if failures + 1 < _MOST_TRIES and not isinstance(error, BadInputError):
                return 4**failures, failures + 1, waits
            problem = one_line(str(error), 300) if isinstance(error, SeenitError) else type(error).__name__
        self._inbox.finish(key, problem)
        if payload.get("action") == "deleted":
            self._inbox.empty_journal()
        _log.info("Delivery %s (%s) %s", key, event, "was set aside" if problem else "is done")
        return None
