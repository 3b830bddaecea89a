"""Parses the XML replies of services, without entities or DTDs."""

from typing import Any

from lxml import etree

from drp._text.words import flat


def parse_xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))


def text_of(element: Any) -> str:
    return flat("".join(element.itertext()))


def text_at(element: Any, path: str) -> str:
    found = element.find(path)
    return "" if found is None else text_of(found)
