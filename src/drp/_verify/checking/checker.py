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
from drp._verify.checking.entailment import Entailment, infer_entailment
from drp._verify.checking.facts import split_clauses, split_facts
from drp._verify.checking.premises import windows
from drp._verify.checking.qualifiers import dropped_qualifiers
from drp._verify.checking.roles import converse, reversed_roles
from drp._verify.checking.rules import Violation, hard_violation, with_figures_of
from drp._verify.relevance import log_odds, probability
from drp._verify.same_point import FOR_HARD_RULE, is_same_point

VERBATIM_REASON = "The source says this word for word."

# The model's entailment from which a claim is supported, and from which it is at least likely.
_SUPPORTED, _LIKELY = 0.9, 0.3
_CLAUSE_FAILS = 0.3  # for a clause of a claim that has passed as a whole; low, since the splitting is rough
# Log odds by which a claim has to beat its own opposite, and itself with cause and effect exchanged.
_OPPOSITE_MARGIN, _CONVERSE_MARGIN = 2.0, 0.0
_CONTRADICTED, _MAYBE_CONTRADICTED = 0.8, 0.5
_MOSTLY_COVERED, _HALF_COVERED = 0.65, 0.5  # share of a claim's terms that the premise holds
# The probability that a person would call a claim supported: verbatim; against a rule; and by the model's log odds.
_VERBATIM, _AGAINST_A_RULE, _CALIBRATION = 0.99, 0.2, (0.46, 0.33)

_PREMISE_WORDS, _CLAUSE_PREMISE_WORDS = 150, 70
_RERANKED_LINES = 8
_RANK_PENALTY = 0.5  # taken from the reranker's logit for each place that a line is behind by shared terms
_MOST_OPPOSITES = 2
_LONGEST_CLAIM = 150  # words; the model has to see the claim and its premise together


@dataclass(frozen=True)
class ModelReading:
    """The entailment model's answer on a claim, with the premise that it was given."""

    claim: str  # with its figures spelt as the premise spells them
    lines: list[SourceLine]  # the deciding one first
    premise: str
    entailment: Entailment

    def coverage(self, text: str) -> float:
        """Return the share of a text's terms that the premise holds."""
        wanted = match_keys(text)
        return len(wanted & match_keys(self.premise)) / max(1, len(wanted))


