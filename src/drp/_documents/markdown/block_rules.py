"""Rules for markdown-it: the blocks that note apps add to Markdown."""

import re

from markdown_it.rules_block import StateBlock

_LONGEST_FORMULA = 60  # lines
_TABLE = re.compile(r"(?:<\w++[^<>]*+>\s*+){0,5}?<table[\s>]", re.IGNORECASE)
_ADMONITION = re.compile(
    r"""(?: (?P<fence>`{3,}+|~{3,}+)\s*+ad-     # Obsidian's Admonition plug-in
          | (?P<colons>:{3,}+)\s*+              # Docusaurus, VitePress
          | (?P<indented>!!!|\?\?\?\+?)\ (?=[\w-]++(?:\ "|$)) # MkDocs
          | \#\+BEGIN_(?!SRC|EXAMPLE|EXPORT)    # Logseq
          | (?P<aside><)(?=aside>$)             # Notion
        )(?P<type>[A-Za-z][\w-]*+)>?[ "\[]*+(?P<title>.*?)["\]]?$""",
    re.VERBOSE,
)
_OPTION = re.compile(r"(title|collapse|icon|color):\s*+(.*)")


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _is_outside(state: StateBlock, number: int, indent: int) -> bool:
    return state.sCount[number] < indent and not state.isEmpty(number)


def display_maths(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Match a formula between $$ marks that has its lines to itself."""
    if not state.src.startswith("$$", state.bMarks[first] + state.tShift[first]):
        return False
    lines = []
    for number in range(first, min(end, first + _LONGEST_FORMULA)):
        lines.append(_line(state, number))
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


def html_table(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Match a table in HTML. One that is never closed ends at the first blank line that no tag follows."""
    if state.is_code_block(first) or not _TABLE.match(state.src, state.bMarks[first] + state.tShift[first]):
        return False
    if silent:
        return True
    lines, depth, is_in_cell = list[str](), 0, False
    for number in range(first, end):
        line = _line(state, number)
        is_after_table = lines[-1:] == [""] and line[:1] not in "<" and not is_in_cell
        if number > first and (is_after_table or _is_outside(state, number, state.blkIndent)):
            break
        lines.append(line)
        for closes, name in re.findall(r"<(/?)(table|t[dh])\b", line.lower()):
            is_in_cell = name != "table" and not closes
            if name == "table":
                depth += -1 if closes else 1
        if depth <= 0 and "</table" in line.lower():
            break
    token = state.push("html_table", "table", 0)
    state.line = first + len(lines)
    token.content, token.map = "\n".join(lines), [first, state.line]
    return True


def admonition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Match another app's box of prose, and emit it as a quotation that opens with a `callout` token."""
    if state.is_code_block(first) or not (opening := _ADMONITION.match(_line(state, first))):
        return False
    if silent:
        return True
    indent = state.sCount[first] + 4 if opening["indented"] else state.blkIndent
    closing_tag = "</aside>" if opening["aside"] else f"#+END_{opening['type']}"
    closing = opening["fence"] or opening["colons"] or closing_tag
    stop = first + 1
    while stop < end and not _is_outside(state, stop, indent) and not _line(state, stop).startswith(closing):
        stop += 1
    start, title, title_line = first + 1, opening["title"], first
    while opening["fence"] and start < stop and (option := _OPTION.match(_line(state, start))):
        if option[1] == "title":
            title, title_line = option[2], start
        start += 1
    state.push("blockquote_open", "blockquote", 1)
    token = state.push("callout", "", 0)
    token.info = "note" if opening["aside"] else opening["type"].lower()
    token.content, token.map = title, [title_line, title_line + 1]
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, stop
    state.md.block.tokenize(state, start, stop)
    state.blkIndent, state.lineMax = outer
    state.push("blockquote_close", "blockquote", -1)
    state.line = stop + 1 if stop < end and _line(state, stop) == closing else stop
    return True
