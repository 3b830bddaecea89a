"""An outside AI that can be asked a question, and the prompt that it gets."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from drp._llm.budget import Spent
from drp._llm.completion import Completion, Prompt
from drp._records import Query
from drp._sources.context import FetchContext

NOTHING_FOUND = "NOTHING FOUND"
OUTPUT_TOKENS = 8000  # thinking counts too


@dataclass(frozen=True)
class ProviderRequest:
    context: FetchContext
    prompt: Prompt
    seconds: float
    max_cost: float
    stop: threading.Event

    @property
    def message(self) -> str:
        """The whole prompt, as one message and as it is logged."""
        return f"{self.prompt.text}\n\n{self.prompt.instructions}"


class FailedCompletion(Completion):
    """A call that was charged for and brought no answer. It is returned, so that the budget counts it."""

    text: str = ""
    reason: str


@dataclass(frozen=True)
class Provider:
    name: str
    check: Callable[[], object]  # raises UsageError if something that it needs is missing
    ask: Callable[[ProviderRequest], Completion]  # logs its request; raises UsageError, SourceError or ModelError
    # What to hold of the budget for one call, given the most that a call should cost.
    at_most: Callable[[float], Spent] = lambda _: Spent()
    identity: list[str] = field(default_factory=list)  # what decides its answers, beside its name


def prompt_for(query: Query, sites: Sequence[str]) -> Prompt:
    """Return the prompt. It comes from the query and prompt.txt alone, so never from the vault."""
    limits = {
        "It is part of this question:": query.context,
        "Use only these sites:": ", ".join(sites),
        "Use no source older than": query.since,
        "Use no source newer than": query.until,
    }
    lines = [query.text, *(f"{rule} {value}" for rule, value in limits.items() if value and value != query.text)]
    instructions = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8").strip()
    return Prompt(instructions=instructions, text="\n".join(lines), max_output_tokens=OUTPUT_TOKENS)
