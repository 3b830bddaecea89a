"""Services that keep failing, add nothing, or say what their pages do not."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from drp._features.evolve.changes import LISTED_IN, Edits
from drp._features.evolve.past import PastRun
from drp._features.evolve.patterns import Proposal, pattern
from drp._features.evolve.services import Contributor, Showing
from drp._text.words import counted, shortened

_NOUNS = {"web": "web back end", "scholar": "scholarly service", "api_ai": "outside AI", "browser_ai": "outside AI"}


Shown = Mapping[str, Mapping[Contributor, Showing]]  # by run, newest first


def _was_cut_off(shown: Mapping[Contributor, Showing]) -> bool:
    """Where several sources fail and nothing answers, the fault is the connection's and no one service's."""
    return len({source for source, _ in shown} & _NOUNS.keys()) > 1 and not any(s.answers for s in shown.values())


def no_connection(shown: Shown, changes: Edits) -> Iterator[Proposal]:
    tried = {run: _was_cut_off(services) for run, services in shown.items() if services}
    if (runs := pattern(tried)) and runs[0] == next(iter(tried)) and changes.sources != ["vault"]:
        has_vault = "vault" in changes.sources
        yield Proposal(
            kind="failing",
            subject="connection",
            finding=f"No outside service answered in {len(runs)} of the {len(tried)} runs that asked any.",
            counts={"runs_asked": len(tried), "runs_failed": len(runs)},
            runs=runs,
            advice="Check the connection and any proxy."
            + (" If this machine stays offline, ask only the vault." if has_vault else ""),
            settings=changes.set("sources", ["vault"]) if has_vault else [],
        )


def poor_services(runs: Sequence[PastRun], shown: Shown) -> dict[Contributor, Proposal]:
    records: dict[Contributor, dict[str, Showing]] = {}
    for run in [run for run in runs if not _was_cut_off(shown[run.id])]:
        for service, showing in shown[run.id].items():
            records.setdefault(service, {})[run.id] = showing
    answered = {run.id for run in runs if run.result.answered}
    return {
        (source, name): fault.replace(finding=f"The {_NOUNS[source]} {name} {fault.finding}")
        for (source, name), seen in sorted(records.items())
        if source in _NOUNS
        if (fault := _failing(name, seen) or _unsupported(name, seen) or _idle(name, seen, answered))
    }


def _failing(name: str, seen: Mapping[str, Showing]) -> Proposal | None:
    """Not one that worked when it was last asked."""
    failed = {run: bool(showing.error) and not showing.useful for run, showing in seen.items()}
    if not (runs := pattern(failed)) or runs[0] != next(iter(seen)):
        return None
    reason = shortened(Counter(seen[run].error for run in runs).most_common(1)[0][0], 240).rstrip(".")
    finding = f"failed, and brought no evidence, in {len(runs)} of the {len(seen)} runs that asked it: {reason}."
    counts = {"runs_asked": len(seen), "runs_failed": len(runs), "answers": sum(s.answers for s in seen.values())}
    return Proposal(kind="failing", subject=name, finding=finding, counts=counts, runs=runs)


def _unsupported(name: str, seen: Mapping[str, Showing]) -> Proposal | None:
    checked = {run: showing for run, showing in seen.items() if showing.statements}
    if not (runs := pattern({run: 2 * s.unsupported > s.statements for run, s in checked.items()})):
        return None
    made, failed = sum(s.statements for s in checked.values()), sum(s.unsupported for s in checked.values())
    finding = f"made {made} statements in {len(checked)} runs, and no page that it cited bore out {failed} of them."
    counts = {"runs_checked": len(checked), "statements": made, "unsupported": failed}
    return Proposal(kind="unsupported", subject=name, finding=finding, counts=counts, runs=runs)


def _idle(name: str, seen: Mapping[str, Showing], answered: set[str]) -> Proposal | None:
    """Where nothing answered the question, the question may be to blame."""
    runs = pattern({run: not showing.error for run, showing in seen.items() if run in answered})
    if not runs or any(showing.useful for showing in seen.values()):
        return None
    answers = sum(seen[run].answers for run in runs)
    finding = (
        f"answered {counted(answers, 'query', 'queries')} in {len(runs)} runs, "
        "and none led to evidence, though each run found some elsewhere."
    )
    counts = {"runs_asked": len(seen), "answers": answers, "useful": 0}
    return Proposal(kind="adds_nothing", subject=name, finding=finding, counts=counts, runs=runs)


def without(poor: Mapping[Contributor, Proposal], changes: Edits) -> Iterator[Proposal]:
    """Drops those that are in use. A source with no other service goes as a whole, if a sound one is left."""
    in_use = {source: list(changes.services(source)) for source in changes.sources if source in LISTED_IN}
    sound = {source: [name for name in names if (source, name) not in poor] for source, names in in_use.items()}
    # Wikidata answers too few kinds of question to be the web by itself.
    lost = [source for source, names in sound.items() if names in ([], ["wikidata"]) and names != in_use[source]]
    left = [source for source in changes.sources if source not in lost]
    for source, names in in_use.items():
        if not (faults := {name: poor[source, name] for name in names if (source, name) in poor}):
            continue
        if source not in lost:
            advice, settings = "", changes.drop(source, faults)
        elif left:
            advice, settings = f"That leaves the source {source} with no sound search.", changes.set("sources", left)
        else:
            advice, settings = "Without it no sound source would be left. Mend it, or set up another.", []
        yield from (fault.replace(advice=advice, settings=settings) for fault in faults.values())
