"""From a map's runs to its report: what stands on it, whether it converged, and what to do next."""

from collections.abc import Iterator

from drp._features.map.claims import MapClaims
from drp._features.map.placing import Placer
from drp._features.map.runs import MapRuns
from drp._pipeline.caveats import budget_caveats
from drp._pipeline.context import RunContext
from drp._pipeline.saving import report_topic
from drp._pipeline.source_caveats import failures
from drp._records import Caveat, Chart, Concept, Coverage, Inquiry, Report, Score, SubQueryOutcome, Terrain, Verdict
from drp._records.report import asked_sub_queries
from drp._text.words import counted, listed

_MANY_SOURCES = 5  # among which some concept should recur
_LEAST_ANSWERED = 1 / 3  # share of the questions
_NEAREST = 3  # sources that a map with no claims names


def map_report(run: RunContext, map_runs: MapRuns, chart: Chart) -> Report:
    topic = run.request.question
    taken = MapClaims(run, map_runs.results)
    placer = Placer(topic, map_runs.works, map_runs.inquiries, taken)
    opening, schools = placer.opening(), placer.alternatives()
    scope = opening + placer.answer(opening)
    taken.take_conflicts()
    for name in chart.schools:
        schools += placer.explanation(name)
    concepts = placer.concepts(chart.concepts)
    neighbours = list(map(placer.neighbour, chart.neighbours))
    explained = [Concept(name=topic, standing="known", claims=scope), *concepts]
    inquiries = [placer.with_answer(inquiry, explained) for inquiry in map_runs.inquiries]
    reasons = list(_reasons_to_redefine(topic, concepts, inquiries, len(taken.sources), taken.is_full))
    is_hindered = map_runs.is_failing or bool(run.budget.reached)  # which says nothing about the topic
    terrain = Terrain(
        topic=topic,
        loops=max((inquiry.loop for inquiry in inquiries), default=0),
        converged=not (reasons or run.budget.reached),
        redefine=[] if is_hindered else reasons,
        scope=scope,
        concepts=concepts,
        schools=list(dict.fromkeys(schools)),
        neighbours=neighbours,
        inquiries=inquiries,
    )
    placed = list(schools)
    for concept in concepts + neighbours:
        placed += concept.claims
    for inquiry in inquiries:
        placed += inquiry.claims
    draft, questions = taken.draft(scope, placed), _open_questions(terrain, chart)
    cited = {quote.source for claim in draft.claims for quote in claim.citations}
    return Report(
        run_id=run.id,
        question=topic,
        topic=f"Terrain Map — {report_topic(topic)}",
        date=run.date,
        nexus=[run.request.nexus] if run.request.nexus else [],
        verdict=_verdict(terrain, map_runs, questions),
        depth=terrain.loops,
        depth_cap=run.request.depth_cap,
        sub_queries=[_outcome(inquiry, map_runs) for inquiry in inquiries],
        draft=draft,
        sources=[source for source in taken.sources.values() if source.id in cited],
        caveats=list(_caveats(run, map_runs, taken.is_full)),
        open_questions=questions,
        evaluation=_lowest_scores(map_runs),
        nearest=[] if cited else [near for result in map_runs.results.values() for near in result.nearest][:_NEAREST],
        terrain=terrain,
    )


def _reasons_to_redefine(
    topic: str, concepts: list[Concept], inquiries: list[Inquiry], sources: int, is_full: bool
) -> Iterator[str]:
    """Yield why the map did not converge. On one that `is_full`, a concept may only have lacked the room."""
    answered, asked = sum(inquiry.answered for inquiry in inquiries), counted(len(inquiries), "question")
    unknown = [concept.name for concept in concepts if not concept.claims]
    if not answered:
        yield f"No evidence was found: the sources lack “{topic}”, or know it by another name."
    elif answered < _LEAST_ANSWERED * len(inquiries):
        yield f"Only {answered} of {asked} found evidence: the sources mention “{topic}”, but say little about it."
    elif not concepts and sources >= _MANY_SOURCES:
        yield f"No concept recurs among its {sources} sources: “{topic}” is too broad, or has several senses."
    if len(unknown) > len(concepts) / 2 and not is_full:
        yield f"The evidence keeps leading to concepts that it does not explain ({listed(unknown)}): it is too broad."


def _open_questions(terrain: Terrain, chart: Chart) -> list[str]:
    asked = {inquiry.question: inquiry.answered for inquiry in terrain.inquiries}
    return [question for question in dict.fromkeys([*asked, *chart.questions]) if not asked.get(question)]


def _verdict(terrain: Terrain, map_runs: MapRuns, open_questions: list[str]) -> Verdict:
    if map_runs.is_failing and not terrain.converged:
        return "BLOCKED"
    return "CONVERGED" if terrain.converged and not open_questions else "CONVERGED_WITH_GAPS"


def _outcome(inquiry: Inquiry, map_runs: MapRuns) -> SubQueryOutcome:
    """Return an inquiry's coverage as its own run rated it, without any themes."""
    coverage: Coverage = "UNCOVERED"
    if inquiry.answered:
        is_complete = all(sub.coverage == "COMPLETE" for sub in asked_sub_queries(map_runs.results[inquiry.id]))
        coverage = "COMPLETE" if is_complete else "PARTIAL"
    return SubQueryOutcome(id=inquiry.id, text=inquiry.question, coverage=coverage)


def _caveats(run: RunContext, map_runs: MapRuns, is_full: bool) -> Iterator[Caveat]:
    yield from failures(map_runs.diagnostics)
    yield from budget_caveats(run)
    # What holds for every report holds for the map: that it is vault-only, say, or that a model was missing.
    reports = [result.caveats for result in map_runs.results.values()]
    shared = [text for text in next(iter(reports), []) if all(text in caveats for caveats in reports)]
    yield from (Caveat(kind="scope", text=text) for text in shared if "section" not in text and "failed on" not in text)
    if is_full:
        yield Caveat(kind="limit", text="Some excerpts were left out for want of room; --max-words gives more.")
    if map_runs.kept_to_vault:
        text = f"{counted(len(map_runs.kept_to_vault), 'question')} arose from the notes, and went to the vault alone."
        yield Caveat(kind="scope", text=text)
    if any(inquiry.answered for inquiry in map_runs.inquiries):
        text = "The choice and order of concepts and schools are drp's own reading. Each report has its caveats."
        yield Caveat(kind="inference", text=text)


def _lowest_scores(map_runs: MapRuns) -> dict[str, Score]:
    results = list(map_runs.results.values())
    scores = [result.evaluation for result in results if result.answered] or [result.evaluation for result in results]
    return {
        name: Score(score=min(evaluation[name] for evaluation in scores), counts="the lowest of the map's reports")
        for name in next(iter(scores), {})
    }
