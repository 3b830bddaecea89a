"""`drp doctor --live`: one small real search at each configured service, and what came back."""

import platform
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar, cast

from drp._cli.console import DoctorLine
from drp._errors import DrpError
from drp._models import Models
from drp._net import Client, Reply
from drp._records import Query
from drp._settings import load_settings
from drp._sources.context import FetchContext, FetchStore, reading_reply
from drp._sources.pages import wayback
from drp._sources.scholar import SERVICES
from drp._sources.web.backends import open_backends
from drp._sources.web.search import Search
from drp._text.words import counted, shortened

T = TypeVar("T")

_QUERY = Query(text="Albert Einstein")  # every service has something on him
_ARCHIVED_PAGE = "https://example.com/"
# No other header is shown, and no address or body, since those can hold a key.
_HEADERS = ("content-type", "retry-after", "x-ratelimit-remaining", "x-rate-limit-limit", "x-api-pool")


class _NoCache:
    """Stands in for a run's cache, so that every request is really sent."""

    def once(self, kind: str, about: str, inputs: object, returns: type[T], compute: Callable[[], T], keep: float) -> T:
        return compute()

    def spend(self, account: str, amount: int, budget: float) -> bool:
        return amount <= budget


def probe_services() -> Iterator[DoctorLine]:
    """Yield a line on the versions, and one for each service. Language models and outside AIs are not asked."""
    yield "ok", "live", f"drp {version('drp')}, Python {platform.python_version()}, {platform.platform()}"
    try:
        settings = load_settings()
        client = Client(settings, lambda *_: None, threading.Event())
        with closing(client), open_backends(settings) as backends:
            context = FetchContext(settings, client, cast(FetchStore, _NoCache()), Models(settings, lambda *_: None))
            for name, backend in backends.items():
                yield _probe(name, client, partial(backend, Search(context, _QUERY)))
            for name in settings.scholar:
                yield _probe(name, client, partial(SERVICES[name], context, _QUERY))
            yield _probe("wayback", client, lambda: filter(None, [wayback.available(client, _ARCHIVED_PAGE)]))
    except DrpError as error:
        yield "problem", "live", str(error)


def _probe(name: str, client: Client, search: Callable[[], Iterable[Any]]) -> DoctorLine:
    replies: list[Reply] = []
    client.on_reply = replies.append
    began = time.monotonic()
    try:
        with reading_reply():
            count = len(list(search()))
    except DrpError as error:
        return "problem", name, f"{error} ({_details(replies, began)})"
    return "ok" if count else "note", name, f"{counted(count, 'result')} ({_details(replies, began)})"


def _details(replies: list[Reply], began: float) -> str:
    """Return the time taken, each reply's status, and the size and limits of the last."""
    parts = [f"{time.monotonic() - began:.1f} s"]
    if replies:
        last = replies[-1]
        parts.append("HTTP " + ", ".join(str(reply.status) for reply in replies))
        parts.append(counted(len(last.content), "byte"))
        parts += [f"{name}: {shortened(last.headers[name], 60)!a}" for name in _HEADERS if name in last.headers]
    return "; ".join(parts)
