"""Whether findings amount to an answer, or only come near the question.

benchmarks/calibrate_relevance.py fits the weights.
"""

from collections.abc import Mapping, Sequence

from drp._evidence.relevance import RELEVANT, is_short, log_odds, probability, rarest_term, share_found
from drp._records import Finding
from drp._text.words import subject_terms, term_set

# Weights of a constant and of what `answer_features` returns.
_ANSWERED = (-3.57, 0.5, 3.76, 1.04, -0.71)
# A short question's near misses ("How do neural networks predict earthquakes?") score higher than a long one's.
_SURE_ENOUGH, _SURE_ENOUGH_IF_SHORT = 0.5, 0.77
_TOP_FINDINGS = 2


def addresses_question(question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float]) -> bool:
    """Whether the findings for a question's own parts, best first, amount to an answer."""
    has_any = any(finding.relevance >= RELEVANT for part in parts for finding in part)
    bar = _SURE_ENOUGH_IF_SHORT if is_short(question) else _SURE_ENOUGH
    return has_any and probability(_ANSWERED, answer_features(question, parts, rarity)) >= bar


def answer_features(
    question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float]
) -> tuple[float, ...]:
    """The best relevance of any part, and of the average part; the share of the question's terms that the best
    findings name; and whether they miss the rarest term of a short question, which is usually its point."""
    best = [max((finding.relevance for finding in part), default=0.0) for part in parts]
    top = [finding for part in parts for finding in part[:_TOP_FINDINGS]]
    named = term_set(" ".join(" ".join([*f.source.names, f.quote.heading, f.text]) for f in top))
    asked = subject_terms(question)
    misses_point = is_short(question) and rarest_term(question, rarity) not in named
    return 1.0, log_odds(max(*best, 0.01)), sum(best) / len(best), share_found(asked, named, rarity), misses_point
