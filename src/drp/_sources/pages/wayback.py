"""The Wayback Machine, for links that have died."""

import datetime
from dataclasses import replace

from drp._errors import SourceError
from drp._net import Client, Reply, Service
from drp._sources.context import reading_reply

# These are about one page, such as that of a site which has opted out, and not about drp.
_PER_PAGE = dict.fromkeys((401, 402, 403), "")
_AVAILABILITY = Service("wayback", "https://archive.org/wayback/available", gap=1.0, at_once=2, refusals=_PER_PAGE)
_PAGES = Service("wayback_pages", "https://web.archive.org/web", gap=0.5, at_once=2, seconds=20, refusals=_PER_PAGE)
_CDX = Service("wayback_cdx", "", gap=2.5, at_once=1, seconds=20, refusals=_PER_PAGE)


def fetch_archived(client: Client, url: str) -> Reply:
    """Return the latest copy, as the site served it. Raises SourceError where there is none."""
    with reading_reply():
        # The availability API is fast but misses copies. The CDX index is slow and complete.
        timestamp = available(client, url) or _indexed(client, url)
        if not timestamp:
            raise SourceError("it has no copy")
        return client.ask(_PAGES, f"/{int(timestamp)}id_/{url}", about=url)


def available(client: Client, url: str) -> str:
    """Return the timestamp of the copy that the availability API knows, or ""."""
    # Without a date it misses still more.
    reply = client.ask(_AVAILABILITY, params={"url": url, "timestamp": f"{datetime.date.today():%Y%m%d}"}, about=url)
    closest = reply.json()["archived_snapshots"].get("closest") or {}
    is_good = closest.get("available") and str(closest.get("status")) == "200"
    return str(closest["timestamp"]) if is_good else ""


def _indexed(client: Client, url: str) -> str:
    """Return the timestamp of the last good copy in the CDX index, or ""."""
    service = replace(_CDX, url=client.url_of(_PAGES).removesuffix("/web") + "/cdx/search/cdx")
    params = {"url": url, "output": "json", "fl": "timestamp", "filter": "statuscode:200", "limit": -1}
    rows = client.ask(service, params=params, about=url).json()[1:]  # the first row names the fields
    return str(rows[-1][0]) if rows else ""
