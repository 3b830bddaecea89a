"""The Markdown that the converters write."""

import re
from collections.abc import Sequence
from urllib.parse import quote


def literal(text: str) -> str:
    """Return text that Markdown reads as it is. Brackets stay live, since a report may spell out "[1]"."""
    return re.sub(r"[\\`*_<>|#~&$]|!(?=\[)", r"\\\g<0>", text)


def link_end(address: str) -> str:
    """Return what follows a link's words."""
    inert = re.sub(r"[\s<>\\|]", lambda match: quote(match[0]), address)
    return f"](<{inert}>)"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Return a table whose first row names the columns. A single row is taken for values."""
    rows = [row for row in rows if row]
    if not rows:
        return ""
    header, *body = rows if len(rows) > 1 else [[""] * len(rows[0]), *rows]
    lines = [header, ["---"] * len(header), *body]
    return "\n".join("| " + " | ".join(" ".join(cell.split()) for cell in line) + " |" for line in lines)
