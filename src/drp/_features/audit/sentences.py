"""Divides a block into sentences, each with the citations that stand in it or follow it.

A citation is narrative if its words are part of the sentence ("[Smith](url) found that"), and parenthetical if it only
names the source ("in May [1]."). The text of a parenthetical citation is taken out of the sentence.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from drp._documents.blocks import tidy
from drp._features.audit.citations import (
    FILE_ENDING,
    MARKER,
    Citation,
    InlineElement,
    InlineNode,
    citing_elements,
    count_words,
    numbers_in,
    visible_text,
)
from drp._features.audit.references import ReferenceFinder, ReferenceList
from drp._text.lexicon import CONJUNCTIONS, DETERMINERS, PREPOSITIONS, STOP_WORDS
from drp._text.sentences import ends_sentence, sentence_spans

_FEWEST_WORDS = 3  # of a sentence
_NEARBY = 80  # characters that are looked at on either side of a citation
_TAKES_OBJECT = CONJUNCTIONS | DETERMINERS | PREPOSITIONS | {"is", "are", "was", "were", "see"}
_SOURCE_NAME = re.compile(
    rf"(?:source|link|ref|citation|here)?[: ]*\d*|(?:[\w-]+\.)+[a-z]{{2,}}(?:/\S*| ?\+\d+)?"
    rf"|.*{FILE_ENDING}|oai_citation.*",
    re.IGNORECASE,
)
_INTRODUCTION = r"(?:see(?: also)?|cf\.|via|from|per|(?:sources?|refs?|references?|citations?):?)"
_BRACKET = re.compile(rf"[(\[]\s*(?:{_INTRODUCTION}\s*)?\Z", re.IGNORECASE)
_SOURCE_LABEL = re.compile(rf"(?:\A|(?<=[.!?\n]))[\s—–-]*{_INTRODUCTION}\s*\Z", re.IGNORECASE)
_ATTRIBUTION = re.compile(
    r"\s*(?:(?:also )?(?:says?|states?|reports?|notes?|finds?|found|shows?|claims?|confirms?)(?: that)?|,) "
)
_ACCORDING_TO = re.compile(r"according to \Z", re.IGNORECASE)
# Google Docs exports a raised number as a plain one: "in 1868.1 Next", "networks26."
_BARE_NUMBER = re.compile(
    r"(?:(?<=[^\d\s][.,;!?])|(?<=[.!?][\"”’)])|(?<=\A[.,;])|(?P<decimal>(?<=\d\.)))\d{1,3}(?:,\d{1,3})*(?=\s|\Z)"
    r"|(?<=[a-z]{4})\d{1,3}(?=[.,;:](?!\d)|\Z)"
)
_BARE_OR_SPACED = re.compile(rf"{_BARE_NUMBER.pattern}|(?<=[a-z)]{{3}} )(?<!ed )\d{{1,3}}(?=[.,;:](?!\S))")
_BARE_IN_CELL = re.compile(rf"{_BARE_NUMBER.pattern}|(?<=[^\s,] )\d{{1,3}}\Z")
_ENDS_IN_LETTER = re.compile(r"[\d\s°][A-Z]\.\Z")  # which the splitter takes for an initial
_WHOLE_FIGURE = re.compile(r"(?:\b(?:1\d|20)\d\d|\d[.,]\d+)\.\Z")  # which no further decimal can follow


@dataclass
class CitingSentence:
    """A sentence without its parenthetical citations, and all that it cites."""

    line: int
    text: str
    citations: list[Citation] = field(default_factory=list)
    closing: list[Citation] = field(default_factory=list)  # those that stand at its end
    claim: str = ""  # the text after "[1] says"
    asides: list[str] = field(default_factory=list)  # the words of its parenthetical citations, such as a page's title


@dataclass
class _CitationPosition:
    """Where a link or marker stood in a block's text, and what it cites."""

    offset: int
    citations: list[Citation]
    is_parenthetical: bool
    claim_start: int = 0  # the offset after "[1] says"
    aside: str = ""  # the words that were taken out


