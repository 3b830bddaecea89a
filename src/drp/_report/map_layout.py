"""What a terrain map says, and in which order."""

from collections.abc import Iterator

from drp._records import Concept, Report, Terrain
from drp._report.claim_layout import ClaimLayout
from drp._report.outline import Block, Bullets, Excerpt, Nearest, Paragraph, Part
from drp._text.words import capitalised, listed


def terrain_parts(report: Report, terrain: Terrain, layout: ClaimLayout) -> Iterator[Part]:
    if terrain.redefine:
        nearest = [Nearest.of("Nearest, but no answer:", report.nearest)] if report.nearest else []
        yield Part("other", "The Topic Needs Redefining", [Bullets(terrain.redefine), *nearest])
    elif not terrain.converged:
        text = "Sources failed or a budget ran out, as the caveats say. That says nothing about the topic."
        yield Part("other", "The Map Is Unfinished", [Paragraph(text)])
    if report.answered:
        yield Part("other", "Scope and Boundary", list(_scope(terrain, layout)))
        yield Part("other", "Main Concepts", list(_concepts(terrain.concepts, layout)))
        schools: list[Block] = [*layout.blocks(terrain.schools), *map(layout.dispute, report.draft.conflicts)]
        yield Part("other", "Rival Schools", schools)
        yield Part("other", "What to Learn First", list(_what_to_learn(report, terrain)))
        neighbours = [concept for concept in terrain.neighbours if not layout.printed.issuperset(concept.claims)]
        yield Part("other", "Neighbouring Fields", list(_concepts(neighbours, layout)))
        closed: list[Block] = []
        for inquiry in terrain.inquiries:
            closed += layout.blocks(inquiry.claims, inquiry.question)
        yield Part("other", "Closed Gaps", closed)
        yield Part("other", "Open Questions", [Bullets(report.open_questions)] if report.open_questions else [])
    step = _next_step(report, terrain)
    yield Part("other", "Next Step", [Paragraph(step)] if step else [])


def _scope(terrain: Terrain, layout: ClaimLayout) -> Iterator[Block]:
    yield from layout.blocks(terrain.scope)
    for lead, concepts in (("Inside:", terrain.concepts), ("Beyond its edge:", terrain.neighbours)):
        if concepts:
            yield Paragraph(f"{listed([concept.name for concept in concepts])}.", lead=lead)


def _concepts(concepts: list[Concept], layout: ClaimLayout) -> Iterator[Block]:
    for concept in concepts:
        standing = "" if concept.standing == "known" else f" ({concept.standing})"
        lead = f"{capitalised(concept.name)}{standing}:"
        blocks = list(layout.blocks(concept.claims, lead))
        if not blocks:
            yield Paragraph("Quoted above." if concept.claims else "No report explains it.", lead=lead)
        elif not standing and _is_captioned(concept.name, blocks[-1]):
            yield blocks[-1]
        else:
            yield from blocks


def _is_captioned(name: str, block: Block) -> bool:
    """Return whether it is an excerpt whose own caption gives the name."""
    return isinstance(block, Excerpt) and name in (block.source.title, block.quote.heading)


def _what_to_learn(report: Report, terrain: Terrain) -> Iterator[Block]:
    first = report.draft.findings_behind(terrain.scope[:1]) or report.draft.findings
    title = next(source.title for source in report.sources if source.id == first[0].citations[0].source)
    yield Paragraph(f"“{title}”.", lead="Read first:")
    steps = []
    for concept in terrain.concepts:
        later = [other.name for other in terrain.concepts if concept.name in other.builds_on]
        if later:
            steps.append(f"{capitalised(concept.name)}, before {listed(later)}")
    if steps:
        yield Bullets(steps)


def _next_step(report: Report, terrain: Terrain) -> str:
    narrower = [concept.name for concept in terrain.concepts if concept.claims]
    if terrain.redefine:
        way = f"narrow it, for instance to “{narrower[0]}”" if narrower else "reword it, or add sources that cover it"
        return f"Redefine the topic: {way}. Then map it again."
    if not terrain.converged:
        return f"Once that is mended, go on with: drp resume {report.run_id}"
    if report.open_questions:
        return f"Look for a source on the first open question: {report.open_questions[0]}"
    return f"Map “{terrain.neighbours[0].name}”." if terrain.neighbours else ""
