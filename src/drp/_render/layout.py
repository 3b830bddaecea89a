"""What a report says, and in which order."""

from collections.abc import Iterator
from itertools import pairwise

from drp._records import Claim, Report, Section, Source, SubQueryOutcome
from drp._render.appendices import appendices
from drp._render.changes import still_holding, what_changed
from drp._render.links import remark
from drp._render.outline import Block, Bullets, Entry, Outline, Paragraph, Part, References
from drp._render.prose import Prose
from drp._render.terrain import terrain_parts
from drp._text.urls import host_of
from drp._text.words import counted, word_count

CLASS_NAMES = {"VAULT": "Vault", "WEB": "Web", "BROWSER_AI": "Browser AI", "API_AI": "API AI"}
_SUMMARY_CAVEAT_WORDS = 50


def lay_out(report: Report) -> Outline:
    prose = Prose(report)
    if terrain := report.terrain:
        parts = [*terrain_parts(report, terrain, prose), *_backing(report)]
        work = f"{counted(len(terrain.inquiries), 'question')} in {counted(terrain.loops, 'loop')}"
        return Outline(report, work, parts, list(prose.notes.values()))
    parts = [
        *([what_changed(report.changes, prose)] if report.changes else []),
        Part("summary", "Executive Summary", [*_summary(report, prose), *_largest_caveats(report)]),
        *_findings(report, prose),
        *_backing(report),
        *([still_holding(report.changes)] if report.changes else []),
        *appendices(report),
    ]
    work = f"Depth: {report.depth} of {report.depth_cap} follow-up rounds"
    return Outline(report, work, parts, list(prose.notes.values()))


def _backing(report: Report) -> list[Part]:
    bibliography = Part("bibliography", "Bibliography", list(_bibliography(report)))
    return [Part("caveats", "Caveats", [_caveats(report)]), bibliography]


def _summary(report: Report, prose: Prose) -> list[Block]:
    if report.answered:
        return list(map(prose.paragraph, _summary_paragraphs([prose.claims[claim] for claim in report.draft.summary])))
    if report.verdict == "BLOCKED":
        text = (
            "This question could not be answered, because the sources that it needs failed. "
            "That says nothing about whether evidence exists."
        )
    elif any(sub.coverage != "UNCOVERED" for sub in report.sub_queries):
        text = "This question could not be answered: evidence was found, but none fit the cap and passed the check."
    else:
        text = "The sources consulted do not answer this question: no evidence was found that addresses it."
    return [Paragraph(text)]


def _summary_paragraphs(claims: list[Claim]) -> Iterator[list[str]]:
    """A break between parts of the question, and where a title would seem to cover the next statement."""
    paragraph = claims[:1]
    for previous, claim in pairwise(claims):
        turns = claim.sub_query != previous.sub_query and len(paragraph) > 1
        leaves_title = (
            previous.context
            and not claim.context
            and [q.source for q in claim.citations[:1]] != [previous.citations[0].source]
        )
        if turns or leaves_title:
            yield [each.id for each in paragraph]
            paragraph = []
        paragraph.append(claim)
    if paragraph:
        yield [each.id for each in paragraph]


def _largest_caveats(report: Report) -> list[Block]:
    """In a few words each; the Caveats section has them in full."""
    briefs = list(dict.fromkeys(caveat.brief for caveat in report.caveats if caveat.brief))
    while len(briefs) > 1 and word_count(" ".join(briefs)) > _SUMMARY_CAVEAT_WORDS:
        briefs.pop()
    return [Paragraph(f"{'; '.join(briefs)}.", lead="Keep in mind:")] if briefs else []


def _findings(report: Report, prose: Prose) -> Iterator[Part]:
    if not report.answered:
        return
    sections = {section.sub_query: section for section in report.draft.sections}
    for number, sub in enumerate(report.sub_queries, 1):
        section = sections.get(sub.id, Section(sub_query=sub.id))
        yield Part("section", f"{number}. {sub.text}", list(_section(report, sub, section, prose)))
    none = Paragraph("The findings are too few, or too far apart, to draw a connection between the sections.")
    yield Part("synthesis", "Cross-Query Synthesis", [prose.paragraph([c]) for c in report.draft.synthesis] or [none])


def _section(report: Report, sub: SubQueryOutcome, section: Section, prose: Prose) -> Iterator[Block]:
    # The two sides of a conflict are printed together, once, in the section of the first.
    conflicts = [each for each in report.draft.conflicts if prose.claims[each.claims[0]].sub_query == sub.id]
    if not (section.claims or conflicts):
        yield Paragraph(
            "Nothing was found on this."
            if sub.coverage == "UNCOVERED"
            else "What was found on this is quoted in another section, did not fit the word limit, or failed the check."
        )
        return
    disputed = {claim for conflict in report.draft.conflicts for claim in conflict.claims}
    undisputed = ([claim for claim in paragraph if claim not in disputed] for paragraph in section.paragraphs)
    yield from map(prose.paragraph, filter(None, undisputed))
    if section.table:
        yield prose.grid(section.table)
    yield from map(prose.dispute, conflicts)
    if disputed.intersection(section.takeaway):
        text = "The sources differ on this, as shown above, so it should not be taken as settled."
        yield Paragraph(text, lead="Takeaway:")
    elif section.takeaway:
        yield prose.paragraph(section.takeaway, "Takeaway:")


def _caveats(report: Report) -> Block:
    lines = [caveat.text for caveat in report.caveats]
    if report.answered and report.open_questions and not report.terrain:
        lines.append(
            f"{counted(len(report.open_questions), 'question')} left open: see the Missing Information Declaration."
        )
    return Bullets(lines) if lines else Paragraph("None.")


def _bibliography(report: Report) -> Iterator[Block]:
    for source_class, name in CLASS_NAMES.items():
        if sources := [source for source in report.sources if source.source_class == source_class]:
            yield References(name, list(map(entry, sorted(sources, key=lambda source: source.title.lower()))))
    if not report.sources:
        yield Paragraph("No source is cited.")


def entry(source: Source) -> Entry:
    is_page = source.source_class == "WEB"
    where = source.venue or host_of(source.url or source.location) * is_page
    facts = [source.author, where, str(source.year or source.date or ""), source.doi and f"DOI {source.doi}"]
    kind = source.type * (is_page and source.type != "site")
    return Entry(source, list(filter(None, facts)), ", ".join(filter(None, [kind, remark(source)])))
