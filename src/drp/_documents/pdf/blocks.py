"""Paragraphs and tables written out as a document's blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from drp._documents.blocks import REFERENCES, PlainText
from drp._documents.pdf.hyphens import LineJoiner
from drp._documents.pdf.pages import PdfPage
from drp._documents.pdf.paragraphs import MARKER, Part, PdfParagraph, PlacedTable
from drp._documents.pdf.tables import is_header
from drp._records import Block
from drp._text.sentences import each_span

_RESUMES = re.compile(r"appendi|supplement|chapter|annex|(extended |online )?methods", re.IGNORECASE)
_DEEPEST_HEADING = 6


class Layout(PlainText):
    """Marks every block of a page that OCR read, table rows too."""

    def __init__(self, pages: list[PdfPage]) -> None:
        super().__init__()
        self._recognised = {page.number for page in pages if page.is_ocr}

    def add(self, block: Block, text: str, page: int | None = None, reading: str = "") -> None:
        super().add(block.replace(is_ocr=True) if page in self._recognised else block, text, page, reading)


def lay_out(parts: list[Part], pages: list[PdfPage], joiner: LineJoiner) -> PlainText:
    layout = Layout(pages)
    sizes = sorted({round(part.size) for part in parts if isinstance(part, PdfParagraph) and part.is_heading})
    references_size = 0.0  # of the heading of the reference list, while in one
    header: list[str] = []
    previous: Part | None = None
    for part in parts:
        if isinstance(part, PlacedTable):
            is_continued = isinstance(previous, PlacedTable) and previous.page is not part.page
            rows = [[joiner.join(cell) for cell in row] for row in part.table.rows]
            if references_size:
                layout.add(Block(kind="break"), " ".join(map(" ".join, rows)), part.page.number)
            else:
                header = _add_table(layout, rows, header if is_continued else [], part.page.number)
        else:
            if part.is_heading and REFERENCES.fullmatch(part.text):
                references_size = part.size
            elif part.is_heading and _ends_references(part, references_size):
                references_size = 0
            depth = min(len(sizes) - bisect_right(sizes, round(part.size)) + 1, _DEEPEST_HEADING)
            for block, text, page in _blocks(part, depth, joiner):
                layout.add(Block(kind="break") if references_size else block, text, page)
        previous = part
    return layout


def _ends_references(heading: PdfParagraph, size: float) -> bool:
    """Short lines in a reference list look like headings, so one has to show by its type or its words."""
    return bool(_RESUMES.match(heading.text)) or (heading.lines[0].is_bold and heading.size >= size)


def _add_table(layout: PlainText, rows: list[list[str]], header: list[str], page: int) -> list[str]:
    """Add a table, and return its column names. `header` is that of a table that ended the page before."""
    while len(rows[0]) == 1:
        layout.add(Block(), rows.pop(0)[0], page)
    if len(header) == len(rows[0]) and rows[0] != header:
        rows = [header, *rows]
    if is_header(rows[0]):
        layout.add_table(rows, page)
        return rows[0]
    for row in rows:
        layout.add_table([row], page)
    return []


def _blocks(paragraph: PdfParagraph, depth: int, joiner: LineJoiner) -> Iterator[tuple[Block, str, int]]:
    """Yield a paragraph as one block for each page on which some of its sentences begin."""
    texts = [line.text for line in paragraph.lines]
    block = Block(kind="heading", depth=depth) if paragraph.is_heading else Block()
    if not paragraph.is_heading and (marker := MARKER.match(texts[0])):
        block = Block(depth=1, marker=marker["number"] or "-")
        texts[0] = texts[0][marker.end() :]
    pieces = list(map(joiner.ending, texts, [*texts[1:], ""]))
    text, pages = "".join(pieces), paragraph.pages
    if pages[0] is pages[-1]:
        yield block, text, pages[0].number
        return
    ends = list(accumulate(map(len, pieces)))
    for number, group in groupby(each_span(text), lambda span: pages[bisect_right(ends, span[0])].number):
        spans = list(group)
        start, end = spans[0][0], spans[-1][1]
        yield block.replace(is_ocr=pages[bisect_right(ends, end - 1)].is_ocr), text[start:end], number
        block = block.replace(marker="")
