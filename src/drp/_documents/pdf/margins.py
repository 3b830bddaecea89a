"""Finds running heads, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import pairwise

from drp._documents.pdf.lines import PdfLine, group_into_rows, space_between
from drp._text.sentences import ends_sentence

_MARGIN_ROWS = 4  # from the top and from the bottom of a page
_LEAST_SPACE = 1.2  # ems between a margin and the text
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?\W*", re.IGNORECASE)


def find_running_lines(pages: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Return, for each page, the lines at its top and bottom that number it or are repeated on other pages."""
    candidates = [list(_margin_rows(lines)) for lines in pages]
    counts: Counter[Hashable] = Counter()
    for number, rows in enumerate(candidates):
        counts.update({key for row, is_apart in rows for key in _keys(row, is_apart, number)})
    least = 2 if len(pages) < 6 else 3  # a head may be on every other page, or in one chapter only
    running: list[list[PdfLine]] = [[] for _ in pages]
    for number, rows in enumerate(candidates):
        for row, is_apart in rows:
            is_number = is_apart and len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text)
            if is_number or any(counts[key] >= least for key in _keys(row, is_apart, number)):
                running[number] += row
    return running


def _margin_rows(lines: list[PdfLine]) -> Iterator[tuple[list[PdfLine], bool]]:
    """Yield the rows that could be in a margin, and whether clear space sets each apart from the rest."""
    rows = group_into_rows(lines)
    for inwards in (rows, rows[::-1]) if rows else ():
        apart = 0
        for count, (row, inner) in enumerate(pairwise(inwards[: _MARGIN_ROWS + 1]), 1):
            space = max(space_between(row, inner), space_between(inner, row)) / row[0].size
            if len(row) == len(inner) > 1 and space < 2 and abs(row[-1].left - inner[-1].left) < 3 * row[0].size:
                break  # a table, whose header may well be on every page
            if space > _LEAST_SPACE:
                apart = count
        yield from ((row, True) for row in inwards[: min(apart, (len(rows) + 1) // 2)])
        if not apart and len(inwards[0]) == 1 and not ends_sentence(inwards[0][0].text):
            yield inwards[0], False


def _keys(row: list[PdfLine], is_apart: bool, page: int) -> Iterator[Hashable]:
    """Yield what a running line has in common with its like: its place, and its text but for the page's number."""
    level = round(row[0].baseline / 4)
    text = " ".join(line.text for line in row)[:300]
    yield level, text
    for number in re.finditer(r"\d{1,5}", text):
        yield level, text[: number.start()], int(number[0]) - page, text[number.end() :]
    for line in (row[0], row[-1]):
        if is_apart and re.fullmatch(r"\d{1,5}", line.text):  # beside the name of a section, which changes
            yield level, int(line.text) - page
