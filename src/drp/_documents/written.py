"""What Markdown and plain text share: the stored text is the file's own, so offsets have to lead back into it."""

import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from drp._decoding import well_formed
from drp._documents.limits import CUT, within_limits
from drp._records import Document, Sentence
from drp._text.words import composed


def read_as_written(text: str, read: Callable[[str], Document]) -> Document:
    """`read` is given the text with its accents composed, so that both ways of saving them read alike."""
    text = well_formed(within_limits(text))
    document = read(composed(text))
    sentences = document.sentences if document.text == text else _placed_in(text, document)
    return document.replace(text=text, sentences=_clear_of_cuts(text, sentences) if CUT in text else sentences)


def _placed_in(text: str, document: Document) -> list[Sentence]:
    here, there = _decomposed_offsets(text), _decomposed_offsets(document.text)
    spans = ((s, bisect_left(here, there[s.start]), bisect_left(here, there[s.end])) for s in document.sentences)
    return [sentence.replace(start=min(start, end - 1), end=end) for sentence, start, end in spans]


def _clear_of_cuts(text: str, sentences: list[Sentence]) -> list[Sentence]:
    """A quote across a dropped image would not be the file's text."""
    return [each.replace(form="debris") if CUT in text[each.start : each.end] else each for each in sentences]


def _decomposed_offsets(text: str) -> "array[int]":
    """Where each character would start if all were decomposed, which is the same for either form."""
    lengths = {character: len(unicodedata.normalize("NFD", character)) for character in set(text)}
    return array("I", accumulate(map(lengths.__getitem__, text), initial=0))
