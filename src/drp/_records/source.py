"""Sources, their text as it was read, and quotes from it."""

import datetime
import unicodedata
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import Field

from drp._records.base import Record, is_none
from drp._records.scope import Selection

SourceName = Literal["vault", "web", "scholar", "api_ai", "browser_ai"]
SourceClass = Literal["VAULT", "WEB", "BROWSER_AI", "API_AI", "INFERRED"]
# How much of a work was read. A record is a database's entry, which drp put into words.
# An excerpt is what an MCP server gave of it.
Extent = Literal["full", "abstract", "snippet", "record", "excerpt"]
# Debris is never quoted. A list was run in after its lead-in as one sentence, in texts that 0.1 and 0.2 stored.
Form = Literal["prose", "item", "list", "row", "code", "debris"]
# A header is a table's row of column names. A break is a rule, a figure, or text that is left out.
BlockKind = Literal["paragraph", "heading", "header", "row", "code", "maths", "break"]


class TextRun(Record):
    """A stretch of text in one style. Maths is TeX."""

    text: str
    style: Literal["plain", "code", "maths"] = "plain"
    is_key: bool = False  # in an excerpt, part of a key sentence


class Block(Record):
    """A part of a document as its author laid it out."""

    kind: BlockKind = "paragraph"
    depth: int = 0  # how many lists it is inside; of a heading, its level
    marker: str = ""  # "-" or "3.", where it opens a list item
    quoted: int = 0  # how many quotations or callouts it is inside
    callout: str = ""  # the callout's type, where this is its title
    language: str = ""  # of code
    is_ocr: bool = False  # whether its text was recognised in a picture
    # Factories, since copying a default list takes most of the time that loading a document does.
    runs: list[TextRun] = Field(default_factory=list)  # of a heading, or in an excerpt; else see its sentences
    cells: list[list[TextRun]] = Field(default_factory=list)
    links: list[str] = Field(default_factory=list)  # the notes that it links to
    embeds: list[str] = Field(default_factory=list)  # what it shows of other notes, as "Note#Heading" or "Note#^id"
    id: str = ""  # by which other notes embed it
    anchor: str = ""  # its heading as written, where markup makes that differ from the clean text

    @property
    def text(self) -> str:
        cells = ("".join(run.text for run in cell) for cell in self.cells)
        return "".join(run.text for run in self.runs) or " | ".join(cells)


class Sentence(Record):
    """The smallest thing that can be quoted: a sentence, a table row, a formula, or some lines of code."""

    start: int
    end: int
    text: str  # clean prose; Document.text[start:end] is the same words with their markup
    block: int = 0  # sentences of one paragraph share it
    heading: str = ""
    page: int | None = None
    form: Form = "prose"
    runs: list[TextRun] = Field(default_factory=list, exclude_if=lambda runs: not runs)  # if it holds code or maths


class Metadata(Record):
    title: str = ""
    type: str = ""
    tags: list[str] = []
    aliases: list[str] = []
    nexus: list[str] = []
    author: str = ""
    date: datetime.date | None = None
    url: str = ""
    citekey: str = ""
    drp_run: str = ""
    authors: list[str] = []  # this and the rest: from the page of a paper
    doi: str = ""
    venue: str = ""
    pdf_url: str = ""
    year: int | None = None
    unread: str = ""  # what part of the file could not be read, such as "pages 2 to 4 are scanned"


class Document(Record):
    text: str
    sentences: list[Sentence]
    blocks: list[Block] = []  # none in texts that 0.1 and 0.2 stored
    metadata: Metadata = Metadata()

    def block(self, number: int) -> Block:
        return self.blocks[number] if self.blocks else Block()

    def numbers(self, start: int, end: int) -> range:
        """Return the numbers of the sentences that lie between two offsets."""
        first = bisect_left(self.sentences, start, key=lambda sentence: sentence.start)
        return range(first, bisect_right(self.sentences, end, key=lambda sentence: sentence.end))

    def between(self, start: int, end: int) -> list[Sentence]:
        return [self.sentences[number] for number in self.numbers(start, end)]

    def quote(self, source: str, sentences: Sequence[Sentence]) -> "Quote":
        """Return the quote of these consecutive sentences."""
        first, last = sentences[0], sentences[-1]
        texts = []
        for sentence, following in pairwise(sentences):
            needs_stop = sentence.text[-1].isalnum() and sentence.block != following.block
            texts.append(f"{sentence.text}." if needs_stop else sentence.text)
        return Quote(
            source=source,
            quote=self.text[first.start : last.end],
            start=first.start,
            end=last.end,
            text=" ".join([*texts, last.text]),
            heading=first.heading,
            anchor=self.block(first.block).anchor,
            page=first.page,
            is_ocr=any(self.block(sentence.block).is_ocr for sentence in sentences),
        )

    def packed(self) -> bytes:
        return zlib.compress(self.model_dump_json(exclude_defaults=True).encode(), 1)

    @classmethod
    def unpack(cls, packed: bytes) -> "Document":
        return cls.model_validate_json(zlib.decompress(packed))


