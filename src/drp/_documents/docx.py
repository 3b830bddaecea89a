"""Word documents."""

import io
import zipfile
import zlib
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.table import Table
from docx.text.paragraph import Paragraph
from lxml.etree import XMLSyntaxError

from drp._documents.blocks import PlainText
from drp._documents.limits import CHARACTERS, PARTS, WORD_BYTES, WORD_TAGS
from drp._errors import UnreadableError
from drp._records import Block, Document, Metadata
from drp._text.words import on_one_line

_WIDEST = 63  # columns, as in Word


def read_docx(content: bytes) -> Document:
    try:
        document = docx.Document(_text_parts(content))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OpcError,
        XMLSyntaxError,
        KeyError,
        ValueError,
    ) as e:
        raise UnreadableError("it is damaged, protected by a password, or not a Word file") from e
    PARTS.check(sum(1 for _ in document.element.iter("{*}p")))
    layout, styles = PlainText(), {style.style_id: style.name or "" for style in document.styles}
    for part in document.iter_inner_content():
        if isinstance(part, Table):
            layout.add_table(_rows(part))
        else:
            layout.add(_block(part, styles.get(part._p.style or "", "")), part.text)
    about = document.core_properties
    return layout.document(Metadata(title=about.title, author=about.author))


def _text_parts(content: bytes) -> io.BytesIO:
    """The archive with its pictures emptied. python-docx unpacks all of one, trusting the sizes that it states."""
    size = tags = 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(kept := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            member, xml = archive.getinfo(name), b""
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("zipfile cannot limit what the other methods unpack to")
            if name.lower().endswith((".xml", ".rels")):
                WORD_BYTES.check(size := size + member.file_size)
                with archive.open(member) as part:
                    xml = part.read(member.file_size + 1)
                WORD_TAGS.check(tags := tags + xml.count(b"<"))
            copy.writestr(name, xml)
    return kept


def _rows(table: Table) -> list[list[str]]:
    """A merged cell stands in each place that it covers. python-docx would lay out a span of any width."""
    rows: list[list[str]] = []
    size = 0
    for row in table._tbl.tr_lst:
        cells = [""] * min(row.grid_before, _WIDEST)
        for cell in row.tc_lst:
            above = "".join(rows[-1][len(cells) : len(cells) + 1]) if rows else ""
            text = above if cell.vMerge == "continue" else _text(cell)
            span = max(1, min(cell.grid_span, _WIDEST - len(cells)))
            CHARACTERS.check(size := size + span * (len(text) + 1))
            cells += [text] * span
        rows.append(cells)
    return rows


def _text(cell: Any) -> str:
    return on_one_line(" ".join(paragraph.text for paragraph in cell.p_lst))


def _block(paragraph: Paragraph, style: str) -> Block:
    if style.startswith(("Heading", "Title", "Subtitle")):
        return Block(kind="heading", depth=int(style[-1]) if style[-1] in "123456789" else 0)
    if style in ("Bibliography", "EndNote Bibliography"):
        return Block(kind="break")
    levels = paragraph._p.xpath("./w:pPr/w:numPr/w:ilvl/@w:val")
    if levels or style.startswith("List"):
        return Block(depth=1 + (int(levels[0]) if levels and levels[0] in list("012345678") else 0), marker="-")
    return Block(quoted=int("Quote" in style))
