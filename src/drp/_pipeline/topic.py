"""A report's topic: the question's own words in their order, cut to a length that suits a file name."""

import unicodedata

from drp._text.lexicon import STOP_WORDS

_MOST_WORDS = 12
_LONGEST_BYTES = 120


def report_topic(question: str) -> str:
    words = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-'’+" else " " for c in question).split()
    is_cut = False
    while len(words) > 1 and (_is_too_long(words) or (is_cut and words[-1].lower() in STOP_WORDS)):
        words, is_cut = words[: min(len(words) - 1, _MOST_WORDS)], True
    topic = " ".join(words).encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return topic[:1].upper() + topic[1:] if words and words[0].islower() else topic or "A question"


def _is_too_long(words: list[str]) -> bool:
    return len(words) > _MOST_WORDS or len(" ".join(words).encode()) > _LONGEST_BYTES
