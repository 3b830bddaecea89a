"""A report as lines of type, which PDF, DOCX and the terminal set."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from drp._records import Source, TextRun
from drp._report.links import BETWEEN_ADDRESSES, label_of, remark, web_address
from drp._report.nesting import Listing, Node, Quotation, Rows, legible, nested
from drp._report.outline import (
    FOLD_TITLE,
    Block,
    Bullets,
    Dispute,
    Entry,
    Excerpt,
    Grid,
    Nearest,
    Note,
    Outline,
    Paragraph,
    Part,
    References,
    Statement,
)
from drp._text.language import ENGLISH, language_of
from drp._text.words import flat

Look = Literal["plain", "bold", "italic", "label", "raised"]
Kind = Literal["title", "byline", "heading", "subheading", "body", "source", "code", "maths", "reference", "cell"]

# What XML or a font has no place for, and marks that would turn the text after them round.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_SCRIPTS = {"ARABIC": "ar", "HEBREW": "he", "GREEK": "el", "HANGUL": "ko", "THAI": "th", "DEVANAGARI": "hi"}


@dataclass(frozen=True)
class Piece:
    text: str
    look: Look = "plain"
    url: str = ""
    is_code: bool = False
    note: int = 0  # the footnote whose mark it is
    is_repeat: bool = False  # of a mark whose footnote stands earlier


@dataclass(frozen=True)
class Line:
    kind: Kind
    pieces: list[Piece]

    @property
    def is_rtl(self) -> bool:
        return is_rtl("".join(piece.text for piece in self.pieces if piece.look != "label" and not piece.is_code))


@dataclass(frozen=True)
class Table:
    rows: list[list[Line]]
    has_header: bool = True  # whether the first row holds the columns' names


@dataclass(frozen=True)
class Box:
    """Lines that are set off together. A quotation is one inside an excerpt."""

    kind: Literal["excerpt", "quotation", "item", "dispute", "fold"]
    blocks: list["Element"]
    marker: str = ""  # of an item

    @property
    def is_rtl(self) -> bool:
        return any(not isinstance(block, Table) and block.is_rtl for block in self.blocks[:1])


Element = Line | Table | Box


class PageLayout:
    def __init__(self, outline: Outline) -> None:
        self.title, self.language = printable(outline.title), language_in(outline.report.question)
        self.notes = {note.number: _line("body", _note(note)) for note in outline.notes}
        self._marked: set[int] = set()
        self.blocks: list[Element] = [
            _line("title", [Piece(outline.title)]),
            _line("byline", [Piece(outline.byline)]),
            *self._parts([part for part in outline.parts if part.kind != "appendix"], "heading"),
        ]
        if folded := [part for part in outline.parts if part.kind == "appendix"]:
            self.blocks.append(Box("fold", [_line("heading", [Piece(FOLD_TITLE)]), *self._parts(folded, "subheading")]))

    def _parts(self, parts: list[Part], heading: Kind) -> Iterator[Element]:
        for part in parts:
            yield _line(heading, [Piece(part.title)])
            yield from (line for block in part.blocks for line in self._block(block))

    def _block(self, block: Block) -> Iterator[Element]:
        match block:
            case Paragraph():
                yield _line("body", self._paragraph(block))
            case Excerpt():
                yield from _excerpt(block)
            case Nearest():
                names = ([Piece(label_of(*place), url=web_address(*place))] for place in block.places)
                yield _line("body", [Piece(f"{block.lead} ", "bold"), *_joined(names, Piece(", "))])
            case Bullets():
                yield from (_bullet([Piece(item)]) for item in block.items)
            case Grid():
                head = [_line("cell", [Piece(name, "bold")]) for name in block.columns]
                yield Table([head, *([_line("cell", self._paragraph(cell)) for cell in row] for row in block.rows)])
            case Dispute():
                lines: list[Element] = [_line("body", [Piece(f"{block.heading}. ", "bold"), Piece(block.note)])]
                for side in block.sides:
                    lines += _excerpt(side) if isinstance(side, Excerpt) else [_bullet(self._statement(side))]
                yield Box("dispute", lines)
            case References():
                yield _line("subheading", [Piece(block.heading)])
                yield from (_line("reference", _entry(entry)) for entry in block.entries)

    def _paragraph(self, paragraph: Paragraph) -> Iterator[Piece]:
        parts = [[Piece(paragraph.bullet)], [Piece(paragraph.lead, "bold")], [Piece(paragraph.text)]]
        return _joined([*parts, *map(self._statement, paragraph.statements)], Piece(" "))

    def _statement(self, statement: Statement) -> list[Piece]:
        claim = statement.claim
        text = [Piece(f"{statement.lead_in}: " if statement.lead_in else "", "italic"), Piece(claim.text)]
        marks = [[Piece(str(n), "raised", note=n, is_repeat=n in self._marked)] for n in statement.notes]
        self._marked.update(statement.notes)
        raised = _joined(marks, Piece(",", "raised"))
        labels = [Piece("".join(f"\u00a0[{label}]" for label in statement.labels), "label")]
        if statement.is_inferred:
            return [*text, *labels, Piece(" Basis: "), Piece(f"{claim.reasoning}."), *raised]
        return [*text, *raised, *labels]


def _excerpt(excerpt: Excerpt) -> list[Element]:
    place, lead_in = (excerpt.source, excerpt.quote), excerpt.claims[0].context
    details = filter(None, [excerpt.date, " ".join(f"[{label}]" for label in excerpt.labels)])
    name = [Piece(label_of(*place), "bold", web_address(*place)), Piece(" · ".join(["", *details]), "label")]
    blocks: list[Element] = [_line("body", [Piece(lead_in, "italic"), Piece(" …")])] if lead_in else []
    for claim in excerpt.claims:
        blocks += [*_nodes(nested(claim.excerpt)), _line("body", [Piece("…")])]
    return [_line("source", name), Box("excerpt", blocks[:-1])]


def _nodes(nodes: list[Node]) -> Iterator[Element]:
    for node in nodes:
        if isinstance(node, Quotation):
            kind = Piece(node.callout.capitalize() + (": " if node.title else ""), "bold")
            title = [_line("body", [kind, *_runs(node.title, "bold")])] if node.callout else []
            yield Box("quotation", [*title, *_nodes(node.nodes)])
        elif isinstance(node, Listing):
            yield from (Box("item", list(_nodes(item.nodes)), item.marker.replace("-", "•")) for item in node.items)
        elif isinstance(node, Rows):
            head = [_line("cell", _runs(cell, "bold")) for cell in node.header]
            rows = [[_line("cell", _runs(cell)) for cell in row] for row in node.rows]
            yield Table([head, *rows] if head else rows, bool(head))
        elif node.kind == "code":
            yield _line("code", [Piece(node.text.expandtabs(4), is_code=True)])
        elif node.kind == "maths":
            yield _line("maths", [Piece(legible(flat(node.text)), "italic")])
        else:
            yield _line("body", _runs(node.runs))


def _runs(runs: list[TextRun], look: Look = "plain") -> Iterator[Piece]:
    for run in runs:
        text = legible(run.text) if run.style == "maths" else run.text
        yield Piece(text, "bold" if run.is_key else look, is_code=run.style == "code")


def _bullet(pieces: list[Piece]) -> Box:
    return Box("item", [_line("body", pieces)], "•")


def _line(kind: Kind, pieces: Iterable[Piece]) -> Line:
    def clean(text: str) -> str:
        return "\n".join(map(printable, text.split("\n"))) if kind == "code" or text == "\n" else printable(text)

    return Line(kind, [replace(p, text=clean(p.text), url=printable(p.url)) for p in pieces if p.text])


def _joined(parts: Iterable[list[Piece]], joint: Piece) -> Iterator[Piece]:
    for number, part in enumerate(part for part in parts if any(piece.text for piece in part)):
        yield from [joint, *part] if number else part


def _note(note: Note) -> list[Piece]:
    source = note.source
    title = Piece(label_of(source, note.quote), url=web_address(source, note.quote))
    where = _joined([[title], *_whereabouts(source), [Piece(remark(source))]], Piece(", "))
    confidence = Piece(f" ({note.confidence} confidence)", "label")
    basis = [Piece(f" Basis: {note.basis}.")] if note.basis else []
    return [Piece(f"“{note.quote.text}”"), Piece(" — "), *where, confidence, *basis]


def _entry(entry: Entry) -> list[Piece]:
    source = entry.source
    if entry.styled:
        spans = (Piece(span.text, "italic" if span.is_italic else "plain") for span in entry.styled)
        pieces = [piece for span in spans for piece in _with_links(span)]
    else:
        address = [Piece(url := web_address(source), url=url)]
        facts = ([Piece(fact)] for fact in entry.facts)
        pieces = [*_joined([[Piece(source.title, "italic")], *facts, *_whereabouts(source), address], Piece(", "))]
    return [*pieces, Piece(f" ({entry.remark})" if entry.remark else "")]


def _whereabouts(source: Source) -> list[list[Piece]]:
    """No link leads into a vault from someone else's machine, so a note is given by its path."""
    if source.source_class != "VAULT":
        return []
    return [[Piece(source.location)], [Piece(source.citekey and f"@{source.citekey}")]]


def _with_links(piece: Piece) -> Iterator[Piece]:
    for number, text in enumerate(BETWEEN_ADDRESSES.split(piece.text)):
        yield Piece(text, url=text) if number % 2 else Piece(text, piece.look)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", re.sub(r"[\t-\r\x85\u2028\u2029]+", " ", text))


def is_rtl(text: str) -> bool:
    """Whether most of its letters run from right to left."""
    kinds = [] if text.isascii() else list(map(unicodedata.bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def language_in(text: str) -> str:
    """As a language tag. Of a language that drp does not know, the script has to tell."""
    if (language := language_of(text)) != "other":
        return language
    scripts = (unicodedata.name(character, "").partition(" ")[0] for character in text)
    return next((_SCRIPTS[script] for script in scripts if script in _SCRIPTS), ENGLISH)
