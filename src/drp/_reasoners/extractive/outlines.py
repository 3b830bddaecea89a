"""What a work's layout shows: its names, its opening, its sections, its links and its lists of alternatives."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from drp._documents.markdown.inline import LINK_LABEL, LINK_TARGET
from drp._documents.passages import Boundary, boundary
from drp._records import Document, Sentence
from drp._retrieval.work import Work
from drp._text.wikilinks import WIKILINK
from drp._text.words import holds_phrase, term_set, word_count, words

_LINK = re.compile(rf"{WIKILINK}|\[{LINK_LABEL}\]{LINK_TARGET}")
_POINTER_WORDS = 3  # beside its links, as in "See also: [[A]] and [[B]]"
_OPENING_WORDS, _LONGEST_OPENING = 30, 100  # an opening stops at a block's end after the first, anywhere at the second
_LONGEST_ALTERNATIVES = 200  # words


def named(name: str, works: Iterable[Work]) -> Work | None:
    """Return the work that has this name as its title, its file name or an alias; best if letter for letter."""
    wanted = term_set(name)
    alike = [work for work in works if wanted and wanted in map(term_set, work.source.names)]
    return min(alike, key=lambda work: name.casefold() not in map(str.casefold, work.source.names), default=None)


def main_work(topic: str, works: Sequence[Work]) -> Work | None:
    """Return the work on a topic as a whole: the one named after it, or else one that has it in its title."""
    titled = [work for work in works if holds_phrase(work.source.title, topic)]
    # Several such notes each cover a part of the topic, where several pages each cover all of it.
    pages = [work for work in titled if not work.source.own]
    candidates = titled if len(titled) == 1 else pages
    return named(topic, works) or next(iter(candidates), None)


def links_of(work: Work) -> list[str]:
    return list(dict.fromkeys(link for passage in work.passages for link in passage.links))


def links_in(document: Document, sentences: Iterable[Sentence]) -> list[str]:
    return list(dict.fromkeys(link for sentence in sentences for link in document.block(sentence.block).links))


def leads_to(document: Document, sentences: Iterable[Sentence], work: Work) -> bool:
    return any(named(link, [work]) for link in links_in(document, sentences))


def is_pointer(document: Document, sentence: Sentence, at_end: bool = False) -> bool:
    """Return whether a sentence only points elsewhere. With `at_end`, no word may follow its last link."""
    around = _LINK.split(document.text[sentence.start : sentence.end])
    if len(around) == 1 or (at_end and words(around[-1])):
        return False
    return len(words(" ".join(around))) <= _POINTER_WORDS


def opening(work: Work, heading: str = "") -> list[Sentence]:
    """Return the first thing that a work, or one of its sections, says."""
    document = work.document
    for passage in work.passages:
        if heading and heading not in passage.headings:
            continue
        for number in range(passage.first, passage.end):
            if not is_pointer(document, document.sentences[number]):
                return _excerpt_from(document, number)
    return []


def _excerpt_from(document: Document, first: int) -> list[Sentence]:
    """Return a short excerpt that starts at this sentence, and does not end on a lead-in or a pointer."""
    sentences, end = document.sentences, first + 1
    while end < len(sentences):
        gap, size = boundary(document, end), _word_count(sentences[first:end])
        if gap >= Boundary.SECTION:
            break
        if gap == Boundary.PARAGRAPH and (size >= _OPENING_WORDS or is_pointer(document, sentences[end])):
            break
        if size + _word_count([sentences[end]]) > _LONGEST_OPENING:
            if gap == Boundary.LEAD_IN and end > first + 1:
                end -= 1
            break
        end += 1
    return sentences[first:end]


def sections(work: Work) -> list[str]:
    """Return the outermost headings below the title that have something to say."""
    paths = [[name for name in passage.headings if name != work.source.title] for passage in work.passages]
    return [heading for heading in dict.fromkeys(path[0] for path in paths if path) if opening(work, heading)]


def alternatives(work: Work, topic: str) -> Iterator[list[Sentence]]:
    """Yield the lists that divide a topic into branches, each with its lead-in.

    The lead-in names the topic, several items have points of their own, and those link to notes or head sections.
    """
    document, headings = work.document, set(map(term_set, sections(work)))
    sentences = document.sentences
    for is_list, group in groupby(range(len(sentences)), lambda n: document.block(sentences[n].block).depth > 0):
        numbers = list(group)
        if not is_list or boundary(document, numbers[0]) != Boundary.LEAD_IN:
            continue
        lead_in = [sentence for sentence in sentences if sentence.block == sentences[numbers[0] - 1].block]
        body = [sentences[number] for number in numbers]
        with_points = [item for item in _list_items(document, body) if document.block(item[-1].block).depth > 1]
        branches = [item for item in with_points if links_in(document, item) or term_set(item[0].text) in headings]
        names_topic = holds_phrase(" ".join(sentence.text for sentence in lead_in), topic)
        if names_topic and len(branches) > 1 and _word_count(lead_in + body) <= _LONGEST_ALTERNATIVES:
            yield lead_in + body


def _list_items(document: Document, sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    """Return the sentences of a list, grouped by its outermost items."""
    items: list[list[Sentence]] = []
    for sentence in sentences:
        block = document.block(sentence.block)
        if not items or (block.depth == 1 and block.marker and sentence.block != items[-1][-1].block):
            items.append([])
        items[-1].append(sentence)
    return items


def _word_count(sentences: Iterable[Sentence]) -> int:
    return sum(word_count(sentence.text) for sentence in sentences)
