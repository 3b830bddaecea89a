"""Standard output, error and input. Every command imports this, so it imports nothing heavy at the top."""

import json
import os
import sys
from typing import TYPE_CHECKING, Any, TextIO

from drp._text.controls import CONTROL, without_controls

if TYPE_CHECKING:
    from rich.console import Console

    from drp._records import Result

WIDEST = 100  # columns; longer lines are hard to read
WAITING, NO_SOURCE, INTERRUPTED = 3, 4, 130  # exit statuses


class _CleanedStream:
    """A stream that drops the control characters which file names and pages can bring."""

    def __init__(self, stream: TextIO) -> None:
        self.uncleaned = stream

    def write(self, text: str) -> int:
        return self.uncleaned.write(without_controls(text) if isinstance(text, str) else text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.uncleaned, name)


def prepare_streams() -> None:
    """Make standard output and error write UTF-8, without control characters."""
    for name in ("stdout", "stderr"):
        # Python has no stream where the shell has closed it.
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115, PTH123
        stream.reconfigure(encoding="utf-8", errors="replace")
        setattr(sys, name, _CleanedStream(stream))


def styled_console(stream: TextIO) -> "Console":
    """Return a console whose colours reach the terminal. Whoever writes to it cleans the text first."""
    from rich.console import Console

    return Console(file=getattr(stream, "uncleaned", stream), highlight=False, markup=False, emoji=False)


def at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def say(message: str) -> None:
    """Print to standard error, which keeps standard output for results."""
    print(message, file=sys.stderr, flush=True)


def prompt(text: str) -> str | None:
    """Ask on standard error and return the reply, or None at the end of input."""
    print(text, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    text = json.dumps(to_jsonable_python(value), indent=2, ensure_ascii=False)
    print(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))  # escaped, so that a quote stays exact


def usage_line(calls: int, input_tokens: int, output_tokens: int, cost: float, unpriced_calls: int) -> str:
    from drp._text.words import counted

    price = f"${cost:.3f}"
    if unpriced_calls == calls:
        price = "price unknown"
    elif unpriced_calls:
        price = f"at least {price}"
    return f"{counted(calls, 'model call')}, {input_tokens:,} tokens in, {output_tokens:,} out, {price}"


def print_result(result: "Result", as_json: bool) -> None:
    """Print a run's report or what the run waits for, and then its usage, outcome and file."""
    if as_json:
        print_json(result)
    elif result.outcome and sys.stdout.isatty():
        from drp._cli.terminal_report import print_report

        print_report(result)
    elif result.status == "finished":
        print(result.report, end="")
    else:
        _print_waiting(result)
    sys.stdout.flush()
    used = result.usage
    if used.model_calls:
        say(usage_line(used.model_calls, used.input_tokens, used.output_tokens, used.cost, used.unpriced_calls))
    if result.outcome:
        say(f"The question is {result.outcome}.")
    if result.status == "finished" and result.path:
        say(f"Saved: {result.path}")
    elif result.status == "finished":
        say(f"Not saved to a file. To read it again: drp show {result.run_id}")


def _print_waiting(result: "Result") -> None:
    if result.plan:
        print(f"Run {result.run_id} is waiting for a review of its plan:")
        items = [sub.text for sub in result.plan.sub_queries]
        flags = "--approve   (or --plan FILE, a sub-query a line)"
    else:
        print(f"Run {result.run_id} is waiting for answers:")
        items = result.questions
        flags = '--answer "..."   (or --answer "just go")'
    for number, item in enumerate(items, 1):
        print(f"  {number}. {item}")
    print(f"To continue: drp resume {result.run_id} {flags}")
