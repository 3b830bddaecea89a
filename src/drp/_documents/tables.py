"""Adds a table of an Office file or a sheet, with its title, merged cells, and a header of one row, several or none."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from drp._documents.builders import DocumentBuilder
from drp._documents.limits import CHARACTERS, GRID
from drp._records import Block

_NUMERIC = re.compile(r"[^\w]{0,3}\d[\d\W]*+(?:[^\W\d]{1,7}\W?)?")  # a number or date, with its sign or unit
_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST_HEADER_ROWS = 3


class Cell(NamedTuple):
    """A cell of a table. A merged cell is repeated in each place that it covers."""

    text: str = ""
    is_merged_left: bool = False
    is_bold: bool = False


Row = Sequence[Cell]


def is_numeric(text: str) -> bool:
    """Return whether a cell holds a number or a date. A year does not count, since columns are often named by one."""
    return bool(_NUMERIC.fullmatch(text)) and not _YEAR.fullmatch(text)


def filled_texts(cells: Iterable[Cell]) -> list[str]:
    """Return the text of each filled cell, that of a merged one once."""
    return [cell.text for cell in cells if cell.text and not cell.is_merged_left]


def add_table(builder: DocumentBuilder, rows: Sequence[Row], page: int | None = None) -> None:
    rows = [row for row in rows if any(cell.text for cell in row)]
    width = max(map(len, rows), default=0)
    GRID.check(len(rows) * width)
    CHARACTERS.check(sum(len(cell.text) for row in rows for cell in row))
    rows = [[*row, *[Cell()] * (width - len(row))] for row in rows]
    titles = next((number for number, row in enumerate(rows) if not _is_title(row)), len(rows))
    for title in rows[:titles]:
        builder.add(Block(), filled_texts(title)[0], page)
    header, body = _header_and_body(rows[titles:])
    for is_label, group in groupby(body, _spans_table):
        if is_label:
            for label, *_ in group:
                builder.add(Block(), label.text, page)
        else:
            builder.add_table(header, [[cell.text for cell in row] for row in group], page)


def _is_title(row: Row) -> bool:
    """Return whether a row is a title. A lone name over the last columns is a header whose corner is empty."""
    return len(filled_texts(row)) == 1 and (bool(row[0].text) or not row[-1].text)


def _spans_table(row: Row) -> bool:
    return all(cell.is_merged_left for cell in row[1:])


def _header_and_body(rows: Sequence[Row]) -> tuple[list[str], Sequence[Row]]:
    if len(rows) < 2 or _is_data(rows[0], rows[1]):
        return [], rows
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1) and _subdivides(rows[count], rows[:count]):
        count += 1
    columns = zip(*rows[:count], strict=True)
    return [" ".join(dict.fromkeys(cell.text for cell in column if cell.text)) for column in columns], rows[count:]


def _is_data(first: Row, second: Row) -> bool:
    """Return whether a table has no header: it is a form's labels and values, or opens with figures like the next."""
    if first[0].text.endswith(":") and second[0].text.endswith(":"):
        return True
    if first[-1].is_bold or not first[0].text:
        return False
    if first[0].is_bold and second[0].is_bold and len(first) == 2:
        return True
    numeric = [is_numeric(cell.text) for cell in first]
    is_series = len(first) > 3 and not numeric[0] and all(numeric[1:])  # columns named by date or size
    return any(numeric) and not is_series and numeric == [is_numeric(cell.text) for cell in second]


def _subdivides(row: Row, header: Sequence[Row]) -> bool:
    """Return whether the row names the columns under a merged header cell, rather than holding their first values."""
    above = header[-1]
    below_merged = [cell for cell, upper in zip(row, above, strict=True) if upper.is_merged_left and upper.text]
    if not filled_texts(below_merged) or any(is_numeric(cell.text) for cell in row):
        return False
    shares_corner = row[0].text in ("", above[0].text) or (len(header) == 1 and not above[0].text)
    return shares_corner or all(cell.is_bold for cell in below_merged)
