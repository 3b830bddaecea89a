"""Where sentences begin and end in a paragraph of plain text."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from drp._text.language import ENGLISH, language_of
from drp._text.lexicon import CONJUNCTIONS, DETERMINERS, PREPOSITIONS

Span = tuple[int, int]

_ENDS_SENTENCE = re.compile(r"""[.!?…。！？．]["'”’)\]」』）»«]*$|[.!?]“$""")
_ORDINAL = re.compile(r"\b(?:[aiz]m|vom|zu[mr]|beim|de[mnrs]|die|das|ab|seit|jede[mnrs]?) \d\d?\. $", re.I)
_BRACKETS = str.maketrans(dict.fromkeys("\"“”‘’'()[]«»", " "))
_WIDE_SPACE = re.compile(r"[^\S\0-\x7f]")  # the splitter panics at one of these before a full stop
_RUNS_ON = DETERMINERS | PREPOSITIONS | CONJUNCTIONS
WRAP_WIDTHS = range(45, 131)  # characters; editors wrap text at a width in this range
_FULL_LINE = 0.7  # of the longest line; a shorter one was ended on purpose
_LONG = 450  # characters; past this a "sentence" is usually several inside one quotation
_CHUNK = 5000  # the splitter slows down sharply on longer input


def ends_sentence(text: str) -> bool:
    return bool(_ENDS_SENTENCE.search(text[-8:]))


def sentence_spans(text: str) -> list[Span]:
    return list(iter_sentence_spans(text))


def iter_sentence_spans(text: str) -> Iterator[Span]:
    """Yield the start and end of each sentence, without the space around it."""
    for run in _runs_of_lines(text):
        for start, end in _split(text, run):
            piece = text[start:end]
            if piece.strip():
                yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _runs_of_lines(text: str) -> Iterator[Span]:
    """Yield the spans of lines that belong together. A break is soft in wrapped text, and hard after a sub-heading."""
    lines = text.split("\n")
    longest = max(len(line.strip()) for line in lines)
    is_wrapped = longest in WRAP_WIDTHS
    start = position = 0
    for line, following in pairwise(lines):
        position += len(line) + 1
        line = line.strip()
        runs_on = line.endswith((",", ";", "-", "，", "、", "；")) or line.rsplit(" ", 1)[-1] in _RUNS_ON
        is_full = is_wrapped and len(line) > _FULL_LINE * longest
        if not (runs_on or is_full or following.lstrip()[:1].islower()):
            yield start, position
            start = position
    yield start, len(text)


def _split(text: str, run: Span) -> Iterator[Span]:
    start, end = run
    while start < end:
        spans = _boundaries(text[start : min(end, start + _CHUNK)].replace("\n", " "), start)
        if start + _CHUNK < end and len(spans) > 1:
            spans.pop()  # cut off by the chunk's end; the next chunk starts with it
        for first, last in spans:
            yield from _split_quotation(text, first, last) if last - first > _LONG else [(first, last)]
        start = spans[-1][1]


def _split_quotation(text: str, start: int, end: int) -> list[Span]:
    """Split a long span again with its quotation marks and brackets blanked, since the splitter never cuts in them."""
    spans = _boundaries(text[start:end].replace("\n", " ").translate(_BRACKETS), start)
    # Blanked brackets count as space, so an opening one has to be handed back to its sentence.
    cuts = [max(text.rfind(" ", start, first) + 1, start) or first for first, _ in spans[1:]]
    return list(pairwise([start, *sorted({cut for cut in cuts if start < cut < end}), end]))


def _boundaries(text: str, offset: int) -> list[Span]:
    text = text if text.isascii() else _WIDE_SPACE.sub(" ", text)
    language = language_of(text)
    rules = ENGLISH if language == "other" else language
    ends = {found["end_index"] for found in sentencex.get_sentence_boundaries(rules, text)}
    if language != ENGLISH:
        ends = {end for end in ends if not _goes_on(text, end, language)}
    cuts = sorted({0, len(text)} | {end for end in ends if end < len(text)})
    return [(offset + a, offset + b) for a, b in pairwise(cuts)]


def _goes_on(text: str, end: int, language: str) -> bool:
    """Return whether the splitter cut too early: at a German ordinal, or between a Japanese quotation and its verb."""
    if language == "de":
        return bool(_ORDINAL.search(text[max(0, end - 12) : end]))
    return text[end - 1 : end] in ("」", "』") and text.startswith(("と", "って"), end)
