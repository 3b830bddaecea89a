"""A language model as a second judge of reworded claims. It may veto any pass, and lift what is only `partial`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from drp._models import Models
from drp._records import Judgement
from drp._text.words import flat, listed, shortened, word_count
from drp._verify.checking import Checker, CitedText
from drp._verify.checking.cited_text import normalise

_OPEN_TO_RULING = ("supported", "partial", "unchecked")
_FEWEST_DECIDING_WORDS = 3  # that the judge has to quote from the premise, to lift a verdict


@dataclass(frozen=True)
class Case:
    """A claim that is put to the judge, with the text that it cites."""

    text: str
    quotes: list[str]


@dataclass(frozen=True)
class Ruling:
    """The judge's answer on a case."""

    is_supported: bool
    changed: list[str]  # what the claim does not keep: cause, scope, hedge, condition or row
    deciding_words: str


class Judge(Protocol):
    def judge(self, cases: Sequence[Case]) -> dict[int, Ruling]:
        """Return the rulings, each by its case's place in the list."""


class JudgedChecker(Checker):
    """A checker whose every verdict on a rewording goes before the judge."""

    def __init__(self, models: Models, judge: Judge) -> None:
        super().__init__(models)
        self._judge = judge

    def check(self, claim: str, cited_text: CitedText) -> Judgement:
        return apply_rulings([(claim, super().check(claim, cited_text))], self._judge)[0]


def apply_rulings(checked: Sequence[tuple[str, Judgement]], judge: Judge) -> list[Judgement]:
    """Return the judgement of each claim after the judge has ruled. A claim that broke a hard rule is not put to it."""
    judgements = [judgement for _, judgement in checked]
    asked = [n for n, judgement in enumerate(judgements) if judgement.premise and judgement.check in _OPEN_TO_RULING]
    rulings = judge.judge([Case(checked[n][0], [judgements[n].premise]) for n in asked]) if asked else {}
    for place, ruling in rulings.items():
        judgements[asked[place]] = _apply_ruling(judgements[asked[place]], ruling)
    return judgements


def _apply_ruling(judgement: Judgement, ruling: Ruling) -> Judgement:
    words = flat(ruling.deciding_words)
    is_quoted = word_count(words) >= _FEWEST_DECIDING_WORDS and normalise(words) in normalise(judgement.premise)
    evidence = f" The deciding words: “{shortened(words, 200)}”" if is_quoted else ""
    if judgement.check != "partial" and not ruling.is_supported:
        fault = f"changes the source's {listed(ruling.changed)}" if ruling.changed else "says more than the source"
        reason = f"The language model judged that the claim {fault}.{evidence}"
        return judgement.replace(check="partial", probability=None, reason=reason, is_judged=True)
    if judgement.check == "partial" and ruling.is_supported and is_quoted:
        reason = f"The local checker was unsure, and the language model judged it supported.{evidence}"
        return judgement.replace(check="supported", probability=None, reason=reason, is_judged=True)
    return judgement
