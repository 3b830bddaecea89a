"""Plain text."""

import re

from drp._documents.blocks import Block, Prose, sentences_of
from drp._documents.limits import PARTS
from drp._documents.written import read_as_written
from drp._records import Document

_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+", re.MULTILINE)


def read_plain(text: str) -> Document:
    return read_as_written(text, _read)


def _read(text: str) -> Document:
    blocks = []
    for paragraph in re.finditer(r"(?:^[^\S\n]*+\S[^\n]*+\n?)++", text, re.MULTILINE):
        start, depth = paragraph.start(), 0
        for bullet in _BULLET.finditer(text, start, paragraph.end()):
            blocks.append(_block(text, start, bullet.start(), depth))
            start, depth = bullet.end(), 1
        blocks.append(_block(text, start, paragraph.end(), depth))
        PARTS.check(len(blocks))
    return Document(text=text, sentences=sentences_of([block for block in blocks if block.prose.text]))


def _block(text: str, start: int, end: int, depth: int) -> Block:
    return Block("item" if depth else "paragraph", Prose.verbatim(text[start:end].rstrip(), start), depth)
