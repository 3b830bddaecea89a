"""A report's topic: the question's own words in their order, cut to a length that suits a file name."""

import unicodedata

_MOST_WORDS = 12
_LONGEST_BYTES = 120


def report_topic(question: str) -> str:
    words = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-'’+" else " " for c in question).split()
    words = words[:_MOST_WORDS]
    while len(words) > 1 and len(" ".join(words).encode()) > _LONGEST_BYTES:
        words.pop()
    topic = " ".join(words).encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return topic[:1].upper() + topic[1:] if words and words[0].islower() else topic or "A question"
