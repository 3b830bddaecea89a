"""The report in Markdown, for Obsidian and GitHub."""

import json
from collections.abc import Iterator
from itertools import pairwise

from drp._records import Claim, Report, Section, Source, SubQueryOutcome
from drp._render.appendices import appendices
from drp._render.links import escaped, link, original, remark
from drp._render.prose import Prose
from drp._text.urls import host_of
from drp._text.words import counted, word_count

_SUMMARY_CAVEAT_WORDS = 50
_CLASS_NAMES = {"VAULT": "Vault", "WEB": "Web", "BROWSER_AI": "Browser AI", "API_AI": "API AI"}


def to_markdown(report: Report) -> str:
    prose = Prose(report)
    blocks = [
        _frontmatter(report),
        f"# {escaped(report.topic)}",
        f"{report.date} · Verdict: {report.verdict} · Depth: {report.depth} of {report.depth_cap} follow-up rounds",
        f"> {escaped(report.question)}",
        *_summary(report, prose),
        *_findings(report, prose),
        "## Caveats",
        _caveats(report),
        *_bibliography(report),
        *appendices(report),
        "\n".join(prose.footnotes()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _frontmatter(report: Report) -> str:
    lines = [
        "type: resource",
        f"nexus: {json.dumps(report.nexus, ensure_ascii=False)}",
        "tags: [research, drp]",
        f"date created: {report.date}",
        f"date modified: {report.date}",
        f"drp_run: {report.run_id}",
    ]
    return "\n".join(["---", *lines, "---"])


def _summary(report: Report, prose: Prose) -> Iterator[str]:
    yield "## Executive Summary"
    if report.answered:
        yield from map(prose.paragraph, _summary_paragraphs([prose.claims[claim] for claim in report.draft.summary]))
    elif report.verdict == "BLOCKED":
        yield (
            "This question could not be answered, because the sources that it needs failed. "
            "That says nothing about whether evidence exists."
        )
    elif any(sub.coverage != "UNCOVERED" for sub in report.sub_queries):
        yield "This question could not be answered: evidence was found, but none fit the cap and passed the check."
    else:
        yield "The sources consulted do not answer this question: no evidence was found that addresses it."
    yield _largest_caveats(report)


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
    yield [each.id for each in paragraph]


def _largest_caveats(report: Report) -> str:
    """In a few words each; the Caveats section has them in full."""
    briefs = list(dict.fromkeys(caveat.brief for caveat in report.caveats if caveat.brief))
    while len(briefs) > 1 and word_count(" ".join(briefs)) > _SUMMARY_CAVEAT_WORDS:
        briefs.pop()
    return f"**Keep in mind:** {escaped('; '.join(briefs))}." if briefs else ""


def _findings(report: Report, prose: Prose) -> Iterator[str]:
    if not report.answered:
        return
    sections = {section.sub_query: section for section in report.draft.sections}
    for number, sub in enumerate(report.sub_queries, 1):
        yield f"## {number}. {escaped(sub.text)}"
        yield from _section(report, sub, sections.get(sub.id, Section(sub_query=sub.id)), prose)
    yield "## Cross-Query Synthesis"
    yield from (prose.paragraph([claim]) for claim in report.draft.synthesis)
    if not report.draft.synthesis:
        yield "The findings are too few, or too far apart, to draw a connection between the sections."


def _section(report: Report, sub: SubQueryOutcome, section: Section, prose: Prose) -> Iterator[str]:
    if not section.claims and not any(prose.claims[c.claims[0]].sub_query == sub.id for c in report.draft.conflicts):
        yield (
            "Nothing was found on this."
            if sub.coverage == "UNCOVERED"
            else "What was found on this is quoted in another section, did not fit the word limit, or failed the check."
        )
        return
    # The two sides of a conflict are printed together, once, in the section of the first.
    disputed = {claim for conflict in report.draft.conflicts for claim in conflict.claims}
    yield from (prose.paragraph([c for c in paragraph if c not in disputed]) for paragraph in section.paragraphs)
    if section.table:
        yield prose.table(section.table)
    for conflict in report.draft.conflicts:
        if prose.claims[conflict.claims[0]].sub_query == sub.id:
            heading = "Sources disagree" if conflict.is_firm else "The evidence is mixed"
            sides = [f"> - {prose.paragraph([claim])}" for claim in conflict.claims]
            yield "\n".join(["> [!WARNING]", f"> **{heading}.** {escaped(conflict.note)}", *sides])
    if disputed.intersection(section.takeaway):
        yield "**Takeaway:** The sources differ on this, as shown above, so it should not be taken as settled."
    elif section.takeaway:
        yield f"**Takeaway:** {prose.paragraph(section.takeaway)}"


def _caveats(report: Report) -> str:
    lines = [escaped(caveat.text) for caveat in report.caveats]
    if report.answered and report.open_questions:
        lines.append(
            f"{counted(len(report.open_questions), 'question')} left open: see the Missing Information Declaration."
        )
    return "\n".join(f"- {line}" for line in lines) or "None."


def _bibliography(report: Report) -> Iterator[str]:
    yield "## Bibliography"
    for source_class, name in _CLASS_NAMES.items():
        if sources := [source for source in report.sources if source.source_class == source_class]:
            yield f"### {name}"
            yield "\n".join(map(_entry, sorted(sources, key=lambda source: source.title.lower())))
    if not report.sources:
        yield "No source is cited."


def _entry(source: Source) -> str:
    is_page = source.source_class == "WEB"
    where = source.venue or host_of(source.url or source.location) * is_page
    when = source.year or source.date or ""
    facts = [source.author, where, str(when), source.doi and f"DOI {source.doi}"]
    notes = ", ".join(filter(None, [source.type * (is_page and source.type != "site"), remark(source)]))
    details = [link(source), *map(escaped, facts), original(source)]
    return f"- {', '.join(filter(None, details))}{f' ({notes})' * bool(notes)}"