class Source(Record):
    """A work that a report can cite. `location` is a URL, or a path relative to the vault."""

    id: str
    source_class: SourceClass
    location: str
    title: str
    digest: str  # names the stored Document
    aliases: list[str] = []
    author: str = ""
    date: datetime.date | None = None
    year: int | None = None  # of a paper, whose day is often unknown
    url: str = ""  # where a clipping, a paper or an archived page came from
    citekey: str = ""
    authors: list[str] = []  # of a paper
    venue: str = ""
    doi: str = ""
    extent: Extent = "full"
    type: str = ""  # a note's frontmatter type, or the kind of site
    weight: float = 1.0  # provenance, where 1 is an ordinary note or page
    own: bool = False  # the user's own writing rather than someone's published work

    @property
    def is_hearsay(self) -> bool:
        return self.source_class in ("API_AI", "BROWSER_AI") or self.extent == "snippet"

    @property
    def is_attachment(self) -> bool:
        """Whether it is a file of the user's reference library that lies outside the vault."""
        return self.source_class == "VAULT" and Path(self.location).is_absolute()

    @property
    def names(self) -> list[str]:
        """What it goes by: its title, a note's file name, and any aliases."""
        if self.source_class != "VAULT":
            return [self.title, *self.aliases]
        return [self.title, unicodedata.normalize("NFC", PurePosixPath(self.location).stem), *self.aliases]

    @property
    def known_as(self) -> str:
        """Its names and its author, a line each. A claim may use them though the quote does not."""
        return "\n".join([*self.names, self.author])


class Quote(Record):
    """Offsets into a stored source. `quote` is exactly the text between them."""

    source: str
    quote: str
    start: int
    end: int
    text: str  # the same words without markup
    heading: str = ""
    anchor: str = Field(default="", exclude_if=lambda anchor: not anchor)  # see Block
    page: int | None = None  # or slide
    is_ocr: bool = False


def overlaps(a: Quote, b: Quote) -> bool:
    return a.source == b.source and a.start < b.end and b.start < a.end


def starts_within(inner: Quote, outer: Quote) -> bool:
    return inner.source == outer.source and outer.start <= inner.start < outer.end


class Query(Record):
    text: str
    context: str = ""  # the whole question, for an outside AI
    focus: str = ""  # a second wording, which counts as much in the ranking: a part, a side or a theme
    intent: str = ""  # what hits have to answer, where `text` is only a way to find them
    since: datetime.date | None = None
    until: datetime.date | None = None
    hints: list[str] = []  # the services or outside AIs to ask, where a source has several
    papers: list[str] = []  # DOIs of papers whose references and citations are worth following
    selection: Selection | None = Field(None, exclude_if=is_none)  # for the vault alone

    def admits(self, date: datetime.date | None, year: int | None = None) -> bool:
        """Return whether a source falls in the time window. An undated one does: most notes and many pages are."""
        since, until = self.since or datetime.date.min, self.until or datetime.date.max
        if date:
            return since <= date <= until
        return not year or since.year <= year <= until.year


class Hit(Record):
    """A passage that a search found, as offsets into its source's text."""

    source: Source
    start: int
    end: int
    lead_in: str = ""  # of the list or table that it is a later part of
    score: float = 0.0  # orders hits, from whichever search; see _retrieval.weights
    relevance: float = 0.0  # the probability that it answers the query by itself
    is_evidence: bool = False  # whether it answers, or adds to a passage that does
    is_brief: bool = False  # whether only its key sentences are worth quoting
    key_sentences: list[int] = []  # where each starts, the best first
    date: datetime.date | None = Field(None, exclude_if=is_none)  # of its dated heading, or else of its source


class Hits(Record):
    """The answer to one query, best first."""

    hits: list[Hit] = []
    unknown_terms: list[str] | None = None  # the query's words that no source holds; None if nothing was searched
    corrections: dict[str, str] = {}  # misspelt words of the query, and how they were read
    failures: list[str] = []  # of the services behind a source, where others answered
    unread: dict[str, str] = {}  # pages that could not be read, with the reason
    retracted: list[Source] = []


class Retrieved(Record):
    """The hits of one query together with their sources' text, by digest."""

    query: Query
    hits: Hits
    documents: dict[str, Document]
