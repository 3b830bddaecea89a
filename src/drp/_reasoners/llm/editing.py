"""A language model in every step after the plan: research, writing, judging and translating."""

from collections.abc import Sequence
from itertools import accumulate

from drp._llm.model import tokens_in
from drp._reasoners import EditorReview, RefusedSentence, ResearchState, ResearchStep, ShownPassage
from drp._reasoners.llm import writing
from drp._reasoners.llm.client import LLMClient, Task, with_blocks
from drp._reasoners.llm.planning import asked, sub_query
from drp._reasoners.llm.replies import PlanReview, Rulings, Translations, Verdict
from drp._records import Plan, Question, SubQuery
from drp._text import cleaning
from drp._verify.judging import Case, Ruling

_SETTLE = Task("settle", "write", material=9000, reply=4000, stage="writing")
_TRANSLATE = Task("translate", "write", material=5000, reply=7000, stage="writing")
_REVIEW_PLAN = Task("review_plan", "plan", material=1800, reply=400)
_CASES_PER_CALL = 40


class LLMEditor:
    def __init__(self, llm_client: LLMClient) -> None:
        self._llm_client = llm_client

    @property
    def identity(self) -> str:
        return self._llm_client.identity

    @property
    def failures(self) -> list[tuple[str, str]]:
        return self._llm_client.failures

    def judge(self, cases: Sequence[Case]) -> dict[int, Ruling]:
        """Return the rulings by each case's place. Cases that did not fit one call go into the next."""
        rulings: dict[int, Ruling] = {}
        first = 0
        while first < len(cases):
            shown, found = self._rulings(cases[first : first + _CASES_PER_CALL])
            rulings |= {first + number: ruling for number, ruling in found.items()}
            first += shown
        return rulings

    def _rulings(self, cases: Sequence[Case]) -> tuple[int, dict[int, Ruling]]:
        """Return how many of the cases one call dealt with, and its rulings."""
        blocks, shown = _blocks(cases), len(cases)

        def material(tokens: int) -> str:
            nonlocal shown
            shown = max(1, sum(total < tokens for total in accumulate(tokens_in(block) + 1 for block in blocks)))
            return "\n\n".join(blocks[:shown])

        def use(reply: Rulings) -> dict[int, Ruling]:
            return {each.number - 1: _ruling(each) for each in reply.rulings if 1 <= each.number <= shown}

        found = self._llm_client.ask(_SETTLE, material, Rulings, use)
        return (len(cases), {}) if found is None else (shown, found)

    def research(self, state: ResearchState, passages: Sequence[ShownPassage]) -> ResearchStep | None:
        return writing.research(self._llm_client, state, passages)

    def write(
        self, question: Question, passages: Sequence[ShownPassage], lacking: Sequence[str], max_words: int
    ) -> str:
        return writing.write(self._llm_client, question, passages, lacking, max_words)

    def repair(self, refusals: Sequence[RefusedSentence]) -> dict[int, str]:
        return writing.repair(self._llm_client, refusals)

    def review(self, question: Question, report: str) -> EditorReview:
        return writing.review(self._llm_client, question, report)

    def translate(self, texts: Sequence[str], language: str) -> dict[int, str]:
        blocks = [f"{number}. {cleaning.inert(text)}" for number, text in enumerate(texts, 1)]
        return self._llm_client.ask(_TRANSLATE, with_blocks(f"Into: {language}", blocks), Translations, _by_place) or {}

    def review_plan(self, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
        def use(reply: PlanReview) -> tuple[list[SubQuery], list[SubQuery]]:
            strays = [sub for n, sub in enumerate(plan.sub_queries, 1) if n in reply.beside_the_point]
            lacking = [sub for sub in map(sub_query, reply.missing[:1]) if sub.text and sub not in plan.sub_queries]
            return (strays if len(strays) < len(plan.sub_queries) else []), lacking

        parts = [f"{number}. {sub.text}" for number, sub in enumerate(plan.sub_queries, 1)]
        return self._llm_client.ask(_REVIEW_PLAN, with_blocks(asked(question), parts), PlanReview, use) or ([], [])


def _ruling(verdict: Verdict) -> Ruling:
    aspects = ("cause", "scope", "hedge", "condition", "row")
    changed = [aspect for aspect in aspects if not getattr(verdict, f"keeps_{aspect}")]
    return Ruling(verdict.is_supported and not changed, changed, verdict.deciding_words)


def _blocks(cases: Sequence[Case]) -> list[str]:
    """A quote that several sentences cite is given once."""
    blocks, first_use = [], dict[str, int]()
    for number, case in enumerate(cases, 1):
        quotes = []
        for quote in case.quotes:
            is_new = first_use.setdefault(quote, number) == number
            quotes.append(f"<quote>{cleaning.inert(quote)}</quote>" if is_new else f"Quote: as for {first_use[quote]}")
        blocks.append("\n".join([f"{number}. Sentence: {cleaning.inert(case.text)}", *quotes]))
    return blocks


def _by_place(reply: Translations) -> dict[int, str]:
    return {each.number - 1: text for each in reply.sentences if (text := cleaning.prose(each.text))}
