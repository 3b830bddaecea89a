"""The text of a Word paragraph as it stands once its tracked changes are accepted."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from drp._documents.docx_styles import OFF, Properties, Styles, W, is_on, value_of
from drp._documents.office.equations import to_tex
from drp._documents.office_text import OfficeRun, local_name, map_symbol_font

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ASIDES = ("footnoteReference", "endnoteReference", "drawing", "pict", "object")
_DEEPEST_FIELD = 20  # as in Word
_NOT_TEXT = ("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "sdtEndPr")


def standing(parent: Any, *names: str) -> Iterator[Any]:
    """Yield the nearest descendants with these names, through insertions, moves, links and content controls."""
    for child in parent:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _NOT_TEXT:
            yield from standing(child, *names)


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
        for element in standing(parent, "r", "oMath"):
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
