"""A run's hard limits on tokens, money and time."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import Literal, Protocol

from drp._errors import BudgetError, CancelledError
from drp._llm.completion import Completion
from drp._records import Record, Request

# The share of each limit that a stage may reach. What research leaves is the reserve for writing.
Stage = Literal["research", "writing"]
_SHARES: dict[Stage, float] = {"research": 0.6, "writing": 1.0}
LIMIT_FLAGS = {"token": "--max-tokens", "cost": "--max-cost", "time": "--max-seconds"}
_LAST_SECONDS = 0.15  # share of the time limit that is kept for checking and saving the report
_POLL_SECONDS = 0.1


class Spent(Record):
    """The tokens and money that one call, or many, used."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    unpriced_calls: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @classmethod
    def total(cls, parts: Iterable["Spent"]) -> "Spent":
        rows = [part.model_dump() for part in parts]
        return cls(**{name: sum(row[name] for row in rows) for name in cls.model_fields})


class SharedBudget(Protocol):
    """Limits that several runs share."""

    def seconds_left(self) -> float: ...

    def left(self) -> tuple[float, float]:
        """Return the tokens and the cost that are left."""

    def hold(self, at_most: Spent, share: float) -> str | None:
        """Reserve `at_most`. Return "" if done, the limit that it would pass, or None to be asked again."""

    def settle(self, at_most: Spent, used: Spent) -> None: ...


class Budget:
    """Holds a run to its limits, by reserving the most that each call can cost before it is made.

    `earlier` is what the run spent before it was resumed; time counts from now. `record` is told who spent what,
    and the new total.
    """

    def __init__(self, request: Request, earlier: Iterable[Spent], record: Callable[[str, Spent, Spent], None]) -> None:
        self.max_tokens, self.max_cost = request.max_tokens or math.inf, request.max_cost or math.inf
        self.spent, self.reached = Spent.total(earlier), set[str]()
        self._seconds, self._began = request.max_seconds or math.inf, time.monotonic()
        self._record, self._held = record, list[Spent]()
        self._changed = threading.Condition()
        self._pool: SharedBudget | None = None
        self._stop = threading.Event()

    def join(self, pool: SharedBudget, stop: threading.Event) -> None:
        """Hold the run to the pool's limits as well as its own."""
        self._pool, self._stop = pool, stop
        self._seconds = min(self._seconds, time.monotonic() - self._began + pool.seconds_left())

    def seconds_left(self, stage: Stage = "research") -> float:
        return self._seconds * min(_SHARES[stage], 1 - _LAST_SECONDS) - (time.monotonic() - self._began)

    @property
    def is_spent(self) -> bool:
        """Whether research has met a limit."""
        if self.seconds_left() <= 0:
            self.reached.add("time")
        return bool(self.reached)

    def tokens_left(self, stage: Stage) -> float:
        return min(self.max_tokens * _SHARES[stage] - self.spent.tokens, self._pool_left()[0])

    def cost_left(self, stage: Stage) -> float:
        return min(self.max_cost * _SHARES[stage] - self.spent.cost, self._pool_left()[1])

    def _pool_left(self) -> tuple[float, float]:
        return self._pool.left() if self._pool else (math.inf, math.inf)

    def check_time(self, stage: Stage = "research") -> None:
        if self.seconds_left(stage) <= 0:
            raise self._limit_error("time")

    def spend(self, who: str, at_most: Spent, call: Callable[[], Completion], stage: Stage = "research") -> Completion:
        """Make the call if the most that it can cost fits. Raises BudgetError if it does not."""
        self._hold(at_most, stage)
        used = Spent()
        try:
            self._hold_in_pool(at_most, stage)
            try:
                completion = call()
                tokens = completion.model_dump(include={"input_tokens", "output_tokens"})
                used = Spent(calls=1, cost=completion.cost or 0, unpriced_calls=int(completion.cost is None), **tokens)
            finally:
                if self._pool:
                    self._pool.settle(at_most, used)
        finally:
            with self._changed:
                self._held.remove(at_most)
                self.spent = total = Spent.total([self.spent, used])
                self._changed.notify_all()
        self._record(who, used, total)
        return completion

    def _hold_in_pool(self, at_most: Spent, stage: Stage) -> None:
        """Reserve the call's share of the pool, and wait while that depends on the calls of other runs."""
        while self._pool:
            limit = self._pool.hold(at_most, _SHARES[stage])
            if limit == "":
                return
            if limit:
                raise self._limit_error(limit)
            if self._stop.wait(_POLL_SECONDS):
                raise CancelledError
            self.check_time(stage)

    def _hold(self, at_most: Spent, stage: Stage) -> None:
        """Reserve the call's share. If it does not fit, wait for the calls under way, which seldom use all theirs."""
        with self._changed:
            while True:
                self.check_time(stage)
                wanted = Spent.total([self.spent, *self._held, at_most])
                lacks_tokens = wanted.tokens > self.max_tokens * _SHARES[stage]
                if not lacks_tokens and wanted.cost <= self.max_cost * _SHARES[stage]:
                    self._held.append(at_most)
                    return
                if not self._held:
                    raise self._limit_error("token" if lacks_tokens else "cost")
                self._changed.wait()

    def _limit_error(self, limit: str) -> BudgetError:
        self.reached.add(limit)
        return BudgetError(f"the {limit} budget was reached")
