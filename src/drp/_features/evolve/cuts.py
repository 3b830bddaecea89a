"""Caps and budgets that keep cutting the work short."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from drp._features.evolve.past import PastRun
from drp._features.evolve.proposals import Edits, Proposal, pattern
from drp._text.words import word_count


@dataclass(frozen=True)
class _Cap:
    effect: str
    was_met: Callable[[PastRun], bool]
    raised: Callable[[float], float] = lambda value: 2 * value


def _lacked_words(run: PastRun) -> bool:
    """The gate cuts what is too long, but a writer that keeps to the cap just leaves evidence out."""
    if any("word limit" in correction.reason for correction in run.corrections):
        return True
    cited = {quote for claim in run.result.claims for quote in claim.citations}
    unused = [
        word_count(found.quote)
        for found in (finding.quote for finding in run.evidence)
        if not any(
            found.source == quote.source and found.start < quote.end and quote.start < found.end for quote in cited
        )
    ]
    used = sum(word_count(quote.quote) for quote in cited)
    return bool(cited and unused) and used + median(unused) > run.request.max_words


def _budget(name: str) -> _Cap:
    return _Cap("cut the work short", lambda run: run.warns(f"The {name} budget cut the work short"))


_CAPS = {
    "depth_cap": _Cap(
        "stopped a search that was still making progress",
        lambda run: run.warns("The search stopped at the cap"),
        lambda rounds: min(10, rounds + 2),
    ),
    "max_words": _Cap("kept evidence out of the report", _lacked_words, lambda words: min(100_000, 2 * words)),
    "max_tokens": _budget("token"),
    "max_cost": _budget("cost"),
    "max_seconds": _budget("time"),
}


def tight_caps(runs: Sequence[PastRun], changes: Edits) -> Iterator[Proposal]:
    """A run under a lower cap than today's says nothing about today's."""
    for name, cap in _CAPS.items():
        if (now := getattr(changes.settings, name)) is None:
            continue
        limits = {run.id: limit for run in runs if (limit := getattr(run.request, name) or 0) >= now}
        showing = pattern({run.id: cap.was_met(run) for run in runs if run.id in limits})
        if showing and (raised := cap.raised(min(limits[run] for run in showing))) > now:
            yield Proposal(
                kind="cap",
                subject=name,
                finding=f"The limit {name}, now {now:,}, {cap.effect} in {len(showing)} of {len(limits)} runs.",
                counts={"runs_capped": len(limits), "runs_cut": len(showing)},
                runs=showing,
                settings=changes.set(name, raised),
            )


_TOO_MANY = 1 / 3
# How the corrections log gives a fault of the writer's, as against a cut for length or scope.
_FAULTS = (
    "its source ",
    "it cites ",
    "it is an inference ",
    "it rested on ",
    "it did not follow",
    "the first wording ",
    "a heading ",
)


def poor_writer(runs: Sequence[PastRun], changes: Edits) -> Iterator[Proposal]:
    model = changes.models.get("write")
    tallies = {run.id: _tally(run) for run in runs if model and run.request.models.get("write") == model}
    tallies = {run: tally for run, tally in tallies.items() if tally[1]}
    if model and (showing := pattern({run: bad > _TOO_MANY * total for run, (bad, total) in tallies.items()})):
        rejected, written = map(sum, zip(*tallies.values(), strict=True))
        yield Proposal(
            kind="rejected",
            subject=model,
            finding=f"The check rejected {rejected} of the {written} sentences that {model} wrote "
            f"in {len(tallies)} runs.",
            counts={"runs_written": len(tallies), "sentences": written, "rejected": rejected},
            runs=showing,
            advice="The extractive reasoner quotes instead; a stronger model would do too.",
            settings=changes.set("write_model", "extractive"),
        )


def _tally(run: PastRun) -> tuple[int, int]:
    """The sentences rejected, and those written."""
    rejected = sum(correction.reason.startswith(_FAULTS) for correction in run.corrections)
    dropped = sum(correction.action == "dropped" for correction in run.corrections)
    kept = 0 if run.warns("the extractive reasoner wrote the report") else len(run.result.claims)
    return rejected, max(rejected, kept + dropped)
