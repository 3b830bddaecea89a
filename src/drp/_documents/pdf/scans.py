"""Reads scanned pages by OCR where the extra is installed, and otherwise says which they are."""

from itertools import groupby
from statistics import median

from drp._documents import OCR_ADVICE, has_ocr
from drp._documents.pdf.extract import PdfSpan
from drp._documents.pdf.pages import PdfPage, run_job
from drp._errors import UnreadableError
from drp._text.words import listed

MOST_OCR_PAGES = 50
_SECONDS_A_PAGE = 60
_MOST_RANGES = 6  # named in a message
_LEAST_GAIN = 1.1  # times a page's own text; where OCR finds less, the picture lies behind real text, which is exact


def read_scans(content: bytes, pages: list[PdfPage], with_ocr: bool) -> str:
    """Put recognised text on the scanned pages. Return what is left unread and why, if anything is."""
    scanned = [page for page in pages if page.is_scanned]
    if not scanned:
        return ""
    unread = _describe_scanned(scanned)
    if not with_ocr:
        return unread
    if len(scanned) > MOST_OCR_PAGES:
        return f"{unread}; OCR reads at most {MOST_OCR_PAGES} pages of a file, so split it or run OCR on it"
    if not has_ocr():
        return f"{unread}; {OCR_ADVICE}"
    try:
        found = run_job("ocr", content, [page.number for page in scanned], _SECONDS_A_PAGE * (len(scanned) + 1))
    except UnreadableError as error:
        return f"{unread}, and OCR failed: {error}"
    for page, recognised in zip(scanned, found["pages"], strict=True):
        spans = [PdfSpan(*fields) for fields in recognised]
        if _character_count(spans) > _LEAST_GAIN * _character_count(page.spans):
            page.spans = _even_out_sizes(spans)
            page.horizontal, page.vertical = [], []
            page.is_ocr = True
    blank = [page for page in scanned if not page.spans]
    return f"{_describe_scanned(blank)}, and OCR finds no text there" if blank else ""


def _character_count(spans: list[PdfSpan]) -> int:
    return sum(len(span.text.replace(" ", "")) for span in spans)


def _even_out_sizes(spans: list[PdfSpan]) -> list[PdfSpan]:
    """Give ordinary lines the same size. The height of a recognised line varies with the letters in it."""
    usual = round(median(span.size for span in spans), 1)
    for span in spans:
        if span.size < 1.4 * usual:
            span.size = usual
    return spans


def _describe_scanned(pages: list[PdfPage]) -> str:
    if len(pages) == 1:
        return f"page {pages[0].number} is scanned"
    ranges: list[str] = []
    for _, group in groupby(enumerate(pages), lambda pair: pair[1].number - pair[0]):
        consecutive = [str(page.number) for _, page in group]
        ranges += [f"{consecutive[0]} to {consecutive[-1]}"] if len(consecutive) > 2 else consecutive
    if len(ranges) > _MOST_RANGES:
        return f"{len(pages)} pages from page {pages[0].number} on are scanned"
    return f"pages {listed(ranges)} are scanned"
