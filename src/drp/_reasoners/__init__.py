"""What proposes questions, plans, findings and drafts. The protocol decides what becomes of them."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from drp._evidence.gate import Helper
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
    Reading,
    SubQuery,
    Survey,
)


class Reasoner(Protocol):
    @property
    def identity(self) -> str | None:
        """Changes whenever the same inputs could give another output, so that the journal can tell.

        None for a reasoner that keeps finer steps of its own.
        """

    @property
    def gaps_afforded(self) -> int:
        """How many gaps it can take in the next round of follow-ups. The rest go to the extractive reasoner."""

    def clarify(self, question: str) -> list[Clarification]:
        """What to ask about a vague question; nothing for a detailed one."""

    def plan(self, question: Question, survey: Survey) -> Plan:
        """`survey` is empty when outside sources are on."""

    def sub_query(self, text: str, question: Question) -> SubQuery:
        """A sub-query that was given as bare text, with its coverage criterion."""

    def condense(self, question: Question, sub_query: SubQuery, reading: Reading) -> list[Finding]: ...

    def follow_up(self, sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
        """Queries that could close the gap, the most promising first."""

    def write(self, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft: ...

    def chart(self, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        """For a terrain map. Before anything has been asked, only the opening questions."""


class Editor(Helper, Protocol):
    """A second reader, where a language model is in use. It can object and reword, but lets nothing past the gate."""

    @property
    def identity(self) -> str: ...

    @property
    def failures(self) -> list[tuple[str, str]]:
        """Each step that had to do without its model, with the reason."""

    def translate(self, texts: Sequence[str], language: str) -> dict[int, str]: ...

    def review_plan(self, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
        """The sub-queries that are beside the point, and those that the plan lacks."""

    def review_coverage(self, plan: Plan, findings: Mapping[str, Sequence[Finding]]) -> set[str]:
        """The sub-queries that their findings do not answer after all."""

    def review_report(self, question: Question, draft: Draft) -> Opinion: ...
