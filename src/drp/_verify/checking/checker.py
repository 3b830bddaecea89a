"""Checks one claim against its sources. benchmarks/checking.py measures the errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from drp._errors import ModelUnavailableError
from drp._models import Models
from drp._records import Check, Judgement, Quote
from drp._text.language import is_english
from drp._text.opposites import affirmations, directions, negated_terms, negates, reversals
from drp._text.words import flat, shortened, word_count, words
from drp._verify.checking.cited_text import CitedText, SourceLine, match_keys
from drp._verify.checking.entailment import Entailment, infer
from drp._verify.checking.facts import split_clauses, split_facts
from drp._verify.checking.premises import windows
from drp._verify.checking.qualifiers import dropped_qualifiers
from drp._verify.checking.roles import converse, reversed_roles
from drp._verify.checking.rules import Violation, hard_violation, is_same_point, with_figures_of
from drp._verify.relevance import log_odds, probability

# The model's entailment from which a claim is supported, and from which it is at least likely.
SUPPORTED, _LIKELY = 0.9, 0.3
_PART_FAILS = 0.3  # a part of a claim that has passed as a whole; the splitting is rough
# Log odds by which a claim has to beat its own opposite, and itself with cause and effect exchanged.
_OPPOSITE_MARGIN, _CONVERSE_MARGIN = 2.0, 0.0
_CONTRADICTED = 0.8
_MOSTLY_COVERED = 0.65  # share of a claim's terms
# The probability that a person would call a claim supported: verbatim; against a rule; and by the model's log odds.
_VERBATIM, _AGAINST_A_RULE, _CALIBRATION = 0.99, 0.2, (0.46, 0.33)

_PASSAGE_WORDS, _PART_WORDS = 150, 70  # of a premise
_RERANKED_LINES = 8
_MOST_OPPOSITES = 2
_LONGEST_CLAIM = 150  # words; the model has to see the claim and its premise together


@dataclass(frozen=True)
class ModelReading:
    """A claim as the model reads it against the passage that bears on it."""

    claim: str  # with its figures spelt as the premise spells them
    lines: list[SourceLine]  # the deciding one first
    premise: str
    entailment: Entailment

    def coverage(self, text: str) -> float:
        """Return the share of a text's terms that the premise holds."""
        wanted = match_keys(text)
        return len(wanted & match_keys(self.premise)) / max(1, len(wanted))


class Checker:
    def __init__(self, models: Models) -> None:
        self.models = models
        self.failure = ""  # why the model did not run, if it ever did not

    def check(self, claim: str, cited_text: CitedText) -> Judgement:
        claim = flat(claim)
        if not words(claim):
            return Judgement(check="unchecked", reason="The claim is empty.")
        if not cited_text.lines:
            return Judgement(check="unchecked", reason="The source has no text to check against.")
        if quote := cited_text.verbatim(claim):
            return _judgement("supported", _VERBATIM, quote, "The source says this word for word.")
        ranked = cited_text.ranked(claim)
        if not (is_english(claim) and is_english(" ".join(line.text for line in ranked[:3]))):
            return Judgement(check="unchecked", reason="The checker reads only English, and this is not verbatim.")
        if all(_only_asks(claim, line, cited_text) for line in ranked):
            return _judgement("unsupported", _AGAINST_A_RULE, ranked[0].quote(), "The source only asks this.")
        if violation := hard_violation(claim, cited_text, ranked[0].text):
            return _judgement(violation.check, _AGAINST_A_RULE, ranked[0].quote(), violation.reason)
        try:
            return self._by_entailment(claim, cited_text)
        except ModelUnavailableError as error:
            self.failure = str(error)
            return Judgement(check="unchecked", reason=f"The check could not run: {error}.")

    def _by_entailment(self, claim: str, cited_text: CitedText) -> Judgement:
        parts = split_facts(claim)
        if max(map(word_count, parts)) > _LONGEST_CLAIM:
            return Judgement(check="unchecked", reason=f"It has a sentence of more than {_LONGEST_CLAIM} words.")
        if word_count(claim) > _LONGEST_CLAIM:
            return _weakest([self.check(part, cited_text) for part in parts])
        reading = self.read(claim, cited_text)
        quote = _deciding_quote(claim, reading.lines)
        chance = probability(_CALIBRATION, [1.0, log_odds(reading.entailment.entails)])
        # Where the model refuses anyway, a slip gives the better reason, but must not soften a contradiction.
        is_refuted = reading.entailment.contradicts >= _CONTRADICTED
        slips = (each for each in _slips(claim, reading) if each.check == "contradicted" or not is_refuted)
        is_near = reading.entailment.entails >= _LIKELY or reading.coverage(claim) >= _MOSTLY_COVERED
        violation = next(slips, None) if is_near else None
        if reading.entailment.entails >= SUPPORTED:
            violation = violation or self._failing_part(claim, cited_text) or self._fits_opposite(reading)
        if violation:
            judgement = _judgement(violation.check, _AGAINST_A_RULE, quote, violation.reason)
        else:
            check, reason = _verdict(reading, parts)
            judgement = _judgement(check, chance, quote, reason)
        return judgement.replace(premise=reading.premise)

    def _failing_part(self, claim: str, cited_text: CitedText) -> Violation | None:
        """Read with a whole passage, the model can pass a claim whose two halves have changed subjects."""
        for part in parts if len(parts := split_clauses(claim)) > 1 else []:
            if self.read(part, cited_text, _PART_WORDS).entailment.entails < _PART_FAILS:
                return Violation("part", "partial", _only_in_part(part))
        return None

    def _fits_opposite(self, reading: ModelReading) -> Violation | None:
        """The model can overlook one word, and then entails a claim and its opposite alike."""
        opposites = list(islice(_opposites(reading), _MOST_OPPOSITES))
        entailments = infer(self.models, [(reading.premise, opposite) for opposite, _, _ in opposites])
        for (_, margin, change), entailment in zip(opposites, entailments, strict=True):
            if log_odds(reading.entailment.entails) - log_odds(entailment.entails) < margin:
                return Violation("opposite", "partial", f"The source fits the claim just as well {change}.")
        return None

    def read(self, claim: str, cited_text: CitedText, size: int = _PASSAGE_WORDS) -> ModelReading:
        ranked = self._ranked(claim, cited_text)
        readings = []
        for window in windows(claim, cited_text, ranked, size):
            premise = cited_text.premise(window)
            respelt = with_figures_of(premise, claim)
            readings.append(ModelReading(respelt, window, premise, infer(self.models, [(premise, respelt)])[0]))
        return max(readings, key=lambda reading: reading.entailment.entails)

    def _ranked(self, claim: str, cited_text: CitedText) -> list[SourceLine]:
        """Return the lines by shared terms, with the reranker's help in finding the one that the claim rewords."""
        ranked = [line for line in cited_text.ranked(claim) if not _only_asks(claim, line, cited_text)]
        if len(ranked) < 2:
            return ranked or cited_text.lines
        if not (reranker := self.models.reranker):
            raise ModelUnavailableError(self.models.missing["reranker"])
        scores = reranker.logits([(claim, line.text) for line in ranked[:_RERANKED_LINES]])[:, -1]
        order = sorted(range(len(scores)), key=lambda n: 0.5 * n - scores[n])
        return [*(ranked[n] for n in order), *ranked[_RERANKED_LINES:]]


