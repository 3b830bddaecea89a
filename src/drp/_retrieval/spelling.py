"""Reads a misspelt word of a query as the word that the sources have."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from string import ascii_lowercase

from drp._models.embedder import Embedder
from drp._retrieval.keywords import KeywordIndex
from drp._text.words import terms, words

_SHORTEST = 5  # letters; one edit away from a shorter word there is nearly always another word
_LONG = 8  # letters; in so long a word, a wrong first letter or two slips still leave only one reading
_LIKENESS = 0.8  # see difflib
_PASSAGES_READ = 20  # in search of a spelling
_ALIKE = str.maketrans("eiouykz", "aaaaacs")


def corrections(text: str, keywords: KeywordIndex, embedder: Embedder, text_of: Callable[[str], str]) -> dict[str, str]:
    """Return, for each word that neither the sources nor the language have, what the sources have in its place.

    The embedder's vocabulary stands for the language.
    Codes and acronyms are left alone: E-4021 is not a misspelling of E-4012.
    """
    found = {}
    for word in words(text):
        typed = word.lower()
        is_plain = word.isascii() and word.isalpha() and word[1:].islower() and len(word) >= _SHORTEST
        if not is_plain or not terms(word) or keywords.frequency(word) or embedder.knows(typed):
            continue
        meant = (
            _commonest_edit(_edits(typed), keywords, embedder, text_of)
            or _commonest_edit(_first_letter_edits(typed), keywords, embedder, text_of)
            or _same_sound(typed, keywords, text_of)
            or _split_in_two(typed, keywords, text_of)
        )
        if meant:
            found[word] = meant.capitalize() if word[0].isupper() else meant
    return found


def apply_corrections(text: str, corrections: Mapping[str, str]) -> str:
    for typed, meant in corrections.items():
        text = meant.join(re.split(rf"\b{re.escape(typed)}\b", text))
    return text


def _commonest_edit(
    edits: Iterable[str], keywords: KeywordIndex, embedder: Embedder, text_of: Callable[[str], str]
) -> str:
    """Return the edit that is a real word and that most passages hold, or ""."""
    known = [(count, edit) for edit in set(edits) if (count := keywords.frequency(edit))]
    for _, edit in sorted(known, reverse=True):
        # The index holds stems, which many non-words share.
        if embedder.knows(edit) or any(edit in words(text_of(key).lower()) for key in keywords.search(edit, 5)):
            return edit
    return ""


def _same_sound(word: str, keywords: KeywordIndex, text_of: Callable[[str], str]) -> str:
    """Return the sources' word for one that is spelt by ear, as "eutrofication" and "acomodation" are."""
    if len(word) < _LONG:
        return ""
    near = set(words(" ".join(map(text_of, keywords.search_fuzzy(word, _PASSAGES_READ))).lower()))
    alike = sorted(other for other in near if _sound(other) == _sound(word))
    return next(iter(get_close_matches(word, alike, n=1, cutoff=_LIKENESS)), "")


def _sound(word: str) -> str:
    """Return a word with one letter for each sound, and one for any vowel. The opening stays: micro- is not macro-."""
    plain = re.sub(r"c+", "c", word)
    plain = re.sub(r"c(?=[eiy])", "s", plain).replace("ph", "f").replace("rh", "r")
    letters = plain[:2] + plain[2:].translate(_ALIKE)
    return re.sub(r"(.)\1+", r"\1", letters)


def _split_in_two(word: str, keywords: KeywordIndex, text_of: Callable[[str], str]) -> str:
    """Return the two words that have lost the space between them, if a passage has them side by side."""
    for at in range(3, len(word) - 2):
        pair = f"{word[:at]} {word[at:]}"
        holders = keywords.holding(pair, "", _PASSAGES_READ) if len(terms(pair)) == 2 else {}
        if any(pair in text_of(key).lower() for key in holders):
            return pair
    return ""


def _first_letter_edits(word: str) -> Iterator[str]:
    """Yield the word with its first letter swapped, undoubled or changed. Adding one can give the opposite word."""
    yield word[1] + word[0] + word[2:]
    if word[0] == word[1]:
        yield word[1:]
    if len(word) >= _LONG:
        yield from (letter + word[1:] for letter in ascii_lowercase)


def _edits(word: str) -> Iterator[str]:
    """Yield the words with one letter dropped, added, changed or swapped. The first letter stays."""
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            yield start + letter + rest[1:]
