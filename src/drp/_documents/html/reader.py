"""Reads the main text of a web page, as trafilatura finds it."""

import re
import warnings
from typing import Any

from lxml import etree

from drp._decoding import well_formed
from drp._documents.builders import DocumentBuilder
from drp._documents.html.hidden import INVISIBLE, drop_hidden
from drp._documents.html.whole import is_all_content, read_whole
from drp._documents.limits import CHARACTERS, HTML_LEVELS, PARTS, TAGS, without_embedded_files
from drp._documents.lines import LINE_BREAK, add_lines, as_one_line
from drp._documents.maths import subscript, superscript
from drp._documents.tasks import DONE, OPEN
from drp._errors import UnreadableError
from drp._records import Block, Document, Metadata
from drp._text.calendar import parse_date
from drp._text.urls import doi_in
from drp._text.words import flat, on_one_line

_SCRIPTS = "//sup | //sub | //span[contains(@style, 'vertical-align')]"
_ALIGNMENT = re.compile(r"vertical-align:\s*(sup|sub)")
_FOOTNOTE = re.compile(r"foot|note|\bref|\bcit|\bfn", re.IGNORECASE)
# A form's checkbox, as Markdown renderers and older Evernote write it; Evernote's own; Notion's.
_CHECKBOXES = (
    "//input[@type='checkbox'][not(ancestor::form or ancestor::nav or contains(@class, 'list-bullet'))] | //en-todo"
    " | //div[contains(@class, 'checkbox-on') or contains(@class, 'checkbox-off')]"
)
_TASKS = "//ul[contains(@class, 'todolist') or contains(@class, 'checklist') or contains(@style, '--en-todo:true')]/li"
_TICKED = re.compile(r"\bcheckbox-on\b|(?<![\w-])checked\b|--en-checked:\s*true")

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # about its downloader, which is never used
    import trafilatura

