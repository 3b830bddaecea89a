"""What a report says, and in which order."""

from collections.abc import Iterator

from drp._records import Report, Section, Source, SubQueryOutcome
from drp._report.appendices import appendices
from drp._report.changes import still_holding, what_changed
from drp._report.links import remark
from drp._report.map_layout import terrain_parts
from drp._report.outline import Bibliography, BibliographyEntry, Block, Bullets, Nearest, Outline, Paragraph, Part
from drp._report.prose import ClaimLayout
from drp._report.translating import in_language
from drp._text.urls import host_of
from drp._text.words import counted, listed

CLASS_NAMES = {"VAULT": "Vault", "WEB": "Web", "BROWSER_AI": "Browser AI", "API_AI": "API AI"}


def lay_out(report: Report) -> Outline:
    """A part with nothing to say is left out."""
    prose = ClaimLayout(report)
    if terrain := report.terrain:
        title = report.topic
        work = f"{counted(len(terrain.inquiries), 'question')} in {counted(terrain.loops, 'loop')}"
        parts = [*terrain_parts(report, terrain, prose), *_backing(report)]
    else:
        title = report.question
        work = f"{listed(report.searched)} searched" if report.searched else ""
        # Set first, so that the summary keeps an answer that is also new.
        summary = Part("summary", "Executive Summary", list(_summary(report, prose)))
        parts = [
            *([what_changed(report.changes, prose)] if report.changes else []),
            summary,
            *_findings(report, prose),
            *_backing(report),
            *([still_holding(report.changes)] if report.changes else []),
            *appendices(report),
        ]
    byline = " · ".join(filter(None, [str(report.date), work, report.outcome]))
    outline = Outline(report, title, byline, [part for part in parts if part.blocks], list(prose.notes.values()))
    return in_language(outline, report.language)


def _backing(report: Report) -> list[Part]:
    caveats = [caveat.text for caveat in report.caveats]
    return [
        Part("caveats", "Caveats", [Bullets(caveats)] if caveats else []),
        Part("bibliography", "Bibliography", list(_bibliography(report))),
    ]


def _summary(report: Report, prose: ClaimLayout) -> Iterator[Block]:
    if report.answered:
        yield from prose.blocks(report.draft.summary)
    else:
        yield Paragraph(_no_answer(report))
        if report.nearest:
            yield Nearest.of("Nearest, but no answer:", report.nearest)
    if largest := next((caveat.brief for caveat in report.caveats if caveat.brief), ""):
        yield Paragraph(f"{largest}.", lead="Keep in mind:")


def _no_answer(report: Report) -> str:
    if report.verdict == "BLOCKED":
        return (
            "This question could not be answered, because the sources that it needs failed. "
            "That says nothing about whether evidence exists."
        )
    if report.draft.corrections and any(sub.coverage != "UNCOVERED" for sub in report.sub_queries):
        return "This question could not be answered: evidence was found, but none fit the cap and passed the check."
    text = "The sources consulted do not answer this question."
    terms = [f"“{term}”" for term in report.unknown_terms]
    return f"{text} None of them mentions {listed(terms, 'or')}." if terms else text


def _findings(report: Report, prose: ClaimLayout) -> Iterator[Part]:
    draft = report.draft
    yield from _as_written(draft.sections, prose)
    sections = {section.sub_query: section for section in draft.sections if section.title is None}
    disputed = {claim for conflict in draft.conflicts for claim in conflict.claims}
    # What is left of the question as typed comes after its parts, sides and themes.
    for sub in sorted(report.sub_queries, key=lambda sub: _is_as_typed(report, sub)):
        if section := sections.get(sub.id):
            yield Part("section", _heading(report, sub, section, prose), list(_section(section, disputed, prose)))
    inferences = [block for claim in draft.synthesis for block in prose.blocks([claim])]
    yield Part("synthesis", "Cross-Query Synthesis", [*map(prose.dispute, draft.conflicts), *inferences])


def _as_written(sections: list[Section], prose: ClaimLayout) -> Iterator[Part]:
    """Yield a writer's sections. A side of a conflict stays in its paragraph, which would not read without it."""
    parts: list[Part] = []
    for section in sections:
        if section.title is not None:
            if section.title or not parts:
                parts.append(Part("section", section.title or "In detail", []))
            parts[-1].blocks.extend(_section(section, set(), prose))
    yield from parts


def _is_as_typed(report: Report, sub: SubQueryOutcome) -> bool:
    return sub.text in (report.question, report.question.replace(" — ", " "))


def _heading(report: Report, sub: SubQueryOutcome, section: Section, prose: ClaimLayout) -> str:
    if not _is_as_typed(report, sub):
        return sub.text
    is_from_notes = all(prose.claims[claim].source_class == "VAULT" for claim in section.claims)
    return "More from your notes" if is_from_notes else "More from the sources"


def _section(section: Section, disputed: set[str], prose: ClaimLayout) -> Iterator[Block]:
    """The sides of a conflict are left for the synthesis, which prints them together."""
    for paragraph in section.paragraphs:
        yield from prose.blocks([claim for claim in paragraph if claim not in disputed])
    if section.table:
        yield prose.grid(section.table)
    yield from prose.blocks([claim for claim in section.takeaway if claim not in disputed], "Takeaway:")


def _bibliography(report: Report) -> Iterator[Block]:
    for source_class, name in CLASS_NAMES.items():
        if sources := [source for source in report.sources if source.source_class == source_class]:
            yield Bibliography(name, list(map(entry, sorted(sources, key=lambda source: source.title.lower()))))
    if report.answered and report.nearest:
        yield Nearest.of("Also close:", report.nearest)


def entry(source: Source) -> BibliographyEntry:
    is_page = source.source_class == "WEB"
    where = source.venue or (host_of(source.url or source.location) if is_page else "")
    facts = [source.author, where, str(source.year or source.date or ""), source.doi and f"DOI {source.doi}"]
    kind = source.type if is_page and source.type != "site" else ""
    return BibliographyEntry(source, list(filter(None, facts)), ", ".join(filter(None, [kind, remark(source)])))
