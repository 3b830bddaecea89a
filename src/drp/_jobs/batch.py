"""Researches many questions. Each has one run, by which a later batch of the same file knows what is left to do."""

import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress

from drp._api.request import BUDGETS, Options
from drp._errors import DrpError, StoreError
from drp._jobs.outcomes import Outcome, is_settled, outcome_of, unreached
from drp._jobs.questions import QuestionLine
from drp._jobs.workers import Workers, workers_for
from drp._llm.budget import Spent
from drp._records import Request, digest
from drp._store import RunRow, Store
from drp._store.batch_budget import BatchBudget
from drp._store.heartbeat import NO_WORKER, has_workers
from drp._store.state import BatchPlace

_AT_ONCE = 3
_POLL_SECONDS = 0.2
_OUTAGE_SECONDS = 120  # for which a database may be away
_MOST_QUEUED = 1000


class Batch:
    def __init__(self, store: Store, file: str, lines: list[QuestionLine], say: Callable[[str], None]) -> None:
        self._store, self._file, self._lines, self._say = store, digest(file), lines, say
        self._lock, self._batch_budget = f"batch-{self._file}", BatchBudget(store, self._file)
        self._alike: dict[str, list[QuestionLine]] = {}  # by key
        for line in lines:
            if line.request:
                self._alike.setdefault(line.key, []).append(line)
        self._runs: dict[str, str] = {}  # ids by key
        self._going: dict[str, str] = {}  # keys by id
        self._due = deque[str]()
        self._is_deserted = False

    def outcomes(self, options: Options, at_once: int | None) -> Generator[Outcome]:
        """One for each line, as they come. Closing this early stops the runs that are going."""
        yield from (Outcome.of(line, status="invalid", error=line.error) for line in self._lines if not line.request)
        if self._store.shared_state.is_held(self._lock):
            self._say("Another drp batch is at work on this file. Waiting for it to end.")
        at_once = at_once or (_MOST_QUEUED if self._store.database.is_shared else _AT_ONCE)
        with (
            self._store.shared_state.lock([self._lock], math.inf),
            closing(workers_for(self._store, "batch", at_once)) as workers,
        ):
            try:
                yield from self._take_stock(options)
                yield from self._see_through(workers, at_once)
            finally:
                with suppress(DrpError):
                    self._stop()

    def _take_stock(self, options: Options) -> Iterator[Outcome]:
        places = self._store.every("batch").items()
        self._runs = {at["key"]: run for run, at in places if at["file"] == self._file and at["key"] in self._alike}
        self._batch_budget.fill(options, {run_id: self._spent(run_id) for run_id in self._runs.values()})
        for key in self._alike:
            if key in self._runs and is_settled(self._store, self._runs[key]):
                yield from self._told(key)
            else:
                self._due.append(key)

    def _spent(self, run_id: str) -> Spent:
        result = self._store.state(run_id).result
        return Spent.model_validate(result.usage.model_dump()) if result else Spent()

    def _see_through(self, workers: Workers, at_once: int) -> Iterator[Outcome]:
        answered = time.monotonic()
        while self._due or self._going:
            try:
                yield from self._advance(workers, at_once)
                answered = time.monotonic()
            except StoreError:
                if not self._store.database.is_shared or time.monotonic() - answered > _OUTAGE_SECONDS:
                    raise
            time.sleep(_POLL_SECONDS)

    def _advance(self, workers: Workers, at_once: int) -> Iterator[Outcome]:
        self._store.shared_state.regain(self._lock)
        for run_id in self._ended(workers):
            yield from self._told(self._going[run_id])
            del self._going[run_id]
        if limit := self._batch_budget.reached():
            self._stop(sparing_the_begun=self._batch_budget.seconds_left() > 0)
        while self._due and (limit or len(self._going) < at_once):
            if limit:
                yield from self._told(self._due[0])
            else:
                self._begin(self._due[0], workers)
            self._due.popleft()
        self._mind_workers()

    def _ended(self, workers: Workers) -> list[str]:
        def is_going(row: RunRow) -> bool:
            return workers.will_do(row.run_id) if row.status == "interrupted" else row.is_going

        going = {row.run_id for row in self._store.among(list(self._going)) if is_going(row)}
        return [run_id for run_id in self._going if run_id not in going]

    def _begin(self, key: str, workers: Workers) -> None:
        request = self._alike[key][0].request
        assert request
        if not (run_id := self._runs.get(key)):
            place = BatchPlace(file=self._file, key=key)
            run_id = self._runs[key] = self._store.create(request, "queued", door="batch", batch=place).run_id
        else:
            self._requeue(run_id, request)
        workers.submit(run_id)
        self._going[run_id] = key

    def _requeue(self, run_id: str, request: Request) -> None:
        """Under the budgets of `request`. A run that is still going is only watched."""
        while (status := self._store.find(run_id).status) == "stopping":
            time.sleep(_POLL_SECONDS)
        if status != "running":
            budgets = request.model_dump(include=set(BUDGETS))
            state = self._store.state(run_id)
            state.request, state.door = state.request.replace(**budgets), "batch"
            self._store.mark(run_id, "queued")

    def _told(self, key: str) -> list[Outcome]:
        rows, limit = self._store.among([self._runs.get(key, "")]), self._batch_budget.reached()
        if rows:
            return [outcome_of(self._store, line, rows[0], limit) for line in self._alike[key]]
        if limit:
            return [unreached(line, None, limit) for line in self._alike[key]]
        return [Outcome.of(line, status="failed", error="Its run was deleted.") for line in self._alike[key]]

    def _stop(self, sparing_the_begun: bool = False) -> None:
        for run_id in self._going:
            self._store.move(run_id, "queued", "cancelled")
            if not sparing_the_begun:
                self._store.move(run_id, "running", "cancelled")

    def _mind_workers(self) -> None:
        is_deserted = self._store.database.is_shared and bool(self._going) and not has_workers(self._store)
        if is_deserted and not self._is_deserted:
            self._say(NO_WORKER)
        self._is_deserted = is_deserted
