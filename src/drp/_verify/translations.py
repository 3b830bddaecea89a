"""The hard rules for a translation. No checker reads it, so they are all that it is held to."""

import re
import unicodedata

from drp._text.urls import ADDRESS
from drp._text.words import word_count

_NUMBER = re.compile(r"\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}\b)*")
# Names such as PostgreSQL and NASA, which no language changes.
_FIXED_NAME = re.compile(r"(?<![A-Za-z])[A-Za-z]*[a-z][A-Z][A-Za-z]*|(?<![A-Za-z])[A-Z]{4,}")
_QUOTATION_MARK = re.compile('["“”„«»「」]')
_LONGEST = 2.5  # times the original's words, or the other way round


def figures_in(text: str) -> set[str]:
    """Return each number with its digits and decimal point alone, since 1,200.5 is 1.200,5 elsewhere."""
    bare = (re.sub(r"\D(?=\d{3}(?!\d))", "", number) for number in _NUMBER.findall(unicodedata.normalize("NFKC", text)))
    return {number.replace(",", ".") for number in bare}


def is_faithful(original: str, translation: str) -> bool:
    """Return whether a translation keeps the figures, fixed names and rough length, and adds no link or quotation."""
    lengths = sorted(word_count(text) + 2 for text in (original, translation))
    return (
        figures_in(original) == figures_in(translation)
        and set(_FIXED_NAME.findall(original)) == set(_FIXED_NAME.findall(translation))
        and set(ADDRESS.findall(translation)) <= set(ADDRESS.findall(original))
        and (bool(_QUOTATION_MARK.search(original)) or not _QUOTATION_MARK.search(translation))
        and lengths[1] <= _LONGEST * lengths[0]
    )
