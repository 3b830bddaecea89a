"""A language model whose sentences the gate keeps rejecting."""

from collections.abc import Iterator, Sequence

from drp._features.evolve.changes import Edits
from drp._features.evolve.past import PastRun
from drp._features.evolve.patterns import Proposal, pattern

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
