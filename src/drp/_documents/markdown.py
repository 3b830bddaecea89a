"""Markdown as Obsidian users write it. The stored text is the file's own, markup and all."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from drp._documents.blocks import Parsed, Prose, code_blocks, document_of, read_row, tidy
from drp._documents.excalidraw import without_apparatus, without_drawing
from drp._documents.frontmatter import split_frontmatter
from drp._documents.inline import strip_inline
from drp._documents.limits import LEVELS, MARKS, PARTS
from drp._documents.written import read_as_written
from drp._records import Block, Document

# Code and escapes come first in the pattern only so that a %% or < in them does not open a comment.
_HIDDEN = re.compile(
    r"""(?P<code>^[ \t>]*+(?P<fence>```|~~~).*?(?:^[ \t>]*+(?P=fence)|\Z) | `[^`\n]++` | \\[\\<%`])
    | (?<!\d)%%.*?(?:%%|\Z) | <!--.*?(?:-->|\Z) | <(?P<tag>script|style|svg)(?![\w-]).*?(?:</(?P=tag)>|\Z)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_CALLOUT = re.compile(r"\s*\[!([\w-]+)\][+-]?")
_PASTED_SPACE = re.compile(r"^([ \t]*+(?:#++|[-*+]|\d++[.)]))\xa0", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_BLANK = "\xad"  # fills hidden text without making a line look blank or indented; never printed
_LONGEST_FORMULA = 60  # lines


def _display_maths(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A block rule for a formula between $$ marks that has its lines to itself."""
    if not state.src.startswith("$$", state.bMarks[first] + state.tShift[first]):
        return False
    lines = []
    for number in range(first, min(end, first + _LONGEST_FORMULA)):
        lines.append(state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip())
        if "$$" in lines[-1][2 if number == first else 0 :]:
            break
    formula, closing, rest = "\n".join(lines)[2:].partition("$$")
    if rest or not closing:
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        state.line = first + len(lines)
        token.content, token.map = formula.strip(), [first, state.line]
    return True


# Past its own limit on nesting the parser silently drops the rest, so that lies beyond ours.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 3 * LEVELS.most}).enable("table")
_PARSER.block.ruler.before("table", "maths", _display_maths, {"alt": ["paragraph", "blockquote", "list"]})


def read_markdown(text: str) -> Document:
    return read_as_written(without_drawing(text), _read)


def _read(text: str) -> Document:
    MARKS.check(sum(map(text.count, "\\`$[<&*_=#")))
    metadata, body_start = split_frontmatter(text)
    note = _Note(_visible(without_apparatus(text)[body_start:]), body_start)
    parts = list(note.parts())
    title = metadata.title or note.title
    return document_of(text, parts, metadata.but(title=title, tags=list(dict.fromkeys([*metadata.tags, *note.tags]))))


def _visible(body: str) -> str:
    """The patterns are slow, so each is tried only on a note that holds a mark of its own."""
    if "\xa0" in body:
        body = _PASTED_SPACE.sub(r"\1 ", body)
    return _HIDDEN.sub(_hide, body) if "%%" in body or "<" in body else body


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
        self._columns: list[str] = []

    def parts(self) -> Iterator[Parsed]:
        depth = quoted = 0
        marker = ""
        numbers: list[int | None] = []  # of the next item of each open list; None for bullets
        for at, token in enumerate(self._tokens):
            if token.type in ("bullet_list_open", "ordered_list_open"):
                numbers.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            elif token.type in ("bullet_list_close", "ordered_list_close"):
                numbers.pop()
            elif token.type == "list_item_open":
                number, depth = numbers[-1], depth + 1
                marker, numbers[-1] = ("-", None) if number is None else (f"{number}.", number + 1)
            elif token.type == "list_item_close":
                marker, depth = "", depth - 1
            elif token.tag == "blockquote":
                quoted += token.nesting
            elif token.type in ("heading_open", "paragraph_open", "tr_open", "fence", "code_block", "maths", "hr"):
                yield from self._leaf(at, Block(depth=depth, marker=marker, quoted=quoted))
                marker = ""

    def _leaf(self, at: int, place: Block) -> Iterator[Parsed]:
        token = self._tokens[at]
        assert token.map is not None
        first, end = token.map
        match token.type:
            case "heading_open":
                yield self._heading(token, self._tokens[at + 1])
            case "paragraph_open":
                yield from self._paragraph(self._tokens[at + 1], place)
            case "tr_open":
                yield self._row(at, first, place)
            case "maths":
                yield Parsed(place.but(kind="maths"), self._spanning(token.content, first, end))
            case "hr":
                yield Parsed(Block(kind="break"))
            case _:
                yield from self._code(token, place, first + 1 if token.type == "fence" else first)

    def _code(self, token: Token, place: Block, first: int) -> Iterator[Parsed]:
        lines = []
        for number, line in enumerate(token.content.removesuffix("\n").split("\n")[: len(self._lines) - first], first):
            end = self._starts[number] + len(self._lines[number].rstrip())
            lines.append((line, end - len(line.strip()), end))
        return code_blocks(place.but(kind="code", language="".join(token.info.split()[:1])[:30]), lines)

    def _heading(self, opening: Token, inline: Token) -> Parsed:
        prose = self._prose(*self._as_written(inline))
        if opening.tag == "h1" and opening is self._tokens[0]:
            self.title = tidy(prose.text)
        return Parsed(Block(kind="heading", depth=int(opening.tag[1])), prose)

    def _paragraph(self, inline: Token, place: Block) -> Iterator[Parsed]:
        raw, start = self._as_written(inline)
        if place.quoted and (callout := _CALLOUT.match(raw)):
            title = raw[callout.end() :].partition("\n")[0]
            yield Parsed(place.but(callout=callout[1].lower()), self._prose(title, start + callout.end()))
            used = callout.end() + len(title)
            raw, start, place = raw[used:], start + used, place.but(marker="")
        if raw.strip():
            yield Parsed(place, self._prose(raw, start))

    def _as_written(self, inline: Token) -> tuple[str, int]:
        """Return the token's lines as they stand in the file, the marks of its containers blanked, and their offset."""
        assert inline.map is not None
        first, lines = inline.map[0], []
        contents = inline.content.split("\n")
        while first + len(contents) < inline.map[1] and contents[0].strip() not in self._lines[first]:
            first += 1  # the parser strips leading lines of non-breaking space
        for line, content in zip(self._lines[first : first + len(contents)], contents, strict=False):
            content = content.strip()
            lines.append((" " * max(line.rfind(content), 0) + content).ljust(len(line)))
        return "\n".join(lines), self._starts[first]

    def _prose(self, raw: str, start: int) -> Prose:
        if "#" in raw:
            self.tags += [tag.lower() for tag in _TAG.findall(re.sub(r"`[^`]*`", "", raw))]
        return strip_inline(raw, start)

    def _row(self, at: int, line: int, place: Block) -> Parsed:
        is_header = self._tokens[at - 1].type == "thead_open"
        cells = []
        while self._tokens[at].type != "tr_close":
            if self._tokens[at].type == "inline":
                cells.append(strip_inline(self._tokens[at].content))
            at += 1
        texts = [tidy(cell.text) for cell in cells]
        if is_header:
            self._columns = texts
        prose = self._spanning(read_row(self._columns, texts), line, line + 1)
        prose.links = [link for cell in cells for link in cell.links]
        runs = [cell.runs(0, len(cell.text)) for cell in cells]
        return Parsed(place.but(kind="header" if is_header else "row", cells=runs), prose)

    def _spanning(self, text: str, first: int, end: int) -> Prose:
        """Return the text as the reading of these whole lines."""
        prose = Prose()
        prose.add(text, self._starts[first], self._starts[end - 1] + len(self._lines[end - 1].rstrip()))
        return prose
