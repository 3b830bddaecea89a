"""Cuts a document into passages where its author cut, and makes the excerpt that shows one in its own form."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from drp._documents.limits import CUT
from drp._records import Block, Document, Sentence, TextRun
from drp._text.language import language_of
from drp._text.questions import points_back
from drp._text.sentences import ends_sentence
from drp._text.words import word_count

# Small blocks are merged up to the first size, about what the embedder takes in well. A list, table or paragraph is
# divided only past the second.
_USUAL_WORDS, _MOST_WORDS = 110, 170
_LEAD_IN_WORDS = 30  # a paragraph this short introduces the list, table or code after it, even without a colon
_LEAD_IN_SENTENCES = 20  # how far into a paragraph its lead-in is looked for


class Boundary(IntEnum):
    """How firmly the author has separated a sentence from the one before it."""

    LEAD_IN = 0
    SENTENCE = 1
    NESTED = 2
    ITEM = 3
    PARAGRAPH = 4
    SECTION = 5  # or something stands between them that cannot be quoted


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences that are indexed, ranked and quoted together."""

    first: int  # this and `end` count sentences
    end: int
    headings: tuple[str, ...]  # outermost first
    lead_in: str  # of the list or table that it is a later part of
    text: str
    links: tuple[str, ...]

    @cached_property
    def language(self) -> str:
        return language_of(self.text)


def passages_of(document: Document) -> list[Passage]:
    sentences, paths = document.sentences, heading_paths(document)
    boundaries = [boundary(document, number) for number in range(len(sentences))]
    words = list(accumulate((word_count(sentence.text) for sentence in sentences), initial=0))
    passages = []
    opening = 0  # the first sentence of the latest paragraph
    for first, end in _cut(0, len(sentences), Boundary.SECTION, boundaries, words):
        own = sentences[first:end]
        if own[0].form != "debris":
            lines: list[str] = []
            links: list[str] = []
            for number, group in groupby(own, lambda sentence: sentence.block):
                lines.append(" ".join(sentence.text for sentence in group))
                links += document.block(number).links
            headings = paths[own[0].block] if paths else tuple(filter(None, [own[0].heading]))
            lead_in = _lead_in(sentences, boundaries, opening) if boundaries[first] < Boundary.PARAGRAPH else ""
            passages.append(Passage(first, end, headings, lead_in, "\n".join(lines), tuple(dict.fromkeys(links))))
        opening = max((n for n in range(first, end) if boundaries[n] >= Boundary.PARAGRAPH), default=opening)
    return passages


def heading_paths(document: Document) -> list[tuple[str, ...]]:
    """Return, for each block, the headings that it stands under."""
    paths, open_headings, path = [], list[Block](), tuple[str, ...]()
    for block in document.blocks:
        if block.kind == "heading":
            open_headings = [*(outer for outer in open_headings if outer.depth < block.depth), block]
            path = tuple(heading.text for heading in open_headings if heading.text)
        paths.append(path)
    return paths


def _lead_in(sentences: Sequence[Sentence], boundaries: Sequence[Boundary], opening: int) -> str:
    """Return the sentence that introduces the list or table whose paragraph opens at `opening`, if one does."""
    for number in range(opening + 1, min(opening + _LEAD_IN_SENTENCES, len(sentences))):
        if boundaries[number] != Boundary.SENTENCE:
            return sentences[number - 1].text if boundaries[number] == Boundary.LEAD_IN else ""
    return ""


def boundary(document: Document, number: int) -> Boundary:
    """Return the boundary between the sentence with this number and the one before it."""
    if number == 0:
        return Boundary.SECTION
    before, after = document.sentences[number - 1], document.sentences[number]
    between = document.blocks[before.block + 1 : after.block]
    if (
        before.heading != after.heading
        or (before.page != after.page and before.block != after.block)  # a link opens one page
        or "debris" in (before.form, after.form)
        or any(block.kind in ("heading", "break") for block in between)
        or CUT in document.text[before.end : after.start]
    ):
        return Boundary.SECTION
    if before.block == after.block:
        return Boundary.SENTENCE
    upper, lower = document.block(before.block), document.block(after.block)
    if _introduces(before, upper, lower):
        return Boundary.LEAD_IN
    if lower.depth and upper.depth:
        return Boundary.ITEM if lower.marker and lower.depth == 1 else Boundary.NESTED
    is_same_kind = upper.kind == lower.kind == "row" or (upper.quoted and lower.quoted)
    return Boundary.ITEM if is_same_kind and not between else Boundary.PARAGRAPH


def _introduces(last: Sentence, upper: Block, lower: Block) -> bool:
    if upper.kind != "paragraph" or lower.depth < upper.depth or (lower.marker and lower.depth == upper.depth):
        return False
    if upper.callout or last.text.endswith((":", "：")):
        return True
    is_other_kind = lower.kind != "paragraph" or lower.depth > upper.depth
    return is_other_kind and (word_count(last.text) <= _LEAD_IN_WORDS or not ends_sentence(last.text))


