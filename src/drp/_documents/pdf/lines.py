"""Joins spans into lines, with superscripts marked and right-to-left text in the order of reading."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from drp._documents.maths import subscript, superscript
from drp._documents.pdf.extract import CELL_GAP, RIGHT_TO_LEFT, WORD_GAP, PdfSpan
from drp._text.sentences import ends_sentence
from drp._text.words import composed

BULLETS = "•◦▪▫■□●○‣⁃·∙➢►*–\\-\uf0a7\uf0b7\x7f"  # the last three are bullets in fonts that do not say so
_SCRIPT_SHIFT = 0.6  # ems; further from the baseline is another line
_SAME_BASELINE = 0.1  # ems; nearer than this is not raised or lowered
_LEAST_RISE, _LEAST_DROP = 0.15, 0.08  # ems from the baseline, of a superscript and of a subscript
_LETTER_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]")  # ligatures, and italics of maths
_LATIN_BEFORE_RIGHT_TO_LEFT = re.compile(rf"(?<=[A-Za-z])(?={RIGHT_TO_LEFT.pattern})")
_ACCENTS = dict(zip("´¨ˆ˜ˇ¸˚", "\u0301\u0308\u0302\u0303\u030c\u0327\u030a", strict=True))
_LOOSE_ACCENT = re.compile(r"(´(?![stdm]\b)|[¨ˆ˜ˇ¸˚])([A-Za-zı])")
_FOOTNOTE_MARK = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
_CLAUSE_END = re.compile(r"(?:[^\W\d]{4}|[\d)\]%])[\"”’]?[.,;:!?][\"”’)]?$")  # not an abbreviated unit, as in "in.²"
_LEFT_TO_RIGHT = r"[A-Za-zÀ-ɏͰ-ӿ\d⁰¹²³⁴-⁹₀-₉]"
_LEFT_TO_RIGHT_RUN = re.compile(rf"[A-Za-zÀ-ɏ](?:[ -~À-ɏ]*{_LEFT_TO_RIGHT})?|{_LEFT_TO_RIGHT}+(?:[.,:/-]\d+)*%?")


class VerticalExtent(Protocol):
    @property
    def top(self) -> float: ...
    @property
    def bottom(self) -> float: ...


B = TypeVar("B", bound=VerticalExtent)


@dataclass(slots=True)
class PdfLine:
    """Text on one baseline. Until the columns are known, a line ends at any wide gap."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool

    @property
    def top(self) -> float:
        return self.baseline - 0.7 * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + 0.1 * self.size


def join_spans(spans: list[PdfSpan]) -> list[PdfLine]:
    """Join the spans that touch."""
    groups: list[list[PdfSpan]] = []
    latest: dict[int, tuple[PdfSpan, list[PdfSpan]]] = {}  # by baseline: the largest span of a group, and the group
    for span in sorted(_join_drop_caps(spans), key=lambda span: span.left):
        level, reach = round(span.baseline), min(round(span.size), 50)
        near = [latest[key] for key in range(level - reach, level + reach + 1) if key in latest]
        touching = [(main, group) for main, group in near if _touches(main, group[-1], span)]
        main, group = min(touching, key=lambda pair: abs(pair[0].baseline - span.baseline), default=(span, []))
        if not group:
            groups.append(group)
        group.append(span)
        main = _largest([main, span])
        latest[round(main.baseline)] = main, group
    return list(map(_build_line, groups))


def _join_drop_caps(spans: list[PdfSpan]) -> list[PdfSpan]:
    joined: list[PdfSpan] = []
    for span in spans:
        if joined and _is_drop_cap(joined[-1], span):
            cap = joined.pop()
            span = replace(span, text=cap.text + span.text, left=cap.left)
        joined.append(span)
    return joined


def _is_drop_cap(letter: PdfSpan, following: PdfSpan) -> bool:
    is_large = len(letter.text) == 1 and letter.text.isupper() and letter.size > 2 * following.size
    is_beside = abs(following.left - letter.right) < following.size
    return is_large and is_beside and 0 < letter.baseline - following.baseline < letter.size


def _touches(main: PdfSpan, last: PdfSpan, span: PdfSpan) -> bool:
    size = max(main.size, span.size)
    shift = abs(span.baseline - main.baseline) / size
    gap = (span.left - last.right) / size
    if shift < _SAME_BASELINE:
        return gap < CELL_GAP
    if main.size == span.size:
        return shift < _SCRIPT_SHIFT and abs(gap) < WORD_GAP
    is_stacked = last.size == span.size  # a subscript under a superscript
    is_script = shift < _SCRIPT_SHIFT and min(main.size, span.size) > 0.4 * size
    return is_script and gap < CELL_GAP and (gap > -CELL_GAP or is_stacked)


