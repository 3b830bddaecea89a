"""Bytes to text with structure."""

import pkgutil
import re
from collections.abc import Callable
from importlib.util import find_spec

from drp._documents.limits import decoded
from drp._documents.plain import read_plain
from drp._errors import UnreadableError
from drp._records import Document

__all__ = ["OCR_ADVICE", "PARSER_VERSION", "SUFFIXES", "has_ocr", "read_document", "read_markdown", "read_text"]

# Raise it whenever a file would be read or cut differently. It is part of a note's digest, of the index's name and of
# the keys of the journal's steps, so nothing that an earlier version stored is taken for this one's.
PARSER_VERSION = 8
# The module and function for each format. A reader is imported only for its own files.
_BINARY_READERS = {
    ".pdf": "pdf:read_pdf",
    ".docx": "docx:read_docx",
    ".xlsx": "office.xlsx:read_xlsx",
    ".pptx": "office.pptx:read_pptx",
    ".epub": "epub:read_epub",
}
_TEXT_READERS = {
    ".md": "markdown.reader:read_markdown",
    ".markdown": "markdown.reader:read_markdown",
    ".txt": "plain:read_plain",
    ".html": "html:read_html",
    ".htm": "html:read_html",
    ".canvas": "canvas:read_canvas",
    ".csv": "csv:read_csv",
    ".tsv": "csv:read_csv",
}
SUFFIXES = frozenset([*_BINARY_READERS, *_TEXT_READERS])
OCR_ADVICE = "pip install 'drp[ocr]' reads scans with OCR"
_MARKDOWN = re.compile(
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
    """Text of no stated format. Markdown takes indented lines for code, so it is assumed only on clear signs."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return read_markdown(text) if _MARKDOWN.search(text) else read_plain(text)


def read_document(content: bytes, suffix: str, with_ocr: bool = True) -> Document:
    """Raises UnreadableError with the reason, whatever a parser makes of the file."""
    try:
        return _read(content, suffix.lower(), with_ocr)
    except (UnreadableError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        raise UnreadableError(f"it could not be parsed ({error!r:.200})") from error


def _read(content: bytes, suffix: str, with_ocr: bool) -> Document:
    if suffix == ".pdf":
        return _imported(_BINARY_READERS[suffix])(content, with_ocr)
    if suffix in _BINARY_READERS:
        return _imported(_BINARY_READERS[suffix])(content)
    return _imported(_TEXT_READERS.get(suffix, _TEXT_READERS[".md"]))(decoded(content))


def _imported(name: str) -> Callable[..., Document]:
    reader: Callable[..., Document] = pkgutil.resolve_name(f"{__name__}.{name}")
    return reader
