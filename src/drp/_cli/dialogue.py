"""A user's replies to a run: the answers to its questions, and the review of its plan."""

import re
from pathlib import Path

from pydantic import ValidationError

from drp._cli.console import prompt, say
from drp._cli.display import Display
from drp._decoding import read_file, without_remarks
from drp._errors import UsageError
from drp._records import MOST_SUB_QUERIES, Plan
from drp._text.words import composed


class Dialogue:
    """Asks at the terminal, and pauses the display meanwhile."""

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
        """Return True to approve the plan, False to decide later, or the edited sub-queries."""
        texts = [sub.text for sub in plan.sub_queries]
        with self._display.paused():
            say("The plan:")
            for number, text in enumerate(texts, 1):
                say(f"  {number}. {text}")
            while True:
                reply = prompt(
                    "Enter approves it. Or: a number to reword or drop that line, a to add one, q to decide later.\n>"
                )
                if reply is None or reply.lower() == "q":
                    return False
                if reply.lower() in ("", "y", "yes"):
                    return True
                edited = _edit(texts, reply.lower())
                if edited and edited != texts:
                    return edited


def _edit(texts: list[str], choice: str) -> list[str]:
    """Return the sub-queries with one added, reworded or dropped; none if the choice is not possible."""
    edited: list[str | None] = [*texts]
    if choice == "a" and len(texts) < MOST_SUB_QUERIES:
        edited.append(prompt("New sub-query:"))
    elif choice.isdecimal() and 1 <= int(choice) <= len(texts):
        edited[int(choice) - 1] = prompt("New wording (nothing drops it):")
    else:
        say(f"A plan has 1 to {MOST_SUB_QUERIES} sub-queries, and this one has {len(texts)}.")
        return []
    return [text for text in edited if text]


def read_plan(path: Path) -> Plan | list[str]:
    """Return the plan in a file: JSON as `drp show RUN plan` prints it, or one sub-query a line."""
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
