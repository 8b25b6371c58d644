"""The worker from start to stop. Replicas share only the database."""

import gc
import os
import signal
import socket
import threading
import time
import zlib
from multiprocessing.connection import Connection

from dbos import DBOS

from bot.events.catch_up import start_listening
from bot.events.inbox import DELIVERIES, WORKFLOW_VERSION
from bot.github.client import connect
from webhooks.logs import log_as_json
from webhooks.worker.deliveries import RETRIES
from webhooks.worker.replicas import BEAT_SECONDS, beat_and_take_over, heartbeats
from webhooks.worker.schedule import apply_schedules, stop_sync
from webhooks.worker.state import IN_HAND, METRICS, REMAINING, STOPPING, inbox, reporting_failure, workspace
from webhooks.worker.writing import start_writing

GRACE_SECONDS, _STOP_CHECK_SECONDS = 20, 0.5


def run(server: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops this
    os.nice(5)  # GitHub never sends again what the server did not answer in time
    log_as_json(workspace().settings)
    threading.Thread(target=_answer_until_closed, args=[server], daemon=True).start()
    _launch()
    signal.signal(signal.SIGTERM, lambda *_: STOPPING.set())
    gc.freeze()  # as in the server
    server.send("ready")
    while not STOPPING.wait(BEAT_SECONDS):
        with reporting_failure("background", "Looking after the replicas"):
            beat_and_take_over()
    stop_sync()
    name = DBOS.executor_id
    _finish_work_in_hand()
    with reporting_failure("background", "Signing off"):
        heartbeats().remove(name)
    os._exit(0)  # Python would wait for the retries that sleep. DBOS recovers them.


def _launch() -> None:
    # A restarted worker keeps its name, and so takes up its own work at once.
    name = f"{socket.gethostname()}-{zlib.crc32(bytes(workspace().settings.home.resolve())):08x}"
    heartbeats().put(name, time.time())
    start_listening(workspace())
    DBOS(
        config={
            "name": "seenit",
            "application_version": WORKFLOW_VERSION,
            "executor_id": name,
            "system_database_url": inbox().url,
            "sys_db_pool_size": 8,
            "use_listen_notify": False,
            "enable_otlp": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    inbox().enqueue_waiting()
    # One at a time, so that each issue is stored before the one after it is triaged.
    DBOS.register_queue(DELIVERIES, worker_concurrency=1, polling_interval_sec=0.05, on_conflict="always_update")
    DBOS.register_queue(RETRIES, worker_concurrency=200, on_conflict="always_update")  # each is a sleeping thread
    start_writing()
    apply_schedules()


def _finish_work_in_hand() -> None:
    """DBOS takes no more work from now on, but would also wait for the retries that only sleep."""
    closing = threading.Thread(target=lambda: DBOS.destroy(workflow_completion_timeout_sec=GRACE_SECONDS))
    closing.start()
    closing.join(_STOP_CHECK_SECONDS)
    while IN_HAND and closing.is_alive():
        closing.join(_STOP_CHECK_SECONDS)


def _answer_until_closed(server: Connection) -> None:
    """The server asks for metrics. However it dies, its end of the pipe closes, and the worker ends with it."""
    settings = workspace().settings
    try:
        while server.recv():
            for resource, left in dict(connect(settings).budgets if settings.has_credentials else {}).items():
                REMAINING.labels(resource).set(left)
            server.send(list(METRICS.collect()))
    finally:
        stop_sync()
        os._exit(1)
