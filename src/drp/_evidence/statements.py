"""Sentences of a source, taken out of their paragraph."""

import re

from drp._text.language import language_of
from drp._text.sentences import ends_sentence
from drp._text.words import capitalised

# Openers that only tie a sentence to the one before. Without them it says the same.
_CONNECTIVE = re.compile(
    r"^(?:(?:however|thus|therefore|hence|so|also|moreover|furthermore|additionally|in addition|meanwhile|still"
    r"|yet|finally|lastly|secondly|second|thirdly|third|firstly|first|similarly|likewise|indeed|in fact"
    r"|of course|basically|nevertheless|nonetheless|consequently|as a result|in other words|that said|now"
    r"|well|again|plus|besides|in contrast|by contrast|on the other hand|conversely|overall|importantly"
    r"|unfortunately|fortunately|interestingly|as such|in short|in summary|in conclusion|ultimately), "
    r"|(?:but|and|yet|thus|therefore|however(?! (?:much|many|you|we)\b)) |(?:note|nb|tl;?dr)[:;] "
    r"|(?:it is important to |it's important to )?note that )+",
    re.IGNORECASE,
)


def as_prose(sentences: list[str]) -> str:
    """Return sentences as running text: no leading connective, and a capital and a full stop each."""
    return " ".join(capitalised(_closed(each)) for each in [without_connective(sentences[0]), *sentences[1:]])


def _closed(sentence: str) -> str:
    if ends_sentence(sentence):
        return sentence
    return sentence.rstrip(",;:，；：、") + ("。" if language_of(sentence) in ("zh", "ja") else ".")


def without_connective(text: str) -> str:
    return _CONNECTIVE.sub("", text) or text
