"""Reads a file of questions: one a line, or JSON Lines."""

import json
from dataclasses import dataclass
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from drp._api.request import BUDGETS, Options, make_request
from drp._decoding import without_remarks
from drp._errors import UsageError
from drp._records import Request, digest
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
