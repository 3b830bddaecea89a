"""Standard output, error and input. Every command imports this, so it imports nothing heavy at the top."""

import json
import os
import sys
from typing import TYPE_CHECKING, Any, Literal, TextIO

from drp._text.controls import CONTROL, without_controls

if TYPE_CHECKING:
    from rich.console import Console


WIDEST = 100  # columns; longer lines are hard to read
WAITING, NO_SOURCE, INTERRUPTED = 3, 4, 130  # exit statuses

DoctorLine = tuple[Literal["ok", "note", "problem"], str, str]  # the level, the subject and the detail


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
