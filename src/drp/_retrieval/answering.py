"""Whether the best passages answer a query, or only lie next to it.

benchmarks/calibrate_relevance.py fits the weights.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from drp._retrieval.keywords import index_terms
from drp._retrieval.scoring import Scorer
from drp._text.language import ENGLISH
from drp._text.lexicon import PLAIN_WORDS, PREPOSITIONS
from drp._text.phrases import names
from drp._text.questions import subject_words
from drp._text.words import subject_terms, term_set, words
from drp._verify.relevance import log_odds, probability

# Weights of what `features` returns, by the models at hand.
WEIGHTS = {
    "english": (4.3, 0.09, -10.0, -8.0),
    "multilingual": (-4.96, 11.34, 1.07),
    "english keywords": (2.3, -6.8, -4.8),  # three times the fit, so that a full match counts as a clear answer
    "keywords": (-2.8, 0.0, 7.0),  # between the fits with and without balanced classes
}
_SHORT_QUESTION = 7  # subject words; a longer one names more things than one answer has to
_CODE = re.compile(r"\b(?:[A-Z]{1,5}-\d|[A-Za-z]+\d|0x\d)[^\W_]*(?:-\d+)*")
_OPENERS = PREPOSITIONS | {"a", "an", "the"}
_POINT_SHARE = 1 / 3  # of a query's meaning; a word that carries so much is its point
_RARE = 0.7  # see KeywordIndex.rarity
_SYNONYM = 0.5  # see Scorer.matches


def codes_in(query: str, language: str) -> frozenset[str]:
    """Return the terms of a short query that mix letters and digits, such as E-4012. Nothing stands in for one."""
    if language != ENGLISH or len(subject_words(query, language)) > _SHORT_QUESTION:
        return frozenset()
    return term_set(" ".join(_CODE.findall(query)).replace("-", ""))


def answer_odds(scorer: Scorer, query: str, best_score: float, texts: Sequence[str], lacking: Sequence[str]) -> float:
    """Return the log odds that the best passages, given as `texts`, answer the query."""
    return log_odds(probability(WEIGHTS[method(scorer)], features(scorer, query, best_score, texts, lacking)))


def method(scorer: Scorer) -> str:
    """Return the key in WEIGHTS for the models that this scorer has."""
    if scorer.embedder:
        return "english" if scorer.is_english else "multilingual"
    return "english keywords" if scorer.is_english else "keywords"


def features(
    scorer: Scorer, query: str, best_score: float, texts: Sequence[str], lacking: Sequence[str]
) -> tuple[float, ...]:
    """Return a constant, and what is known of how well the passages match the query."""
    is_lacking = 1.0 if lacking else 0.0
    if not scorer.is_english:
        weakest = scorer.embedder.weakest_matches(query, texts).max() if scorer.embedder else 0.0
        return 1.0, float(weakest), float(scorer.shares(query, texts).max())
    if not scorer.embedder:
        return 1.0, scorer.unknown_share(query), is_lacking
    importance = scorer.importance(query)
    missed = importance @ (1 - scorer.matches(query, texts).max(axis=0)) / (importance.sum() or 1.0)
    return 1.0, best_score, float(missed), is_lacking


def lacking_terms(scorer: Scorer, query: str, texts: Sequence[str], places: str) -> list[str]:
    """Return the names and terms of a short query that no passage at all holds.

    `texts` are the best passages, and `places` has their titles and headings.
    """
    wanted = subject_words(query, scorer.language)
    if not scorer.is_english or len(wanted) > _SHORT_QUESTION:
        return []
    found = []
    if not all(word[0].isupper() for word in wanted):
        # An acronym in brackets only repeats what the query has spelt out.
        found += [name for name in names(query) if _is_short_name(name) and f"({name})" not in query]
    match = dict(zip(wanted, scorer.matches(query, texts).max(axis=0), strict=True))
    found += _lower_case_names(scorer, query, match)
    found += _two_word_terms(scorer, query, match, places)
    return [term for term in found if not scorer.keywords.holds(term)]


def _lower_case_names(scorer: Scorer, query: str, match: Mapping[str, float]) -> Iterator[str]:
    """Yield the unmatched words that are the point of the query, and no words of the language."""
    if not scorer.embedder:
        return
    importance = scorer.importance(query)
    verbs = {word for before, word in pairwise(words(query)) if before.lower() in ("i", "we", "you")}
    for word, weight in zip(match, importance, strict=True):
        is_verb = word in verbs or word.endswith(("ing", "ed"))
        is_name = word.isalpha() and not is_verb and not scorer.embedder.knows(word.lower())
        if is_name and weight >= _POINT_SHARE * importance.sum() and match[word] < _SYNONYM:
            yield word


def _two_word_terms(scorer: Scorer, query: str, match: Mapping[str, float], places: str) -> Iterator[str]:
    """Yield two words after an article or preposition, if the best passages are filed under one and lack the other.

    For "with joint consensus", they are filed under "consensus".
    """

    def is_unmatched(word: str) -> bool:
        # "flooding" and "unconnected" describe things in the asker's words; a term is in its base form.
        is_term = word.isalpha() and term_set(word) == {word.lower()} and word.lower() not in PLAIN_WORDS
        return is_term and match[word] < _SYNONYM and scorer.keywords.rarity(word) >= _RARE

    def is_filed(word: str) -> bool:
        return word.isalpha() and subject_terms(word) <= index_terms(places)

    typed = words(query)
    for opener, first, second in zip(typed, typed[1:], typed[2:], strict=False):
        if opener.lower() in _OPENERS and first in match and second in match:
            is_jargon = scorer.embedder is not None and not scorer.embedder.knows(second.lower())
            if (is_unmatched(first) and is_filed(second)) or (is_filed(first) and is_jargon and is_unmatched(second)):
                yield f"{first} {second}"


def _is_short_name(name: str) -> bool:
    """Return whether a name has at most two words. A longer one is a title or a topic, which a source may reword."""
    return bool(term_set(name)) and len(name.split()) <= 2 and name.replace(" ", "").replace("-", "").isalnum()
