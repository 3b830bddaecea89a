"""What a note embeds, and which sentences of the other note that stands for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from drp._documents.passages import heading_paths
from drp._records import Block, Document
from drp._text.words import flat

_PUNCTUATION = re.compile(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\]""")  # Obsidian compares headings without it


class Embed(NamedTuple):
    note: str  # empty for the note itself; for a block of Logseq or Roam, "*", since any note may hold it
    part: str  # a heading, a block's "^id", or nothing for the whole note
    headings: tuple[str, ...]  # that it stands under in the note that embeds it


def embeds_of(document: Document) -> Iterator[Embed]:
    for block, headings in zip(document.blocks, heading_paths(document), strict=True):
        for target in block.embeds:
            note, _, part = target.partition("#")
            yield Embed(note, part.rpartition("#")[2], headings)


def embedded_sentences(document: Document, part: str) -> list[int]:
    """Return the numbers of the sentences that an embed shows: a section with its subsections, or a block."""
    blocks = _embedded_blocks(document.blocks, part) if part else range(len(document.blocks))
    return [number for number, sentence in enumerate(document.sentences) if sentence.block in blocks]


def _embedded_blocks(blocks: list[Block], part: str) -> range:
    first = next((number for number, block in enumerate(blocks) if _is_named(block, part)), None)
    if first is None:
        return range(0)
    end = first + 1
    while end < len(blocks) and _is_under(blocks[end], blocks[first]):
        end += 1
    return range(first, end)


def _is_named(block: Block, part: str) -> bool:
    if part.startswith("^"):
        return block.id == part[1:]
    return block.kind == "heading" and _normalise_heading(block.anchor or block.text) == _normalise_heading(part)


def _is_under(block: Block, opening: Block) -> bool:
    if opening.kind == "heading":
        return block.kind != "heading" or block.depth > opening.depth
    is_nested = block.kind != "heading" and bool(opening.marker) and block.depth > opening.depth
    return is_nested or (bool(opening.id) and block.id == opening.id)


def _normalise_heading(heading: str) -> str:
    return flat(_PUNCTUATION.sub(" ", heading)).lower()
