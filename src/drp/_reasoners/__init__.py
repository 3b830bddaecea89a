"""What proposes questions, plans, findings and drafts. The protocol decides what becomes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from drp._records import (
    Chart,
    Clarification,
    Draft,
    Finding,
    Gap,
    Inquiry,
    Opinion,
    Plan,
    Query,
    Question,
    Retrieved,
    SubQuery,
    Survey,
)
from drp._verify.judging import Judge


@dataclass(frozen=True)
class ShownPassage:
    """A passage as a model sees it."""

    id: str
    place: str
    text: str


@dataclass(frozen=True)
class ResearchState:
    """Where a model's research stands at the start of a turn."""

    question: Question
    audience: Literal["vault", "outside"]
    points: list[str]  # that an answer has to cover
    kept: list[str]
    done: list[str]  # searches and reads
    turns_left: int


@dataclass(frozen=True)
class ResearchStep:
    """What a model made of one turn."""

    seen: list[str]  # ids of the passages that fitted its prompt
    kept: dict[str, list[int]]  # by id, the points that a passage answers
    searches: list[str]
    reads: list[str]
    is_hopeless: bool


@dataclass(frozen=True)
class RefusedSentence:
    sentence: str
    paragraph: str
    fault: str
    cited: list[ShownPassage]
    candidates: list[ShownPassage]


@dataclass(frozen=True)
class EditorReview:
    opinion: Opinion
    edits: list[tuple[str, str]]  # a sentence, and what is to stand in its place


class Planner(Protocol):
    @property
    def identity(self) -> str | None:
        """Changes whenever the same inputs could give another output, so that the journal can tell.

        None for a reasoner that keeps finer steps of its own.
        """

    def clarify(self, question: str) -> list[Clarification]:
        """What to ask about a vague question; nothing for a detailed one."""

    def plan(self, question: Question, survey: Survey) -> Plan:
        """`survey` is empty when outside sources are on."""

    def sub_query(self, text: str, question: Question) -> SubQuery:
        """A sub-query that was given as bare text, with its coverage criterion."""

    def chart(self, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        """For a terrain map. Before anything has been asked, only the opening questions."""


class Reasoner(Planner, Protocol):
    """Does every step without a language model."""

    def condense(self, question: Question, sub_query: SubQuery, reading: Retrieved) -> list[Finding]: ...

    def follow_up(self, sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
        """Queries that could close the gap, the most promising first."""

    def write(self, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft: ...


class Editor(Judge, Protocol):
    """A language model, in the steps after the plan. All that it writes goes through the gate."""

    @property
    def identity(self) -> str: ...

    @property
    def failures(self) -> list[tuple[str, str]]:
        """Each step that had to do without its model, with the reason."""

    def translate(self, texts: Sequence[str], language: str) -> dict[int, str]: ...

    def review_plan(self, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
        """The sub-queries that are beside the point, and those that the plan lacks."""

    def research(self, state: ResearchState, passages: Sequence[ShownPassage]) -> ResearchStep | None: ...

    def write(
        self, question: Question, passages: Sequence[ShownPassage], lacking: Sequence[str], max_words: int
    ) -> str:
        """Return a draft in Markdown, or nothing if it failed."""

    def repair(self, refusals: Sequence[RefusedSentence]) -> dict[int, str]:
        """Return new Markdown for each sentence, by its place in the list."""

    def review(self, question: Question, report: str) -> EditorReview: ...
