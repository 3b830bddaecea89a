"""Wikidata: the statements about what a query names, put into sentences."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from drp._net import Service
from drp._sources.context import FetchContext
from drp._sources.web.search import Lead, Search, language_for
from drp._sources.web.wikimedia import call, service_at
from drp._text.dates import MONTHS
from drp._text.language import ENGLISH
from drp._text.phrases import names
from drp._text.words import listed

API = "https://www.wikidata.org/w/api.php"
_IDS_PER_CALL, _MOST_IDS = 50, 150
_MOST_VALUES = 4
_READABLE = ("quantity", "time", "wikibase-item")  # in the order in which they get the room
_POINT_IN_TIME, _END_TIME = "P585", "P582"

Labels = dict[str, str]


def search(search: Search) -> list[Lead]:
    context, named = search._context, max(names(search.text), key=len, default="")
    language = language_for(search) or ENGLISH
    pages = context.client.url_of(_service(context)).removesuffix("/w/api.php") + "/wiki/"
    if not named or not context.wants(pages):
        return []

    def look_up() -> list[Lead]:
        params = {"search": named, "language": language, "limit": 1}
        matches = call(context, _service(context), named, action="wbsearchentities", **params)["search"]
        return _describe(context, matches[0]["id"], pages) if matches else []

    return context.cached_fetch(f"Wikidata: {named}", [pages, named, language], list[Lead], look_up)


def _service(context: FetchContext) -> Service:
    return service_at(context, "wikidata", API)


def _describe(context: FetchContext, item: str, pages: str) -> list[Lead]:
    """Return a lead whose text has a sentence for each of an item's properties; none if there is nothing to say."""
    entity = _entities(context, [item], "labels|descriptions|claims")[item]
    name = _english(entity, "labels")
    if "missing" in entity or not name:
        return []
    current = {prop: _current_claims(stated) for prop, stated in (entity.get("claims") or {}).items()}
    claims = {prop: stated for prop, stated in current.items() if stated}
    order = sorted(claims, key=lambda prop: _READABLE.index(claims[prop][0]["mainsnak"]["datatype"]))
    ids = []
    for prop in order:
        ids += [prop, *map(_refers_to, claims[prop])]
    labels = _labels(context, ids)
    about = _english(entity, "descriptions")
    lines = [f"Wikidata describes {name} as: {about}."] if about else []
    for prop in order:
        values = [_format_value(claim, labels) for claim in claims[prop]]
        if prop in labels and any(values):
            lines.append(f"The “{labels[prop]}” of {name} is {listed(list(filter(None, values)))}.")
    return [Lead(url=pages + item, title=name, text="\n\n".join(lines))] if lines else []


def _entities(context: FetchContext, ids: Sequence[str], parts: str) -> Any:
    joined = "|".join(ids)
    params = {"ids": joined, "props": parts, "languages": "en", "languagefallback": 1}
    return call(context, _service(context), joined, action="wbgetentities", **params)["entities"]


def _english(entity: Any, part: str) -> str:
    return str((entity.get(part) or {}).get("en", {}).get("value", ""))


def _current_claims(claims: list[Any]) -> list[Any]:
    """Return the preferred statements, or else those that are neither deprecated nor over."""
    usable = [c for c in claims if c["mainsnak"].get("datatype") in _READABLE and "datavalue" in c["mainsnak"]]
    standing = [c for c in usable if c.get("rank") != "deprecated" and _END_TIME not in c.get("qualifiers", {})]
    return ([c for c in usable if c.get("rank") == "preferred"] or standing)[:_MOST_VALUES]


def _refers_to(claim: Any) -> str:
    """Return the id of the item, or of a quantity's unit, whose label the statement needs."""
    value = claim["mainsnak"]["datavalue"]["value"]
    named = str(value.get("id") or value.get("unit", "").rpartition("/")[2])
    return named if named.startswith("Q") else ""


def _labels(context: FetchContext, ids: list[str]) -> Labels:
    most = _MOST_IDS if context.settings.contact_email else _IDS_PER_CALL  # the lower rate limit spares one request
    wanted = list(dict.fromkeys(filter(None, ids)))[:most]
    found: dict[str, Any] = {}
    for start in range(0, len(wanted), _IDS_PER_CALL):
        found |= _entities(context, wanted[start : start + _IDS_PER_CALL], "labels")
    return {name: label for name, entity in found.items() if (label := _english(entity, "labels"))}


def _format_value(claim: Any, labels: Labels) -> str:
    value, named = claim["mainsnak"]["datavalue"]["value"], _refers_to(claim)
    if named and named not in labels:
        return ""
    amount = value.get("amount", "").lstrip("+")
    text = _format_time(value) if "time" in value else f"{amount} {labels.get(named, '')}".strip()
    moments = [q["datavalue"]["value"] for q in claim.get("qualifiers", {}).get(_POINT_IN_TIME, []) if "datavalue" in q]
    when = _format_time(moments[0]) if moments else ""
    return f"{text} ({when})" if text and when else text


def _format_time(value: Any) -> str:
    """Return a date to its precision: 9 is a year, 10 a month, 11 a day. Coarser, or before year 1, gives ""."""
    with suppress(ValueError):
        year, month, day = map(int, value["time"].partition("T")[0].split("-"))
        parts = [str(day), MONTHS[month - 1], str(year)]
        return " ".join(parts[max(0, 11 - value["precision"]) :])
    return ""
