"""Work that no delivery starts: writing what is due, following the store, and taking over from a dead replica."""

import logging
import time

from dbos import DBOS

from bot.actions.log import ActionLog
from bot.actions.writer import Writer
from bot.events.retract import retract_outdated
from index.store.facts import Facts
from webhooks.worker.state import STOPPING, WRITES, in_hand, reporting_failure, workspace

TICK_SECONDS, _BEAT_SECONDS, _DEAD_AFTER = 0.5, 2, 10

_followed: dict[str, tuple[str, int]] = {}  # the store's clock when the log, and the indexes, last followed it
_log = logging.getLogger(__name__)


def heartbeats_of_replicas() -> Facts[float]:
    return workspace().store.facts("replica", float)


def watch() -> None:
    """Start what other processes have made necessary. They leave no signal but their writes to the store."""
    store = workspace().store
    while not STOPPING.wait(TICK_SECONDS):
        with reporting_failure("background", "Looking for work"):
            runs = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
            _recover_dead_replicas({run.executor_id for run in runs if run.executor_id})
            running, clock = {run.name for run in runs if run.executor_id == DBOS.executor_id}, store.clock()
            if "write" not in running and (_followed.get("log") != clock or ActionLog(store).due(time.time())):
                DBOS.start_workflow(write_comments)
            if "index" not in running and _followed.get("indexes") != clock:
                DBOS.start_workflow(refresh_indexes)


def _recover_dead_replicas(busy: set[str]) -> None:
    """DBOS recovers a dead replica's work once told that it is dead. Being wrong only repeats harmless work."""
    heartbeats, own = heartbeats_of_replicas(), DBOS.executor_id
    beats, now = heartbeats.all(), time.time()
    if beats.get(own, 0) < now - _BEAT_SECONDS:
        heartbeats.put(own, now)
    for name in (busy | beats.keys()) - {own}:
        if beats.get(name, 0) < now - _DEAD_AFTER:
            _log.warning("Taking over the work of %s", name)
            DBOS.recover_workflows([name])
            heartbeats.remove(name)


@DBOS.workflow(name="write")
def write_comments() -> None:
    """The writer keeps its own waits in the action log, since they must hold without a server too."""
    with in_hand(), reporting_failure("background", "Writing comments"):
        if (clock := workspace().store.clock()) != _followed.get("log"):
            retract_outdated(workspace())
            _followed["log"] = clock
        for action in Writer(workspace()).write_due():
            _log.info("Comment %s on %s is %s. %s", action.slot, action.thread, action.state, action.error or "")
            WRITES.labels("retry" if action.state == "due" else action.state).inc()
            if STOPPING.is_set():
                return


@DBOS.workflow(name="index")
def refresh_indexes() -> None:
    """Spares the next request the catching up with other processes' writes."""
    with reporting_failure("background", "Refreshing the indexes"):
        _followed["indexes"] = workspace().store.clock()
        workspace().index.snapshot()
