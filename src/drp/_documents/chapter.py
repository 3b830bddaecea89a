"""One XHTML file of an e-book."""

import re

import lxml.html

from drp._documents.html import read_html
from drp._documents.html_hidden import drop_hidden
from drp._documents.limits import TAGS, decoded
from drp._records import Document

# HTML takes <title/> or <a id="x"/> for an opening tag that holds the rest of the file.
_EMPTY_ELEMENT = re.compile(r"<(?!(?:br|hr|img|meta|link|col)\b)([\w:]++)([^<>]*+)(?<=/)>")
_MARKS = re.compile(r"noteref|backlink|pagebreak")  # their numbers would run into the text beside them


def read_chapter(xhtml: bytes) -> Document:
    TAGS.check(xhtml.count(b"<"))
    text = _EMPTY_ELEMENT.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", decoded(xhtml))
    tree = lxml.html.document_fromstring(f"{text}<p>".encode(), lxml.html.HTMLParser(encoding="utf-8"))
    for element in tree.xpath("//body//*"):
        kind = f"{element.get('epub:type', '')} {element.get('role', '')}"
        if element.tag in ("svg", "script", "style") or _MARKS.search(kind):
            element.drop_tree()
    drop_hidden(tree)
    if not tree.xpath("normalize-space(translate(//body, '\xa0', ''))"):
        return Document(text="", sentences=[])
    return read_html(lxml.html.tostring(tree, encoding="unicode"), whole=True)
