"""The report as data, and what a run hands back."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any, Literal

from drp._records.base import Record
from drp._records.evidence import Claim, Conflict, Correction, Coverage, Verdict
from drp._records.plan import Plan
from drp._records.source import Source
from drp._records.terrain import Terrain

Outcome = Literal["answered", "partly answered", "not answered"]
SILENT, FAILED = "?", "!"  # in a cell's place: no source says; what was written failed the check


class Row(Record):
    subject: str
    cells: list[str]  # claim ids, SILENT or FAILED; in 0.2, empty for both of those


class Table(Record):
    columns: list[str]
    rows: list[Row]
    corner: str = ""  # the name of the subjects' column

    def replacing(self, cell: Callable[[str], str]) -> "Table | None":
        """Return the table with each claim's id mapped, less the rows in which nothing passed the check."""
        kept, has_claims = [], False
        for row in self.rows:
            cells = [cell(name) if _is_claim(name) else name for name in row.cells]
            if any(map(_is_claim, cells)):
                has_claims = True
            elif set(cells) != {SILENT}:
                continue
            kept.append(row.replace(cells=cells))
        return self.replace(rows=kept) if has_claims else None


def _is_claim(cell: str) -> bool:
    return cell not in ("", SILENT, FAILED)


class Section(Record):
    sub_query: str
    paragraphs: list[list[str]] = []  # claim ids
    table: Table | None = None
    takeaway: list[str] = []
    title: str | None = None  # a writer's heading; empty where it goes on after a table

    @property
    def claims(self) -> list[str]:
        cells = [row.cells for row in self.table.rows] if self.table else []
        return list(filter(_is_claim, chain(*self.paragraphs, *cells, self.takeaway)))


class Draft(Record):
    """Parts 2 to 4 of a report. Every statement in them is one of `claims`."""

    claims: list[Claim] = []
    summary: list[str] = []
    sections: list[Section] = []
    synthesis: list[str] = []
    open_questions: list[str] = []  # beyond the plan's own
    conflicts: list[Conflict] = []
    corrections: list[Correction] = []

    @property
    def findings(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.source_class != "INFERRED"]

    def findings_for(self, sub_query: str) -> list[Claim]:
        return [claim for claim in self.findings if claim.sub_query == sub_query]

    def findings_behind(self, names: list[str]) -> list[Claim]:
        """Return the findings with these ids, and those that the inferences among them rest on."""
        wanted = {name for claim in self.claims if claim.id in names for name in (claim.id, *claim.basis)}
        return [claim for claim in self.findings if claim.id in wanted]

    def backers(self, claim: Claim) -> list[str]:
        """Return the sources that say what a claim says: its own, then those of the claims that agree with it."""
        allies = [other for other in self.claims if other.id in claim.agrees_with]
        return list(dict.fromkeys(quote.source for each in [claim, *allies] for quote in each.citations))

    def without(self, corrections: dict[str, Correction]) -> "Draft":
        """Return the draft less the claims with these ids, and less whatever rested on them."""
        gone: dict[str, list[Claim]] = {}
        for claim in self.claims:
            has_lost_basis = not claim.citations and any(name in corrections for name in claim.basis)
            if claim.id in corrections or has_lost_basis:
                gone[claim.id] = []
        draft = self.replacing(gone)
        return draft.replace(corrections=[*self.corrections, *corrections.values()])

    def replacing(self, replacements: Mapping[str, list[Claim]]) -> "Draft":
        """Return the draft with other claims, or none, in the place of those with these ids."""
        claims = [new for claim in self.claims for new in replacements.get(claim.id, [claim])]
        left = {claim.id for claim in claims}
        new_ids = {name: [claim.id for claim in new] for name, new in replacements.items()}

        def mapped(ids: list[str]) -> list[str]:
            names = chain.from_iterable(new_ids.get(name, [name]) for name in ids)
            return [name for name in names if name in left]

        def mapped_cell(name: str) -> str:
            return next(iter(mapped([name])), FAILED)

        sections = [
            section.replace(
                paragraphs=list(filter(None, map(mapped, section.paragraphs))),
                table=section.table.replacing(mapped_cell) if section.table else None,
                takeaway=mapped(section.takeaway),
            )
            for section in self.sections
        ]
        return self.replace(
            claims=[claim.replace(basis=mapped(claim.basis)) if claim.basis else claim for claim in claims],
            summary=mapped(self.summary),
            sections=sections,
            synthesis=mapped(self.synthesis),
            conflicts=[conflict for conflict in self.conflicts if left.issuperset(conflict.claims)],
        )


class Caveat(Record):
    kind: Literal[
        "gap", "failure", "conflict", "limit", "thin", "bias", "scope", "inference", "assumption", "checkpoint"
    ]
    text: str
    brief: str = ""  # for the summary, where the caveat is a large one


