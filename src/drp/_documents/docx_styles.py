"""The formatting of Word's paragraphs and runs, with what they inherit from styles."""

from typing import Any

from drp._documents.office_text import local_name
from drp._records import Block

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = ("0", "false", "off")
_LONGEST_CHAIN = 20  # of styles based on each other, which may form a loop
_SETTINGS = [W + name for name in "strike dstrike vanish vertAlign b rStyle pStyle outlineLvl".split()]
_NOT_QUOTED = ("bibliography", "endnote bibliography", "toc ", "table of figures")
_LEVELS = list("012345678")  # of an outline or a list

Properties = dict[str, str]


def _properties_in(element: Any) -> Properties:
    """Return the settings of a `pPr` or `rPr` element that bear on the text."""
    if element is None:
        return {}
    found = {local_name(child): child.get(W + "val", "1") for child in element.iterchildren(*_SETTINGS)}
    for child in element.iterchildren(W + "numPr", W + "rFonts"):
        found |= {local_name(setting): setting.get(W + "val", "") for setting in child}
        if font := child.get(W + "ascii"):
            found["font"] = font
    return found


def is_on(properties: Properties, *names: str) -> bool:
    return any(properties.get(name, "0") not in OFF for name in names)


class Styles:
    def __init__(self, root: Any) -> None:
        self._elements = {style.get(W + "styleId"): style for style in root.iterchildren(W + "style")}
        self._resolved: dict[str, Properties] = {}

    def of_paragraph(self, paragraph: Any) -> Properties:
        own = _properties_in(paragraph.find(W + "pPr"))
        return self._of_style(own.get("pStyle", "")) | own

    def of_run(self, run: Any, paragraph: Properties) -> Properties:
        own = _properties_in(run.find(W + "rPr"))
        return paragraph | self._of_style(own.get("rStyle", "")) | own

    def _of_style(self, style_id: str) -> Properties:
        if style_id not in self._resolved:
            found: Properties = {}
            style = self._elements.get(style_id)
            for _ in range(_LONGEST_CHAIN):
                if style is None:
                    break
                own = _properties_in(style.find(W + "pPr")) | _properties_in(style.find(W + "rPr"))
                found = {"name": value_of(style, "name").lower()} | own | found
                style = self._elements.get(value_of(style, "basedOn"))
            self._resolved[style_id] = found
        return self._resolved[style_id]


def value_of(element: Any, *path: str) -> str:
    """Return the value of the descendant at this path: "1" if it states none, and nothing if it is missing."""
    child = element.find("/".join(W + name for name in path))
    return "" if child is None else str(child.get(W + "val", "1"))


def block_for(paragraph: Properties) -> Block:
    """Return the kind of block that a paragraph's formatting makes it: a heading, list item, quotation or prose."""
    style = paragraph.get("name", "")
    if style.startswith(_NOT_QUOTED):
        return Block(kind="break")
    if style.startswith(("heading", "title", "subtitle")):
        return Block(kind="heading", depth=int(style[-1]) if style[-1] in "123456789" else 0)
    if paragraph.get("outlineLvl") in _LEVELS and not is_on(paragraph, "numId"):
        return Block(kind="heading", depth=1 + int(paragraph["outlineLvl"]))
    if is_on(paragraph, "numId") or style.startswith(("list bullet", "list number")):
        level = paragraph.get("ilvl", "0")
        return Block(depth=1 + (int(level) if level in _LEVELS else 0), marker="-")
    return Block(quoted=1 if "quote" in style else 0)
