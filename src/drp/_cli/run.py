"""`drp run`, and the other commands that follow one run to its end: `resume`, `ask`, `refresh` and `map`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from drp._cli.console import INTERRUPTED, NO_SOURCE, WAITING, at_terminal, say
from drp._cli.display import Display
from drp._cli.options import Json, MaxCost, MaxSeconds, MaxTokens, RunId, with_run_flags
from drp._cli.results import print_result

if TYPE_CHECKING:
    from drp._api.request import Options
    from drp._api.running import Callbacks
    from drp._records import Result


@with_run_flags
def run(
    question: Annotated[str, Argument(help="What you want to know, in quotes.")], options: "Options", json: Json = False
) -> None:
    """Research a question and write a cited report."""
    from drp._api.running import start

    _run_and_print(lambda callbacks: start(question, options, callbacks), json)


def resume(
    run_id: RunId,
    answer: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Answer the run's questions; may be repeated.")
    ] = None,
    approve: Annotated[bool, Option("--approve", help="Approve the plan.")] = False,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="Go on with this plan: a sub-query a line, or JSON.")
    ] = None,
    vault: Annotated[Path | None, Option(metavar="DIR", help="Where the run's vault is now, if it has moved.")] = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    max_seconds: MaxSeconds = None,
    json: Json = False,
) -> None:
    """Continue a run that was interrupted, is waiting or ran out of budget, repeating no finished step."""
    from drp._api import running
    from drp._cli.dialogue import read_plan

    edited = read_plan(plan) if plan else None
    if vault:
        running.move_vault(run_id, vault)
    budgets = {"max_tokens": max_tokens, "max_cost": max_cost, "max_seconds": max_seconds}
    _run_and_print(lambda callbacks: running.resume(run_id, answer or [], approve, edited, budgets, callbacks), json)


@with_run_flags
def ask(
    run_id: RunId,
    question: Annotated[str, Argument(help="What more you want to know, in quotes.")],
    options: "Options",
    json: Json = False,
) -> None:
    """Ask a further question, starting from a run's stored evidence. Flags that are left out stay as they were."""
    from drp._api import followups

    _run_and_print(lambda callbacks: followups.ask(run_id, question, options, callbacks), json)


@with_run_flags
def refresh(run_id: RunId, options: "Options", json: Json = False) -> None:
    """Read a run's sources again, look for newer ones, and report what holds, what is lost and what is new."""
    from drp._api import followups

    _run_and_print(lambda callbacks: followups.refresh(run_id, options, callbacks), json)


@with_run_flags
def map_topic(
    topic: Annotated[str, Argument(help="A field that is new to you, in a few words.")],
    options: "Options",
    json: Json = False,
) -> None:
    """Map a field: its concepts, rival schools and open questions, and what to learn first. Budgets cover it all."""
    from drp._api.request import map_request
    from drp._api.running import begin

    _run_and_print(lambda callbacks: begin(map_request(topic, options), callbacks), json)


def _run_and_print(work: Callable[["Callbacks"], "Result"], as_json: bool) -> None:
    """Do a run with its progress on display, print the result, and exit with the status that fits."""
    from drp._api.running import Callbacks
    from drp._cli.dialogue import Dialogue

    with Display() as display:
        callbacks = Callbacks(display.show)
        if at_terminal():
            dialogue = Dialogue(display)
            callbacks.on_questions, callbacks.on_plan = dialogue.ask, dialogue.review
        try:
            result = work(callbacks)
        except KeyboardInterrupt:
            say("Interrupted." + (f" To continue: drp resume {display.run_id}" if display.run_id else ""))
            raise Exit(INTERRUPTED) from None
    print_result(result, as_json)
    if result.status == "waiting":
        raise Exit(WAITING)
    is_blocked = result.verdict == "BLOCKED" and not result.answered
    if is_blocked or all(record.failed == record.asked for record in result.diagnostics.values()):
        reasons = "; ".join(error for record in result.diagnostics.values() for error in record.errors)
        say(f"No source could be consulted ({reasons}). Once that is mended: drp resume {result.run_id}")
        raise Exit(NO_SOURCE)
