"""Tables saved as text, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from drp._documents.builders import DocumentBuilder
from drp._documents.limits import CELLS, CHARACTERS
from drp._documents.sheets import Sheet, add_sheet
from drp._documents.tables import Cell
from drp._errors import UnreadableError
from drp._records import Document, Metadata
from drp._text.words import on_one_line

_SEPARATORS = "\t;,|"  # the first wins a tie, since commas also stand in numbers and prose
_SAMPLE = 50_000  # characters
_DECLARED = re.compile(r'"?sep=([^\s"]|\t)"?\n')  # Excel's own way to name the separator


def read_csv(text: str) -> Document:
    CHARACTERS.check(len(text))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text.lstrip()[:_SAMPLE]
        separator = max(_SEPARATORS, key=lambda candidate: _separator_score(sample, candidate))
    sheet: Sheet = {}
    count = 0
    for number, cells in enumerate(_rows(text, separator)):
        row = {column: Cell(on_one_line(cell)) for column, cell in enumerate(cells) if cell.strip()}
        if row:
            sheet[number] = row
            count += len(row)
            CELLS.check(count)
    builder = DocumentBuilder()
    add_sheet(builder, sheet)
    return builder.document(Metadata())


def _separator_score(sample: str, separator: str) -> float:
    """Return the share of rows that the separator divides into equally many cells. csv.Sniffer fails on a title."""
    rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if row)
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    # The empty line at the end comes out as an empty row, unless an open quotation mark has swallowed it.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True)
    row: list[str] = []
    line = next_line = 1
    try:
        for row in reader:
            line, next_line = next_line, reader.line_num + 1
            yield row
    except csv.Error as error:
        most = csv.field_size_limit()
        reason = f"a cell in line {next_line} has more than {most:,} characters; check its quotation marks"
        raise UnreadableError(reason) from error
    if row:
        raise UnreadableError(f"a quotation mark in line {line} is never closed; close or remove it")
