"""Puts into a page's text what only its tags say: that a figure is raised or lowered, or that a task is open."""

import re
from typing import Any

from drp._documents.superscripts import subscript, superscript
from drp._documents.tasks import DONE, OPEN

_SCRIPTS = "//sup | //sub | //span[contains(@style, 'vertical-align')]"
_ALIGNMENT = re.compile(r"vertical-align:\s*(sup|sub)")
_FOOTNOTE = re.compile(r"foot|note|\bref|\bcit|\bfn", re.IGNORECASE)
# A form's checkbox, as Markdown renderers and older Evernote write it; Evernote's own; Notion's.
_BOXES = (
    "//input[@type='checkbox'][not(ancestor::form or ancestor::nav or contains(@class, 'list-bullet'))] | //en-todo"
    " | //div[contains(@class, 'checkbox-on') or contains(@class, 'checkbox-off')]"
)
_ITEMS = "//ul[contains(@class, 'todolist') or contains(@class, 'checklist') or contains(@style, '--en-todo:true')]/li"
_TICKED = re.compile(r"\bcheckbox-on\b|(?<![\w-])checked\b|--en-checked:\s*true")


def spell_out_scripts(tree: Any) -> None:
    for mark in tree.xpath("//a[contains(@href, '#')][sup][normalize-space() = normalize-space(sup)]"):
        mark.drop_tree()
    for element in reversed(tree.xpath(_SCRIPTS)):  # the inner first
        alignment = _ALIGNMENT.search(element.get("style", ""))
        shift, text = alignment[1] if alignment else element.tag, element.text_content()
        if shift == "sup" and _is_footnote_mark(element, text):
            _replace(element, "")
        elif shift != "span" and len(text.split()) <= 2:  # more is small print, not an index
            _replace(element, superscript(text) if shift == "sup" else subscript(text))


def _is_footnote_mark(element: Any, text: str) -> bool:
    links = element.xpath(".//a[contains(@href, '#')]")
    names = f"{element.get('class', '')} {element.get('id', '')}"
    return bool(links or text.lstrip().startswith("[") or _FOOTNOTE.search(names))


def spell_out_tasks(tree: Any) -> None:
    for item in tree.xpath(_ITEMS):
        if item.find(".//input[@type='checkbox']") is None or item.get("data-checked"):
            for box in item.findall("input"):
                box.drop_tree()
            item.text = _box(item) + (item.text or "")
    for box in tree.xpath(_BOXES):
        if box.tag == "en-todo":  # read as HTML, it is left open and holds the rest of its line
            box.text = _box(box) + (box.text or "")
        elif (box.tail or "").strip() or box.xpath(
            "ancestor::li or following-sibling::*[1][self::span]"
        ):  # or a switch
            _replace(box, _box(box))


def _box(element: Any) -> str:
    state = element.get("checked", element.get("data-checked", "false"))
    is_ticked = state != "false" or _TICKED.search(f"{element.get('class', '')} {element.get('style', '')}")
    return DONE if is_ticked else OPEN


def _replace(element: Any, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text
