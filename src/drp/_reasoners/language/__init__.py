"""The language-model reasoner. A step that has no model, or whose model fails, is the extractive reasoner's."""

import datetime
from collections.abc import Sequence

from drp._reasoners import Reasoner
from drp._reasoners.language import charting, condensing, planning, writing
from drp._reasoners.language.asking import Asker
from drp._records import (
    Chart,
    Clarification,
    Draft,
    Finding,
    Gap,
    Inquiry,
    Plan,
    Query,
    Question,
    Reading,
    SubQuery,
    Survey,
)

# With the default three rounds of follow-ups, this makes thirty calls.
_BASE_CALLS, _CALLS_PER_ROUND = 18, 4
_CLOSING_CALLS = 6  # two reviews; writing, settling, rewriting and translating
_CALLS_PER_GAP = 2  # its queries, and reading what they find


class LanguageReasoner:
    identity = None  # each call to a model is a step of its own, keyed by its very prompt

    def __init__(self, asker: Asker, local: Reasoner, today: datetime.date, depth_cap: int) -> None:
        self._asker, self._local, self._today = asker, local, today
        self._allowance = _BASE_CALLS + _CALLS_PER_ROUND * depth_cap - _CLOSING_CALLS

    @property
    def gaps_afforded(self) -> int:
        return max(0, self._allowance - self._asker.calls) // _CALLS_PER_GAP

    def clarify(self, question: str) -> list[Clarification]:
        doubts = planning.clarify(self._asker, question)
        return self._local.clarify(question) if doubts is None else doubts

    def plan(self, question: Question, survey: Survey) -> Plan:
        return planning.plan(self._asker, question, survey, self._today) or self._local.plan(question, survey)

    def sub_query(self, text: str, question: Question) -> SubQuery:
        return self._local.sub_query(text, question)

    def condense(self, question: Question, sub_query: SubQuery, reading: Reading) -> list[Finding]:
        local = self._local.condense(question, sub_query, reading)
        if self._asker.calls >= self._allowance:  # only retries can use it up so early
            return local
        return condensing.condense(self._asker, question, sub_query, reading, local) or local

    def follow_up(self, sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
        return planning.follow_up(self._asker, sub_query, gap, findings) or self._local.follow_up(
            sub_query, gap, findings
        )

    def write(self, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft:
        draft = writing.write(self._asker, question, plan, findings, max_words)
        return draft or self._local.write(question, plan, findings, max_words)

    def chart(self, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        return charting.chart(self._asker, topic, survey, asked) or self._local.chart(topic, survey, asked)
