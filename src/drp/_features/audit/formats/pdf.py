"""A PDF report as Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby

from drp._documents.maths import superscript
from drp._documents.pdf import arrange_pages
from drp._documents.pdf.extract import PdfSpan
from drp._documents.pdf.hyphens import LineJoiner
from drp._documents.pdf.pages import PdfPage, read_pages
from drp._documents.pdf.paragraphs import MARKER, PdfParagraph
from drp._documents.pdf.scans import read_scans
from drp._errors import UnreadableError
from drp._features.audit.citations import SUPERSCRIPT_DIGITS, numbers_in
from drp._features.audit.formats.markup import link_end, literal, table

_NEW_ENTRY = re.compile(rf"\[\d{{1,3}}\] |\(?\d{{1,3}}[.)] |[{SUPERSCRIPT_DIGITS}]+ ?\S")
# Through the layout, a link is one private character on either side of its words. The second says which link it is.
_LINK_START, _FIRST_LINK, _MOST_LINKS = "\U000f0000", 0xF0001, 60_000
_LINK = re.compile("\U000f0000([^\U000f0000-\U000ffffd]*+)([\U000f0001-\U000ffffd])")
_PRIVATE = re.compile("[\U000f0000-\U000ffffd]")


def convert(content: bytes) -> str:
    pages, _ = read_pages(content, with_links=True)
    if unread := read_scans(content, pages, True):
        raise UnreadableError(unread)
    if not any(page.spans for page in pages):
        raise UnreadableError("the PDF has no text")
    addresses: dict[str, str] = {}  # the character of each
    for page in pages:
        page.spans = _with_footnote_markers(page.spans)
        _mark_links(page, addresses)
    _, _, parts = arrange_pages(pages)
    joiner = LineJoiner([line.text for part in parts if isinstance(part, PdfParagraph) for line in part.lines])
    blocks: list[str] = []
    for part in parts:
        if isinstance(part, PdfParagraph):
            blocks += _paragraphs(part, joiner)
        else:
            blocks.append(table([[literal(joiner.join(cell)) for cell in row] for row in part.table.rows]))
    return _with_links("\n\n".join(blocks), {mark: address for address, mark in addresses.items()}) + "\n"


def _with_footnote_markers(spans: list[PdfSpan]) -> list[PdfSpan]:
    """Join each raised number to the text before it. The document reader would drop it."""
    joined: list[PdfSpan] = []
    for span in spans:
        span.text = _PRIVATE.sub("", span.text) or "\ufffd"
        before = joined[-1] if joined else span
        is_raised = 0.15 < (before.baseline - span.baseline) / before.size < 0.6
        if is_raised and abs(span.left - before.right) < before.size and numbers_in(span.text.strip(",")):
            before.text += re.sub(r"\d+", lambda number: superscript(number[0]), span.text.replace(" ", ""))
            before.right = span.right
        else:
            joined.append(span)
    return joined


def _mark_links(page: PdfPage, addresses: dict[str, str]) -> None:
    """Put the private characters around the words of each link on the page."""
    for address, words, left, right, top, bottom in reversed(page.links):
        if len(addresses) > _MOST_LINKS:
            raise UnreadableError(f"it has more than {_MOST_LINKS:,} links")
        mark = addresses.setdefault(address, chr(_FIRST_LINK + len(addresses)))
        under = [span for span in page.spans if top < span.baseline < bottom + 2 and span.left < right - 1]
        under = [span for span in under if span.right > left + 1]
        if not under:
            continue
        span, words = under[-1], words.strip()
        expected = len(span.text) * (left - span.left) / max(span.right - span.left, 1)
        forms = "|".join(re.escape(form) for form in (words, superscript(words)) if form)
        found = min(re.finditer(forms or r"\Z", span.text), key=lambda at: abs(at.start() - expected), default=None)
        start, end = found.span() if found else (len(span.text), len(span.text))
        span.text = f"{span.text[:start]}{_LINK_START}{span.text[start:end]}{mark}{span.text[end:]}"


def _paragraphs(paragraph: PdfParagraph, joiner: LineJoiner) -> Iterator[str]:
    """Yield a paragraph, or each entry if it is a reference list that was set without space between them."""
    entries: list[list[str]] = []
    is_list = False
    for line in paragraph.lines:
        opens_entry = bool(_NEW_ENTRY.match(_PRIVATE.sub("", line.text)))
        is_list = is_list or (opens_entry and (not entries or len(entries[0]) == 1))
        if not entries or (is_list and opens_entry):
            entries.append([])
        entries[-1].append(line.text)
    for lines in entries:
        text = joiner.join(lines)
        marker = MARKER.match(text)
        if paragraph.is_heading and not is_list and not _PRIVATE.search(text):
            yield f"## {literal(text)}"
        elif marker and not marker["number"]:
            yield f"- {literal(text[marker.end() :])}"
        else:
            yield literal(text)


def _with_links(text: str, addresses: dict[str, str]) -> str:
    """Turn the private characters into Markdown links, and join a link that runs over a line's end."""
    parts = _LINK.split(text)
    links = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    written = [parts[0]]
    for mark, group in groupby(links, lambda link: link[1]):
        words = ""
        for label, _, after in group:
            words += label
            if after.strip(" "):
                written.append(f"[{words}{link_end(addresses[mark])}{after}")
                words = ""
            else:
                words += after
        if words:
            written.append(f"[{words.rstrip()}{link_end(addresses[mark])} ")
    return _PRIVATE.sub("", "".join(written))
