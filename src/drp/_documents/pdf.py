"""PDF text, with the page of each sentence."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from statistics import quantiles

import pypdfium2

from drp._documents.blocks import REFERENCES, Block, PlainText
from drp._errors import UnreadableError
from drp._records import Document, Metadata
from drp._text.sentences import ends_sentence
from drp._text.words import flat

_PDFIUM = threading.Lock()  # the library is not thread-safe
_BULLET = re.compile(r"[•◦▪‣–-] +")
_RESUMES = re.compile(r"appendi|supplement|chapter|annex|(extended |online )?methods", re.IGNORECASE)
_MARGIN_LINES = 4


def read_pdf(content: bytes) -> Document:
    pages, about = _extract(content)
    if not any(pages):
        raise UnreadableError("the PDF has no text layer; if it is a scan, run OCR on it")
    layout, running = PlainText(), _running_lines(pages)
    in_references = False
    for number, lines in enumerate(pages, 1):
        for block, text in _blocks([line for line in lines if _shape(line) not in running], number):
            if block.kind == "heading":  # short lines in a reference list look like headings, and are not
                in_references = bool(REFERENCES.fullmatch(text)) or (in_references and not _RESUMES.match(text))
            layout.add(Block("break") if in_references else block, text)
    title = flat(about.get("Title", ""))
    is_real_title = " " in title and not re.search(r"\.\w{2,4}$", title)  # not "untitled" or "draft 3.docx"
    return layout.document(Metadata(title=title if is_real_title else "", author=flat(about.get("Author", ""))))


def _extract(content: bytes) -> tuple[list[list[str]], dict[str, str]]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as pdf:
            return [_lines(page.get_textpage().get_text_range()) for page in pdf], pdf.get_metadata_dict()
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise UnreadableError("the PDF needs a password" if locked else "the PDF is damaged or cut off") from error


def _lines(text: str) -> list[str]:
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    # PDFium puts one of these where it joined a word that was hyphenated at a line's end.
    return [flat(line) for line in re.sub("[\ufffe\x02]", "", text).splitlines() if line.strip()]


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line)


def _running_lines(pages: list[list[str]]) -> set[str]:
    """Page numbers, and the headers and footers that most pages repeat."""
    margins = Counter(
        shape for lines in pages for shape in set(map(_shape, lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]))
    )
    repeated = {shape for shape, count in margins.items() if count >= max(2, 0.6 * len(pages))}
    is_short = max(map(len, pages)) <= 2 * _MARGIN_LINES  # then every line is in a margin
    return {"0"} | {shape for shape in repeated if not (is_short and ends_sentence(shape))}


def _blocks(lines: list[str], page: int) -> Iterator[tuple[Block, str]]:
    """PDFs have only lines. A short one ends its paragraph, or is a heading if it stands alone."""
    full = quantiles(map(len, lines), n=5, method="inclusive")[-1] if len(lines) > 1 else 0
    pending: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        is_short = len(line) < 0.75 * full and not following[:1].islower()
        if is_short and _is_heading(line) and (not pending or ends_sentence(pending[-1])):
            yield from _paragraph(pending, page)
            yield Block("heading", page=page), line
            pending = []
            continue
        pending.append(line)
        if (is_short and (ends_sentence(line) or len(line) < 0.5 * full)) or _BULLET.match(following):
            yield from _paragraph(pending, page)
            pending = []
    yield from _paragraph(pending, page)


def _is_heading(line: str) -> bool:
    return len(line.split()) <= 8 and line[0].isalnum() and not line[0].islower() and line[-1].isalpha()


def _paragraph(lines: list[str], page: int) -> Iterator[tuple[Block, str]]:
    text = " ".join(lines)
    if bullet := _BULLET.match(text):
        yield Block("item", depth=1, page=page), text[bullet.end() :]
    elif text:
        yield Block("paragraph", page=page), text
