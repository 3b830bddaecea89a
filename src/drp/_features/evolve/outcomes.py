"""Runs that left their question unanswered, or part of it, and what would help."""

from collections.abc import Callable, Iterator, Sequence

from drp._features.evolve.past import PastRun
from drp._features.evolve.patterns import Proposal
from drp._text.words import counted, listed, shortened

# Given a vault's folder, how many of its passages have no vector.
Unembedded = Callable[[str], int]


def unanswered(runs: Sequence[PastRun], unembedded: Unembedded) -> Iterator[Proposal]:
    """Yield a note for each outcome short of an answer. One run is enough: this is a count, not a pattern."""
    for outcome in ("not answered", "partly answered"):
        if short := [run for run in runs if run.outcome == outcome]:
            yield Proposal(
                kind="unanswered",
                subject=outcome,
                finding=f"{len(short)} of {len(runs)} questions {'was' if len(short) == 1 else 'were'} {outcome}.",
                counts={"runs": len(runs), "runs_short": len(short)},
                runs=[run.id for run in short],
                questions=list(dict.fromkeys(map(_line, short))),
                advice=" ".join(_advice(short, unembedded)),
            )


def _line(run: PastRun) -> str:
    question = f"“{shortened(run.result.question, 120)}”"
    if run.has_failures:
        return f"{question}: a source failed"
    if run.unknown_terms:
        return f"{question}: no source holds {_quoted(run.unknown_terms)}"
    if run.result.answered and run.open_parts not in ([], [run.result.question]):
        return f"{question}: still open on {_quoted(run.open_parts)}"
    if run.result.nearest and not run.result.answered:
        return f"{question}: the nearest source is {run.result.nearest[0].location}"
    return question


def _quoted(texts: Sequence[str]) -> str:
    return listed([f"“{text}”" for text in texts])


def _advice(runs: Sequence[PastRun], unembedded: Unembedded) -> Iterator[str]:
    if any(run.has_failures for run in runs):
        yield "Where a source failed, ask again once it is back."
    sound = [run for run in runs if not run.has_failures]
    for vault in sorted({run.request.vault for run in sound if run.request.vault and "vault" in run.request.sources}):
        if count := unembedded(vault):
            yield (
                f"The index of {vault} has {counted(count, 'passage')} to embed, "
                "and until then finds only the question's own words: run `drp index`."
            )
    if any(run.warns("by keyword alone") for run in sound):
        yield "Search ran without its models; `drp doctor` says why."
    if any(run.unknown_terms for run in sound):
        yield "For a term that no source holds, use the sources' own word, or add a source."
    elif sound:
        yield "Ask again in the sources' own words, or add a source."
    if at_home := sum(run.request.sources == ["vault"] for run in sound):
        yield (
            f"{counted(at_home, 'run')} searched only the vault: --sources vault,web,scholar would look further, "
            "and send the question off this machine."
        )
