"""The report in Markdown, for Obsidian and GitHub."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from drp._records import Block as SourceBlock
from drp._records import Inquiry, Report, Terrain, TextRun
from drp._report.excerpt_markdown import as_blockquote, excerpt_to_markdown
from drp._report.layout import lay_out
from drp._report.links import BETWEEN_ADDRESSES, escape_markdown, link, original, remark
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

_NODE_STYLES = {"known": "stroke:#2e8b57", "contested": "stroke:#d08a00", "open": "stroke:#c0392b,stroke-dasharray:4"}


def to_markdown(report: Report) -> str:
    return outline_to_markdown(lay_out(report))


def outline_to_markdown(outline: Outline) -> str:
    """Return the Markdown of a report that is already laid out."""
    report = outline.report
    blocks = [_frontmatter(report), f"# {escape_markdown(outline.title)}", outline.byline]
    for part in outline.main_parts:
        if report.terrain and part.kind == "caveats":
            links = "\n".join(map(_inquiry_link, report.terrain.inquiries)) or "None."
            blocks += [_diagram(report.terrain), "## Reports", links]
        blocks += _part(part)
    blocks.append(_folded_callout(outline.appendices))
    blocks.append("\n".join(map(_footnote, outline.footnotes)))
    return without_controls("\n\n".join(filter(None, blocks))) + "\n"


def _folded_callout(parts: Sequence[Part]) -> str:
    blocks = []
    for part in parts:
        blocks += [f"**{escape_markdown(part.title)}**", *map(_block, part.blocks)]
    return as_blockquote(f"[!info]- {FOLD_TITLE}\n" + "\n\n".join(blocks)) if blocks else ""


def _frontmatter(report: Report) -> str:
    lines = [
        "type: terrain_map" if report.terrain else "type: resource",
        f"nexus: {json.dumps(report.nexus, ensure_ascii=False)}",
        "tags: [research, drp]",
        f"date created: {report.date}",
        f"date modified: {report.date}",
        f"drp_run: {report.run_id}",
    ]
    return "\n".join(["---", *lines, "---"])


def _part(part: Part) -> Iterator[str]:
    yield f"## {escape_markdown(part.title)}"
    for is_list, blocks in groupby(part.blocks, lambda block: isinstance(block, Paragraph) and bool(block.marker)):
        yield ("\n" if is_list else "\n\n").join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return _paragraph(block)
        case Excerpt():
            return _excerpt(block)
        case Nearest():
            return f"**{block.lead}** {', '.join(link(*place) for place in block.places)}"
        case Bullets():
            return "\n".join(f"- {escape_markdown(item)}" for item in block.items)
        case Grid():
            rows = [map(escape_markdown, block.columns), ["---"] * len(block.columns)]
            rows += [map(_paragraph, row) for row in block.rows]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        case Dispute():
            sides = [_excerpt(side) if isinstance(side, Excerpt) else f"- {_statement(side)}" for side in block.sides]
            return as_blockquote(
                "\n\n".join([f"[!WARNING]\n**{block.heading}.** {escape_markdown(block.remark)}", *sides])
            )
        case Bibliography():
            return f"### {block.heading}\n\n" + "\n".join(map(_entry, block.entries))


def _excerpt(excerpt: Excerpt) -> str:
    source, first = excerpt.source, excerpt.claims[0]
    labels = " ".join(f"[{label}]" for label in excerpt.labels)
    name = " · ".join(filter(None, [f"**{link(source, excerpt.quote)}**", excerpt.date, labels]))
    lead_in = f"*{escape_markdown(first.context)}* …\n\n" if first.context else ""
    return f"{name}\n" + as_blockquote(
        lead_in + "\n\n…\n\n".join(excerpt_to_markdown(claim.excerpt) for claim in excerpt.claims)
    )


def _paragraph(block: Paragraph) -> str:
    # An inference has a line to itself, so that its basis cannot seem to run on into the next statement.
    parts = [f"\n{_statement(s)}\n" if s.is_inferred else _statement(s) for s in block.statements]
    body = re.sub(r" *\n\s*", "\n", " ".join([escape_markdown(block.text), *parts])).strip()
    if block.marker:
        return f"{block.marker} {flat(body)}"
    return f"**{escape_markdown(block.lead)}** {body}".rstrip() if block.lead else body


def _statement(statement: Statement) -> str:
    claim = statement.claim
    text = with_code(claim.text)
    if statement.lead_in:
        text = f"*{escape_markdown(statement.lead_in)}:* {text}"
    marks = "".join(f"[^{number}]" for number in statement.footnotes)
    labels = "".join(f" [{label}]" for label in statement.labels)  # "[^1][VAULT]" would be read as a reference link
    if statement.is_inferred:
        return f"{text}{labels} Basis: {escape_markdown(claim.reasoning)}.{marks}"
    return text + marks + labels


def with_code(text: str) -> str:
    """Return a statement's text escaped, but with its code spans kept."""
    parts = re.split("`([^`]+)`", text)
    runs = [TextRun(text=part, style="code" if n % 2 else "plain") for n, part in enumerate(parts) if part]
    return (
        excerpt_to_markdown([SourceBlock(runs=runs)]).replace("|", "\\|") if len(parts) > 1 else escape_markdown(text)
    )


