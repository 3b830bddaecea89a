"""The blocks of a report, in plain text. Each format only has to know how to set them."""

from dataclasses import dataclass, field
from typing import Literal

from drp._records import Claim, Confidence, NearSource, Quote, Report, Source, SourceClass


@dataclass(frozen=True)
class Statement:
    """A claim in running text."""

    claim: Claim
    lead_in: str  # what it is about, where neither it nor the statement before it says so
    footnotes: list[int]  # for an inference, those of the claims that it rests on
    labels: list[str]  # its source class, unless the next statement has the same; and any reason for doubt

    @property
    def is_inferred(self) -> bool:
        """Return whether its basis is printed after it. That of a recommendation is in a footnote."""
        return self.claim.source_class == "INFERRED" and self.claim.kind != "recommendation"


@dataclass(frozen=True)
class Paragraph:
    text: str = ""
    statements: list[Statement] = field(default_factory=list)
    lead: str = ""  # set in bold, before the rest
    marker: str = ""  # where it is a list item; see Claim

    @property
    def bullet(self) -> str:
        return self.marker.strip().replace("-", "•")


@dataclass(frozen=True)
class Excerpt:
    """A source's own text under its name: one claim, or several from one section with gaps between them."""

    source: Source
    claims: list[Claim]
    date: str  # empty where the source has none, or the excerpt above has just given it
    labels: list[str]

    @property
    def quote(self) -> Quote:
        return self.claims[0].citations[0]


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Grid:
    """A table."""

    columns: list[str]
    rows: list[list[Paragraph]]


@dataclass(frozen=True)
class Dispute:
    """A conflict between sources."""

    heading: str
    remark: str
    sides: list[Statement | Excerpt]  # those that are not printed above


@dataclass(frozen=True)
class Span:
    """A stretch of a reference that is set in a citation style."""

    text: str
    is_italic: bool = False


@dataclass(frozen=True)
class BibliographyEntry:
    source: Source
    facts: list[str]  # author, venue, date and DOI, as far as they are known
    remark: str  # what kind of source it is, and how much of it was read
    styled: list[Span] = field(default_factory=list)  # the reference in a citation style, in place of title and facts


@dataclass(frozen=True)
class Bibliography:
    heading: str
    entries: list[BibliographyEntry]


@dataclass(frozen=True)
class Nearest:
    """Sources that came close to the question, and are no answer."""

    lead: str
    places: list[tuple[Source, Quote]]  # a quote gives only the heading

    @classmethod
    def of(cls, lead: str, nearest: list[NearSource]) -> "Nearest":
        places = []
        for near in nearest:
            source_class: SourceClass = "WEB" if "://" in near.location else "VAULT"
            source = Source(id="", source_class=source_class, location=near.location, title=near.title, digest="")
            places.append((source, Quote(source="", quote="", start=0, end=0, text="", heading=near.heading)))
        return cls(lead, places)


Block = Paragraph | Excerpt | Bullets | Grid | Dispute | Bibliography | Nearest
FOLD_TITLE = "How this report was made"  # over the parts of kind "appendix", which stay folded until they are asked for


@dataclass(frozen=True)
class Part:
    kind: Literal["summary", "section", "synthesis", "caveats", "bibliography", "appendix", "other"]
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Footnote:
    number: int
    quote: Quote
    source: Source
    confidence: Confidence
    basis: str = ""  # of the recommendation that it belongs to


@dataclass(frozen=True)
class Outline:
    """A report as laid out, ready for any format."""

    report: Report
    title: str
    byline: str
    parts: list[Part]
    footnotes: list[Footnote]

    @property
    def main_parts(self) -> list[Part]:
        return [part for part in self.parts if part.kind != "appendix"]

    @property
    def appendices(self) -> list[Part]:
        return [part for part in self.parts if part.kind == "appendix"]
