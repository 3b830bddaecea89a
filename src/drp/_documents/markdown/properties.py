"""A note's properties: which of them state a fact, and those that Logseq and Notion write in its body."""

import re

from drp._documents.lines import FIELD, LABEL
from drp._text.wikilinks import INSIDE

_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
# What names, files, dates or styles a note, and says nothing of its subject. Keys are compared without punctuation.
_BOOKKEEPING_KEYS = re.compile(
    r"""title|alias(?:es)?|tags?|nexus|cit(?:e|ation)key|(?:u|uu|gu)?id|slug|permalink|filters|icon|banner[xy]?
    |(?:date)?(?:created|modified|updated|creation|modification)(?:at|on|date|time)?|last(?:mod|modified|updated)
    |css(?:class(?:es)?)?|layout|template|lang|(?:drp|dg|excalidraw|kanban|obsidian|sidebar|zotero)\w+
    |sr(?:due|interval|ease)""",
    re.VERBOSE,
)
# These are bookkeeping only with such a value: "cover: full" and "source: Grandma" are facts.
_BOOKKEEPING_PAIRS = re.compile(
    r"""(?:public|publish(?:ed)?|draft|share|noindex|(?:enable)?toc|comments):(?:true|false)
    |(?:source|cover|image|thumbnail):https?://.+|(?:url|link):\w+:.+|\w*:.*\.(?:png|jpe?g|gif|webp|svg)\]*""",
    re.VERBOSE,
)
_BLOCK_BOOKKEEPING_KEYS = re.compile(
    r"""collapsed|heading|background-(?:color|image)|(?:created|updated)-at|ls-type|(?:hl|query)-[\w-]+|logseq\..+
    |card-(?:last-\w+|repeats|ease-factor|next-schedule)|template(?:-including-parent)?|exclude-from-graph-view""",
    re.VERBOSE,
)
_LIST_KEYS = {"tags", "tag", "alias", "aliases"}
_NOTION_KEYS = {"tags": "tags", "date": "date", "created": "created", "created time": "created"}
Fields = dict[str, str | list[str]]


def is_bookkeeping(key: str, value: str) -> bool:
    """Return whether a property of a whole note is only for the app that keeps it."""
    name = re.sub(r"[\W_]", "", key.lower())
    return bool(
        _BOOKKEEPING_KEYS.fullmatch(name)
        or _BOOKKEEPING_PAIRS.fullmatch(f"{name}:{value.lower()}")
        or _UUID.fullmatch(value)
    )


def is_hidden_field(line: str, is_page_field: bool) -> bool:
    """Return whether a line is a `key:: value` that is empty or only for the app."""
    if not (field := FIELD.match(line)):
        return False
    key, value = field["key"], line[field.end() :].strip()
    is_of_block = bool(not value or _BLOCK_BOOKKEEPING_KEYS.fullmatch(key) or _UUID.fullmatch(value))
    return is_of_block or (is_page_field and is_bookkeeping(key, value))


def logseq_fields(paragraph: str) -> Fields:
    """Return the properties in a paragraph that holds nothing but `key:: value` lines."""
    return _fields(paragraph, FIELD)


def notion_fields(paragraph: str) -> Fields:
    """Return the tags and dates in a paragraph that holds nothing but `Label: value` lines."""
    return {_NOTION_KEYS[key]: value for key, value in _fields(paragraph, LABEL).items() if key in _NOTION_KEYS}


def _fields(paragraph: str, opening: re.Pattern[str]) -> Fields:
    fields: Fields = {}
    for line in paragraph.split("\n"):
        if not (match := opening.match(line)):
            return {}
        key, value = match["key"].lower(), line[match.end() :].strip()
        fields[key] = _names(value, is_tags=key.startswith("tag")) if key in _LIST_KEYS else value
    return fields


def _names(value: str, is_tags: bool) -> list[str]:
    """Return the tags or aliases that a value lists. A comma inside a link is part of the name."""
    names = [linked or bare for linked, bare in re.findall(rf"\[\[({INSIDE})\]\]|([^,#\[\]]++)", value)]
    return ["-".join(name.split()) if is_tags else name.strip() for name in names if name.strip()]
