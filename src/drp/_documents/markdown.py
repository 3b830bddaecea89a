"""Markdown as Obsidian users write it. The stored text is the file's own, markup and all."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from drp._documents.blocks import Block, Prose, read_row, sentences_of, tidied, tidy
from drp._documents.excalidraw import without_apparatus, without_drawing
from drp._documents.frontmatter import split_frontmatter
from drp._documents.inline import strip_inline
from drp._documents.limits import LEVELS, MARKS, PARTS
from drp._documents.written import read_as_written
from drp._records import Document

# Past its own limit on nesting the parser silently drops the rest, so that lies beyond ours.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 3 * LEVELS.most}).enable("table")
# Code and escapes come first in the pattern only so that a %% or < in them does not open a comment.
_HIDDEN = re.compile(
    r"""(?P<code>^[ \t>]*+(?P<fence>```|~~~).*?(?:^[ \t>]*+(?P=fence)|\Z) | `[^`\n]++` | \\[\\<%`])
    | (?<!\d)%%.*?(?:%%|\Z) | <!--.*?(?:-->|\Z) | <(?P<tag>script|style|svg)(?![\w-]).*?(?:</(?P=tag)>|\Z)
    | ^[ \t>]*+\$\$(?:[^$]|\$(?!\$))*+\$\$[ \t]*$""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENING_MARK = re.compile(r"\[![\w-]+\][+-]?[^\n]*|\[[ xX/-]\] ")  # a callout's title line; a task's box
_PASTED_SPACE = re.compile(r"^([ \t]*+(?:#++|[-*+]|\d++[.)]))\xa0", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_BLANK = "\xad"  # fills hidden text without making a line look blank or indented; never printed


def read_markdown(text: str, whole_lists: bool = True) -> Document:
    return read_as_written(without_drawing(text), lambda text: _read(text, whole_lists))


def _read(text: str, whole_lists: bool) -> Document:
    MARKS.check(sum(map(text.count, "\\`$[<&*_=#")))
    metadata, body_start = split_frontmatter(text)
    note = _Note(_visible(without_apparatus(text)[body_start:]), body_start)
    blocks = list(note.blocks())
    title = metadata.title or note.title
    metadata = metadata.but(title=title, tags=list(dict.fromkeys([*metadata.tags, *note.tags])))
    return Document(text=text, sentences=sentences_of(blocks, whole_lists), metadata=tidied(metadata))


def _visible(body: str) -> str:
    """The patterns are slow, so each is tried only on a note that holds a mark of its own."""
    if "\xa0" in body:
        body = _PASTED_SPACE.sub(r"\1 ", body)
    return _HIDDEN.sub(_hide, body) if any(mark in body for mark in ("%%", "<", "$$")) else body


def _hide(match: re.Match[str]) -> str:
    if match["code"]:
        return match[0]
    ends_line = match.string[match.end() : match.end() + 1] in "\n"
    return re.sub(r"[^\n]", " " if ends_line else _BLANK, match[0])


class _Tokens(list[Token]):
    """Stops the parser as soon as a note passes a limit."""

    parts = levels = 0

    def append(self, token: Token) -> None:
        if token.tag in ("li", "blockquote"):
            self.levels += token.nesting
            LEVELS.check(self.levels)
        self.parts += token.nesting == 0
        PARTS.check(max(self.parts, len(self) // 5))  # five tokens make a list item; empty ones have no text to count
        super().append(token)


class _Note:
    def __init__(self, body: str, offset: int) -> None:
        self.title = ""
        self.tags: list[str] = []
        body = body.replace("\0", _BLANK).replace("\r", " ")
        self._tokens = _Tokens()
        _PARSER.block.parse(body, _PARSER, {}, self._tokens)
        self._lines = body.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=offset))

    def blocks(self) -> Iterator[Block]:
        depth = 0
        header: list[str] = []
        for number, token in enumerate(self._tokens):
            if token.type in ("list_item_open", "list_item_close"):
                depth += token.nesting
            elif token.type == "heading_open":
                yield self._heading(token, self._tokens[number + 1])
            elif token.type == "paragraph_open":
                yield Block("item" if depth else "paragraph", self._prose(self._tokens[number + 1]), depth)
            elif token.type == "tr_open" and self._tokens[number - 1].type == "thead_open":
                header = self._cells(number)
            elif token.type == "tr_open":
                yield self._row(token, read_row(header, self._cells(number)))
            elif token.type in ("fence", "code_block", "hr"):
                yield Block("break")

    def _heading(self, opening: Token, inline: Token) -> Block:
        prose = self._prose(inline)
        if opening.tag == "h1" and opening is self._tokens[0]:
            self.title = tidy(prose.text)
        return Block("heading", prose)

    def _prose(self, inline: Token) -> Prose:
        """The token's lines as they stand in the file, with the marks of its containers blanked."""
        assert inline.map is not None
        first, lines = inline.map[0], []
        contents = inline.content.split("\n")
        while first + len(contents) < inline.map[1] and contents[0].strip() not in self._lines[first]:
            first += 1  # the parser strips leading lines of non-breaking space
        for line, content in zip(self._lines[first : first + len(contents)], contents, strict=False):
            content = content.strip()
            lines.append((" " * max(line.rfind(content), 0) + content).ljust(len(line)))
        raw = "\n".join(lines)
        indent = len(raw) - len(raw.lstrip())
        if mark := _OPENING_MARK.match(raw, indent):
            raw = " " * mark.end() + raw[mark.end() :]
        if "#" in raw:
            self.tags += [tag.lower() for tag in _TAG.findall(re.sub(r"`[^`]*`", "", raw))]
        return strip_inline(raw, self._starts[first])

    def _cells(self, row: int) -> list[str]:
        cells = []
        while self._tokens[row].type != "tr_close":
            if self._tokens[row].type == "inline":
                cells.append(tidy(strip_inline(self._tokens[row].content).text))
            row += 1
        return cells

    def _row(self, opening: Token, reading: str) -> Block:
        assert opening.map is not None
        row = Block("row")
        line = opening.map[0]
        row.prose.add(reading, self._starts[line], self._starts[line] + len(self._lines[line].rstrip()))
        return row
