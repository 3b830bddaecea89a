"""The Wayback Machine, for links that have died."""

import datetime

from drp._errors import SourceError
from drp._net import Client, Reply, Service
from drp._sources.outing import reading_reply

INDEX = Service("wayback", "https://archive.org/wayback/available", gap=1.0, at_once=2)
PAGES = Service("wayback_pages", "https://web.archive.org/web", gap=0.5, at_once=2, seconds=20)


def archived(client: Client, url: str) -> Reply:
    """The latest copy, as the site served it. Raises SourceError where there is none."""
    # Without a date the index often misses copies that it has.
    reply = client.ask(INDEX, params={"url": url, "timestamp": f"{datetime.date.today():%Y%m%d}"}, about=url)
    with reading_reply():
        closest = reply.json()["archived_snapshots"].get("closest") or {}
        if not closest.get("available") or str(closest.get("status")) != "200":
            raise SourceError("it has no copy")
        return client.ask(PAGES, f"/{int(closest['timestamp'])}id_/{url}", about=url)