class Checker:
    """Decides whether a source supports a claim: by its words, then by the hard rules, then by the model."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self.failure = ""  # why the model did not run, if it ever did not

    def check(self, claim: str, cited_text: CitedText) -> Judgement:
        """Return the verdict on a claim. The checks run in this order and stop at the first verdict."""
        claim = flat(claim)
        if not words(claim):
            return _unchecked("The claim is empty.")
        if not cited_text.lines:
            return _unchecked("The source has no text to check against.")
        if quote := cited_text.verbatim(claim):
            return _judgement("supported", _VERBATIM, quote, VERBATIM_REASON)

        ranked = cited_text.ranked(claim)
        if not (is_english(claim) and is_english(" ".join(line.text for line in ranked[:3]))):
            return _unchecked("The checker reads only English, and this is not verbatim.")
        if all(_only_asks(claim, line, cited_text) for line in ranked):
            return _judgement("unsupported", _AGAINST_A_RULE, ranked[0].quote(), "The source only asks this.")
        if violation := hard_violation(claim, cited_text, ranked[0].text):
            return _judgement(violation.check, _AGAINST_A_RULE, ranked[0].quote(), violation.reason)

        facts = split_facts(claim)
        if max(map(word_count, facts)) > _LONGEST_CLAIM:
            return _unchecked(f"It has a sentence of more than {_LONGEST_CLAIM} words.")
        if word_count(claim) > _LONGEST_CLAIM:
            return _weakest([self.check(fact, cited_text) for fact in facts])
        try:
            return self._check_with_model(claim, facts, cited_text)
        except ModelUnavailableError as error:
            self.failure = str(error)
            return _unchecked(f"The check could not run: {error}.")

    def _check_with_model(self, claim: str, facts: list[str], cited_text: CitedText) -> Judgement:
        """Return the model's verdict, unless the claim has one of the faults that the model is known to miss."""
        reading = self.read(claim, cited_text)
        violation = _wording_violation(claim, reading)
        if not violation and reading.entailment.entails >= _SUPPORTED:
            violation = self._failing_clause(claim, cited_text) or self._fitting_opposite(reading)
        quote = _deciding_quote(claim, reading.lines)
        if violation:
            return _judgement(violation.check, _AGAINST_A_RULE, quote, violation.reason, reading.premise)
        check, reason = _model_verdict(reading, facts)
        chance = probability(_CALIBRATION, [1.0, log_odds(reading.entailment.entails)])
        return _judgement(check, chance, quote, reason, reading.premise)

    def read(self, claim: str, cited_text: CitedText, premise_words: int = _PREMISE_WORDS) -> ModelReading:
        """Return the model's answer for the premise that entails the claim most."""
        readings = []
        for window in windows(claim, cited_text, self._rerank(claim, cited_text), premise_words):
            premise = cited_text.premise(window)
            respelt = with_figures_of(premise, claim)
            [entailment] = infer_entailment(self.models, [(premise, respelt)])
            readings.append(ModelReading(respelt, window, premise, entailment))
        return max(readings, key=lambda reading: reading.entailment.entails)

    def _rerank(self, claim: str, cited_text: CitedText) -> list[SourceLine]:
        """Return the lines by shared terms, with the reranker's help in finding the one that the claim rewords."""
        ranked = [line for line in cited_text.ranked(claim) if not _only_asks(claim, line, cited_text)]
        if len(ranked) < 2:
            return ranked or cited_text.lines
        if not (reranker := self.models.reranker):
            raise ModelUnavailableError(self.models.missing["reranker"])
        scores = reranker.logits([(claim, line.text) for line in ranked[:_RERANKED_LINES]])[:, -1]
        order = sorted(range(len(scores)), key=lambda rank: _RANK_PENALTY * rank - scores[rank])
        return [ranked[rank] for rank in order] + ranked[_RERANKED_LINES:]

    def _failing_clause(self, claim: str, cited_text: CitedText) -> Violation | None:
        """Find a clause that fails alone. The model can pass a claim whose two halves have exchanged subjects."""
        clauses = split_clauses(claim)
        if len(clauses) > 1:
            for clause in clauses:
                if self.read(clause, cited_text, _CLAUSE_PREMISE_WORDS).entailment.entails < _CLAUSE_FAILS:
                    return Violation("partial", _only_in_part(clause))
        return None

    def _fitting_opposite(self, reading: ModelReading) -> Violation | None:
        """Find an opposite of the claim that the premise entails as well. The model can overlook one word."""
        opposites = list(islice(_opposites(reading), _MOST_OPPOSITES))
        entailments = infer_entailment(self.models, [(reading.premise, opposite) for opposite, _, _ in opposites])
        for (_, margin, change), entailment in zip(opposites, entailments, strict=True):
            if log_odds(reading.entailment.entails) - log_odds(entailment.entails) < margin:
                return Violation("partial", f"The source fits the claim just as well {change}.")
        return None


def _model_verdict(reading: ModelReading, facts: Sequence[str]) -> tuple[Check, str]:
    """Return the verdict and its reason for a claim that breaks no rule."""
    entailment, coverage = reading.entailment, reading.coverage(reading.claim)
    if entailment.entails >= _SUPPORTED:
        return "supported", "The source says this in other words."
    if entailment.entails >= _LIKELY:
        return "partial", "The source makes this likely, but does not clearly say all of it."
    if entailment.contradicts >= _CONTRADICTED and coverage >= _HALF_COVERED:
        return "contradicted", "The source says otherwise."
    least_covered = min(facts, key=reading.coverage)
    if reading.coverage(least_covered) < _MOSTLY_COVERED <= max(map(reading.coverage, facts)):
        return "partial", _only_in_part(least_covered)
    if coverage >= _MOSTLY_COVERED and entailment.contradicts < _MAYBE_CONTRADICTED:
        return "partial", "The source speaks of this, but the claim goes beyond what it says."
    return "unsupported", "The source does not say this; the quote is the nearest that it comes."


