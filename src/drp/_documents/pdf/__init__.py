"""Reads a PDF as headings, paragraphs, lists and tables, with the page of each sentence.

The modules in their order: `extract` and `pages` give spans of text, and `scans` adds OCR. `lines` joins the spans,
`margins` drops running heads, `columns` and `tables` find the order of reading, and `paragraphs` and `hyphens` join
the lines. `metadata` finds the title and authors.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby

from drp._documents.blocks import REFERENCES
from drp._documents.builders import DocumentBuilder
from drp._documents.limits import LINES
from drp._documents.pdf.columns import Region, find_regions
from drp._documents.pdf.extract import PdfSpan
from drp._documents.pdf.hyphens import LineJoiner
from drp._documents.pdf.lines import PdfLine, join_spans
from drp._documents.pdf.margins import find_running_lines
from drp._documents.pdf.metadata import FirstPage, Packet, metadata_of, packets_in
from drp._documents.pdf.pages import PdfPage, read_pages
from drp._documents.pdf.paragraphs import MARKER, Part, PdfParagraph, PlacedRegion, PlacedTable, assemble_parts
from drp._documents.pdf.scans import read_scans
from drp._documents.pdf.tables import PdfTable, find_ruled_tables, is_header
from drp._errors import UnreadableError
from drp._records import Block, Document
from drp._text.sentences import iter_sentence_spans

_AFTER_REFERENCES = re.compile(r"appendi|supplement|chapter|annex|(extended |online )?methods", re.IGNORECASE)
_DEEPEST_HEADING = 6


def read_pdf(content: bytes, with_ocr: bool = True) -> Document:
    pages, info = read_pages(content)
    unread = read_scans(content, pages, with_ocr)
    if not any(page.spans for page in pages):
        raise UnreadableError(unread or "the PDF has no text, and no picture for OCR to read")
    document = document_from_pages(pages, info, packets_in(content))
    return document.replace(metadata=document.metadata.replace(unread=unread))


def document_from_pages(pages: list[PdfPage], info: dict[str, str], packets: Iterable[Packet] = ()) -> Document:
    """Return the document that positioned text makes."""
    lines, margins, parts = arrange_pages(pages)
    paragraphs = [part for part in parts if isinstance(part, PdfParagraph)]
    joiner = LineJoiner([line.text for paragraph in paragraphs for line in paragraph.lines])
    first = FirstPage(lines[0], margins[0], [paragraph for paragraph in paragraphs if paragraph.pages[0] is pages[0]])
    has_references = any(paragraph.is_heading and REFERENCES.fullmatch(paragraph.text) for paragraph in paragraphs)
    return _build(parts, pages, joiner).document(metadata_of(info, packets, first, has_references, joiner))


def arrange_pages(pages: list[PdfPage]) -> tuple[list[list[PdfLine]], list[list[PdfLine]], list[Part]]:
    """Return each page's lines and running lines, and the paragraphs and tables in the order of reading."""
    lines, tables, asides = zip(*map(_page_contents, pages), strict=True)
    LINES.check(sum(map(len, lines)))
    margins = find_running_lines(list(lines))
    regions: list[PlacedRegion] = []
    for number, page in enumerate(pages):
        running = set(map(id, margins[number]))
        body = [line for line in lines[number] if id(line) not in running]
        regions += [PlacedRegion(region, page) for region in find_regions([*body, *tables[number]])]
        regions += [PlacedRegion(region, page, is_aside=True) for region in asides[number]]
    return list(lines), margins, assemble_parts(regions)


def _page_contents(page: PdfPage) -> tuple[list[PdfLine], list[PdfTable], list[Region]]:
    """Return a page's lines, its ruled tables, and the text that runs in another direction, such as a stamp."""
    by_angle: dict[int, list[PdfSpan]] = defaultdict(list)
    for span in page.spans:
        by_angle[span.angle].append(span)
    angle = max(by_angle, key=lambda angle: sum(len(span.text) for span in by_angle[angle]), default=0)
    spans = by_angle.pop(angle, [])
    tables: list[PdfTable] = []
    if angle == 0:
        tables, spans = find_ruled_tables(spans, page.horizontal, page.vertical)
    asides = [region for turned in by_angle.values() for region in find_regions(join_spans(turned))]
    return join_spans(spans), tables, asides


def _build(parts: list[Part], pages: list[PdfPage], joiner: LineJoiner) -> DocumentBuilder:
    """Add the paragraphs and tables as blocks. A larger heading has a higher level, and a reference list is skipped."""
    builder = DocumentBuilder(ocr_pages={page.number for page in pages if page.is_ocr})
    sizes = sorted({round(part.size) for part in parts if isinstance(part, PdfParagraph) and part.is_heading})
    references_size = 0.0  # of the heading of the reference list, while in one
    header: list[str] = []
    previous: Part | None = None
    for part in parts:
        if isinstance(part, PlacedTable):
            is_continued = isinstance(previous, PlacedTable) and previous.page is not part.page
            rows = [[joiner.join(cell) for cell in row] for row in part.table.rows]
            if references_size:
                builder.add(Block(kind="break"), " ".join(map(" ".join, rows)), part.page.number)
            else:
                header = _add_table(builder, rows, header if is_continued else [], part.page.number)
        else:
            if part.is_heading and REFERENCES.fullmatch(part.text):
                references_size = part.size
            elif part.is_heading and _ends_references(part, references_size):
                references_size = 0
            depth = min(len(sizes) - bisect_right(sizes, round(part.size)) + 1, _DEEPEST_HEADING)
            for block, text, page in _paragraph_blocks(part, depth, joiner):
                builder.add(Block(kind="break") if references_size else block, text, page)
        previous = part
    return builder


def _ends_references(heading: PdfParagraph, size: float) -> bool:
    """Return whether a heading ends the reference list, by its type or words. Short entries look like headings too."""
    return bool(_AFTER_REFERENCES.match(heading.text)) or (heading.lines[0].is_bold and heading.size >= size)


def _add_table(builder: DocumentBuilder, rows: list[list[str]], header: list[str], page: int) -> list[str]:
    """Add a table, and return its column names. `header` is that of a table that ended the page before."""
    while len(rows[0]) == 1:
        builder.add(Block(), rows.pop(0)[0], page)
    if len(header) == len(rows[0]) and rows[0] != header:
        rows = [header, *rows]
    if is_header(rows[0]):
        builder.add_rows(rows, page)
        return rows[0]
    builder.add_table([], rows, page)
    return []


def _paragraph_blocks(paragraph: PdfParagraph, depth: int, joiner: LineJoiner) -> Iterator[tuple[Block, str, int]]:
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
    for number, group in groupby(iter_sentence_spans(text), lambda span: pages[bisect_right(ends, span[0])].number):
        spans = list(group)
        start, end = spans[0][0], spans[-1][1]
        yield block.replace(is_ocr=pages[bisect_right(ends, end - 1)].is_ocr), text[start:end], number
        block = block.replace(marker="")
