"""Reads a file of questions: one a line, or JSON Lines."""

import json
from collections.abc import Iterator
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
        """Equal for lines that ask for the same research. Without defaults, so that a new field changes no key."""
        assert self.request
        return digest(self.request.model_dump_json(exclude={"report_folder", *BUDGETS}, exclude_defaults=True))


def read_questions(name: str, text: str, options: Options) -> list[QuestionLine]:
    """Raises UsageError for what is wrong with every line: a flag, a setting, or the file as a whole."""
    lines = list(_lines(without_remarks(text), options))
    if not any(line.request for line in lines):
        make_request("Are the flags and settings sound?", options)
    if not lines:
        raise UsageError(f"{name} holds no question. Write one on each line.")
    return lines


def _lines(text: str, options: Options) -> Iterator[QuestionLine]:
    for number, written in enumerate(map(str.strip, text.split("\n")), 1):
        if written:
            line = QuestionLine(number, written)
            try:
                own = _parse(line) if written.startswith(("{", '["', "[{")) or written in ("[", "]") else {}
                line.request = make_request(line.question, cast(Options, {**options, **own}))
            except (ValueError, OSError) as error:  # UsageError, or a path that no file can have
                line.error = storable(f"Line {number}: {error}")
            yield line


def _parse(line: QuestionLine) -> dict[str, Any]:
    """Takes the question and the id from a line of JSON, and returns the options."""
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
    return {name: _checked(name, value) for name, value in given.items() if value is not None}


def _checked(name: str, value: Any) -> Any:
    if name not in Options.__annotations__ or name in ("since", "until"):
        return value  # make_request has a better word for those
    kind: Any = str if name == "vault" else Options.__annotations__[name]
    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        raise UsageError(f"{name} is {json.dumps(value)}. {error.errors()[0]['msg']}.") from None
