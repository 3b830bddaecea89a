"""The default reasoner: it needs no language model, and says only what a source says."""

from collections.abc import Callable, Sequence

from drp._models import Models
from drp._reasoners.extractive import charting, gathering, planning, selecting
from drp._records import (
    Chart,
    Clarification,
    Document,
    Draft,
    Finding,
    Gap,
    Inquiry,
    ParsedQuestion,
    Plan,
    Query,
    Question,
    Retrieved,
    SubQuery,
    Survey,
)


class ExtractiveReasoner:
    """The steps of research that need judgement, done by rule."""

    def __init__(self, models: Models, read: Callable[[str], Document]) -> None:
        """`read` gives a stored text by its digest."""
        self._models, self._read = models, read

    def clarify(self, question: str) -> list[Clarification]:
        return planning.clarify(question)

    def plan(self, question: ParsedQuestion, survey: Survey) -> Plan:
        return planning.plan(question, survey, self._models.embedder if survey.findings else None)

    def sub_query(self, text: str, question: Question) -> SubQuery:
        return planning.sub_query(text, question)

    def follow_up(self, sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
        return gathering.follow_up(sub_query, gap, findings)

    def condense(self, question: Question, sub_query: SubQuery, retrieved: Retrieved) -> list[Finding]:
        """Return the hits of a search as findings."""
        return planning.keep_to_earlier_subject(question, gathering.findings_in(sub_query, retrieved))

    def write(self, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft:
        choose = selecting.list_in_order if question.is_listing else selecting.select
        return choose(plan, findings, max_words, self._read)

    def chart(self, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        return charting.chart(topic, survey, asked, self._models)
