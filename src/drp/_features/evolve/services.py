"""Services that keep failing, add nothing, or say what their pages do not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from drp._features.evolve.past import PastRun
from drp._features.evolve.proposals import LISTED_IN, Proposal, ProposedSettings, runs_with_pattern
from drp._features.evolve.tallies import ServiceKey, ServiceTally
from drp._text.words import counted, shortened

_NOUNS = {"web": "web back end", "scholar": "scholarly service", "api_ai": "outside AI", "browser_ai": "outside AI"}

_RunTallies = Mapping[str, Mapping[ServiceKey, ServiceTally]]  # by run, newest first
_History = Mapping[str, ServiceTally]  # of one service, by run, newest first


def _was_offline(tallies: Mapping[ServiceKey, ServiceTally]) -> bool:
    """Return whether several sources failed and nothing answered, which is the connection's fault and no service's."""
    sources = {source for source, _ in tallies if source in _NOUNS}
    return len(sources) > 1 and not any(tally.answers for tally in tallies.values())


def _lasting_pattern(shows_it: Mapping[str, bool]) -> list[str]:
    """Return the runs that show a pattern, unless the newest run no longer does."""
    runs = runs_with_pattern(shows_it)
    return runs if runs and runs[0] == next(iter(shows_it)) else []


def propose_offline(tallies: _RunTallies, proposed: ProposedSettings) -> Iterator[Proposal]:
    """Yield a proposal to ask only the vault, if runs keep finding no connection."""
    was_offline = {run_id: _was_offline(services) for run_id, services in tallies.items() if services}
    runs = _lasting_pattern(was_offline)
    if not runs or proposed.sources == ["vault"]:
        return
    advice, settings = "Check the connection and any proxy.", []
    if "vault" in proposed.sources:
        advice += " If this machine stays offline, ask only the vault."
        settings = proposed.set("sources", ["vault"])
    yield Proposal(
        kind="failing",
        subject="connection",
        finding=f"No outside service answered in {len(runs)} of the {len(was_offline)} runs that asked any.",
        counts={"runs_asked": len(was_offline), "runs_failed": len(runs)},
        runs=runs,
        advice=advice,
        settings=settings,
    )


def poor_services(runs: Sequence[PastRun], tallies: _RunTallies) -> dict[ServiceKey, Proposal]:
    """Return the services that have a fault, each with a proposal that names it and changes nothing yet."""
    histories = defaultdict[ServiceKey, dict[str, ServiceTally]](dict)
    for run_id, services in tallies.items():
        if not _was_offline(services):
            for service, tally in services.items():
                histories[service][run_id] = tally
    answered = {run.id for run in runs if run.result.answered}
    poor = {}
    for (source, name), history in sorted(histories.items()):
        fault = _failing(name, history) or _unsupported(name, history) or _adding_nothing(name, history, answered)
        if fault and source in _NOUNS:
            poor[source, name] = fault.replace(finding=f"The {_NOUNS[source]} {name} {fault.finding}")
    return poor


def _failing(name: str, history: _History) -> Proposal | None:
    runs = _lasting_pattern({run_id: bool(tally.error) and not tally.useful for run_id, tally in history.items()})
    if not runs:
        return None
    commonest_error, _ = Counter(history[run_id].error for run_id in runs).most_common(1)[0]
    reason = shortened(commonest_error, 240).rstrip(".")
    answers = sum(tally.answers for tally in history.values())
    finding = f"failed, and brought no evidence, in {len(runs)} of the {len(history)} runs that asked it: {reason}."
    counts = {"runs_asked": len(history), "runs_failed": len(runs), "answers": answers}
    return Proposal(kind="failing", subject=name, finding=finding, counts=counts, runs=runs)


def _unsupported(name: str, history: _History) -> Proposal | None:
    checked = {run_id: tally for run_id, tally in history.items() if tally.statements}
    runs = runs_with_pattern({run_id: tally.unsupported > tally.statements / 2 for run_id, tally in checked.items()})
    if not runs:
        return None
    made = sum(tally.statements for tally in checked.values())
    failed = sum(tally.unsupported for tally in checked.values())
    finding = f"made {made} statements in {len(checked)} runs, and no page that it cited bore out {failed} of them."
    counts = {"runs_checked": len(checked), "statements": made, "unsupported": failed}
    return Proposal(kind="unsupported", subject=name, finding=finding, counts=counts, runs=runs)


def _adding_nothing(name: str, history: _History, answered: set[str]) -> Proposal | None:
    # Where nothing answered the question, the question may be to blame.
    runs = runs_with_pattern({run_id: not tally.error for run_id, tally in history.items() if run_id in answered})
    if not runs or any(tally.useful for tally in history.values()):
        return None
    answers = sum(history[run_id].answers for run_id in runs)
    finding = (
        f"answered {counted(answers, 'query', 'queries')} in {len(runs)} runs, "
        "and none led to evidence, though each run found some elsewhere."
    )
    counts = {"runs_asked": len(history), "answers": answers, "useful": 0}
    return Proposal(kind="adds_nothing", subject=name, finding=finding, counts=counts, runs=runs)


def propose_dropping(poor: Mapping[ServiceKey, Proposal], proposed: ProposedSettings) -> Iterator[Proposal]:
    """Yield a proposal to drop each poor service in use. A source with no other goes too, if a sound one is left."""
    in_use = {source: list(proposed.services(source)) for source in proposed.sources if source in LISTED_IN}
    sound = {source: [name for name in names if (source, name) not in poor] for source, names in in_use.items()}
    # Wikidata answers too few kinds of question to be the web by itself.
    lost = [source for source, names in sound.items() if names in ([], ["wikidata"]) and names != in_use[source]]
    left = [source for source in proposed.sources if source not in lost]
    for source, names in in_use.items():
        faults = {name: poor[source, name] for name in names if (source, name) in poor}
        if not faults:
            continue
        if source not in lost:
            advice, settings = "", proposed.drop(source, faults)
        elif left:
            advice, settings = f"That leaves the source {source} with no sound search.", proposed.set("sources", left)
        else:
            advice, settings = "Without it no sound source would be left. Mend it, or set up another.", []
        yield from (fault.replace(advice=advice, settings=settings) for fault in faults.values())
