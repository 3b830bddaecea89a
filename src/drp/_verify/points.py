"""Whether two statements speak of the same case, and whether they put different figures on it."""

import re

from drp._text.dates import dates
from drp._text.lexicon import PLAIN_WORDS, is_verb
from drp._text.opposites import is_negated
from drp._text.quantities import Quantity, agrees, quantities
from drp._text.words import term_set, terms, words
from drp._verify.checking.facts import subject_of
from drp._verify.checking.rules import firm_figures, unknown_names

_FRAME = re.compile(
    r"^(?:.{0,80}? (?:found|shows?|showed|says?|said|reports?|reported|suggests?|\w+ed) that |according to [^,]+, )",
    re.I,
)
_SETTING = re.compile(
    r"\b(?:in|among|for|at|during|on|with|under|per) (?:the |an? )?([^\W\d][\w-]*(?: [^\W\d][\w-]*)?)"
)
_VAGUE = term_set(
    " ".join(PLAIN_WORDS) + " about around roughly nearly almost approximately average total typical usually"
)


def is_about_another_case(a: str, b: str, by_subject: bool = True) -> bool:
    """Another year, another name, another subject or another setting: then both can be true."""
    a, b = _FRAME.sub("", a), _FRAME.sub("", b)
    if _each_has_its_own(_times(a), _times(b)) and (_amounts(a) or _amounts(b) or _each_says_more(a, b)):
        return True
    if any(unknown_names(a, b)) and any(unknown_names(b, a)) and _amounts(a) and _amounts(b):
        return True
    if not by_subject:
        return False
    subjects = [term_set(subject_of(text.rpartition(": ")[2]) + text.rpartition(": ")[0]) - _VAGUE for text in (a, b)]
    settings = [term_set(" ".join(_SETTING.findall(_without_figures(text)))) - _VAGUE for text in (a, b)]
    is_exclusive = [bool(own[0] - term_set(b) and own[1] - term_set(a)) for own in (subjects, settings)]
    return any(is_exclusive) or (any(unknown_names(a, b)) and any(unknown_names(b, a)))


def differing_figures(a: str, b: str) -> bool:
    """For two statements on the same case. Where they give no other figure, the year is the figure in dispute."""
    if is_negated(a) != is_negated(b):
        return False
    if _amounts(a) or _amounts(b):
        ours, theirs = _unmatched(_amounts(a), b), _unmatched(_amounts(b), a)
        return any(_measure_one_thing(a, x, b, y) for x in ours for y in theirs)
    return (
        _each_has_its_own(_times(a), _times(b)) and not _each_says_more(a, b) and _happens_once(a) and _happens_once(b)
    )


def have_same_figures(a: str, b: str) -> bool:
    """Return whether the two differ in nothing but how they round their figures."""
    is_reworded = term_set(_without_figures(a)) - _VAGUE != term_set(_without_figures(b)) - _VAGUE
    if is_reworded or is_negated(a) != is_negated(b):
        return False
    return bool(_amounts(a) or _amounts(b)) and not (_unmatched(_amounts(a), b) or _unmatched(_amounts(b), a))


def _times(text: str) -> set[str]:
    years = {figure.text for figure in firm_figures(text) if figure.is_year}
    return years | {f"{date.month} {date.day}" for date in dates(text)}


def _amounts(text: str) -> list[Quantity]:
    return [figure for figure in firm_figures(text) if not figure.is_year]


def _each_has_its_own(a: set[str] | frozenset[str], b: set[str] | frozenset[str]) -> bool:
    return bool(a - b and b - a)


def _each_says_more(a: str, b: str) -> bool:
    """Beyond figures and dates. Also true where something can happen in more than one year."""
    ours, theirs = (term_set(_without_figures(text)) - _VAGUE for text in (a, b))
    return _each_has_its_own(ours, theirs) or not _happens_once(a)


def _happens_once(text: str) -> bool:
    once = (
        "founded|established|born|died|built|opened|completed|invented|discovered|signed|published|released|began|ended"
    )
    return bool(re.search(rf"\b(?:{once}|launched|created|introduced|finished|closed|first)\b", text))


def _without_figures(text: str) -> str:
    for start, end in [(q.start, q.end) for q in quantities(text)] + [(d.start, d.end) for d in dates(text)]:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _unmatched(figures: list[Quantity], other: str) -> list[Quantity]:
    return [f for f in figures if not any(agrees(f, g) or agrees(g, f) for g in quantities(other))]


def _measure_one_thing(a: str, x: Quantity, b: str, y: Quantity) -> bool:
    if x.kind != y.kind or {x.bound, y.bound} & {"over", "under"}:
        return False
    counted = [terms(text[q.end :].partition(",")[0])[:2] for text, q in ((a, x), (b, y))]
    if not x.kind and (counted[0] or counted[1]) and not set(counted[0]) & set(counted[1]):
        return False
    # Each may have a verb of its own ("holds", "has"), but a noun of its own is another quantity.
    ours, theirs = ([w for w in words(_without_figures(text).lower()) if not is_verb(w)] for text in (a, b))
    nouns = [term_set(" ".join(some)) - _VAGUE for some in (ours, theirs)]
    return not _each_has_its_own(nouns[0] - term_set(b), nouns[1] - term_set(a))
