"""Wikilinks: [[Note]], [[Note#Heading]] and [[Note|label]]."""

import re

# Parts for larger patterns. Neither has a group.
INSIDE = r"[^\[\]\n]++"
WIKILINK = rf"\[\[{INSIDE}\]\]"

_LABELLED = re.compile(r"\[\[(?:[^|\[\]]*+\|)?([^\[\]]*+)\]\]")


def with_labels(text: str) -> str:
    """Return the text with each wikilink replaced by what a reader sees of it."""
    return _LABELLED.sub(r"\1", text)
