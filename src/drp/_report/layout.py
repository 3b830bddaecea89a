"""What a report says, and in which order."""

from collections import Counter
from collections.abc import Iterator

from drp._records import Changes, Report, Revisited, Section, Source, SubQueryOutcome
from drp._report.claim_layout import ClaimLayout
from drp._report.links import remark
from drp._report.map_layout import terrain_parts
from drp._report.outline import Bibliography, BibliographyEntry, Block, Bullets, Grid, Nearest, Outline, Paragraph, Part
from drp._report.translating import in_language
from drp._text.urls import host_of
from drp._text.words import counted, flat, listed, shortened

CLASS_NAMES = {"VAULT": "Vault", "WEB": "Web", "BROWSER_AI": "Browser AI", "API_AI": "API AI"}


def lay_out(report: Report) -> Outline:
    """Return the report's outline, in the question's language. A part with nothing to say is left out."""
    layout = ClaimLayout(report)
    if terrain := report.terrain:
        title = report.topic
        work = f"{counted(len(terrain.inquiries), 'question')} in {counted(terrain.loops, 'loop')}"
        parts = [*terrain_parts(report, terrain, layout), *_caveats_and_bibliography(report)]
    else:
        title = report.question
        work = f"{listed(report.searched)} searched" if report.searched else ""
        parts = list(_parts(report, layout))
    byline = " · ".join(filter(None, [str(report.date), work, report.outcome]))
    outline = Outline(report, title, byline, [part for part in parts if part.blocks], list(layout.footnotes.values()))
    return in_language(outline, report.language)


def _parts(report: Report, layout: ClaimLayout) -> Iterator[Part]:
    # Laid out first, so that the summary keeps an answer that is also new.
    summary = Part("summary", "Executive Summary", list(_summary(report, layout)))
    if report.changes:
        yield Part("other", "What Changed", list(_changes(report.changes, layout)))
    yield summary
    yield from _findings(report, layout)
    yield from _caveats_and_bibliography(report)
    if report.changes:
        lines = [_revisited_line(statement, with_reason=bool(statement.quote)) for statement in report.changes.holds]
        yield Part("appendix", "What Still Holds", [Bullets(lines) if lines else Paragraph("Nothing.")])
    yield from _appendices(report)


def _caveats_and_bibliography(report: Report) -> list[Part]:
    caveats = [caveat.text for caveat in report.caveats]
    return [
        Part("caveats", "Caveats", [Bullets(caveats)] if caveats else []),
        Part("bibliography", "Bibliography", list(_bibliography(report))),
    ]


def _summary(report: Report, layout: ClaimLayout) -> Iterator[Block]:
    if report.answered:
        yield from layout.blocks(report.draft.summary)
    else:
        yield Paragraph(_no_answer(report))
        if report.nearest:
            yield Nearest.of("Nearest, but no answer:", report.nearest)
    briefs = [caveat.brief for caveat in report.caveats if caveat.brief]
    if briefs:
        yield Paragraph(f"{briefs[0]}.", lead="Keep in mind:")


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


def _findings(report: Report, layout: ClaimLayout) -> Iterator[Part]:
    draft = report.draft
    yield from _titled_sections(draft.sections, layout)
    sections = {section.sub_query: section for section in draft.sections if section.title is None}
    disputed = {claim for conflict in draft.conflicts for claim in conflict.claims}
    # What is left of the question as typed comes after its parts, sides and themes.
    for sub in sorted(report.sub_queries, key=lambda sub: _is_as_typed(report, sub)):
        if section := sections.get(sub.id):
            yield Part("section", _heading(report, sub, section, layout), list(_section(section, disputed, layout)))
    inferences: list[Block] = []
    for claim in draft.synthesis:
        inferences += layout.blocks([claim])
    yield Part("synthesis", "Cross-Query Synthesis", [*map(layout.dispute, draft.conflicts), *inferences])


def _titled_sections(sections: list[Section], layout: ClaimLayout) -> Iterator[Part]:
    """Yield a writer's sections. A side of a conflict stays in its paragraph, which would not read without it."""
    parts: list[Part] = []
    for section in sections:
        if section.title is not None:
            if section.title or not parts:
                parts.append(Part("section", section.title or "In detail", []))
            parts[-1].blocks.extend(_section(section, set(), layout))
    yield from parts


def _is_as_typed(report: Report, sub: SubQueryOutcome) -> bool:
    return sub.text in (report.question, report.question.replace(" — ", " "))


def _heading(report: Report, sub: SubQueryOutcome, section: Section, layout: ClaimLayout) -> str:
    if not _is_as_typed(report, sub):
        return sub.text
    is_from_notes = all(layout.claims[claim].source_class == "VAULT" for claim in section.claims)
    return "More from your notes" if is_from_notes else "More from the sources"


def _section(section: Section, disputed: set[str], layout: ClaimLayout) -> Iterator[Block]:
    """Yield a section's blocks. The sides of a conflict are left for the synthesis, which prints them together."""
    for paragraph in section.paragraphs:
        yield from layout.blocks([claim for claim in paragraph if claim not in disputed])
    if section.table:
        yield layout.grid(section.table)
    yield from layout.blocks([claim for claim in section.takeaway if claim not in disputed], "Takeaway:")


