"""Plain text, and what it shares with Markdown: the stored text is the file's own, so offsets have to lead into it."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

from drp._decoding import well_formed
from drp._documents.blocks import MappedText, ParsedBlock, build_document
from drp._documents.limits import CUT, PARTS, within_limits
from drp._documents.lines import line_blocks, split_at_fields
from drp._records import Block, Document, Metadata, Sentence
from drp._text.words import composed

_BULLET = re.compile(r"^[ \t]*+(?:(?:[-*•]|(\d{1,2})[.)])[ \t]+|(?=\[[ xX-]\] ))", re.MULTILINE)


def read_plain(text: str) -> Document:
    return read_keeping_text(text, _read)


def _read(text: str) -> Document:
    parts: list[ParsedBlock] = []
    for paragraph in re.finditer(r"(?:^[^\S\n]*+\S[^\n]*+\n?)++", text, re.MULTILINE):
        start, block = paragraph.start(), Block()
        for bullet in _BULLET.finditer(text, start, paragraph.end()):
            parts += _line_parts(block, text[start : bullet.start()].rstrip(), start)
            start, block = bullet.end(), Block(depth=1, marker=f"{bullet[1]}." if bullet[1] else "-")
        parts += _line_parts(block, text[start : paragraph.end()].rstrip(), start)
        PARTS.check(len(parts))
    return build_document(text, [part for part in parts if part.prose.text], Metadata())


def _line_parts(block: Block, text: str, start: int) -> Iterator[ParsedBlock]:
    lines = [MappedText.verbatim(piece, start + offset) for piece, offset in split_at_fields(text)]
    return map(ParsedBlock, line_blocks(block, [line.text for line in lines]), lines)


def read_keeping_text(text: str, read: Callable[[str], Document]) -> Document:
    """Return what `read` makes of the text, with offsets into the text as it was saved.

    `read` is given the text with its accents composed, so that both ways of saving them read alike.
    """
    text = well_formed(within_limits(text))
    document = read(composed(text))
    sentences = document.sentences if document.text == text else _map_offsets(text, document)
    if CUT in text:  # a quote across a dropped image would not be the file's text
        sentences = [s.replace(form="debris") if CUT in text[s.start : s.end] else s for s in sentences]
    return document.replace(text=text, sentences=sentences)


def _map_offsets(text: str, document: Document) -> list[Sentence]:
    """Return the document's sentences with offsets into `text`, which differs only in how accents are saved."""
    saved, parsed = _decomposed_offsets(text), _decomposed_offsets(document.text)
    sentences = []
    for sentence in document.sentences:
        start, end = bisect_left(saved, parsed[sentence.start]), bisect_left(saved, parsed[sentence.end])
        sentences.append(sentence.replace(start=min(start, end - 1), end=end))
    return sentences


def _decomposed_offsets(text: str) -> "array[int]":
    """Return where each character would start if all were decomposed, which is the same for either form."""
    lengths = {character: len(unicodedata.normalize("NFD", character)) for character in set(text)}
    return array("I", accumulate(map(lengths.__getitem__, text), initial=0))
