"""`drp evolve`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from drp._cli.console import print_json
from drp._cli.options import Json

if TYPE_CHECKING:
    from drp._features.evolve import Proposal, Proposals


def evolve(
    runs: Annotated[
        list[str] | None, Argument(metavar="[RUN]...", help="Three or more.  [default: the latest 20 finished]")
    ] = None,
    json: Json = False,
) -> None:
    """Propose changes of settings from past runs, with the figures. It changes nothing."""
    from drp._api.evolving import evolve

    review = evolve(runs or [])
    if json:
        print_json(review)
    else:
        proposals = [_entry(f"{number}.", proposal) for number, proposal in enumerate(review.proposals, 1)]
        remarks = [_entry("Note:", remark) for remark in review.notes]
        print(_opening(review), *proposals, *remarks, _closing(review), sep="\n\n")


def _opening(review: "Proposals") -> str:
    searches = ", ".join(f"{name} {count}" for name, count in review.searches.items())
    outcomes = ", ".join(f"{count} {name}" for name, count in review.outcomes.items())
    return (
        f"Looked at {len(review.runs)} runs, {review.runs[-1]} to {review.runs[0]}: {outcomes}.\n"
        f"Sub-queries: {review.sub_queries}. Statements: {review.statements}. Searches: {searches}."
    )


def _entry(label: str, found: "Proposal") -> str:
    questions = [f"- {question}" for question in found.questions]
    parts = [f"{label} {found.finding}", *questions, found.advice, f"Runs: {', '.join(found.runs)}"]
    return "\n   ".join([*filter(None, parts), *(f"    {line}" for line in found.lines)])


def _closing(review: "Proposals") -> str:
    from drp._settings import settings_file

    if review.notes and not review.proposals:
        return "No change of settings is proposed."
    if not review.proposals:
        return (
            "All is well: every question was answered, and under the present settings these runs show no pattern "
            "of a failing or idle source, of claims that fail the check or of a tight cap."
        )
    how = f"Nothing was changed. Put the lines that you want at the top of {settings_file()}, in place of old ones."
    return "\n".join([how, *(f"{name} is set and overrides that file: unset it too." for name in review.overridden)])
