"""One call to a language model, and what came back."""

from typing import Any

from drp._records import Record


class Prompt(Record):
    instructions: str
    text: str
    reply_schema: dict[str, Any] | None = None  # JSON Schema, in the strict form: all fields required, no others
    max_output_tokens: int = 4000


class Completion(Record):
    text: str
    urls: list[str] = []  # what a web search retrieved or the answer cited
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # US dollars, where the vendor says or the price is known
    is_cut_off: bool = False