def _slips(claim: str, reading: ModelReading) -> Iterator[Violation]:
    sentences = [line.text for line in reading.lines]
    yield from reversed_roles(claim, sentences[:3])
    yield from dropped_qualifiers(claim, sentences[:2])


def _opposites(reading: ModelReading) -> Iterator[tuple[str, float, str]]:
    """Yield the claim with each negation or direction changed that is not the source's own; its margin; the change."""
    claim, premise = reading.claim, reading.premise
    is_contrast = " but " in claim  # "not A but B" says B with or without its negation
    if not (is_contrast or any(negates(premise, term) for term in negated_terms(claim))):
        yield from ((opposite, _OPPOSITE_MARGIN, "without its negation") for opposite in affirmations(claim))
    if turned := converse(claim, [line.text for line in reading.lines[:3]]):
        yield turned, _CONVERSE_MARGIN, "with cause and effect the other way round"
    for word, other, opposite in reversals(claim):
        stated = directions(reading.lines[0].text)
        if directions(other) & stated and not directions(word) & stated:
            yield opposite, _OPPOSITE_MARGIN, f"with “{other}” in place of “{word}”"


def _verdict(reading: ModelReading, parts: Sequence[str]) -> tuple[Check, str]:
    entailment = reading.entailment
    if entailment.entails >= SUPPORTED:
        return "supported", "The source says this in other words."
    if entailment.entails >= _LIKELY:
        return "partial", "The source makes this likely, but does not clearly say all of it."
    if entailment.contradicts >= _CONTRADICTED and reading.coverage(reading.claim) >= 0.5:
        return "contradicted", "The source says otherwise."
    least, most = min(parts, key=reading.coverage), max(parts, key=reading.coverage)
    if reading.coverage(least) < _MOSTLY_COVERED <= reading.coverage(most):
        return "partial", _only_in_part(least)
    if reading.coverage(reading.claim) >= _MOSTLY_COVERED and entailment.contradicts < 0.5:
        return "partial", "The source speaks of this, but the claim goes beyond what it says."
    return "unsupported", "The source does not say this; the quote is the nearest that it comes."


def _only_in_part(lacking: str) -> str:
    return f"The source may bear out part of it, but not: “{shortened(lacking, 120)}”"


def _only_asks(claim: str, line: SourceLine, cited_text: CitedText) -> bool:
    """Return whether it is a question with the claim's words, which the model would take for an assertion."""
    if not (line.text.endswith("?") and is_same_point(claim, line.text)):
        return False
    return not any(
        reply.text.startswith(("Yes", "No")) for reply in cited_text.lines[line.number + 1 : line.number + 2]
    )


def _deciding_quote(claim: str, window: Sequence[SourceLine]) -> Quote:
    """The best sentence, with its neighbours where the claim draws on them too."""
    first = last = window[0]
    missing = match_keys(claim) - first.match_keys
    for line in window[1:3]:
        if (
            line.source == first.source
            and line.number in (first.number - 1, last.number + 1)
            and missing & line.match_keys
        ):
            first, last = (line, last) if line.number < first.number else (first, line)
            missing -= line.match_keys
    return first.quote(last)


def _weakest(judgements: list[Judgement]) -> Judgement:
    order = ["contradicted", "unsupported", "partial", "unchecked", "supported"]
    worst = min(judgements, key=lambda judgement: (order.index(judgement.check), judgement.probability or 0))
    is_mixed = worst.check == "unsupported" and any(judgement.check == "supported" for judgement in judgements)
    return worst.replace(check="partial") if is_mixed else worst


def _judgement(check: Check, chance: float, quote: Quote, reason: str) -> Judgement:
    return Judgement(check=check, probability=round(chance, 3), quote=quote.quote, source=quote.source, reason=reason)
