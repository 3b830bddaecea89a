"""An HTML report as Markdown."""

import re
from typing import Any

from drp._documents.html.hidden import drop_hidden
from drp._documents.html.reader import parse_html
from drp._documents.limits import decode_file
from drp._features.audit.citations import numbers_in
from drp._features.audit.formats.markup import link_end, literal, table

_UNREAD = frozenset("head script style svg button select textarea nav".split())
_BLOCKS = frozenset(
    "p div section article main aside header footer blockquote figure figcaption details summary dl dt dd hr".split()
)


def convert(content: bytes) -> str:
    return markdown_of(decode_file(content))


def markdown_of(text: str) -> str:
    tree = parse_html(text)
    drop_hidden(tree)
    markdown = _HtmlConverter(tree).write(tree)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^ +$", "", markdown)).strip() + "\n"


class _HtmlConverter:
    def __init__(self, tree: Any) -> None:
        """Find the footnotes: a numbered link to a place further down the page is the marker of one."""
        self._labels: dict[Any, str] = {}  # of each marker, and of each footnote
        self._footnotes: set[Any] = set()
        waiting: dict[str, list[Any]] = {}
        for element in tree.iter("*"):
            if markers := waiting.pop(element.get("id") or element.get("name"), None):
                footnote = element if element.tag in ("li", "p", "div", "aside") else element.getparent()
                label = self._labels.setdefault(footnote, f"[^{len(self._footnotes) + 1}]")
                self._labels.update(dict.fromkeys(markers, label))
                self._footnotes.add(footnote)
            if element.get("href", "").startswith("#") and numbers_in(element.text_content()):
                waiting.setdefault(element.get("href")[1:], []).append(element)

    def write(self, element: Any) -> str:
        tag = element.tag
        if not isinstance(tag, str) or tag in _UNREAD:  # a comment's tag is no string
            return ""
        if element in self._footnotes:
            text = re.sub(r"^(?:\[\d+\]|\d+\.) ", "", self._one_line(element))
            return f"\n\n{self._labels[element]}: {text}\n\n"
        match tag:
            case "a":
                return self._link(element)
            case "br":
                return "\n"
            case "sup" | "sub":
                return f"<{tag}>{self._one_line(element)}</{tag}>"
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                return f"\n\n{'#' * int(tag[1])} {self._one_line(element)}\n\n"
            case "pre":
                lines = element.text_content().replace("~~~~", "~~~")
                return f"\n\n~~~~code\n{lines}\n~~~~\n\n"
            case "table" if not element.xpath("(tr | */tr)/*//table"):  # one that holds others is the page's layout
                return self._table(element)
            case "ul" | "ol":
                return self._list(element)
        inside = self._inside(element)
        return f"\n\n{inside.strip()}\n\n" if tag in _BLOCKS or tag in ("td", "th", "li") else inside

    def _inside(self, element: Any) -> str:
        return _text(element.text) + "".join(self.write(child) + _text(child.tail) for child in element)

    def _one_line(self, element: Any) -> str:
        return " ".join(self._inside(element).split())

    def _link(self, element: Any) -> str:
        address, words = element.get("href", ""), self._inside(element)
        if element in self._labels:
            return self._labels[element]
        if address.startswith("#") or not address:
            return "" if words.strip().startswith(("↩", "↑", "^")) else words
        space = " " if words.endswith(" ") else ""
        return f"[{' '.join(words.split())}{link_end(address)}{space}"

    def _table(self, element: Any) -> str:
        rows = []
        for row in element.xpath("tr | */tr"):
            cells: list[str] = []
            for cell in row.xpath("td | th"):
                cells += [self._one_line(cell), *[""] * (_span(cell, "colspan") - 1)]
            rows.append(cells)
        captions = [self._one_line(caption) for caption in element.findall("caption")]
        return "\n\n".join(["", *captions, table(rows), ""])

    def _list(self, element: Any) -> str:
        start = element.get("start", "1")
        items = [_text(element.text)]
        for number, item in enumerate(element, int(start[:6]) if start.isdecimal() else 1):
            text = self.write(item).strip()
            if item not in self._footnotes and text:
                marker = f"{number}. " if element.tag == "ol" else "- "
                text = marker + text.replace("\n", "\n" + " " * len(marker))
            items += [text, _text(item.tail)]
        return "\n\n".join(["", *items, ""])


def _span(cell: Any, name: str) -> int:
    span = cell.get(name, "")
    return min(int(span[:3]), 100) if span.isdecimal() else 1


def _text(text: str | None) -> str:
    return literal(re.sub(r"\s+", " ", text or ""))
