"""The relevance scale where the question or the text is not English, which is all that the reranker reads.

benchmarks/languages.py fits the weights and the bars.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from drp._evidence.relevance import RELEVANT, probability
from drp._inference import Models
from drp._text.language import ENGLISH, language_of
from drp._text.stems import share_held

Footing = Literal["same", "across", "keywords"]  # one language, two, or one and no model

# Weights of a constant and of what `Likeness.features` returns.
WEIGHTS: dict[Footing, tuple[float, ...]] = {
    "same": (-5.76, 8.56, 7.53),
    "across": (-3.75, 13.21, 0.0),
    "keywords": (-3.04, 0.0, 9.99),
}
# What the best statement has to reach for the question to count as answered.
BARS: dict[Footing, float] = {"same": 0.805, "across": 0.911, "keywords": 0.717}
_NEAR_MISS = 0.9 * RELEVANT


@dataclass(frozen=True)
class Labelled:
    text: str
    label: str  # the title and heading that it stands under
    language: str

    @property
    def in_context(self) -> str:
        return f"{self.label}: {self.text}"


class Likeness:
    def __init__(self, models: Models) -> None:
        self._models = models

    def score(self, part: str, question: str, offers: Sequence[Labelled], rarity: Mapping[str, float]) -> list[float]:
        """Where no offer is good enough to be an answer, none is relevant: they are only on the same topic."""
        footings = [self.footing(question, offer) for offer in offers]
        rows = self.features(part, question, offers, rarity)
        scores = [probability(WEIGHTS[footing], row) for footing, row in zip(footings, rows, strict=True)]
        answered = {footing for footing, score in zip(footings, scores, strict=True) if score >= BARS[footing]}
        return [s if footing in answered else s * _NEAR_MISS for footing, s in zip(footings, scores, strict=True)]

    def footing(self, question: str, offer: Labelled) -> Footing:
        if not self._models.multilingual_embedder:
            return "keywords"
        return "same" if offer.language == language_of(question) else "across"

    def features(
        self, part: str, question: str, offers: Sequence[Labelled], rarity: Mapping[str, float]
    ) -> list[tuple[float, ...]]:
        """How well a statement, under its title, matches the part's tokens in meaning, and its words in form."""
        texts = [offer.in_context for offer in offers]
        matches = zip(self._matches(part, texts), texts, strict=True)
        return [(1.0, match, shared(part, question, text, rarity)) for match, text in matches]

    def _matches(self, asked: str, texts: list[str]) -> list[float]:
        """Of the third of the tokens that is matched worst: a near miss has the topic, but lacks the point."""
        if not (texts and (embedder := self._models.multilingual_embedder)):
            return [0.0] * len(texts)
        return [fmean(sorted(row)[: max(1, len(row) // 3)] or [0.0]) for row in embedder.matches(asked, texts).tolist()]


def shared(part: str, question: str, text: str, rarity: Mapping[str, float]) -> float:
    """The share of a part's words in the text, stemmed as the question's language is."""
    language = language_of(question)
    return 0.0 if language == ENGLISH else share_held(part, text, language, rarity)
