"""Excel workbooks."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import product
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from drp._documents.archive import refusing_damage, repack, xml_parts
from drp._documents.builders import DocumentBuilder
from drp._documents.limits import CELLS, GRID, XML_TAGS
from drp._documents.office.number_formats import format_value
from drp._documents.office.runs import OfficeRun, line_of, map_symbol_font
from drp._documents.sheets import Sheet, add_sheet
from drp._documents.tables import Cell
from drp._records import Block, Document, Metadata
from drp._text.words import counted

_VALUE_END = re.compile(rb"[^>]</(?:\w+:)?v>|</(?:\w+:)?is>")


def read_xlsx(content: bytes) -> Document:
    with refusing_damage("an Excel workbook"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about what it would lose if it saved the file
        parts = xml_parts(content)
        CELLS.check(sum(len(_VALUE_END.findall(xml)) for name, xml in parts.items() if "worksheets/" in name))
        book = openpyxl.load_workbook(repack(parts), read_only=True, rich_text=True, keep_links=False)
        builder, reader = DocumentBuilder(), _SheetReader(book)
        size = 0
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                builder.add(Block(kind="heading", depth=1), sheet.title)
                size += add_sheet(builder, reader.read(sheet))
                GRID.check(size)
    unread = f"no result is saved for {counted(reader.uncomputed, 'formula')}" if reader.uncomputed else ""
    return builder.document(Metadata(title=book.properties.title or "", unread=unread))


class _SheetParser(WorkSheetParser):  # type: ignore[misc]
    """Parses a sheet's stored cells. openpyxl's public ways to a sheet fill in every empty cell that it claims."""

    uncomputed = 0

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
            self.uncomputed += 1
        return cell


class _SheetReader:
    """Reads the sheets of a workbook, and counts them together against the limits."""

    def __init__(self, book: Any) -> None:
        self.uncomputed = 0
        self._book = book
        self._stored = self._merged = 0

    def read(self, source: Any) -> Sheet:
        book = self._book
        sheet: Sheet = {}
        with source._get_source() as xml:
            parser = _SheetParser(
                xml, source._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats, True
            )
            for number, cells in parser.parse():
                self._stored += 1 + len(cells)
                XML_TAGS.check(self._stored)
                parser.row_dimensions.clear()
                for cell in (ReadOnlyCell(source, **stored) for stored in cells if stored["value"] is not None):
                    if text := line_of(_runs(cell)):
                        sheet.setdefault(number, {})[cell.column] = Cell(text, is_bold=bool(cell.font.b))
        self.uncomputed += parser.uncomputed
        if parser.merged_cells:
            self._fill_merged(sheet, parser.merged_cells.mergeCell)
        return {number: dict(sorted(sheet[number].items())) for number in sorted(sheet)}

    def _fill_merged(self, sheet: Sheet, areas: list[Any]) -> None:
        """Repeat a merged cell in those of its rows and columns that hold anything else."""
        rows, columns = sorted(sheet), sorted({column for row in sheet.values() for column in row})
        for area in areas:
            if cell := sheet.get(area.min_row, {}).get(area.min_col):
                own_rows = rows[bisect_left(rows, area.min_row) : bisect_right(rows, area.max_row)]
                own_columns = columns[bisect_left(columns, area.min_col) : bisect_right(columns, area.max_col)]
                self._merged += len(own_rows) * len(own_columns)
                GRID.check(self._merged)
                for row, column in product(own_rows, own_columns):
                    sheet[row][column] = cell._replace(is_merged_left=column > area.min_col)


def _runs(cell: Any) -> Iterator[OfficeRun]:
    parts = cell.value if isinstance(cell.value, CellRichText) else [format_value(cell.value, cell.number_format)]
    for part in parts:
        font = cell.font if isinstance(part, str) else part.font
        if not font.strike:
            font_name = font.name if isinstance(part, str) else font.rFont
            yield OfficeRun(map_symbol_font(str(part), font_name), font.vertAlign)
