"""From a map's runs to its report: what stands on it, whether it converged, and what to do next."""

from collections.abc import Iterator

from drp._protocol.caveats import budget_caveats
from drp._protocol.run import Run
from drp._protocol.source_caveats import failures
from drp._protocol.topic import report_topic
from drp._records import Caveat, Chart, Concept, Inquiry, Report, Score, SubQueryOutcome, Terrain, Verdict
from drp._terrain import placing
from drp._terrain.expedition import Expedition
from drp._terrain.statements import Statements
from drp._text.words import counted, listed

_SCATTERED = 5  # sources, among which some concept should recur
_LEAST_ANSWERED = 1 / 3


def map_report(run: Run, expedition: Expedition, chart: Chart) -> Report:
    topic = run.request.question
    statements = Statements(expedition.results, expedition.answers, run.request.max_words)
    scope, schools = placing.scope(topic, statements), placing.schools(topic, chart, statements)
    concepts = placing.concepts(topic, chart, statements, expedition.inquiries)
    neighbours = placing.neighbours(topic, chart, statements)
    inquiries = [placing.closed(each, statements) for each in expedition.inquiries]
    reasons = list(_why_not(topic, concepts, inquiries, len(statements.sources)))
    is_hindered = expedition.is_failing or bool(run.budget.reached)  # which says nothing about the topic
    terrain = Terrain(
        topic=topic,
        loops=max((each.loop for each in inquiries), default=0),
        converged=not (reasons or run.budget.reached),
        redefine=[] if is_hindered else reasons,
        scope=scope,
        concepts=concepts,
        schools=schools,
        neighbours=neighbours,
        inquiries=inquiries,
    )
    draft, questions = statements.draft(scope), _open_questions(terrain, chart)
    cited = {quote.source for claim in draft.claims for quote in claim.citations}
    return Report(
        run_id=run.id,
        question=f"What does someone new to {topic} need to know?",
        topic=f"Terrain Map — {report_topic(topic)}",
        date=run.date,
        nexus=[run.request.nexus] if run.request.nexus else [],
        verdict=_verdict(terrain, expedition, questions),
        depth=terrain.loops,
        depth_cap=run.request.depth_cap,
        sub_queries=[_outcome(each, expedition) for each in inquiries],
        draft=draft,
        sources=[source for source in statements.sources.values() if source.id in cited],
        caveats=list(_caveats(run, expedition)),
        open_questions=questions,
        evaluation=_lowest_scores(expedition),
        terrain=terrain,
    )


def _why_not(topic: str, concepts: list[Concept], inquiries: list[Inquiry], sources: int) -> Iterator[str]:
    """Why the map did not converge, if it did not."""
    answered, asked = sum(each.answered for each in inquiries), counted(len(inquiries), "question")
    unknown = [concept.name for concept in concepts if not concept.claims]
    if not answered:
        yield f"None of {asked} found evidence: the sources lack “{topic}”, or know it by another name."
    elif answered < _LEAST_ANSWERED * len(inquiries):
        yield f"Only {answered} of {asked} found evidence: the sources mention “{topic}”, but say little about it."
    elif not concepts and sources >= _SCATTERED:
        yield f"No concept recurs among its {sources} sources: “{topic}” is too broad, or has several senses."
    if 2 * len(unknown) > len(concepts):
        yield f"The evidence keeps leading to concepts that it does not explain ({listed(unknown)}): it is too broad."


def _open_questions(terrain: Terrain, chart: Chart) -> list[str]:
    asked = {each.question: each.answered for each in terrain.inquiries}
    return [question for question in dict.fromkeys([*asked, *chart.questions]) if not asked.get(question)]


def _verdict(terrain: Terrain, expedition: Expedition, open_questions: list[str]) -> Verdict:
    if expedition.is_failing and not terrain.converged:
        return "BLOCKED"
    return "CONVERGED" if terrain.converged and not open_questions else "CONVERGED_WITH_GAPS"


def _outcome(inquiry: Inquiry, expedition: Expedition) -> SubQueryOutcome:
    """As its own run rated the question itself, without the background that the plan added."""
    result = expedition.results[inquiry.id]
    own = {sub.id for sub in result.plan.sub_queries if sub.origin == "question"} if result.plan else set()
    is_complete = all(sub.coverage == "COMPLETE" for sub in result.sub_queries if sub.id in own)
    coverage = "UNCOVERED" if not inquiry.answered else "COMPLETE" if is_complete else "PARTIAL"
    return SubQueryOutcome(id=inquiry.id, text=inquiry.question, coverage=coverage)


def _caveats(run: Run, expedition: Expedition) -> Iterator[Caveat]:
    yield from failures(expedition.diagnostics)
    yield from budget_caveats(run)
    # What holds for every report holds for the map: that it is vault-only, say, or that a model was missing.
    reports = [result.caveats for result in expedition.results.values()]
    shared = [text for text in next(iter(reports), []) if all(text in caveats for caveats in reports)]
    yield from (Caveat(kind="scope", text=text) for text in shared if "section" not in text and "failed on" not in text)
    if expedition.kept_home:
        text = f"{counted(len(expedition.kept_home), 'question')} arose from the notes, and went to the vault alone."
        yield Caveat(kind="scope", text=text)
    text = "The choice of concepts, their standing and their order are drp's own reading. Each report has its caveats."
    yield Caveat(kind="inference", text=text)


def _lowest_scores(expedition: Expedition) -> dict[str, Score]:
    results = list(expedition.results.values())
    scores = [result.evaluation for result in results if result.answered] or [result.evaluation for result in results]
    return {
        name: Score(score=min(each[name] for each in scores), counts="the lowest of the map's reports")
        for name in next(iter(scores), {})
    }
