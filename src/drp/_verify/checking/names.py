"""Finds the names in a claim that its source lacks, allowing for initials, acronyms and adjectives of place."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from drp._text.dates import MONTHS
from drp._text.lexicon import PLAIN_WORDS, STOP_WORDS, is_verb, wordset
from drp._text.phrases import names
from drp._text.quantities import quantities
from drp._text.words import term_set

_ABBREVIATION = re.compile(r"(?<=\w) \([A-Za-z]*[A-Z][\w-]*[A-Z]\w*\)")  # one that the claim itself introduces
_TITLES = wordset("president professor doctor senator governor king queen general captain judge minister lord lady")
_NOT_NAMES = wordset(" ".join(MONTHS).lower() + " mr mrs ms dr prof sir st jr sr inc ltd co corp de van von")
_SAME_NAMES = [
    wordset("us usa america american americans"),
    wordset("uk britain british england english"),
    *map(wordset, ["france french", "spain spanish", "netherlands dutch holland", "switzerland swiss", "wales welsh"]),
    *map(wordset, ["ireland irish", "greece greek", "denmark danish", "poland polish", "finland finnish"]),
    *map(wordset, ["norway norwegian", "ussr soviet", "thailand thai", "scotland scottish scots"]),
]
_CODE = re.compile(r"\b[A-Z]+-?\d+\b")  # such as F22 or E-4012
_ADJECTIVE_ENDINGS = ("ing", "ed", "al", "ic", "ard", "ain")
_PLACE_ENDINGS = re.compile(r"(?:ian|ean|ese|ish|an|ia|en|ey|[aeiny])?s?$")


def unknown_opener(claim: str, text: str, before_any_word: bool = False) -> str:
    """Return the claim's first word, if it could be a name and the text lacks it.

    A first word has a capital whatever it is. Before a noun it could as well be an adjective, so there it counts only
    with `before_any_word`.
    """
    opening = re.match(r"([A-Z][a-z]{2,})(?:['’]s \w+|,? (\w+))", claim)
    if not opening:
        return ""
    opener, next_word = opening.groups()
    is_subject = next_word is None or is_verb(next_word)
    if not (is_subject or (before_any_word and "," not in opening[0])):
        return ""
    word = opener.lower()
    if word in STOP_WORDS | PLAIN_WORDS or is_verb(word) or word.endswith(("ly", "ing", "tion", "ers", "ists")):
        return ""
    is_unknown = not term_set(word) & term_set(text) and any(unknown_names(f"of {opener}", text))
    return opener if is_unknown else ""


def unknown_names(claim: str, text: str) -> Iterator[str]:
    """Yield a reason for each name that the text lacks. A part of a name is enough, unless it is someone else's."""
    known = {_root(word) for word in _parts(text)} | _initials(text)
    acronyms = set(_parts(" ".join(re.findall(r"\b(?:[A-Z]\.?){2,}", text))))
    units = _parts(" ".join(quantity.text for quantity in quantities(claim)))
    codes = set(filter(_CODE.fullmatch, names(text)))
    for name in names(_ABBREVIATION.sub("", claim)):
        if codes.intersection(_CODE.findall(name)):  # "Error F22", where the source has only "F22"
            continue
        is_opening = claim.startswith(name)  # its first word has a capital whatever it is, as in "Basic Raft"
        name = re.sub(r"-[a-z]{3,}\b", "", name)  # "HIV-positive"
        parts = [part for part in _parts(name) if part not in _NOT_NAMES and (part not in STOP_WORDS or part == "us")]
        parts = [part for part in parts if len(part) > 1 and part not in units and part not in PLAIN_WORDS]
        if not parts or _initials(name) & acronyms:
            continue
        found = [part for part in parts if known & _variants(part)]
        if not (found or "".join(parts) in known or _is_spelt_out(name, text)):
            yield f"The source does not name {name}."
        elif re.search(r"[\d+-]", name) or (is_opening and parts[0].endswith(_ADJECTIVE_ENDINGS)):
            continue
        elif other := _namesake(parts, found, text):
            yield f"The source names {other}, not {name}."


def _is_spelt_out(name: str, text: str) -> bool:
    """Return whether the text has "extracellular vesicles" for "EVs", or "RNA" for "siRNA"."""
    if kind := re.fullmatch(r"[a-z]{1,3}([A-Z]{3,})s?", name):
        return kind[1] in text
    letters = name.removesuffix("s")
    if not (letters.isascii() and letters.isalpha() and letters.isupper()):
        return False
    return bool(re.search(r"\b" + r"[a-z]{3,}[ -]".join(letters.lower()) + "[a-z]{3}", text))


def _namesake(parts: list[str], found: list[str], text: str) -> str:
    """Return "Marie Curie" where the claim has "Pierre Curie", but not "P. Curie" or "Dr Curie"."""
    for pair in pairwise(parts):
        if (pair[0] in found) == (pair[1] in found) or _TITLES.intersection(pair):
            continue
        shared, differing = (0, 1) if pair[0] in found else (1, 0)
        rivals = []  # each of the text's names that has the shared part, with what it has in place of the other
        for name in names(text):
            their_parts = [part for part in _parts(name) if part not in STOP_WORDS | _NOT_NAMES | _TITLES]
            rivals += [(name, theirs[differing]) for theirs in pairwise(their_parts) if theirs[shared] == pair[shared]]
        if rivals and all(part[0] != pair[differing][0] and part not in parts for _, part in rivals):
            return rivals[0][0]
    return ""


def _parts(text: str) -> list[str]:
    """Return the words in lower case and without accents, with "U.S." as one."""
    joined = re.sub(r"\b(?:[A-Z]\.){2,}|\b[A-Z](?:\.[A-Z])+\b", lambda initials: initials[0].replace(".", ""), text)
    return re.findall(r"[^\W\d_]+", unaccented(joined).lower())


def _initials(text: str) -> set[str]:
    """Return the acronyms, of two to six letters, that the text's names could go by."""
    acronyms: set[str] = set()
    for name in names(text):
        letters = [word[0].lower() for word in name.replace("-", " ").split() if word[0].isupper()]
        for length in range(2, 7):
            acronyms.update("".join(letters[at : at + length]) for at in range(len(letters) - length + 1))
    return acronyms


def _variants(part: str) -> set[str]:
    same_names = next((group for group in _SAME_NAMES if part in group), {part})
    return set(map(_root, same_names))


def _root(word: str) -> str:
    """Return the root that Kenya and Kenyan, Italy and Italian, or API and APIs have in common."""
    root = _PLACE_ENDINGS.sub("", word, count=1)
    if len(root) >= 4:
        return root
    return word.removesuffix("s") if len(word) > 3 else word


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
