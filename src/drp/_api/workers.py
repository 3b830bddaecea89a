"""Who does the work of a run that nobody attends."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from drp._api import running
from drp._errors import CancelledError, DrpError, HeldError
from drp._records import Event
from drp._runs import Store

_RUNS_AT_ONCE = 10


class Workers(Protocol):
    def submit(self, run_id: str) -> None:
        """Sees to it that a queued run is done."""

    def activity(self, run_id: str) -> str:
        """A long task that the run is in the midst of, such as reading notes. The store does not keep those."""

    def close(self) -> None: ...


def work_on(store: Store, run_id: str, callbacks: running.Callbacks) -> None:
    """The outcome goes to the store, a failure too."""
    if callbacks.stop.is_set() or store.find(run_id).status not in ("queued", "interrupted"):
        return
    try:
        running.execute(store, run_id, callbacks)
    except (CancelledError, HeldError):
        pass  # the store has the reason already
    except DrpError as error:
        store.mark(run_id, "failed", str(error))
    except Exception as error:
        logging.getLogger("drp").exception("Run %s failed", run_id)
        store.mark(run_id, "failed", f"A fault in drp stopped the run ({type(error).__name__}). Its work is kept.")


class Threads:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pool = ThreadPoolExecutor(_RUNS_AT_ONCE, thread_name_prefix="drp-run")
        self._stops: set[threading.Event] = set()
        self._activities: dict[str, str] = {}

    def submit(self, run_id: str) -> None:
        callbacks = running.Callbacks(self._note, parks=True)
        self._stops.add(callbacks.stop)
        work = self._pool.submit(work_on, self._store, run_id, callbacks)
        work.add_done_callback(lambda _: self._stops.discard(callbacks.stop))

    def activity(self, run_id: str) -> str:
        return self._activities.get(run_id, "")

    def close(self) -> None:
        for stop in list(self._stops):
            stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _note(self, event: Event) -> None:
        if event.kind != "progress":
            self._activities.pop(event.run_id, None)
        else:
            done, total = event.data["done"], event.data["total"]
            self._activities[event.run_id] = event.message + (f": {done / total:.0%}" if total else "")
