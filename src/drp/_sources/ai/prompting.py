"""What an outside AI is told. It comes from the query and prompt.txt alone, so never from the vault."""

from collections.abc import Sequence
from importlib.resources import files

from drp._llm.completion import Prompt
from drp._records import Query

NOTHING_FOUND = "NOTHING FOUND"
OUTPUT_TOKENS = 8000  # thinking counts too


def prompt_for(query: Query, sites: Sequence[str]) -> Prompt:
    limits = {
        "It is part of this question:": query.context,
        "Use only these sites:": ", ".join(sites),
        "Use no source older than": query.since,
        "Use no source newer than": query.until,
    }
    lines = [query.text, *(f"{rule} {value}" for rule, value in limits.items() if value and value != query.text)]
    instructions = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8").strip()
    return Prompt(instructions=instructions, text="\n".join(lines), max_output_tokens=OUTPUT_TOKENS)
