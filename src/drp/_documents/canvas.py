"""Obsidian canvases (JSON Canvas). A card is Markdown, a group is a heading, and a labelled connection is a line."""

from collections import defaultdict
from pathlib import PurePosixPath

from pydantic import BaseModel, Field, ValidationError

from drp._documents.builders import DocumentBuilder, SectionBuilder
from drp._documents.limits import CARDS, GROUPS, LONGEST_NAME, MARKS, within_limits
from drp._documents.markdown.reader import read_markdown
from drp._errors import UnreadableError
from drp._records import Block, Document, Metadata
from drp._text.words import shortened


class _Node(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str = ""
    type: str = "text"
    text: str = ""
    label: str | None = None
    file: str = ""
    url: str = ""
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0

    def contains(self, other: "_Node") -> bool:
        is_across = self.x <= other.x and other.x + other.width <= self.x + self.width
        is_down = self.y <= other.y and other.y + other.height <= self.y + self.height
        return is_across and is_down and self.area > other.area

    @property
    def area(self) -> float:
        return self.width * self.height


class _Edge(BaseModel, coerce_numbers_to_str=True):
    start: str = Field("", alias="fromNode")
    end: str = Field("", alias="toNode")
    start_shape: str = Field("none", alias="fromEnd")
    end_shape: str = Field("arrow", alias="toEnd")
    label: str | None = None


class _Canvas(BaseModel):
    nodes: list[_Node] = []
    edges: list[_Edge] = []


def read_canvas(text: str) -> Document:
    canvas = _parse_canvas(within_limits(text))
    cards = {node: _read_card(node) for node in canvas.nodes if node.type != "group"}
    sections = SectionBuilder()
    _add_group(sections, None, _nodes_by_group(canvas.nodes), cards, 0)
    names = {node.id: node.label or "" for node in canvas.nodes}
    names |= {node.id: _card_name(card) for node, card in cards.items()}
    sections.add_heading("", 0)
    sections.add(_connections(canvas.edges, names))
    tags = (tag for card in cards.values() for tag in card.metadata.tags)
    return sections.document(Metadata(tags=list(dict.fromkeys(tags))))


def _parse_canvas(text: str) -> _Canvas:
    CARDS.check(text.count('"id"'))
    MARKS.check(sum(map(text.count, "{[`$<&*_=#")))
    try:
        canvas = _Canvas.model_validate_json(text.strip() or "{}")
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the file"
        raise UnreadableError(f"it is not a sound canvas ({place}: {fault['msg']}); restore an earlier copy") from error
    CARDS.check(len(canvas.nodes) + len(canvas.edges))
    return canvas


def _read_card(node: _Node) -> Document:
    """Read a card. A note on the canvas is indexed as itself, so here it is only a link."""
    if node.type == "file":
        return read_markdown(f"[[{node.file.removesuffix('.md')}|{PurePosixPath(node.file).stem}]]")
    return read_markdown(node.text or node.url)


def _nodes_by_group(nodes: list[_Node]) -> dict[_Node | None, list[_Node]]:
    """Return the nodes of each group, from the top left. A node belongs to the smallest group that it lies in."""
    groups = sorted((node for node in nodes if node.type == "group" and node.label), key=lambda group: group.area)
    GROUPS.check(len(groups))
    members = defaultdict(list)
    for node in sorted(dict.fromkeys(nodes), key=lambda node: (node.y, node.x)):
        smallest = next((group for group in groups if group.contains(node)), None)
        members[smallest].append(node)
    return members


def _add_group(
    sections: SectionBuilder,
    group: _Node | None,
    members: dict[_Node | None, list[_Node]],
    cards: dict[_Node, Document],
    depth: int,
) -> None:
    for node in members[group]:
        if node in cards:
            sections.add(cards[node])
            sections.end_headings()
    for node in members[group]:
        if node.type == "group" and node.label:
            sections.add_heading(node.label, depth + 1)
            _add_group(sections, node, members, cards, depth + 1)


def _card_name(card: Document) -> str:
    """Return the card's title, or else its first sentence."""
    if card.blocks and card.blocks[0].kind == "heading":
        return shortened(card.blocks[0].text, LONGEST_NAME)
    return shortened(card.sentences[0].text, LONGEST_NAME) if card.sentences else ""


def _connections(edges: list[_Edge], names: dict[str, str]) -> Document:
    builder = DocumentBuilder()
    for edge in edges:
        if edge.label:
            before = "←" if edge.start_shape == "arrow" else "—"
            after = "→" if edge.end_shape == "arrow" else "—"
            start, end = names.get(edge.start, "").rstrip("."), names.get(edge.end, "")
            builder.add(Block(), f"{start} {before} {edge.label} {after} {end}".strip())
    return builder.document(Metadata())
