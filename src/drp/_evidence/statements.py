"""Sentences of a source, taken out of their paragraph."""

import re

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


def without_connective(text: str) -> str:
    return _CONNECTIVE.sub("", text) or text
