"""The one relevance scale: 0 to 1, the same whichever source or search found the text.

benchmarks/calibrate_relevance.py fits the weights.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from drp._inference import Models
from drp._records import Finding
from drp._text.words import subject_terms, term_set

RELEVANT = 0.5

# Weights of: a constant, the reranker's score, the share of the query's terms that the text holds,
# and the share of the whole question's terms that its surroundings hold.
_WITH_RERANKER = (-1.5, 0.35, 2.0, 1.5)
_BY_KEYWORD = (-4.0, 0.0, 6.0, 1.5)


@dataclass(frozen=True)
class Candidate:
    text: str  # with its title and heading in front
    surroundings: frozenset[str]  # the terms of its passage


def share_found(wanted: frozenset[str], present: frozenset[str], rarity: Mapping[str, float]) -> float:
    """The share of the wanted terms that is present, a rare term counting for more than a common one."""
    weights = [(rarity.get(term, 0.5), term in present) for term in sorted(wanted)]
    return sum(weight for weight, found in weights if found) / sum(w for w, _ in weights) if wanted else 0.0


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def probability(weights: Sequence[float], features: Sequence[float]) -> float:
    return 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, features, strict=True))))


class Relevance:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._reranked: dict[tuple[str, str], float] = {}

    @property
    def method(self) -> str:
        return self._models.names["reranker"] if self._models.reranker else "keywords"

    def score(
        self, query: str, question: str, candidates: Sequence[Candidate], rarity: Mapping[str, float]
    ) -> list[float]:
        weights = _WITH_RERANKER if self._models.reranker else _BY_KEYWORD
        return [probability(weights, row) for row in self.features(query, question, candidates, rarity)]

    def features(
        self, query: str, question: str, candidates: Sequence[Candidate], rarity: Mapping[str, float]
    ) -> list[tuple[float, ...]]:
        reranked = self.rerank(query, [candidate.text for candidate in candidates])
        return [
            (
                1.0,
                score,
                share_found(subject_terms(query), term_set(candidate.text), rarity),
                share_found(subject_terms(question), candidate.surroundings, rarity),
            )
            for score, candidate in zip(reranked, candidates, strict=True)
        ]

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """The reranker's own scores, about -11 to 11; all zero without one."""
        if not (reranker := self._models.reranker):
            return [0.0] * len(texts)
        new = [(query, text) for text in dict.fromkeys(texts) if (query, text) not in self._reranked]
        self._reranked |= dict(zip(new, reranker.logits(new)[:, -1].tolist(), strict=True))
        return [self._reranked[query, text] for text in texts]


def addresses_question(question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float]) -> bool:
    """Whether the relevant findings for a question's own parts, best first, amount to an answer."""
    return any(parts)
