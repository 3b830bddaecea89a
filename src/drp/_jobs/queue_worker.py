"""A process that takes runs from the queue."""

import secrets
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from dbos import DBOS, DBOSConfig

from drp._api.running import Callbacks
from drp._errors import DrpError, StoreError
from drp._jobs.queue import APP, FAULTS, QUEUE, VERSION, WORKFLOW, QueueClient
from drp._jobs.workers import work_on
from drp._records import Event
from drp._store import Store

_SWEEP_SECONDS = 1.5
_POLL_SECONDS = 0.25


class QueueWorker:
    def __init__(self, store: Store, at_once: int, say: Callable[[str], None]) -> None:
        self._store, self._at_once, self._say = store, at_once, say
        # DBOS restarts at launch whatever its executor id had going, so no two processes may ever share one.
        self._name = f"worker-{secrets.token_hex(8)}"
        self._stops: set[threading.Event] = set()
        self._changed, self._is_stopping = threading.Condition(), False

    def work(self, stop: threading.Event) -> None:
        """Do runs until `stop` is set. Those that are going then go back on the queue, after their current steps."""
        with self._store.shared_state.lock([self._name], 0), closing(QueueClient(self._store)) as queue:
            try:
                self._launch()
                self._say(f"Taking runs from {self._store.database.name}, {self._at_once} at once. Ctrl-C stops it.")
                self._sweep_until_stopped(queue, stop)
            finally:
                self._shut_down()

    def _launch(self) -> None:
        config: DBOSConfig = {
            "name": APP,
            "system_database_engine": self._store.database.engine,
            "system_database_url": "postgresql://unused@unused/unused",  # without one, DBOS makes an SQLite file
            "executor_id": self._name,
            "application_version": VERSION,
            "use_listen_notify": False,
            "enable_otlp": False,
            "log_level": "CRITICAL",
        }

        @DBOS.workflow(name=WORKFLOW)
        def take(run_id: str) -> None:
            self._take(run_id)

        try:
            DBOS(config=config)
            DBOS.launch()
            # The limit is kept with the queue, so the workers of a store have one between them.
            DBOS.register_queue(
                QUEUE, worker_concurrency=self._at_once, polling_interval_sec=_POLL_SECONDS, on_conflict="always_update"
            )
        except FAULTS as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"The queue in {self._store.database.name} could not be set up: {reason}") from None

    def _sweep_until_stopped(self, queue: QueueClient, stop: threading.Event) -> None:
        was_cut_off = False
        while not stop.is_set():
            try:
                self._store.shared_state.regain(self._name)
                self._store.shared_state.record_heartbeat()
                queue.sweep()
            except (DrpError, *FAULTS):
                if not was_cut_off:
                    self._say(f"{self._store.database.name} does not answer. Waiting for it.")
                was_cut_off = True
            else:
                if was_cut_off:
                    self._say("The store answers again.")
                was_cut_off = False
            stop.wait(_SWEEP_SECONDS)

    def _take(self, run_id: str) -> None:
        callbacks = Callbacks(self._report_start, parks=True)
        with self._changed:
            if self._is_stopping:
                return
            self._stops.add(callbacks.stop)
        try:
            work_on(self._store, run_id, callbacks)
            self._report_end(run_id)
        finally:
            with self._changed:
                self._stops.discard(callbacks.stop)
                self._changed.notify_all()

    def _report_end(self, run_id: str) -> None:
        with suppress(DrpError):
            status = self._store.find(run_id).status
            if status == "queued" and self._is_stopping:
                self._store.mark_if(run_id, "running", "queued")  # so that it does not count as a worker lost
            reason = f": {self._store.state(run_id).error}" if status == "failed" else ""
            standing = "with another process" if status == "running" else status
            self._say(f"Run {run_id} is {standing}{reason}")

    def _report_start(self, event: Event) -> None:
        if event.kind == "started":
            self._say(event.message)

    def _shut_down(self) -> None:
        with self._changed:
            self._is_stopping = True
            for stop in self._stops:
                stop.set()
            self._changed.wait_for(lambda: not self._stops)
        DBOS.destroy(destroy_registry=True)
