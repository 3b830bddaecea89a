"""Unpacks the zip archives of Office files and e-books, within limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree

from drp._documents.limits import MEMBERS, XML_BYTES, XML_TAGS
from drp._errors import UnreadableError

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError, LookupError, ValueError, OSError)


class Archive:
    """A zip archive that counts all that is read from it against the limits."""

    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._size = self._tags = 0
        self.names = dict.fromkeys(self._zip.namelist())
        MEMBERS.check(len(self.names))

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("zipfile cannot limit what the other methods unpack to")
        self._size += member.file_size
        XML_BYTES.check(self._size)
        with self._zip.open(member) as part:
            xml = part.read(member.file_size + 1)
        self._tags += xml.count(b"<")
        XML_TAGS.check(self._tags)
        return xml


def xml_parts(content: bytes) -> dict[str, bytes]:
    """Return an Office file's parts by name, with all but the XML emptied."""
    archive = Archive(content)
    return {name: archive.read(name) if name.lower().endswith((".xml", ".rels")) else b"" for name in archive.names}


def repack(parts: dict[str, bytes]) -> io.BytesIO:
    """Return an archive that is safe to hand to a library, which would trust the sizes that the original states."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed


def parse_xml(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Turn what libraries raise for a broken file into a reason. `kind` names the format: "a Word file"."""
    try:
        yield
    except _DAMAGE as error:
        reason = f"it is damaged, protected by a password, or not {kind}; save an unprotected copy"
        raise UnreadableError(reason) from error
