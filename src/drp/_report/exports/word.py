"""The report as a Word file. python-docx has no footnotes, fields or links, so those are written as XML."""

import datetime
import io
import re
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.parts.story import StoryPart
from docx.shared import Emu, Mm
from docx.text.paragraph import Paragraph

from drp._report.exports.page_layout import (
    Element,
    Inset,
    PageLayout,
    StyledLine,
    StyledRun,
    StyledTable,
    is_rtl,
    language_in,
)
from drp._report.exports.word_styles import MONOSPACE, apply_styles, element, language_element
from drp._report.outline import Outline
from drp._text.words import shortened

_STYLES = {
    "title": "Title",
    "byline": "Subtitle",
    "heading": "Heading 1",
    "subheading": "Heading 2",
    "source": "Source",
    "code": "Code",
    "maths": "Formula",
    "reference": "Bibliography",
}
# The style of running text, by the innermost of these boxes that it is in.
_BOXED = {"excerpt": "Excerpt", "quotation": "Inner Quotation", "dispute": "Conflict", "fold": "Small Print"}
_INDENT = Mm(6)
_LOOKS = {"bold": "Strong", "italic": "Emphasis", "label": "Label", "raised": "footnote reference"}
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_STRETCH = re.compile(f"([{_RTL}](?:[^A-Za-z]*[{_RTL}])?)")
_LATIN_STRETCH = re.compile(f"([A-Za-z](?:[^{_RTL}]*[A-Za-z0-9])?)")
_SEPARATORS = (
    '<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
    '<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>'
)
_TEXT_WIDTH = Mm(158)


def to_docx(outline: Outline) -> bytes:
    layout = PageLayout(outline)
    document = _WordWriter(layout).document
    about = document.core_properties
    about.title, about.language = shortened(layout.title, 250), layout.language
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.datetime.combine(outline.report.date, datetime.time())
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


