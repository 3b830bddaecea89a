"""`drp run` and `drp resume`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from drp._cli.options import Json, MaxCost, MaxSeconds, MaxTokens, Model, RunId, Sources, Vault

if TYPE_CHECKING:
    from drp._api.running import Callbacks
    from drp._records import Result

WAITING, NO_SOURCE, INTERRUPTED = 3, 4, 130


def run(
    question: Annotated[str, Argument(help="What you want to know, in quotes.")],
    vault: Vault = None,
    sources: Sources = None,
    model: Model = None,
    caller: Annotated[str, Option(metavar="WHO", help="user, project-agent or tmf.")] = "user",
    depth_cap: Annotated[int | None, Option(metavar="N", help="Follow-up rounds, 1 to 10.  [default: 3]")] = None,
    subagent_cap: Annotated[int | None, Option(metavar="N", help="Workers at once, 1 to 10.  [default: 5]")] = None,
    nexus: Annotated[str | None, Option(metavar="NAME", help="A project for the report's frontmatter.")] = None,
    site: Annotated[list[str] | None, Option(metavar="HOST", help="Keep only these outside hosts.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Leave out sources dated earlier.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Leave out sources dated later.")] = None,
    max_words: Annotated[int | None, Option(metavar="N", help="Cap on the findings.  [default: 1500]")] = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    max_seconds: MaxSeconds = None,
    fact_check: Annotated[bool, Option("--fact-check", help="Also search for counter-evidence.")] = False,
    no_persist: Annotated[bool, Option("--no-persist", help="Do not save the report in the vault.")] = False,
    review_plan: Annotated[bool, Option("--review-plan", help="Approve or edit the plan first.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Ask nothing; record assumptions instead.")] = False,
    json: Json = False,
) -> None:
    """Research a question and write a cited report."""
    from drp._api.request import Options
    from drp._api.running import start

    options = Options(
        vault=vault,
        sources=sources,
        model=model,
        caller=caller,
        depth_cap=depth_cap,
        subagent_cap=subagent_cap,
        nexus=nexus,
        site=site,
        since=since,
        until=until,
        max_words=max_words,
        max_tokens=max_tokens,
        max_cost=max_cost,
        max_seconds=max_seconds,
        fact_check=fact_check,
        persist=not no_persist,
        review_plan=review_plan,
        yes=yes,
    )
    _attend(lambda callbacks: start(question, options, callbacks), json)


def resume(
    run_id: RunId,
    answer: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Answer the run's questions; may be repeated.")
    ] = None,
    approve: Annotated[bool, Option("--approve", help="Approve the plan.")] = False,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="Go on with this plan: a sub-query a line, or JSON.")
    ] = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    max_seconds: MaxSeconds = None,
    json: Json = False,
) -> None:
    """Continue a run that was interrupted, is waiting or ran out of budget, repeating no finished step."""
    from drp._api import running
    from drp._cli.dialogue import read_plan

    edited = read_plan(plan) if plan else None
    budgets = {"max_tokens": max_tokens, "max_cost": max_cost, "max_seconds": max_seconds}
    _attend(lambda callbacks: running.resume(run_id, answer or [], approve, edited, budgets, callbacks), json)


def _attend(work: Callable[["Callbacks"], "Result"], as_json: bool) -> None:
    from drp._api.running import Callbacks
    from drp._cli.dialogue import Dialogue, at_terminal
    from drp._cli.display import Display
    from drp._cli.output import print_result, say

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
    if all(record.failed == record.asked for record in result.diagnostics.values()):
        reasons = "; ".join(error for record in result.diagnostics.values() for error in record.errors)
        say(f"No source could be consulted ({reasons}). Once that is mended: drp resume {result.run_id}")
        raise Exit(NO_SOURCE)
