"""Whether findings amount to an answer, or only come near the question.

benchmarks/calibrate_relevance.py fits the weights.
"""

from collections.abc import Mapping, Sequence

from drp._evidence.relevance import RELEVANT, is_short, log_odds, probability, rarest_term, share_found
from drp._records import Finding, SubQuery
from drp._text.phrases import names
from drp._text.words import subject_terms, term_set

# Weights of a constant and of what `answer_features` returns.
_ANSWERED = (-3.57, 0.5, 3.76, 1.04, -0.71)
# A short question's near misses ("How do neural networks predict earthquakes?") score higher than a long one's.
_SURE_ENOUGH, _SURE_ENOUGH_IF_SHORT = 0.5, 0.77
_TOP_FINDINGS, _ON_A_CLAUSE, _FINDINGS_SEARCHED = 2, 6, 12
# The rest were set by reading misses; docs/figures.md says on which questions.
_SECOND_CLAUSE, _TOGETHER, _NAME_LOST = 0.75, 0.29, 0.2
_CHAIN_TERMS, _CHAIN_FIT, _CHAIN_SHARE, _SHORT_CHAIN_SHARE = 5, 6, 0.55, 0.85
_WIDE_TERMS, _WIDE_FIT = 7, 9
_BEYOND_DOUBT = 17  # a passage's fit, for a question of any length


def addresses_question(
    question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float], subs: Sequence[SubQuery]
) -> bool:
    """Whether the findings for a question's own parts, best first, amount to an answer."""
    clauses = [sub.text for sub in subs] * any(sub.is_clause for sub in subs)
    found = [finding for part in parts for finding in part]
    if not any(finding.relevance >= RELEVANT for finding in found):
        return False
    named = _named(parts, _ON_A_CLAUSE if clauses else _FINDINGS_SEARCHED)
    if clauses:
        # Some clause finds something in any large vault. It takes two that do well, or a passage where they meet.
        _, second, *_ = sorted((max((f.relevance for f in part), default=0.0) for part in [*parts, []]), reverse=True)
        together = max(finding.around for finding in found) - _NAME_LOST * _names_lost(clauses, named)
        return second >= _SECOND_CLAUSE or together >= _TOGETHER
    alone = [[f if f.alone is None else f.but(relevance=f.alone) for f in part] for part in parts]
    chance = probability(_ANSWERED, answer_features(question, alone, rarity))
    bar = _SURE_ENOUGH_IF_SHORT if is_short(question) else _SURE_ENOUGH
    if chance >= bar and any(finding.relevance >= RELEVANT for part in alone for finding in part):
        return True
    return _passages_answer(question, max(finding.fit for finding in found), named, rarity, subs[0].is_chain)


def _passages_answer(
    question: str, fit: float, named: frozenset[str], rarity: Mapping[str, float], is_chain: bool
) -> bool:
    """No one sentence answers a chain, or a wide request. A short question's near misses would pass this too."""
    asked = subject_terms(question)
    if _names_lost([question], named):
        return False
    least = _CHAIN_SHARE if len(asked) >= _CHAIN_TERMS else _SHORT_CHAIN_SHARE
    is_followed = is_chain and fit >= _CHAIN_FIT and share_found(asked, named, rarity) >= least
    return fit >= _BEYOND_DOUBT or is_followed or (len(asked) >= _WIDE_TERMS and fit >= _WIDE_FIT)


def _named(parts: Sequence[Sequence[Finding]], most: int) -> frozenset[str]:
    top = [finding for part in parts for finding in part[:most]]
    return term_set(" ".join(" ".join([*f.source.names, f.quote.heading, f.text]) for f in top))


def _names_lost(asked: Sequence[str], named: frozenset[str]) -> float:
    wanted = [term_set(name) for text in asked for name in names(text)]
    return sum(not name <= named for name in wanted) / max(1, len(wanted))


def answer_features(
    question: str, parts: Sequence[Sequence[Finding]], rarity: Mapping[str, float]
) -> tuple[float, ...]:
    """The best relevance of any part, and of the average part; the share of the question's terms that the best
    findings name; and whether they miss the rarest term of a short question, which is usually its point."""
    best = [max((finding.relevance for finding in part), default=0.0) for part in parts]
    named = _named(parts, _TOP_FINDINGS)
    asked = subject_terms(question)
    misses_point = is_short(question) and rarest_term(question, rarity) not in named
    return 1.0, log_odds(max(*best, 0.01)), sum(best) / len(best), share_found(asked, named, rarity), misses_point
