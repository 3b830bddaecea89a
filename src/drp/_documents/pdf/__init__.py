"""A PDF as headings, paragraphs, lists and tables, with the page of each sentence."""

from collections import defaultdict
from collections.abc import Iterable

from drp._documents.blocks import REFERENCES
from drp._documents.limits import LINES
from drp._documents.pdf.blocks import lay_out
from drp._documents.pdf.columns import Region, regions_of
from drp._documents.pdf.extract import PdfSpan
from drp._documents.pdf.hyphens import LineJoiner
from drp._documents.pdf.lines import PdfLine, lines_of
from drp._documents.pdf.margins import running_lines
from drp._documents.pdf.metadata import FirstPage, metadata_of
from drp._documents.pdf.pages import PdfPage, read_pages
from drp._documents.pdf.paragraphs import Part, PdfParagraph, PlacedRegion, parts_of
from drp._documents.pdf.scans import read_scans
from drp._documents.pdf.tables import PdfTable, ruled_tables
from drp._documents.pdf.xmp import Packet, packets_in
from drp._errors import UnreadableError
from drp._records import Document

__all__ = ["arranged", "laid_out", "read_pdf"]


def read_pdf(content: bytes, with_ocr: bool = True) -> Document:
    pages, info = read_pages(content)
    unread = read_scans(content, pages, with_ocr)
    if not any(page.spans for page in pages):
        raise UnreadableError(unread or "the PDF has no text, and no picture for OCR to read")
    document = laid_out(pages, info, packets_in(content))
    return document.replace(metadata=document.metadata.replace(unread=unread))


def laid_out(pages: list[PdfPage], info: dict[str, str], packets: Iterable[Packet] = ()) -> Document:
    """Return the document that positioned text makes."""
    lines, margins, parts = arranged(pages)
    paragraphs = [part for part in parts if isinstance(part, PdfParagraph)]
    joiner = LineJoiner([line.text for paragraph in paragraphs for line in paragraph.lines])
    first = FirstPage(lines[0], margins[0], [paragraph for paragraph in paragraphs if paragraph.pages[0] is pages[0]])
    has_references = any(paragraph.is_heading and REFERENCES.fullmatch(paragraph.text) for paragraph in paragraphs)
    return lay_out(parts, pages, joiner).document(metadata_of(info, packets, first, has_references, joiner))


def arranged(pages: list[PdfPage]) -> tuple[list[list[PdfLine]], list[list[PdfLine]], list[Part]]:
    """Return each page's lines and running lines, and the paragraphs and tables in the order of reading."""
    lines, tables, asides = zip(*map(_contents, pages), strict=True)
    LINES.check(sum(map(len, lines)))
    margins = running_lines(list(lines))
    regions: list[PlacedRegion] = []
    for number, page in enumerate(pages):
        running = set(map(id, margins[number]))
        body = [line for line in lines[number] if id(line) not in running]
        regions += [PlacedRegion(region, page) for region in regions_of([*body, *tables[number]])]
        regions += [PlacedRegion(region, page, is_aside=True) for region in asides[number]]
    return list(lines), margins, parts_of(regions)


def _contents(page: PdfPage) -> tuple[list[PdfLine], list[PdfTable], list[Region]]:
    """Return a page's lines, its ruled tables, and the text that runs in another direction, such as a stamp."""
    by_angle: dict[int, list[PdfSpan]] = defaultdict(list)
    for span in page.spans:
        by_angle[span.angle].append(span)
    angle = max(by_angle, key=lambda angle: sum(len(span.text) for span in by_angle[angle]), default=0)
    spans = by_angle.pop(angle, [])
    tables, spans = ([], spans) if angle else ruled_tables(spans, page.horizontal, page.vertical)
    asides = [region for turned in by_angle.values() for region in regions_of(lines_of(turned))]
    return lines_of(spans), tables, asides
