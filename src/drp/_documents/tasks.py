"""Tasks. However an app marks one, its clean text opens with a Markdown box."""

import re

OPEN, DONE, CANCELLED = "[ ] ", "[x] ", "[-] "
_KEYWORDS = {
    **dict.fromkeys(["TODO", "DOING", "NOW", "LATER", "WAIT", "WAITING", "IN-PROGRESS"], OPEN),
    **dict.fromkeys(["CANCELED", "CANCELLED"], CANCELLED),
    "DONE": DONE,
}
_KEYWORD = re.compile(rf"\s*+({'|'.join(_KEYWORDS)}) ")


def checkbox_for(item: str) -> str:
    """Return the box that Logseq shows before a list item, if the item opens with one of its keywords."""
    keyword = _KEYWORD.match(item)
    return _KEYWORDS[keyword[1]] if keyword else ""


def is_empty_task(text: str) -> bool:
    """Return whether a task has no words, as when they are all struck out."""
    return bool(re.fullmatch(r"[\s\xad]*+\[.\][\s\xad]*+", text))
