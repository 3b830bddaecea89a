"""What a terrain map says, and in which order."""

from collections import Counter
from collections.abc import Iterator

from drp._records import Concept, Inquiry, Report, Terrain
from drp._render.outline import Block, Bullets, Paragraph, Part
from drp._render.prose import Prose
from drp._text.words import capitalised, listed


def terrain_parts(report: Report, terrain: Terrain, prose: Prose) -> Iterator[Part]:
    if terrain.redefine:
        yield Part(
            "other", "The Topic Needs Redefining", [Paragraph("The map did not converge."), Bullets(terrain.redefine)]
        )
    elif not terrain.converged:
        text = "Sources failed or a budget ran out, as the caveats say. That says nothing about the topic."
        yield Part("other", "The Map Is Unfinished", [Paragraph(text)])
    if report.answered:
        yield _part("Scope and Boundary", _scope(terrain, prose))
        yield _part("Main Concepts", (_concept(concept, prose) for concept in terrain.concepts))
        yield _part("Rival Schools", _schools(report, terrain, prose))
        yield _part("What to Learn First", _learning(report, terrain))
        yield _part("Neighbouring Fields", _neighbours(terrain, prose))
        yield _part("Closed Gaps", (_closed(each, prose) for each in terrain.inquiries if each.claims))
    none_open = Paragraph("Each question that the map asked found evidence. That does not make the field settled.")
    yield Part("other", "Open Questions", [Bullets(report.open_questions) if report.open_questions else none_open])
    yield Part("other", "Next Step", [Paragraph(_next_step(report, terrain))])


def _part(title: str, blocks: Iterator[Block]) -> Part:
    return Part("other", title, list(blocks) or [Paragraph("Nothing was found on this.")])


def _scope(terrain: Terrain, prose: Prose) -> Iterator[Block]:
    yield from (prose.paragraph([claim]) for claim in terrain.scope)
    for lead, concepts in (("Inside:", terrain.concepts), ("Beyond its edge:", terrain.neighbours)):
        if concepts:
            yield Paragraph(f"{listed([concept.name for concept in concepts])}.", lead=lead)


def _concept(concept: Concept, prose: Prose) -> Block:
    lead = f"{capitalised(concept.name)} ({concept.standing}):"
    return prose.paragraph(concept.claims, lead) if concept.claims else Paragraph("No report explains it.", lead=lead)


def _schools(report: Report, terrain: Terrain, prose: Prose) -> Iterator[Block]:
    yield from (prose.paragraph([claim]) for claim in terrain.schools)
    yield from map(prose.dispute, report.draft.conflicts)


def _learning(report: Report, terrain: Terrain) -> Iterator[Block]:
    steps = []
    for concept in [concept for concept in terrain.concepts if concept.claims][:4]:
        later = [other.name for other in terrain.concepts if concept.name in other.builds_on]
        steps.append(capitalised(concept.name) + f", which comes up in the account of {listed(later)}" * bool(later))
    yield from [Bullets(steps)] * bool(steps)
    yield Paragraph(f"“{_most_cited(report)}”, which this map cites most.", lead="Read first:")


def _most_cited(report: Report) -> str:
    cited = Counter(quote.source for claim in report.draft.claims for quote in claim.citations)
    return max(report.sources, key=lambda source: cited[source.id]).title


def _neighbours(terrain: Terrain, prose: Prose) -> Iterator[Block]:
    yield from (
        prose.paragraph(each.claims, f"{capitalised(each.name)}:") for each in terrain.neighbours if each.claims
    )
    if untied := [each.name for each in terrain.neighbours if not each.claims]:
        yield Paragraph(f"{listed(untied)}.", lead="Also near:")


def _closed(inquiry: Inquiry, prose: Prose) -> Block:
    quote = prose.claims[inquiry.claims[0]].citations[0]
    if note := prose.notes.get(quote):
        return Paragraph(f"Answered above, by note {note.number}: “{note.source.title}”.", lead=inquiry.question)
    return prose.paragraph(inquiry.claims, inquiry.question)


def _next_step(report: Report, terrain: Terrain) -> str:
    narrower = [concept.name for concept in terrain.concepts if concept.claims]
    if terrain.redefine:
        way = f"narrow it, for instance to “{narrower[0]}”" if narrower else "reword it, or add sources that cover it"
        return f"Redefine the topic: {way}. Then map it again."
    if not terrain.converged:
        return f"Once that is mended, go on with: drp resume {report.run_id}"
    reading = f"Read “{_most_cited(report)}”. " if report.answered else ""
    if report.open_questions:
        return f"{reading}Then look for a source on the first open question: {report.open_questions[0]}"
    return reading + (f"Then map “{terrain.neighbours[0].name}”." if terrain.neighbours else "")
