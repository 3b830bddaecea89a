"""Joins lines into running text. A hyphen at a line's end is dropped if it only divides a word."""

import re
from functools import cache
from typing import TYPE_CHECKING

from drp._text.language import ENGLISH, language_of
from drp._text.words import words

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_HYPHENS = ("-", "‐")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # scripts with no spaces
_CONJUNCTIONS = {"and", "or", "to", "und", "oder"}  # as in "pre- and post-war"


class LineJoiner:
    """Joins a document's lines. It judges a hyphen by the document's own spelling, then by an English dictionary."""

    def __init__(self, lines: list[str]) -> None:
        self._words: set[str] = set()
        is_divided = False
        for line in lines:
            found = words(line.lower())[1:] if is_divided else words(line.lower())
            is_divided = line.endswith(_HYPHENS)
            self._words.update(found[:-1] if is_divided else found)
        self._is_english = language_of(" ".join(lines[:200])) == ENGLISH

    def join(self, lines: list[str]) -> str:
        return "".join(map(self.ending, lines, [*lines[1:], ""]))

    def ending(self, line: str, following: str) -> str:
        """Return a line as it stands before the next: with a space, with its hyphen, or with neither."""
        if not following or (_UNSPACED.match(line[-1]) and _UNSPACED.match(following)):
            return line
        last, first = line.rsplit(" ", 1)[-1], following.split(" ", 1)[0]
        if first.startswith("//"):
            return line
        if "://" in last:
            is_cut = last.endswith(("/", ".", "-", "_", "=")) and re.match(r"[a-z\d].*[/.\d_-]\w", first)
            return line if is_cut or last.endswith(_HYPHENS) else line + " "
        if len(last) > 1 and last.endswith(("–", "—", "/")):
            return line
        if len(last) < 2 or not last.endswith(_HYPHENS):
            return line + " "
        head, tail = words(last[-60:]), words(first)
        if head and tail and last[-2].isalpha() and first[0].isalpha() and self._is_one_word(head[-1], tail[0]):
            return line[:-1]
        return line + " " if first in _CONJUNCTIONS else line

    def _is_one_word(self, head: str, tail: str) -> bool:
        if f"{head}-{tail}".lower() in self._words:
            return False
        if (head + tail).lower() in self._words:
            return True
        if head.isupper() != tail[0].isupper():  # "non-European", "DNA-binding"
            return False
        is_compound = "-" in head + tail
        head, tail = head.lower().rsplit("-")[-1], tail.lower().split("-")[0]
        if self._is_english and head + tail in _dictionary():
            return True
        if tail in _CONJUNCTIONS:
            return False
        if not self._is_english:
            return not is_compound
        return not all(part in self._words or part in _dictionary() for part in (head, tail))


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(language="en")