_SHORT_PAGE = 500  # characters
_LONGEST_META = 2000  # characters; trafilatura takes quadratic time on a <meta> tag's content
_WIDEST_TABLE = 100  # columns, to trafilatura
# lxml reads these, and then refuses to handle the text that holds them.
_CONTROLS = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:0*+(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*+(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?",
    re.IGNORECASE,
)
# Without this trafilatura takes any year on the page, a copyright line's included, for the date.
_DATE_OPTIONS = {"extensive_search": False, "original_date": True}
_PARAGRAPHS = "//p | //div[not(.//p or .//div or .//a or ancestor::p or ancestor::nav or ancestor::footer)]"
_TOO_DEEP = f"boolean({'/*' * (HTML_LEVELS.most + 1)})"


def read_html(text: str, whole: bool = False) -> Document:
    """Return a page's main text; all its text if it is a note, or with `whole`."""
    tree = parse_html(text)
    paper = _paper_details(tree)
    _spell_out_tasks(tree)
    drop_hidden(tree)
    _spell_out_scripts(tree)
    for meta in tree.xpath(f"//meta[string-length(@content) > {_LONGEST_META}]"):
        meta.set("content", meta.get("content")[:_LONGEST_META])
    if whole or is_all_content(tree):
        details = trafilatura.extract_metadata(tree, date_config=dict(_DATE_OPTIONS))
        return read_whole(tree, _page_metadata(details).replace(**paper))
    for element in tree.xpath("//pre[not(.//code)]"):  # trafilatura would take it for a quotation
        element.tag = "code"
    for line_break in tree.xpath("//br[not(ancestor::pre or ancestor::code)]"):  # trafilatura drops some
        line_break.tail = LINE_BREAK + (line_break.tail or "")
    paragraphs = [on_one_line(element.text_content()) for element in tree.xpath(_PARAGRAPHS)]
    page: Any = trafilatura.bare_extraction(
        tree, fast=True, with_metadata=True, include_comments=False, date_extraction_params=dict(_DATE_OPTIONS)
    )
    if page is None:
        raise UnreadableError("the page has no main text")
    builder = DocumentBuilder()
    if kept := _short_page_paragraphs(page.body, paragraphs):
        add_lines(builder, Block(), kept)
    else:
        _add_elements(page.body, builder, Block())
    return builder.document(_page_metadata(page).replace(**paper))


def parse_html(text: str) -> Any:
    """Return the page as an lxml tree, without invisible characters. Raise if it is past a limit."""
    text = without_embedded_files(text)
    CHARACTERS.check(len(text))
    TAGS.check(text.count("<"))
    text = _CONTROLS.sub(" ", INVISIBLE.sub("", well_formed(text)).replace(LINE_BREAK, ""))
    tree = trafilatura.load_html(text if "<html" in text[:5000].lower() else f"<html><body>{text}</body></html>")
    if tree is None:
        raise UnreadableError("the page has no main text")
    if tree.xpath(_TOO_DEEP):
        raise HTML_LEVELS.refusal()
    PARTS.check(sum(map(_cell_count, tree.iter("table"))))
    return tree


def _cell_count(table: Any) -> int:
    """Return the cells of a table as trafilatura makes them: it spells out spans, and fills rows up to the widest."""
    rows = [[cell.get("colspan", "") for cell in row] for row in table.xpath("tr | */tr")]
    widths = (sum(int(span[:4]) if span.isdecimal() else 1 for span in row) for row in rows)
    return len(rows) * min(_WIDEST_TABLE, max(widths, default=0))


def _page_metadata(page: Any) -> Metadata:
    title, author, url = (flat((value or "").replace(LINE_BREAK, " ")) for value in (page.title, page.author, page.url))
    return Metadata(title=title, author=author, url=url, date=parse_date(page.date or ""))


def _paper_details(tree: Any) -> dict[str, Any]:
    """Return a paper's metadata from the tags that Google Scholar reads; nothing if they give no DOI."""

    def tagged(name: str) -> list[str]:
        return list(map(flat, tree.xpath("//meta[@name=$name]/@content", name=f"citation_{name}")))

    arxiv = [f"arxiv.org/abs/{number}" for number in tagged("arxiv_id")]
    details = {
        "doi": doi_in(" ".join(tagged("doi") or arxiv)),
        "title": next(iter(tagged("title")), ""),
        "authors": [" ".join(reversed(name.split(", ", 1))) for name in tagged("author")],
        "venue": next(iter(tagged("journal_title") + tagged("conference_title")), ""),
        "pdf_url": next(iter(tagged("pdf_url")), ""),
    }
    return {name: value for name, value in details.items() if value} if details["doi"] else {}


def _spell_out_tasks(tree: Any) -> None:
    """Put a Markdown checkbox into the text wherever the tags mark a task."""
    for item in tree.xpath(_TASKS):
        if item.find(".//input[@type='checkbox']") is None or item.get("data-checked"):
            for box in item.findall("input"):
                box.drop_tree()
            item.text = _checkbox(item) + (item.text or "")
    for box in tree.xpath(_CHECKBOXES):
        if box.tag == "en-todo":  # read as HTML, it is left open and holds the rest of its line
            box.text = _checkbox(box) + (box.text or "")
        elif (box.tail or "").strip() or box.xpath("ancestor::li or following-sibling::*[1][self::span]"):
            _replace_with_text(box, _checkbox(box))  # one with no words after it is a switch, not a task


def _checkbox(element: Any) -> str:
    state = element.get("checked", element.get("data-checked", "false"))
    is_ticked = state != "false" or _TICKED.search(f"{element.get('class', '')} {element.get('style', '')}")
    return DONE if is_ticked else OPEN


def _spell_out_scripts(tree: Any) -> None:
    """Put superscripts and subscripts into the text, and drop the marks of footnotes."""
    for mark in tree.xpath("//a[contains(@href, '#')][sup][normalize-space() = normalize-space(sup)]"):
        mark.drop_tree()
    for element in reversed(tree.xpath(_SCRIPTS)):  # the inner first
        alignment = _ALIGNMENT.search(element.get("style", ""))
        shift, text = alignment[1] if alignment else element.tag, element.text_content()
        if shift == "sup" and _is_footnote_mark(element, text):
            _replace_with_text(element, "")
        elif shift != "span" and len(text.split()) <= 2:  # more is small print, not an index
            _replace_with_text(element, superscript(text) if shift == "sup" else subscript(text))


def _is_footnote_mark(element: Any, text: str) -> bool:
    links = element.xpath(".//a[contains(@href, '#')]")
    names = f"{element.get('class', '')} {element.get('id', '')}"
    return bool(links or text.lstrip().startswith("[") or _FOOTNOTE.search(names))


def _replace_with_text(element: Any, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text


def _short_page_paragraphs(body: Any, paragraphs: list[str]) -> list[str]:
    """Return the real paragraphs of a very short page, which trafilatura gives as one line with the menus."""
    whole = _text(body) if len(body) == 1 else ""
    kept = [paragraph for paragraph in paragraphs if paragraph and paragraph in whole]
    return kept if 3 * sum(map(len, kept)) > len(whole) and len(whole) < _SHORT_PAGE else []


def _add_elements(parent: Any, builder: DocumentBuilder, place: Block) -> None:
    """Add trafilatura's elements as blocks. `place` says inside how many lists and quotations the parent stands."""
    for element in parent:
        if element.tag == "head":
            level = element.get("rend", "")[1:]
            depth = int(level) if level.isdecimal() else 2
            builder.add(Block(kind="heading", depth=depth), as_one_line(_text(element)))
        elif element.tag == "table":
            builder.add_rows([[as_one_line(_text(cell)) for cell in row] for row in element.iter("row")])
        elif element.tag == "list":
            _add_list(element, builder, place.replace(depth=place.depth + 1))
        elif _is_code(element):
            builder.add(place.replace(kind="code"), _text(element, keeps_lines=True))
        else:
            inner = place.replace(quoted=place.quoted + 1) if element.tag == "quote" else place
            if element.find("p") is None:
                add_lines(builder, inner, [_text(element)])
            else:
                add_lines(builder, inner, [element.text or ""])
                _add_elements(element, builder, inner)
        if element.tail:
            add_lines(builder, place, [element.tail])


def _add_list(items: Any, builder: DocumentBuilder, place: Block) -> None:
    for number, item in enumerate(items, 1):
        nested = [part for part in item if part.tag == "list" or _is_code_block(part)]
        for part in nested:
            item.remove(part)
        add_lines(builder, place.replace(marker=f"{number}." if items.get("rend") == "ol" else "-"), [_text(item)])
        _add_elements(nested, builder, place)


def _is_code_block(element: Any) -> bool:
    return "\n" in "".join(element.itertext()).strip() and _is_code(element)


def _is_code(element: Any) -> bool:
    is_only_code = len(element) == 1 and element[0].tag == "code" and _text(element) == _text(element[0])
    return bool(element.tag == "code" or (element.tag == "quote" and is_only_code))


def _text(element: Any, keeps_lines: bool = False) -> str:
    for line_break in element.iter("lb"):
        line_break.text = "\n"
    text: str = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return text.replace(LINE_BREAK, "").strip("\n") if keeps_lines else on_one_line(text)
