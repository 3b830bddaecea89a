"""Five ways to turn a true sentence into a false one. Each returns None where it has nothing to work on.

They share no code with the checker, though its list of opposites holds most of these common ones.
"""

import random
import re

_OPPOSITES = """increase/decrease increased/decreased increases/decreases increasing/decreasing higher/lower more/less
    rose/fell won/lost before/after larger/smaller largest/smallest better/worse best/worst improves/worsens
    improved/worsened raises/reduces raised/reduced promotes/inhibits enhances/impairs high/low most/least
    first/last positive/negative faster/slower longer/shorter activates/suppresses causes/prevents began/ended
    above/below older/younger common/rare strong/weak early/late""".split()
_OPPOSITE = {a: b for pair in _OPPOSITES for a, b in (pair.split("/"), pair.split("/")[::-1])}
_NAMES = ["Portugal", "Siemens", "Nairobi", "Beethoven", "Toyota", "Tasmania", "Isaac Newton", "Glasgow"]
_QUOTATIONS = ["a complete and utter disaster", "the turning point", "beyond all reasonable doubt", "simply remarkable"]
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*\b")
_CALENDAR = re.compile(r"day$|^(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")


def _replaced(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def changed_number(text: str, source: str, draw: random.Random) -> str | None:
    if not (found := list(re.finditer(r"(?<![\w.,\[/-])\d+(?![\w\]/]|[.,]\d)", text))):
        return None
    match = draw.choice(found)
    number = int(match[0])
    options = [number + 1, number + 3, number - 7] if number > 1000 else [number + 1, number + 7, number * 2 + 1]
    return _replaced(text, match, str(draw.choice(options)))


def negation(text: str, source: str, draw: random.Random) -> str | None:
    if match := re.search(r"(?<=\w) not\b(?! only)", text):
        return _replaced(text, match, "")
    match = re.search(r"\b(?:is|are|was|were|can|will|has(?= been)|have(?= been))(?= )(?! (?:no|never)\b)", text)
    return match and _replaced(text, match, f"{match[0]} not")


def reversed_direction(text: str, source: str, draw: random.Random) -> str | None:
    found = [match for match in re.finditer(r"(?<= )[a-z]+(?=[ .,])", text) if match[0] in _OPPOSITE]
    return _replaced(text, match := draw.choice(found), _OPPOSITE[match[0]]) if found else None


def swapped_name(text: str, source: str, draw: random.Random) -> str | None:
    """Half the time for another name of the same source, which no check of presence can catch."""
    if not (found := [match for match in _NAME.finditer(text) if not _CALENDAR.search(match[0])]):
        return None
    own = [n for n in _NAME.findall(source) if not _CALENDAR.search(n) and not any(w in text for w in n.split())]
    return _replaced(text, draw.choice(found), draw.choice(own if own and draw.random() < 0.5 else _NAMES))


def invented_quotation(text: str, source: str, draw: random.Random) -> str | None:
    return f'{text.rstrip(".")}, which was described as "{draw.choice(_QUOTATIONS)}".'


LIES = [changed_number, negation, reversed_direction, swapped_name, invented_quotation]
