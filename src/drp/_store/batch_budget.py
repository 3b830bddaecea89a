"""The limits that the runs of a batch share, in whichever processes they are."""

import math
from collections.abc import Mapping
from typing import Any

from drp._llm.budget import Spent
from drp._store.store import Store

_LIMITS = ("token", "cost")
_LAST_SECONDS = 0.15  # share of the time limit in which no run is begun


class BatchBudget:
    """Its note has, for each run, the tokens and cost that are `spent`, and those `held` for calls under way."""

    def __init__(self, store: Store, batch: str, run_id: str = "") -> None:
        self._shared_state, self._key, self._run_id = store.shared_state, f"purse-1 {batch}", run_id

    def fill(self, limits: Mapping[str, Any], spent: Mapping[str, Spent]) -> None:
        """Sets the limits. What the runs in `spent` have used counts against them; time counts from now."""
        with self._shared_state.note(self._key) as (note, now):
            terms, known = [limits.get("max_tokens"), limits.get("max_cost")], note.get("spent", {})
            is_as_before = terms == note.get("limits") and known.keys() <= spent.keys()
            note["reached"] = note["reached"] if is_as_before else ""
            note["limits"], note["began"], note["seconds"] = terms, now, limits.get("max_seconds")
            note["spent"] = {run: max(known.get(run, [0, 0]), _pair(used)) for run, used in spent.items()}
            note["held"] = {run: calls for run, calls in note.get("held", {}).items() if run in spent}

    def reached(self) -> str:
        """The limit that keeps further runs from starting, if any."""
        note, now = self._shared_state.read(self._key)
        return "time" if _seconds_left(note, now, 1 - _LAST_SECONDS) <= 0 else str(note["reached"])

    def seconds_left(self) -> float:
        return _seconds_left(*self._shared_state.read(self._key), 1)

    def left(self) -> tuple[float, float]:
        note, _ = self._shared_state.read(self._key)
        tokens, cost = ((limit or math.inf) - _total(note, n) for n, limit in enumerate(note["limits"]))
        return tokens, cost

    def write_off(self, run_id: str) -> None:
        """The calls that were under way when a run died may have been charged for in full."""
        with self._shared_state.note(self._key) as (note, _):
            for call in note["held"].pop(run_id, []):
                _add(note, run_id, call)

    def hold(self, at_most: Spent, share: float) -> str | None:
        """The limit that the call would pass, "" if it is now covered, or None if that depends on other calls."""
        with self._shared_state.note(self._key) as (note, _):
            busy = [run for run, calls in note["held"].items() if calls]
            if not (lacking := self._lacking(note, _pair(at_most), share)):
                note["held"].setdefault(self._run_id, []).append(_pair(at_most))
                return ""
            if not busy:
                note["reached"] = lacking
                return lacking
        for run_id in busy:
            if not self._shared_state.is_held(run_id):
                self.write_off(run_id)
        return None

    def settle(self, at_most: Spent, used: Spent) -> None:
        with self._shared_state.note(self._key) as (note, _):
            if _pair(at_most) in (calls := note["held"].get(self._run_id, [])):  # unless it was written off
                calls.remove(_pair(at_most))
                _add(note, self._run_id, _pair(used))

    def _lacking(self, note: dict[str, Any], wanted: list[float], share: float) -> str:
        """Like a run on its own, one in a batch keeps a reserve for writing, in proportion to what it has spent."""
        for n, limit in enumerate(note["limits"]):
            held = sum(call[n] for calls in note["held"].values() for call in calls)
            reserve = (note["spent"].get(self._run_id, [0, 0])[n] + wanted[n]) * (1 / share - 1)
            if limit and _total(note, n) + held + wanted[n] + reserve > limit:
                return _LIMITS[n]
        return ""


def _pair(spent: Spent) -> list[float]:
    return [spent.tokens, spent.cost]


def _total(note: dict[str, Any], n: int) -> float:
    return float(sum(pair[n] for pair in note["spent"].values()))


def _add(note: dict[str, Any], run_id: str, pair: list[float]) -> None:
    note["spent"][run_id] = [a + b for a, b in zip(note["spent"].get(run_id, [0, 0]), pair, strict=True)]


def _seconds_left(note: dict[str, Any], now: float, share: float) -> float:
    return float(note["began"] + (note["seconds"] or math.inf) * share - now)
