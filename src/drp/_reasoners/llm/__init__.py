"""The language-model planner. A step that has no model, or whose model fails, is the extractive reasoner's."""

import datetime
from collections.abc import Sequence

from drp._reasoners import Reasoner
from drp._reasoners.llm import charting, planning
from drp._reasoners.llm.client import LLMClient
from drp._records import (
    Chart,
    Clarification,
    Inquiry,
    Plan,
    Question,
    SubQuery,
    Survey,
)


class LLMPlanner:
    identity = None  # each call to a model is a step of its own, keyed by its very prompt

    def __init__(self, llm_client: LLMClient, local: Reasoner, today: datetime.date) -> None:
        self._llm_client, self._local, self._today = llm_client, local, today

    def clarify(self, question: str) -> list[Clarification]:
        doubts = planning.clarify(self._llm_client, question)
        return self._local.clarify(question) if doubts is None else doubts

    def plan(self, question: Question, survey: Survey) -> Plan:
        return planning.plan(self._llm_client, question, survey, self._today) or self._local.plan(question, survey)

    def sub_query(self, text: str, question: Question) -> SubQuery:
        return self._local.sub_query(text, question)

    def chart(self, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        return charting.chart(self._llm_client, topic, survey, asked) or self._local.chart(topic, survey, asked)
