"""Researches many questions. Each has one run, by which a later batch of the same file knows what is left to do."""

import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress

from drp._api.request import BUDGETS, Options
from drp._errors import DrpError, StoreError
from drp._jobs.batch_lines import LineOutcome, QuestionLine, is_settled, not_reached, outcome_of
from drp._jobs.workers import Workers, workers_for
from drp._llm.budget import Spent
from drp._records import Request, digest
from drp._store import RunRow, Store
from drp._store.batch_budget import BatchBudget
from drp._store.shared_state import NO_WORKER
from drp._store.state import BatchPlace

_AT_ONCE = 3
_POLL_SECONDS = 0.2
_OUTAGE_SECONDS = 120  # for which a database may be away
_MOST_QUEUED = 1000


class Batch:
    """The questions of one file. Lines that ask for the same research have the same key, and share a run."""

    def __init__(self, store: Store, file: str, lines: list[QuestionLine], say: Callable[[str], None]) -> None:
        self._store, self._file, self._lines, self._say = store, digest(file), lines, say
        self._lock, self._budget = f"batch-{self._file}", BatchBudget(store, self._file)
        self._lines_by_key: dict[str, list[QuestionLine]] = {}
        for line in lines:
            if line.request:
                self._lines_by_key.setdefault(line.key, []).append(line)
        self._run_ids: dict[str, str] = {}  # by key
        self._pending = deque[str]()  # the keys that are still to be submitted
        self._submitted: dict[str, str] = {}  # keys by run id, until the run has ended
        self._lacked_workers = False

    def outcomes(self, options: Options, at_once: int | None) -> Generator[LineOutcome]:
        """Yield an outcome for each line, as they come. Closing this early stops the runs that are going."""
        yield from (
            LineOutcome.of(line, status="invalid", error=line.error) for line in self._lines if not line.request
        )
        if self._store.shared_state.is_held(self._lock):
            self._say("Another drp batch is at work on this file. Waiting for it to end.")
        if not at_once:
            at_once = _MOST_QUEUED if self._store.database.is_shared else _AT_ONCE
        with (
            self._store.shared_state.lock([self._lock], math.inf),
            closing(workers_for(self._store, "batch", at_once)) as workers,
        ):
            try:
                self._find_earlier_runs()
                self._budget.set_limits(options, {run_id: self._spent(run_id) for run_id in self._run_ids.values()})
                for key in self._lines_by_key:
                    if key in self._run_ids and is_settled(self._store, self._run_ids[key]):
                        yield from self._outcomes_of(key)
                    else:
                        self._pending.append(key)
                yield from self._run_pending(workers, at_once)
            finally:
                with suppress(DrpError):
                    self._cancel(also_running=True)

    def _find_earlier_runs(self) -> None:
        for run_id, stored in self._store.state_by_run("batch").items():
            place = BatchPlace(**stored)
            if place.file == self._file and place.key in self._lines_by_key:
                self._run_ids[place.key] = run_id

    def _spent(self, run_id: str) -> Spent:
        result = self._store.state(run_id).result
        return Spent.model_validate(result.usage.model_dump()) if result else Spent()

    def _run_pending(self, workers: Workers, at_once: int) -> Iterator[LineOutcome]:
        """Poll until every line has its outcome, through a short outage of a shared store."""
        last_contact = time.monotonic()
        while self._pending or self._submitted:
            try:
                yield from self._poll(workers, at_once)
                last_contact = time.monotonic()
            except StoreError:
                if not self._store.database.is_shared or time.monotonic() - last_contact > _OUTAGE_SECONDS:
                    raise
            time.sleep(_POLL_SECONDS)

    def _poll(self, workers: Workers, at_once: int) -> Iterator[LineOutcome]:
        """Yield the outcomes of the runs that have ended, and submit others as far as the budget allows."""
        self._store.shared_state.regain(self._lock)
        for run_id in self._ended_runs(workers):
            yield from self._outcomes_of(self._submitted[run_id])
            del self._submitted[run_id]
        # A key stays pending until it has been dealt with, since the store may fail meanwhile.
        if self._budget.reached():
            self._cancel(also_running=self._budget.seconds_left() <= 0)
            while self._pending:
                yield from self._outcomes_of(self._pending[0])
                self._pending.popleft()
        while self._pending and len(self._submitted) < at_once:
            self._submit(self._pending[0], workers)
            self._pending.popleft()
        self._warn_if_no_workers()

    def _ended_runs(self, workers: Workers) -> list[str]:
        def is_going(row: RunRow) -> bool:
            return workers.will_do(row.run_id) if row.status == "interrupted" else row.is_going

        going = {row.run_id for row in self._store.runs_by_id(list(self._submitted)) if is_going(row)}
        return [run_id for run_id in self._submitted if run_id not in going]

    def _submit(self, key: str, workers: Workers) -> None:
        request = self._lines_by_key[key][0].request
        assert request
        if key in self._run_ids:
            self._requeue(self._run_ids[key], request)
        else:
            place = BatchPlace(file=self._file, key=key)
            self._run_ids[key] = self._store.create(request, "queued", door="batch", batch=place).run_id
        workers.submit(self._run_ids[key])
        self._submitted[self._run_ids[key]] = key

    def _requeue(self, run_id: str, request: Request) -> None:
        """Queue an earlier run again, under the budgets of `request`. A run that is still going is only watched."""
        while (status := self._store.find(run_id).status) == "stopping":
            time.sleep(_POLL_SECONDS)
        if status != "running":
            budgets = request.model_dump(include=set(BUDGETS))
            state = self._store.state(run_id)
            state.request, state.door = state.request.replace(**budgets), "batch"
            self._store.mark(run_id, "queued")

    def _outcomes_of(self, key: str) -> list[LineOutcome]:
        lines = self._lines_by_key[key]
        rows, limit = self._store.runs_by_id([self._run_ids.get(key, "")]), self._budget.reached()
        if rows:
            return [outcome_of(self._store, line, rows[0], limit) for line in lines]
        if limit:
            return [not_reached(line, None, limit) for line in lines]
        return [LineOutcome.of(line, status="failed", error="Its run was deleted.") for line in lines]

    def _cancel(self, also_running: bool) -> None:
        """Cancel the runs that are queued, and perhaps those that have begun."""
        for run_id in self._submitted:
            self._store.mark_if(run_id, "queued", "cancelled")
            if also_running:
                self._store.mark_if(run_id, "running", "cancelled")

    def _warn_if_no_workers(self) -> None:
        lacks_workers = (
            self._store.database.is_shared and bool(self._submitted) and not self._store.shared_state.has_workers()
        )
        if lacks_workers and not self._lacked_workers:
            self._say(NO_WORKER)
        self._lacked_workers = lacks_workers
