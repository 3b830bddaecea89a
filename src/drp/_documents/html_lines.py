"""Text from HTML that keeps the places of its `<br>` tags."""

from collections.abc import Sequence
from itertools import pairwise

from drp._documents.blocks import PlainText
from drp._documents.lines import break_in_cell, line_blocks, runs_on
from drp._documents.tasks import is_bare_box
from drp._records import Block
from drp._text.words import on_one_line

LINE_BREAK = "\u2424"  # stands for a <br>. It is printable, since trafilatura removes what is not.


def add_lines(layout: PlainText, place: Block, texts: Sequence[str]) -> None:
    """Add texts that follow one another, each line of each as a block."""
    lines = [line for text in texts for line in _lines(text) if not is_bare_box(line)]
    for block, line in zip(line_blocks(place, lines), lines, strict=True):
        layout.add(block, line)


def _lines(text: str) -> list[str]:
    groups: list[list[str]] = []
    for before, line in pairwise(["", *map(on_one_line, text.split(LINE_BREAK))]):
        if runs_on(before, line):
            groups[-1].append(line)
        elif line:
            groups.append([line])
    return [" ".join(group) for group in groups]


def as_one_line(text: str) -> str:
    lines = _lines(text)
    return "".join(line + break_in_cell(line, following) for line, following in pairwise([*lines, ""])).strip()
