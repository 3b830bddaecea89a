"""Whether two texts speak of the same point, going by the terms that they share.

Each use has a threshold of its own. The less that is checked afterwards, the higher it is.
"""

from collections.abc import Callable
from typing import NamedTuple

from drp._text.dates import MONTHS
from drp._text.words import overlap, term_set


def term_overlap(a: str, b: str) -> float:
    """Return the share of all their terms that two texts have in common."""
    return overlap(term_set(a), term_set(b))


def _claim_coverage(claim: str, sentence: str) -> float:
    """Return the share of the claim's terms that the sentence has. Numbers and months may be what is in dispute."""
    wanted = {term for term in term_set(claim) if not term.isdigit()} - term_set(" ".join(MONTHS))
    return len(wanted & term_set(sentence)) / max(1, len(wanted))


class PointThreshold(NamedTuple):
    measure: Callable[[str, str], float]
    minimum: float


# A claim and a sentence of its source. A rule then gives its verdict with no model, so nearly all must match.
FOR_HARD_RULE = PointThreshold(_claim_coverage, 0.7)
# A sentence of each of two excerpts. Their figures are then compared without the text around them.
FOR_FIGURE_SENTENCES = PointThreshold(term_overlap, 0.6)
# Two findings of a draft. Every pair is a candidate, and the conflict model reads only a few.
FOR_CONFLICT = PointThreshold(term_overlap, 0.3)
# An inference and a premise. Below this, the model would take a change of subject for a contradiction.
FOR_PREMISE = PointThreshold(term_overlap, 0.25)
# A finding and a passage that a search for counter-evidence brought. The search has matched them already.
FOR_COUNTER_EVIDENCE = PointThreshold(term_overlap, 0.2)


def is_same_point(claim: str, other: str, threshold: PointThreshold) -> bool:
    return threshold.measure(claim, other) >= threshold.minimum
