"""What keeps cutting work from reports: caps that are too tight, and a writer whose sentences the gate rejects."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from drp._features.evolve.past import PastRun
from drp._features.evolve.proposals import Proposal, ProposedSettings, runs_with_pattern
from drp._records.source import overlaps
from drp._text.words import word_count

_MOST_REJECTED = 1 / 3  # share of a run's sentences
# How the corrections log gives a fault of the writer's, as against a cut for length or scope.
_WRITER_FAULTS = (
    "its source ",
    "it cites ",
    "it is an inference ",
    "it rested on ",
    "it did not follow",
    "the first wording ",
    "a heading ",
)


@dataclass(frozen=True)
class _Cap:
    effect: str
    was_hit: Callable[[PastRun], bool]
    raised: Callable[[float], float] = lambda value: 2 * value


def _lacked_words(run: PastRun) -> bool:
    """Return whether the word limit cut the report, or left no room for a typical passage of the unused evidence."""
    if any("word limit" in correction.reason for correction in run.corrections):
        return True
    cited = {quote for claim in run.result.claims for quote in claim.citations}
    unused = [finding.quote for finding in run.evidence if not any(overlaps(finding.quote, quote) for quote in cited)]
    if not (cited and unused):
        return False
    used_words = sum(word_count(quote.quote) for quote in cited)
    return used_words + median(word_count(quote.quote) for quote in unused) > run.request.max_words


def _budget_cap(name: str) -> _Cap:
    return _Cap("cut the work short", lambda run: run.has_caveat(f"The {name} budget cut the work short"))


_CAPS = {
    "depth_cap": _Cap(
        "stopped a search that was still making progress",
        lambda run: run.has_caveat("The search stopped at the cap"),
        lambda rounds: min(10, rounds + 2),
    ),
    "max_words": _Cap("kept evidence out of the report", _lacked_words, lambda words: min(100_000, 2 * words)),
    "max_tokens": _budget_cap("token"),
    "max_cost": _budget_cap("cost"),
    "max_seconds": _budget_cap("time"),
}


def propose_higher_caps(runs: Sequence[PastRun], proposed: ProposedSettings) -> Iterator[Proposal]:
    for name, cap in _CAPS.items():
        current = getattr(proposed.settings, name)
        if current is None:
            continue
        # A run under a lower cap than today's says nothing about today's.
        capped = [run for run in runs if (getattr(run.request, name) or 0) >= current]
        cut = runs_with_pattern({run.id: cap.was_hit(run) for run in capped})
        if not cut:
            continue
        raised = cap.raised(min(getattr(run.request, name) for run in capped if run.id in cut))
        if raised > current:
            yield Proposal(
                kind="cap",
                subject=name,
                finding=f"The limit {name}, now {current:,}, {cap.effect} in {len(cut)} of {len(capped)} runs.",
                counts={"runs_capped": len(capped), "runs_cut": len(cut)},
                runs=cut,
                settings=proposed.set(name, raised),
            )


def propose_other_writer(runs: Sequence[PastRun], proposed: ProposedSettings) -> Iterator[Proposal]:
    model = proposed.models.get("write")
    if not model:
        return
    counts = {run.id: _sentence_counts(run) for run in runs if run.request.models.get("write") == model}
    counts = {run_id: (bad, total) for run_id, (bad, total) in counts.items() if total}
    poor_runs = runs_with_pattern({run_id: bad > _MOST_REJECTED * total for run_id, (bad, total) in counts.items()})
    if not poor_runs:
        return
    rejected = sum(bad for bad, _ in counts.values())
    written = sum(total for _, total in counts.values())
    yield Proposal(
        kind="rejected",
        subject=model,
        finding=f"The check rejected {rejected} of the {written} sentences that {model} wrote in {len(counts)} runs.",
        counts={"runs_written": len(counts), "sentences": written, "rejected": rejected},
        runs=poor_runs,
        advice="The extractive reasoner quotes instead; a stronger model would do too.",
        settings=proposed.set("write_model", "extractive"),
    )


def _sentence_counts(run: PastRun) -> tuple[int, int]:
    """Return how many of the model's sentences were rejected, and how many it wrote."""
    rejected = sum(correction.reason.startswith(_WRITER_FAULTS) for correction in run.corrections)
    dropped = sum(correction.action == "dropped" for correction in run.corrections)
    kept = 0 if run.has_caveat("the extractive reasoner wrote the report") else len(run.result.claims)
    return rejected, max(rejected, kept + dropped)
