"""The report in Markdown, for Obsidian and GitHub."""

import datetime
import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from drp._records import Block as SourceBlock
from drp._records import Inquiry, Report, Terrain, TextRun
from drp._report.excerpt_markdown import quoted, set_excerpt
from drp._report.layout import lay_out
from drp._report.links import BETWEEN_ADDRESSES, escaped, link, original, remark
from drp._report.outline import (
    FOLD_TITLE,
    Bibliography,
    BibliographyEntry,
    Block,
    Bullets,
    Dispute,
    Excerpt,
    Footnote,
    Grid,
    Nearest,
    Outline,
    Paragraph,
    Part,
    Span,
    Statement,
)
from drp._text.controls import without_controls
from drp._text.words import flat

_STYLES = {"known": "stroke:#2e8b57", "contested": "stroke:#d08a00", "open": "stroke:#c0392b,stroke-dasharray:4"}


def diagram(terrain: Terrain) -> str:
    if not (terrain.concepts or terrain.neighbours):
        return ""
    nodes = {concept.name: f"c{number}" for number, concept in enumerate(terrain.concepts, 1)}
    lines = [f'topic(["{_label(terrain.topic)}"])']
    for concept in terrain.concepts:
        node = nodes[concept.name]
        lines.append(f'topic --- {node}["{_label(concept.name)} ({concept.standing})"]:::{concept.standing}')
        lines += [f"{nodes[basis]} --> {node}" for basis in concept.builds_on]
    lines += [f'n{number}("{_label(each.name)}") -.- topic' for number, each in enumerate(terrain.neighbours, 1)]
    lines += [f"classDef {standing} {style},stroke-width:2px" for standing, style in _STYLES.items()]
    key = "An arrow leads from a concept to one whose account uses it. A dotted line leads to a neighbouring field."
    return "## Diagram\n\n```mermaid\nflowchart LR\n" + "".join(f"    {line}\n" for line in lines) + f"```\n\n{key}"


def reports(terrain: Terrain) -> str:
    return "## Reports\n\n" + ("\n".join(map(_line, terrain.inquiries)) or "None.")


def _label(text: str) -> str:
    return flat(re.sub(r"[^\w\s,.'’+/-]", " ", text))


def _line(inquiry: Inquiry) -> str:
    where = f"[[{PurePath(inquiry.path).stem}]]" if inquiry.path else f"`drp show {inquiry.run_id}`"
    return f"- Loop {inquiry.loop}: {escaped(inquiry.question)} {'' if inquiry.answered else 'Still open: '}{where}"


def to_markdown(report: Report) -> str:
    return set_markdown(lay_out(report))


def set_markdown(outline: Outline) -> str:
    report = outline.report
    shown = [part for part in outline.parts if part.kind != "appendix"]
    blocks = [
        frontmatter("terrain_map" if report.terrain else "resource", report.nexus, report.date, report.run_id),
        f"# {escaped(outline.title)}",
        outline.byline,
        *(block for part in shown for block in [*_before(part, report), *part_of(part)]),
        _folded([part for part in outline.parts if part.kind == "appendix"]),
        "\n".join(map(footnote, outline.notes)),
    ]
    return without_controls("\n\n".join(filter(None, blocks))) + "\n"


def _folded(parts: Sequence[Part]) -> str:
    blocks = [block for part in parts for block in [f"**{escaped(part.title)}**", *map(_block, part.blocks)]]
    return quoted(f"[!info]- {FOLD_TITLE}\n" + "\n\n".join(blocks)) if blocks else ""


def _before(part: Part, report: Report) -> list[str]:
    return [diagram(report.terrain), reports(report.terrain)] if report.terrain and part.kind == "caveats" else []


def frontmatter(kind: str, nexus: Sequence[str], date: datetime.date, run_id: str) -> str:
    lines = [
        f"type: {kind}",
        f"nexus: {json.dumps(nexus, ensure_ascii=False)}",
        "tags: [research, drp]",
        f"date created: {date}",
        f"date modified: {date}",
        f"drp_run: {run_id}",
    ]
    return "\n".join(["---", *lines, "---"])


