"""Strips inline Markdown, Obsidian's included, keeping track of where each word stood.

markdown-it reports no positions inside a line, and a quote needs them.
"""

import html
import re
from collections import Counter
from urllib.parse import unquote

from drp._documents.blocks import Prose

LINK_TARGET = r"\((?:<[^<>\n]*+>|(?:[^()\n]|\([^()\n]*+\))*+)\)"
LINK_LABEL = r"(?:[^\[\]]|\[[^\[\]]*+\](?:\([^()\n]*+\))?){0,1000}+"

_HTML_TAGS = "a|abbr|b|big|center|cite|code|del|details|div|em|font|h[1-6]|i|iframe|img|kbd|li|mark|ol|p|s|small|span|strong|sub|summary|sup|u|ul"  # noqa: E501
_OPENER = re.compile(r"[\\`$!~^\[<&*_=\#]")
_MARKUP = re.compile(
    rf"""(?={_OPENER.pattern})(?:
      \\(?P<escaped>[!-/:-@\[-`{{-~])
    | (?<!(?<!\\)`)(?P<ticks>`++)(?P<code>[^`].{{0,500}}?)(?P=ticks)
    | \$\$(?P<display>.{{1,2000}}?)\$\$
    | \$(?P<maths>[^\s$](?:[^$\n]{{0,300}}[^\s$])?)\$(?!\d)
    | (?P<dropped>!\[\[[^\[\]]*+\]\] | !\[{LINK_LABEL}\]{LINK_TARGET} | ~~[^~]{{1,2000}}+~~
        | \[\^[^\[\]\s]++\]:? | \^\[{LINK_LABEL}\] | (?<=\s)\^[\w-]++\s*$ | (?<=\s)(?:\#[^\W\d][\w/-]*+\s*+){{1,40}}+$
        | </?(?:{_HTML_TAGS})(?:\s[^<>]*+)?/?> | \\(?=\n))
    | (?P<space><br\s*/?>)
    | \[\[(?P<wikilink>[^\[\]\n]++)\]\]
    | \[(?P<link>{LINK_LABEL})\](?:{LINK_TARGET}|(?<!\d\])\[[\w -]*+\])
    | <(?P<autolink>https?://[^<>\s]++)>
    | (?<!\S)\#(?P<tag>[^\W\d][\w/-]*+)
    | (?P<entity>&\#?\w{{2,8}};)
    | (?P<emphasis>\*{{1,3}}|_{{1,3}}|==)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ASIDE = re.compile(r"\(?(?:#?\d{1,3}|source|link|ref|via)\)?", re.IGNORECASE)


def strip_inline(raw: str, offset: int = 0) -> Prose:
    """`raw` as prose; it stands at `offset` in the stored text."""
    if not (opener := _OPENER.search(raw)):  # far quicker than the whole pattern's search
        return Prose.verbatim(raw, offset)
    prose, position = Prose(), 0
    open_marks = Counter[str]()
    for match in _MARKUP.finditer(raw, opener.start()):
        if match["emphasis"] and not _is_emphasis(match, open_marks):
            continue
        if match.start() > position:
            prose.add(raw[position : match.start()], offset + position, offset + match.start())
        kind, start, end = match.lastgroup, offset + match.start(), offset + match.end()
        if kind in ("code", "maths", "display"):
            prose.add_literal(match[kind], "code" if kind == "code" else "maths", start, end)
        else:
            prose.add(_reading(match), start, end)
        if kind in ("wikilink", "link") and (note := _linked_note(match)):
            prose.links.append(note)
        position = match.end()
    if position < len(raw) or not raw:
        prose.add(raw[position:], offset + position, offset + len(raw))
    return prose


def _is_emphasis(match: re.Match[str], open_marks: Counter[str]) -> bool:
    """Tells emphasis from a star or underscore that means itself, as in "A* search" and snake_case."""
    raw, mark = match.string, match[0][0]
    before, after = raw[match.start() - 1 : match.start()] or " ", raw[match.end() : match.end() + 1] or " "
    if before.isalnum() and after.isalnum() and match[0] != "**" and (mark != "*" or not open_marks[mark]):
        return False
    size = len(match[0])
    if not before.isspace() and open_marks[mark] >= size:
        open_marks[mark] -= size
        return True
    if not after.isspace() and mark in raw[match.end() : match.end() + 2000]:
        open_marks[mark] += size
        return True
    return False


def _reading(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    content = match[kind]
    match kind:
        case "dropped" | "emphasis":
            return ""
        case "space":
            return " "
        case "wikilink":
            return _wikilink_reading(content)
        case "link":  # "[(3)](url)" and a closing "[Source](url)" are citations, not words of the sentence
            ends = not match.string[match.end() : match.end() + 40].strip(" .")[:1].isalpha()
            starts = (
                content[:1] in "(#"
                or not match.string[max(0, match.start() - 3) : match.start()].strip()[-1:].isalnum()
            )
            return "" if _ASIDE.fullmatch(content) and starts and ends else strip_inline(content).text
        case "entity":
            return html.unescape(content)
    return content


def _linked_note(match: re.Match[str]) -> str:
    """Return the name of the note that a link leads to; nothing for an address on the web."""
    target = match["wikilink"] or unquote(match.string[match.end("link") + 2 : match.end() - 1].strip("<>"))
    path = re.split(r"[|#]", target)[0].rstrip("\\")
    return "" if ":" in path else path.rsplit("/", 1)[-1].removesuffix(".md").strip()


def _wikilink_reading(content: str) -> str:
    target, _, alias = content.partition("|")
    note, _, heading = target.rstrip("\\").partition("#")
    return strip_inline(alias).text or re.sub(r"(?i)\.md$", "", note.rsplit("/", 1)[-1]) or heading
