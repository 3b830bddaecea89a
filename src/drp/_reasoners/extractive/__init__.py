"""The default reasoner: it needs no language model, and says only what a source says."""

import sys
from collections.abc import Sequence

from drp._evidence.likeness import Likeness
from drp._evidence.relevance import Relevance
from drp._inference import Models
from drp._reasoners.extractive import charting, clarifying, condensing, following_up, foreign, planning, writing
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
from drp._text.language import ENGLISH, is_english, language_of


class ExtractiveReasoner:
    gaps_afforded = sys.maxsize

    def __init__(self, models: Models) -> None:
        self._relevance = Relevance(models)
        self._likeness = Likeness(models)

    @property
    def identity(self) -> str:
        return f"extractive, by {self._relevance.method}"

    def clarify(self, question: str) -> list[Clarification]:
        return foreign.clarify(question) if _is_foreign(question) else clarifying.clarify(question)

    def plan(self, question: Question, survey: Survey) -> Plan:
        return foreign.plan(question) if _is_foreign(question.text) else planning.plan(question, survey)

    def sub_query(self, text: str, question: Question) -> SubQuery:
        return SubQuery(text=text) if _is_foreign(question.text) else planning.sub_query(text, question)

    def follow_up(self, sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
        if _is_foreign(sub_query.wording):
            return foreign.follow_up(sub_query)
        return following_up.follow_up(sub_query, gap, findings)

    def condense(self, question: Question, sub_query: SubQuery, reading: Reading) -> list[Finding]:
        """The search has named the language of each hit that the English models cannot judge."""
        hits = reading.hits.hits
        found = foreign.condense(question, sub_query, reading, self._likeness)
        if not (english := [hit for hit in hits if not hit.language]):
            return found
        if sub_query.query and not is_english(sub_query.text):  # the query is in the sources' language
            question, sub_query = Question(text=sub_query.query), sub_query.but(text=sub_query.query)
        reading = reading.but(hits=reading.hits.but(hits=english))
        return [*condensing.condense(question, sub_query, reading, self._relevance), *found]

    def write(self, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft:
        draft = writing.write(question, plan, findings, max_words, self._relevance)
        # The synthesis finds its concepts by English grammar.
        is_readable = not any(_is_foreign(claim.text) for claim in draft.findings)
        return draft if is_readable else draft.but(claims=draft.findings, synthesis=[])

    def chart(self, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        return charting.chart(topic, survey, asked)


def _is_foreign(text: str) -> bool:
    return language_of(text) != ENGLISH
