"""The question, and the plan made for it."""

import datetime
from typing import Literal

from pydantic import Field

from drp._records.base import Record, is_none
from drp._records.scope import Filter, Selection
from drp._records.source import SourceName

Caller = Literal["user", "project-agent", "tmf"]
MOST_SUB_QUERIES = 7


class Request(Record):
    """The protocol's inputs, fixed when a run starts."""

    question: str  # or the topic of a map
    kind: Literal["research", "ask", "refresh", "map"] = "research"
    parent: str | None = None  # the run that it follows up or refreshes, or the map that it is part of
    caller: Caller = "user"
    sources: list[SourceName] = ["vault"]
    vault: str | None = None
    depth_cap: int = 3
    subagent_cap: int = 5
    nexus: str | None = None
    nexus_only: bool = False
    filters: list[Filter] = []  # from the question's operators, --tag and --folder
    persist: bool = True
    report_folder: str = "."
    site: list[str] = []
    since: datetime.date | None = None
    until: datetime.date | None = None
    max_words: int = 1500
    review_plan: bool = False
    yes: bool = False
    fact_check: bool = False
    models: dict[str, str] = {}  # by role: plan, read, write; a role that is missing is the extractive reasoner's
    max_tokens: int | None = None
    max_cost: float | None = None
    max_seconds: float | None = None
    # "vault" if the question, or the one that it follows, was made of the notes' words. It then stays on the machine.
    origin: Literal["user", "vault"] = "user"
    share_vault: bool = False  # whether what the vault holds may shape queries that leave the machine


class Clarification(Record):
    """What to ask about a vague question, and what is assumed without an answer."""

    question: str
    assumption: str


class Question(Record):
    """The question after intake."""

    text: str
    clarity: Literal["DETAILED", "VAGUE"] = "DETAILED"
    status: Literal["SKIPPED", "COMPLETED", "BLOCKED_ON_USER"] = "SKIPPED"
    answers: list[str] = []
    assumptions: list[str] = []
    since: datetime.date | None = None
    until: datetime.date | None = None
    follows: str = ""  # the earlier question, where this one cannot be understood without it
    selection: Selection | None = Field(None, exclude_if=is_none)

    @property
    def is_listing(self) -> bool:
        return bool(self.selection and self.selection.is_listing)

    @property
    def in_full(self) -> str:
        return " ".join([self.text, *self.answers])


class ParsedQuestion(Question):
    """A question with what its wording shows, which is read once. These fields are derived, and never stored."""

    language: str = Field(exclude=True)
    parts: list[str] = Field(exclude=True)  # the questions within it
    sides: list[str] = Field(exclude=True)  # the things that it compares
    proposition: str = Field(exclude=True)  # what it puts in doubt, if it asks for yes or no
    is_open: bool = Field(exclude=True)  # whether it allows for many answers
    is_chain: bool = Field(exclude=True)  # whether it is a long chain of clauses
    is_about_oneself: bool = Field(exclude=True)
    is_about_now: bool = Field(exclude=True)


class Dimension(Record):
    """One thing a sub-query has to cover. Evidence covers it by using one of the cues, if it has any."""

    name: str
    cues: list[str] = []


class SubQuery(Record):
    """One part of a plan. Only `text` has to be given."""

    text: str
    id: str = ""
    query: str = ""  # how it is put to a search, where that is not as it stands
    # A side is one of the things that the question compares. All but a question are read with the whole question.
    kind: Literal["question", "part", "side", "theme"] = "question"
    origin: Literal["question", "vault", "facet"] = "question"  # what came from the vault is put to the vault alone
    dimensions: list[Dimension] = []
    sources_needed: int = Field(default=1, ge=1)
    source_hints: list[str] = ["vault"]  # sources, best first, and any of the services behind them
    # These five are no longer filled or read. Plans of 0.1 and 0.2 have them.
    label: str = ""
    topic: str = ""
    cues: list[str] = []
    is_clause: bool = False
    is_chain: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether it is a question that the user asked, rather than a part of one or a theme."""
        return self.origin == "question" and self.kind == "question"

    @property
    def wording(self) -> str:
        return self.query or self.text


class Plan(Record):
    """What a run sets out to find."""

    sub_queries: list[SubQuery]
    topic: str = ""  # no longer filled
    title: str = ""  # for the saved report's name; the question serves where there is none
    proposition: str = ""  # what a yes-or-no question puts in doubt, as a statement
    language: str = ""  # of the question, where a language model named it
    reasons: list[str] = []
    stopping_criteria: list[str] = []
    ai_routes: dict[str, str] = {}  # sub-query id to the outside AI that gets it
