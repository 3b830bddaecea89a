"""Word documents."""

from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE

from drp._documents.archive import parse_xml, refusing_damage, repack, xml_parts
from drp._documents.builders import DocumentBuilder
from drp._documents.limits import GRID, PARTS
from drp._documents.office.docx_text import (
    RunReader,
    Styles,
    W,
    block_for,
    drop_prompts,
    is_on,
    nearest_descendants,
    value_of,
)
from drp._documents.office.runs import OfficeRun, choose_alternatives, line_of, local_name, text_runs
from drp._documents.tables import Cell, add_table
from drp._records import Block, Document, Metadata

_MOST_COLUMNS = 63  # columns, as in Word
_FOOTNOTE_PARTS = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)


def read_docx(content: bytes) -> Document:
    builder = DocumentBuilder()
    with refusing_damage("a Word file"):
        document = docx.Document(repack(xml_parts(content)))
        body = prepare_xml(document.element.body)
        _DocxReader(document).add_content(builder, body)
        properties = document.core_properties
    has_import = body.find(f".//{W}altChunk") is not None
    unread = "it embeds another document, which Word merges in when it saves the file" if has_import else ""
    return builder.document(Metadata(title=properties.title, author=properties.author, unread=unread))


def prepare_xml(root: Any) -> Any:
    """Check the size of a part's XML, and remove its duplicate forms and prompts in place. Return the root."""
    PARTS.check(sum(1 for _ in root.iter(W + "p")))
    choose_alternatives(root)
    drop_prompts(root)
    return root


class _DocxReader:
    def __init__(self, document: Any) -> None:
        self._part = document.part
        self._styles = Styles(document.styles.element)
        self._text = RunReader(self._styles)
        self._cell_count = 0
        self._footnotes: dict[tuple[str, str], Any] = {}  # by the tag and id of a reference
        relations = self._part.rels.values()
        for part in {relation.target_part for relation in relations if relation.reltype in _FOOTNOTE_PARTS}:
            for footnote in prepare_xml(parse_xml(part.blob)):
                self._footnotes[f"{footnote.tag}Reference", footnote.get(W + "id")] = footnote

    def add_content(self, builder: DocumentBuilder, container: Any) -> None:
        """Add the body, a footnote or a text box. Footnotes and text boxes follow their paragraph, list or table."""
        runs: list[OfficeRun] = []
        for element in nearest_descendants(container, "p", "tbl"):
            is_table = local_name(element) == "tbl"
            properties = {} if is_table else self._styles.of_paragraph(element)
            block = block_for(properties)
            if not block.depth or block.kind == "heading":
                self._add_asides(builder)
            if is_table:
                builder.add_runs(Block(), text_runs(runs))
                runs = []
                self._add_table(builder, element)
                continue
            runs += self._text.runs(element, properties)
            if not _joins_next(element):
                builder.add_runs(block, text_runs(runs))
                runs = []
        builder.add_runs(Block(), text_runs(runs))
        self._add_asides(builder)

    def _add_asides(self, builder: DocumentBuilder) -> None:
        asides, self._text.asides = self._text.asides, []
        for aside in asides:
            footnote = self._footnotes.pop((aside.tag, aside.get(W + "id")), None)
            if footnote is not None:
                self.add_content(builder, footnote)
            for box in nearest_descendants(aside, "txbxContent"):
                self.add_content(builder, box)
            for graphic in nearest_descendants(aside, "graphicData"):
                if graphic.get("uri", "").endswith(("/chart", "/diagram")):
                    from drp._documents.office.drawings import add_graphic  # imports openpyxl, which few documents need

                    add_graphic(builder, graphic, self._part)

    def _add_table(self, builder: DocumentBuilder, table: Any) -> None:
        rows = [row for row in nearest_descendants(table, "tr") if not value_of(row, "trPr", "del")]
        cells = [list(nearest_descendants(row, "tc")) for row in rows]
        if all(len(row_cells) == 1 for row_cells in cells):  # a frame around ordinary text
            for (cell,) in cells:
                self.add_content(builder, cell)
            return
        grid: list[list[Cell]] = []
        for row, row_cells in zip(rows, cells, strict=True):
            grid.append(self._row(row, row_cells, grid[-1] if grid else []))
        add_table(builder, grid)

    def _row(self, row: Any, elements: list[Any], above: list[Cell]) -> list[Cell]:
        cells = [Cell()] * min(int(value_of(row, "trPr", "gridBefore") or 0), _MOST_COLUMNS)
        for element in elements:
            if value_of(element, "tcPr", "vMerge") not in ("", "restart") and len(cells) < len(above):
                cell = above[len(cells)]
            elif value_of(element, "tcPr", "hMerge") not in ("", "restart") and cells:
                cell = cells[-1]._replace(is_merged_left=True)
            else:
                cell = Cell(self._cell_text(element), is_bold=self._is_bold(element))
            span = min(int(value_of(element, "tcPr", "gridSpan") or 1), _MOST_COLUMNS - len(cells))
            cells += [cell, *[cell._replace(is_merged_left=True)] * (span - 1)]
        self._cell_count += len(cells)
        GRID.check(self._cell_count)
        return cells

    def _cell_text(self, cell: Any) -> str:
        """Return a cell's text on one line. A table inside it is spelt out, each of its rows in brackets."""
        runs: list[OfficeRun] = []
        for element in nearest_descendants(cell, "p", "tbl"):
            if local_name(element) == "tbl":
                nested = DocumentBuilder()
                self._add_table(nested, element)
                for sentence in nested.document(Metadata()).sentences:
                    runs.append(OfficeRun(f"({sentence.text}) " if sentence.form == "row" else f"{sentence.text} "))
            else:
                runs += self._text.runs(element, self._styles.of_paragraph(element))
                runs.append(OfficeRun("" if _joins_next(element) else " "))
        return line_of(runs)

    def _is_bold(self, cell: Any) -> bool:
        run = next(cell.iter(W + "r"), None)
        return run is not None and is_on(self._styles.of_run(run, {}), "b")


def _joins_next(paragraph: Any) -> bool:
    """Return whether the end of the paragraph is itself a tracked deletion."""
    mark = paragraph.find(f"{W}pPr/{W}rPr")
    return mark is not None and bool(value_of(mark, "del") or value_of(mark, "moveFrom"))
