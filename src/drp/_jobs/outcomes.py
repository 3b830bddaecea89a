"""What became of a line of a batch."""

from typing import Any, Literal, Self

from drp._jobs.questions import QuestionLine
from drp._llm.budget import LIMIT_FLAGS
from drp._records import Record, Result, Usage, Verdict
from drp._store import RunRow, Store


class Outcome(Record):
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
    """Whether another try would change nothing."""
    row = store.find(run_id)
    is_whole = row.verdict != "BLOCKED" and not store.state(run_id).limits_reached
    return row.status == "waiting" or (row.status == "finished" and is_whole)


def outcome_of(store: Store, line: QuestionLine, row: RunRow, limit: str) -> Outcome:
    """`limit` is the one that the batch has reached, if any."""
    state = store.state(row.run_id)
    if row.status in ("finished", "waiting") and (result := state.result):
        details = {name: getattr(result, name) for name in ("run_id", "status", "verdict", "answered", "path", "usage")}
        return Outcome.of(line, **details, result=result, error=_flaw(store, result))
    if row.status == "failed":
        return Outcome.of(line, run_id=row.run_id, status="failed", error=state.error)
    if limit:
        return unreached(line, row.run_id, limit)
    status = "cancelled" if row.status == "cancelled" else "failed"
    return Outcome.of(line, run_id=row.run_id, status=status, error=f"The run was {row.status}. Its work is kept.")


def unreached(line: QuestionLine, run_id: str | None, limit: str) -> Outcome:
    error = f"The {limit} budget did not reach this question. {_go_on(limit)}"
    return Outcome.of(line, run_id=run_id, status="not_reached", error=error)


def _go_on(limit: str) -> str:
    return f"Run the batch again with a higher {LIMIT_FLAGS[limit]}."


def _flaw(store: Store, result: Result) -> str | None:
    if limits := store.state(result.run_id).limits_reached:
        return f"The {limits[0]} budget cut the work short. {_go_on(limits[0])}"
    if result.verdict == "BLOCKED":
        reasons = "; ".join(error for record in result.diagnostics.values() for error in record.errors)
        return f"The research was blocked{f' ({reasons})' if reasons else ''}. Running the batch again tries once more."
    return None
