"""The blocks of a report, in plain text. Each format only has to know how to set them."""

from dataclasses import dataclass, field
from typing import Literal

from drp._records import Claim, Confidence, Quote, Report, Source


@dataclass(frozen=True)
class Statement:
    claim: Claim
    lead_in: str  # what it is about, where neither it nor the statement before it says so
    notes: list[int]  # for an inference, those of the claims that it rests on
    labels: list[str]  # its source class, and any reason for doubt

    @property
    def is_inferred(self) -> bool:
        return self.claim.source_class == "INFERRED"


@dataclass(frozen=True)
class Paragraph:
    text: str = ""
    statements: list[Statement] = field(default_factory=list)
    lead: str = ""  # set in bold, before the rest


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: list[list[Paragraph]]


@dataclass(frozen=True)
class Dispute:
    heading: str
    note: str
    sides: list[Statement]


@dataclass(frozen=True)
class Span:
    text: str
    is_italic: bool = False


@dataclass(frozen=True)
class Entry:
    source: Source
    facts: list[str]  # author, venue, date and DOI, as far as they are known
    remark: str  # what kind of source it is, and how much of it was read
    styled: list[Span] = field(default_factory=list)  # the reference in a citation style, in place of title and facts


@dataclass(frozen=True)
class References:
    heading: str
    entries: list[Entry]


Block = Paragraph | Bullets | Grid | Dispute | References


@dataclass(frozen=True)
class Part:
    kind: Literal["summary", "section", "synthesis", "caveats", "bibliography", "appendix", "other"]
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Note:
    number: int
    quote: Quote
    source: Source
    confidence: Confidence


@dataclass(frozen=True)
class Outline:
    report: Report
    work: str  # how much was done
    parts: list[Part]
    notes: list[Note]

    @property
    def byline(self) -> str:
        return f"{self.report.date} · Verdict: {self.report.verdict} · {self.work}"
