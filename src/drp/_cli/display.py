"""Progress on standard error: a live panel at a terminal, plain lines otherwise."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from drp._cli.console import say, styled_console, usage_line
from drp._text.controls import without_controls

if TYPE_CHECKING:
    from rich.console import Group
    from rich.live import Live

    from drp._records import Event

_ALWAYS_SHOWN = {"assumption", "warning", "failure"}
_SHOWN_WHEN_PIPED = {"started", "index"}
_COLOURS = {"COMPLETE": "green", "PARTIAL": "yellow", "UNCOVERED": "red", "…": "dim"}
_SECONDS_BETWEEN_LINES = 3
_SECONDS_TO_ESTIMATE = 2.5  # longer than a run spends on embedding, which it does not mean to finish
_LARGEST_COUNT = 500_000  # a larger total counts bytes, and is shown as a share


class Display:
    def __init__(self, heading: str = "Starting", shares_terminal: bool = False) -> None:
        """Set `shares_terminal` where results are printed as they come, which a live panel would garble."""
        self.run_id = ""
        self._began = self._last_line = time.monotonic()
        self._layer = heading
        self._usage = ""
        self._task: tuple[str, int, int | None] | None = None  # its label, how much is done, and the total
        self._task_began = self._began, 0  # when, and with how much done
        self._sub_queries: dict[str, str] = {}
        self._coverage: dict[str, str] = {}
        has_terminal = sys.stderr.isatty() and not (shares_terminal and sys.stdout.isatty())
        self._live = self._live_panel() if has_terminal else None

    def _live_panel(self) -> "Live | None":
        from rich.live import Live

        console = styled_console(sys.stderr)
        if console.is_dumb_terminal:
            return None
        return Live(console=console, get_renderable=self._panel, transient=True, redirect_stdout=False)

    def __enter__(self) -> Self:
        from drp._settings import misspelt_variables

        for warning in misspelt_variables():
            self._print(warning)
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.__exit__()
        yield
        if self._live:
            self._live.start()

    def progress(self, label: str, done: int, total: int | None) -> None:
        is_new = not self._task or self._task[0] != label
        if is_new:
            self._task_began = time.monotonic(), done
        self._task = label, done, total
        is_due = done == total or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES
        if not self._live and (is_new or is_due):
            self._print(f"{label}: {_amount(done, total)}{self._time_left(done, total)}" if done and total else label)

    def _time_left(self, done: int, total: int | None) -> str:
        """Return an estimate, once the task has run long enough to show its pace."""
        began, done_before = self._task_began
        elapsed = time.monotonic() - began
        if not total or not done_before < done < total or elapsed < _SECONDS_TO_ESTIMATE:
            return ""
        seconds = elapsed * (total - done) / (done - done_before)
        return f", about {seconds / 60:.0f} min left" if seconds > 90 else f", about {math.ceil(seconds)} s left"

    def show(self, event: "Event") -> None:
        self.run_id = event.run_id
        if event.kind == "progress":
            self.progress(event.message, event.data["done"], event.data["total"])
            return
        self._task = None
        lines = self._update(event)
        if event.kind in _ALWAYS_SHOWN:
            self._print(event.message)
        elif not self._live:
            for line in lines:
                self._print(line)

    def _update(self, event: "Event") -> list[str]:
        """Update the panel with an event, and return the plain lines that say what it changed."""
        if event.kind == "layer":
            self._layer = f"Layer {event.layer} of 8: {event.message}"
            return [self._layer]
        if event.kind == "usage":
            self._usage = usage_line(**event.data["total"])
            return [f"  {self._usage}"]
        if event.kind == "inquiry":
            self._layer = event.message
            return [event.message]
        if event.kind == "inquired":
            self._sub_queries, self._coverage = event.data["sub_queries"], event.data["coverage"]
            return [f"  {event.message}"]
        if event.kind == "plan":
            self._sub_queries = event.data["sub_queries"]
            return [f"  {sub} {text}" for sub, text in self._sub_queries.items()]
        if event.kind == "coverage" and event.data["coverage"] != self._coverage:
            self._coverage = event.data["coverage"]
            return [f"  {event.message}"]
        return [event.message] if event.kind in _SHOWN_WHEN_PIPED else []

    def _print(self, text: str) -> None:
        self._last_line = time.monotonic()
        if self._live:
            self._live.console.print(without_controls(text))
        else:
            say(f"[{self._last_line - self._began:5.1f}s] {text}")

    def _panel(self) -> "Group":
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        rows = Table.grid(padding=(0, 2))
        rows.add_column(width=9)
        for sub, text in self._sub_queries.items():
            coverage = self._coverage.get(sub, "…")
            wording = Text(without_controls(text), no_wrap=True, overflow="ellipsis")
            rows.add_row(Text(coverage, _COLOURS[coverage]), wording)
        elapsed = time.monotonic() - self._began
        heading = Text.assemble((self._layer, "bold"), (f"  {elapsed:.0f} s  {self._usage}", "dim"))
        task = self._task  # read once, since the panel is drawn in another thread than the one that clears it
        if not task:
            return Group(heading, rows)
        label, done, total = task
        caption = Text(f"{without_controls(label)}  {_amount(done, total)}{self._time_left(done, total)}")
        return Group(heading, rows, caption, ProgressBar(total, done, width=40))


def _amount(done: int, total: int | None) -> str:
    if not total:
        return ""
    return f"{done / total:.0%}" if total > _LARGEST_COUNT else f"{done:,} of {total:,}"
