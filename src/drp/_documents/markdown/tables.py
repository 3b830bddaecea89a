"""Reads a table that is written in HTML inside a Markdown note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from drp._documents.blocks import ParsedBlock, read_row
from drp._documents.html.tables import HtmlCell, build_grid, texts_of
from drp._documents.limits import PARTS
from drp._documents.markdown.inline import InlineText, strip_inline
from drp._records import Block

_TAG = re.compile(r"<(?P<closes>/?)(?P<name>table|thead|tbody|tfoot|tr|td|th)(?P<attributes>\s[^<>]*+)?>", re.I)
_SPAN = re.compile(r"(colspan|rowspan)\s*=\s*[\"']?(\d+)")


@dataclass
class _HtmlRow:
    start: int
    end: int = 0
    cells: list[HtmlCell] = field(default_factory=list)
    line: InlineText = field(default_factory=InlineText)


def read_table(raw: str, offset: int, place: Block) -> Iterator[ParsedBlock]:
    """Yield the rows, and as paragraphs any caption or other text outside the cells."""
    rows: list[_HtmlRow] = []
    tags = list(_TAG.finditer(raw))
    PARTS.check(len(tags) // 2)
    yield ParsedBlock(place, strip_inline(raw[: tags[0].start()] if tags else raw, offset))
    is_head, is_in_row = False, False
    ends = [tag.start() for tag in tags[1:]] + [len(raw)]
    for tag, end in zip(tags, ends, strict=False):
        name, content = tag["name"].lower(), strip_inline(raw[tag.end() : end], offset + tag.end())
        is_cell = name in ("td", "th")
        if is_cell and not tag["closes"]:
            if not is_in_row:
                rows.append(_HtmlRow(offset + tag.start()))
            spans = dict(_SPAN.findall((tag["attributes"] or "").lower()))
            rows[-1].cells.append(HtmlCell(content.runs(0, len(content.text)), is_head or name == "th", **spans))
            rows[-1].line.add_references(content)
            rows[-1].end = offset + end
        elif content.text.strip():
            yield from _row_blocks(rows, place)
            yield ParsedBlock(place, content)
            rows = []
        is_in_row = is_cell and bool(rows)
        if name == "thead":
            is_head = not tag["closes"]
    yield from _row_blocks(rows, place)


def _row_blocks(rows: list[_HtmlRow], place: Block) -> Iterator[ParsedBlock]:
    grid = build_grid([row.cells for row in rows])
    columns: list[str] = []
    for number, (row, cells) in enumerate(zip(rows, grid.rows, strict=True)):
        if number in grid.header[:1]:
            columns = texts_of(grid.columns)
            yield ParsedBlock(place.replace(kind="header", cells=grid.columns), row.line)
        elif number not in grid.header:
            row.line.add(read_row(columns, texts_of(cells)), row.start, row.end)
            yield ParsedBlock(place.replace(kind="row", cells=cells), row.line)
