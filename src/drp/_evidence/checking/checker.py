"""Checks one claim against its sources. benchmarks/checking.py fits the weights and measures the errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drp._errors import ModelUnavailableError
from drp._evidence.checking.distortions import distortion
from drp._evidence.checking.entailment import Inference, infer
from drp._evidence.checking.facts import facts
from drp._evidence.checking.grounds import Grounds, Line, keys
from drp._evidence.checking.rules import hard_breach, is_same_point, with_figures_of
from drp._evidence.relevance import log_odds, probability
from drp._inference import Models
from drp._records import Check, Judgement, Quote
from drp._text.language import is_english
from drp._text.opposites import affirmations, directions, is_negated, negated_terms, negates, reversals
from drp._text.words import flat, shortened, word_count, words

# Weights of a constant and of `Weighed.features`, for reports in which three claims in five are supported.
_WEIGHTS = (0.2, 0.25, 0.17, 0.19)
_VERBATIM = 0.99
# How often people call a claim supported although a rule or the model's own answer speaks against it.
_OVERRULED = {"unsupported": 0.25, "partial": 0.25, "contradicted": 0.1}

_LEAST_ENTAILMENT = 0.004  # below this, no overlap of words makes up for it
_WINDOW_WORDS, _FACT_WINDOW_WORDS, _CLOSE_WINDOW_WORDS = 120, 70, 40
_RERANKED_LINES = 8
_MOST_OPPOSITES = 3
_LONGEST_CLAIM = 150  # words; the model has to see the claim and its window together


@dataclass(frozen=True)
class Weighed:
    """A claim as the model reads it against the best window of its sources."""

    claim: str  # with its figures spelt as the window spells them
    window: list[Line]
    premise: str
    inference: Inference
    coverage: float  # the share of the claim's terms in the window
    relevance: float  # the reranker's score of the window for the claim

    @property
    def features(self) -> tuple[float, ...]:
        return 1.0, log_odds(self.inference.entails), self.coverage, self.relevance

    @property
    def probability(self) -> float:
        return probability(_WEIGHTS, self.features)

    @property
    def is_contradicted(self) -> bool:
        return self.inference.contradicts >= 0.5

    @property
    def is_supported(self) -> bool:
        return self.probability >= 0.5 and self.inference.entails >= _LEAST_ENTAILMENT and not self.is_contradicted


class Checker:
    def __init__(self, models: Models) -> None:
        self.models = models
        self.failure = ""  # why the model did not run, if it ever did not

    def check(self, claim: str, grounds: Grounds) -> Judgement:
        claim = flat(claim)
        if not words(claim):
            return Judgement(check="unchecked", reason="The claim is empty.")
        if not grounds.lines:
            return Judgement(check="unchecked", reason="The source has no text to check against.")
        if quote := grounds.verbatim(claim):
            return _judgement("supported", _VERBATIM, quote, "The source says this word for word.")
        ranked = grounds.ranked(claim)
        if not (is_english(claim) and is_english(" ".join(line.text for line in ranked[:3]))):
            return Judgement(check="unchecked", reason="The checker reads only English, and this is not verbatim.")
        if all(_only_asks(claim, line, grounds) for line in ranked):
            return _judgement("unsupported", _OVERRULED["unsupported"], ranked[0].quote(), "The source only asks this.")
        nearest = [line.text for line in ranked[:4]]
        if breach := hard_breach(claim, grounds.text, nearest[0]) or distortion(claim, nearest):
            return _judgement(breach.check, _OVERRULED[breach.check], ranked[0].quote(), breach.reason)
        try:
            return self._by_entailment(claim, grounds)
        except ModelUnavailableError as error:
            self.failure = str(error)
            return Judgement(check="unchecked", reason=f"The check could not run: {error}.")

    def weigh(self, claim: str, grounds: Grounds, size: int = _WINDOW_WORDS) -> Weighed:
        window = grounds.window(claim, self._ranked(claim, grounds, size) or grounds.lines, size)
        premise = grounds.premise(window)
        claim = with_figures_of(premise, claim)
        wanted = keys(claim)
        [inference] = infer(self.models, [(premise, claim)])
        return Weighed(
            claim,
            window,
            premise,
            inference,
            len(wanted & keys(premise)) / max(1, len(wanted)),
            self._rerank(claim, [premise])[0],
        )

    def _ranked(self, claim: str, grounds: Grounds, size: int) -> list[Line]:
        """In a source that does not fit the window, the reranker finds the sentence that a claim rewords."""
        ranked = [line for line in grounds.ranked(claim) if not _only_asks(claim, line, grounds)]
        if word_count(grounds.text) <= size:
            return ranked
        scores = self._rerank(claim, [line.text for line in ranked[:_RERANKED_LINES]])
        order = sorted(range(len(scores)), key=lambda n: 0.5 * n - scores[n])
        return [*(ranked[n] for n in order), *ranked[_RERANKED_LINES:]]

    def _rerank(self, claim: str, texts: list[str]) -> list[float]:
        if not (reranker := self.models.reranker):
            raise ModelUnavailableError(self.models.missing["reranker"])
        return list(map(float, reranker.logits([(claim, text) for text in texts])[:, -1]))

    def _by_entailment(self, claim: str, grounds: Grounds) -> Judgement:
        parts = facts(claim)
        if max(map(word_count, parts)) > _LONGEST_CLAIM:
            return Judgement(check="unchecked", reason=f"It has a sentence of more than {_LONGEST_CLAIM} words.")
        if word_count(claim) > _LONGEST_CLAIM:
            return _weakest([self.check(part, grounds) for part in parts])
        each = {part: self.weigh(part, grounds, _FACT_WINDOW_WORDS) for part in parts if len(parts) > 1}
        whole = self.weigh(claim, grounds)
        doubt = self._doubt(whole) if whole.is_supported else ""
        if doubt or (whole.probability >= 0.35 and not whole.is_supported):
            # Other sentences of the window can distract the model, so it gets a second look at the best alone.
            close = self.weigh(claim, grounds, _CLOSE_WINDOW_WORDS)
            if close.inference.entails >= 0.7 and close.is_supported and not self._doubt(close):
                whole, doubt = close, ""
        judgement = _verdict(claim, whole, each)
        if judgement.check == "supported" and doubt:
            return judgement.but(check="unsupported", probability=_OVERRULED["unsupported"], reason=doubt)
        by_parts = min((weighed.inference.entails for weighed in each.values()), default=0.0)
        entailment = max(whole.inference.entails, by_parts)
        return judgement if whole.is_contradicted else judgement.but(entailment=entailment)

    def _doubt(self, weighed: Weighed) -> str:
        """The model can overlook one word, and then entails a claim and its opposite alike."""
        opposites = list(_opposites(weighed.claim, weighed.premise))[:_MOST_OPPOSITES]
        inferences = infer(self.models, [(weighed.premise, opposite) for opposite, _, _ in opposites])
        for (_, margin, change), inference in zip(opposites, inferences, strict=True):
            if log_odds(weighed.inference.entails) - log_odds(inference.entails) < margin:
                return f"The source fits the claim just as well {change}."
        return ""


def _only_asks(claim: str, line: Line, grounds: Grounds) -> bool:
    """A question with the claim's words, which the model would take for an assertion."""
    if not (line.text.endswith("?") and is_same_point(claim, line.text)):
        return False
    return not any(reply.text.startswith(("Yes", "No")) for reply in grounds.lines[line.number + 1 : line.number + 2])


