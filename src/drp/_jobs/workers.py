"""Who does the work of a run that nobody attends."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Protocol

from drp._api import running
from drp._errors import CancelledError, DrpError, RunLockedError, StoreError, require_extra
from drp._records import Event
from drp._store import Store
from drp._store.batch_budget import BatchBudget
from drp._store.store import QUEUED_DOORS

_RUNS_AT_ONCE = 10


class Workers(Protocol):
    def submit(self, run_id: str) -> None:
        """See to it that a queued run is done."""

    def will_do(self, run_id: str) -> bool:
        """Return whether they will still do a run that stands as interrupted."""

    def activity(self, run_id: str) -> str:
        """Return the long task that the run is in, such as reading notes. The store does not keep those."""

    def close(self) -> None: ...


def workers_for(store: Store, door: str, at_once: int = _RUNS_AT_ONCE) -> Workers:
    if store.database.is_shared and door in QUEUED_DOORS:
        require_extra("workers", "The queue of a PostgreSQL store", "dbos")
        from drp._jobs.queue import QueueClient

        return QueueClient(store)
    return ThreadWorkers(store, at_once)


def work_on(store: Store, run_id: str, callbacks: running.Callbacks) -> None:
    """Do a run that is due. Its outcome goes to the store, a failure too."""
    try:
        if not callbacks.stop.is_set() and store.find(run_id).status in ("queued", "interrupted"):
            _execute(store, run_id, callbacks)
    except (CancelledError, RunLockedError):
        pass  # the store has the reason already
    except DrpError as error:
        # A worker that was cut off may no longer speak for the run. The queue will hand it out again.
        if not (isinstance(error, StoreError) and store.database.is_shared):
            _fail(store, run_id, str(error))
    except Exception as error:
        logging.getLogger("drp").exception("Run %s failed", run_id)
        _fail(store, run_id, f"A fault in drp stopped the run ({type(error).__name__}). Its work is kept.")


def _execute(store: Store, run_id: str, callbacks: running.Callbacks) -> None:
    state = store.state(run_id)
    if state.door == "batch" and (place := state.batch):
        batch_budget = BatchBudget(store, place.file, run_id)
        if batch_budget.reached():
            store.mark(run_id, "cancelled", unless="finished")
            return
        callbacks.parks, callbacks.pool = False, partial(_after_write_off, batch_budget, run_id)
    running.execute(store, run_id, callbacks)


def _after_write_off(batch_budget: BatchBudget, run_id: str) -> BatchBudget:
    """Return the budget, less the calls that were under way if the run died before."""
    batch_budget.write_off(run_id)
    return batch_budget


def _fail(store: Store, run_id: str, reason: str) -> None:
    with suppress(StoreError):  # it then stands as interrupted
        store.mark(run_id, "failed", reason)


class ThreadWorkers:
    """The `Workers` that do runs in this process."""

    def __init__(self, store: Store, at_once: int) -> None:
        self._store = store
        self._pool = ThreadPoolExecutor(at_once, thread_name_prefix="drp-run")
        self._stops: dict[threading.Event, str] = {}
        self._activities: dict[str, str] = {}

    def submit(self, run_id: str) -> None:
        callbacks = running.Callbacks(self._track_activity, parks=True)
        self._stops[callbacks.stop] = run_id
        work = self._pool.submit(work_on, self._store, run_id, callbacks)
        work.add_done_callback(lambda _: self._stops.pop(callbacks.stop))

    def will_do(self, run_id: str) -> bool:
        return run_id in list(self._stops.values())

    def activity(self, run_id: str) -> str:
        return self._activities.get(run_id, "")

    def close(self) -> None:
        for stop in list(self._stops):
            stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _track_activity(self, event: Event) -> None:
        if event.kind != "progress":
            self._activities.pop(event.run_id, None)
        else:
            done, total = event.data["done"], event.data["total"]
            self._activities[event.run_id] = f"{event.message}: {done / total:.0%}" if total else event.message