class _WordWriter:
    def __init__(self, page_layout: PageLayout) -> None:
        self.page_layout = page_layout
        self.document: Any = docx.Document()
        apply_styles(self.document, page_layout.language)
        self._ids = {style.name: style.style_id for style in self.document.styles}  # python-docx's look-up is slow
        self._footnotes = self._footnotes_part()
        for block in page_layout.blocks:
            self._add(block, "Normal", 0)
        self._footer()

    def _add(self, block: Element, body_style: str, indent: int, marker: str = "") -> None:
        if isinstance(block, Inset):
            indent += 0 if block.kind == "fold" else _INDENT
            marker = block.marker or marker
            for inner in block.blocks:
                self._add(inner, _BOXED.get(block.kind, body_style), indent, marker)
                marker = ""
            return
        if isinstance(block, StyledTable):
            self._table(block, indent, "Small Print" if body_style == "Small Print" else "Table Text")
            return
        # A marker is typed, since Word would renumber an excerpt that begins at step 4.
        paragraph = self.document.add_paragraph(f"{marker}\t" if marker else "")
        style = body_style if block.kind == "body" else _STYLES[block.kind]
        if body_style == "Small Print" and block.kind == "subheading":
            style = "Small Heading"
        self._fill(paragraph, block, style)
        if indent:
            paragraph.paragraph_format.left_indent = indent
            paragraph.paragraph_format.first_line_indent = -_INDENT if marker else None

    def _footnotes_part(self) -> Any:
        main = self.document.part
        root = element(f"<w:footnotes>{_SEPARATORS}</w:footnotes>")
        part = StoryPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, root, main.package)
        main.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        compatibility = self.document.settings.element.xpath("w:compat")[0]
        compatibility.addprevious(element('<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>'))
        return part

    def _footer(self) -> None:
        paragraph = self.document.sections[0].footer.paragraphs[0]
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        self._wrap(paragraph, '<w:fldSimple w:instr="PAGE"/>', StyledRun("1"))

    def _table(self, block: StyledTable, indent: int, style: str) -> None:
        rows = block.rows
        table = self.document.add_table(len(rows), len(rows[0]), "Report")
        table.autofit = False
        table._tbl.xpath("w:tblPr/w:tblW")[0].addnext(element(f'<w:tblInd w:w="{Emu(indent).twips}" w:type="dxa"/>'))
        if block.has_header:
            table.rows[0]._tr.insert(0, element("<w:trPr><w:tblHeader/></w:trPr>"))
        else:
            table._tbl.tblPr.remove(table._tbl.xpath("w:tblPr/w:tblLook")[0])
        shares = [_column_share(cells) for cells in zip(*rows, strict=True)]
        for column, share in zip(table.columns, shares, strict=True):
            column.width = max(_TEXT_WIDTH - indent, _TEXT_WIDTH // 2) * share // sum(shares)
        for row, lines in zip(table.rows, rows, strict=True):
            for cell, column, line in zip(row.cells, table.columns, lines, strict=True):
                cell.width = column.width
                self._fill(cell.paragraphs[0], line, style)
        self.document.add_paragraph().paragraph_format.space_after = 0

    def _fill(self, paragraph: Any, line: StyledLine, style: str) -> None:
        paragraph._p.style = self._ids[style]
        if line.is_rtl:
            paragraph._p.pPr.append(element('<w:bidi w:val="1"/>'))
        for piece in line.pieces:
            if piece.is_repeat:
                self._wrap(paragraph, rf'<w:fldSimple w:instr="NOTEREF _Ref{piece.footnote} \f \h"/>', piece)
            elif piece.footnote:
                self._footnote(paragraph, piece.footnote)
            elif piece.url:
                name = paragraph.part.relate_to(piece.url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                self._wrap(paragraph, f'<w:hyperlink r:id="{name}"/>', piece)
            else:
                self._runs(paragraph, piece, line.is_rtl)

    def _wrap(self, paragraph: Any, xml: str, piece: StyledRun) -> None:
        wrapper = element(xml)
        wrapper.extend(self._runs(paragraph, piece))
        paragraph._p.append(wrapper)

    def _footnote(self, paragraph: Any, number: int) -> None:
        """Add a footnote and its mark. The mark is bookmarked, so that later ones follow its number after edits."""
        raised = f'<w:rPr><w:rStyle w:val="{self._ids[_LOOKS["raised"]]}"/></w:rPr>'
        paragraph._p.append(element(f'<w:bookmarkStart w:id="{number}" w:name="_Ref{number}"/>'))
        paragraph._p.append(element(f'<w:r>{raised}<w:footnoteReference w:id="{number}"/></w:r>'))
        paragraph._p.append(element(f'<w:bookmarkEnd w:id="{number}"/>'))
        entry = element(f'<w:footnote w:id="{number}"><w:p><w:r>{raised}<w:footnoteRef/></w:r></w:p></w:footnote>')
        self._footnotes.element.append(entry)
        text = Paragraph(entry[0], self._footnotes)
        text.add_run(" ")
        self._fill(text, self.page_layout.footnotes[number], "footnote text")

    def _runs(self, paragraph: Any, piece: StyledRun, is_amid_rtl: bool = False) -> list[Any]:
        """Add a piece as runs of one direction each, since Word reads a run's direction from its properties."""
        leans_rtl = is_rtl(piece.text) if any(map(str.isalpha, piece.text)) else is_amid_rtl
        stretches = (_LATIN_STRETCH if leans_rtl else _RTL_STRETCH).split(piece.text)
        directions = cycle([leans_rtl, not leans_rtl])
        return [self._run(paragraph, t, piece, rtl) for t, rtl in zip(stretches, directions, strict=False) if t]

    def _run(self, paragraph: Any, text: str, piece: StyledRun, is_backwards: bool) -> Any:
        run = paragraph.add_run(text)
        style = "Hyperlink" if piece.url else _LOOKS.get(piece.look)
        if style:
            run._r.style = self._ids[style]
        if piece.is_code:
            run.font.name = MONOSPACE
        if is_backwards:
            run.font.rtl = True
        if any(map(str.isalpha, text)):
            language = language_in(piece.text)
            if language != self.page_layout.language:
                run._r.get_or_add_rPr().append(language_element(language))
        return run._r


def _column_share(cells: Sequence[StyledLine]) -> int:
    """Return a column's longest text in characters, padded, and capped so that it leaves room for the others."""
    longest = max(sum(len(piece.text) for piece in cell.pieces) for cell in cells)
    return min(longest + 5, 60)
