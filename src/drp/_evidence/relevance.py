"""The one relevance scale: 0 to 1, the same whichever source or search found the text.

benchmarks/calibrate_relevance.py fits the weights.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from drp._inference import Models
from drp._text.words import subject_terms, term_set

RELEVANT = 0.5

# Weights of a constant and of what `Relevance.features` returns.
_WITH_RERANKER = (0.47, 0.39, 3.96, -0.02)
_BY_KEYWORD = (-5.52, 0.0, 10.91, 0.99)

_FRAME = re.compile(r"^(?:what is known about|is it true that) ", re.IGNORECASE)
_SHORT = 8  # terms
_FEWEST_TERMS, _MOST_TERMS = 3, 20  # the range of question lengths that the weights were fitted on


@dataclass(frozen=True)
class Candidate:
    text: str
    context: str = ""  # the title or heading that a reader would be given with it
    surroundings: frozenset[str] = frozenset()  # the terms of its passage, title and heading

    @property
    def in_context(self) -> str:
        return f"{self.context}: {self.text}" if self.context else self.text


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
        """The reranker's score; the share of the query's terms in the text and the question's around it;
        and the question's length, since a long one gets less of both from an equally good text."""
        # Scored with its title alone, every sentence of a note on the right topic would look like an answer.
        alone = self.rerank(query, [candidate.text for candidate in candidates])
        titled = self.rerank(query, [candidate.in_context for candidate in candidates])
        return [
            (
                1.0,
                (a + 2 * b) / 3,
                (
                    share_found(subject_terms(query), term_set(candidate.in_context), rarity)
                    + share_found(subject_terms(question), candidate.surroundings, rarity)
                )
                / 2,
                _length(question),
            )
            for a, b, candidate in zip(alone, titled, candidates, strict=True)
        ]

    def centrality(self, query: str, texts: Sequence[str]) -> list[float]:
        """How close each text is in meaning to the query and to the texts as a whole; all zero without an embedder."""
        if not (texts and (embedder := self._models.embedder)):
            return [0.0] * len(texts)
        vectors = embedder.embed([_FRAME.sub("", query), *texts])
        return list(map(float, vectors[1:] @ (vectors[0] + vectors[1:].mean(axis=0)) / 2))

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """The reranker's own scores, about -11 to 11; all zero without one."""
        if not (reranker := self._models.reranker):
            return [0.0] * len(texts)
        query = _FRAME.sub("", query)
        new = [(query, text) for text in dict.fromkeys(texts) if (query, text) not in self._reranked]
        self._reranked |= dict(zip(new, reranker.logits(new)[:, -1].tolist(), strict=True))
        return [self._reranked[query, text] for text in texts]


def rarest_term(question: str, rarity: Mapping[str, float]) -> str:
    return max(sorted(subject_terms(question)), key=lambda term: rarity.get(term, 0.0), default="")


def is_short(question: str) -> bool:
    return len(subject_terms(question)) <= _SHORT


def _length(question: str) -> float:
    return math.log(min(max(len(subject_terms(question)), _FEWEST_TERMS), _MOST_TERMS))
