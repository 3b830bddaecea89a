"""What proposes questions, plans, findings and drafts. The protocol decides what becomes of them."""

from collections.abc import Sequence
from typing import Protocol

from drp._records import Clarification, Draft, Finding, Gap, Plan, Query, Question, Reading, SubQuery, Survey


class Reasoner(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever the same inputs could give another output, so that the journal can tell."""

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
