"""A table that is written in HTML inside a Markdown note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from drp._documents.blocks import Parsed, read_row
from drp._documents.html_tables import HtmlCell, grid_of, texts_of
from drp._documents.inline import InlineText, strip_inline
from drp._documents.limits import PARTS
from drp._records import Block

_TAG = re.compile(r"<(?P<closes>/?)(?P<name>table|thead|tbody|tfoot|tr|td|th)(?P<attributes>\s[^<>]*+)?>", re.I)
_SPAN = re.compile(r"(colspan|rowspan)\s*=\s*[\"']?(\d+)")


@dataclass
class _HtmlRow:
    start: int
    end: int = 0
    cells: list[HtmlCell] = field(default_factory=list)
    line: InlineText = field(default_factory=InlineText)


def read_table(raw: str, offset: int, place: Block) -> Iterator[Parsed]:
    """Yield the rows, and as paragraphs any caption or other text outside the cells."""
    rows: list[_HtmlRow] = []
    tags = list(_TAG.finditer(raw))
    PARTS.check(len(tags) // 2)
    yield Parsed(place, strip_inline(raw[: tags[0].start()] if tags else raw, offset))
    is_head, is_in_row = False, False
    for tag, end in zip(tags, [*(each.start() for each in tags[1:]), len(raw)], strict=False):
        name, content = tag["name"].lower(), strip_inline(raw[tag.end() : end], offset + tag.end())
        is_cell = name in ("td", "th")
        if is_cell and not tag["closes"]:
            if not is_in_row:
                rows.append(_HtmlRow(offset + tag.start()))
            spans = dict(_SPAN.findall((tag["attributes"] or "").lower()))
            rows[-1].cells.append(HtmlCell(content.runs(0, len(content.text)), is_head or name == "th", **spans))
            rows[-1].line.take_references(content)
            rows[-1].end = offset + end
        elif content.text.strip():
            yield from _parts(rows, place)
            yield Parsed(place, content)
            rows = []
        is_in_row = is_cell and bool(rows)
        is_head = not tag["closes"] if name == "thead" else is_head
    yield from _parts(rows, place)


def _parts(rows: list[_HtmlRow], place: Block) -> Iterator[Parsed]:
    grid = grid_of([row.cells for row in rows])
    columns: list[str] = []
    for number, (row, cells) in enumerate(zip(rows, grid.rows, strict=True)):
        if number in grid.header[:1]:
            columns = texts_of(grid.columns)
            yield Parsed(place.replace(kind="header", cells=grid.columns), row.line)
        elif number not in grid.header:
            row.line.add(read_row(columns, texts_of(cells)), row.start, row.end)
            yield Parsed(place.replace(kind="row", cells=cells), row.line)
