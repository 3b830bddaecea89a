"""The one relevance scale: a probability, the same whichever source or search found the text."""

import math
from collections.abc import Sequence

RELEVANT = 0.5
CLEAR_ANSWER = 0.8  # below it, the best passage may only lie next to the question


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def probability(weights: Sequence[float], features: Sequence[float]) -> float:
    """Return the output of a logistic regression."""
    return 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, features, strict=True))))
