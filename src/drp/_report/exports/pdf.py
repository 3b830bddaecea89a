"""The report as a PDF, set by Typst from data: no word of a report is ever read as markup."""

import datetime
import json
import re
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from drp._errors import DrpError, require_extra
from drp._report.exports.page_layout import Element, Inset, PageLayout, StyledLine, StyledTable, is_rtl, language_in
from drp._report.outline import Outline
from drp._text.words import counted, shortened

_UNSHOWN = re.compile(r'the text `"(.*)"` could not be displayed')


def to_pdf(outline: Outline, warn: Callable[[str], None]) -> bytes:
    require_extra("pdf", "A PDF", "typst")
    import typst

    data = _data(PageLayout(outline))
    date = outline.report.date
    try:
        # Only under a standard does Typst tell of characters that no font has.
        return _compile(data, date, ["ua-1"])
    except typst.TypstError as error:
        warn(_warning(error.diagnostic, error.message))
    try:
        return _compile(data, date, [])
    except typst.TypstError as error:
        raise DrpError(f"Typst could not set this report: {error.message}. Try docx or html.") from error


def _compile(data: dict[str, Any], date: datetime.date, standards: list[Any]) -> bytes:
    import typst

    with tempfile.TemporaryDirectory() as empty_folder:  # all that Typst may read
        return typst.compile(  # type: ignore[type-var]
            files(__package__).joinpath("report.typ").read_bytes(),
            root=empty_folder,
            font_paths=_fonts(),
            sys_inputs={"report": json.dumps(data)},
            pdf_standards=standards,
            timestamp=datetime.datetime.combine(date, datetime.time(), datetime.UTC),
        )


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()


def _warning(diagnostic: str, message: str) -> str:
    unshown = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), "".join(_UNSHOWN.findall(diagnostic)))
    missing = [character for character in dict.fromkeys(unshown) if not character.isspace()]
    if not missing:
        return f"The PDF does not meet the accessibility standard ({message})."
    examples = ", ".join(f"{sign if sign.isprintable() else ''} U+{ord(sign):04X}" for sign in missing[:3])
    return (
        f"No font on this machine has {counted(len(missing), 'character')} of the report, such as {examples}, so the "
        "PDF shows boxes there. Install a font for that script, such as Noto, or export as docx or html."
    )


def _data(page_layout: PageLayout) -> dict[str, Any]:
    return {
        "title": page_layout.title,
        "footer": shortened(page_layout.title, 90),
        "language": page_layout.language,
        "footnotes": {n: _pieces(line, is_amid_rtl=False) for n, line in page_layout.footnotes.items()},
        "blocks": list(map(_block, page_layout.blocks)),
    }


def _block(block: Element) -> dict[str, Any]:
    if isinstance(block, StyledTable):
        return {"kind": "table", "has_header": block.has_header, "rows": [list(map(_block, row)) for row in block.rows]}
    if isinstance(block, Inset):
        blocks = list(map(_block, block.blocks))
        return {"kind": block.kind, "marker": block.marker, "blocks": blocks, "is_rtl": block.is_rtl}
    return {"kind": block.kind, "is_rtl": block.is_rtl, "pieces": _pieces(block, block.is_rtl)}


def _pieces(line: StyledLine, is_amid_rtl: bool) -> list[dict[str, Any]]:
    pieces = []
    for piece in line.pieces:
        has_direction = piece.look != "label" and any(map(str.isalpha, piece.text))
        direction = is_rtl(piece.text) if has_direction else is_amid_rtl
        pieces.append(vars(piece) | {"is_rtl": direction, "language": language_in(piece.text)})
    return pieces
