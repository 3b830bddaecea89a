"""Whether two statements speak of the same case, and whether they put different figures on it."""

import re
from itertools import product

from drp._text.dates import dates
from drp._text.lexicon import PLAIN_WORDS, is_verb
from drp._text.opposites import is_negated
from drp._text.quantities import Quantity, agrees, quantities
from drp._text.words import term_set, terms, words
from drp._verify.checking.facts import subject_of
from drp._verify.checking.names import unknown_names
from drp._verify.checking.rules import firm_figures

_ATTRIBUTION = re.compile(
    r"^(?:.{0,80}? (?:found|shows?|showed|says?|said|reports?|reported|suggests?|\w+ed) that |according to [^,]+, )",
    re.I,
)
_SETTING = re.compile(
    r"\b(?:in|among|for|at|during|on|with|under|per) (?:the |an? )?([^\W\d][\w-]*(?: [^\W\d][\w-]*)?)"
)
_HAPPENS_ONCE = re.compile(
    r"\b(?:founded|established|born|died|built|opened|completed|invented|discovered|signed|published|released|began"
    r"|ended|launched|created|introduced|finished|closed|first)\b"
)
_VAGUE = term_set(
    " ".join(PLAIN_WORDS) + " about around roughly nearly almost approximately average total typical usually"
)


def is_about_another_case(a: str, b: str, by_subject: bool = True) -> bool:
    """Return whether two statements differ in year, name, subject or setting, so that both can be true."""
    a, b = _ATTRIBUTION.sub("", a), _ATTRIBUTION.sub("", b)
    if _each_has_its_own(_times(a), _times(b)) and (_amounts(a) or _amounts(b) or _each_says_more(a, b)):
        return True
    names_differ = any(unknown_names(a, b)) and any(unknown_names(b, a))
    if not by_subject:
        return names_differ and bool(_amounts(a) and _amounts(b))
    subjects_differ = _subject_terms(a) - term_set(b) and _subject_terms(b) - term_set(a)
    settings_differ = _setting_terms(a) - term_set(b) and _setting_terms(b) - term_set(a)
    return bool(names_differ or subjects_differ or settings_differ)


def have_different_figures(a: str, b: str) -> bool:
    """Return whether two statements on the same case give different figures, or different years if they have none."""
    if is_negated(a) != is_negated(b):
        return False
    if _amounts(a) or _amounts(b):
        pairs = product(_unmatched_amounts(a, b), _unmatched_amounts(b, a))
        return any(_measure_one_thing(a, x, b, y) for x, y in pairs)
    return _each_has_its_own(_times(a), _times(b)) and not _each_says_more(a, b) and bool(_HAPPENS_ONCE.search(b))


def have_same_figures(a: str, b: str) -> bool:
    """Return whether the two differ in nothing but how they round their figures."""
    if _other_terms(a) != _other_terms(b) or is_negated(a) != is_negated(b):
        return False
    return bool(_amounts(a) or _amounts(b)) and not (_unmatched_amounts(a, b) or _unmatched_amounts(b, a))


def _subject_terms(text: str) -> frozenset[str]:
    label, _, sentence = text.rpartition(": ")
    return term_set(subject_of(sentence) + label) - _VAGUE


def _setting_terms(text: str) -> frozenset[str]:
    return term_set(" ".join(_SETTING.findall(_without_figures(text)))) - _VAGUE


def _other_terms(text: str) -> frozenset[str]:
    """Return the terms that are no figure, date or vague word."""
    return term_set(_without_figures(text)) - _VAGUE


def _noun_terms(text: str) -> frozenset[str]:
    return term_set(" ".join(word for word in words(_without_figures(text).lower()) if not is_verb(word))) - _VAGUE


def _times(text: str) -> set[str]:
    years = {figure.text for figure in firm_figures(text) if figure.is_year}
    return years | {f"{date.month} {date.day}" for date in dates(text)}


def _amounts(text: str) -> list[Quantity]:
    return [figure for figure in firm_figures(text) if not figure.is_year]


def _each_has_its_own(a: set[str] | frozenset[str], b: set[str] | frozenset[str]) -> bool:
    return bool(a - b and b - a)


def _each_says_more(a: str, b: str) -> bool:
    """Return whether each has terms of its own, or the event is one that can happen in more than one year."""
    return _each_has_its_own(_other_terms(a), _other_terms(b)) or not _HAPPENS_ONCE.search(a)


def _without_figures(text: str) -> str:
    for start, end in [(q.start, q.end) for q in quantities(text)] + [(d.start, d.end) for d in dates(text)]:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _unmatched_amounts(text: str, other: str) -> list[Quantity]:
    return [x for x in _amounts(text) if not any(agrees(x, y) or agrees(y, x) for y in quantities(other))]


def _measure_one_thing(a: str, x: Quantity, b: str, y: Quantity) -> bool:
    """Return whether figure x of statement a and figure y of statement b are figures of the same quantity."""
    if x.kind != y.kind or {x.bound, y.bound} & {"over", "under"}:
        return False
    x_counts = set(terms(a[x.end :].partition(",")[0])[:2])
    y_counts = set(terms(b[y.end :].partition(",")[0])[:2])
    if not x.kind and (x_counts or y_counts) and not x_counts & y_counts:
        return False
    # Each may have a verb of its own ("holds", "has"), but a noun of its own is another quantity.
    return not _each_has_its_own(_noun_terms(a) - term_set(b), _noun_terms(b) - term_set(a))
