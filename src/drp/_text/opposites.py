"""Words of direction and their opposites, and negation."""

import re
from collections.abc import Iterator

from drp._text.words import terms, words

_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|never|no(?!\.? ?\d)|cannot|neither|nor|none|nobody|nothing)\b|n['’]t\b", re.IGNORECASE
)

# A line is one scale. Each pair has the same grammatical form, so that one can stand in for the other.
_SCALES = """
    increase/decrease increases/decreases increased/decreased increasing/decreasing rise/fall rises/falls rose/fell
        risen/fallen rising/falling grow/shrink grows/shrinks grew/shrank raise/reduce raises/reduces raised/reduced
        boosts/lowers boosted/lowered higher/lower highest/lowest high/low more/less greater/fewer most/least
        gain/decline gains/declines climbed/dropped elevated/diminished growth/reduction up/down above/below
        promote/inhibit promotes/inhibits promoted/inhibited enhance/impair enhances/impairs enhanced/impaired
        activate/suppress activates/suppresses activated/suppressed stimulates/blocks induces/represses
        upregulates/downregulates upregulated/downregulated cause/prevent causes/prevents caused/prevented
        improve/worsen improves/worsens improved/worsened better/worse best/worst accelerates/slows
    larger/smaller largest/smallest large/small bigger/smaller biggest/smallest majority/minority maximum/minimum
    win/lose wins/loses won/lost winning/losing winner/loser victory/defeat succeeded/failed success/failure
    before/after earlier/later early/late earliest/latest first/last
    began/ended begins/ends started/finished opened/closed
    faster/slower fastest/slowest fast/slow quickly/slowly
    longer/shorter longest/shortest long/short
    older/younger oldest/youngest old/young
    stronger/weaker strongest/weakest strong/weak
    positive/negative positively/negatively
    warmer/cooler hotter/colder warming/cooling warm/cool hot/cold
    bought/sold buys/sells imports/exports
    accepted/rejected approved/banned supports/opposes supported/opposed
    common/rare often/rarely cheaper/dearer cheap/expensive easier/harder safe/dangerous
    north/south northern/southern east/west eastern/western
"""
_IDIOM = re.compile(r"(?:up|down)\b|ended up|long as|(?<=at )(?:least|most|first|last)|(?:more|less) than \d")
_REMOVABLE = re.compile(r" (?:not(?! only| just)|never|no longer)\b|\b(can)not\b|\b(\w+?)n['’]t\b|\b(no) (?=\w)")
_UNCONTRACTED = {"can": "can", "won": "will", "shan": "shall"}


def _read_scales() -> tuple[dict[str, str], dict[str, tuple[int, int]]]:
    """Return each word's opposite, and its scale with the end of that: 0 or 1."""
    opposites: dict[str, str] = {}
    ends = {}
    for scale, line in enumerate(re.split(r"\n    (?=\S)", _SCALES)):
        for pair in line.split():
            one, other = pair.split("/")
            opposites.setdefault(one, other)
            opposites.setdefault(other, one)
            ends[one], ends[other] = (scale, 0), (scale, 1)
    return opposites, ends


_OPPOSITES, _ENDS = _read_scales()


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def negated_terms(text: str, reach: int = 2) -> list[str]:
    """Return the first `reach` terms after each negation."""
    found = []
    for negation in _NEGATION.finditer(text):
        found += terms(text[negation.end() :])[:reach]
    return found


def negates(text: str, term: str) -> bool:
    """Return whether the term stands shortly after a negation."""
    return term in negated_terms(text, reach=4)


def directions(text: str) -> set[tuple[int, int]]:
    """Return each scale that the text speaks of, with the end of it."""
    return {_ENDS[word] for word in words(text.lower().replace("-", " ")) if word in _ENDS}


def reversals(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield each word of direction, its opposite, and the text with the opposite in its place."""
    for word in re.finditer(r"(?<![\w-])[a-z]+\b", text):
        opposite = _OPPOSITES.get(word[0])
        if opposite and not _IDIOM.match(text, word.start()):
            yield word[0], opposite, text[: word.start()] + opposite + text[word.end() :]


def affirmations(text: str) -> Iterator[str]:
    """Yield the text once for each of its negations, with that one taken out."""
    for found in _REMOVABLE.finditer(text):
        stem = found[1] or found[2] or ""
        plain = "some " if found[3] else _UNCONTRACTED.get(f"{stem}n", stem)
        yield text[: found.start()] + plain + text[found.end() :]
