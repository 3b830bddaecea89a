"""A report's topic: three to eight words in title case, safe in a file name anywhere."""

import re

from drp._text.lexicon import (
    ASKING_WORDS,
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    STOP_WORDS,
)
from drp._text.words import subject_terms

_FEWEST, _MOST = 3, 8
_LONGEST_BYTES = 150
_SMALL = (PREPOSITIONS - {"without", "between", "against", "through"}) | CONJUNCTIONS | {"a", "an", "the"}
_WORD = re.compile(r"[^\W_]+(?:['’+.-][^\W_]+)*\+*")


def report_topic(question: str) -> str:
    first = re.split(r"[?;]|,? and (?=(?:what|how|why|when|where|which|who)\b)", question)[0]
    words = _WORD.findall(first if subject_terms(first) else question)
    if (
        len(words) > 2
        and words[0].lower() in ("how", "why")
        and words[1].lower() == "do"
        and words[2].lower() not in PRONOUNS
    ):
        del words[1]  # "How CRDTs Reach Consistency"
    elif len(words) > 3 and words[0].lower() == "how" and words[2].lower() in ("i", "we", "you"):
        words[1:3] = ["to"]
    elif len(words) > _MOST or (words and words[0].lower() not in QUESTION_WORDS | AUXILIARIES):
        words = _trimmed(words)
    if len(words) > _MOST:
        words = _trimmed([word for word in words if word.lower() not in STOP_WORDS | ASKING_WORDS][:_MOST])
    words = [word[:40] for word in words]
    while len(" ".join(words).encode()) > _LONGEST_BYTES:
        words.pop()
    words = (
        [*["Research", "Notes", "on"][-2 if len(words) else 0 :], *(words or ["a", "Question"])]
        if len(words) < _FEWEST
        else words
    )
    return " ".join(_title_case(word, is_first=n == 0) for n, word in enumerate(words))


def _trimmed(words: list[str]) -> list[str]:
    kept = [n for n, word in enumerate(words) if word.lower() not in STOP_WORDS | ASKING_WORDS | DETERMINERS]
    return words[kept[0] : kept[-1] + 1] if kept else words[:_MOST]


def _title_case(word: str, is_first: bool) -> str:
    if word.lower() in _SMALL and not is_first and not word.isupper():
        return word.lower()
    return word[0].upper() + word[1:] if word.islower() else word
