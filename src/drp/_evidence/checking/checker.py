"""Checks one claim against its sources. benchmarks/checking.py measures the errors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drp._errors import ModelUnavailableError
from drp._evidence.checking.entailment import Inference, infer
from drp._evidence.checking.facts import facts
from drp._evidence.checking.grounds import Grounds, Line, keys
from drp._evidence.checking.qualifiers import dropped_qualifiers
from drp._evidence.checking.roles import reversed_roles
from drp._evidence.checking.rules import Breach, hard_breach, is_same_point, with_figures_of
from drp._evidence.relevance import log_odds, probability
from drp._inference import Models
from drp._records import Check, Judgement, Quote
from drp._text.language import is_english
from drp._text.opposites import affirmations, reversals
from drp._text.words import flat, shortened, word_count, words

_PASSAGE_WORDS, _FACT_WORDS = 150, 70  # of a premise
_RERANKED_LINES = 8
_ROWS_TRIED = 2
_LONGEST_CLAIM = 150  # words; the model has to see the claim and its premise together
_ACROSS_ROWS = re.compile(
    r"\b(?:than|most|least|\w{3,}est|both|all|each|every|only|same|unlike|and|or|but|while|whereas|to \d|\w+ \w+s,)\b"
)


@dataclass(frozen=True)
class Reading:
    """A claim as the model reads it against the passage that bears on it."""

    claim: str  # with its figures spelt as the premise spells them
    lines: list[Line]  # the deciding one first
    premise: str
    inference: Inference

    @property
    def coverage(self) -> float:
        """The share of the claim's terms that the premise holds."""
        wanted = keys(self.claim)
        return len(wanted & keys(self.premise)) / max(1, len(wanted))


class Checker:
    def __init__(self, models: Models) -> None:
        self.models = models
        self.failure = ""  # why the model did not run, if it ever did not

    def read(self, claim: str, grounds: Grounds, size: int = _PASSAGE_WORDS) -> Reading:
        ranked = self._ranked(claim, grounds)
        readings = []
        for window in _windows(claim, grounds, ranked, size):
            premise = grounds.premise(window)
            respelt = with_figures_of(premise, claim)
            readings.append(Reading(respelt, window, premise, infer(self.models, [(premise, respelt)])[0]))
        return max(readings, key=lambda reading: reading.inference.entails)

    def _ranked(self, claim: str, grounds: Grounds) -> list[Line]:
        """Return the lines by shared terms, with the reranker's help in finding the one that the claim rewords."""
        ranked = [line for line in grounds.ranked(claim) if not _only_asks(claim, line, grounds)]
        if len(ranked) < 2:
            return ranked or grounds.lines
        if not (reranker := self.models.reranker):
            raise ModelUnavailableError(self.models.missing["reranker"])
        scores = reranker.logits([(claim, line.text) for line in ranked[:_RERANKED_LINES]])[:, -1]
        order = sorted(range(len(scores)), key=lambda n: 0.5 * n - scores[n])
        return [*(ranked[n] for n in order), *ranked[_RERANKED_LINES:]]


def _windows(claim: str, grounds: Grounds, ranked: list[Line], size: int) -> Iterator[list[Line]]:
    """Yield the premises to try. Given a whole table, the model takes a cell of any row for the one that is meant."""
    if ranked[0].sentence.form != "row" or _ACROSS_ROWS.search(claim):
        yield grounds.window(claim, ranked, size)
        return
    prose = [line for line in ranked if line.sentence.form != "row"]
    for row in [line for line in ranked if line.sentence.form == "row"][:_ROWS_TRIED]:
        yield grounds.window(claim, [row, *prose], size)


def _only_asks(claim: str, line: Line, grounds: Grounds) -> bool:
    """Return whether it is a question with the claim's words, which the model would take for an assertion."""
    if not (line.text.endswith("?") and is_same_point(claim, line.text)):
        return False
    return not any(reply.text.startswith(("Yes", "No")) for reply in grounds.lines[line.number + 1 : line.number + 2])
