"""Who proposes the plan and the draft. The layers decide what becomes of them, whoever that is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from drp._pipeline.context import Audience, RunContext
from drp._pipeline.evidence import Evidence
from drp._records import (
    Caveat,
    Chart,
    Clarification,
    Draft,
    Inquiry,
    Opinion,
    ParsedQuestion,
    Plan,
    Question,
    SubQuery,
    Survey,
)
from drp._verify.judging import Judge


@dataclass(frozen=True)
class ProposedDraft:
    """A draft that has yet to pass the gate."""

    draft: Draft
    opinion: Opinion = field(default_factory=Opinion)  # of a last review
    caveats: Sequence[Caveat] = ()


class Researcher:
    """The keyless researcher, which only selects and arranges passages.

    A language model (`ModelResearcher`) and an agent (`AgentResearcher`) each replace some of its steps.
    """

    judge: Judge | None = None  # gives a second opinion on reworded statements
    identity: str | None = None  # of the judge, for the journal
    always_reads_earlier_question = False  # of a follow-up, even if this one stands alone

    def clarify(self, run: RunContext, question: str) -> list[Clarification]:
        """Return what to ask the user about a vague question, and nothing for a detailed one."""
        return run.extractive_step(
            "clarify", question, question, list[Clarification], lambda: run.extractive.clarify(question)
        )

    def wants_survey(self, run: RunContext, question: ParsedQuestion) -> bool:
        """Return whether to search the vault before planning. Only themes come of it, and they stay on the machine."""
        return question.is_open

    def plan(self, run: RunContext, question: ParsedQuestion, survey: Survey) -> Plan:
        inputs = [question, survey.findings]
        return run.extractive_step("plan", question.text, inputs, Plan, lambda: run.extractive.plan(question, survey))

    def review_plan(self, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
        """Return the sub-queries that are beside the point, and those that the plan lacks."""
        return [], []

    def with_sources_needed(self, run: RunContext, question: ParsedQuestion, plan: Plan) -> Plan:
        """Ask for two sources on an open question, so that one page or clipping does not end the search."""
        if run.sources.is_vault_only or not question.is_open:
            return plan
        subs = [sub.replace(sources_needed=2) if sub.is_whole else sub for sub in plan.sub_queries]
        return plan.replace(sub_queries=subs)

    def given_words(self, question: Question, plan: Plan) -> str:
        """Return the text whose names a draft may use without a source for them."""
        return "\n".join([question.in_full, *(sub.text for sub in plan.sub_queries)])

    def explore(self, run: RunContext, evidence: Evidence, audience: Audience) -> None:
        """Choose the evidence among what has been found. Here the local ranking stands."""

    def write(self, run: RunContext, evidence: Evidence, render: Callable[[Draft], str]) -> ProposedDraft | None:
        """Return a draft, or None if there is nothing to say. `render` shows a draft as its reader would see it."""
        if not evidence.answered:
            return None
        return ProposedDraft(self.extract(run, evidence))

    def extract(self, run: RunContext, evidence: Evidence) -> Draft:
        """Return a draft made of excerpts."""
        max_words = run.request.max_words
        inputs = evidence.question, evidence.plan, evidence.for_writer(max_words), max_words
        about = evidence.question.text
        return run.extractive_step("write", about, list(inputs), Draft, lambda: run.extractive.write(*inputs))

    def translate(self, evidence: Evidence, draft: Draft) -> tuple[Draft, list[Caveat]]:
        """Put a checked draft into the question's language. An excerpt stays as it is."""
        return draft, []

    def chart(self, run: RunContext, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        """Return the concepts of a map and the questions that it leaves; at first, only the opening questions."""
        inputs = [topic, survey.findings, survey.linked, [(inquiry.question, inquiry.answered) for inquiry in asked]]
        return run.extractive_step("chart", topic, inputs, Chart, lambda: run.extractive.chart(topic, survey, asked))

    @property
    def failures(self) -> Sequence[tuple[str, str]]:
        """The steps that had to do without their language model, each with the reason."""
        return []
