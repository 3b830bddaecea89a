"""Plain text."""

import re
from collections.abc import Iterator

from drp._documents.blocks import MappedText, Parsed, document_of
from drp._documents.limits import PARTS
from drp._documents.lines import divided_at_fields, line_blocks
from drp._documents.written import read_as_written
from drp._records import Block, Document, Metadata

_BULLET = re.compile(r"^[ \t]*+(?:(?:[-*•]|(\d{1,2})[.)])[ \t]+|(?=\[[ xX-]\] ))", re.MULTILINE)


def read_plain(text: str) -> Document:
    return read_as_written(text, _read)


def _read(text: str) -> Document:
    parts: list[Parsed] = []
    for paragraph in re.finditer(r"(?:^[^\S\n]*+\S[^\n]*+\n?)++", text, re.MULTILINE):
        start, block = paragraph.start(), Block()
        for bullet in _BULLET.finditer(text, start, paragraph.end()):
            parts += _parts(block, text[start : bullet.start()].rstrip(), start)
            start, block = bullet.end(), Block(depth=1, marker=f"{bullet[1]}." if bullet[1] else "-")
        parts += _parts(block, text[start : paragraph.end()].rstrip(), start)
        PARTS.check(len(parts))
    return document_of(text, [part for part in parts if part.prose.text], Metadata())


def _parts(block: Block, text: str, start: int) -> Iterator[Parsed]:
    lines = [MappedText.verbatim(piece, start + offset) for piece, offset in divided_at_fields(text)]
    return map(Parsed, line_blocks(block, [line.text for line in lines]), lines)
