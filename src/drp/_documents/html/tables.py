"""An HTML table's cells as a rectangle, with each under its column's name."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from drp._documents.limits import PARTS
from drp._records import TextRun

_WIDEST_SPAN = 100  # columns
Runs = list[TextRun]


class HtmlCell(NamedTuple):
    runs: Runs
    is_heading: bool
    colspan: str = ""  # this and `rowspan` as they are written
    rowspan: str = ""


class HtmlTable(NamedTuple):
    header: range  # the numbers of the rows that name the columns
    columns: list[Runs]
    rows: list[list[Runs]]


def build_grid(rows: Sequence[Sequence[HtmlCell]]) -> HtmlTable:
    """Return the table of these rows, none of which may be empty.

    A cell that spans rows or columns is repeated in each, unless it is a row by itself.
    """
    expanded = list(_expand_spans(rows))
    header = _header_rows(rows)
    columns = []
    for column in range(max((len(expanded[number]) for number in header), default=0)):
        above = [expanded[number][column] for number in header if column < len(expanded[number])]
        runs: Runs = []
        for name, _ in groupby(above):  # a cell that spans several rows of the header counts once
            if name:
                runs += [TextRun(text=" "), *name]
        columns.append(runs[1:])
    return HtmlTable(header, columns, expanded)


def _header_rows(rows: Sequence[Sequence[HtmlCell]]) -> range:
    first = end = next((number for number, row in enumerate(rows) if len(row) > 1), len(rows))  # below any title
    while end < len(rows) - 1 and all(cell.is_heading or not cell.runs for cell in rows[end]):
        end += 1
    # Note apps mark no cell as a heading. Two such columns are as likely to be labels and values.
    if first == end < len(rows) - 1 and len(rows[first]) > 2 and not any(cell.is_heading for cell in rows[first]):
        end += 1
    return range(first, end)


def _expand_spans(rows: Sequence[Sequence[HtmlCell]]) -> Iterator[list[Runs]]:
    spanning: dict[int, tuple[Runs, int]] = {}  # by column: a cell, and the first row that it does not reach
    count = 0
    for number, row in enumerate(rows):
        spanning = {column: cell for column, cell in spanning.items() if cell[1] > number}
        placed = {column: runs for column, (runs, _) in spanning.items()}
        column = 0
        for cell in row:
            for _ in range(min(_span(cell.colspan), _WIDEST_SPAN) if len(row) > 1 else 1):
                while column in placed:
                    column += 1
                placed[column] = cell.runs
                spanning[column] = cell.runs, number + _span(cell.rowspan)
            PARTS.check(count + column)
        width = max(placed) + 1
        count += width
        yield [placed.get(column, []) for column in range(width)]


def _span(written: str) -> int:
    return max(int(written[:6]), 1) if written.isdecimal() else 1


def texts_of(cells: Sequence[Runs]) -> list[str]:
    return ["".join(run.text for run in cell) for cell in cells]
