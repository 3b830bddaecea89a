"""A report's topic: three to eight words in title case, safe in a file name anywhere.

A topic in another language keeps its own spelling, and is not padded with English.
"""

import re
import unicodedata

from drp._text.language import ENGLISH, language_of
from drp._text.lexicon import ASKING_WORDS, CONJUNCTIONS, PREPOSITIONS, STOP_WORDS
from drp._text.stems import stems
from drp._text.words import flat

_FEWEST, _MOST = 3, 8
_LONGEST_BYTES = 150
_SMALL = (PREPOSITIONS - {"without", "between", "against", "through"}) | CONJUNCTIONS | {"a", "an", "the"}
_WORD = re.compile(r"[^\W_]+(?:['’+.-][^\W_]+)*\+*")


def report_topic(title: str) -> str:
    return topic_title(title, _FEWEST)


def topic_title(title: str, fewest: int = 1) -> str:
    if (language := language_of(title := flat(title))) != ENGLISH:
        return _in_own_words(title, language)
    words = [word[:40] for word in _WORD.findall(re.sub(r"(?i)^how (?:do|can) (?:i|we|you) ", "how to ", title))]
    words = _cut(words) if len(words) > _MOST else words
    while len(" ".join(words).encode()) > _LONGEST_BYTES:
        words.pop()
    if len(words) < fewest:
        words = ["Notes", "on", *(words or ["a", "Question"])]
    return " ".join(_title_case(word, is_first=n == 0) for n, word in enumerate(words))


def _in_own_words(title: str, language: str) -> str:
    words = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-'’" else " " for c in title).split()
    if len(words) > _MOST:
        words = [words[0], *(word for word in words[1:] if stems(word, language))][:_MOST]
    while len(words) > 1 and len(" ".join(words).encode()) > _LONGEST_BYTES:
        words.pop()
    topic = " ".join(words).encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return topic[:1].upper() + topic[1:] if words and words[0].islower() else topic or "Notes on a Question"


def _cut(words: list[str]) -> list[str]:
    """At the end of a phrase if one ends late enough; otherwise down to the words that carry the sense."""
    joints = PREPOSITIONS | CONJUNCTIONS
    ends = [n for n in range(6, _MOST + 1) if words[n] in joints - {"of", "and"} and words[n - 1] not in STOP_WORDS]
    if ends and not ASKING_WORDS.intersection(words[: ends[-1]]):
        return words[: ends[-1]]
    return [word for word in words if word.lower() not in STOP_WORDS | ASKING_WORDS][:_MOST]


def _title_case(word: str, is_first: bool) -> str:
    if word.lower() in _SMALL and not is_first and not word.isupper():
        return word.lower()
    return word[0].upper() + word[1:] if word.islower() else word
