"""Blanks what a note holds but does not show: comments, struck-out HTML, an app's own records and Excalidraw's data."""

import re

BLANK = "\xad"  # fills hidden text without making a line look blank or indented; never printed
_UP_TO_TAG = r"(?:(?!</?(?P=struck)[\s>]).)"
# Code and escapes come first in the pattern only so that a %% or < in them does not open a comment.
_HIDDEN = re.compile(
    rf"""(?P<code>^[ \t>]*+(?:[-*+]\ )?(?P<fence>```|~~~)(?P<fenced>.*?)(?:^[ \t>]*+(?P=fence)|\Z)
        | `[^`\n]++` | \\[\\<%`])
    | (?<!\d)%%.*?(?:%%|\Z) | <!--.*?(?:-->|\Z) | <(?P<tag>script|style|svg)(?![\w-]).*?(?:</(?P=tag)>|\Z)
    | <(?=(?i:s|del|strike)[\s>]|\w++\s[^<>]*?line-through)(?P<struck>\w++)[^<>]*+>
        (?:{_UP_TO_TAG} | <(?P=struck)[\s>]{_UP_TO_TAG}*+</(?P=struck)>)*+</(?P=struck)>
    | ^[ \t]*+:LOGBOOK:(?:\s++(?:CLOCK:|[-*]\ State)[^\n]*+)*+\s++:END:
    | \#\+BEGIN_(?P<drawer>QUERY|COMMENT)\b(?:(?!\#\+).)*+\#\+END_(?P=drawer)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_OPENINGS = ("%%", "<", ":LOGBOOK:", "#+BEGIN_")
_PASTED_SPACE = re.compile(r"^([ \t]*+(?:#++|[-*+]|\d++[.)]))\xa0", re.MULTILINE)
# A note of Obsidian's Excalidraw plug-in has a banner, the drawing's text elements, and then its data.
_IS_EXCALIDRAW = re.compile(r"\A---\n(?:.*\n){0,50}?excalidraw-plugin:")
_EXCALIDRAW_DATA = re.compile(r"^(?:%%\n)?##? (?:Element Links|Embedded [Ff]iles|Drawing)$", re.MULTILINE)
_EXCALIDRAW_MARKUP = re.compile(r"^(?:==⚠.*|(?:%%\n)?##? (?:Excalidraw Data|Text Elements))$", re.MULTILINE)


def blank_hidden(body: str) -> str:
    """Return the body with hidden text blanked, at the same length. The slow patterns run only where a mark is."""
    if "\xa0" in body:
        body = _PASTED_SPACE.sub(r"\1 ", body)
    return _HIDDEN.sub(_hide, body) if any(opening in body for opening in _OPENINGS) else body


def _hide(match: re.Match[str]) -> str:
    if match["fence"] and re.match(r"[`~]*+\s*+ad-", match["fenced"]):  # an admonition, which holds prose
        start, end = (at - match.start() for at in match.span("fenced"))
        return match[0][:start] + blank_hidden(match["fenced"]) + match[0][end:]
    if match["code"]:
        return match[0]
    ends_line = match.string[match.end() : match.end() + 1] in "\n"
    return re.sub(r"[^\n]", " " if ends_line else BLANK, match[0])


def strip_excalidraw_data(text: str) -> str:
    data = _EXCALIDRAW_DATA.search(text) if _IS_EXCALIDRAW.match(text) else None
    return text[: data.start()] if data else text


def blank_excalidraw_markup(text: str) -> str:
    """Blank the plug-in's own lines, and with them the comment mark that can hide the text elements."""
    return _EXCALIDRAW_MARKUP.sub(lambda line: re.sub(".", " ", line[0]), text) if _IS_EXCALIDRAW.match(text) else text
