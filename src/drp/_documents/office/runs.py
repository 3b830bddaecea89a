"""Runs of text as Word, PowerPoint and Excel store them."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from lxml import etree

from drp._documents.maths import maths_text, subscript, superscript
from drp._records import TextRun
from drp._text.words import on_one_line

_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
# These fonts draw other characters than are stored: in Symbol, "mg" shows as "μg".
_SYMBOL_FONTS = {
    "Symbol": str.maketrans(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-@£¥¬\xad®¯³´µ·¸¹º»Öå¢",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≅≤∞←↑→↓≥×∝•÷≠≡≈√∑′",
    ),
    "Wingdings": str.maketrans("JLlno§¨ßàèûüýþ", "☺☹●■☐▪☐←→→✗✓☒☑"),
}
_FROM_PRIVATE_USE = {0xF000 + code: code for code in range(0x20, 0x100)}


class OfficeRun(NamedTuple):
    text: str
    style: str | None = None  # "superscript", "subscript" or "maths"; any other is plain


def text_runs(runs: Iterable[OfficeRun]) -> list[TextRun]:
    """Return the runs with neighbours of one style joined, since Office divides a run wherever it was edited."""
    joined = []
    for style, group in groupby((run for run in runs if run.text), lambda run: run.style):
        text = "".join(run.text for run in group)
        if style == "superscript":
            text = superscript(text)
        elif style == "subscript":
            text = subscript(text)
        joined.append(TextRun(text=text, style="maths" if style == "maths" else "plain"))
    return joined


def line_of(runs: Iterable[OfficeRun]) -> str:
    """Return the runs as one line of plain text."""
    texts = (maths_text(run.text) if run.style == "maths" else run.text for run in text_runs(runs))
    return on_one_line("".join(texts))


def map_symbol_font(text: str, font: str | None) -> str:
    """Return the characters that the font shows for the text."""
    return text.translate(_FROM_PRIVATE_USE).translate(_SYMBOL_FONTS[font]) if font in _SYMBOL_FONTS else text


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def choose_alternatives(root: Any) -> None:
    """Keep the first form with text of each text box and formula. Office stores a second for older programs."""
    for alternatives in list(root.iter(_ALTERNATIVES)):
        chosen = next((form for form in alternatives if form.find(".//{*}t") is not None), alternatives.find("*"))
        alternatives[:] = [] if chosen is None else list(chosen)
    etree.strip_tags(root, _ALTERNATIVES)
