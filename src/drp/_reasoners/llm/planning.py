"""Clarifying a question, planning it and reviewing the plan, by a language model."""

import datetime
import re
from typing import get_args

from drp._reasoners.llm.client import LLMClient, Task, UnusableError, with_blocks
from drp._reasoners.llm.replies import Clarifying, Planning, PlanPart, PlanReview
from drp._records import Clarification, Dimension, Plan, Question, SubQuery, Survey
from drp._settings import ScholarName
from drp._text import cleaning
from drp._text.lexicon import AUXILIARIES
from drp._text.words import counted, listed, shortened, words

_CLARIFY = Task("clarify", "plan", material=1500, reply=400)
_PLAN = Task("plan", "plan", material=2200, reply=1200)
_REVIEW = Task("review_plan", "plan", material=1800, reply=400)
MOST_PARTS = 5
_MOST_NOTES = 12  # that the planner is shown
_MOST_DIMENSIONS, _LONGEST_DIMENSION = 3, 5
_PLACES = ("web", "scholar", *get_args(ScholarName))


def clarify(llm_client: LLMClient, question: str) -> list[Clarification] | None:
    def use(reply: Clarifying) -> list[Clarification]:
        usable = []
        for doubt in reply.doubts:
            ask, assumed = cleaning.question(doubt.question), cleaning.heading(doubt.assumption)
            if ask and assumed:
                usable.append(Clarification(question=ask, assumption=shortened(assumed, 200)))
        return usable if reply.is_vague else []

    return llm_client.ask(_CLARIFY, with_blocks(f"Question: {question}", []), Clarifying, use)


def plan(llm_client: LLMClient, question: Question, survey: Survey, today: datetime.date) -> Plan | None:
    def use(reply: Planning) -> Plan:
        subs = list({sub.text: sub for sub in map(sub_query, reply.parts) if sub.text}.values())[:MOST_PARTS]
        if not subs:
            raise UnusableError("no part of it was a question")
        views = [label for label in map(cleaning.label, reply.perspectives) if label][:5]
        reason = f"{counted(len(subs), 'sub-query', 'sub-queries')} by a language model"
        return Plan(
            sub_queries=subs,
            title=_title(reply.title, question),
            proposition=shortened(cleaning.heading(reply.claim_in_doubt), 300),
            language=cleaning.label(reply.language),
            reasons=[reason + (f", from the perspectives of {listed(views)}" if views else "")],
        )

    quotes = [f"{finding.source.title}: {finding.quote.text}" for finding in survey.findings[:_MOST_NOTES]]
    blocks = [f"<note>{cleaning.inert(quote)}</note>" for quote in quotes]
    head = f"Today: {today}\n{question_block(question)}"
    if blocks:
        head += "\n\nThe user's notes hold, among other things:"
    return llm_client.ask(_PLAN, with_blocks(head, blocks), Planning, use)


def review(llm_client: LLMClient, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
    """Return the sub-queries that are beside the point, and those that the plan lacks."""

    def use(reply: PlanReview) -> tuple[list[SubQuery], list[SubQuery]]:
        strays = [sub for n, sub in enumerate(plan.sub_queries, 1) if n in reply.beside_the_point]
        lacking = [sub for sub in map(sub_query, reply.missing[:1]) if sub.text and sub not in plan.sub_queries]
        return (strays if len(strays) < len(plan.sub_queries) else []), lacking

    parts = [f"{number}. {sub.text}" for number, sub in enumerate(plan.sub_queries, 1)]
    return llm_client.ask(_REVIEW, with_blocks(question_block(question), parts), PlanReview, use) or ([], [])


def question_block(question: Question) -> str:
    lines = [f"Question: {question.text}", *(f"The user added: {answer}" for answer in question.answers)]
    return "\n".join([*lines, *(f"Assumed: {assumption}" for assumption in question.assumptions)])


def sub_query(part: PlanPart) -> SubQuery:
    """Return a part of a model's plan as a sub-query, whose text is empty if the part is no question."""
    names = [name for name in dict.fromkeys(map(cleaning.label, part.must_cover)) if _is_a_topic(name)]
    places = [place for place in map(str.lower, part.where) if place in _PLACES]
    if set(places) - {"web"}:
        places.append("scholar")
    return SubQuery(
        text=cleaning.question(part.question),
        query=shortened(cleaning.heading(part.search), 200),
        dimensions=[Dimension(name=name, cues=words(name)) for name in names[:_MOST_DIMENSIONS]],
        sources_needed=min(max(part.sources_needed, 1), 2),
        source_hints=places,
    )


def _is_a_topic(name: str) -> bool:
    """Return whether a name cannot state anything. A dimension that stays uncovered is named in the caveats."""
    parts = words(name)
    return 0 < len(parts) <= _LONGEST_DIMENSION and AUXILIARIES.isdisjoint(parts) and not re.search(r"\b\d", name)


def _title(proposed: str, question: Question) -> str:
    """Return the title if it is made of the question's own words, and else nothing. No gate checks a title."""
    title = cleaning.label(proposed)
    small = {"and", "of", "the", "in", "for"}
    is_own = {word.lower() for word in words(title)} <= small | {word.lower() for word in words(question.in_full)}
    return title if is_own else ""
