"""Word documents."""

import io
import zipfile

import docx
from docx.opc.exceptions import OpcError
from docx.table import Table
from docx.text.paragraph import Paragraph
from lxml.etree import XMLSyntaxError

from drp._documents.blocks import Block, PlainText
from drp._errors import UnreadableError
from drp._records import Document, Metadata
from drp._text.words import flat

_LARGEST_UNPACKED = 500_000_000  # bytes


def read_docx(content: bytes) -> Document:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > _LARGEST_UNPACKED:
            raise UnreadableError(f"it unpacks to more than {_LARGEST_UNPACKED // 10**6} MB")
        document = docx.Document(io.BytesIO(content))
    except (zipfile.BadZipFile, OpcError, XMLSyntaxError, KeyError, ValueError) as error:
        raise UnreadableError("it is damaged, protected by a password, or not a Word file") from error
    layout = PlainText()
    for part in document.iter_inner_content():
        if isinstance(part, Table):
            layout.add_table([[flat(cell.text) for cell in row.cells] for row in part.rows])
        else:
            layout.add(_block(part), part.text)
    about = document.core_properties
    return layout.document(Metadata(title=flat(about.title), author=flat(about.author)))


def _block(paragraph: Paragraph) -> Block:
    style = (paragraph.style.name if paragraph.style else None) or ""
    if style.startswith(("Heading", "Title", "Subtitle")):
        return Block("heading")
    levels = paragraph._p.xpath("./w:pPr/w:numPr/w:ilvl/@w:val")
    if levels or style.startswith("List"):
        return Block("item", depth=1 + int(levels[0] if levels else 0))
    return Block("paragraph")
