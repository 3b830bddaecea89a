"""Word documents."""

from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE

from drp._documents.archive import parse_xml, refusing_damage, repacked, xml_parts
from drp._documents.builders import PlainText
from drp._documents.docx_styles import Styles, W, block_for, is_on, value_of
from drp._documents.docx_text import RunReader, drop_prompts, standing
from drp._documents.limits import GRID, PARTS
from drp._documents.office_text import OfficeRun, choose_alternatives, line_of, local_name, text_runs
from drp._documents.tables import Cell, add_table
from drp._records import Block, Document, Metadata

_WIDEST = 63  # columns, as in Word
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)


def read_docx(content: bytes) -> Document:
    layout = PlainText()
    with refusing_damage("a Word file"):
        document = docx.Document(repacked(xml_parts(content)))
        body = prepared(document.element.body)
        _DocxReader(document).add_story(layout, body)
        about = document.core_properties
    has_import = body.find(f".//{W}altChunk") is not None
    unread = "it embeds another document, which Word merges in when it saves the file" if has_import else ""
    return layout.document(Metadata(title=about.title, author=about.author, unread=unread))


def prepared(root: Any) -> Any:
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
        self._notes: dict[tuple[str, str], Any] = {}  # by the tag and id of a reference
        for part in {relation.target_part for relation in self._part.rels.values() if relation.reltype in _NOTES}:
            for note in prepared(parse_xml(part.blob)):
                self._notes[f"{note.tag}Reference", note.get(W + "id")] = note

    def add_story(self, layout: PlainText, story: Any) -> None:
        """Add the body, a note or a text box. Notes and text boxes follow their paragraph, list or table."""
        runs: list[OfficeRun] = []
        for element in standing(story, "p", "tbl"):
            is_table = local_name(element) == "tbl"
            properties = {} if is_table else self._styles.of_paragraph(element)
            block = block_for(properties)
            if not block.depth or block.kind == "heading":
                self._add_asides(layout)
            if is_table:
                layout.add_runs(Block(), text_runs(runs))
                runs = []
                self._add_table(layout, element)
                continue
            runs += self._text.runs(element, properties)
            if not _joins_next(element):
                layout.add_runs(block, text_runs(runs))
                runs = []
        layout.add_runs(Block(), text_runs(runs))
        self._add_asides(layout)

    def _add_asides(self, layout: PlainText) -> None:
        asides, self._text.asides = self._text.asides, []
        for aside in asides:
            if (note := self._notes.pop((aside.tag, aside.get(W + "id")), None)) is not None:
                self.add_story(layout, note)
            for box in standing(aside, "txbxContent"):
                self.add_story(layout, box)
            for graphic in standing(aside, "graphicData"):
                if graphic.get("uri", "").endswith(("/chart", "/diagram")):
                    from drp._documents.office.drawings import add_graphic  # imports openpyxl, which few documents need

                    add_graphic(layout, graphic, self._part)

    def _add_table(self, layout: PlainText, table: Any) -> None:
        rows = [row for row in standing(table, "tr") if not value_of(row, "trPr", "del")]
        cells = [list(standing(row, "tc")) for row in rows]
        if all(len(own) == 1 for own in cells):  # a frame around ordinary text
            for (cell,) in cells:
                self.add_story(layout, cell)
            return
        grid: list[list[Cell]] = []
        for row, own in zip(rows, cells, strict=True):
            grid.append(self._row(row, own, grid[-1] if grid else []))
        add_table(layout, grid)

    def _row(self, row: Any, elements: list[Any], above: list[Cell]) -> list[Cell]:
        cells = [Cell()] * min(int(value_of(row, "trPr", "gridBefore") or 0), _WIDEST)
        for element in elements:
            if value_of(element, "tcPr", "vMerge") not in ("", "restart") and len(cells) < len(above):
                cell = above[len(cells)]
            elif value_of(element, "tcPr", "hMerge") not in ("", "restart") and cells:
                cell = cells[-1]._replace(is_merged_left=True)
            else:
                cell = Cell(self._cell_text(element), is_bold=self._is_bold(element))
            span = min(int(value_of(element, "tcPr", "gridSpan") or 1), _WIDEST - len(cells))
            cells += [cell, *[cell._replace(is_merged_left=True)] * (span - 1)]
        self._cell_count += len(cells)
        GRID.check(self._cell_count)
        return cells

    def _cell_text(self, cell: Any) -> str:
        """A table inside the cell is spelt out, each of its rows in brackets."""
        runs: list[OfficeRun] = []
        for element in standing(cell, "p", "tbl"):
            if local_name(element) == "tbl":
                nested = PlainText()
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
    """Tell whether the end of the paragraph is itself a tracked deletion."""
    mark = paragraph.find(f"{W}pPr/{W}rPr")
    return mark is not None and bool(value_of(mark, "del") or value_of(mark, "moveFrom"))
