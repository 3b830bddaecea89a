"""The text of a Word paragraph once its tracked changes are accepted, and the formatting that it inherits."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from drp._documents.office.equations import to_tex
from drp._documents.office.runs import OfficeRun, local_name, map_symbol_font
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


_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ASIDES = ("footnoteReference", "endnoteReference", "drawing", "pict", "object")
_DEEPEST_FIELD = 20  # as in Word
_NOT_TEXT = ("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "sdtEndPr")


def nearest_descendants(parent: Any, *names: str) -> Iterator[Any]:
    """Yield the nearest descendants with these names, through insertions, moves, links and content controls."""
    for child in parent:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _NOT_TEXT:
            yield from nearest_descendants(child, *names)


def drop_prompts(root: Any) -> None:
    """Remove the prompts that empty content controls show, such as "Click here to enter text"."""
    for mark in list(root.iter(W + "showingPlcHdr")):
        if mark.get(W + "val") not in OFF:
            etree.strip_elements(mark.getparent().getparent(), W + "r")


class RunReader:
    """Reads paragraphs in order, since a field may span several."""

    def __init__(self, styles: Styles) -> None:
        self.asides: list[Any] = []  # references to footnotes, and drawings, that the caller has yet to read
        self._styles = styles
        self._fields: list[bool] = []  # for each open field, whether its code is still being read

    def runs(self, parent: Any, paragraph: Properties) -> Iterator[OfficeRun]:
        for element in nearest_descendants(parent, "r", "oMath"):
            if local_name(element) == "oMath":
                yield OfficeRun(to_tex(element), "maths")
            else:
                yield from self._run(element, paragraph)

    def _run(self, run: Any, paragraph: Properties) -> Iterator[OfficeRun]:
        properties = self._styles.of_run(run, paragraph)
        is_shown = not is_on(properties, "strike", "dstrike", "vanish")
        for child in run:
            name = local_name(child)
            text = self._field_mark(child) if name == "fldChar" else _text(child, name, properties)
            if not is_shown or (name != "fldChar" and any(self._fields)):
                continue
            if name in _ASIDES:
                self.asides.append(child)
            elif name == "ruby":
                yield from self.runs(child, paragraph)
            elif text:
                yield OfficeRun(text, properties.get("vertAlign"))

    def _field_mark(self, mark: Any) -> str:
        """Follow the start, middle or end of a field. Return the state of a form field, which has no result."""
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._fields = [*self._fields[-_DEEPEST_FIELD:], True]
        elif kind == "separate":
            self._fields[-1:] = [False]
        else:
            del self._fields[-1:]
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            state = value_of(box, "checked") or value_of(box, "default")
            return "☐" if state in ("", *OFF) else "☒"
        if (choices := mark.find(f"{W}ffData/{W}ddList")) is not None:
            entries = [entry.get(W + "val", "") for entry in choices.iterchildren(W + "listEntry")]
            chosen = int(value_of(choices, "result") or 0)
            return next(iter(entries[chosen:]), "")
        return ""


def _text(element: Any, name: str, properties: Properties) -> str:
    if name == "t":
        return map_symbol_font(element.text or "", properties.get("font"))
    if name == "sym":
        return map_symbol_font(chr(int(element.get(W + "char", "FFFD"), 16)), element.get(W + "font"))
    return _CHARACTERS.get(name, "")
