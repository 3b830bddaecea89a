"""Plain text, and the decoding of every text format."""

import codecs
import re

from drp._documents.blocks import Block, Prose, sentences_of
from drp._errors import UnreadableError
from drp._records import Document

_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_BULLET = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+", re.MULTILINE)


def decode(content: bytes) -> str:
    """The file's text, with every line ending as a newline."""
    text = _decode(content).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\0") > max(1, len(text) // 200):
        raise UnreadableError("it holds binary data, not text")
    return text


def _decode(content: bytes) -> str:
    for bom, encoding in _BOMS:
        if content.startswith(bom):
            return content.decode(encoding, "replace")
    even, odd = content[:2000:2].count(0), content[1:2000:2].count(0)
    if max(even, odd) > max(len(content[:2000]) / 4, 10 * min(even, odd)):
        return content.decode("utf-16-le" if odd > even else "utf-16-be", "replace")
    text = content.decode("utf-8-sig", "replace")
    damaged = text.count("\ufffd") - content.count("\ufffd".encode())  # a sound file can hold that character too
    if not damaged or damaged * 4 < len(re.findall(r"[^\0-\x7f]", text)):
        return text
    # Detectors guess wildly at the odd accent in Latin text, where Windows-1252 is nearly always right.
    if len(re.findall(rb"[\x80-\xff]", content)) < len(content) / 5:
        return content.decode("cp1252", "replace")
    from charset_normalizer import from_bytes

    if best := from_bytes(content).best():
        return str(best)
    raise UnreadableError("its encoding is unknown; save it as UTF-8")


def read_plain(text: str) -> Document:
    blocks = []
    for paragraph in re.finditer(r"(?:^[^\S\n]*+\S[^\n]*+\n?)++", text, re.MULTILINE):
        start, depth = paragraph.start(), 0
        for bullet in _BULLET.finditer(text, start, paragraph.end()):
            blocks.append(_block(text, start, bullet.start(), depth))
            start, depth = bullet.end(), 1
        blocks.append(_block(text, start, paragraph.end(), depth))
    return Document(text=text, sentences=sentences_of([block for block in blocks if block.prose.text]))


def _block(text: str, start: int, end: int, depth: int) -> Block:
    return Block("item" if depth else "paragraph", Prose.verbatim(text[start:end].rstrip(), start), depth)