def _entry(entry: BibliographyEntry) -> str:
    source = entry.source
    if entry.styled:
        text = "".join(map(_span, entry.styled))
        if source.source_class == "VAULT":
            text += f" {link(source)}"
    else:
        text = ", ".join(filter(None, [link(source), *map(escape_markdown, entry.facts), original(source)]))
    return f"- {text} ({entry.remark})" if entry.remark else f"- {text}"


def _span(span: Span) -> str:
    def marked(words: re.Match[str]) -> str:
        return f"*{escape_markdown(words[0])}*" if span.is_italic else escape_markdown(words[0])

    parts = enumerate(BETWEEN_ADDRESSES.split(span.text))
    return "".join(f"<{part}>" if n % 2 else re.sub(r"\S(?:.*\S)?", marked, part) for n, part in parts)


def _footnote(footnote: Footnote) -> str:
    source, quote = footnote.source, footnote.quote
    where = ", ".join(filter(None, [link(source, quote), original(source), remark(source)]))
    basis = f" Basis: {escape_markdown(footnote.basis)}." if footnote.basis else ""
    return f"[^{footnote.number}]: “{escape_markdown(quote.text)}” — {where} ({footnote.confidence} confidence){basis}"


def _diagram(terrain: Terrain) -> str:
    """Return a map's concepts as a Mermaid flowchart, under a heading."""
    if not (terrain.concepts or terrain.neighbours):
        return ""
    nodes = {concept.name: f"c{number}" for number, concept in enumerate(terrain.concepts, 1)}
    lines = [f'topic(["{_node_label(terrain.topic)}"])']
    for concept in terrain.concepts:
        node = nodes[concept.name]
        lines.append(f'topic --- {node}["{_node_label(concept.name)} ({concept.standing})"]:::{concept.standing}')
        lines += [f"{nodes[basis]} --> {node}" for basis in concept.builds_on]
    for number, neighbour in enumerate(terrain.neighbours, 1):
        lines.append(f'n{number}("{_node_label(neighbour.name)}") -.- topic')
    lines += [f"classDef {standing} {style},stroke-width:2px" for standing, style in _NODE_STYLES.items()]
    key = "An arrow leads from a concept to one whose account uses it. A dotted line leads to a neighbouring field."
    return "## Diagram\n\n```mermaid\nflowchart LR\n" + "".join(f"    {line}\n" for line in lines) + f"```\n\n{key}"


def _node_label(text: str) -> str:
    return flat(re.sub(r"[^\w\s,.'’+/-]", " ", text))


def _inquiry_link(inquiry: Inquiry) -> str:
    where = f"[[{PurePath(inquiry.path).stem}]]" if inquiry.path else f"`drp show {inquiry.run_id}`"
    state = "" if inquiry.answered else "Still open: "
    return f"- Loop {inquiry.loop}: {escape_markdown(inquiry.question)} {state}{where}"
