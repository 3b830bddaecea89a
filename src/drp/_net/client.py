"""Requests to services and fetches of pages."""

import datetime
import json
import math
import re
import threading
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from httpx2 import URL, InvalidURL

from drp._errors import CancelledError
from drp._net.addresses import AddressGuard
from drp._net.failures import THROTTLED, NetError
from drp._net.pacing import Breaker, RateLimiter, SharedLimits, rate_limiter_for
from drp._net.robots import AGENT, Robots
from drp._net.transport import Limits, Reply, Transport, port_of
from drp._settings import Settings

PAGE_LIMITS = Limits(seconds=12, megabytes=25)
ROBOTS_LIMITS = Limits(seconds=5, megabytes=0.5)
BACKOFF = (0.4, 1.2)  # seconds before each retry
MAX_WAIT = 20  # seconds that a request waits for its turn, or for a Retry-After
_MOST_REDIRECTS = 6
_HOST_GAP, _HOST_AT_ONCE, _OWN_HOST_AT_ONCE = 0.5, 2, 32
_TRANSIENT = {408, *THROTTLED, 500, 502, 503, 504}
_SERVICE_FAILURES, _SITE_FAILURES = 3, 5  # in a row, after which the breaker opens
_LONGEST_RETRY_AFTER = 3600  # seconds; capped, since a rate limiter outlives the run
_PERMANENT = {401: "its key was refused", 402: "its quota is spent", 403: "it refused access"}

# Told who is about to be asked, for which address, and with what words.
Announce = Callable[[str, str, str], None]


@dataclass(frozen=True)
class Service:
    """An API. The setting `service_urls` can give another address under its name."""

    name: str
    url: str
    gap: float = 0.0  # seconds between the starts of two requests
    at_once: int = 10
    seconds: float = 10
    # Statuses that no retry can mend, with the reason. An empty reason says that the status ends one request only.
    refusals: Mapping[int, str] = field(default_factory=dict)
    per_minute: int = 0  # 0 for no such limit
    pool: str = ""  # services with the same pool share one rate limit
    max_wait: float = MAX_WAIT
    advice: str = ""  # how to get a higher rate limit


class Client:
    """Sends one run's requests: `ask` for a service's API, and `fetch` for a page."""

    def __init__(
        self,
        settings: Settings,
        announce: Announce,
        stop: threading.Event,
        guard: AddressGuard | None = None,
        shared_state: SharedLimits | None = None,
    ) -> None:
        self._shared_state = shared_state
        self._urls, self._announce, self._stop = settings.service_urls, announce, stop
        self._guard = guard or AddressGuard(settings.allow_hosts)
        self._transport = Transport(self._guard, stop)
        self._robots = Robots(lambda file: self._follow_redirects(file, lambda url: self._get(url, ROBOTS_LIMITS, 0)))
        self.seconds_left: Callable[[], float] = lambda: math.inf  # of the run's time budget
        self.on_reply: Callable[[Reply], None] = lambda _: None  # told of each reply of a service
        self._breakers: dict[str, Breaker] = {}
        contact = f"; mailto:{settings.contact_email}" if settings.contact_email else ""
        agent = f"{AGENT}/{version('drp')} (research tool run by its user{contact})"
        self._headers = {"User-Agent": agent, "Accept": "*/*"}  # arXiv refuses a request without Accept

    def close(self) -> None:
        self._transport.close()

    def sleep(self, seconds: float) -> None:
        """Wait. Raises NetError if that would pass the time budget, and CancelledError if the run is stopped."""
        if seconds > self.seconds_left():
            raise NetError("skipped", "the time budget was reached")
        if self._stop.wait(seconds):
            raise CancelledError

    def url_of(self, service: Service) -> str:
        return self._urls.get(service.name, service.url).rstrip("/")

    def is_private(self, url: str) -> bool:
        """Return whether an address is local or holds a password, so that no service may be told of it."""
        address = _parse_url(url)
        return bool(address.userinfo) or self._guard.is_private(address.raw_host.decode(), port_of(address))

    def ask(
        self,
        service: Service,
        path: str = "",
        params: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        about: str = "",
    ) -> Reply:
        """Send a GET, or with a JSON `body` a POST. `about` is the query, for the log. Raises NetError."""
        given = {name: value for name, value in (params or {}).items() if value not in (None, "")}
        first = _parse_url(self.url_of(service) + path).copy_merge_params(given)
        own_headers, content = {**self._headers, **(headers or {})}, None
        if body is not None:
            own_headers["Content-Type"] = "application/json"
            content = json.dumps(body).encode()
        # Where requests queue up one at a time, several timeouts in a row would be a long wait.
        breaker = self._breaker(service.name, min(_SERVICE_FAILURES, service.at_once))
        limits = Limits(service.seconds, PAGE_LIMITS.megabytes)
        pool = service.pool or f"{service.name} {first.netloc!r}"
        limiter = rate_limiter_for(pool, service.at_once, self._shared_state)

        def send(url: URL) -> Reply:
            # Trust and keys are for the service's own host, not for wherever it points.
            is_own = url.host == first.host and (url.port, url.scheme) in ((first.port, first.scheme), (None, "https"))
            with limiter.turn(service.gap, service.max_wait, self.sleep, service.per_minute):
                breaker.check()
                self._announce(service.name, str(url.copy_with(query=None, userinfo=b"")), about)
                sent = (own_headers | _basic_auth(url), content) if is_own else (self._headers, None)
                reply = self._transport.exchange(url, *sent, self._within_budget(limits), trusted=is_own)
                if service.at_once == 1:
                    limiter.hold(service.gap)  # from the reply, since a busy machine can send a request late
            self.on_reply(reply)
            if reason := _permanent_refusal(service, reply):
                breaker.trip(reason, math.inf)
                raise NetError("status", reason, reply.status)
            return reply

        def hop(url: URL) -> Reply:
            return self._retry(lambda: send(url), limiter, service.max_wait)

        try:
            with breaker.watching():
                return self._follow_redirects(first, hop)
        except NetError as error:
            if service.advice and error.status in THROTTLED:
                raise NetError(error.kind, f"{error}; {service.advice}", error.status) from None
            raise

    @contextmanager
    def calling(self, service: Service, about: str) -> Iterator[None]:
        """Apply the rate limit, the breaker and the log to a library that brings its own transport."""
        breaker = self._breaker(service.name, _SERVICE_FAILURES)
        limiter = rate_limiter_for(service.name, service.at_once, self._shared_state)
        with breaker.watching(), limiter.turn(service.gap, service.max_wait, self.sleep):
            breaker.check()
            self._announce(service.name, service.url, about)
            yield

    def fetch(self, url: str, is_wanted: Callable[[str], bool] = lambda _: True, max_wait: float = MAX_WAIT) -> Reply:
        """Fetch a page from a public address whose robots.txt allows it. Each redirect is checked the same way."""

        def hop(address: URL) -> Reply:
            if not is_wanted(str(address)):
                raise NetError("barred", "it leads to a site that is blocked or outside --site")
            return self._get(address, PAGE_LIMITS, self._robots.delay_for(address), max_wait)

        return self._follow_redirects(_parse_url(url), hop)

    def _get(self, url: URL, limits: Limits, delay: float, max_wait: float = MAX_WAIT) -> Reply:
        is_own = self._guard.allows(url.host, port_of(url))  # the user's own server needs no sparing
        site = f"{url.host}:{port_of(url)}"
        limiter = rate_limiter_for(site, _OWN_HOST_AT_ONCE if is_own else _HOST_AT_ONCE, self._shared_state)
        gap = delay if is_own or limits is ROBOTS_LIMITS else max(delay, _HOST_GAP)

        def send() -> Reply:
            with limiter.turn(gap, max_wait, self.sleep):
                self._announce("page", str(url.copy_with(userinfo=b"")), "")
                accept = {"Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.5"}
                return self._transport.exchange(url, self._headers | accept, None, self._within_budget(limits))

        with self._breaker(site, _SITE_FAILURES).watching():
            return self._retry(send, limiter, max_wait)

    def _within_budget(self, limits: Limits) -> Limits:
        return Limits(min(limits.seconds, round(self.seconds_left(), 1)), limits.megabytes)

    def _breaker(self, name: str, tolerance: int) -> Breaker:
        return self._breakers.setdefault(name, Breaker(tolerance))

    def _follow_redirects(self, url: URL, hop: Callable[[URL], Reply]) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            reply = hop(url)
            if reply.status < 300:
                return reply
            if "location" not in reply.headers:
                raise _status_error(reply)
            url = _parse_url(reply.headers["location"], url)
        raise NetError("status", "it redirects too often", reply.status)

    def _retry(self, send: Callable[[], Reply], limiter: RateLimiter, max_wait: float) -> Reply:
        """Send, and again after a lost connection or a transient status. A timeout has used up its time already."""
        for pause in BACKOFF:
            try:
                reply = send()
            except NetError as error:
                if error.kind != "broken":
                    raise
            else:
                if reply.status not in _TRANSIENT:
                    return _raise_for_status(reply)
                retry_after = _retry_after(reply)
                limiter.hold(retry_after)
                if retry_after > max_wait:
                    raise _status_error(reply)
            self.sleep(pause)
        return _raise_for_status(send())


