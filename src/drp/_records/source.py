"""Sources, their text as it was read, and quotes from it."""

import datetime
import unicodedata
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field

from drp._records.base import Record

SourceName = Literal["vault", "web", "scholar", "api_ai", "browser_ai"]
SourceClass = Literal["VAULT", "WEB", "BROWSER_AI", "API_AI", "INFERRED"]
# How much of a work was read. A record is a database's entry, which drp put into words.
# An excerpt is what an MCP server gave of it.
Extent = Literal["full", "abstract", "snippet", "record", "excerpt"]
Form = Literal["prose", "item", "list", "row", "debris"]  # debris is searchable, but never quoted


class Sentence(Record):
    """The smallest thing that can be quoted: a sentence, a list with its lead-in, or a table row."""

    start: int
    end: int
    text: str  # clean prose; Document.text[start:end] is the same words with their markup
    block: int = 0  # sentences of one paragraph share it
    heading: str = ""
    page: int | None = None
    form: Form = "prose"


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


class Document(Record):
    text: str
    sentences: list[Sentence]
    metadata: Metadata = Metadata()

    def between(self, start: int, end: int) -> list[Sentence]:
        return [sentence for sentence in self.sentences if start <= sentence.start and sentence.end <= end]

    def quote(self, source: str, sentences: Sequence[Sentence]) -> "Quote":
        first, last = sentences[0], sentences[-1]
        return Quote(
            source=source,
            quote=self.text[first.start : last.end],
            start=first.start,
            end=last.end,
            text=" ".join(
                [
                    *(s.text + "." * (s.text[-1].isalnum() and s.block != t.block) for s, t in pairwise(sentences)),
                    last.text,
                ]
            ),
            heading=first.heading,
            page=first.page,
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
    def names(self) -> list[str]:
        """What it goes by: its title, a note's file name, and any aliases."""
        stem = unicodedata.normalize("NFC", PurePosixPath(self.location).stem)
        return [self.title, *[stem] * (self.source_class == "VAULT"), *self.aliases]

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
    page: int | None = None


class Query(Record):
    text: str
    context: str = ""  # the whole question, which tips the balance between otherwise equal hits
    topic: str = ""  # what a hit has to be about, where `text` alone would let it drift
    cues: list[str] = []  # words that mark the wanted aspect of the topic; any one will do
    since: datetime.date | None = None
    until: datetime.date | None = None
    is_whole: bool = False  # a full question, whose meaning says more than its words
    links: list[str] = []  # for the next step of a chain: the names that earlier evidence leads to
    beyond: list[str] = []  # and the sources, by id, that are part of the chain already
    hints: list[str] = []  # the services or outside AIs to ask, where a source has several
    papers: list[str] = []  # DOIs of papers whose references and citations are worth following

    def admits(self, date: datetime.date | None, year: int | None = None) -> bool:
        """Whether a source falls in the time window. An undated one does: most notes and many pages are."""
        since, until = self.since or datetime.date.min, self.until or datetime.date.max
        return since <= date <= until if date else not year or since.year <= year <= until.year


class Hit(Record):
    """A passage that a search found: sentences `first` up to `end` of a source."""

    source: Source
    first: int
    end: int
    similarity: float = 0.0  # in meaning to the query, as a cosine; 0 where that is unknown
    language: str = ""  # the passage's, where it or the question is not English and the search went by that


class Hits(Record):
    """The answer to one query, best first."""

    hits: list[Hit] = []
    rarity: dict[str, float] = {}  # for each term of the query, from 0 (everywhere) to 1 (nowhere)
    failures: list[str] = []  # of the services behind a source, where others answered
    unread: dict[str, str] = {}  # pages that could not be read, with the reason
    retracted: list[Source] = []
    # What a work gains in rank, in log odds, for being part of the run's project. Hits are part of a step's key,
    # so a field that most runs do not use stays out of it.
    favour: dict[str, float] = Field({}, exclude_if=lambda favour: not favour)


class Reading(Record):
    """The hits of one query together with their sources' text, by digest."""

    query: Query
    hits: Hits
    documents: dict[str, Document]
    missing: list[str] = []  # the dimensions that the evidence so far lacks
    known: list[tuple[str, int]] = []  # the places of that evidence