def _largest(spans: list[PdfSpan]) -> PdfSpan:
    """Return the span that sets the baseline."""
    return max(spans, key=lambda span: span.size)


def _build_line(spans: list[PdfSpan]) -> PdfLine:
    main = _largest(spans)
    text, right = "", spans[0].left
    for span in spans:
        if span.left - right > WORD_GAP * main.size:
            text += " "
        text += _span_text(span, main, text[-8:])
        right = max(right, span.right)
    # PDFium gives a character beyond the basic plane as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if RIGHT_TO_LEFT.search(text):
        text = _LATIN_BEFORE_RIGHT_TO_LEFT.sub(" ", _in_reading_order(text))
    text = _LETTER_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    text = _LOOSE_ACCENT.sub(lambda pair: pair[2].replace("ı", "i") + _ACCENTS[pair[1]], text)
    text = composed(text)
    longest = max(spans, key=lambda span: len(span.text))
    size = longest.size if abs(longest.baseline - main.baseline) < _SAME_BASELINE * main.size else main.size
    is_bold = longest.is_bold and main.is_bold
    return PdfLine(text.strip() or "\ufffd", spans[0].left, right, main.baseline, size, is_bold)


def _span_text(span: PdfSpan, main: PdfSpan, before: str) -> str:
    rise = (main.baseline - span.baseline) / main.size
    if rise > _LEAST_RISE and re.search(r"\w", span.text):
        # A footnote's mark after a full stop would hide the end of the sentence.
        return "" if _FOOTNOTE_MARK.fullmatch(span.text) and _CLAUSE_END.search(before) else superscript(span.text)
    if rise > _LEAST_RISE and span.text in "+-−–":
        return superscript(span.text)
    return subscript(span.text) if rise < -_LEAST_DROP and re.search(r"\w", span.text) else span.text


def is_right_to_left(text: str) -> bool:
    return 3 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def _in_reading_order(text: str) -> str:
    """Reorder a line that is given from left to right. Numbers and Latin words keep their direction."""
    if not is_right_to_left(text):
        letter = RIGHT_TO_LEFT.pattern
        return re.sub(rf"{letter}(?:(?:{letter}|\W)*{letter})?", lambda run: run[0][::-1], text)
    text = _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], text)[::-1]
    is_mirrored = -1 < text.find(")") < text.find("(")  # a font may name a bracket by its shape or by its meaning
    return text.translate(str.maketrans("()", ")(")) if is_mirrored else text


def group_into_bands(boxes: Iterable[B]) -> list[list[B]]:
    """Group boxes from the top down, with clear space across the page between one group and the next."""
    bands: list[list[B]] = []
    bottom = float("-inf")
    for box in sorted(boxes, key=lambda box: box.top):
        if box.top >= bottom:
            bands.append([])
        bands[-1].append(box)
        bottom = max(bottom, box.bottom)
    return bands


def space_between(upper: Sequence[VerticalExtent], lower: Sequence[VerticalExtent]) -> float:
    return min(box.top for box in lower) - max(box.bottom for box in upper)


def group_into_rows(lines: Iterable[PdfLine]) -> list[list[PdfLine]]:
    """Group lines by baseline, from the top down and from left to right."""
    rows: list[list[PdfLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if not rows or line.baseline - rows[-1][0].baseline > 0.45 * max(line.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line.left) for row in rows]


def join_rows(lines: Iterable[PdfLine]) -> list[PdfLine]:
    """Join the lines of one column that share a baseline."""
    joined = []
    for row in group_into_rows(lines):
        texts = [line.text for line in row]
        if is_right_to_left("".join(texts)):
            texts.reverse()
        longest = max(row, key=lambda line: len(line.text))
        right = max(line.right for line in row)
        is_bold = all(line.is_bold for line in row)
        joined.append(replace(longest, text=" ".join(texts), left=row[0].left, right=right, is_bold=is_bold))
    return joined


def split_into_columns(lines: list[PdfLine], cuts: list[float]) -> list[list[PdfLine]]:
    """Return the lines of each column, from left to right. `cuts` are the places between the columns."""
    columns: list[list[PdfLine]] = [[] for _ in range(len(cuts) + 1)]
    for line in lines:
        columns[bisect_left(cuts, line.left)].append(line)
    return list(map(join_rows, columns))


def runs_on(before: str, after: str) -> bool:
    """Return whether the wording shows that a sentence goes on from one line to the next."""
    return not ends_sentence(before) and after[0].isalpha() and not after[0].isupper()