def _wording_violation(claim: str, reading: ModelReading) -> Violation | None:
    """Find reversed roles or a dropped qualifier, in a claim that is near enough to its premise to be a rewording."""
    if reading.entailment.entails < _LIKELY and reading.coverage(claim) < _MOSTLY_COVERED:
        return None
    sentences = [line.text for line in reading.lines]
    if violation := next(reversed_roles(claim, sentences[:3]), None):
        return violation
    if reading.entailment.contradicts >= _CONTRADICTED:  # a dropped qualifier would soften this to "partial"
        return None
    return next(dropped_qualifiers(claim, sentences[:2]), None)


def _opposites(reading: ModelReading) -> Iterator[tuple[str, float, str]]:
    """Yield (opposite, margin, what changed) for each negation or direction of the claim that the source lacks."""
    claim, premise = reading.claim, reading.premise
    is_contrast = " but " in claim  # "not A but B" says B with or without its negation
    if not (is_contrast or any(negates(premise, term) for term in negated_terms(claim))):
        for opposite in affirmations(claim):
            yield opposite, _OPPOSITE_MARGIN, "without its negation"
    if opposite := converse(claim, [line.text for line in reading.lines[:3]]):
        yield opposite, _CONVERSE_MARGIN, "with cause and effect the other way round"
    stated = directions(reading.lines[0].text)
    for word, other, opposite in reversals(claim):
        if directions(other) & stated and not directions(word) & stated:
            yield opposite, _OPPOSITE_MARGIN, f"with “{other}” in place of “{word}”"


def _only_in_part(lacking: str) -> str:
    return f"The source may bear out part of it, but not: “{shortened(lacking, 120)}”"


def _only_asks(claim: str, line: SourceLine, cited_text: CitedText) -> bool:
    """Return whether the line is an unanswered question in the claim's words. The model would take it for a fact."""
    if not (line.text.endswith("?") and is_same_point(claim, line.text, FOR_HARD_RULE)):
        return False
    next_line = cited_text.lines[line.number + 1 : line.number + 2]
    return not any(reply.text.startswith(("Yes", "No")) for reply in next_line)


def _deciding_quote(claim: str, window: Sequence[SourceLine]) -> Quote:
    """Return the best sentence, with its neighbours where the claim draws on them too."""
    first = last = window[0]
    missing = match_keys(claim) - first.match_keys
    for line in window[1:3]:
        is_neighbour = line.source == first.source and line.number in (first.number - 1, last.number + 1)
        if is_neighbour and missing & line.match_keys:
            first, last = (line, last) if line.number < first.number else (first, line)
            missing -= line.match_keys
    return first.quote(last)


def _weakest(judgements: list[Judgement]) -> Judgement:
    """Return the worst verdict on a claim's facts. Supported and unsupported ones together make it partial."""
    order = ["contradicted", "unsupported", "partial", "unchecked", "supported"]
    worst = min(judgements, key=lambda judgement: (order.index(judgement.check), judgement.probability or 0))
    is_mixed = worst.check == "unsupported" and any(judgement.check == "supported" for judgement in judgements)
    return worst.replace(check="partial") if is_mixed else worst


def _unchecked(reason: str) -> Judgement:
    return Judgement(check="unchecked", reason=reason)


def _judgement(check: Check, chance: float, quote: Quote, reason: str, premise: str = "") -> Judgement:
    return Judgement(
        check=check,
        probability=round(chance, 3),
        quote=quote.quote,
        source=quote.source,
        reason=reason,
        premise=premise,
    )
