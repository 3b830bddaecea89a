"""PowerPoint presentations. A slide's number is its page, and its title a heading."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape

from drp._documents.archive import refusing_damage, repack, xml_parts
from drp._documents.builders import DocumentBuilder
from drp._documents.limits import GRID, PARTS, SLIDES
from drp._documents.office.drawings import add_graphic, paragraph_runs, text_in
from drp._documents.office.runs import choose_alternatives, text_runs
from drp._documents.tables import Cell, add_table
from drp._records import Block, Document, Metadata

_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER)
_ON = ("1", "true")


def read_pptx(content: bytes) -> Document:
    builder = DocumentBuilder()
    with refusing_damage("a PowerPoint file"):
        parts = xml_parts(content)
        PARTS.check(sum(xml.count(b"<a:p>") for name, xml in parts.items() if "/slides/" in name))
        deck: Any = pptx.Presentation(repack(parts))
        SLIDES.check(len(deck.slides))
        numbers = {slide.part: number for number, slide in enumerate(deck.slides, 1)}
        for part, number in numbers.items():
            if part.slide.element.get("show", "1") in _ON:
                _add_slide(builder, part.slide, number)
    # The title in a deck's properties is mostly its template's, so the file's name serves better.
    return builder.document(Metadata())


def _add_slide(builder: DocumentBuilder, slide: Any, page: int) -> None:
    choose_alternatives(slide.element)
    shapes = list(_visible_shapes(slide.shapes))
    title = next((shape for shape in shapes if _placeholder_type(shape) in _TITLES), None)
    heading = text_in(title.element) if title else ""
    builder.end_section()
    builder.add(Block(kind="heading", depth=1), heading, page)
    others = [shape for shape in shapes if shape is not title]
    if not any(text_in(shape.element) or isinstance(shape, GraphicFrame) for shape in others):
        builder.add(Block(), heading, page)  # a heading cannot be quoted, and this is all that the slide says
    for shape in others:
        if shape.has_text_frame:
            _add_text(builder, shape.element, _placeholder_type(shape) in _BULLETED, page)
        for graphic in shape.element.iter("{*}graphicData"):
            add_graphic(builder, graphic, slide.part, page)
        for table in shape.element.iter("{*}tbl"):
            add_table(builder, _rows(table), page)
    if slide.has_notes_slide and (speaker_text := slide.notes_slide.notes_placeholder):
        _add_text(builder, speaker_text.element, False, page)


def _visible_shapes(shapes: Any) -> Iterator[Any]:
    """Yield shapes in PowerPoint's reading order, without hidden ones, footers and slide numbers."""
    for shape in shapes:
        if any(names.get("hidden") in _ON for names in shape.element.iterfind("*/{*}cNvPr")):
            continue
        if isinstance(shape, GroupShape):
            yield from _visible_shapes(shape.shapes)
        elif _placeholder_type(shape) not in _RUNNING:
            yield shape


def _placeholder_type(shape: Any) -> Any:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _add_text(builder: DocumentBuilder, shape: Any, is_bulleted: bool, page: int) -> None:
    counts = Counter[int]()  # of the numbered items so far, by depth
    for paragraph in shape.iter("{*}p"):
        runs = text_runs(paragraph_runs(paragraph))
        if not runs:
            continue
        depth = 1 + (0 if paragraph.pPr is None else paragraph.pPr.lvl)
        numbering = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = Counter({level: count for level, count in counts.items() if level <= depth})
        if numbering is not None:
            block = Block(depth=depth, marker=f"{int(numbering.get('startAt', 1)) + counts[depth]}.")
            counts[depth] += 1
        else:
            has_bullet = is_bulleted or paragraph.find("{*}pPr/{*}buChar") is not None
            is_item = has_bullet and paragraph.find("{*}pPr/{*}buNone") is None
            block = Block(depth=depth, marker="-") if is_item else Block()
            counts[depth] = 0
        builder.add_runs(block, runs, page)


def _rows(table: Any) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    has_header = table.find("{*}tblPr[@firstRow='1']") is not None
    GRID.check(sum(map(len, table.tr_lst)))
    for row in table.tr_lst:
        cells: list[Cell] = []
        for column, cell in enumerate(row.tc_lst):
            if cell.hMerge and cells:
                cells.append(cells[-1]._replace(is_merged_left=True))
            elif cell.vMerge and rows:
                cells.append(rows[-1][column])
            else:
                cells.append(Cell(text_in(cell), is_bold=has_header and not rows))
        rows.append(cells)
    return rows
