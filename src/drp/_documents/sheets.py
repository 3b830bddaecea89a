"""Finds the tables among the cells of a sheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import median_low

from drp._documents.builders import DocumentBuilder
from drp._documents.limits import GRID
from drp._documents.tables import Cell, add_table, filled_texts, is_numeric
from drp._records import Block

_NO_VALUE = re.compile(r"[-–—?]|#?n/?a|tb[acd]", re.IGNORECASE)

Row = dict[int, Cell]  # the filled cells, by column
Sheet = dict[int, Row]  # the filled rows, by number and in order


def add_sheet(builder: DocumentBuilder, sheet: Sheet) -> int:
    """Add each table of the sheet, and return how many cells they cover."""
    tables = _find_tables(sheet)
    size = sum(len(rows) * len(_columns(rows)) for rows in tables)
    GRID.check(size)
    for rows in tables:
        _add_table_with_preamble(builder, rows)
    return size


def _find_tables(sheet: Sheet) -> list[list[Row]]:
    tables: list[list[Row]] = []
    columns: set[int] = set()  # of the last table
    labels: list[Row] = []  # rows of one cell: the title of what follows, or a label within a table
    for band in _bands(sheet):
        if not any(map(_has_several_cells, band.values())):
            labels += band.values()
            continue
        parts = _split_side_by_side(band)
        parts[0] = labels + parts[0]
        labels = []
        if tables and len(parts) == 1 and not _opens_table(parts[0], tables[-1], columns):
            tables[-1] += parts[0]
            columns |= _columns(parts[0])
        else:
            tables += parts
            columns = _columns(parts[-1])
    return tables + [[label] for label in labels]


def _bands(sheet: Sheet) -> Iterator[Sheet]:
    """Divide the sheet at empty rows, and where two tables touch only at a corner."""
    for numbers in _consecutive_runs(sheet):
        band: Sheet = {}
        columns: set[int] = set()
        for number in numbers:
            row = sheet[number]
            if len(band) > 1 and _has_several_cells(row) and columns.isdisjoint(row):
                yield band
                band, columns = {}, set()
            band[number] = row
            columns.update(row)
        yield band


def _add_table_with_preamble(builder: DocumentBuilder, rows: list[Row]) -> None:
    """Add a table. Narrow lines above its header, such as "Exported, 1 May", become paragraphs."""
    usual_width = median_low(map(len, rows))
    places = {column: place for place, column in enumerate(sorted(_columns(rows)))}
    first = 0
    for row in rows:
        left, right = places[min(row)], places[max(row)]
        names_second_column = len(places) == 2 and left == 1  # a header whose corner is empty
        if right - left + 1 > usual_width / 2 or names_second_column:
            break
        builder.add(Block(), " ".join(filled_texts(row.values())))
        first += 1
    columns = sorted(_columns(rows[first:]))
    add_table(builder, [[row.get(column, Cell()) for column in columns] for row in rows[first:]])


def _columns(rows: Iterable[Row]) -> set[int]:
    return {column for row in rows for column in row}


def _consecutive_runs(numbers: Iterable[int]) -> Iterator[list[int]]:
    for _, group in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in group]


def _split_side_by_side(band: Sheet) -> list[list[Row]]:
    """Divide rows at empty columns, if what stands between those are separate tables."""
    side_of = {column: run[0] for run in _consecutive_runs(_columns(band.values())) for column in run}
    sides: dict[int, Sheet] = {first: {} for first in side_of.values()}
    for number, row in band.items():
        for column, cell in row.items():
            sides[side_of[column]].setdefault(number, {})[column] = cell
    if not _are_separate(list(sides.values())):
        return [list(band.values())]
    return [list(side.values()) for side in sides.values()]


def _are_separate(sides: list[Sheet]) -> bool:
    """Return whether the sides are separate tables: they differ in their rows, each has a title, or share a header."""
    wide = [[number for number, row in side.items() if _has_several_cells(row)] for side in sides]
    if len(sides) < 2 or any(len(numbers) < 2 for numbers in wide):
        return False
    if all(min(side) < numbers[0] for side, numbers in zip(sides, wide, strict=True)):
        return True
    headers = {tuple(filled_texts(side[numbers[0]].values())) for side, numbers in zip(sides, wide, strict=True)}
    extents = {(numbers[0], max(side)) for side, numbers in zip(sides, wide, strict=True)}
    has_gaps = any(max(side) - min(side) >= len(side) for side in sides)
    return len(headers) == 1 or (len(extents) > 1 and not has_gaps)


def _has_several_cells(row: Row) -> bool:
    return len(filled_texts(row.values())) > 1


def _opens_table(rows: list[Row], above: list[Row], columns_above: set[int]) -> bool:
    """Return whether rows that follow an empty row are a new table, rather than more of the one above."""
    first = next(number for number, row in enumerate(rows) if _has_several_cells(row))
    header, last = rows[first], above[-1]
    if columns_above.isdisjoint(header):
        return True
    if len(above) == 1:
        return len(header) > len(last) + 1  # a header may leave one column unnamed
    if first == len(rows) - 1:
        return False
    if not columns_above.issuperset(header) or (_is_bold(header) and not _is_bold(rows[first + 1])):
        return True
    if any(is_numeric(cell.text) or _NO_VALUE.fullmatch(cell.text) for cell in header.values()):
        return False
    if any(is_numeric(row[column].text) for row in (last, rows[first + 1]) for column in header if column in row):
        return True  # words at the top of a column of figures
    return first > 0


def _is_bold(row: Row) -> bool:
    return all(cell.is_bold for cell in row.values())
