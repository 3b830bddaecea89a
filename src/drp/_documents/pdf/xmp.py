"""The XMP metadata of a PDF. PDFium does not give it, but it is stored as plain XML so that any tool can find it."""

from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from drp._text.words import flat

Packet = dict[str, list[str]]  # values by the lower-case name of their property, such as "creator" or "doi"

_START, _END = b"<rdf:RDF", b"</rdf:RDF>"
_MOST_PACKETS = 50
_LONGEST_PACKET = 1_000_000  # bytes


def packets_in(content: bytes) -> Iterator[Packet]:
    """Yield the packets, the latest first. A figure may bring a packet of its own."""
    start = len(content)
    for _ in range(_MOST_PACKETS):
        start = content.rfind(_START, 0, start)
        if start < 0:
            return
        end = content.find(_END, start, start + _LONGEST_PACKET)
        if end > 0:
            yield _packet(content[start : end + len(_END)])


def _packet(xml: bytes) -> Packet:
    packet: Packet = defaultdict(list)
    root = etree.fromstring(xml, etree.XMLParser(recover=True, resolve_entities=False))
    for description in root.iterfind("{*}Description") if root is not None else ():
        for name, value in description.items():
            packet[_local(name)].append(flat(value))
        for element in description.iterfind("*"):
            packet[_local(element.tag)] += filter(None, map(flat, element.itertext()))
    return packet


def _local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2].lower()
