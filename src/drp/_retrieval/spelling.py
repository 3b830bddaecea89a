"""Reads a misspelt word of a query as the word that the sources have."""

import re
from collections.abc import Callable, Iterator, Mapping
from string import ascii_lowercase

from drp._inference.embedder import Embedder
from drp._retrieval.keywords import Keywords
from drp._text.words import terms, words

_SHORTEST = 5  # letters; one edit away from a shorter word there is nearly always another word


def corrections(text: str, keywords: Keywords, embedder: Embedder, text_of: Callable[[str], str]) -> dict[str, str]:
    """Return, for each word that neither the sources nor the language have, the sources' word one edit away.

    The embedder's vocabulary stands for the language.
    Codes and acronyms are left alone: E-4021 is not a misspelling of E-4012.
    """
    found = {}
    for word in words(text):
        is_plain = word.isascii() and word.isalpha() and word[1:].islower() and len(word) >= _SHORTEST
        if is_plain and terms(word) and not keywords.frequency(word) and not embedder.knows(word.lower()):
            known = [(count, edit) for edit in set(_edits(word.lower())) if (count := keywords.frequency(edit))]
            for _, edit in sorted(known, reverse=True):
                # The index holds stems, which many non-words share.
                if embedder.knows(edit) or any(edit in words(text_of(key).lower()) for key in keywords.search(edit, 5)):
                    found[word] = word[0] + edit[1:]
                    break
    return found


def corrected(text: str, corrections: Mapping[str, str]) -> str:
    return re.sub(r"\w+", lambda word: corrections.get(word[0], word[0]), text)


def _edits(word: str) -> Iterator[str]:
    """Yield the words with one letter dropped, added, changed or swapped. The first letter is seldom mistyped."""
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            yield start + letter + rest[1:]
