"""Reads all the text of HTML that has no menus to leave out, such as a note from Evernote, Apple Notes or Notion."""

import re
from typing import Any

from drp._documents.builders import DocumentBuilder
from drp._documents.html.tables import HtmlCell, build_grid, texts_of
from drp._documents.lines import LINE_BREAK, add_lines, as_one_line
from drp._documents.tasks import is_empty_task
from drp._errors import UnreadableError
from drp._records import Block, Document, Metadata, TextRun
from drp._text.calendar import parse_date

_IS_APP_EXPORT = "boolean(//en-note | //meta[@name='exporter-version'] | //article/div[@class='page-body'])"
_HAS_MENUS = "boolean(//nav | //footer | //script | //form | //iframe | //main | //article | //*[@role='navigation'])"
_MOST_LINKED = 0.2  # share of the text; a page with more has menus
_LINE_TAGS = frozenset("div dt dd tr td th caption figcaption summary address center header".split())
_PARAGRAPH_TAGS = frozenset("p section article figure details dl table hr en-note".split())
_SKIPPED_TAGS = frozenset("head title script style svg button select textarea rt rp".split())


def is_all_content(tree: Any) -> bool:
    if tree.xpath(_IS_APP_EXPORT):
        return True
    linked = sum(map(len, tree.xpath("//a[@href]//text()")))
    length = tree.xpath("string-length(normalize-space(//body))")
    return not tree.xpath(_HAS_MENUS) and linked <= _MOST_LINKED * length


def read_whole(tree: Any, metadata: Metadata) -> Document:
    reader = _HtmlReader()
    reader.read(tree, Block())
    reader.end_paragraph()
    document = reader.builder.document(_with_evernote_details(tree, metadata))
    if not document.text:
        raise UnreadableError("the page has no main text")
    return document


def _with_evernote_details(tree: Any, metadata: Metadata) -> Metadata:
    tags = ["-".join(tag.lower().split()) for tag in tree.xpath("//meta[@itemprop='tag']/@content")]
    created = tree.xpath("string(//meta[@itemprop='created' or @name='created']/@content)")
    date = parse_date(re.sub(r"^(\d{4})(\d\d)(\d\d)T", r"\1-\2-\3 ", created))
    return metadata.replace(tags=tags, date=date or metadata.date)


class _HtmlReader:
    def __init__(self) -> None:
        self.builder = DocumentBuilder()
        self._place = Block()  # of the lines that have been gathered
        self._lines: list[list[str]] = [[]]
        self._marker = ""  # of a list item that has no text yet

    def read(self, element: Any, place: Block) -> None:
        """Add an element's text. `place` says inside how many lists and quotations the element stands."""
        tag = element.tag
        if not isinstance(tag, str) or tag in _SKIPPED_TAGS:  # a comment's tag is no string
            return
        if tag == "br":
            self._lines[-1].append(LINE_BREAK)
        elif tag in _LINE_TAGS:
            self._end_line()
            self._read_inside(element, place)
            self._end_line()
        elif tag in _PARAGRAPH_TAGS or re.fullmatch(r"h[1-6]|[ou]l|li|pre|blockquote|aside", tag):
            self.end_paragraph()
            self._read_block(element, place)
            self.end_paragraph()
        else:
            self._read_inside(element, place)

    def _read_block(self, element: Any, place: Block) -> None:
        match element.tag:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self.builder.add(Block(kind="heading", depth=int(element.tag[1])), _one_line(element))
            case "pre":
                self.builder.add(place.replace(kind="code"), _text(element).replace(LINE_BREAK, "\n").strip("\n"))
            case "table" if element.xpath("(tr | */tr)/*[2] and not(.//table)"):  # any other only lays the page out
                self._read_table(element, place)
            case "ul" | "ol":
                self._read_list(element, place)
            case "blockquote" | "aside":
                self._read_inside(element, place.replace(quoted=place.quoted + 1))
            case _:
                self._read_inside(element, place)

    def _read_inside(self, element: Any, place: Block) -> None:
        self._add(element.text, place)
        for child in element:
            self.read(child, place)
            self._add(child.tail, place)

    def _read_list(self, items: Any, place: Block) -> None:
        place, start = place.replace(depth=place.depth + 1), items.get("start", "")
        number = int(start[:9]) if start.isdecimal() else 1
        self._add(items.text, place)
        for item in items:
            if item.tag == "li":
                self.end_paragraph()
                self._marker = f"{number}." if items.tag == "ol" else "-"
                number += 1
            self.read(item, place)
            if is_empty_task("".join(map("".join, self._lines))):
                self._lines = [[]]
            self._add(item.tail, place)
        self._marker = ""

    def _read_table(self, table: Any, place: Block) -> None:
        for caption in table.findall("caption"):
            self.builder.add(place, _one_line(caption))
        rows = [[_cell(cell) for cell in row.xpath("td | th")] for row in table.xpath("(tr | */tr)[td or th]")]
        grid = build_grid(rows)
        texts = [texts_of(row) for row in grid.rows]
        self.builder.add_table([], texts[: grid.header.start])  # titles
        self.builder.add_table(texts_of(grid.columns), texts[grid.header.stop :])

    def _add(self, text: str | None, place: Block) -> None:
        if text:
            self._lines[-1].append(text)
            if text.strip():
                self._place = place

    def _end_line(self) -> None:
        if not is_empty_task("".join(self._lines[-1])):  # a task's box can stand before the tag that holds its words
            self._lines.append([])

    def end_paragraph(self) -> None:
        texts = ["".join(line) for line in self._lines]
        if self._marker and is_empty_task("".join(texts)):
            return
        if "".join(texts).replace(LINE_BREAK, "").strip():
            add_lines(self.builder, self._place.replace(marker=self._marker), texts)
            self._marker = ""
        self._lines = [[]]


def _cell(cell: Any) -> HtmlCell:
    text, is_heading = _one_line(cell), cell.tag == "th" or cell.getparent().getparent().tag == "thead"
    return HtmlCell([TextRun(text=text)] if text else [], is_heading, cell.get("colspan", ""), cell.get("rowspan", ""))


def _one_line(element: Any) -> str:
    return as_one_line(_text(element))


def _text(element: Any) -> str:
    for inner in element.iterdescendants("br", "div", "p", "li"):
        inner.text = LINE_BREAK + (inner.text or "")
    return str(element.text_content())
