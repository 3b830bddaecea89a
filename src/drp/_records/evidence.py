"""Evidence as it is gathered, and the statements made from it."""

import datetime
from operator import not_
from typing import Literal

from pydantic import Field

from drp._records.base import Record, is_none
from drp._records.source import Block, Document, Quote, Source, SourceClass, SourceName

Coverage = Literal["COMPLETE", "PARTIAL", "UNCOVERED"]
Verdict = Literal["CONVERGED", "ITERATE", "CONVERGED_WITH_GAPS", "BLOCKED"]
Check = Literal["supported", "partial", "unsupported", "contradicted", "unchecked"]
Confidence = Literal["HIGH", "MEDIUM", "LOW"]


StatementKind = Literal["cited", "derived", "recommendation", "inference", "gap"]
_LABELS = {"derived": "DERIVED", "recommendation": "RECOMMENDED", "gap": "GAP"}


class Finding(Record):
    """A passage, or the part of it that was chosen, as evidence for one sub-query."""

    sub_query: str
    text: str  # its key sentences
    quote: Quote
    source: Source
    relevance: float  # the probability that it answers the sub-query
    rank: float = 0.0  # orders findings; on the scale of Hit.score
    is_evidence: bool = True  # if not, it only came near, and may lead a follow-up somewhere
    is_brief: bool = False
    key_sentences: list[int] = []  # where each starts, the best first
    context: str = ""  # the lead-in of the list or table that it is a later part of
    origin: SourceName = "vault"  # what came from the vault stays out of every outside query
    covers: list[str] | None = None  # the dimensions that it answers, where a language model chose and judged it
    date: datetime.date | None = Field(None, exclude_if=is_none)  # see Hit.date

    @property
    def place(self) -> tuple[str, int]:
        return self.source.id, self.quote.start


class Consultation(Record):
    """What a worker brings back from one query."""

    findings: list[Finding] = []
    unknown_terms: list[str] | None = None
    corrections: dict[str, str] = {}
    retracted: list[Source] = []
    failed: bool = False


class Survey(Record):
    """What the vault holds on the whole question: findings, and their sources' text by digest."""

    findings: list[Finding] = []
    documents: dict[str, Document] = {}
    linked: list[Source] = []  # for a map: the notes that links lead to from the findings, or back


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
    is_judged: bool = Field(False, exclude_if=not_)  # a language model's verdict
    premise: str = Field("", exclude=True, repr=False)  # what the entailment model read; empty if it was not asked


def cell_sentence(subject: str, column: str, text: str) -> str:
    """Return a table's cell in the wording that the checker reads best."""
    # With its capital, a column's label would be taken for a name that the source has to give.
    aspect = " ".join(word.lower() if word.istitle() else word for word in column.split())
    return f"{subject} — {aspect}: {text.removesuffix('.')}."


class Claim(Record):
    """A statement in the report."""

    id: str
    sub_query: str | None  # None in the synthesis
    text: str
    source_class: SourceClass
    check: Check = "unchecked"
    probability: float | None = None
    reason: str = ""  # for the check
    is_judged: bool = Field(False, exclude_if=not_)  # see Judgement
    confidence: Confidence = "LOW"
    agrees_with: list[str] = []  # other claims that say the same
    citations: list[Quote] = []
    relevance: float = 0.0
    context: str = ""
    basis: list[str] = []  # for an inference: the claims it rests on
    reasoning: str = ""
    subject: str = ""  # for a table's cell: what its row is about
    original: str = ""  # for a translation: the text that was checked
    excerpt: list[Block] = []  # where it is its source's own text: that text in its form, with the key sentences marked
    date: datetime.date | None = Field(None, exclude_if=is_none)  # of an excerpt: its heading's, or else its source's
    # The rest are a writer's. All kinds but "cited" have the source class INFERRED.
    kind: StatementKind = Field("cited", exclude_if=lambda kind: kind == "cited")
    paragraph: int = Field(0, exclude_if=not_)  # the sentences of a paragraph or list item share it
    marker: str = Field("", exclude_if=not_)  # of its list item: "-" or "2.", indented if the list is nested
    column: str = Field("", exclude_if=not_)  # of a table's cell
    checked_as: str = Field("", exclude_if=not_)  # its text with the antecedent or lead-in that it needs

    @property
    def label(self) -> str:
        return _LABELS.get(self.kind, self.source_class)

    @property
    def gist(self) -> str:
        """Its text; of an excerpt, only the key sentences."""
        words = []
        for block in self.excerpt:
            for runs in [block.runs, *block.cells]:
                words += "".join(run.text if run.is_key else " " for run in runs).split()
        return " ".join(words) or self.text

    @property
    def in_full(self) -> str:
        """What it asserts. A cell says something of its row's subject, whether or not it names it."""
        if self.column:
            return cell_sentence(self.subject, self.column, self.text)
        text = self.checked_as or self.text
        return text if self.subject.lower() in text.lower() else f"{self.subject}: {text}"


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
        """Return a claim's correction, without its words: a reader who skims could take them for a finding."""
        return cls(sub_query=claim.sub_query, action=action, reason=reason)
