"""Bytes to text with structure."""

import re

from drp._documents.limits import decoded
from drp._documents.plain import read_plain
from drp._errors import UnreadableError
from drp._records import Document

__all__ = ["PARSER_VERSION", "SUFFIXES", "read_document", "read_markdown", "read_text"]

# Raise it whenever a file would be read or cut differently. It is part of a note's digest, of the index's name and of
# the keys of the journal's steps, so nothing that an earlier version stored is taken for this one's.
PARSER_VERSION = 6
SUFFIXES = frozenset({".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx"})


def read_markdown(text: str) -> Document:
    from drp._documents import markdown  # a run on an indexed vault parses nothing

    return markdown.read_markdown(text)


def read_text(text: str) -> Document:
    """Text of no stated format. Markdown takes indented lines for code, so it is assumed only on clear signs."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (
        read_markdown(text)
        if re.search(r"\A---\n|\n#{1,6} \S.*\n\n|\[\[|\]\(|\*\*\S|%%|<!--|~~\S", text)
        else read_plain(text)
    )


def read_document(content: bytes, suffix: str) -> Document:
    """Raises UnreadableError with the reason, whatever a parser makes of the file."""
    try:
        return _read(content, suffix.lower())
    except (UnreadableError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        raise UnreadableError(f"it could not be parsed ({error!r:.200})") from error


def _read(content: bytes, suffix: str) -> Document:
    """The heavier readers are imported only for their own files."""
    match suffix:
        case ".pdf":
            from drp._documents.pdf import read_pdf

            return read_pdf(content)
        case ".docx":
            from drp._documents.docx import read_docx

            return read_docx(content)
        case ".html" | ".htm":
            from drp._documents.html import read_html

            return read_html(decoded(content))
        case ".txt":
            return read_plain(decoded(content))
    return read_markdown(decoded(content))
