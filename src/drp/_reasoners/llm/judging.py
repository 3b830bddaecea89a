"""A language model as the second judge of reworded statements."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from drp._llm.model import tokens_in
from drp._reasoners.llm.client import LLMClient, Task
from drp._reasoners.llm.replies import CaseRuling, Rulings
from drp._text import cleaning
from drp._verify.judging import Case, Ruling

_SETTLE = Task("settle", "write", material=9000, reply=4000, stage="writing")
_CASES_PER_CALL = 40


class LLMJudge:
    def __init__(self, llm_client: LLMClient) -> None:
        self._llm_client = llm_client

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
            totals = list(accumulate(tokens_in(block) + 1 for block in blocks))
            shown = max(1, bisect_left(totals, tokens))
            return "\n\n".join(blocks[:shown])

        def use(reply: Rulings) -> dict[int, Ruling]:
            return {case.number - 1: _ruling(case) for case in reply.rulings if 1 <= case.number <= shown}

        found = self._llm_client.ask(_SETTLE, material, Rulings, use)
        return (len(cases), {}) if found is None else (shown, found)


def _ruling(verdict: CaseRuling) -> Ruling:
    aspects = ("cause", "scope", "hedge", "condition", "row")
    changed = [aspect for aspect in aspects if not getattr(verdict, f"keeps_{aspect}")]
    return Ruling(verdict.is_supported and not changed, changed, verdict.deciding_words)


def _blocks(cases: Sequence[Case]) -> list[str]:
    """Return the text of each case. A quote that several sentences cite is given once."""
    blocks, first_use = [], dict[str, int]()
    for number, case in enumerate(cases, 1):
        quotes = []
        for quote in case.quotes:
            is_new = first_use.setdefault(quote, number) == number
            quotes.append(f"<quote>{cleaning.inert(quote)}</quote>" if is_new else f"Quote: as for {first_use[quote]}")
        blocks.append("\n".join([f"{number}. Sentence: {cleaning.inert(case.text)}", *quotes]))
    return blocks
