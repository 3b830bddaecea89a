"""Divides a report's Markdown into blocks: its paragraphs, headings, table rows and code, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from drp._documents.limits import LEVELS, PARTS
from drp._documents.markdown.block_rules import display_maths, html_table
from drp._documents.markdown.frontmatter import split_frontmatter
from drp._text.wikilinks import WIKILINK

# Definitions stay in the tree as paragraphs, since two answers may define one label. Indented text is prose.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 4 * LEVELS.most})
_PARSER.enable("table").disable(["reference", "code", "lheading"])
for _rule in (display_maths, html_table):
    _PARSER.block.ruler.before("table", _rule.__name__, _rule, {"alt": ["paragraph", "blockquote", "list"]})
_CITED_SENTENCE = re.compile(r"\w(?: ?\[\^?\d+\]\.\s|\. ?\(?\[)|\]\(http")
_CELL = re.compile(rf"((?:{WIKILINK}|\\.?|[^|\\])*+)\|")


@dataclass(frozen=True)
class ReportBlock:
    kind: Literal["paragraph", "heading", "row", "header", "code", "properties"]
    line: int
    source: str  # its Markdown, without the marks of the lists and quotations around it
    depth: int = 0  # how many lists it is in
    marker: str = ""  # "-" or the number, where it opens a list item
    cells: tuple[str, ...] = ()


def block_tokens(markdown: str) -> list[Token]:
    """Return the block tokens. Raises UnreadableError past a limit."""
    tokens: list[Token] = []
    _PARSER.block.parse(markdown, _PARSER, {}, tokens)
    LEVELS.check(max((token.level for token in tokens), default=0) // 3)  # deeper, the parser drops text in silence
    PARTS.check(len(tokens) // 5)
    return tokens


def read_blocks(markdown: str, first_line: int = 1, is_fenced: bool = False) -> Iterator[ReportBlock]:
    """Yield the blocks. A fence that wraps prose is read as Markdown too, one level deep."""
    _, body_start = split_frontmatter(markdown)
    if body_start:
        yield ReportBlock("properties", first_line, markdown[:body_start])
    body = "\n" * markdown.count("\n", 0, body_start) + markdown[body_start:]
    lines, tokens = body.split("\n"), block_tokens(body)
    markers: list[str] = []  # of the latest item of each open list
    marker = ""
    for at, token in enumerate(tokens):
        if token.tag in ("ul", "ol"):
            markers = [*markers, ""] if token.nesting > 0 else markers[:-1]
        elif token.type == "list_item_open":
            marker = markers[-1] = _marker(token.info, markers[-1])
        elif token.map:
            block = ReportBlock("paragraph", first_line + token.map[0], token.content, len(markers), marker)
            if token.type == "inline" and tokens[at - 1].tag not in ("td", "th"):
                yield replace(block, kind="heading") if tokens[at - 1].type == "heading_open" else block
                marker = ""
            elif token.type == "tr_open":
                yield _row(block, lines[token.map[0]], is_header=tokens[at - 1].type == "thead_open")
            elif token.type == "html_table":
                yield from _html_table(block)
            elif token.type in ("fence", "maths"):
                yield from _fence(block, token, is_prose=not is_fenced and _holds_prose(token, len(markdown)))


def _fence(block: ReportBlock, token: Token, is_prose: bool) -> Iterator[ReportBlock]:
    if is_prose and token.type == "fence":
        yield from read_blocks(token.content, block.line + 1, is_fenced=True)
    else:
        yield replace(block, kind="code", source=f"{token.info}\n{token.content}")


def _marker(written: str, before: str) -> str:
    """Return an item's number. Markdown lets every item of a list be written "1."."""
    if not written:
        return "-"
    return str(int(before) + 1) if written == "1" and before else str(int(written))


def _row(block: ReportBlock, line: str, is_header: bool) -> ReportBlock:
    """Return a row, split here: the parser drops cells beyond the header's, and divides a wikilink at its alias."""
    text = line.lstrip("> \t").rstrip().removeprefix("|")
    cells = tuple(cell.strip() for cell in _CELL.findall(text.removesuffix("|") + " |"))
    return replace(block, kind="header" if is_header else "row", source=" ".join(cells), cells=cells)


def _html_table(block: ReportBlock) -> Iterator[ReportBlock]:
    from drp._features.audit.formats.html import markdown_of  # imports lxml, which few reports need

    for inner in read_blocks(markdown_of(block.source)):
        yield replace(inner, line=block.line)


def _holds_prose(fence: Token, report_length: int) -> bool:
    """Return whether a fence wraps the report, or was left open, rather than holding code."""
    assert fence.map is not None
    language = fence.info.strip().lower()
    is_closed = fence.map[1] - fence.map[0] > len(fence.content.splitlines()) + 1
    is_plain = language in ("", "text", "txt", "plaintext")
    is_report = 2 * len(fence.content) > report_length or bool(_CITED_SENTENCE.search(fence.content))
    return language in ("markdown", "md") or (is_plain and (is_report or not is_closed))
