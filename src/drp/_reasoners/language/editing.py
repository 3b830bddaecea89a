"""A language model as the second reader: it helps the gate, translates, and argues at the checkpoints."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from drp._evidence.judging import Case, Ruling
from drp._llm.model import tokens_in
from drp._reasoners.language import cleaning
from drp._reasoners.language.asking import Asker, Task, with_blocks
from drp._reasoners.language.planning import asked, sub_query
from drp._reasoners.language.replies import CoverageReview, PlanReview, ReportReview, Rulings, Verdict, Wordings
from drp._records import Draft, Finding, Opinion, Plan, Question, SubQuery

_SETTLE = Task("settle", "write", material=7000, reply=2800, stage="writing")
_REWRITE = Task("rewrite", "write", material=4000, reply=1800, stage="writing")
_TRANSLATE = Task("translate", "write", material=5000, reply=7000, stage="writing")
_REVIEW_PLAN = Task("review_plan", "plan", material=1800, reply=400)
_REVIEW_COVERAGE = Task("review_coverage", "plan", material=2200, reply=150)
_REVIEW_REPORT = Task("review_report", "plan", material=2500, reply=150, stage="writing")
_CASES_PER_CALL = 25
_QUOTES_REVIEWED = 4  # for each sub-query


class LanguageEditor:
    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    @property
    def identity(self) -> str:
        return self._asker.identity

    @property
    def failures(self) -> list[tuple[str, str]]:
        return self._asker.failures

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
        blocks, shown = _blocks(cases, with_reason=False), len(cases)

        def material(tokens: int) -> str:
            nonlocal shown
            shown = max(1, sum(total < tokens for total in accumulate(tokens_in(block) + 1 for block in blocks)))
            return "\n\n".join(blocks[:shown])

        def use(reply: Rulings) -> dict[int, Ruling]:
            return {each.number - 1: _ruling(each) for each in reply.rulings if 1 <= each.number <= shown}

        found = self._asker.ask(_SETTLE, material, Rulings, use)
        return (len(cases), {}) if found is None else (shown, found)

    def rewrite(self, cases: Sequence[Case]) -> dict[int, str]:
        return self._asker.ask(_REWRITE, with_blocks("Cases:", _blocks(cases, True)), Wordings, _by_place) or {}

    def translate(self, texts: Sequence[str], language: str) -> dict[int, str]:
        blocks = [f"{number}. {cleaning.inert(text)}" for number, text in enumerate(texts, 1)]
        return self._asker.ask(_TRANSLATE, with_blocks(f"Into: {language}", blocks), Wordings, _by_place) or {}

    def review_plan(self, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
        def use(reply: PlanReview) -> tuple[list[SubQuery], list[SubQuery]]:
            strays = [sub for n, sub in enumerate(plan.sub_queries, 1) if n in reply.beside_the_point]
            lacking = [sub for sub in map(sub_query, reply.missing[:1]) if sub.text and sub not in plan.sub_queries]
            return strays * (len(strays) < len(plan.sub_queries)), lacking

        parts = [f"{number}. {sub.text}" for number, sub in enumerate(plan.sub_queries, 1)]
        return self._asker.ask(_REVIEW_PLAN, with_blocks(asked(question), parts), PlanReview, use) or ([], [])

    def review_coverage(self, plan: Plan, findings: Mapping[str, Sequence[Finding]]) -> set[str]:
        def use(reply: CoverageReview) -> set[str]:
            return {sub.id for number, sub in enumerate(plan.sub_queries, 1) if number in reply.unanswered}

        blocks = [
            "\n".join([f"{number}. {sub.text}", *(_quoted(f.quote.text) for f in findings[sub.id][:_QUOTES_REVIEWED])])
            for number, sub in enumerate(plan.sub_queries, 1)
        ]
        return self._asker.ask(_REVIEW_COVERAGE, with_blocks("Sub-queries:", blocks), CoverageReview, use) or set()

    def review_report(self, question: Question, draft: Draft) -> Opinion:
        def use(reply: ReportReview) -> Opinion:
            scores = {"Scope Discipline": reply.scope, "Actionability for Caller": reply.usefulness}
            return Opinion(answers=reply.answers_the_question, scores={k: v for k, v in scores.items() if 1 <= v <= 5})

        texts = {claim.id: cleaning.inert(claim.text) for claim in draft.claims}
        parts = [("Summary", draft.summary), *((f"Section {n}", s.claims) for n, s in enumerate(draft.sections, 1))]
        blocks = [f"{name}: {' '.join(map(texts.__getitem__, claims))}" for name, claims in parts if claims]
        return self._asker.ask(_REVIEW_REPORT, with_blocks(asked(question), blocks), ReportReview, use) or Opinion()


def _ruling(verdict: Verdict) -> Ruling:
    aspects = ("cause", "scope", "hedge", "condition", "row")
    changed = [aspect for aspect in aspects if not getattr(verdict, f"keeps_{aspect}")]
    return Ruling(verdict.is_supported and not changed, changed, verdict.deciding_words)


def _quoted(text: str) -> str:
    return f"<quote>{cleaning.inert(text)}</quote>"


def _blocks(cases: Sequence[Case], with_reason: bool) -> list[str]:
    return [
        "\n".join([f"{n}. Sentence: {case.text}", *map(_quoted, case.quotes), *[f"Fault: {case.reason}"] * with_reason])
        for n, case in enumerate(cases, 1)
    ]


def _by_place(reply: Wordings) -> dict[int, str]:
    return {each.number - 1: text for each in reply.sentences if (text := cleaning.prose(each.text))}
