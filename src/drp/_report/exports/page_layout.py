"""A report as styled lines, tables and insets, from which the PDF, the Word file and the terminal are set."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from drp._documents.maths import maths_text
from drp._records import Source, TextRun
from drp._report.links import BETWEEN_ADDRESSES, label_of, remark, web_address
from drp._report.nesting import Listing, Node, Quotation, Rows, nested
from drp._report.outline import (
    FOLD_TITLE,
    Bibliography,
    BibliographyEntry,
    Block,
    Bullets,
    Dispute,
    Excerpt,
    Footnote,
    Grid,
    Nearest,
    Outline,
    Paragraph,
    Part,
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
class StyledRun:
    text: str
    look: Look = "plain"
    url: str = ""
    is_code: bool = False
    footnote: int = 0  # the number of the footnote that it marks
    is_repeat: bool = False  # of a mark whose footnote stands earlier


@dataclass(frozen=True)
class StyledLine:
    kind: Kind
    pieces: list[StyledRun]

    @property
    def is_rtl(self) -> bool:
        return is_rtl("".join(piece.text for piece in self.pieces if piece.look != "label" and not piece.is_code))


@dataclass(frozen=True)
class StyledTable:
    rows: list[list[StyledLine]]
    has_header: bool = True  # whether the first row holds the columns' names


@dataclass(frozen=True)
class Inset:
    """Lines that are set off together. A quotation is one inside an excerpt."""

    kind: Literal["excerpt", "quotation", "item", "dispute", "fold"]
    blocks: list["Element"]
    marker: str = ""  # of an item

    @property
    def is_rtl(self) -> bool:
        return any(not isinstance(block, StyledTable) and block.is_rtl for block in self.blocks[:1])


Element = StyledLine | StyledTable | Inset


class PageLayout:
    """An outline as a list of elements, and its footnotes by number."""

    def __init__(self, outline: Outline) -> None:
        self.title = printable(outline.title)
        self.language = language_in(outline.report.question)
        self.footnotes = {footnote.number: _line("body", _footnote(footnote)) for footnote in outline.footnotes}
        self._marked: set[int] = set()
        self.blocks: list[Element] = [
            _line("title", [StyledRun(outline.title)]),
            _line("byline", [StyledRun(outline.byline)]),
            *self._parts(outline.main_parts, "heading"),
        ]
        if outline.appendices:
            heading = _line("heading", [StyledRun(FOLD_TITLE)])
            self.blocks.append(Inset("fold", [heading, *self._parts(outline.appendices, "subheading")]))

    def _parts(self, parts: list[Part], heading: Kind) -> Iterator[Element]:
        for part in parts:
            yield _line(heading, [StyledRun(part.title)])
            for block in part.blocks:
                yield from self._block(block)

    def _block(self, block: Block) -> Iterator[Element]:
        match block:
            case Paragraph():
                yield _line("body", self._paragraph(block))
            case Excerpt():
                yield from _excerpt(block)
            case Nearest():
                names = [StyledRun(label_of(*place), url=web_address(*place)) for place in block.places]
                yield _line("body", [StyledRun(f"{block.lead} ", "bold"), *_with_commas(names)])
            case Bullets():
                yield from (_bullet([StyledRun(item)]) for item in block.items)
            case Grid():
                rows = [[_line("cell", [StyledRun(name, "bold")]) for name in block.columns]]
                for row in block.rows:
                    rows.append([_line("cell", self._paragraph(cell)) for cell in row])
                yield StyledTable(rows)
            case Dispute():
                opening = [StyledRun(f"{block.heading}. ", "bold"), StyledRun(block.remark)]
                lines: list[Element] = [_line("body", opening)]
                for side in block.sides:
                    lines += _excerpt(side) if isinstance(side, Excerpt) else [_bullet(self._statement(side))]
                yield Inset("dispute", lines)
            case Bibliography():
                yield _line("subheading", [StyledRun(block.heading)])
                yield from (_line("reference", _entry(entry)) for entry in block.entries)

    def _paragraph(self, paragraph: Paragraph) -> Iterator[StyledRun]:
        parts = [[StyledRun(paragraph.bullet)], [StyledRun(paragraph.lead, "bold")], [StyledRun(paragraph.text)]]
        return _joined([*parts, *map(self._statement, paragraph.statements)], StyledRun(" "))

    def _statement(self, statement: Statement) -> list[StyledRun]:
        claim = statement.claim
        text = [StyledRun(f"{statement.lead_in}: " if statement.lead_in else "", "italic"), StyledRun(claim.text)]
        marks = [[StyledRun(str(n), "raised", footnote=n, is_repeat=n in self._marked)] for n in statement.footnotes]
        self._marked.update(statement.footnotes)
        raised = _joined(marks, StyledRun(",", "raised"))
        labels = [StyledRun("".join(f"\u00a0[{label}]" for label in statement.labels), "label")]
        if statement.is_inferred:
            return [*text, *labels, StyledRun(" Basis: "), StyledRun(f"{claim.reasoning}."), *raised]
        return [*text, *raised, *labels]


def _excerpt(excerpt: Excerpt) -> list[Element]:
    place = excerpt.source, excerpt.quote
    lead_in = excerpt.claims[0].context
    details = filter(None, [excerpt.date, " ".join(f"[{label}]" for label in excerpt.labels)])
    name = [StyledRun(label_of(*place), "bold", web_address(*place)), StyledRun(" · ".join(["", *details]), "label")]
    blocks: list[Element] = [_line("body", [StyledRun(lead_in, "italic"), StyledRun(" …")])] if lead_in else []
    for claim in excerpt.claims:
        blocks += [*_nodes(nested(claim.excerpt)), _line("body", [StyledRun("…")])]
    return [_line("source", name), Inset("excerpt", blocks[:-1])]


def _nodes(nodes: list[Node]) -> Iterator[Element]:
    for node in nodes:
        if isinstance(node, Quotation):
            kind = StyledRun(node.callout.capitalize() + (": " if node.title else ""), "bold")
            title = [_line("body", [kind, *_runs(node.title, "bold")])] if node.callout else []
            yield Inset("quotation", [*title, *_nodes(node.nodes)])
        elif isinstance(node, Listing):
            yield from (Inset("item", list(_nodes(item.nodes)), item.marker.replace("-", "•")) for item in node.items)
        elif isinstance(node, Rows):
            head = [_line("cell", _runs(cell, "bold")) for cell in node.header]
            rows = [[_line("cell", _runs(cell)) for cell in row] for row in node.rows]
            yield StyledTable([head, *rows] if head else rows, bool(head))
        elif node.kind == "code":
            yield _line("code", [StyledRun(node.text.expandtabs(4), is_code=True)])
        elif node.kind == "maths":
            yield _line("maths", [StyledRun(maths_text(flat(node.text)), "italic")])
        else:
            yield _line("body", _runs(node.runs))


def _runs(runs: list[TextRun], look: Look = "plain") -> Iterator[StyledRun]:
    for run in runs:
        text = maths_text(run.text) if run.style == "maths" else run.text
        yield StyledRun(text, "bold" if run.is_key else look, is_code=run.style == "code")


def _bullet(pieces: list[StyledRun]) -> Inset:
    return Inset("item", [_line("body", pieces)], "•")


def _line(kind: Kind, pieces: Iterable[StyledRun]) -> StyledLine:
    def clean(text: str) -> str:
        return "\n".join(map(printable, text.split("\n"))) if kind == "code" or text == "\n" else printable(text)

    return StyledLine(kind, [replace(p, text=clean(p.text), url=printable(p.url)) for p in pieces if p.text])


def _joined(parts: Iterable[list[StyledRun]], joint: StyledRun) -> Iterator[StyledRun]:
    """Yield the parts that are not empty, with `joint` between them."""
    for number, part in enumerate(part for part in parts if any(piece.text for piece in part)):
        yield from [joint, *part] if number else part


def _with_commas(pieces: list[StyledRun]) -> list[StyledRun]:
    return list(_joined([[piece] for piece in pieces], StyledRun(", ")))


def _footnote(footnote: Footnote) -> list[StyledRun]:
    source, quote = footnote.source, footnote.quote
    title = StyledRun(label_of(source, quote), url=web_address(source, quote))
    where = _with_commas([title, *_place_in_vault(source), StyledRun(remark(source))])
    confidence = StyledRun(f" ({footnote.confidence} confidence)", "label")
    basis = StyledRun(f" Basis: {footnote.basis}." if footnote.basis else "")
    return [StyledRun(f"“{quote.text}”"), StyledRun(" — "), *where, confidence, basis]


def _entry(entry: BibliographyEntry) -> list[StyledRun]:
    source = entry.source
    if entry.styled:
        pieces: list[StyledRun] = []
        for span in entry.styled:
            pieces += _with_links(span.text, "italic" if span.is_italic else "plain")
        if source.source_class == "VAULT":
            pieces.append(StyledRun(f" {source.location}"))
    else:
        url = web_address(source)
        facts = [*map(StyledRun, entry.facts), *_place_in_vault(source), StyledRun(url, url=url)]
        pieces = _with_commas([StyledRun(source.title, "italic"), *facts])
    return [*pieces, StyledRun(f" ({entry.remark})" if entry.remark else "")]


def _place_in_vault(source: Source) -> list[StyledRun]:
    """Return a note's path and citekey, since no link leads into a vault from someone else's machine."""
    if source.source_class != "VAULT":
        return []
    return [StyledRun(source.location), StyledRun(f"@{source.citekey}" if source.citekey else "")]


def _with_links(text: str, look: Look) -> Iterator[StyledRun]:
    for number, part in enumerate(BETWEEN_ADDRESSES.split(text)):
        yield StyledRun(part, url=part) if number % 2 else StyledRun(part, look)


def printable(text: str) -> str:
    """Return the text on one line, without characters that cannot be printed or that change its direction."""
    return _UNPRINTABLE.sub("", re.sub(r"[\t-\r\x85\u2028\u2029]+", " ", text))


def is_rtl(text: str) -> bool:
    """Return whether most of the letters run from right to left."""
    kinds = [] if text.isascii() else list(map(unicodedata.bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def language_in(text: str) -> str:
    """Return the text's language tag. Of a language that drp does not know, the script has to tell."""
    if (language := language_of(text)) != "other":
        return language
    scripts = (unicodedata.name(character, "").partition(" ")[0] for character in text)
    return next((_SCRIPTS[script] for script in scripts if script in _SCRIPTS), ENGLISH)
