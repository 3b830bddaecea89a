"""Whether the best passages answer a query, or only lie next to it. benchmarks/calibrate_relevance.py fits the weights."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from drp._evidence.relevance import log_odds, probability
from drp._retrieval.keywords import index_terms
from drp._retrieval.scoring import Scorer
from drp._text.language import ENGLISH
from drp._text.phrases import names
from drp._text.questions import subject_words
from drp._text.words import subject_terms, term_set, words

# Weights of a constant and of what `features` returns, by the models at hand.
WEIGHTS = {
    "english": (2.4, 0.06, -20.0, -2.5),
    "multilingual": (0.5, 0.15, -20.0, -2.5),
    "keywords": (0.0, 0.25, -4.0, -2.5),
}
_SHORT_QUESTION = 9  # subject words; a longer one names more things than one answer has to
_CODE = re.compile(r"\b(?=[\w-]*[^\W\d])(?=[\w-]*\d)(?!\d+(?:st|nd|rd|th|s|[-]?[a-z]{2,})\b)[^\W_]+(?:-[^\W_]+)*")
_RARE = 0.7  # see Keywords.rarity
_SYNONYM = 0.5  # see Scorer.matches


def codes_in(query: str, language: str) -> frozenset[str]:
    """Return the terms of a short query that mix letters and digits, such as E-4012. Nothing stands in for one."""
    codes = (
        _CODE.findall(query) if language == ENGLISH and len(subject_words(query, language)) <= _SHORT_QUESTION else []
    )
    return term_set(" ".join(code.replace("-", "") for code in codes))


def answer_odds(scorer: Scorer, query: str, best_score: float, texts: Sequence[str], lacking: Sequence[str]) -> float:
    """Return the log odds that the best passages, given as `texts`, answer the query."""
    return log_odds(probability(WEIGHTS[method(scorer)], features(scorer, query, best_score, texts, lacking)))


def method(scorer: Scorer) -> str:
    return "keywords" if not scorer.embedder else "english" if scorer.is_english else "multilingual"


def features(
    scorer: Scorer, query: str, best_score: float, texts: Sequence[str], lacking: Sequence[str]
) -> tuple[float, ...]:
    """Return the best score; how much meaning rests on the word that is matched worst; and whether a term is lacking."""
    missed = scorer.importance(query) * (1 - scorer.matches(query, texts).max(axis=0))
    return 1.0, best_score, float(missed.max(initial=0.0)), float(bool(lacking))


def lacking_terms(
    scorer: Scorer, query: str, texts: Sequence[str], places: str, holds: Callable[[str], bool]
) -> list[str]:
    """Return the names and terms of a short query that the best sources lack, though they are on its subject.

    A term is a rare word beside one that the passages are filed under, as "joint" is in "joint consensus". `places` has
    the titles and headings of the passages, and `holds` says whether one of their sources has all of a phrase's words.
    """
    wanted = subject_words(query, scorer.language)
    if scorer.language != ENGLISH or not scorer.is_english or len(wanted) > _SHORT_QUESTION:
        return []
    is_title_case = all(word[0].isupper() for word in wanted)
    found = [name for name in ([] if is_title_case else names(query)) if not holds(name)]
    match = dict(zip(wanted, scorer.matches(query, texts).max(axis=0), strict=True))
    for pair in pairwise(words(query)):
        for word, subject in (pair, pair[::-1]):
            is_rare = word in match and match[word] < _SYNONYM and scorer.keywords.rarity(word) >= _RARE
            is_filed = subject in match and subject_terms(subject) <= index_terms(places)
            # "flooding" and "unconnected" describe things in the asker's words; a term is a word in its base form.
            if is_rare and is_filed and term_set(word) == {word.lower()} and not holds(word):
                found.append(" ".join(pair))
    return found
