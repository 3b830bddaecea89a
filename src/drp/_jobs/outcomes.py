"""What became of a line of a batch."""

from itertools import chain
from typing import Any, Literal, Self

from drp._jobs.questions import QuestionLine
from drp._llm.budget import LIMIT_FLAGS
from drp._records import Record, Result, Usage, Verdict
from drp._store import RunRow, Store


class Outcome(Record):
    """A line of the output of `drp batch`."""

    schema_version: int = 1
    line: int
    id: Any
    question: str
    run_id: str | None = None
    status: Literal["finished", "waiting", "failed", "cancelled", "not_reached", "invalid"]
    verdict: Verdict | None = None
    answered: bool = False
    path: str | None = None
    error: str | None = None
    usage: Usage | None = None
    result: Result | None = None

    @classmethod
    def of(cls, line: QuestionLine, **details: Any) -> Self:
        return cls(line=line.number, id=line.id, question=line.question, **details)

    @property
    def has_failed(self) -> bool:
        return self.status not in ("finished", "waiting") or self.verdict == "BLOCKED"


def is_settled(store: Store, run_id: str) -> bool:
    """Return whether another try would change nothing."""
    row = store.find(run_id)
    is_whole = row.verdict != "BLOCKED" and not store.state(run_id).limits_reached
    return row.status == "waiting" or (row.status == "finished" and is_whole)


def outcome_of(store: Store, line: QuestionLine, row: RunRow, limit: str) -> Outcome:
    """Return the outcome of a line whose run has stopped. `limit` is the one that the batch has reached, if any."""
    state = store.state(row.run_id)
    if row.status in ("finished", "waiting") and (result := state.result):
        details = {name: getattr(result, name) for name in ("run_id", "status", "verdict", "answered", "path", "usage")}
        return Outcome.of(line, **details, result=result, error=_shortfall(store, result))
    if row.status == "failed":
        return Outcome.of(line, run_id=row.run_id, status="failed", error=state.error)
    if limit:
        return not_reached(line, row.run_id, limit)
    status = "cancelled" if row.status == "cancelled" else "failed"
    return Outcome.of(line, run_id=row.run_id, status=status, error=f"The run was {row.status}. Its work is kept.")


def not_reached(line: QuestionLine, run_id: str | None, limit: str) -> Outcome:
    error = f"The {limit} budget did not reach this question. {_retry_advice(limit)}"
    return Outcome.of(line, run_id=run_id, status="not_reached", error=error)


def _retry_advice(limit: str) -> str:
    return f"Run the batch again with a higher {LIMIT_FLAGS[limit]}."


def _shortfall(store: Store, result: Result) -> str | None:
    """Return why a run that has ended is worth another try, if it is."""
    if limits := store.state(result.run_id).limits_reached:
        return f"The {limits[0]} budget cut the work short. {_retry_advice(limits[0])}"
    if result.verdict == "BLOCKED":
        errors = "; ".join(chain.from_iterable(source.errors for source in result.diagnostics.values()))
        reasons = f" ({errors})" if errors else ""
        return f"The research was blocked{reasons}. Running the batch again tries once more."
    return None
