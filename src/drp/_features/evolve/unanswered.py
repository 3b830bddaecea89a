"""Runs that left their question unanswered, or part of it, and what would help."""

from collections.abc import Callable, Collection, Iterator, Sequence

from drp._features.evolve.past import PastRun
from drp._features.evolve.proposals import Edits, Proposal, pattern
from drp._features.evolve.services import Contributor
from drp._reasoners.extractive.planning import source_hints
from drp._text.dates import asks_about_now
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


# Best first. A name is that of a scholarly service; without one, the source is meant as it is set up.
_AIS = [("api_ai", ""), ("browser_ai", "")]
_HELPERS: dict[str, list[Contributor]] = {
    "recent events": [("web", ""), *_AIS],
    "medicine": [("scholar", "pubmed"), ("web", ""), *_AIS],
    "computing, physics or mathematics": [("scholar", "arxiv"), ("web", ""), *_AIS],
    "research findings": [("scholar", "openalex"), ("web", ""), *_AIS],
    "general matters": [("web", ""), *_AIS],
}


def gaps(runs: Sequence[PastRun], poor: Collection[Contributor], changes: Edits) -> Iterator[Proposal]:
    sound, on = [run for run in runs if _was_unhindered(run)], _in_use(changes)
    for kind, helpers in _HELPERS.items():
        open_ = {run.id: each for run in sound if (each := _uncovered(run, kind))}
        if not (showing := pattern({run: 2 * sum(each) >= len(each) for run, each in open_.items()})):
            continue
        tried = [set(run.request.sources) for run in sound if run.id in showing]
        if any(helper in on and not any(helper[0] in sources for sources in tried) for helper in helpers):
            continue  # it has been switched on since
        left, asked = sum(map(sum, open_.values())), sum(map(len, open_.values()))
        found = Proposal(
            kind="uncovered",
            subject=kind,
            finding=f"Of {asked} sub-queries on {kind} in {len(open_)} runs, {left} stayed uncovered, "
            "though no source failed.",
            counts={"runs_asked": len(open_), "sub_queries": asked, "uncovered": left},
            runs=showing,
            advice="No further source that is set up would help. An outside AI, in the setting api_ai, might.",
        )
        fresh = (h for h in helpers if h not in on and _may_help(h, tried, poor, changes))
        yield _with(found, helper, changes) if (helper := next(fresh, None)) else found


def _was_unhindered(run: PastRun) -> bool:
    """With a source down or the budget spent, what is uncovered says nothing of the choice of sources."""
    return not (any(d.errors for d in run.result.diagnostics.values()) or run.warns("budget cut the work short"))


def _uncovered(run: PastRun, kind: str) -> list[bool]:
    """Return, for each sub-query of that kind that the user asked, whether it stayed uncovered."""
    return [sub.coverage == "UNCOVERED" for sub in run.asked if _kind(sub.text) == kind]


def _kind(text: str) -> str:
    hints = source_hints(text)
    signs = [asks_about_now(text), "pubmed" in hints, "arxiv" in hints, hints[0] == "scholar", True]
    return next(kind for kind, is_so in zip(_HELPERS, signs, strict=True) if is_so)


def _in_use(changes: Edits) -> set[Contributor]:
    """Before any proposal, so that nothing is offered again that another has just dropped."""
    services = changes.settings.scholar if "scholar" in changes.sources_now else []
    return {(source, "") for source in changes.sources_now} | {("scholar", name) for name in services}


def _may_help(
    helper: Contributor, tried: Sequence[Collection[str]], poor: Collection[Contributor], changes: Edits
) -> bool:
    source, name = helper
    services = changes.services(source)
    if name and name not in services:
        return helper not in poor and (source in changes.sources or source not in changes.sources_now)
    is_sound = helper not in poor and any((source, each) not in poor for each in services)
    return is_sound and not any(source in sources for sources in tried)


def _with(found: Proposal, helper: Contributor, changes: Edits) -> Proposal:
    source, name = helper
    settings = []
    if source not in changes.sources_now:
        settings += changes.set("sources", list(dict.fromkeys([*changes.sources, source])))
    if name and name not in changes.settings.scholar:
        settings += changes.set("scholar", list(dict.fromkeys([*changes.services(source), name])))
    through = f", through {name}," if name else ""
    advice = f"The source {source}{through} suits them. Their queries would leave this machine."
    return found.replace(advice=advice, settings=settings)
