"""Questions and kinds of sub-query that runs left unanswered, and what would help."""

from collections.abc import Callable, Collection, Iterator, Sequence

from drp._features.evolve.past import PastRun
from drp._features.evolve.proposals import Proposal, ProposedSettings, runs_with_pattern
from drp._features.evolve.tallies import ServiceKey
from drp._reasoners.extractive.planning import source_hints
from drp._text.dates import asks_about_now
from drp._text.words import counted, listed, shortened

# Given a vault's folder, returns how many of its passages have no vector.
CountUnembedded = Callable[[str], int]

_AIS = [("api_ai", ""), ("browser_ai", "")]
# By kind of sub-query, best first. A name is a scholarly service; without one, the source is meant as it is set up.
_SUITED: dict[str, list[ServiceKey]] = {
    "recent events": [("web", ""), *_AIS],
    "medicine": [("scholar", "pubmed"), ("web", ""), *_AIS],
    "computing, physics or mathematics": [("scholar", "arxiv"), ("web", ""), *_AIS],
    "research findings": [("scholar", "openalex"), ("web", ""), *_AIS],
    "general matters": [("web", ""), *_AIS],
}


def describe_unanswered(runs: Sequence[PastRun], count_unembedded: CountUnembedded) -> Iterator[Proposal]:
    """Yield a remark for each outcome short of an answer. One run is enough: this is a count, not a pattern."""
    for outcome in ("not answered", "partly answered"):
        if short := [run for run in runs if run.outcome == outcome]:
            yield Proposal(
                kind="unanswered",
                subject=outcome,
                finding=f"{len(short)} of {len(runs)} questions {'was' if len(short) == 1 else 'were'} {outcome}.",
                counts={"runs": len(runs), "runs_short": len(short)},
                runs=[run.id for run in short],
                questions=list(dict.fromkeys(map(_question_with_cause, short))),
                advice=" ".join(_advice(short, count_unembedded)),
            )


def _question_with_cause(run: PastRun) -> str:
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


def _advice(runs: Sequence[PastRun], count_unembedded: CountUnembedded) -> Iterator[str]:
    if any(run.has_failures for run in runs):
        yield "Where a source failed, ask again once it is back."
    sound = [run for run in runs if not run.has_failures]
    for vault in sorted({run.request.vault for run in sound if run.request.vault and "vault" in run.request.sources}):
        if count := count_unembedded(vault):
            yield (
                f"The index of {vault} has {counted(count, 'passage')} to embed, "
                "and until then finds only the question's own words: run `drp index`."
            )
    if any(run.has_caveat("by keyword alone") for run in sound):
        yield "Search ran without its models; `drp doctor` says why."
    if any(run.unknown_terms for run in sound):
        yield "For a term that no source holds, use the sources' own word, or add a source."
    elif sound:
        yield "Ask again in the sources' own words, or add a source."
    if vault_only := sum(run.request.sources == ["vault"] for run in sound):
        yield (
            f"{counted(vault_only, 'run')} searched only the vault: --sources vault,web,scholar would look further, "
            "and send the question off this machine."
        )


def propose_sources(
    runs: Sequence[PastRun], poor: Collection[ServiceKey], proposed: ProposedSettings
) -> Iterator[Proposal]:
    """Yield a proposal for each kind of sub-query that keeps staying uncovered, with a source that would help."""
    sound, in_use = [run for run in runs if _was_unhindered(run)], _in_use(proposed)
    for kind, candidates in _SUITED.items():
        by_run = {run.id: _uncovered(run, kind) for run in sound}
        by_run = {run_id: flags for run_id, flags in by_run.items() if flags}
        short = runs_with_pattern({run_id: sum(flags) >= len(flags) / 2 for run_id, flags in by_run.items()})
        if not short:
            continue
        tried = {source for run in sound if run.id in short for source in run.request.sources}
        if any((source, name) in in_use and source not in tried for source, name in candidates):
            continue  # it has been switched on since
        uncovered, asked = sum(map(sum, by_run.values())), sum(map(len, by_run.values()))
        proposal = Proposal(
            kind="uncovered",
            subject=kind,
            finding=f"Of {asked} sub-queries on {kind} in {len(by_run)} runs, {uncovered} stayed uncovered, "
            "though no source failed.",
            counts={"runs_asked": len(by_run), "sub_queries": asked, "uncovered": uncovered},
            runs=short,
            advice="No further source that is set up would help. An outside AI, in the setting api_ai, might.",
        )
        for service in candidates:
            if service not in in_use and _may_help(service, tried, poor, proposed):
                proposal = _switch_on(proposal, service, proposed)
                break
        yield proposal


def _was_unhindered(run: PastRun) -> bool:
    """Return whether no source was down and no budget spent. Only then does a gap bear on the choice of sources."""
    has_errors = any(diagnostics.errors for diagnostics in run.result.diagnostics.values())
    return not has_errors and not run.has_caveat("budget cut the work short")


def _uncovered(run: PastRun, kind: str) -> list[bool]:
    """Return, for each sub-query of that kind that the user asked, whether it stayed uncovered."""
    return [sub.coverage == "UNCOVERED" for sub in run.asked if _kind_of(sub.text) == kind]


def _kind_of(text: str) -> str:
    hints = source_hints(text)
    if asks_about_now(text):
        return "recent events"
    if "pubmed" in hints:
        return "medicine"
    if "arxiv" in hints:
        return "computing, physics or mathematics"
    return "research findings" if hints[0] == "scholar" else "general matters"


def _in_use(proposed: ProposedSettings) -> set[ServiceKey]:
    """Return what is in use before any proposal, so that nothing is offered again that another has just dropped."""
    services = proposed.settings.scholar if "scholar" in proposed.sources_now else []
    return {(source, "") for source in proposed.sources_now} | {("scholar", name) for name in services}


def _may_help(
    service: ServiceKey, tried: Collection[str], poor: Collection[ServiceKey], proposed: ProposedSettings
) -> bool:
    source, name = service
    if service in poor:
        return False
    listed_services = proposed.services(source)
    if name and name not in listed_services:
        return source in proposed.sources or source not in proposed.sources_now  # unless it has just been dropped
    return source not in tried and any((source, other) not in poor for other in listed_services)


def _switch_on(proposal: Proposal, service: ServiceKey, proposed: ProposedSettings) -> Proposal:
    source, name = service
    settings = []
    if source not in proposed.sources_now:
        settings += proposed.set("sources", list(dict.fromkeys([*proposed.sources, source])))
    if name and name not in proposed.settings.scholar:
        settings += proposed.set("scholar", list(dict.fromkeys([*proposed.services(source), name])))
    through = f", through {name}," if name else ""
    advice = f"The source {source}{through} suits them. Their queries would leave this machine."
    return proposal.replace(advice=advice, settings=settings)