def _parse_url(address: str, base: URL | None = None) -> URL:
    with suppress(InvalidURL, ValueError):
        url = (base.join(address) if base else URL(address)).copy_with(fragment=None)
        if url.scheme in ("http", "https") and url.host and 0 < port_of(url) < 65536:
            return url
    raise NetError("barred", "it is not an http(s) address")


def _basic_auth(url: URL) -> dict[str, str]:
    """Return the header for a password in the URL, which a private SearXNG often has."""
    secret = b64encode(f"{url.username}:{url.password}".encode()).decode()
    return {"Authorization": f"Basic {secret}"} if url.userinfo else {}


def _raise_for_status(reply: Reply) -> Reply:
    if reply.status >= 400:
        raise _status_error(reply)
    return reply


def _status_error(reply: Reply) -> NetError:
    phrase = next((f" {status.phrase}" for status in HTTPStatus if status == reply.status), "")
    return NetError("status", f"it answered {reply.status}{phrase}", reply.status)


def _permanent_refusal(service: Service, reply: Reply) -> str:
    """Return why the service will refuse every further request, or ""."""
    reset = reply.headers.get("x-ratelimit-reset", "")
    is_spent = re.fullmatch(r"0(\.0*)?", reply.headers.get("x-ratelimit-remaining", ""))
    # A limit by the second or minute also says that nothing remains.
    is_brief = (reset.isdecimal() and int(reset) <= service.max_wait) or 0 < _retry_after(reply) <= service.max_wait
    if reply.status == 429 and is_spent and not is_brief:
        return _PERMANENT[402]
    return {**_PERMANENT, **service.refusals}.get(reply.status, "")


def _retry_after(reply: Reply) -> float:
    """Return the seconds that the server asks to be left alone, or 0."""
    value = reply.headers.get("retry-after", "").strip()
    with suppress(ValueError, TypeError):
        if re.fullmatch(r"[\d.]+", value):
            return min(float(value), _LONGEST_RETRY_AFTER)
        wait = parsedate_to_datetime(value) - datetime.datetime.now(datetime.UTC)
        return min(wait.total_seconds(), _LONGEST_RETRY_AFTER)
    return 0.0