def _opposites(claim: str, premise: str) -> Iterator[tuple[str, float, str]]:
    """Each with the log odds by which the claim has to beat it: more where the source's words favour it."""
    is_echoed = any(negates(premise, term) for term in negated_terms(claim))
    for opposite in affirmations(claim):
        yield opposite, -0.5 if is_echoed else 3.0 if is_negated(premise) else 6.0, "without its negation"
    for word, other, opposite in reversals(claim):
        has_own, has_other = (bool(directions(each) & directions(premise)) for each in (word, other))
        if has_other or not has_own:
            margin = 1.0 if has_other and not has_own else -1.0
            yield opposite, margin, f"with “{other}” in place of “{word}”"


def _verdict(claim: str, whole: Weighed, each: dict[str, Weighed]) -> Judgement:
    quote, chance = _deciding_quote(claim, whole.window), whole.probability
    # The splitting is rough, so one fact outweighs the whole only where it clearly fails.
    failed = [
        fact for fact, w in each.items() if not w.is_supported and (w.coverage <= 0.5 or w.inference.contradicts > 0.95)
    ]
    if whole.is_supported and not failed:
        return _judgement("supported", chance, quote, "The source says this in other words.")
    if each and all(w.inference.entails >= 0.8 and w.is_supported for w in each.values()) and not whole.is_contradicted:
        return _judgement(
            "supported", min(w.probability for w in each.values()), quote, "The source bears out each part."
        )
    if whole.is_contradicted and whole.coverage >= 0.5 and whole.inference.contradicts >= 0.8:
        return _judgement("contradicted", min(chance, _OVERRULED["contradicted"]), quote, "The source says otherwise.")
    chance = chance if chance < 0.5 else _OVERRULED["partial"]
    lacking = failed or [fact for fact, weighed in each.items() if not weighed.is_supported]
    if lacking and any(weighed.is_supported for weighed in each.values()):
        return _judgement(
            "partial", chance, quote, f"The source bears out part of it, but not: “{shortened(lacking[0], 120)}”"
        )
    if whole.coverage >= 0.65 and not whole.is_contradicted:
        return _judgement(
            "partial", chance, quote, "The source speaks of this, but the claim goes beyond what it says."
        )
    return _judgement(
        "unsupported", chance, quote, "The source does not say this; the quote is the nearest that it comes."
    )


def _deciding_quote(claim: str, window: Sequence[Line]) -> Quote:
    """The best sentence, with its neighbours where the claim draws on them too."""
    first = last = window[0]
    missing = keys(claim) - first.keys
    for line in window[1:3]:
        if line.source == first.source and line.number in (first.number - 1, last.number + 1) and missing & line.keys:
            first, last = (line, last) if line.number < first.number else (first, line)
            missing -= line.keys
    return first.quote(last)


def _weakest(judgements: list[Judgement]) -> Judgement:
    order = ["contradicted", "unsupported", "partial", "unchecked", "supported"]
    worst = min(judgements, key=lambda judgement: (order.index(judgement.check), judgement.probability or 0))
    is_mixed = worst.check == "unsupported" and any(judgement.check == "supported" for judgement in judgements)
    return worst.but(check="partial") if is_mixed else worst


def _judgement(check: Check, chance: float, quote: Quote, reason: str) -> Judgement:
    return Judgement(check=check, probability=round(chance, 3), quote=quote.quote, source=quote.source, reason=reason)
