"""Prints a run's result: its report, or what it waits for."""

import sys
from typing import TYPE_CHECKING

from drp._cli.console import print_json, say, usage_line

if TYPE_CHECKING:
    from drp._records import Result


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