def _bibliography(report: Report) -> Iterator[Block]:
    sources = sorted(report.sources, key=lambda source: source.title.lower())
    for source_class, name in CLASS_NAMES.items():
        entries = [bibliography_entry(source) for source in sources if source.source_class == source_class]
        if entries:
            yield Bibliography(name, entries)
    if report.answered and report.nearest:
        yield Nearest.of("Also close:", report.nearest)


def bibliography_entry(source: Source) -> BibliographyEntry:
    is_page = source.source_class == "WEB"
    where = source.venue or (host_of(source.url or source.location) if is_page else "")
    facts = [source.author, where, str(source.year or source.date or ""), source.doi and f"DOI {source.doi}"]
    kind = source.type if is_page and source.type != "site" else ""
    return BibliographyEntry(source, list(filter(None, facts)), ", ".join(filter(None, [kind, remark(source)])))


def _changes(changes: Changes, layout: ClaimLayout) -> Iterator[Block]:
    """Yield what a refresh found."""
    total = counted(len(changes.holds + changes.lost + changes.unchecked), "statement")
    tally = [
        counted(len(changes.holds), "still holds", "still hold"),
        counted(len(changes.lost), "has lost its support", "have lost their support"),
    ]
    if changes.unchecked:
        tally.append(f"{len(changes.unchecked)} could not be checked")
    in_summary = len(layout.printed.intersection(changes.new))
    where = f", {in_summary} of them in the summary" if in_summary else ""
    yield Paragraph(
        f"The report of {changes.date} (run {changes.run_id}) took {total} from its sources: {listed(tally)}. "
        f"{counted(len(changes.new), 'statement is', 'statements are')} new{where}."
    )
    for lead, statements in (("Lost their support:", changes.lost), ("Could not be checked:", changes.unchecked)):
        if statements:
            yield Paragraph(lead=lead)
            yield Bullets([_revisited_line(statement, with_reason=True) for statement in statements])
    if changes.added:
        yield Paragraph(lead="Added to the passages below:")
        yield Bullets([_revisited_line(statement, with_reason=False) for statement in changes.added])
    in_place = {statement.id for statement in changes.added}
    yield from layout.blocks([claim for claim in changes.new if claim not in in_place], "New:")


def _revisited_line(statement: Revisited, with_reason: bool) -> str:
    line = f"“{shortened(flat(statement.text), 300)}” ({listed(statement.locations)})"
    if with_reason:
        line += f" {statement.reason}"
    if with_reason and statement.quote:
        line += f" Its nearest words now: “{shortened(flat(statement.quote), 300)}”"
    return line


def _appendices(report: Report) -> Iterator[Part]:
    """Yield the parts that say how the report was made."""
    rounds = f"{report.depth} of {report.depth_cap} follow-up rounds"
    yield Part("appendix", "Verdict", [Paragraph(f"{report.verdict}, after {rounds}.")])
    yield Part("appendix", "Self-Evaluation", [_scores(report)])
    yield Part("appendix", "Corrections Log", list(_corrections(report)))
    yield Part("appendix", "Missing Information Declaration", list(_missing_information(report)))
    deficient = [name for name, score in report.evaluation.items() if score.is_deficient]
    if deficient:
        remedy = "add sources on the question, or ask again in the words that your sources use"
        if report.verdict == "BLOCKED":
            remedy = f"resume run {report.run_id} once the sources that failed can be reached"
        text = f"{listed(deficient)} stayed under 3 after one repair. To recover, {remedy}."
        yield Part("appendix", "Recovery Declaration", [Paragraph(text)])


def _scores(report: Report) -> Grid:
    rows = []
    for name, score in report.evaluation.items():
        counts = f"{score.counts}. UNRESOLVED DEFICIENCY" if score.is_deficient else score.counts
        rows.append([Paragraph(name), Paragraph(str(score.score)), Paragraph(counts)])
    return Grid(["Criterion", "Score", "Counts"], rows)


def _corrections(report: Report) -> Iterator[Block]:
    places = {sub.id: f"on “{shortened(sub.text, 60)}”" for sub in report.sub_queries}
    lines = []
    for correction, count in Counter(report.draft.corrections).items():
        place = places.get(correction.sub_query or "", "among the inferences")
        times = f" ({count} times)" if count > 1 else ""
        lines.append(f"A statement {place} was {correction.action}: {correction.reason}{times}.")
    if lines:
        yield Bullets(lines)


def _missing_information(report: Report) -> Iterator[Block]:
    lines = [_gap(report, sub) for sub in report.sub_queries if sub.coverage != "COMPLETE"]
    if lines:
        yield Bullets(lines)
    if further := report.draft.open_questions:
        yield Paragraph("The evidence also leaves open:")
        yield Bullets(further)


def _gap(report: Report, sub: SubQueryOutcome) -> str:
    name = "The question as a whole" if sub.text == report.question else f"“{sub.text}”"
    if sub.coverage == "UNCOVERED":
        return f"{name} is UNCOVERED."
    lack = f"nothing on {listed(sub.missing, 'or')}" if sub.missing else "too few independent sources answer it"
    return f"{name} is PARTIAL: {lack}."