def split_sentences(
    nodes: Sequence[InlineNode], line: int, references: ReferenceFinder, is_cell: bool = False
) -> list[CitingSentence]:
    """Return the sentences. A block that is nothing but citations gives one with no text."""
    listed = references.list_for(line)
    if not listed.is_marked:
        nodes = list(_with_bare_numbers(nodes, listed, is_cell))
    block = _BlockText(line, references, is_cell)
    block.read([_unless_undefined(node, listed) for node in nodes])
    text = "".join(block.characters)

    spans = []
    for first, last in pairwise([0, *block.sentence_starts, len(text)]):
        spans += [(first + start, first + end) for start, end in sentence_spans(text[first:last])]
    spans = [(start, end) for start, end in spans if count_words(text[start:end])] or [(0, 0)]
    starts = [start for start, _ in spans]
    sentences = [
        CitingSentence(line + bisect_left(block.line_ends, start), tidy(text[start:end])) for start, end in spans
    ]

    for position in block.positions:
        # Between two sentences, a parenthetical citation ends the first, and a narrative one opens the second.
        find = bisect_left if position.is_parenthetical else bisect_right
        number = max(0, find(starts, position.offset) - 1)
        sentence, end = sentences[number], spans[number][1]
        sentence.citations += position.citations
        if count_words(position.aside) >= _FEWEST_WORDS:
            sentence.asides.append(position.aside)
        rest = text[position.offset : min(end, position.offset + _NEARBY)]
        if position.is_parenthetical and not count_words(rest):
            sentence.closing += position.citations
        if position.claim_start and not sentence.claim:
            claim = tidy(text[position.claim_start : end])
            sentence.claim = claim[:1].upper() + claim[1:]
    return sentences


def _unless_undefined(node: InlineNode, listed: ReferenceList) -> InlineNode:
    """Return as text what only has the form of a link by reference, such as a[i][j]."""
    if isinstance(node, str) or node.kind != "link" or not node.labels:
        return node
    label = node.labels[0]
    return node if label.isdecimal() or listed.find(label) else f"[{node.words}][{label}]"


def _with_bare_numbers(nodes: Sequence[InlineNode], listed: ReferenceList, is_cell: bool) -> Iterator[InlineNode]:
    """Yield the nodes, with a marker for each bare number that is a label in the reference list."""
    # After a space a number is far more often a figure, so that form counts only under Gemini's title.
    in_prose = _BARE_OR_SPACED if listed.title.lower() == "works cited" else _BARE_NUMBER
    pattern = _BARE_IN_CELL if is_cell else in_prose
    for node in nodes:
        if isinstance(node, InlineElement):
            yield node
            continue
        position = 0
        for match in pattern.finditer(node):
            labels = numbers_in(match[0])
            if labels and all(map(listed.find, labels)) and not _is_figure(match):
                yield node[position : match.start()]
                yield InlineElement("marker", match[0], labels=labels)
                position = match.end()
        yield node[position:]


def _is_figure(match: re.Match[str]) -> bool:
    """Return whether a bare number is part of what the sentence says, as in "2.5 kW" and "up to 5"."""
    before = match.string[max(0, match.start() - _NEARBY) : match.start()]
    following = match.string[match.end() : match.end() + _NEARBY].split()[:1]
    if match["decimal"] is None:
        word = "".join(before.split()[-1:])
        is_counted = _takes_object(before) or (word.istitle() and bool(following))  # as in "Phase 2, which"
        return (before.endswith(" ") and is_counted) or word.lower() in ("no.", "fig.", "p.")
    if following and not following[0][0].isupper():
        return True
    if _WHOLE_FIGURE.search(before):
        return False
    if not following:
        return count_words(before) < 5
    return following[0].lower().rstrip(",") not in STOP_WORDS


