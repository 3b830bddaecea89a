"""The notes of Obsidian's Excalidraw plug-in: a banner, the drawing's text elements, and then its data."""

import re

_IS_DRAWING = re.compile(r"\A---\n(?:.*\n){0,50}?excalidraw-plugin:")
_DATA = re.compile(r"^(?:%%\n)?##? (?:Element Links|Embedded [Ff]iles|Drawing)$", re.MULTILINE)
_APPARATUS = re.compile(r"^(?:==⚠.*|(?:%%\n)?##? (?:Excalidraw Data|Text Elements))$", re.MULTILINE)


def without_drawing(text: str) -> str:
    data = _DATA.search(text) if _IS_DRAWING.match(text) else None
    return text[: data.start()] if data else text


def without_apparatus(text: str) -> str:
    """The plug-in's own lines are blanked, and with them the comment mark that can hide the text elements."""
    return _APPARATUS.sub(lambda line: re.sub(".", " ", line[0]), text) if _IS_DRAWING.match(text) else text
