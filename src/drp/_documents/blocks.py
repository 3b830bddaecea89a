"""Divides blocks of clean text into sentences and makes a Document of them: the last step of every reader."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Literal

from drp._decoding import COLOUR_CODE, well_formed
from drp._documents.limits import LONGEST_NAME, MOST_NAMES, SENTENCES
from drp._documents.maths import maths_text
from drp._records import Block, Document, Form, Metadata, Sentence, TextRun
from drp._text.sentences import iter_sentence_spans
from drp._text.words import composed, flat, shortened

_CODE_CHARACTERS = 900  # longer code is divided between lines, so that a part of it can be found and quoted
REFERENCES = re.compile(
    r"(?:[\d. ]{1,8}|[IVX]{1,5}\.? )?(?:references?(?: list| cited| and notes)?|(?:notes and|list of) references"
    r"|(?:selected )?bibliograph(?:y|ie)|works cited|literature cited|literatur(?:verzeichnis)?|références"
    r"|referencias(?: bibliográficas)?|bibliografía|参考文献|引用文献) ?:?",
    re.IGNORECASE,
)
LOOKS_CITED = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|https?:|\bdoi\b", re.IGNORECASE)
_INVISIBLE = r"\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\xad\u200b\ufeff\ufffe"
_PLACEHOLDER = "\ufffc"  # holds the place of code or maths while the text around it is tidied
_MAYBE_UNTIDY = ("  ", "(", " ,", " .", " ;")
_STRAY_CHARACTERS = re.compile(rf"{COLOUR_CODE}|[\x00-\x08\x0e-\x1f{_INVISIBLE}]| ?\([ ,;]*\)| (?=[,.;](?: |$))")
_LONGEST_LABEL = 40  # characters of a line that could be the label of a reference list

_CONTROLS = re.compile(rf"{COLOUR_CODE}|[\x00-\x08\x0b-\x1f{_INVISIBLE}]")


@dataclass
class MappedText:
    """Clean text that knows where in the stored text each piece of it came from."""

    _parts: list[str] = field(default_factory=list)
    _length: int = 0
    _piece_starts: list[int] = field(default_factory=list)
    _pieces: list[tuple[int, int, bool]] = field(default_factory=list)  # start, end, copied letter for letter
    _literals: list[tuple[int, int, TextRun]] = field(default_factory=list)  # code and maths, by their place in `text`
    links: list[str] = field(default_factory=list)

    @classmethod
    def verbatim(cls, text: str, start: int) -> "MappedText":
        return cls([text], len(text), [0], [(start, start + len(text), True)])

    @cached_property
    def text(self) -> str:
        """Return the clean text. It is cached, so read it only once everything has been added."""
        return "".join(self._parts)

    def add(self, text: str, start: int, end: int) -> None:
        """Append clean text that stands for the stored text from `start` to `end`."""
        self._piece_starts.append(self._length)
        self._pieces.append((start, end, len(text) == end - start))
        self._parts.append(text)
        self._length += len(text)

    def add_literal(self, written: str, style: Literal["code", "maths"], start: int, end: int) -> None:
        """Add code or a formula, which is never divided or tidied."""
        written = flat(_CONTROLS.sub("", written))
        text = ""
        if written:
            text = maths_text(written) if style == "maths" else written
            self._literals.append((self._length, self._length + len(text), TextRun(text=written, style=style)))
        self.add(text, start, end)

    def sentence_spans(self) -> Iterator[tuple[int, int]]:
        masked, position = [], 0
        for start, end, _ in self._literals:
            masked += [self.text[position:start], "X" * (end - start)]
            position = end
        return iter_sentence_spans("".join(masked) + self.text[position:])

    def runs(self, start: int, end: int) -> list[TextRun]:
        """Return text[start:end], tidied, with its code and maths in runs of their own."""
        literals = self._literals[bisect_left(self._literals, (start,)) : bisect_left(self._literals, (end,))]
        pieces = []
        for opening, closing, _ in literals:
            pieces.append(self.text[start:opening].replace(_PLACEHOLDER, ""))
            start = closing
        pieces.append(self.text[start:end].replace(_PLACEHOLDER, ""))
        first, *rest = tidy(_PLACEHOLDER.join(pieces)).split(_PLACEHOLDER)
        runs = [TextRun(text=first)]
        for (_, _, literal), following in zip(literals, rest, strict=True):
            runs += [literal, TextRun(text=following)]
        return [run for run in runs if run.text]

    def has_literals(self) -> bool:
        return bool(self._literals)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the stored text behind text[start:end], with the markup that touches it."""
        first = min(bisect_left(self._piece_starts, start), bisect_right(self._piece_starts, start) - 1)
        opening, _, copied = self._pieces[first]
        last = bisect_right(self._piece_starts, end) - 1
        if self._piece_starts[last] == end and (last + 1 < len(self._piece_starts) or end < len(self.text)):
            last -= 1
        last_opening, closing, copied_last = self._pieces[last]
        if copied:
            opening += start - self._piece_starts[first]
        if copied_last:
            closing = last_opening + end - self._piece_starts[last]
        return opening, closing


