"""The structure that every format is read into, and its division into quotable sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, takewhile
from typing import Literal

from drp._decoding import COLOUR_CODE, well_formed
from drp._documents.limits import CHARACTERS, LONGEST_NAME, MOST_NAMES, PARTS, SENTENCES
from drp._records import Document, Form, Metadata, Sentence
from drp._text.sentences import each_span, ends_sentence
from drp._text.words import composed, flat, shortened, word_count

UNPRINTABLE = "\ufffc"  # stands for what has no plain-text form, such as a formula

_LONGEST_WHOLE_LIST = 90  # words
REFERENCES = re.compile(
    r"(?:[\d. ]{1,8}|[IVX]{1,5}\.? )?(?:references?(?: list| cited| and notes)?|(?:notes and|list of) references"
    r"|(?:selected )?bibliograph(?:y|ie)|works cited|literature cited|literatur(?:verzeichnis)?|références"
    r"|referencias(?: bibliográficas)?|bibliografía|参考文献|引用文献) ?:?",
    re.IGNORECASE,
)
LOOKS_CITED = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|https?:|\bdoi\b", re.IGNORECASE)
_NOT_PROSE = (UNPRINTABLE, "{{", "<%", "http://", "https://", "www.")
_INLINE_FIELD = re.compile(r"[\w -]+:: ")
_MAYBE_UNTIDY = ("  ", "(", " ,", " .", " ;")
_LITTER = re.compile(rf"{COLOUR_CODE}|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe]| ?\([ ,;]*\)| (?=[,.;](?: |$))")


@dataclass
class Prose:
    """Clean text that knows where in the stored text each piece of it came from."""

    _parts: list[str] = field(default_factory=list)
    _length: int = 0
    _at: list[int] = field(default_factory=list)
    _pieces: list[tuple[int, int, bool]] = field(default_factory=list)  # start, end, copied letter for letter
    _links: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def verbatim(cls, text: str, start: int) -> "Prose":
        return cls([text], len(text), [0], [(start, start + len(text), True)])

    @cached_property
    def text(self) -> str:
        """To be read only once everything has been added."""
        return "".join(self._parts)

    def add(self, text: str, start: int, end: int, link: bool = False) -> None:
        self._at.append(self._length)
        self._pieces.append((start, end, len(text) == end - start))
        if link:
            self._links.append((self._length, self._length + len(text)))
        self._parts.append(text)
        self._length += len(text)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """The stored span behind text[start:end], with the markup that touches it."""
        first = min(bisect_left(self._at, start), bisect_right(self._at, start) - 1)
        opening, _, copied = self._pieces[first]
        last = bisect_right(self._at, end) - 1
        if self._at[last] == end and (last + 1 < len(self._at) or end < len(self.text)):
            last -= 1
        begun, closing, copied_last = self._pieces[last]
        return (
            opening + (start - self._at[first] if copied else 0),
            begun + end - self._at[last] if copied_last else closing,
        )

    def linked_share(self, start: int, end: int) -> float:
        if not self._links:
            return 0.0
        near = self._links[max(0, bisect_left(self._links, (start,)) - 1) : bisect_left(self._links, (end,))]
        return sum(max(0, min(end, b) - max(start, a)) for a, b in near) / (end - start)


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "item", "row", "break"]  # break: code, a rule, a figure
    prose: Prose = field(default_factory=Prose)
    depth: int = 0  # of a list item, from 1
    page: int | None = None


class PlainText:
    """Lays out the text of a format that has none of its own, a block to a paragraph."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []

    def add(self, block: Block, text: str, reading: str = "") -> None:
        """`reading` is how the block reads, where that differs from how it is written."""
        text = well_formed(text).replace("\0", "")
        if text.strip():
            block.prose.add(well_formed(reading) or text, self._length, self._length + len(text))
            self._blocks.append(block)
            self._parts.append(text)
            self._length += len(text) + 2
            PARTS.check(len(self._blocks))
            CHARACTERS.check(self._length)

    def add_table(self, rows: list[list[str]]) -> None:
        for number, row in enumerate(rows):
            self.add(Block("row" if number else "break"), " ".join(row), read_row(rows[0], row))

    def document(self, metadata: Metadata) -> Document:
        return Document(text="\n\n".join(self._parts), sentences=sentences_of(self._blocks), metadata=tidied(metadata))


def read_row(header: Sequence[str], cells: Sequence[str]) -> str:
    """A table row as a line of prose, each cell under its column's name."""
    named = zip([*header[: len(cells)], *[""] * len(cells)], cells, strict=False)
    reading = "; ".join(f"{shortened(name, LONGEST_NAME)}: {cell}" if name else cell for name, cell in named if cell)
    return reading if header and header[0] else reading.replace("; ", " — ", 1)


