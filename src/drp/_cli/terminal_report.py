"""A report as it is read at a terminal: without markup, and without its appendices."""

import sys
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from drp._api.reports import report_of
from drp._cli.console import WIDEST, styled_console
from drp._records import Result
from drp._report.exports.page_layout import Element, Inset, PageLayout, StyledLine, StyledTable, printable
from drp._report.layout import lay_out
from drp._report.links import label_of
from drp._store import Store

_NARROWEST = 20  # columns, however deep a list is nested
_STYLES = {
    "title": "bold underline",
    "heading": "bold underline",
    "subheading": "bold",
    "byline": "dim",
    "source": "cyan",
}
_LOOKS = {"bold": "bold", "italic": "italic", "label": "dim", "raised": "dim"}
# An excerpt gets no bar, so that its commands can be copied.
_MARGINS = {"excerpt": "  ", "quotation": "│ ", "dispute": "! "}


def print_report(result: Result) -> None:
    with Store() as store:
        outline = lay_out(report_of(store, result))
    console = styled_console(sys.stdout)
    blocks = [block for block in PageLayout(outline).blocks if not (isinstance(block, Inset) and block.kind == "fold")]
    for line in _lines(blocks, console, min(console.width, WIDEST)):
        line.rstrip()
        console.print(line, soft_wrap=True)
    footnotes = [f"[{footnote.number}] {label_of(footnote.source, footnote.quote)}" for footnote in outline.footnotes]
    if footnotes:
        console.print(printable("  ".join(footnotes)), style="dim")
    print(f"\nHow this report was made, and all of it in Markdown: drp export {result.run_id}")


def _lines(blocks: Sequence[Element], console: Console, width: int, is_spaced: bool = True) -> Iterator[Text]:
    """Yield the blocks wrapped to the width, with an empty line between them if `is_spaced`."""
    before = ""
    for block in blocks:
        kind = "table" if isinstance(block, StyledTable) else block.kind
        is_close = kind in ("item", "reference", "byline", "excerpt") or before in ("heading", "subheading")
        if is_spaced and before and not is_close:
            yield Text()
        before = kind
        if isinstance(block, Inset):
            margin = _MARGINS.get(kind, " " * (len(block.marker) + 1))
            prefix = f"{block.marker} " if block.marker else margin
            for line in _lines(block.blocks, console, max(width - len(margin), _NARROWEST), kind != "item"):
                yield Text(prefix) + line
                prefix = margin
        elif isinstance(block, StyledTable):
            yield from _table(block, console, width)
        elif kind == "code":
            yield from _text(block).split()
        else:
            yield from _text(block).wrap(console, width, overflow="fold")


def _table(block: StyledTable, console: Console, width: int) -> Iterator[Text]:
    table = Table(box=box.SIMPLE_HEAD, show_header=block.has_header, show_edge=False, pad_edge=False)
    for cell in block.rows[0]:
        table.add_column(_text(cell), overflow="fold")
    for row in block.rows[1:] if block.has_header else block.rows:
        table.add_row(*map(_text, row))
    for segments in console.render_lines(table, console.options.update_width(width), pad=False):
        yield Text.assemble(*((segment.text, segment.style or "") for segment in segments))


def _text(line: StyledLine) -> Text:
    text = Text(style=_STYLES.get(line.kind, ""))
    for piece in line.pieces:
        style = _LOOKS.get(piece.look, "") + (" green" if piece.is_code else "")
        text.append(f"[{piece.text}]" if piece.footnote else piece.text, style)
    return text
