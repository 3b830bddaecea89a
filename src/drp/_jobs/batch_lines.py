"""The lines of a batch: reading a file of questions, as plain lines or JSON Lines, and what became of each."""

import json
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, Self, cast

from pydantic import TypeAdapter, ValidationError

from drp._api.request import BUDGETS, Options, make_request
from drp._decoding import without_remarks
from drp._errors import UsageError
from drp._llm.budget import LIMIT_FLAGS
from drp._records import Record, Request, Result, Usage, Verdict, digest
from drp._store import RunRow, Store
from drp._store.tables import storable


@dataclass
class QuestionLine:
    number: int
    question: str
    id: Any = None
    request: Request | None = None
    error: str = ""  # why there is no request

    @property
    def key(self) -> str:
        """A digest of the research that the line asks for. It leaves out defaults, so a new field changes no key."""
        assert self.request
        return digest(self.request.model_dump_json(exclude={"report_folder", *BUDGETS}, exclude_defaults=True))


def read_questions(name: str, text: str, options: Options) -> list[QuestionLine]:
    """Return the lines that are not blank. Raises UsageError if a flag, a setting or the whole file is wrong."""
    numbered = enumerate(without_remarks(text).split("\n"), 1)
    lines = [_read_line(number, line.strip(), options) for number, line in numbered if line.strip()]
    if not any(line.request for line in lines):
        make_request("Are the flags and settings sound?", options)
    if not lines:
        raise UsageError(f"{name} holds no question. Write one on each line.")
    return lines


def _read_line(number: int, text: str, options: Options) -> QuestionLine:
    line = QuestionLine(number, text)
    is_json = text.startswith(("{", '["', "[{")) or text in ("[", "]")
    try:
        own_options = _parse_json(line) if is_json else {}
        line.request = make_request(line.question, cast(Options, {**options, **own_options}))
    except (ValueError, OSError) as error:  # UsageError, or a path that no file can have
        line.error = storable(f"Line {number}: {error}")
    return line


def _parse_json(line: QuestionLine) -> dict[str, Any]:
    """Set the question and the id of a line of JSON, and return its options."""
    example = 'as in {"question": "Why do bees swarm?"}'
    try:
        given = json.loads(line.question, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"It is not valid JSON ({getattr(error, 'msg', error)}). Write it {example}.") from None
    if not isinstance(given, dict):
        raise UsageError(f"It is a list. Give each question a line of its own, {example}.")
    line.id, question = given.pop("id", None), given.pop("question", None)
    if not isinstance(question, str):
        raise UsageError(f'It needs a "question" that is text, {example}.')
    line.question = storable(question)
    return {name: _validate_option(name, value) for name, value in given.items() if value is not None}


def _validate_option(name: str, value: Any) -> Any:
    if name not in Options.__annotations__ or name in ("since", "until"):
        return value  # make_request has a better word for those
    kind: Any = str if name == "vault" else Options.__annotations__[name]
    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        raise UsageError(f"{name} is {json.dumps(value)}. {error.errors()[0]['msg']}.") from None


class LineOutcome(Record):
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


def outcome_of(store: Store, line: QuestionLine, row: RunRow, limit: str) -> LineOutcome:
    """Return the outcome of a line whose run has stopped. `limit` is the one that the batch has reached, if any."""
    state = store.state(row.run_id)
    if row.status in ("finished", "waiting") and (result := state.result):
        details = {name: getattr(result, name) for name in ("run_id", "status", "verdict", "answered", "path", "usage")}
        return LineOutcome.of(line, **details, result=result, error=_shortfall(store, result))
    if row.status == "failed":
        return LineOutcome.of(line, run_id=row.run_id, status="failed", error=state.error)
    if limit:
        return not_reached(line, row.run_id, limit)
    status = "cancelled" if row.status == "cancelled" else "failed"
    return LineOutcome.of(line, run_id=row.run_id, status=status, error=f"The run was {row.status}. Its work is kept.")


def not_reached(line: QuestionLine, run_id: str | None, limit: str) -> LineOutcome:
    error = f"The {limit} budget did not reach this question. {_retry_advice(limit)}"
    return LineOutcome.of(line, run_id=run_id, status="not_reached", error=error)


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