def _takes_object(text: str) -> bool:
    return "".join(text.lower().split()[-1:]) in _TAKES_OBJECT


class _BlockText:
    """A block's text without its parenthetical citations, and the position of every citation in it."""

    def __init__(self, line: int, references: ReferenceFinder, is_cell: bool) -> None:
        self._line, self._references, self._is_cell = line, references, is_cell
        self.characters: list[str] = []
        self.line_ends: list[int] = []
        self.positions: list[_CitationPosition] = []
        self.sentence_starts: list[int] = []  # the splitter would give the "[1]" of "[1] says" to the sentence before

    def read(self, nodes: Sequence[InlineNode]) -> None:
        parts = _group(nodes)
        used = 0  # characters at the start of the next part that went with a citation
        for at, part in enumerate(parts):
            if citing_elements(part):
                used = self._add_citations(part, visible_text(parts[at + 1]) if at + 1 < len(parts) else "")
                continue
            for node in part:
                self._add(visible_text([node])[used:], is_source=isinstance(node, str))
                used = 0

    def _add(self, text: str, is_source: bool = True) -> None:
        if is_source:
            self.line_ends += [len(self.characters) + match.start() for match in re.finditer("\n", text)]
        self.characters += text

    def _add_citations(self, group: list[InlineNode], after: str) -> int:
        """Add neighbouring citations, and return how much of the text after them goes with them."""
        before, elements = "".join(self.characters[-_NEARBY:]), citing_elements(group)
        opening = _BRACKET.search(before)
        closing = re.match(r"(?:, (?:pp?\. ?)?[\d–-]+)?\s*[)\]]", after)
        if opening and closing:
            self._add_parenthetical(group, len(opening[0]))
            self._end_sentence_at_letter(after[closing.end() :])
            return closing.end() + self._repeated_stop(after[closing.end() :])
        opens_sentence = not before.strip() or ends_sentence(before.rstrip())
        attribution = _ATTRIBUTION.match(after)
        is_subject = opens_sentence and before[-1:] in ("", " ", "\n") and re.match(r" [a-z]", after)
        if attribution and (is_subject or _ACCORDING_TO.search(before)):
            self._add_narrative(group, attribution.end())
            return 0
        label = None if re.match(r" ?[a-z]|, ", after) else _SOURCE_LABEL.search(before)
        count = 0 if label else _count_narrative(elements, before, after, self._is_cell)
        if is_subject and elements[0].kind != "superscript" and (count or not before.strip()):
            count = len(elements)
        if count == len(elements):
            self._add_narrative(group)
            return 0
        split = next(at for at, node in enumerate(group) if node is elements[count])
        self._add_narrative(group[:split])
        self._add_parenthetical(group[split:], len(label[0]) if label else 0)
        self._end_sentence_at_letter(after)
        if after[:1].isalnum() and before[-1:].isascii():
            self._add(" ")
        return self._repeated_stop(after)

    def _end_sentence_at_letter(self, after: str) -> None:
        """End the sentence at "700 W.[1]" or "vitamin D.[1]". No citation stands between an initial and its name."""
        before = "".join(self.characters[-8:])
        stop = "." if after.startswith(".") and not before.endswith(".") else ""
        if _ENDS_IN_LETTER.search(before + stop) and after.removeprefix(stop).lstrip()[:1].isupper():
            self.sentence_starts.append(len(self.characters) + len(stop))

    def _repeated_stop(self, after: str) -> int:
        """Return 1 if the text after a citation repeats the full stop before it, else 0."""
        return 1 if after.startswith(".") and ends_sentence("".join(self.characters[-8:])) else 0

    def _add_narrative(self, group: Sequence[InlineNode], attribution_length: int = 0) -> None:
        start = len(self.characters)
        if group and ends_sentence("".join(self.characters[-8:]).rstrip()):
            self.sentence_starts.append(start)
        self._add(visible_text(group))
        claim_start = len(self.characters) + attribution_length if attribution_length else 0
        for element in citing_elements(group):
            citations = self._references.citations(element, self._line)
            self.positions.append(_CitationPosition(start, citations, False, claim_start))

    def _add_parenthetical(self, group: Sequence[InlineNode], introduction: int) -> None:
        """Record the citations, and remove the `introduction` characters before them, such as “(see ”."""
        del self.characters[len(self.characters) - introduction :]
        while self.characters and self.characters[-1] in " \t\n—–":
            self.characters.pop()
        end = len(self.characters)
        moved = bisect_left(self.line_ends, end)
        inside = sum(node.count("\n") if isinstance(node, str) else node.line_ends for node in group)
        self.line_ends[moved:] = [end] * (len(self.line_ends) - moved + inside)
        for element in citing_elements(group):
            citations = self._references.citations(element, self._line)
            is_number = element.kind in ("marker", "superscript") and MARKER.fullmatch(element.words)
            self.positions.append(_CitationPosition(end, citations, True, aside="" if is_number else element.words))


