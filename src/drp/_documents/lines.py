"""Tells the lines of a paragraph that only wrap from those that stay apart, such as fields and HTML's `<br>` lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from drp._documents.builders import DocumentBuilder
from drp._documents.tasks import is_empty_task
from drp._records import Block
from drp._text.sentences import WRAP_WIDTHS, ends_sentence
from drp._text.words import on_one_line

# Dataview's and Logseq's "key:: value", and the dates that Logseq writes under a task.
FIELD = re.compile(r"\s*+[*_]*+(?P<key>\w[\w ./-]{0,60}?)[*_]*+(?:::(?=\s|$)|(?<=SCHEDULED):|(?<=DEADLINE):)")
LABEL = re.compile(r"\s*+[*_]*+(?P<key>[^\W\d_][^\s:*]{0,30}+(?: [^\s:*]{1,30}+){0,3})[*_]*+:[*_]*+(?= +\S)")
_WRAPPED = 60  # characters; mail programs and editors break no shorter line in the middle of a sentence
_FIRST_WORD = re.compile(r"(?:\[[^\[\]]*+\]|`[^`]*+`|\S)*+")  # an editor keeps a link or code on one line

LINE_BREAK = "\u2424"  # stands for a <br>. It is printable, since trafilatura removes what is not.


def split_at_fields(text: str) -> Iterator[tuple[str, int]]:
    """Yield a paragraph's pieces with their offsets. A field is a piece, and so is each of several labelled lines."""
    lines = text.split("\n") if ":" in text else [text]
    start = position = 0
    is_labelled = False
    for number, line in enumerate(lines):
        is_field, has_label = bool(FIELD.match(line)), bool(LABEL.match(line))
        if number and (is_field or (has_label and is_labelled) or _ends_field(lines[number - 1], line)):
            yield text[start : position - 1], start
            start = position
        is_labelled = has_label
        position += len(line) + 1
    yield text[start:], start


def _ends_field(before: str, line: str) -> bool:
    return bool(FIELD.match(before)) and not runs_on(before, line)


def runs_on(line: str, following: str) -> bool:
    """Return whether a break only wraps a sentence."""
    line = line.strip()
    return len(line) >= _WRAPPED and not ends_sentence(line) and following.lstrip()[:1].islower()


def unwrap(markdown: str) -> str:
    """Return a hard-wrapped paragraph with a space for each break before a word that did not fit on its line.

    It takes the lines as written, since a line with a link is much shorter once its markup is gone.
    """
    lines = markdown.split("\n")
    pairs = [(line.rstrip(), following.lstrip()) for line, following in pairwise(lines)]
    widths = [len(line) for line, following in pairs if len(line) in WRAP_WIDTHS and runs_on(line, following)]
    if not widths:
        return markdown
    width = min(widths)  # the longest line may be one link that could not be broken
    breaks = [" " if _is_wrap(line, following, width) else "\n" for line, following in pairs]
    return "".join(line + line_break for line, line_break in zip(lines, [*breaks, ""], strict=True))


def _is_wrap(line: str, following: str, width: int) -> bool:
    # A closing tag, and the backslash that forces a break, are known by the end of their line.
    if line.endswith("\\") or line.rpartition(" ")[2].startswith("#"):
        return False
    word = _FIRST_WORD.match(following)
    return word is not None and len(f"{line} {word[0]}") > width


def line_blocks(place: Block, lines: Sequence[str]) -> Iterator[Block]:
    """Yield a block for each line. Lines with no full stop between them become list items, which stay apart."""
    is_open = [not (ends_sentence(line.rstrip()) or line.rstrip().endswith(":")) for line in lines[:-1]]
    for number in range(len(lines)):
        if number == 0 and place.marker:
            yield place
        elif any(is_open[max(number - 1, 0) : number + 1]):
            yield place.replace(depth=place.depth + 1, marker="-")
        else:
            yield place.replace(marker="") if place.marker else place


def break_in_cell(before: str, after: str) -> str:
    """Return what stands for a line break in a table's cell or a heading, which have only one line."""
    last, first = before.rstrip()[-1:], after.lstrip()[:1]
    return "; " if last.isalnum() and first.isalnum() and not runs_on(before, after) else " "


def add_lines(builder: DocumentBuilder, place: Block, texts: Sequence[str]) -> None:
    """Add texts that follow one another, each line of each as a block."""
    lines = [line for text in texts for line in _html_lines(text) if not is_empty_task(line)]
    for block, line in zip(line_blocks(place, lines), lines, strict=True):
        builder.add(block, line)


def _html_lines(text: str) -> list[str]:
    groups: list[list[str]] = []
    for before, line in pairwise(["", *map(on_one_line, text.split(LINE_BREAK))]):
        if runs_on(before, line):
            groups[-1].append(line)
        elif line:
            groups.append([line])
    return [" ".join(group) for group in groups]


def as_one_line(text: str) -> str:
    """Return text from HTML with its line breaks spelt out, for a heading or a table's cell."""
    pairs = pairwise([*_html_lines(text), ""])
    return "".join(line + break_in_cell(line, following) for line, following in pairs).strip()
