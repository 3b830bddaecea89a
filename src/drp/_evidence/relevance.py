"""The one relevance scale: 0 to 1, the same whichever source or search found the text.

benchmarks/calibrate_relevance.py fits the weights.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from drp._inference import Models
from drp._records import Finding
from drp._text.words import subject_terms, term_set

RELEVANT = 0.5

# Weights of a constant and of what `Relevance.features` returns.
_WITH_RERANKER = (-1.5, 0.35, 2.0, 1.5)
_BY_KEYWORD = (-4.0, 0.0, 6.0, 1.5)
# Weights of a constant and of what `answer_features` returns.
_ANSWERED = (1.0, 0.0, 0.0, 0.0)

_FRAME = re.compile(r"^(?:what is known about|is it true that) ", re.IGNORECASE)
_TOP_FINDINGS = 4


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
        """The reranker's score, and the shares of the query's terms in the text and the question's around it."""
        # Scored with its title alone, every sentence of a note on the right topic would look like an answer.
        alone = self.rerank(query, [candidate.text for candidate in candidates])
        titled = self.rerank(query, [candidate.in_context for candidate in candidates])
        return [
            (
                1.0,
                (a + b) / 2,
                share_found(subject_terms(query), term_set(candidate.in_context), rarity),
                share_found(subject_terms(question), candidate.surroundings, rarity),
            )
            for a, b, candidate in zip(alone, titled, candidates, strict=True)
        ]

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """The reranker's own scores, about -11 to 11; all zero without one."""
        if not (reranker := self._models.reranker):
            return [0.0] * len(texts)
        query = _FRAME.sub("", query)
        new = [(query, text) for text in dict.fromkeys(texts) if (query, text) not in self._reranked]
        self._reranked |= dict(zip(new, reranker.logits(new)[:, -1].tolist(), strict=True))
        return [self._reranked[query, text] for text in texts]


def addresses_question(question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float]) -> bool:
    """Whether the findings for a question's own parts, best first, amount to an answer."""
    has_any = any(finding.relevance >= RELEVANT for part in parts for finding in part)
    return has_any and probability(_ANSWERED, answer_features(question, parts, rarity)) >= 0.5


def answer_features(
    question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float]
) -> tuple[float, ...]:
    """The best relevance of any part and of the average part, and how much of the question the best findings name."""
    best = [max((finding.relevance for finding in part), default=0.0) for part in parts]
    top = [finding for part in parts for finding in part[:_TOP_FINDINGS]]
    named = term_set(" ".join(f"{f.source.title} {' '.join(f.source.aliases)} {f.quote.heading} {f.text}" for f in top))
    return 1.0, log_odds(max(*best, 0.01)), sum(best) / len(best), share_found(subject_terms(question), named, rarity)
