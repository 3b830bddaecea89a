"""A report as lines of type, which PDF and DOCX both set."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from drp._records import Source
from drp._render.links import BETWEEN_ADDRESSES, label_of, remark, web_address
from drp._render.outline import Block, Bullets, Dispute, Entry, Grid, Note, Outline, Paragraph, References, Statement
from drp._text.language import ENGLISH, language_of

Look = Literal["plain", "bold", "italic", "label", "raised"]
Kind = Literal[
    "title", "byline", "question", "heading", "subheading", "body", "bullet", "dispute", "side", "reference", "cell"
]

# What XML or a font has no place for, and marks that would turn the text after them round.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_SCRIPTS = {"ARABIC": "ar", "HEBREW": "he", "GREEK": "el", "HANGUL": "ko", "THAI": "th", "DEVANAGARI": "hi"}


@dataclass(frozen=True)
class Piece:
    text: str
    look: Look = "plain"
    url: str = ""
    note: int = 0  # the footnote whose mark it is
    is_repeat: bool = False  # of a mark whose footnote stands earlier


@dataclass(frozen=True)
class Line:
    kind: Kind
    pieces: list[Piece]

    @property
    def is_rtl(self) -> bool:
        return is_rtl("".join(piece.text for piece in self.pieces if piece.look != "label"))


@dataclass(frozen=True)
class Table:
    rows: list[list[Line]]  # the first holds the columns' names


class Galley:
    def __init__(self, outline: Outline) -> None:
        report = outline.report
        self.title, self.language = printable(report.topic), language_in(report.question)
        self.notes = {note.number: _line("body", _note(note)) for note in outline.notes}
        self._marked: set[int] = set()
        self.blocks: list[Line | Table] = [
            _line("title", [Piece(report.topic)]),
            _line("byline", [Piece(outline.byline)]),
            _line("question", [Piece(report.question)]),
        ]
        for part in outline.parts:
            self.blocks.append(_line("heading", [Piece(part.title)]))
            self.blocks += (line for block in part.blocks for line in self._block(block))

    def _block(self, block: Block) -> Iterator[Line | Table]:
        match block:
            case Paragraph():
                yield _line("body", self._paragraph(block))
            case Bullets():
                yield from (_line("bullet", [Piece(item)]) for item in block.items)
            case Grid():
                head = [_line("cell", [Piece(name, "bold")]) for name in block.columns]
                yield Table([head, *([_line("cell", self._paragraph(cell)) for cell in row] for row in block.rows)])
            case Dispute():
                yield _line("dispute", [Piece(f"{block.heading}. ", "bold"), Piece(block.note)])
                yield from (_line("side", self._statement(side)) for side in block.sides)
            case References():
                yield _line("subheading", [Piece(block.heading)])
                yield from (_line("reference", _entry(entry)) for entry in block.entries)

    def _paragraph(self, paragraph: Paragraph) -> Iterator[Piece]:
        parts = [[Piece(paragraph.lead, "bold")], [Piece(paragraph.text)]]
        return _joined([*parts, *map(self._statement, paragraph.statements)], Piece(" "))

    def _statement(self, statement: Statement) -> list[Piece]:
        claim = statement.claim
        text = [Piece(f"{statement.lead_in}: " * bool(statement.lead_in), "italic"), Piece(claim.text)]
        marks = [[Piece(str(n), "raised", note=n, is_repeat=n in self._marked)] for n in statement.notes]
        self._marked.update(statement.notes)
        raised = _joined(marks, Piece(",", "raised"))
        labels = [Piece("".join(f"\u00a0[{label}]" for label in statement.labels), "label")]
        if statement.is_inferred:
            return [*text, *labels, Piece(" Basis: "), Piece(f"{claim.reasoning}."), *raised]
        return [*text, *raised, *labels]


def _line(kind: Kind, pieces: Iterable[Piece]) -> Line:
    return Line(kind, [replace(p, text=printable(p.text), url=printable(p.url)) for p in pieces if p.text])


def _joined(parts: Iterable[list[Piece]], joint: Piece) -> Iterator[Piece]:
    for number, part in enumerate(part for part in parts if any(piece.text for piece in part)):
        yield from [joint, *part] if number else part


def _note(note: Note) -> list[Piece]:
    source = note.source
    title = Piece(label_of(source, note.quote), url=web_address(source, note.quote))
    where = _joined([[title], *_whereabouts(source), [Piece(remark(source))]], Piece(", "))
    return [Piece(f"“{note.quote.text}”"), Piece(" — "), *where, Piece(f" ({note.confidence} confidence)", "label")]


def _entry(entry: Entry) -> list[Piece]:
    source = entry.source
    if entry.styled:
        spans = (Piece(span.text, "italic" if span.is_italic else "plain") for span in entry.styled)
        pieces = [piece for span in spans for piece in _with_links(span)]
    else:
        address = [Piece(url := web_address(source), url=url)]
        facts = ([Piece(fact)] for fact in entry.facts)
        pieces = [*_joined([[Piece(source.title, "italic")], *facts, *_whereabouts(source), address], Piece(", "))]
    return [*pieces, Piece(f" ({entry.remark})" * bool(entry.remark))]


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
