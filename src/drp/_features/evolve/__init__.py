"""Reads past runs, and proposes changes of settings. It changes nothing."""

from collections import Counter
from collections.abc import Sequence

from drp._features.evolve.cuts import propose_higher_caps, propose_other_writer
from drp._features.evolve.past import PastRun, past_runs
from drp._features.evolve.proposals import Proposal, ProposedSettings
from drp._features.evolve.services import poor_services, propose_dropping, propose_offline
from drp._features.evolve.tallies import tally_services
from drp._features.evolve.unanswered import CountUnembedded, describe_unanswered, propose_sources
from drp._records import Record

__all__ = ["Proposal", "Proposals", "ProposedSettings", "past_runs", "propose"]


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


def propose(runs: Sequence[PastRun], proposed: ProposedSettings, count_unembedded: CountUnembedded) -> Proposals:
    """Return what the runs, newest first, suggest. Proposals on one setting all give the line that does them all."""
    tallies = {run.id: tally_services(run) for run in runs}
    poor = poor_services(runs, tallies)
    found = [
        *propose_offline(tallies, proposed),
        *propose_dropping(poor, proposed),
        *propose_sources(runs, poor, proposed),
        *propose_other_writer(runs, proposed),
        *propose_higher_caps(runs, proposed),
        *describe_unanswered(runs, count_unembedded),
    ]
    found = [proposal.replace(lines=list(map(proposed.line, proposal.settings))) for proposal in found]
    searches = Counter[str]()
    for run in runs:
        searches.update({source: diagnostics.asked for source, diagnostics in run.result.diagnostics.items()})
    return Proposals(
        runs=[run.id for run in runs],
        outcomes=Counter[str](run.outcome for run in runs),
        searches=searches,
        sub_queries=sum(len(run.result.sub_queries) for run in runs),
        statements=sum(len(run.result.claims) for run in runs),
        proposals=[proposal for proposal in found if proposal.settings],
        notes=[proposal for proposal in found if not proposal.settings],
        overridden=proposed.overridden,
    )
