"""YAML frontmatter. However broken it is, it costs a note its metadata at most."""

import contextlib
import datetime
import re
from typing import Any

import yaml

from drp._documents.blocks import tidied
from drp._documents.limits import MOST_NAMES
from drp._records import Metadata
from drp._text.calendar import day_in
from drp._text.sentences import ends_sentence
from drp._text.words import flat, word_count

_FRONTMATTER = re.compile(r"\A\s*+---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^(?=[\w\"'][^:\n]{0,60}:(?:\s|$))", re.MULTILINE)
_UNCLOSED = re.compile(r"\A---[^\n]*\n((?:[\w -]{1,40}:(?: [^\n]*)?\n|[ \t]*- [^\n]*\n)+)(?:---[ \t]*\n)?")
_LONGEST = 50_000  # characters
_MOST_BRACKETS = 1000  # under one key; PyYAML takes the square of their depth in time


def split_frontmatter(text: str) -> tuple[Metadata, int]:
    """A note's metadata, and the offset at which its body starts."""
    match = _FRONTMATTER.match(text)
    if not (match and _looks_like_yaml(match[1])):
        match = _UNCLOSED.match(text)
    if not match:
        return Metadata(), 0
    return tidied(_metadata(_fields(match[1][:_LONGEST].expandtabs(2)))), match.end()


def _looks_like_yaml(block: str) -> bool:
    """Two horizontal rules with prose between them are not frontmatter."""
    lines = [line for line in block.splitlines() if line.strip()]
    loose = (line for line in lines if not (_KEY.match(line) or line[0] in " \t-#"))
    prose = any(word_count(line) > 5 or ends_sentence(line) for line in loose)
    return not prose or (bool(_KEY.match(lines[0])) and "\n\n" not in block.strip())


def _fields(block: str) -> dict[str, Any]:
    """Read a key at a time, so that one bad line does not hide `tags: [archived]` on another."""
    fields: dict[str, Any] = {}
    for entry in _KEY.split(block):
        try:
            value = _loaded(entry)
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # the last two for "\UFFFFFFFF"
            key, _, rest = entry.partition("\n")[0].partition(":")
            value = {key: rest.strip(" []\"'")} if "{{" not in rest else None
        if isinstance(value, dict):
            fields |= {key.strip().lower(): item for key, item in value.items()}
    return fields


def _loaded(entry: str) -> Any:
    if entry.count("[") + entry.count("{") > _MOST_BRACKETS:
        raise ValueError("too many brackets")
    # BaseLoader builds strings, lists and dicts only: "no" stays a word, and a bad date cannot raise.
    return yaml.load(entry, yaml.BaseLoader)


def _metadata(fields: dict[str, Any]) -> Metadata:
    def values(*keys: str) -> list[str]:
        return [value for key in keys for value in _strings(fields.get(key))]

    def first(*keys: str) -> str:
        return next(iter(values(*keys)), "")

    return Metadata(
        title=first("title"),
        type=first("type").lower(),
        tags=[tag.lstrip("#").lower() for v in values("tags", "tag") for tag in re.findall(r"[^,\s]+", v)],
        aliases=[alias.strip() for v in values("aliases", "alias") for alias in v.split(",") if alias.strip()],
        nexus=values("nexus"),
        author=", ".join(values("author", "authors")),
        date=next(filter(None, map(parse_date, values("published", "date", "date created", "created"))), None),
        url=next((v for v in values("source", "url", "link") if re.fullmatch(r"https?://\S+", v)), ""),
        citekey=first("citekey", "citationkey", "citation-key"),
        drp_run=first("drp_run"),
    )


def _strings(value: Any) -> list[str]:
    items = value[:MOST_NAMES] if isinstance(value, list) else [value]
    # An unquoted [[wikilink]] parses as a list in a list.
    items = [item[0] if isinstance(item, list) and item else item for item in items]
    # An alias repeats a long text at no cost to the file.
    texts = dict.fromkeys(item for item in items if isinstance(item, str))
    unlinked = (re.sub(r"\[\[(?:[^|\[\]]*+\|)?([^\[\]]*+)\]\]", r"\1", text) for text in texts)
    return [flat(item) for item in unlinked if item.strip() and "{{" not in item and item not in ("null", "~")]


def parse_date(text: str) -> datetime.date | None:
    """A date in any spelling that has one reading. 01/02/2024 is two dates, so it is none."""
    if match := re.match(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?(?![\d/])", text):
        with contextlib.suppress(ValueError):
            return datetime.date(*(int(part or 1) for part in match.groups()))
    return day_in(text)
