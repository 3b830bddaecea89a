"""An excerpt's blocks as a tree of quotations, lists and tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from drp._documents.maths import maths_text
from drp._records import Block, TextRun

Cells = list[list[TextRun]]


@dataclass(frozen=True)
class Quotation:
    callout: str  # its type, if it is one
    title: list[TextRun]
    nodes: list["Node"]


@dataclass(frozen=True)
class Item:
    marker: str
    nodes: list["Node"]


@dataclass(frozen=True)
class Listing:
    is_numbered: bool
    items: list[Item]


@dataclass(frozen=True)
class Rows:
    header: Cells  # empty where the table has none
    rows: list[Cells]  # all as wide as the widest


Node = Block | Quotation | Listing | Rows


def nested(blocks: Sequence[Block], quoted: int = 0) -> list[Node]:
    """Return the blocks as a tree. `quoted` counts the quotations that are open around them."""
    nodes: list[Node] = []
    for first, *rest in _groups(blocks, quoted):
        if first.quoted > quoted:
            if first.callout and first.quoted == quoted + 1:
                nodes.append(Quotation(first.callout, first.runs, nested(rest, quoted + 1)))
            else:
                nodes.append(Quotation("", [], nested([first, *rest], quoted + 1)))
        elif first.marker:
            item = Item(first.marker, nested([first.replace(marker=""), *rest], quoted))
            is_numbered = first.marker != "-"
            if nodes and isinstance(nodes[-1], Listing) and nodes[-1].is_numbered == is_numbered:
                nodes[-1].items.append(item)
            else:
                nodes.append(Listing(is_numbered, [item]))
        elif first.kind in ("header", "row"):
            width = max(len(row.cells) for row in [first, *rest])
            rows = [row.cells + [[]] * (width - len(row.cells)) for row in [first, *rest]]
            nodes.append(Rows(rows[0], rows[1:]) if first.kind == "header" else Rows([], rows))
        else:
            nodes.append(first)
    return nodes


def _groups(blocks: Sequence[Block], quoted: int) -> Iterator[list[Block]]:
    """Yield the blocks in groups that each make one node or one list item."""
    start = 0
    while start < len(blocks):
        group = [blocks[start], *takewhile(_belongs_with(blocks[start], quoted), blocks[start + 1 :])]
        start += len(group)
        yield group


def _belongs_with(first: Block, quoted: int) -> Callable[[Block], bool]:
    if first.quoted > quoted:
        return lambda block: block.quoted > quoted + 1 or (block.quoted > quoted and not block.callout)
    if first.marker:
        return lambda block: block.depth > first.depth or (block.depth == first.depth and not block.marker)
    is_table = first.kind in ("header", "row")
    return lambda block: is_table and block.kind == "row" and block.quoted == quoted and not block.marker


def plain_text(runs: Sequence[TextRun]) -> str:
    """Return the runs as plain text, with their formulas made legible."""
    return "".join(maths_text(run.text) if run.style == "maths" else run.text for run in runs)
