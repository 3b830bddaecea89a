"""What one document may hold. Each limit is far above real use, and bounds the memory that reading takes."""

import re
from typing import NamedTuple

from drp._decoding import decode
from drp._errors import UnreadableError


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise self.refusal()

    def refusal(self) -> UnreadableError:
        return UnreadableError(f"it has more than {self.most:,} {self.unit}")


CHARACTERS = Limit(10_000_000, "characters of text")
LINES = Limit(500_000, "lines")
SENTENCES = Limit(200_000, "sentences")
PARTS = Limit(150_000, "paragraphs, list items and table cells")
MARKS = Limit(1_000_000, "marks of Markdown")
LEVELS = Limit(50, "levels of lists and quotes")
TAGS = Limit(200_000, "HTML tags")
HTML_LEVELS = Limit(250, "levels of HTML")  # libxml2 silently stops at 256
XML_BYTES = Limit(50_000_000, "bytes of XML when unpacked")
XML_TAGS = Limit(2_000_000, "XML tags")
MEMBERS = Limit(20_000, "files packed inside it")
# A larger table is data rather than notes, and embedding it would take longer than a whole vault does.
CELLS = Limit(100_000, "filled cells")
GRID = Limit(1_000_000, "cells in its tables, empty ones included")
SLIDES = Limit(2_000, "slides")
CHAPTERS = Limit(2_000, "chapters")
CARDS = Limit(10_000, "cards and connections")
GROUPS = Limit(500, "groups")

LONGEST_NAME = 300  # characters of a title, heading or column's name, which every sentence under it repeats
MOST_NAMES = 200  # tags, aliases or authors

CUT = ";base64,\u2026"  # stands in the stored text where an embedded file was
_SHORTEST_EMBEDDED = 200  # characters
_EMBEDDED = rf";base64,[A-Za-z0-9+/=]{{{_SHORTEST_EMBEDDED},}}+"


def without_embedded_files(text: str) -> str:
    """Return the text without its base64 data. A pasted image can be a thousand times the size of its note."""
    return re.sub(_EMBEDDED, CUT, text)


def decode_file(content: bytes) -> str:
    """Return a file's text. It is cut and measured as bytes first: with one emoji, text takes four times the room."""
    content = re.sub(_EMBEDDED.encode(), b";base64," + b"A" * _SHORTEST_EMBEDDED, content)
    CHARACTERS.check(len(content) // 4)
    return decode(content)


def within_limits(text: str) -> str:
    """Return the text without its embedded files. Raise if it is still too long."""
    text = without_embedded_files(text)
    CHARACTERS.check(len(text))
    LINES.check(text.count("\n"))
    return text
