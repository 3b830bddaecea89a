"""Reads a file of any format into a Document, and cuts a Document into passages.

Each format has a module or a package here, named in `_READERS`. A reader hands blocks of text to `blocks` or
`builders`, which divide them into sentences. `passages` groups the sentences, and `limits` bounds every step.
"""

import pkgutil
import re
from collections.abc import Callable
from importlib.util import find_spec

from drp._documents.limits import decode_file
from drp._documents.plain import read_plain
from drp._errors import UnreadableError
from drp._records import Document

__all__ = ["OCR_ADVICE", "PARSER_VERSION", "SUFFIXES", "has_ocr", "read_document", "read_markdown", "read_text"]

# Raise it whenever a file would be read or cut differently. It is part of a note's digest, of the index's name and of
# the keys of the journal's steps, so nothing that an earlier version stored is taken for this one's.
PARSER_VERSION = 10
# The module and function for each format. A reader is imported only for its own files.
_READERS = {
    ".pdf": "pdf:read_pdf",
    ".docx": "office.docx:read_docx",
    ".xlsx": "office.xlsx:read_xlsx",
    ".pptx": "office.pptx:read_pptx",
    ".epub": "epub:read_epub",
    ".md": "markdown.reader:read_markdown",
    ".markdown": "markdown.reader:read_markdown",
    ".txt": "plain:read_plain",
    ".html": "html.reader:read_html",
    ".htm": "html.reader:read_html",
    ".canvas": "canvas:read_canvas",
    ".csv": "csv:read_csv",
    ".tsv": "csv:read_csv",
}
SUFFIXES = frozenset(_READERS)
_BINARY = (".pdf", ".docx", ".xlsx", ".pptx", ".epub")  # their readers take bytes, and the others text
OCR_ADVICE = "pip install 'drp[ocr]' reads scans with OCR"
_SIGNS_OF_MARKDOWN = re.compile(
    r"\A---\n|^#{1,6} \S.*\n\n|\[\[|\]\(|\*\*\S|%%|<!--|~~\S"
    r"|^```|^\| ?:?-{3}|^ *+(?:[-*]|\d+\.) \S.*\n *+(?:[-*]|\d+\.) ",
    re.MULTILINE,
)


def has_ocr() -> bool:
    """Return whether the `ocr` extra is installed, without loading it."""
    return find_spec("rapidocr") is not None


def read_markdown(text: str) -> Document:
    from drp._documents.markdown import reader  # imported late, since a run on an indexed vault parses nothing

    return reader.read_markdown(text)


def read_text(text: str) -> Document:
    """Read text of no stated format. Markdown takes indented lines for code, so it is assumed only on clear signs."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return read_markdown(text) if _SIGNS_OF_MARKDOWN.search(text) else read_plain(text)


def read_document(content: bytes, suffix: str, with_ocr: bool = True) -> Document:
    """Read a file by its suffix, as Markdown if that is unknown. Any failure raises UnreadableError with a reason."""
    suffix = suffix.lower()
    try:
        name = _READERS.get(suffix, _READERS[".md"])
        read: Callable[..., Document] = pkgutil.resolve_name(f"{__name__}.{name}")
        if suffix == ".pdf":
            return read(content, with_ocr)
        return read(content if suffix in _BINARY else decode_file(content))
    except (UnreadableError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        raise UnreadableError(f"it could not be parsed ({error!r:.200})") from error
