"""The default reasoner: it needs no language model, and says only what a source says."""

import sys
from collections.abc import Sequence

from drp._evidence.relevance import Relevance
from drp._inference import Models
from drp._reasoners.extractive import clarifying, condensing, following_up, planning, writing
from drp._records import Draft, Finding, Plan, Question, Reading, SubQuery
from drp._text.language import is_english


class ExtractiveReasoner:
    gaps_afforded = sys.maxsize
    clarify = staticmethod(clarifying.clarify)
    plan = staticmethod(planning.plan)
    sub_query = staticmethod(planning.sub_query)
    follow_up = staticmethod(following_up.follow_up)

    def __init__(self, models: Models) -> None:
        self._relevance = Relevance(models)

    @property
    def identity(self) -> str:
        return f"extractive, by {self._relevance.method}"

    def condense(self, question: Question, sub_query: SubQuery, reading: Reading) -> list[Finding]:
        if sub_query.query and not is_english(sub_query.text):  # the query is in the sources' language
            question, sub_query = Question(text=sub_query.query), sub_query.but(text=sub_query.query)
        return condensing.condense(question, sub_query, reading, self._relevance)

    def write(self, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft:
        return writing.write(question, plan, findings, max_words, self._relevance)
