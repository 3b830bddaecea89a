"""The DBOS queue that carries runs to `drp worker`.

The store says which runs are due, and the queue only hands them out. So an entry that is lost is made again, and
one too many finds its run held or finished.
"""

from contextlib import suppress

import sqlalchemy as sa
from dbos import DBOSClient, EnqueueOptions
from dbos._error import DBOSException

from drp._store import Store
from drp._store.shared_state import NO_WORKER

APP, QUEUE, WORKFLOW = "drp", "runs", "drp.run"
VERSION = "1"  # DBOS would hash the code, and an upgrade would strand what is queued
FAULTS = (sa.exc.SQLAlchemyError, DBOSException)
_MOST_TAKEOVERS = 5


class QueueClient:
    """The `Workers` of a shared store: it puts runs on the queue, for any `drp worker` to take."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._client = DBOSClient(
            system_database_engine=store.database.engine, application_name=APP, lazy=True, retry_connection_errors=False
        )

    def submit(self, run_id: str) -> None:
        self._store.state(run_id).takeovers = 0
        with suppress(*FAULTS):  # the first worker makes the queue's tables, and its sweep finds the run
            self._enqueue(run_id)

    def will_do(self, run_id: str) -> bool:
        return self._store.is_for_workers(run_id)

    def activity(self, run_id: str) -> str:
        is_stranded = not self._store.shared_state.has_workers() and self._store.find(run_id).status == "queued"
        return NO_WORKER if is_stranded else ""

    def close(self) -> None:
        self._client.destroy()

    def sweep(self) -> None:
        """Queue again what dead workers had taken. DBOS would wait for them to be restarted."""
        with self._store.shared_state.lock(["sweep"], 0) as is_mine:
            if is_mine:
                live = self._live_runs()
                for row in self._store.unattended():
                    if row.run_id not in live and self.will_do(row.run_id):
                        self._requeue(row.run_id)

    def _live_runs(self) -> set[str | None]:
        """Return the runs that wait on the queue or are with a live worker, and clear away the other entries."""
        entries = self._client.list_workflows(
            name=WORKFLOW, status=["ENQUEUED", "PENDING", "SUCCESS"], load_input=False, load_output=False
        )
        if done := [entry.workflow_id for entry in entries if entry.status == "SUCCESS"]:
            self._client.delete_workflows(done)
        live = set()
        for entry in entries:
            if entry.status == "PENDING" and not self._store.shared_state.is_held(entry.executor_id or ""):
                self._client.cancel_workflow(entry.workflow_id)
            elif entry.status != "SUCCESS":
                live.add(entry.deduplication_id)
        return live

    def _requeue(self, run_id: str) -> None:
        if self._store.stored_status(run_id) == "running":
            takeovers = self._store.state(run_id).takeovers + 1
            if takeovers > _MOST_TAKEOVERS:
                reason = f"{takeovers} workers in turn died or were cut off while on it. Their output may say why."
                self._store.mark(run_id, "failed", reason)
                return
            self._store.state(run_id).takeovers = takeovers
        self._enqueue(run_id)

    def _enqueue(self, run_id: str) -> None:
        """Put a run on the queue. One that was begun, or that a person waits for, goes before the rest of a batch."""
        can_wait = self._store.state(run_id).door == "batch" and self._store.stored_status(run_id) == "queued"
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": QUEUE,
            "priority": 2 if can_wait else 1,
            "app_version": VERSION,
            "deduplication_id": run_id,
            "duplication_policy": "return-existing",
        }
        self._client.enqueue(options, run_id)
