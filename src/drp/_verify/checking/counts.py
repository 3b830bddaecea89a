"""Figures that a claim may give though its source does not: the number of items in a list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from drp._records import Block
from drp._text.quantities import Quantity
from drp._text.words import term_set
from drp._verify.checking.cited_text import CitedText, SourceLine


def is_count(claim: str, figure: Quantity, cited_text: CitedText) -> bool:
    """Return whether the figure counts the items, or some of the items, of a list that the claim is about."""
    if figure.kind:
        return False
    sizes = set(_sizes(claim, cited_text))
    is_part = claim.startswith(" of ", figure.end) and figure.value <= max(sizes, default=0)
    return figure.value in sizes or is_part


def _sizes(claim: str, cited_text: CitedText) -> Iterator[int]:
    nearest = cited_text.ranked(claim)[0]
    yield from _enumerations(nearest.text)
    lines = [line for line in cited_text.lines if line.document is nearest.document]
    headed = [line for line in lines if term_set(line.sentence.heading) & term_set(claim)]
    section = headed or [line for line in lines if line.sentence.heading == nearest.sentence.heading]
    blocks = _blocks_of(section)
    yield from list(_list_sizes(blocks)) or [sum(block.kind == "row" for block in blocks)]
    headings = Counter(block.depth for block in _blocks_of(lines, from_heading=True) if block.kind == "heading")
    yield from [] if headed else headings.values()


def _blocks_of(lines: Sequence[SourceLine], from_heading: bool = False) -> list[Block]:
    first = max(0, lines[0].sentence.block - 1) if from_heading else lines[0].sentence.block
    return lines[0].document.blocks[first : lines[-1].sentence.block + 1]


def _enumerations(sentence: str) -> Iterator[int]:
    """Yield the possible lengths of each "A, B and C". Not every comma before it need belong to it."""
    for clause in sentence.split(":"):
        for joint in re.finditer(r"[,;]? (?:and|or) ", clause):
            commas = max(clause.count(mark, 0, joint.start()) for mark in ",;")
            yield from range(max(2, commas), commas + 3)


def _list_sizes(blocks: Sequence[Block]) -> Iterator[int]:
    items = Counter[int]()  # so far in each open list, by its depth
    for block in [*blocks, Block()]:
        for depth in [depth for depth in items if depth > block.depth]:
            yield items.pop(depth)
        if block.marker:
            items[block.depth] += 1