def _cut(
    first: int, end: int, level: int, boundaries: Sequence[Boundary], words: Sequence[int]
) -> Iterator[tuple[int, int]]:
    """Yield ranges of sentences, cut at the firmest boundaries that make them short enough.

    `words[n]` is the number of words before sentence n.
    """
    cuts = [first, *(n for n in range(first + 1, end) if boundaries[n] >= level), end]
    most_words = _USUAL_WORDS if level == Boundary.SECTION else _MOST_WORDS
    start = first
    for piece_start, piece_end in pairwise(cuts if first < end else []):
        is_too_long = words[piece_end] - words[piece_start] > most_words
        is_full = words[piece_end] - words[start] > _USUAL_WORDS
        if start < piece_start and (level == Boundary.SECTION or is_too_long or is_full):
            yield start, piece_start
            start = piece_start
        if is_too_long and level > Boundary.LEAD_IN:
            yield from _cut(piece_start, piece_end, level - 1, boundaries, words)
            start = piece_end
    if start < end:
        yield start, end


def trim_passage(document: Document, numbers: range, key: int, least_words: int) -> range:
    """Return the key sentence and enough around it to be understood. A list, table or code keeps its form."""
    first, end = key, key + 1

    def words() -> int:
        return sum(word_count(sentence.text) for sentence in document.sentences[first:end])

    def is_joined(number: int) -> bool:
        return boundary(document, number) == Boundary.LEAD_IN or document.sentences[number].form != "prose"

    if first > numbers.start and points_back(" ".join(document.sentences[key].text.split()[:3])):
        first -= 1
    while words() < least_words and (first > numbers.start or end < numbers.stop):
        if end < numbers.stop:
            end += 1
        else:
            first -= 1
    while end < numbers.stop and is_joined(end):
        end += 1
    while first > numbers.start and is_joined(first):
        first -= 1
    return range(first, end)


def excerpt_of(document: Document, sentences: Sequence[Sentence], key_starts: Collection[int] = ()) -> list[Block]:
    """Return consecutive sentences as blocks that hold their own text. Rows get their table's header."""
    blocks: list[Block] = []
    previous = -1
    for number, group in groupby(sentences, lambda sentence: sentence.block):
        own, block = list(group), _without_references(document.block(number))
        if block.kind == "row":
            if previous != number - 1 or not blocks:
                blocks += _header_of(document, number)
            is_key = own[0].start in key_starts
            blocks.append(block.replace(cells=[[run.replace(is_key=is_key) for run in cell] for cell in block.cells]))
        else:
            above = document.block(max(number - 1, 0))
            if above.callout and previous != number - 1 and not _has_sentences(document, number - 1, own[0]):
                blocks.append(_without_references(above))  # a callout with no title of its own
            blocks.append(block.replace(runs=list(_runs(document, own, key_starts))))
        previous = number
    return _outdent(blocks)


def _without_references(block: Block) -> Block:
    return block.replace(links=[], embeds=[], id="", anchor="")


def _has_sentences(document: Document, block: int, following: Sentence) -> bool:
    before = document.numbers(0, following.start)
    return bool(before) and document.sentences[before[-1]].block == block


def _header_of(document: Document, number: int) -> list[Block]:
    while number and document.block(number).kind == "row":
        number -= 1
    return [_without_references(document.block(number))] if document.block(number).kind == "header" else []


def _runs(document: Document, sentences: Sequence[Sentence], key_starts: Collection[int]) -> Iterator[TextRun]:
    for before, sentence in pairwise([None, *sentences]):
        assert sentence is not None
        if before and (gap := document.text[before.end : sentence.start]):
            yield TextRun(text="\n" if "\n" in gap and not ends_sentence(before.text) else " ")
        for run in sentence.runs or [TextRun(text=sentence.text)]:
            yield run.replace(is_key=sentence.start in key_starts and sentence.form != "code")


def _outdent(blocks: list[Block]) -> list[Block]:
    """Return the blocks so that a list starts at the margin, and no item is nested under nothing."""
    open_depths: list[int] = []
    outdented = []
    for block in blocks:
        deepest = block.depth - 1 if block.marker else block.depth  # a new item closes the one before it
        open_depths = [depth for depth in open_depths if depth <= deepest]
        if block.marker:
            open_depths.append(block.depth)
        outdented.append(block.replace(depth=len(open_depths)))
    return outdented


def text_of(excerpt: Sequence[Block]) -> str:
    """Return an excerpt's clean text, a block to a line."""
    lines = []
    for block in excerpt:
        indent = "  " * (block.depth - 1)
        lines.append(f"{indent}{block.marker} {block.text}" if block.marker else block.text)
    return "\n".join(filter(None, lines))