def sentences_of(blocks: Sequence[Block], whole_lists: bool = True) -> list[Sentence]:
    found: list[Sentence] = []
    heading, number, references = "", 0, set(_references(blocks))
    while number < len(blocks):
        block = blocks[number]
        if block.kind == "heading":
            heading = _name(block.prose.text)
        elif block.kind != "break" and number not in references:
            own = list(_sentences(block, number, heading))
            items = _nested_items(blocks, number) if whole_lists else []
            if own and (whole := _whole_list(own[-1], block, items)):
                own[-1] = whole
                number += len(items)
            elif own and items and block.kind == "paragraph" and not ends_sentence(own[-1].text):
                own[-1] = own[-1].but(form="debris")  # the lead-in of a list too long to quote whole
            found += own
            SENTENCES.check(len(found))
        number += 1
    return found


def tidy(text: str) -> str:
    # Most text has nothing to tidy, and these tests cost a fraction of the pattern.
    if text.isprintable() and not any(map(text.__contains__, _MAYBE_UNTIDY)):
        return composed(text.strip())
    return flat(_LITTER.sub("", flat(text)))


def tidied(about: Metadata) -> Metadata:
    """Fit to be stored, and of a size that every passage can carry along."""
    changes: dict[str, object] = {}
    for key, value in about:
        if value and isinstance(value, list):
            changes[key] = list(filter(None, map(_name, value[:MOST_NAMES])))
        elif value and isinstance(value, str):
            changes[key] = well_formed(value).replace("\0", "") if key.endswith("url") else _name(value)
    return about.but(**changes)


def _name(text: str) -> str:
    return shortened(tidy(well_formed(text)), LONGEST_NAME)


def _is_not_prose(text: str) -> bool:
    return any(map(text.__contains__, _NOT_PROSE)) or (":: " in text and bool(_INLINE_FIELD.match(text)))


def _nested_items(blocks: Sequence[Block], number: int) -> list[Block]:
    following = (blocks[i] for i in range(number + 1, len(blocks)))
    return list(takewhile(lambda block: block.kind == "item" and block.depth > blocks[number].depth, following))


def _references(blocks: Sequence[Block]) -> Iterator[int]:
    """The numbers of a reference list's blocks. A note on references in C++ has the same heading, so they have to
    look the part too. Under a mere label, which is all that plain text has, the list ends at the first that does not.
    """
    is_headed = is_labelled = False
    for number, block in enumerate(blocks):
        label, _, rest = block.prose.text.strip().partition("\n")
        is_label = len(label) < 40 and bool(REFERENCES.fullmatch(flat(label)))
        if block.kind == "heading":
            is_headed, is_labelled = is_label, False
        elif is_label and not rest and block.kind == "paragraph":
            is_labelled = True
            yield number
        elif (is_headed or is_labelled or is_label) and LOOKS_CITED.search(block.prose.text):
            is_labelled = is_labelled or (is_label and block.kind == "paragraph")
            yield number
        else:
            is_labelled = False


def _sentences(block: Block, number: int, heading: str) -> Iterator[Sentence]:
    prose = block.prose
    spans = [(0, len(prose.text))] if block.kind == "row" else list(islice(each_span(prose.text), SENTENCES.most + 1))
    SENTENCES.check(len(spans))
    for start, end in spans:
        if text := tidy(prose.text[start:end]):
            debris = _is_not_prose(text) or prose.linked_share(start, end) > 0.8
            first, last = prose.origin(start, end)
            form: Form = "debris" if debris else "item" if block.depth else "row" if block.kind == "row" else "prose"
            yield Sentence(start=first, end=last, text=text, block=number, heading=heading, page=block.page, form=form)


def _whole_list(lead_in: Sentence, block: Block, items: list[Block]) -> Sentence | None:
    """A lead-in and its list as one statement, since neither half makes sense alone."""
    introduces = lead_in.text.endswith(":") or (block.kind == "paragraph" and not ends_sentence(lead_in.text))
    items = [item for item in items if item.prose.text.strip()]
    if not (0 < len(items) < _LONGEST_WHOLE_LIST and introduces) or lead_in.form == "debris":
        return None
    text = f"{lead_in.text.rstrip(':')}: {_run_in(items)}"
    if word_count(text) > _LONGEST_WHOLE_LIST or _is_not_prose(text):
        return None
    linked = sum(item.prose.linked_share(0, len(item.prose.text)) for item in items) / len(items)
    _, end = items[-1].prose.origin(0, len(items[-1].prose.text.rstrip()))
    is_reading_list = linked > 0.5 and word_count(lead_in.text) < 5
    return lead_in.but(end=end, text=text, form="debris" if is_reading_list else "list")


def _run_in(items: list[Block]) -> str:
    """List items on one line, with nested ones in brackets after their parent."""
    parts: list[str] = []
    number = 0
    while number < len(items):
        item = items[number]
        nested = _nested_items(items, number)
        text = tidy(item.prose.text).removesuffix("; and").rstrip(".;,:")
        parts.append(f"{text} ({_run_in(nested)})" if nested else text)
        number += 1 + len(nested)
    return (". " if any(". " in part for part in parts) else "; ").join(parts)
