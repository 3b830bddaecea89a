"""The forms in which a model replies, and how a reply is read. A form's name and fields are sent to the model."""

import re
from itertools import chain
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, field_validator

from drp._decoding import well_formed

R = TypeVar("R", bound="ModelReply")

_THINKING = re.compile(r"<(think|thinking|reasoning|thought)>.*?(?:</\1>|\Z)|\A.*?</think>", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"```(?:json)?\s*(\{.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
# A model can get stuck repeating itself until it is cut off, and repairing that takes the square of its length.
_LOOP = re.compile(r"(.{1,100}?)\1{30,}+", re.DOTALL)
_LONGEST = 200_000  # characters


class ModelReply(BaseModel):
    """A form of reply. A field that is missing or malformed takes its default, so one slip does not cost all."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _leniently(cls, value: Any, validate: ValidatorFunctionWrapHandler, info: Any) -> Any:
        default = cls.model_fields[info.field_name].get_default(call_default_factory=True)
        value = _well_formed(value)
        if isinstance(default, list):
            items = value if isinstance(value, list) else [value]
            return list(chain.from_iterable(_valid(validate, item) for item in items))
        try:
            return validate(value)
        except ValidationError:
            return default


def _well_formed(value: Any) -> Any:
    if isinstance(value, list):
        return [well_formed(item) if isinstance(item, str) else item for item in value]
    return well_formed(value) if isinstance(value, str) else value


def _valid(validate: ValidatorFunctionWrapHandler, item: Any) -> list[Any]:
    """Return a list of the item, as it is or in a near form; an empty list if neither is valid."""
    for form in (item, str(item) if isinstance(item, int) else [item]):
        try:
            return list(validate([form]))
        except ValidationError:
            continue
    return []


class Doubt(ModelReply):
    question: str = ""
    assumption: str = ""


class Clarifying(ModelReply):
    is_vague: bool = False
    doubts: list[Doubt] = []


class PlanPart(ModelReply):
    question: str = ""
    search: str = ""
    must_cover: list[str] = []
    sources_needed: int = 1
    where: list[str] = []


class Planning(ModelReply):
    language: str = ""
    perspectives: list[str] = []
    parts: list[PlanPart] = []
    title: str = ""
    claim_in_doubt: str = ""


class PlanReview(ModelReply):
    beside_the_point: list[int] = []
    missing: list[PlanPart] = []


class KeptPassage(ModelReply):
    id: str = ""
    points: list[int] = []


class Researching(ModelReply):
    keep: list[KeptPassage] = []
    read: list[str] = []
    search: list[str] = []
    nothing_answers: bool = False


class Writing(ModelReply):
    report: str = ""


class CaseRuling(ModelReply):
    number: int = 0
    deciding_words: str = ""
    keeps_cause: bool = True
    keeps_scope: bool = True
    keeps_hedge: bool = True
    keeps_condition: bool = True
    keeps_row: bool = True
    is_supported: bool = False


class Rulings(ModelReply):
    rulings: list[CaseRuling] = []


class Wording(ModelReply):
    number: int = 0
    text: str = ""


class Wordings(ModelReply):
    sentences: list[Wording] = []


class Edit(ModelReply):
    sentence: str = ""
    replacement: str = ""


class ReportReview(ModelReply):
    edits: list[Edit] = []
    answers_the_question: bool = True
    scope: int = 5
    usefulness: int = 5


class Charting(ModelReply):
    concepts: list[str] = []
    schools: list[str] = []
    neighbours: list[str] = []
    questions: list[str] = []


def read_reply(text: str, form: type[R]) -> R | None:
    """Parse a reply, through thinking tags, fences, chatter and broken JSON. None if it has no field of the form."""
    from json_repair import repair_json

    text = well_formed(text[:_LONGEST]).strip()
    if not text.startswith("{"):
        text = _THINKING.sub("", text)
    if not text.startswith("{") and (fenced := _FENCE.search(text)):
        text = fenced[1]
    text = _LOOP.sub(r"\1\1\1", text[max(0, text.find("{")) :])
    try:
        found = repair_json(text, return_objects=True)
    except (ValueError, RecursionError):
        return None
    values = found if isinstance(found, list) else [found]
    for value in values:
        if isinstance(value, dict) and value.keys() & form.model_fields.keys():
            return form.model_validate(value)
    return None


def schema_of(form: type[ModelReply]) -> dict[str, Any]:
    """Return a JSON schema that every vendor takes: no references or defaults, and every field required."""
    whole = form.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if node["type"] == "object":
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        if "items" in node:
            return {"type": node["type"], "items": strict(node["items"])}
        return {"type": node["type"]}

    return {"title": form.__name__, **strict(whole)}