class Score(Record):
    score: int
    counts: str

    @property
    def is_deficient(self) -> bool:
        return self.score < 3


class Opinion(Record):
    """A language model's reading of a draft. It can lower a score, and never raise one."""

    answers: bool = True
    scores: dict[str, int] = {}


class SubQueryOutcome(Record):
    id: str
    text: str
    coverage: Coverage
    missing: list[str] = []


class NearSource(Record):
    """A source that came near the question, and is not quoted."""

    location: str
    title: str
    heading: str = ""


class Revisited(Record):
    """A statement of an earlier report, held against its sources as they are now."""

    id: str  # in that report
    text: str
    locations: list[str]
    reason: str
    quote: str = ""  # what the source says now, where its words have changed


class Changes(Record):
    """What a refresh found."""

    run_id: str  # this and the date: of the earlier run
    date: datetime.date
    holds: list[Revisited]
    lost: list[Revisited]
    unchecked: list[Revisited]
    new: list[str]  # claims of the new report, with words that the earlier run never read
    added: list[Revisited] = []  # those words alone, where the claim is shown in its own place


class Report(Record):
    run_id: str
    question: str
    topic: str
    date: datetime.date
    nexus: list[str]
    verdict: Verdict
    depth: int
    depth_cap: int
    sub_queries: list[SubQueryOutcome]
    draft: Draft = Draft()
    sources: list[Source] = []
    caveats: list[Caveat] = []
    open_questions: list[str] = []
    evaluation: dict[str, Score] = {}
    opinion: Opinion = Opinion()
    changes: Changes | None = None
    terrain: Terrain | None = None
    language: str = "en"  # of its fixed words
    searched: list[str] = []  # in words, such as "412 notes" and "the web"
    unknown_terms: list[str] = []  # the question's words that no source holds
    nearest: list[NearSource] = []

    @property
    def answered(self) -> bool:
        return bool(self.draft.findings)

    @property
    def outcome(self) -> Outcome:
        if not self.answered:
            return "not answered"
        return "partly answered" if any(caveat.kind == "gap" for caveat in self.caveats) else "answered"


class Diagnostics(Record):
    asked: int = 0
    found: int = 0
    failed: int = 0
    errors: list[str] = []  # also of single services, where others answered for the source
    unread: dict[str, str] = {}  # pages, with the reason

    @classmethod
    def total(cls, parts: Iterable["Diagnostics"]) -> "Diagnostics":
        parts = list(parts)
        return cls(
            **{name: sum(getattr(part, name) for part in parts) for name in ("asked", "found", "failed")},
            errors=sorted({error for part in parts for error in part.errors}),
            unread=dict(sorted(item for part in parts for item in part.unread.items())),
        )


class Usage(Record):
    seconds: float = 0.0
    steps: int = 0
    replayed_steps: int = 0
    model_calls: int = 0  # to language models
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0  # US dollars, without the calls whose price is unknown
    unpriced_calls: int = 0
    requests: int = 0  # to outside services and sites
    tavily_credits: int = 0

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        parts = list(parts)
        return cls(**{name: sum(getattr(part, name) for part in parts) for name in cls.model_fields})


class Result(Record):
    """The outcome of a run: what `drp run --json` prints.

    While `status` is "waiting" there is no report; `questions` or `plan` holds what needs a reply.
    """

    schema_version: int = 1
    run_id: str
    status: Literal["finished", "waiting"] = "finished"
    question: str
    waiting_for: Literal["answers", "plan_review"] | None = None
    questions: list[str] = []
    plan: Plan | None = None
    verdict: Verdict | None = None
    answered: bool = False
    outcome: Outcome | None = None  # None while waiting, and in the runs of 0.1 and 0.2
    report: str = ""
    path: str | None = None
    usage: Usage = Usage()
    assumptions: list[str] = []
    open_questions: list[str] = []
    caveats: list[str] = []
    evaluation: dict[str, int] = {}
    diagnostics: dict[str, Diagnostics] = {}
    sub_queries: list[SubQueryOutcome] = []
    claims: list[Claim] = []
    summary: list[str] = []
    conflicts: list[Conflict] = []
    sources: list[Source] = []
    nearest: list[NearSource] = []
    changes: Changes | None = None  # from a refresh
    terrain: Terrain | None = None  # from a map


def asked_sub_queries(result: Result) -> list[SubQueryOutcome]:
    """Return the sub-queries that come from the question. Themes and background often find nothing."""
    planned = result.plan.sub_queries if result.plan else []
    asked = {sub.id for sub in planned if sub.origin == "question"}
    return [sub for sub in result.sub_queries if sub.id in asked]


class Event(Record):
    """Something that happened in a run. `message` is for people, `kind` and `data` for programs."""

    run_id: str
    time: datetime.datetime
    kind: str
    layer: int
    message: str
    data: dict[str, Any] = {}
