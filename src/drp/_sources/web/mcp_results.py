"""Leads from whatever an MCP tool answers. The protocol has no shape for search results."""

import html
import json
import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

from mcp.types import CallToolResult, EmbeddedResource, ResourceLink, TextContent, TextResourceContents

from drp._errors import SourceError
from drp._records import digest
from drp._sources.web.search import Lead, Search
from drp._text.calendar import parse_date
from drp._text.urls import host_of
from drp._text.words import flat, shortened, word_count

# The names of fields, in lower case and without "_", the likeliest first.
_ADDRESSES = ("url", "link", "href", "uri", "htmlurl", "weburl", "permalink", "source")
_TITLES = ("title", "name", "heading", "subject", "filename", "path")
_TEXTS = ("rawcontent", "markdown", "text", "content", "pagecontent", "body", "passage", "document")
_SNIPPETS = ("snippet", "description", "summary", "excerpt", "abstract")
_DATES = ("date", "publisheddate", "published", "publishedat", "createdat")
_URL = r"https?://(?:[^\s<>\"()\[\]]|\([^\s<>()]*\))*(?:[^\s<>\"()\[\].,;:!?'*]|\([^\s<>()]*\))"
_FIELD = re.compile(r"(?:[-*]|\d+[.)])?\s*\**([A-Za-z][A-Za-z _]{1,15})\**:\**\s+(.*)")
_LINK_LINE = re.compile(
    rf"[\s#*\d.)-]*(?:\[(?P<title>[^\]]*)\]\((?P<linked>{_URL})\)|<?(?P<bare>{_URL})>?)(?P<rest>.*)"
)
_NOTHING = re.compile(
    r"\W*(?:found )?(?:nothing (?:was )?(?:found|match)|(?:no|0) (?:\w+ )?(?:result|match|hit|document|page))",
    re.IGNORECASE,
)
_SHORTEST_TEXT = 5  # words
_LONGEST_TEXT = 500_000  # characters
_LONGEST_PREAMBLE = 25  # words before a list of results; more make it a document that has some links
_DEEPEST = 6


def leads_in(result: CallToolResult, server: str) -> list[Lead]:
    """Return the leads in an answer. Raises SourceError for an error, or if it is neither results nor plainly none."""
    if result.is_error:
        raise SourceError("its tool reported an error")
    texts = [block.text for block in result.content if isinstance(block, TextContent)]
    # The text of a structured answer says the same again, or is a remark on it.
    found = _leads_in_value(result.structured_content) or _leads_in_resources(result) or _leads_in_value(texts)
    with_addresses = [_with_address(lead, server) for lead in found]
    leads = {lead.url: lead for lead in with_addresses if lead}
    if not leads and (found or not _is_empty([result.structured_content, *texts])):
        raise SourceError("its answer held neither addresses nor text that drp can use")
    return list(leads.values())[: 2 * Search.limit]


def is_page(address: str) -> bool:
    return address.startswith(("http://", "https://")) and bool(host_of(address))


def _with_address(lead: Lead, server: str) -> Lead | None:
    """Return the lead with its page's address, or one made from the server and its text; None with neither."""
    if is_page(lead.url):
        return lead
    text = lead.text or lead.snippet
    if not text:
        return None
    title = lead.title or lead.url or shortened(flat(text).lstrip("# "), 60)
    return Lead(url=f"drp://{server}.mcp/{digest(text)[:12]}", title=title, date=lead.date, text=text)


def _leads_in_resources(result: CallToolResult) -> list[Lead]:
    found: dict[str, Lead] = {}
    for block in result.content:
        if isinstance(block, ResourceLink):
            found[block.uri] = Lead(url=block.uri, title=block.title or block.name, snippet=block.description or "")
        elif isinstance(block, EmbeddedResource) and isinstance(block.resource, TextResourceContents):
            part = block.resource
            found[part.uri] = found.get(part.uri, Lead(url=part.uri)).replace(text=part.text[:_LONGEST_TEXT])
    return list(found.values())


def _leads_in_value(value: Any, depth: int = 0) -> list[Lead]:
    value = _parse_if_json(value)
    if depth > _DEEPEST or _is_error(value):
        return []
    if isinstance(value, str):
        return _leads_in_prose(value[:_LONGEST_TEXT])
    if isinstance(value, list):
        return list(chain.from_iterable(_leads_in_value(item, depth + 1) for item in value))
    return _leads_in_object(value, depth) if isinstance(value, dict) else []


