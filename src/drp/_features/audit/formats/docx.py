"""A Word report as Markdown."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from lxml import etree

from drp._documents.archive import parse_xml, refusing_damage, repack, xml_parts
from drp._documents.office.docx import prepare_xml
from drp._documents.office.docx_text import RunReader, Styles, W, block_for, nearest_descendants
from drp._documents.office.runs import line_of, local_name
from drp._features.audit.formats.markup import link_end, literal, table

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_HYPERLINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')


def convert(content: bytes) -> str:
    with refusing_damage("a Word file"):
        document = docx.Document(repack(xml_parts(content)))
        writer = _DocxConverter(document)
        blocks = list(writer.blocks(_with_markup(document.element.body, document.part)))
        for relation in document.part.rels.values():
            if relation.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
                for footnote in _with_markup(parse_xml(relation.target_part.blob), relation.target_part):
                    if text := writer.one_line(footnote):
                        blocks.append(f"{_label(footnote)}: {text}")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _with_markup(root: Any, part: Any) -> Any:
    """Write links and the footnote markers into the text as Markdown."""
    for text in prepare_xml(root).iter(W + "t"):
        text.text = literal(text.text or "")
    for reference in list(root.iter(W + "footnoteReference", W + "endnoteReference")):
        reference.getparent().addnext(_run(_label(reference)))
    for link in list(root.iter(W + "hyperlink", W + "fldSimple")):
        relation = part.rels.get(link.get(_RELATION))
        field = _HYPERLINK_FIELD.search(link.get(W + "instr", ""))
        in_field = field[1] if field else ""
        if address := relation.target_ref if relation else in_field:
            link.addprevious(_run("["))
            link.addnext(_run(link_end(address)))
    _mark_link_fields(root)
    return root


def _mark_link_fields(root: Any) -> None:
    """Write the links that Word keeps as HYPERLINK fields, which span several runs, as Markdown."""
    fields: list[tuple[Any, list[str]]] = []  # the first run and the code of each open field
    for element in list(root.iter(W + "fldChar", W + "instrText")):
        kind = element.get(W + "fldCharType")
        if kind == "begin":
            fields.append((element.getparent(), []))
        elif kind is None and fields:
            fields[-1][1].append(element.text or "")
        elif kind == "end" and fields:
            first, code = fields.pop()
            if field := _HYPERLINK_FIELD.search("".join(code)):
                first.addprevious(_run("["))
                element.getparent().addnext(_run(link_end(field[1])))


def _label(footnote: Any) -> str:
    prefix = "e" if local_name(footnote).startswith("endnote") else ""
    return f"[^{prefix}{footnote.get(W + 'id')}]"


def _run(text: str) -> Any:
    run = etree.Element(W + "r")
    etree.SubElement(run, W + "t").text = text
    return run


class _DocxConverter:
    def __init__(self, document: Any) -> None:
        self._styles = Styles(document.styles.element)
        self._text = RunReader(self._styles)
        self._items = Counter[str]()  # so far, by list
        self._numbered = _numbered_lists(document.part)

    def blocks(self, story: Any) -> Iterator[str]:
        for element in nearest_descendants(story, "p", "tbl"):
            if local_name(element) == "p":
                yield self._paragraph(element)
            else:
                yield table(
                    [
                        list(map(self.one_line, nearest_descendants(row, "tc")))
                        for row in nearest_descendants(element, "tr")
                    ]
                )
            for box in nearest_descendants(element, "txbxContent"):
                yield from self.blocks(box)

    def one_line(self, story: Any) -> str:
        return " ".join(map(self._words, nearest_descendants(story, "p"))).strip()

    def _words(self, paragraph: Any) -> str:
        return line_of(self._text.runs(paragraph, self._styles.of_paragraph(paragraph)))

    def _paragraph(self, paragraph: Any) -> str:
        properties, text = self._styles.of_paragraph(paragraph), self._words(paragraph)
        block, list_id = block_for(properties), properties.get("numId", "")
        if block.kind == "heading":
            self._items.clear()
            return f"{'#' * min(max(block.depth, 1), 6)} {text}"
        if not (block.depth and text):
            return text
        if block.depth > 1 or list_id not in self._numbered:
            return f"- {text}"
        self._items[list_id] += 1
        return f"{self._items[list_id]}. {text}"


def _numbered_lists(part: Any) -> set[str]:
    """Return the ids of the lists whose first level counts in figures."""
    ids = set()
    for relation in part.rels.values():
        if relation.reltype == RELATIONSHIP_TYPE.NUMBERING:
            numbering = parse_xml(relation.target_part.blob)
            counting = {
                style.get(W + "abstractNumId")
                for style in numbering.iter(W + "abstractNum")
                if style.find(f"{W}lvl[1]/{W}numFmt[@{W}val='decimal']") is not None
            }
            for style in numbering.iterfind(f"{W}num/{W}abstractNumId"):
                if style.get(W + "val") in counting:
                    ids.add(style.getparent().get(W + "numId"))
    return ids
