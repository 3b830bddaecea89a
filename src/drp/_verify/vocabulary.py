"""The names and terms of a question and its sources, to which a writer's own words are held."""

from collections import Counter
from functools import lru_cache

from drp._text.lexicon import PLAIN_WORDS, STOP_WORDS
from drp._text.phrases import names
from drp._text.words import term_set, words

# They name an aspect of a subject, and say nothing of it.
_ASPECTS = """overview glance background basics summary detail comparison compare versus vs side tradeoffs pros cons
    strengths weaknesses advantages drawbacks limits caveats cost price pricing performance speed size design history
    work use usage practice setup steps phases process options alternatives features results evidence choice choose
    pick recommendation verdict handle need take long mean differ support offer explained"""
_NEUTRAL = term_set(" ".join([_ASPECTS, *PLAIN_WORDS, *STOP_WORDS]))


class Vocabulary:
    def __init__(self, text: str) -> None:
        self.text = text
        self._terms = term_set(text) | _NEUTRAL
        counts = Counter(map(_without_possessive, words(text)))
        # A word of a longer name, such as a note's title, may be a common noun.
        capitals = {name for line in text.splitlines() for name in names(line) if " " not in name}
        self._names = {word for word in capitals if counts[word] > counts[word.lower()]}

    def names_in(self, text: str) -> list[str]:
        """Return its words that the sources use as names, even one that opens it."""
        return [word for word in dict.fromkeys(map(_without_possessive, words(text))) if word in self._names]

    def names_lacking(self, text: str, source: str) -> list[str]:
        return [name for name in self.names_in(text) if not term_set(name) <= term_set(source)]

    def new_words(self, text: str) -> list[str]:
        """Return its words that are neither the sources' nor neutral."""
        return [word for word in dict.fromkeys(words(text)) if not term_set(word) <= self._terms]


@lru_cache(maxsize=4)
def cached_vocabulary(text: str) -> Vocabulary:
    return Vocabulary(text)


def _without_possessive(word: str) -> str:
    return word.removesuffix("'s").removesuffix("’s")
