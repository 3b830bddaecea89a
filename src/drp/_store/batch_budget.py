"""The limits that the runs of a batch share, in whichever processes they are."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from pydantic import BaseModel

from drp._llm.budget import Spent
from drp._store.store import Store

_CLOSING_SHARE = 0.15  # of the time limit, at its end, in which no run is begun


class _Amount(NamedTuple):
    tokens: int = 0
    cost: float = 0


def _amount(spent: Spent) -> _Amount:
    return _Amount(spent.tokens, spent.cost)


def _total(*amounts: _Amount) -> _Amount:
    return _Amount(sum(amount.tokens for amount in amounts), sum(amount.cost for amount in amounts))


class _Ledger(BaseModel):
    """A batch's entry in the shared state. Its field names are a stored format."""

    limits: tuple[int | None, float | None] = (None, None)  # on tokens, and on cost
    seconds: float | None = None
    began: float = 0  # Unix time
    reached: str = ""  # "token" or "cost", once that limit has refused a call
    spent: dict[str, _Amount] = {}  # by run
    held: dict[str, list[_Amount]] = {}  # by run, for each of its calls that is under way

    def charge(self, run_id: str, *amounts: _Amount) -> None:
        self.spent[run_id] = _total(self.spent.get(run_id, _Amount()), *amounts)

    def seconds_left(self, now: float, share: float = 1) -> float:
        return self.began + (self.seconds or math.inf) * share - now

    def limit_passed_by(self, run_id: str, call: _Amount, share: float) -> str:
        """Return the limit that a run's call would pass, or "" if it fits.

        Like a run on its own, one in a batch keeps a reserve for writing, in proportion to what it has spent.
        """
        held = [_total(*calls) for calls in self.held.values()]
        of_batch = _total(*self.spent.values(), *held, call)
        of_run = _total(self.spent.get(run_id, _Amount()), call)
        for name, limit, committed, own in zip(("token", "cost"), self.limits, of_batch, of_run, strict=True):
            reserve = own * (1 / share - 1)
            if limit and committed + reserve > limit:
                return name
        return ""


class BatchBudget:
    """A batch's budget, as the batch or one of its runs sees it. It is a `Pool` for that run's own budget."""

    def __init__(self, store: Store, batch: str, run_id: str = "") -> None:
        self._shared_state, self._key, self._run_id = store.shared_state, f"purse-1 {batch}", run_id

    def set_limits(self, limits: Mapping[str, Any], spent: Mapping[str, Spent]) -> None:
        """Set the limits. What the runs in `spent` have used counts against them; time counts from now."""
        with self._editing() as (ledger, now):
            new_limits = limits.get("max_tokens"), limits.get("max_cost")
            if new_limits != ledger.limits or ledger.spent.keys() - spent.keys():
                ledger.reached = ""
            ledger.limits, ledger.seconds, ledger.began = new_limits, limits.get("max_seconds"), now
            ledger.spent = {run: max(ledger.spent.get(run, _Amount()), _amount(used)) for run, used in spent.items()}
            ledger.held = {run: calls for run, calls in ledger.held.items() if run in spent}

    def reached(self) -> str:
        """Return the limit that keeps further runs from starting, or "" if there is none."""
        ledger, now = self._read()
        return "time" if ledger.seconds_left(now, 1 - _CLOSING_SHARE) <= 0 else ledger.reached

    def seconds_left(self) -> float:
        ledger, now = self._read()
        return ledger.seconds_left(now)

    def left(self) -> tuple[float, float]:
        ledger, _ = self._read()
        max_tokens, max_cost = ledger.limits
        spent = _total(*ledger.spent.values())
        return (max_tokens or math.inf) - spent.tokens, (max_cost or math.inf) - spent.cost

    def write_off(self, run_id: str) -> None:
        """Count in full the calls that were under way when a run died, since they may have been charged for."""
        with self._editing() as (ledger, _):
            if calls := ledger.held.pop(run_id, []):
                ledger.charge(run_id, *calls)

    def hold(self, at_most: Spent, share: float) -> str | None:
        """Reserve `at_most`. Return "" if done, the limit that it would pass, or None if other calls decide that."""
        with self._editing() as (ledger, _):
            limit = ledger.limit_passed_by(self._run_id, _amount(at_most), share)
            if not limit:
                ledger.held.setdefault(self._run_id, []).append(_amount(at_most))
                return ""
            busy_runs = [run for run, calls in ledger.held.items() if calls]
            if not busy_runs:
                ledger.reached = limit
                return limit
        for run_id in busy_runs:
            if not self._shared_state.is_held(run_id):
                self.write_off(run_id)
        return None

    def settle(self, at_most: Spent, used: Spent) -> None:
        with self._editing() as (ledger, _):
            calls = ledger.held.get(self._run_id, [])
            if _amount(at_most) in calls:  # unless it was written off
                calls.remove(_amount(at_most))
                ledger.charge(self._run_id, _amount(used))

    def _read(self) -> tuple[_Ledger, float]:
        entry, now = self._shared_state.read(self._key)
        return _Ledger(**entry), now

    @contextmanager
    def _editing(self) -> Iterator[tuple[_Ledger, float]]:
        with self._shared_state.edit(self._key) as (entry, now):
            ledger = _Ledger(**entry)
            yield ledger, now
            entry.update(ledger.model_dump(mode="json"))