@dataclass
class ParsedBlock:
    """A block with its text, before that is divided into sentences."""

    block: Block
    prose: MappedText = field(default_factory=MappedText)
    page: int | None = None


def code_blocks(block: Block, lines: Sequence[tuple[str, int, int]], page: int | None = None) -> Iterator[ParsedBlock]:
    """Yield code as one block or several. Each line is given with its start and end in the stored text."""
    first = size = 0
    for number, (line, _, _) in enumerate(lines, 1):
        size += len(line)
        if size < _CODE_CHARACTERS and number < len(lines):
            continue
        if filled := [n for n in range(first, number) if lines[n][0].strip()]:
            prose, kept = MappedText(), lines[filled[0] : filled[-1] + 1]
            prose.add("\n".join(text.rstrip() for text, _, _ in kept), kept[0][1], kept[-1][2])
            yield ParsedBlock(block, prose, page)
            block = block.replace(marker="")
        first, size = number, 0


def read_row(header: Sequence[str], cells: Sequence[str]) -> str:
    """Return a table row as a line of prose, each cell after its column's name."""
    named = zip_longest(header, cells, fillvalue="")
    text = "; ".join(f"{shortened(name, LONGEST_NAME)}: {cell}" if name else cell for name, cell in named if cell)
    return text if header and header[0] else text.replace("; ", " — ", 1)


def build_document(text: str, parts: Sequence[ParsedBlock], metadata: Metadata) -> Document:
    """Return the Document of the stored text and its blocks. A reference list gives no sentences."""
    blocks: list[Block] = []
    sentences: list[Sentence] = []
    heading, references = "", set(_reference_list_blocks(parts))
    for number, part in enumerate(parts):
        block = Block(kind="break") if number in references else part.block
        if block.kind == "heading":
            heading = _tidy_name(part.prose.text)
            block = block.replace(runs=[TextRun(text=heading)])
        elif block.kind not in ("break", "header"):
            sentences += _sentences(part, number, heading)
            SENTENCES.check(len(sentences))
        blocks.append(block.replace(links=list(dict.fromkeys(part.prose.links))) if part.prose.links else block)
    return Document(text=text, sentences=sentences, blocks=blocks, metadata=tidy_metadata(metadata))


def tidy(text: str) -> str:
    """Return the text on one line, without control characters, empty brackets or spaces before punctuation."""
    # Most text has nothing to tidy, and these tests cost a fraction of the pattern.
    if text.isprintable() and not any(map(text.__contains__, _MAYBE_UNTIDY)):
        return composed(text.strip())
    return flat(_STRAY_CHARACTERS.sub("", flat(text)))


def tidy_metadata(metadata: Metadata) -> Metadata:
    """Return the metadata fit to be stored, and of a size that every passage can carry along."""
    changes: dict[str, object] = {}
    for key, value in metadata:
        if value and isinstance(value, list):
            changes[key] = list(filter(None, map(_tidy_name, value[:MOST_NAMES])))
        elif value and isinstance(value, str):
            changes[key] = well_formed(value).replace("\0", "") if key.endswith("url") else _tidy_name(value)
    return metadata.replace(**changes)


def _tidy_name(text: str) -> str:
    return shortened(tidy(well_formed(text)), LONGEST_NAME)


def _reference_list_blocks(parts: Sequence[ParsedBlock]) -> Iterator[int]:
    """Yield the numbers of the blocks that belong to a reference list.

    A note on references in C++ has the same heading, so the blocks have to look like citations too. Under a mere
    label, which is all that plain text has, the list ends at the first block that does not.
    """
    is_headed = is_labelled = False
    for number, part in enumerate(parts):
        label, _, rest = part.prose.text.strip().partition("\n")
        is_label = len(label) < _LONGEST_LABEL and bool(REFERENCES.fullmatch(flat(label)))
        is_paragraph = part.block.kind == "paragraph" and not part.block.depth
        if part.block.kind == "heading":
            is_headed, is_labelled = is_label, False
        elif is_label and not rest and is_paragraph:
            is_labelled = True
            yield number
        elif (is_headed or is_labelled or is_label) and LOOKS_CITED.search(part.prose.text):
            is_labelled = is_labelled or (is_label and is_paragraph)
            yield number
        else:
            is_labelled = False


def _sentences(part: ParsedBlock, number: int, heading: str) -> Iterator[Sentence]:
    block, prose = part.block, part.prose
    spans = [(0, len(prose.text))]
    if block.kind == "paragraph":
        spans = list(islice(prose.sentence_spans(), SENTENCES.most + 1))
    SENTENCES.check(len(spans))
    for start, end in spans:
        written = prose.text[start:end]
        text = composed(_CONTROLS.sub("", written)) if block.kind in ("code", "maths") else tidy(written)
        if not text.strip():
            continue
        first, last = prose.origin(start, end)
        runs = prose.runs(start, end) if prose.has_literals() else []
        yield Sentence(
            start=first,
            end=last,
            text=text,
            block=number,
            heading=heading,
            page=part.page,
            form=_form(block),
            runs=runs if any(run.style != "plain" for run in runs) else [],
        )


def _form(block: Block) -> Form:
    if block.kind == "paragraph":
        return "item" if block.depth else "prose"
    return "row" if block.kind == "row" else "code"