def part_of(part: Part) -> Iterator[str]:
    yield f"## {escaped(part.title)}"
    for is_list, blocks in groupby(part.blocks, lambda block: isinstance(block, Paragraph) and bool(block.marker)):
        yield ("\n" if is_list else "\n\n").join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return paragraph(block)
        case Excerpt():
            return _excerpt(block)
        case Nearest():
            return f"**{block.lead}** {', '.join(link(*place) for place in block.places)}"
        case Bullets():
            return "\n".join(f"- {escaped(item)}" for item in block.items)
        case Grid():
            rows = [map(escaped, block.columns), ["---"] * len(block.columns), *(map(paragraph, r) for r in block.rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        case Dispute():
            sides = [_excerpt(side) if isinstance(side, Excerpt) else f"- {_statement(side)}" for side in block.sides]
            return quoted("\n\n".join([f"[!WARNING]\n**{block.heading}.** {escaped(block.note)}", *sides]))
        case Bibliography():
            return f"### {block.heading}\n\n" + "\n".join(map(_entry, block.entries))


def _excerpt(excerpt: Excerpt) -> str:
    source, first = excerpt.source, excerpt.claims[0]
    labels = " ".join(f"[{label}]" for label in excerpt.labels)
    name = " · ".join(filter(None, [f"**{link(source, excerpt.quote)}**", excerpt.date, labels]))
    lead_in = f"*{escaped(first.context)}* …\n\n" if first.context else ""
    return f"{name}\n" + quoted(lead_in + "\n\n…\n\n".join(set_excerpt(claim.excerpt) for claim in excerpt.claims))


def paragraph(block: Paragraph) -> str:
    # An inference has a line to itself, so that its basis cannot seem to run on into the next statement.
    parts = [f"\n{_statement(each)}\n" if each.is_inferred else _statement(each) for each in block.statements]
    body = re.sub(r" *\n\s*", "\n", " ".join([escaped(block.text), *parts])).strip()
    if block.marker:
        return f"{block.marker} {flat(body)}"
    return f"**{escaped(block.lead)}** {body}".rstrip() if block.lead else body


def _statement(statement: Statement) -> str:
    claim = statement.claim
    text = (f"*{escaped(statement.lead_in)}:* " if statement.lead_in else "") + with_code(claim.text)
    marks = "".join(f"[^{number}]" for number in statement.notes)
    labels = "".join(f" [{label}]" for label in statement.labels)  # "[^1][VAULT]" would be read as a reference link
    return (
        f"{text}{labels} Basis: {escaped(claim.reasoning)}.{marks}" if statement.is_inferred else text + marks + labels
    )


def with_code(text: str) -> str:
    parts = re.split("`([^`]+)`", text)
    runs = [TextRun(text=part, style="code" if n % 2 else "plain") for n, part in enumerate(parts) if part]
    return set_excerpt([SourceBlock(runs=runs)]).replace("|", "\\|") if len(parts) > 1 else escaped(text)


def _entry(entry: BibliographyEntry) -> str:
    source = entry.source
    if entry.styled:
        text = "".join(map(_span, entry.styled)) + (f" {link(source)}" if source.source_class == "VAULT" else "")
    else:
        text = ", ".join(filter(None, [link(source), *map(escaped, entry.facts), original(source)]))
    return f"- {text}{f' ({entry.remark})' if entry.remark else ''}"


def _span(span: Span) -> str:
    def marked(words: re.Match[str]) -> str:
        return f"*{escaped(words[0])}*" if span.is_italic else escaped(words[0])

    parts = enumerate(BETWEEN_ADDRESSES.split(span.text))
    return "".join(f"<{part}>" if n % 2 else re.sub(r"\S(?:.*\S)?", marked, part) for n, part in parts)


def footnote(note: Footnote) -> str:
    where = ", ".join(filter(None, [link(note.source, note.quote), original(note.source), remark(note.source)]))
    basis = f" Basis: {escaped(note.basis)}." if note.basis else ""
    return f"[^{note.number}]: “{escaped(note.quote.text)}” — {where} ({note.confidence} confidence){basis}"
