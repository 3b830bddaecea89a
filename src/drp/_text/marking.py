"""Marks the words of a query in a passage."""

import re
from collections.abc import Set

from drp._text.words import term_set

_WORD = re.compile(r"([^\W_]+)")
_LEAD = 8  # words that are shown before the first marked one


def marked(text: str, wanted: Set[str]) -> list[tuple[str, bool]]:
    """Return the text in pieces, each with whether it is a word with one of the wanted terms."""
    return [(piece, not wanted.isdisjoint(term_set(piece))) for piece in _WORD.split(text) if piece]


def snippet(text: str, wanted: Set[str], length: int) -> str:
    """Return the run of about `length` words that holds most of the wanted terms, on one line."""
    words = text.split()
    held = [term_set(word) & wanted for word in words]
    last = max(0, len(words) - length)
    starts = [0] + [min(max(0, place - _LEAD), last) for place, terms in enumerate(held) if terms]
    start = max(starts, key=lambda start: len(frozenset().union(*held[start : start + length])))
    shown = " ".join(words[start : start + length])
    return ("… " if start else "") + shown + (" …" if start < last else "")
