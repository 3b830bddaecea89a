"""A run's hard limits on tokens, money and time."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
    """By one call, or by many."""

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


class Pool(Protocol):
    """Limits that several runs share."""

    def seconds_left(self) -> float: ...

    def left(self) -> tuple[float, float]:
        """Tokens and cost."""

    def hold(self, at_most: Spent, share: float) -> str | None:
        """The limit that the call would pass, "" if it is now covered, or None if that depends on other calls."""

    def settle(self, at_most: Spent, used: Spent) -> None: ...


class Budget:
    def __init__(self, request: Request, earlier: Iterable[Spent], record: Callable[[str, Spent, Spent], None]) -> None:
        """`earlier` is what the run spent before it was resumed; time counts from now.

        `record` is told who spent what, and the new total.
        """
        self.max_tokens, self.max_cost = request.max_tokens or math.inf, request.max_cost or math.inf
        self.spent, self.reached = Spent.total(earlier), set[str]()
        self._seconds, self._began = request.max_seconds or math.inf, time.monotonic()
        self._record, self._held = record, list[Spent]()
        self._changed = threading.Condition()
        self._pool: Pool | None = None
        self._stop = threading.Event()

    def join(self, pool: Pool, stop: threading.Event) -> None:
        """Holds the run to the pool's limits as well as its own."""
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
        """Makes the call if the most that it can cost fits. Raises BudgetError if it does not."""
        self._hold(at_most, stage)
        used = None
        try:
            with self._pool_share(at_most, stage) as charges:
                completion = call()
                used = Spent(calls=1, cost=completion.cost or 0.0, unpriced_calls=completion.cost is None)
                charges.append(
                    used := used.replace(input_tokens=completion.input_tokens, output_tokens=completion.output_tokens)
                )
        finally:
            with self._changed:
                self._held.remove(at_most)
                self.spent = total = Spent.total([self.spent, used or Spent()])
                self._changed.notify_all()
        self._record(who, used, total)
        return completion

    @contextmanager
    def _pool_share(self, at_most: Spent, stage: Stage) -> Iterator[list[Spent]]:
        """Holds the call's share of the pool, and gives back what is not charged."""
        while self._pool and (limit := self._pool.hold(at_most, _SHARES[stage])) != "":
            if limit:
                raise self._limit_error(limit)
            if self._stop.wait(_POLL_SECONDS):
                raise CancelledError
            self.check_time(stage)
        charges: list[Spent] = []
        try:
            yield charges
        finally:
            if self._pool:
                self._pool.settle(at_most, Spent.total(charges))

    def _hold(self, at_most: Spent, stage: Stage) -> None:
        """Calls under way seldom use all that they hold, so one that does not fit beside them waits for them."""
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
