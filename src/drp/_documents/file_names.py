"""The title that a file's name stands for."""

import re
from urllib.parse import unquote

from drp._text.words import flat

_NOTION_ID = re.compile(r"(?<=\S) [0-9a-f]{32}(?:_all)?$")
_RESERVED = re.compile(r"%(?:2[23AF]|3[ACEF]|5C|7C)")  # Logseq encodes these, which no file name may hold
_NAMESPACE = re.compile(r"(?<=[^_])___(?=[^_])")


def title_from(stem: str) -> str:
    """Return the name without Notion's id, and with Logseq's `Garden___Beds` as `Garden/Beds`."""
    title = _NAMESPACE.sub("/", _NOTION_ID.sub("", stem))
    return flat(_RESERVED.sub(lambda code: unquote(code[0]), title))