def _leads_in_object(value: dict[str, Any], depth: int) -> list[Lead]:
    """Return the leads in a JSON object, which is either one result or a wrapping around some."""
    if list(value) == ["result"]:  # how the SDK wraps a value that is no object
        return _leads_in_value(value["result"], depth + 1)
    own = _lead(value)
    if own and own.title and (own.text or own.snippet):
        return [own]
    inner = _leads_in_value([item for item in value.values() if isinstance(item, list | dict)], depth)
    if inner and not (own and own.text and len(inner) == 1):
        return inner
    # Among fields with names of their own, an item of a list has its text in the longest.
    longest = max((item for item in value.values() if isinstance(item, str)), key=word_count, default="")
    is_item = depth > 0 and not any(isinstance(item, list) for item in value.values())
    if not own and is_item and word_count(longest) >= _SHORTEST_TEXT:
        own = _lead({**value, "text": longest})
    return [own] if own else []


def _lead(record: Mapping[str, Any]) -> Lead | None:
    """Return the lead that a record's fields describe, or None if it has no page, text or snippet."""
    about = record.get("metadata")
    merged = {**about, **record} if isinstance(about, dict) else record
    fields = {_field_key(name): value.strip() for name, value in merged.items() if isinstance(value, str)}

    def first(names: tuple[str, ...]) -> str:
        return next(filter(None, map(fields.get, names)), "")

    pages = [fields[name] for name in _ADDRESSES if is_page(fields.get(name, ""))]
    if not (pages or first(_TEXTS) or first(_SNIPPETS)):
        return None
    return Lead(
        url=pages[0] if pages else first(_ADDRESSES),
        title=first(_TITLES),
        snippet=html.unescape(re.sub(r"</?(?:b|em|strong|mark)>", "", first(_SNIPPETS))),
        text=first(_TEXTS)[:_LONGEST_TEXT],
        date=parse_date(first(_DATES)),
    )


def _leads_in_prose(text: str) -> list[Lead]:
    """Return the results that a text lists; failing that, the text itself and the addresses that it mentions."""
    preamble, *entries = _entries(text)
    listed = [lead for lead in map(_lead, entries) if lead and (lead.url or lead.title)]
    if listed and word_count(" ".join(preamble.values())) <= _LONGEST_PREAMBLE:
        return listed
    mentioned = [Lead(url=url) for url in re.findall(_URL, text)]
    is_content = word_count(re.sub(_URL, "", text)) >= _SHORTEST_TEXT and not _NOTHING.match(text)
    return [Lead(url="", text=text), *mentioned] if is_content else mentioned


def _entries(text: str) -> list[dict[str, str]]:
    """Split a text into what comes before the first field, then entries. A field that comes again starts the next."""
    entries: list[dict[str, str]] = [{}]
    running_on = "snippet"
    for line in map(str.strip, text.splitlines()):
        if fields := _fields_on(line):
            if len(entries) == 1 or fields.keys() & entries[-1].keys() & {"url", "title"}:
                entries.append({})
            entries[-1] |= {name: value for name, value in fields.items() if value}
            running_on = next((name for name in fields if name in (*_TEXTS, *_SNIPPETS)), "snippet")
        else:
            entries[-1][running_on] = f"{entries[-1].get(running_on, '')}\n{line}"
    return entries


def _fields_on(line: str) -> dict[str, str]:
    """Return the fields of a line that opens with a link, or with a label such as "Title:"."""
    if link := _LINK_LINE.fullmatch(line):
        title = {"title": link["title"]} if link["title"] else {}
        return {"url": link["linked"] or link["bare"], "snippet": link["rest"].lstrip(" *:-–—"), **title}
    field = _FIELD.fullmatch(line)
    if not field:
        return {}
    name, url = _field_key(field[1]), re.search(_URL, field[2])
    if name in _ADDRESSES and url:
        return {"url": url[0]}
    return {name: field[2]} if name in ("title", *_TEXTS, *_SNIPPETS, *_DATES) else {}


def _field_key(name: str) -> str:
    return re.sub(r"[_ -]", "", name.lower())


def _parse_if_json(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) and value.lstrip().startswith(("{", "[")) else value
    except (ValueError, RecursionError):
        return value


def _is_error(value: Any) -> bool:
    """Return whether a value is an error, which many servers send as an ordinary answer."""
    if isinstance(value, str):
        return bool(re.match(r"\W*(?:\w+ ){0,2}error(?: \d+| \w+ing\b[^:\n]*)?:", value, re.IGNORECASE))
    return isinstance(value, dict) and bool(value.get("error") or value.get("errors"))


def _is_empty(value: Any, depth: int = 0) -> bool:
    """Return whether an answer without results says that there are none."""
    value = _parse_if_json(value)
    if depth > _DEEPEST or _is_error(value):
        return False
    if isinstance(value, dict):
        inner = [item for name, item in value.items() if isinstance(item, list | dict) or name == "result"]
        return not value or any(_is_empty(item, depth + 1) for item in inner if item != {})
    if isinstance(value, list):
        return all(_is_empty(item, depth + 1) for item in value)
    return not value or bool(_NOTHING.match(str(value)))
