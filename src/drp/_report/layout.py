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


def appendices(report: Report) -> Iterator[Part]:
    rounds = f"{report.depth} of {report.depth_cap} follow-up rounds"
    yield Part("appendix", "Verdict", [Paragraph(f"{report.verdict}, after {rounds}.")])
    yield Part("appendix", "Self-Evaluation", [_scores(report)])
    yield Part("appendix", "Corrections Log", list(_corrections(report)))
    yield Part("appendix", "Missing Information Declaration", list(_declaration(report)))
    if deficient := [name for name, score in report.evaluation.items() if score.is_deficient]:
        remedy = (
            f"resume run {report.run_id} once the sources that failed can be reached"
            if report.verdict == "BLOCKED"
            else "add sources on the question, or ask again in the words that your sources use"
        )
        text = f"{listed(deficient)} stayed under 3 after one repair. To recover, {remedy}."
        yield Part("appendix", "Recovery Declaration", [Paragraph(text)])


def _scores(report: Report) -> Grid:
    rows = [
        [name, str(score.score), score.counts + (". UNRESOLVED DEFICIENCY" if score.is_deficient else "")]
        for name, score in report.evaluation.items()
    ]
    return Grid(["Criterion", "Score", "Counts"], [[Paragraph(cell) for cell in row] for row in rows])


def _corrections(report: Report) -> Iterator[Block]:
    places = {sub.id: f"on “{shortened(sub.text, 60)}”" for sub in report.sub_queries}
    lines = [
        f"A statement {places.get(c.sub_query or '', 'among the inferences')} was {c.action}: {c.reason}"
        + (f" ({count} times)." if count > 1 else ".")
        for c, count in Counter(report.draft.corrections).items()
    ]
    if lines:
        yield Bullets(lines)


def _declaration(report: Report) -> Iterator[Block]:
    if lines := [_missing(report, sub) for sub in report.sub_queries if sub.coverage != "COMPLETE"]:
        yield Bullets(lines)
    if further := report.draft.open_questions:
        yield Paragraph("The evidence also leaves open:")
        yield Bullets(further)


def _missing(report: Report, sub: SubQueryOutcome) -> str:
    name = "The question as a whole" if sub.text == report.question else f"“{sub.text}”"
    if sub.coverage == "UNCOVERED":
        return f"{name} is UNCOVERED."
    lack = f"nothing on {listed(sub.missing, 'or')}" if sub.missing else "too few independent sources answer it"
    return f"{name} is PARTIAL: {lack}."


def what_changed(changes: Changes, prose: ClaimLayout) -> Part:
    return Part("other", "What Changed", list(_changes(changes, prose)))


def still_holding(changes: Changes) -> Part:
    lines = [_revisited_line(each, with_reason=bool(each.quote)) for each in changes.holds]
    return Part("appendix", "What Still Holds", [Bullets(lines) if lines else Paragraph("Nothing.")])


def _changes(changes: Changes, prose: ClaimLayout) -> Iterator[Block]:
    total = counted(len(changes.holds + changes.lost + changes.unchecked), "statement")
    tally = [
        counted(len(changes.holds), "still holds", "still hold"),
        counted(len(changes.lost), "has lost its support", "have lost their support"),
        *([f"{len(changes.unchecked)} could not be checked"] if changes.unchecked else []),
    ]
    in_summary = len(prose.printed.intersection(changes.new))
    where = f", {in_summary} of them in the summary" if in_summary else ""
    yield Paragraph(
        f"The report of {changes.date} (run {changes.run_id}) took {total} from its sources: {listed(tally)}. "
        f"{counted(len(changes.new), 'statement is', 'statements are')} new{where}."
    )
    for lead, statements in (("Lost their support:", changes.lost), ("Could not be checked:", changes.unchecked)):
        if statements:
            yield Paragraph(lead=lead)
            yield Bullets([_revisited_line(each, with_reason=True) for each in statements])
    if changes.added:
        yield Paragraph(lead="Added to the passages below:")
        yield Bullets([_revisited_line(each, with_reason=False) for each in changes.added])
    in_place = {each.id for each in changes.added}
    yield from prose.blocks([claim for claim in changes.new if claim not in in_place], "New:")


def _revisited_line(statement: Revisited, with_reason: bool) -> str:
    now = f" Its nearest words now: “{shortened(flat(statement.quote), 300)}”" if statement.quote else ""
    return f"“{shortened(flat(statement.text), 300)}” ({listed(statement.locations)})" + (
        f" {statement.reason}{now}" if with_reason else ""
    )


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