def _group(nodes: Sequence[InlineNode]) -> list[list[InlineNode]]:
    """Return groups of text and groups of citations in turn. Commas between two citations go with them."""
    nodes = [node for node in nodes if node]
    citing = {at for at, node in enumerate(nodes) if citing_elements([node])}

    def is_in_citations(at: int) -> bool:
        node = nodes[at]
        is_separator = isinstance(node, str) and not node.strip(" ,;|·\n")
        return at in citing or (is_separator and at - 1 in citing and at + 1 in citing)

    return [[nodes[at] for at in group] for _, group in groupby(range(len(nodes)), is_in_citations)]


def _count_narrative(elements: Sequence[InlineElement], before: str, after: str, is_cell: bool) -> int:
    """Return how many of these neighbouring citations, from the first, are narrative."""
    if _is_parenthetical(elements[0], before, after, is_cell):
        return 0
    return next((at for at, element in enumerate(elements) if at and _names_source(element)), len(elements))


def _names_source(element: InlineElement) -> bool:
    """Return whether its words only name a source: a number, an address, a file or a word such as “link”."""
    if element.kind in ("marker", "superscript", "url") or numbers_in(element.words):
        return True
    return bool(_SOURCE_NAME.fullmatch(element.words.strip("[]() ")[:300]))


def _is_parenthetical(element: InlineElement, before: str, after: str, is_cell: bool) -> bool:
    """Return whether a citation only names its source. A link's words may be part of the sentence instead."""
    is_object = before.endswith(" ") and _takes_object(before)
    runs_on = bool(re.match(r"['’]s|,? [a-z]", after))
    if _names_source(element):
        is_name = element.kind in ("link", "wikilink") and "." in element.words  # as in "built on Node.js"
        return not (is_name and is_object)
    if not before.strip() or ends_sentence(before.rstrip()):
        is_sentence = count_words(element.words) >= _FEWEST_WORDS and (
            ends_sentence(element.words) or after.startswith(".")
        )
        is_first_word = not before.strip() and bool(count_words(after[:_NEARBY]))
        return not (runs_on or is_sentence or is_first_word)
    if before[-1].isascii() and (before[-1].isalnum() or before[-1] in "%)"):
        return True
    is_name = element.kind == "wikilink" or element.words[:1].isupper() or element.words.startswith("(")
    is_last = bool(re.match(r"\s*(?:[.!?;](?!\w)|\Z)| *\n(?![a-z])", after))
    is_whole = is_cell or count_words(re.split(r"[.!?] ", before)[-1]) >= _FEWEST_WORDS
    if is_object or before.rstrip().endswith((":", ",")) or not is_whole:
        return False
    return (is_name and is_last) or (element.follows_bold and (is_name or is_last))
