"""Sources as entries that BibTeX and Biber both read."""

import re
from collections.abc import Sequence
from urllib.parse import quote as percent_encoded

from drp._records import Source
from drp._report.exports.page_layout import printable
from drp._report.exports.references import Item, items
from drp._text.words import flat

# The entry type, and its name for what the work appeared in.
_TYPES = {
    "article-journal": ("article", "journal"),
    "paper-conference": ("inproceedings", "booktitle"),
    "manuscript": ("unpublished", "howpublished"),
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
# BibTeX counts a brace even after a backslash, so one that stands alone has to be a command.
_COMMANDS = {"\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {character: f"\\text{name}{{}}" for character, name in (_COMMANDS | {"<": "less", ">": "greater"}).items()}
)


def to_bibtex(sources: Sequence[Source]) -> str:
    return "\n".join(map(_entry, items(sources)))


def _entry(item: Item) -> str:
    kind, container_field = _TYPES.get(item["type"], ("misc", "howpublished"))
    date: list[int] = item["issued"]["date-parts"][0] if "issued" in item else []
    year, month, *_ = [*date, 0, 0]
    fields = {
        "author": " and ".join(map(_name, item.get("author", []))),
        # In a second pair of braces, since nothing tells a name's capitals from those that a style may lower.
        "title": f"{{{_escaped(item['title'])}}}" if "title" in item else "",
        container_field: _escaped(item.get("container-title") or item.get("publisher") or item.get("genre", "")),
        "year": str(year or ""),
        "doi": _verbatim(item.get("DOI", "")),
        "url": _verbatim(item.get("URL", "")),
        "note": _escaped(item.get("note", "")),
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    if month:
        lines.append(f"  month = {_MONTHS[month - 1]},\n")
    return f"@{kind}{{{item['id']},\n{''.join(lines)}}}\n"


def _name(name: dict[str, str]) -> str:
    if "literal" in name:
        return f"{{{_escaped(name['literal'])}}}"
    parts = (_escaped(name[part]) for part in ("family", "suffix", "given") if part in name)
    return ", ".join(f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part for part in parts)


def _escaped(text: str) -> str:
    return flat(printable(text)).translate(_ESCAPES)


def _verbatim(address: str) -> str:
    return re.sub(r"[\s{}\\]", lambda match: percent_encoded(match[0]), printable(address))
