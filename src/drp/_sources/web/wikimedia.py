"""Requests to Wikimedia's APIs, which count all of its projects against one rate limit."""

import re
from typing import Any

from drp._errors import SourceError
from drp._net import Service
from drp._sources.context import FetchContext

_ANONYMOUS_PER_MINUTE, _IDENTIFIED_PER_MINUTE = 10, 200
_MAX_WAIT = 40  # seconds; its Retry-After is 18 to 39


def service_at(context: FetchContext, name: str, url: str) -> Service:
    """Return one project's API, paced to the tier that the User-Agent earns."""
    is_identified = bool(context.settings.contact_email)
    return Service(
        name,
        url,
        gap=0.3,
        at_once=3,
        per_minute=_IDENTIFIED_PER_MINUTE if is_identified else _ANONYMOUS_PER_MINUTE,
        pool="wikimedia",
        max_wait=_MAX_WAIT,
        advice="" if is_identified else "set contact_email for a higher limit",
    )


def call(context: FetchContext, service: Service, about: str, **params: Any) -> Any:
    """Return the JSON reply. MediaWiki reports its errors with status 200."""
    reply = context.client.ask(service, params={**params, "format": "json"}, about=about).json()
    if "error" in reply:
        raise SourceError(f"it reported the error {re.sub(r'[^a-z-]', '', reply['error']['code'])[:40]}")
    return reply
