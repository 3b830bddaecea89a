"""Groups lines into headings, list items and paragraphs, which may go on in the next column or on the next page."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from drp._documents.blocks import LOOKS_CITED, REFERENCES
from drp._documents.pdf.columns import Region
from drp._documents.pdf.lines import BULLETS, PdfLine, runs_on
from drp._documents.pdf.pages import PdfPage
from drp._documents.pdf.tables import PdfTable
from drp._text.lexicon import CONJUNCTIONS, DETERMINERS, PREPOSITIONS
from drp._text.sentences import ends_sentence

MARKER = re.compile(rf"(?:[{BULLETS}]|(?P<number>\d{{1,2}}[.)])) +(?=\S)|[•●▪](?=\S)")
_CLAUSE = re.compile(r"\(?[a-z]\) |\([ivx]+\) |\[\d+\] |\d+(?:\.\d+)+\.? [A-Z]")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)|table|abbildung|tabelle) ?[\dIVX]+(?:[.:]| [A-Z|–—]|$)", re.IGNORECASE)
_FIELD = re.compile(r"[A-Z]\w+(?: \w+){0,2}: ")
_OPEN_WORDS = DETERMINERS | PREPOSITIONS | CONJUNCTIONS
_NARROWEST_COLUMN = 15  # ems; lines that all are shorter were ended on purpose
_MOST_HEADING_WORDS = 25
_SIZE_TOLERANCE = 0.06  # share by which two sizes of type may differ and count as one
_HEADING_SIZE = 1.12  # times the size of the text; type this large makes a heading by itself


@dataclass
class PdfParagraph:
    lines: list[PdfLine]
    pages: list[PdfPage]  # of each line
    width: float  # of the column that its last line is in
    is_heading: bool = False

    def is_full(self, following: str = "") -> bool:
        """Return whether the last line may have ended for want of room for the text that follows."""
        line = self.lines[-1]
        used = line.right - line.left
        needed = used / len(line.text) * (len(following.split(" ", 1)[0]) + 1)
        return used > 0.7 * self.width or (" " in line.text and used + needed > 0.8 * self.width)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].size


@dataclass
class PlacedTable:
    table: PdfTable
    page: PdfPage


Part = PdfParagraph | PlacedTable


class PlacedRegion(NamedTuple):
    region: Region
    page: PdfPage
    is_aside: bool = False  # whether it runs across the page's other text, as a stamp or a watermark does


def assemble_parts(regions: list[PlacedRegion]) -> list[Part]:
    """Return a document's paragraphs and tables. What interrupts a paragraph, such as a footnote, comes after it."""
    columns = [region for region, _, _ in regions if isinstance(region, list)]
    body_size, spacing = _body_size(columns), _line_spacing(columns)
    parts: list[Part] = []
    unfinished: list[PdfParagraph] = []  # at most one of each size
    for region, page, is_aside in regions:
        if isinstance(region, PdfTable):
            parts.append(PlacedTable(region, page))
            continue
        paragraphs = list(_paragraphs(region, page, spacing))
        if is_aside:
            parts += paragraphs
            continue
        previous = None
        for paragraph, following in zip(paragraphs, [*paragraphs[1:], None], strict=True):
            opening = next((other for other in unfinished if _is_same_size(other, paragraph)), None)
            continues = opening is not None and _continues(opening, paragraph, opening is previous, body_size)
            paragraph.is_heading = paragraph.is_heading or (
                not continues and _is_heading(paragraph, following, body_size)
            )
            if opening and continues and not paragraph.is_heading:
                opening.lines += paragraph.lines
                opening.pages += paragraph.pages
                opening.width = paragraph.width
                paragraph = opening
            else:
                parts.append(paragraph)
            is_stray = previous is None and opening is not None and not _is_prose(paragraph)  # a head on one page only
            previous = paragraph
            if paragraph.is_heading:
                unfinished = []
            elif not is_stray and not _CAPTION.match(paragraph.lines[0].text):
                unfinished = [other for other in unfinished[-3:] if other is not opening] + [paragraph]
    return parts


def _body_size(columns: list[list[PdfLine]]) -> float:
    sizes: Counter[float] = Counter()
    for column in columns:
        for line in column:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _line_spacing(columns: list[list[PdfLine]]) -> float:
    """Return the usual distance between the lines of a sentence, in ems."""
    pairs = (pair for column in columns for pair in pairwise(column))
    steps = Counter(round(_line_step(upper, lower), 1) for upper, lower in pairs if runs_on(upper.text, lower.text))
    return min(max(steps, key=steps.__getitem__, default=1.3), 2.5)


def _line_step(upper: PdfLine, lower: PdfLine) -> float:
    return (lower.baseline - upper.baseline) / lower.size


def _sizes_differ(size: float, other: float) -> bool:
    return abs(size - other) > _SIZE_TOLERANCE * size


def _is_same_size(first: PdfParagraph, second: PdfParagraph) -> bool:
    # OCR only estimates sizes.
    return not _sizes_differ(first.lines[-1].size, second.size) or first.pages[-1].is_ocr or second.pages[0].is_ocr


