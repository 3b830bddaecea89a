"""YAML frontmatter. However broken it is, it costs a note its metadata at most."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from drp._decoding import well_formed
from drp._documents.blocks import MappedText, ParsedBlock, tidy_metadata
from drp._documents.limits import MOST_NAMES
from drp._documents.markdown.inline import strip_inline
from drp._documents.markdown.properties import is_bookkeeping
from drp._records import Block, Metadata
from drp._text.calendar import parse_date
from drp._text.sentences import ends_sentence
from drp._text.wikilinks import with_labels
from drp._text.words import flat, word_count

_FRONTMATTER = re.compile(r"\A\s*+---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^(?=[\w\"'][^:\n]{0,60}:(?:\s|$))", re.MULTILINE)
_UNCLOSED = re.compile(r"\A---[^\n]*\n((?:[\w -]{1,40}:(?: [^\n]*)?\n|[ \t]*- [^\n]*\n)+)(?:---[ \t]*\n)?")
_MOST_CHARACTERS = 50_000  # characters
_MOST_BRACKETS = 1000  # under one key; PyYAML takes the square of their depth in time


class FrontmatterEntry(NamedTuple):
    """A key and its value, with their span in the note."""

    key: str
    value: Any
    start: int
    end: int
    is_valid: bool  # false where the YAML is broken and the value is a guess


class _PropertyText(MappedText):
    """A property's text. It is one sentence, since YAML's quoting and folding leave no offsets within a value."""

    def sentence_spans(self) -> Iterator[tuple[int, int]]:
        yield 0, len(self.text)


def split_frontmatter(text: str) -> tuple[Metadata, int]:
    """Return a note's metadata, and the offset at which its body starts."""
    entries, body_start = read_frontmatter(text)
    return metadata_of(fields_of(entries)), body_start


def read_frontmatter(text: str) -> tuple[list[FrontmatterEntry], int]:
    """Return a note's properties, and the offset at which its body starts."""
    match = _FRONTMATTER.match(text)
    if not (match and _looks_like_yaml(match[1])):
        match = _UNCLOSED.match(text)
    if not match:
        return [], 0
    return list(_entries(match[1][:_MOST_CHARACTERS], match.start(1))), match.end()


def fields_of(entries: list[FrontmatterEntry]) -> dict[str, Any]:
    return {entry.key.lower(): entry.value for entry in entries}


def fact_blocks(entries: list[FrontmatterEntry]) -> list[ParsedBlock]:
    """Return the properties that say something as a list of "key: value"."""
    parts, keys = [], set()
    for entry in entries:
        written = _value_text(entry.value) if entry.is_valid else ""
        if not written or is_bookkeeping(entry.key, written):
            continue
        value = strip_inline(written)
        if value.text.strip():
            prose = _PropertyText(links=value.links)
            prose.add(f"{entry.key}: {value.text}", entry.start, entry.end)
            parts.append(ParsedBlock(Block(depth=1, marker="-"), prose))
            keys.add(entry.key.lower())
    # Beside other properties these two describe the thing. Alone, they only file the note.
    return [*parts, ParsedBlock(Block(kind="break"))] if keys - {"type", "date"} else []


def _value_text(value: Any) -> str:
    if isinstance(value, dict):
        texts = {key: _value_text(item) for key, item in value.items()}
        return ", ".join(f"{key}: {text}" for key, text in texts.items() if text)
    if isinstance(value, list):
        separator = "; " if any(isinstance(item, dict) or "," in item for item in value) else ", "
        return separator.join(filter(None, map(_value_text, value)))
    return flat(well_formed(value)) if _is_filled(value) else ""


def _looks_like_yaml(block: str) -> bool:
    """Return whether the text between two horizontal rules is frontmatter, rather than prose."""
    lines = [line for line in block.splitlines() if line.strip()]
    loose = (line for line in lines if not (_KEY.match(line) or line[0] in " \t-#"))
    prose = any(word_count(line) > 5 or ends_sentence(line) for line in loose)
    return not prose or (bool(_KEY.match(lines[0])) and "\n\n" not in block.strip())


def _entries(block: str, start: int) -> Iterator[FrontmatterEntry]:
    """Read a key at a time, so that one bad line does not hide `tags: [archived]` on another."""
    for written in _KEY.split(block):
        is_valid = True
        try:
            value = _load_yaml(written.expandtabs(2))
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # the last two for "\UFFFFFFFF"
            key, _, rest = written.partition("\n")[0].partition(":")
            value = {key: _strip_yaml_syntax(rest)}
            is_valid = "\n" not in written.strip() and bool(re.match(r"\s*(?:\w|\[\[\w)", rest))
        if isinstance(value, dict):
            for key, item in value.items():
                yield FrontmatterEntry(well_formed(key).strip(), item, start, start + len(written.rstrip()), is_valid)
        start += len(written)


def _strip_yaml_syntax(written: str) -> str:
    return written.strip(" \t\"'") if "[[" in written else written.strip(" \t[]\"'")


class _Loader(yaml.BaseLoader):
    """Builds strings, lists and dicts only: "no" stays a word, and a bad date cannot raise."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("an alias repeats a long text at no cost to the file")
        return super().compose_node(parent, index)


def _load_yaml(entry: str) -> Any:
    if entry.count("[") + entry.count("{") > _MOST_BRACKETS:
        raise ValueError("too many brackets")
    return yaml.load(entry, _Loader)


def metadata_of(fields: dict[str, Any]) -> Metadata:
    """Return the metadata that a note's properties give. Their keys must be in lower case."""

    def values(*keys: str) -> list[str]:
        return [value for key in keys for value in _strings(fields.get(key))]

    def first(*keys: str) -> str:
        return next(iter(values(*keys)), "")

    def names(*keys: str) -> list[str]:
        found = []
        for value in map(fields.get, keys):  # commas divide a text, but not an item of a list
            found += _strings(value.split(",") if isinstance(value, str) else value)
        return found

    tags = re.findall(r"[^,\s]+", " ".join(values("tags", "tag")))
    dates = map(parse_date, values("published", "date", "date created", "created"))
    metadata = Metadata(
        title=first("title"),
        type=first("type").lower(),
        tags=[tag.lstrip("#").lower() for tag in tags],
        aliases=names("aliases", "alias"),
        nexus=values("nexus"),
        author=", ".join(values("author", "authors")),
        date=next(filter(None, dates), None),
        url=next((v for v in values("source", "url", "link") if re.fullmatch(r"https?://\S+", v)), ""),
        citekey=first("citekey", "citationkey", "citation-key"),
        drp_run=first("drp_run"),
    )
    return tidy_metadata(metadata)


def _strings(value: Any) -> list[str]:
    items = value[:MOST_NAMES] if isinstance(value, list) else [value]
    # An unquoted [[wikilink]] parses as a list in a list.
    items = [item[0] if isinstance(item, list) and item else item for item in items]
    texts = dict.fromkeys(item for item in items if isinstance(item, str))
    unlinked = map(with_labels, texts)
    return [flat(item) for item in unlinked if _is_filled(item)]


def _is_filled(text: str) -> bool:
    """Return whether a value is neither empty nor a template's placeholder."""
    return text.strip() not in ("", "null", "~") and "{{" not in text and "<%" not in text
