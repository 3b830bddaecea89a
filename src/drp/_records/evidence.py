"""Evidence as it is gathered, and the statements made from it."""

from typing import Literal

from pydantic import Field

from drp._records.base import Record
from drp._records.source import Document, Quote, Source, SourceClass, SourceName

Coverage = Literal["COMPLETE", "PARTIAL", "UNCOVERED"]
Verdict = Literal["CONVERGED", "ITERATE", "CONVERGED_WITH_GAPS", "BLOCKED"]
Check = Literal["supported", "partial", "unsupported", "contradicted", "unchecked"]
Confidence = Literal["HIGH", "MEDIUM", "LOW"]


class Finding(Record):
    """A condensed piece of evidence for one sub-query."""

    sub_query: str
    text: str
    quote: Quote
    source: Source
    relevance: float  # on the one scale of _evidence.relevance
    alone: float | None = None  # its relevance by itself, where that was raised for its passage's sake
    fit: float = 0.0  # of the best passage that the same search found
    around: float = 0.0  # the share of the whole question's terms that its passage holds
    passage: str = ""  # in which it stands, with its wikilinks, where a follow-up may start from that
    rank: float = 0.0  # orders findings: relevance, provenance and how well the text reads alone
    context: str = ""  # what the text is about, where it does not say so itself
    origin: SourceName = "vault"  # what came from the vault stays out of every outside query
    covers: list[str] | None = None  # the dimensions that it answers, where a language model chose and judged it

    @property
    def place(self) -> tuple[str, int]:
        return self.source.id, self.quote.start


class Condensed(Record):
    """What a worker brings back from one query."""

    findings: list[Finding] = []
    rarity: dict[str, float] = {}
    retracted: list[Source] = []
    failed: bool = False


class Survey(Record):
    """What the vault holds on the whole question: findings, and their sources' text by digest."""

    findings: list[Finding] = []
    documents: dict[str, Document] = {}


class Gap(Record):
    """A sub-query's line in the gap map."""

    sub_query: str
    coverage: Coverage
    missing: list[str] = []  # dimensions
    independent_sources: int = 0
    follow_ups: int = 0


class Judgement(Record):
    """What checking a claim against its source found."""

    check: Check
    probability: float | None = None  # that a person would call the claim supported; None if unchecked
    quote: str = ""  # the source's own words that decided it
    source: str = ""  # where the quote stands; for bare texts, which one, counted from 1
    reason: str
    entailment: float | None = Field(None, exclude=True, repr=False)  # the model's own, unless a rule or denial decided


class Claim(Record):
    """A statement in the report."""

    id: str
    sub_query: str | None  # None in the synthesis
    text: str
    source_class: SourceClass
    check: Check = "unchecked"
    probability: float | None = None
    reason: str = ""  # for the check
    confidence: Confidence = "LOW"
    agrees_with: list[str] = []  # other claims that say the same
    citations: list[Quote] = []
    relevance: float = 0.0
    context: str = ""
    basis: list[str] = []  # for an inference: the claims it rests on
    reasoning: str = ""
    subject: str = ""  # for a table's cell: what its row is about
    original: str = ""  # for a translation: the text that was checked

    @property
    def in_full(self) -> str:
        """What it asserts. A cell says something of its row's subject, whether or not it names it."""
        return self.text if self.subject.lower() in self.text.lower() else f"{self.subject}: {self.text}"


class Conflict(Record):
    claims: list[str]
    note: str = ""
    is_firm: bool = True  # false where one side speaks against the question's claim, and the other only does not


class Correction(Record):
    sub_query: str | None
    action: str
    reason: str

    @classmethod
    def of(cls, claim: Claim, action: str, reason: str) -> "Correction":
        """Without the claim's words: a reader who skims could take a rejected statement for a finding."""
        return cls(sub_query=claim.sub_query, action=action, reason=reason)
