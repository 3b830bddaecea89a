"""Finds a sentence of the sources that a question in another language has pasted."""

from difflib import SequenceMatcher

from drp._retrieval.corpus import Corpus
from drp._text.language import is_english, language_of
from drp._text.words import flat, word_count

_FEWEST_WORDS = 4
_LEAST_SHARE = 0.25  # of the question; less is a name or a title
_CANDIDATES = 3


def pasted_sentence(corpus: Corpus, question: str) -> str:
    """Return the longest stretch of the question that a passage holds, if the rest is in another language."""
    typed = question.lower()
    for _, passage in filter(None, map(corpus.passage, corpus.keywords.search(question, _CANDIDATES))):
        if is_english(question) and is_english(passage.text):
            continue
        match = SequenceMatcher(None, typed, flat(passage.text).lower(), autojunk=False).find_longest_match()
        start, end = match.a, match.a + match.size
        shared, rest = question[start:end].strip(), f"{question[:start]} {question[end:]}"
        is_long = word_count(shared) >= max(_FEWEST_WORDS, _LEAST_SHARE * word_count(question))
        if is_long and word_count(rest) > 1 and _differ(shared, rest, passage.text):
            return shared
    return ""


def _differ(shared: str, rest: str, passage: str) -> bool:
    """A short sentence may show no sign of its language, so its passage speaks for it too."""
    if not is_english(rest):
        return language_of(rest) not in (language_of(shared), language_of(passage))
    return not (is_english(shared) and is_english(passage))