def _paragraphs(column: list[PdfLine], page: PdfPage, spacing: float) -> Iterator[PdfParagraph]:
    widths: dict[int, float] = {}  # by size: an abstract or a quotation is often narrower than the text
    for line in column:
        widths[round(line.size)] = max(widths.get(round(line.size), 0), line.right - line.left)
    paragraph = PdfParagraph([], [], 0)
    for number, line in enumerate(column):
        paragraph.lines.append(line)
        paragraph.pages.append(page)
        paragraph.width = max(widths[round(line.size)], _NARROWEST_COLUMN * line.size)
        paragraph.is_heading = _opens_references(column, number)
        is_last = number + 1 == len(column) or paragraph.is_heading or _opens_references(column, number + 1)
        if is_last or _ends_paragraph(paragraph, column[number + 1], spacing):
            yield paragraph
            paragraph = PdfParagraph([], [], 0)


def _opens_references(column: list[PdfLine], number: int) -> bool:
    """Return whether a line heads a reference list, whatever stands before it, such as a caption with no full stop."""
    text = column[number].text
    if text[0].islower() or not REFERENCES.fullmatch(text):
        return False
    return any(LOOKS_CITED.search(line.text) for line in column[number + 1 : number + 7])


def _ends_mid_phrase(text: str) -> bool:
    """Return whether a line ends where no sentence or heading can."""
    return text.endswith((",", "-")) or text.rsplit(" ", 1)[-1] in _OPEN_WORDS


def _ends_paragraph(paragraph: PdfParagraph, following: PdfLine, spacing: float) -> bool:
    lines, line = paragraph.lines, paragraph.lines[-1]
    is_full = paragraph.is_full(following.text)
    step = _line_step(line, following)
    if _sizes_differ(line.size, following.size) or step > 2 * spacing:
        return True
    is_finished = ends_sentence(line.text) or line.text.endswith((":", ";"))
    if MARKER.match(following.text) or _CLAUSE.match(following.text):
        # A dash or a number may open a line in the middle of a sentence.
        is_in_list = MARKER.match(lines[0].text) or _CLAUSE.match(lines[0].text)
        if is_finished or is_in_list or not is_full or following.text[0] in "•●▪◦":
            return True
    if _FIELD.match(line.text) and _FIELD.match(following.text):
        return True
    if line.text.endswith(",") and not is_full and following.text[0].isupper():  # a greeting, or an address
        return True
    is_spaced = step > 1.15 * spacing
    if runs_on(line.text, following.text) or _ends_mid_phrase(line.text):
        return is_spaced and not is_full and not _ends_mid_phrase(line.text)
    is_indented = following.left - line.left > 0.7 * line.size and not MARKER.match(line.text)
    is_outdented = bool(MARKER.match(lines[0].text)) and len(lines) > 1 and line.left - following.left > 0.5 * line.size
    changes_weight = line.is_bold != following.is_bold
    return is_spaced or not is_full or changes_weight or (is_finished and (is_indented or is_outdented))


def _is_prose(paragraph: PdfParagraph) -> bool:
    """Return whether a paragraph is more than a label."""
    text = paragraph.lines[0].text
    return len(paragraph.lines) > 1 or len(text.split()) > 4 or len(text) > 25 or ends_sentence(text)


def _continues(opening: PdfParagraph, rest: PdfParagraph, is_directly_below: bool, body_size: float) -> bool:
    """Return whether a paragraph is the rest of one that a column's end, a page's end or a figure cut off."""
    last, first = opening.lines[-1], rest.lines[0]
    if ends_sentence(last.text) or MARKER.match(first.text) or _CLAUSE.match(first.text) or _CAPTION.match(first.text):
        return False
    if is_directly_below or rest.pages[0].number - opening.pages[-1].number > 1:
        return False
    if any(page.is_scanned and not page.is_ocr for page in (opening.pages[-1], rest.pages[0])):
        return False
    is_prose = _is_prose(opening)
    if runs_on(last.text, first.text) or (_ends_mid_phrase(last.text) and _is_prose(rest)):
        return is_prose and (opening.is_full(first.text) or _ends_mid_phrase(last.text))
    is_body = not _sizes_differ(body_size, last.size) and last.is_bold == first.is_bold
    is_sentence = rest.is_full() or len(rest.lines) > 1 or ends_sentence(first.text)
    return is_prose and is_body and is_sentence and opening.is_full(first.text) and not last.text.endswith(":")


def _is_heading(paragraph: PdfParagraph, following: PdfParagraph | None, body_size: float) -> bool:
    if len(paragraph.lines) > 3:
        return False
    text = paragraph.text
    count = len(text.split())
    if count > _MOST_HEADING_WORDS or text.endswith((".", ",", ";", "。")) or _CAPTION.match(text):
        return False
    if not text[0].isalnum() or not re.search(r"[^\W\d]{2}", text):
        return False
    if paragraph.size > _HEADING_SIZE * body_size:
        return True
    if paragraph.size < 0.94 * body_size or text[0].islower() or re.search(r": \S", text):
        return False
    if all(line.is_bold for line in paragraph.lines):
        return count <= 12
    # In the type of the text, a heading shows only by standing alone above sentences.
    is_above_text = following is not None and (len(following.lines) > 1 or ends_sentence(following.text))
    is_short = len(paragraph.lines) == 1 and count <= 8 and not paragraph.is_full()
    return is_above_text and is_short and text[-1].isalpha() and not re.search(r"\s\W?\d", text)
