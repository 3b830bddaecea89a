"""Asking the person at the terminal."""

import re
import sys
from pathlib import Path

from pydantic import ValidationError

from drp._cli.console import say
from drp._cli.display import Display
from drp._decoding import read_file, without_remarks
from drp._errors import UsageError
from drp._pipeline.planning import MOST_SUB_QUERIES
from drp._records import Plan
from drp._text.words import composed


def at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def prompt(text: str) -> str | None:
    """On standard error, which keeps standard output for results. None at the end of input."""
    print(text, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


class Dialogue:
    def __init__(self, display: Display) -> None:
        self._display = display

    def ask(self, questions: list[str]) -> list[str]:
        answers = [""] * len(questions)
        with self._display.paused():
            say('The question is broad. Press Enter to skip one of these, or type "just go" to skip them all.')
            for number, question in enumerate(questions):
                answer = prompt(f"{question}\n>")
                if answer is None or answer.lower() == "just go":
                    break
                answers[number] = answer
        return answers

    def review(self, plan: Plan) -> list[str] | bool:
        texts = [sub.text for sub in plan.sub_queries]
        with self._display.paused():
            say("\n".join(["The plan:", *(f"  {n}. {text}" for n, text in enumerate(texts, 1))]))
            while True:
                reply = prompt(
                    "Enter approves it. Or: a number to reword or drop that line, a to add one, q to decide later.\n>"
                )
                if reply is None or reply.lower() == "q":
                    return False
                if reply.lower() in ("", "y", "yes"):
                    return True
                if (edited := _edit(texts, reply.lower())) and edited != texts:
                    return edited


def _edit(texts: list[str], choice: str) -> list[str]:
    if choice == "a" and len(texts) < MOST_SUB_QUERIES:
        return list(filter(None, [*texts, prompt("New sub-query:")]))
    if choice.isdecimal() and 1 <= int(choice) <= len(texts):
        wording = prompt("New wording (nothing drops it):")
        return list(filter(None, [*texts[: int(choice) - 1], wording, *texts[int(choice) :]]))
    say(f"A plan has 1 to {MOST_SUB_QUERIES} sub-queries, and this one has {len(texts)}.")
    return []


def read_plan(path: Path) -> Plan | list[str]:
    """JSON as `drp show RUN plan` prints it, or one sub-query a line."""
    text = composed(without_remarks(read_file(path, "The plan")))
    try:
        if re.match(r'\s*(?:{|\[\s*["{])', text):
            return Plan.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise UsageError(
            f"The plan {path} is not valid: {where} {problem['msg']}. Start from `drp show RUN plan`."
        ) from error
    return [re.sub(r"^\s*(?:[-*]|\d+[.)])\s+", "", line) for line in text.splitlines()]
