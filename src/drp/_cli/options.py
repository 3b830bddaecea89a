"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option

Vault = Annotated[str | None, Option(metavar="DIR", help="Your folder of notes.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Sources = Annotated[str | None, Option(metavar="A,B", help="Any of vault, web, scholar, api_ai, browser_ai.")]
Model = Annotated[str | None, Option(metavar="SPEC", help="extractive, or such as ollama:MODEL or claude-code.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Limit on language models' tokens, in and out.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Limit on what language models cost.")]
MaxSeconds = Annotated[float | None, Option(metavar="N", help="Limit on the time.")]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, a part of it that no other has, or last.")]


def _run_flags(
    vault: Vault = None,
    sources: Sources = None,
    model: Model = None,
    caller: Annotated[str | None, Option(metavar="WHO", help="user, project-agent or tmf.  [default: user]")] = None,
    depth_cap: Annotated[int | None, Option(metavar="N", help="Follow-up rounds, 1 to 10.  [default: 3]")] = None,
    subagent_cap: Annotated[int | None, Option(metavar="N", help="Workers at once, 1 to 10.  [default: 5]")] = None,
    nexus: Annotated[str | None, Option(metavar="NAME", help="A project. Its notes and reports rank first.")] = None,
    nexus_only: Annotated[bool, Option("--nexus-only", help="Search only the project's part of the vault.")] = False,
    tag: Annotated[list[str] | None, Option("--tag", metavar="TAG", help="Search only notes with this tag.")] = None,
    folder: Annotated[list[str] | None, Option(metavar="PATH", help="Search only this folder of the vault.")] = None,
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
) -> None:
    """Declare the flags of every command that starts runs. Only the signature is used."""


def with_run_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the run flags in place of its parameter `options`, which gets those that were given."""
    flags = inspect.signature(_run_flags).parameters

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in flags}
        given = {name: value for name, value in values.items() if value is not None and value is not False}
        if given.pop("no_persist", False):
            given["persist"] = False
        command(options=given, **arguments)

    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        parameters += flags.values() if parameter.name == "options" else [parameter]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
