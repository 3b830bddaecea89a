"""Bytes to text with structure."""

import re

from drp._documents.plain import decode, read_plain
from drp._records import Document

__all__ = ["SUFFIXES", "decode", "read_document", "read_markdown", "read_text"]

SUFFIXES = frozenset({".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx"})


def read_markdown(text: str, whole_lists: bool = True) -> Document:
    from drp._documents import markdown  # a run on an indexed vault parses nothing

    return markdown.read_markdown(text, whole_lists)


def read_text(text: str) -> Document:
    """Text of no stated format. Markdown drops indented and fenced lines, so it is assumed only on clear signs."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (
        read_markdown(text)
        if re.search(r"\A---\n|\n#{1,6} \S.*\n\n|\[\[|\]\(|\*\*\S|%%|<!--|~~\S", text)
        else read_plain(text)
    )


def read_document(content: bytes, suffix: str) -> Document:
    """Raises UnreadableError with the reason. The heavier readers are imported only for their own files."""
    match suffix.lower():
        case ".pdf":
            from drp._documents.pdf import read_pdf

            return read_pdf(content)
        case ".docx":
            from drp._documents.docx import read_docx

            return read_docx(content)
        case ".html" | ".htm":
            from drp._documents.html import read_html

            return read_html(decode(content))
        case ".txt":
            return read_plain(decode(content))
    return read_markdown(decode(content))
