"""Reads past runs, and proposes changes of settings. It changes nothing."""

from collections import Counter
from collections.abc import Sequence

from drp._features.evolve.cuts import poor_writer, tight_caps
from drp._features.evolve.past import PastRun, past_runs
from drp._features.evolve.proposals import Edits, Proposal
from drp._features.evolve.services import no_connection, poor_services, showings, without
from drp._features.evolve.unanswered import Unembedded, gaps, unanswered
from drp._records import Record

__all__ = ["Edits", "Proposal", "Proposals", "past_runs", "review"]


class Proposals(Record):
    """What `drp evolve --json` prints."""

    schema_version: int = 1
    runs: list[str]
    outcomes: dict[str, int]  # how many runs were answered, partly answered and not answered
    searches: dict[str, int]  # by source
    sub_queries: int
    statements: int
    proposals: list[Proposal]
    notes: list[Proposal]  # what no setting mends
    overridden: list[str]  # variables that would hide the proposed lines


def review(runs: Sequence[PastRun], changes: Edits, unembedded: Unembedded) -> Proposals:
    """`runs` come newest first. Proposals that touch one setting all give the same line, which does all of them."""
    shown = {run.id: showings(run) for run in runs}
    poor = poor_services(runs, shown)
    found = [*no_connection(shown, changes), *without(poor, changes), *gaps(runs, poor, changes)]
    found += [*poor_writer(runs, changes), *tight_caps(runs, changes), *unanswered(runs, unembedded)]
    counts = [(name, record.asked) for run in runs for name, record in run.result.diagnostics.items()]
    return Proposals(
        runs=[run.id for run in runs],
        outcomes=Counter[str](run.outcome for run in runs),
        searches={name: sum(asked for each, asked in counts if each == name) for name, _ in counts},
        sub_queries=sum(len(run.result.sub_queries) for run in runs),
        statements=sum(len(run.result.claims) for run in runs),
        proposals=[each.replace(lines=list(map(changes.line, each.settings))) for each in found if each.settings],
        notes=[each for each in found if not each.settings],
        overridden=changes.overridden,
    )
