"""The forms in which a model replies, and how a reply is read."""

import re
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
    """A field that is missing or malformed takes its default, so one slip does not cost the whole reply."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _leniently(cls, value: Any, validate: ValidatorFunctionWrapHandler, info: Any) -> Any:
        default = cls.model_fields[info.field_name].get_default(call_default_factory=True)
        value = _well_formed(value)
        if isinstance(default, list):
            return [item for each in (value if isinstance(value, list) else [value]) for item in _valid(validate, each)]
        try:
            return validate(value)
        except ValidationError:
            return default


def _well_formed(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    mended = [well_formed(item) if isinstance(item, str) else item for item in items]
    return mended if isinstance(value, list) else mended[0]


def _valid(validate: ValidatorFunctionWrapHandler, item: Any) -> list[Any]:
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


class Kept(ModelReply):
    id: str = ""
    points: list[int] = []


class Researching(ModelReply):
    keep: list[Kept] = []
    read: list[str] = []
    search: list[str] = []
    nothing_answers: bool = False


class Writing(ModelReply):
    report: str = ""


class Verdict(ModelReply):
    number: int = 0
    deciding_words: str = ""
    keeps_cause: bool = True
    keeps_scope: bool = True
    keeps_hedge: bool = True
    keeps_condition: bool = True
    keeps_row: bool = True
    is_supported: bool = False


class Rulings(ModelReply):
    rulings: list[Verdict] = []


class Translation(ModelReply):
    number: int = 0
    text: str = ""


class Translations(ModelReply):
    sentences: list[Translation] = []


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
    """Through thinking tags, fences, chatter and broken JSON. None if it holds no field of the form."""
    from json_repair import repair_json

    text = well_formed(text[:_LONGEST]).strip()
    text = text if text.startswith("{") else _THINKING.sub("", text)
    text = fenced[1] if not text.startswith("{") and (fenced := _FENCE.search(text)) else text
    text = _LOOP.sub(r"\1\1\1", text[max(0, text.find("{")) :])
    try:
        found = repair_json(text, return_objects=True)
    except (ValueError, RecursionError):
        return None
    objects = [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, dict)]
    return next((form.model_validate(each) for each in objects if each.keys() & form.model_fields.keys()), None)


def schema_of(form: type[ModelReply]) -> dict[str, Any]:
    """In the strict form that every vendor takes: no references or defaults, and every field required."""
    whole = form.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if node["type"] == "object":
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        return {"type": node["type"]} | ({"items": strict(node["items"])} if "items" in node else {})

    return {"title": form.__name__, **strict(whole)}
