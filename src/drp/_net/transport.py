"""One request and its reply, within limits on total time and size."""

import json
import ssl
import threading
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2
from httpx2 import URL, Headers

from drp._errors import CancelledError
from drp._net.addresses import AddressGuard, Resolver, resolve
from drp._net.failures import NetError

_CONNECTING_SECONDS = 4.0
_POLL_SECONDS = 0.5  # between looks at whether the run was stopped
_ADDRESSES_TRIED = 2
_deadline: ContextVar[float] = ContextVar("deadline")


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Headers
    content: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError) as error:
            raise NetError("broken", "its reply is not JSON") from error


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float


def port_of(url: URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def proxy_for(url: URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(f"{url.host}:{port_of(url)}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class Transport:
    def __init__(self, guard: AddressGuard, stop: threading.Event) -> None:
        self._guard, self._stop = guard, stop
        self._pools: dict[tuple[str | None, bool], httpcore2.ConnectionPool] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def exchange(
        self, url: URL, headers: Mapping[str, str], body: bytes | None, limits: Limits, trusted: bool = False
    ) -> Reply:
        """Send a GET, or with a body a POST, and follow no redirect. A `trusted` host skips the address guard."""
        _deadline.set(time.monotonic() + limits.seconds)
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        sent = {"Host": url.netloc.decode(), "Accept-Encoding": "gzip", **headers}
        try:
            pool = self._pool(url, trusted)
            with pool.stream("GET" if body is None else "POST", target, headers=[*sent.items()], content=body) as reply:
                received = Headers(reply.headers)
                content = _read_body(reply.iter_stream(), received, int(limits.megabytes * 1e6))
        except (httpcore2.ConnectError, httpcore2.ConnectTimeout, httpcore2.ProxyError) as error:
            raise _unreachable(error, proxied=bool(proxy_for(url))) from None
        except httpcore2.TimeoutException:
            raise NetError("timeout", f"it did not answer within {limits.seconds:g} seconds") from None
        except (httpcore2.NetworkError, httpcore2.ProtocolError, zlib.error):
            raise NetError("broken", "its reply was cut off or damaged") from None
        return Reply(str(url), reply.status, received, content)

    def _pool(self, url: URL, trusted: bool) -> httpcore2.ConnectionPool:
        proxy = proxy_for(url)
        if proxy and not trusted:
            self._guard.check_for_proxy(url.raw_host.decode(), port_of(url))
        guarded = not (trusted or proxy)
        with self._lock:
            if (proxy, guarded) not in self._pools:
                self._pools[proxy, guarded] = httpcore2.ConnectionPool(
                    ssl_context=tls_context(),
                    proxy=_parse_proxy(proxy) if proxy else None,
                    max_connections=None,
                    keepalive_expiry=4,
                    network_backend=PinnedBackend(
                        self._guard.addresses if guarded else resolve, httpcore2.SyncBackend(), self._stop
                    ),
                )
            return self._pools[proxy, guarded]


@cache
def tls_context() -> ssl.SSLContext:
    """Return the process's one TLS context. Loading the certificates takes longer than most requests."""
    return httpx2.create_ssl_context()


def _parse_proxy(address: str) -> httpcore2.Proxy:
    try:
        proxy = httpx2.Proxy(address)
    except (ValueError, httpx2.InvalidURL):
        raise NetError("unreachable", "the proxy in the environment is not an http(s) or socks5 URL") from None
    return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth)


def _unreachable(error: Exception, proxied: bool) -> NetError:
    if "certificate" in str(error).lower():
        return NetError("unreachable", "its certificate could not be verified")
    return NetError("unreachable", f"it could not be reached{' through the proxy' if proxied else ''}")


def _read_body(chunks: Iterable[bytes], headers: Headers, most_bytes: int) -> bytes:
    """Return the decompressed body. Raises NetError once it passes the limit, compressed or not."""
    too_large = NetError("oversized", f"it is larger than {most_bytes / 1e6:g} MB")
    length, encoding = headers.get("content-length", ""), headers.get("content-encoding", "").lower()
    if length.isdecimal() and int(length) > most_bytes:
        raise too_large
    if encoding in ("br", "zstd"):
        raise NetError("broken", f"it came compressed as {encoding}, which was not asked for")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if encoding in ("gzip", "x-gzip", "deflate") else None
    content, received = bytearray(), 0
    for chunk in chunks:
        received += len(chunk)
        content += inflater.decompress(chunk, most_bytes + 1 - len(content)) if inflater else chunk
        if max(received, len(content)) > most_bytes:
            raise too_large
    return bytes(content)


class PinnedBackend(httpcore2.NetworkBackend):
    """Connects to the very addresses that were checked, so a name cannot change its answer in between."""

    def __init__(self, addresses: Resolver, network: httpcore2.NetworkBackend, stop: threading.Event) -> None:
        self._addresses, self._network, self._stop = addresses, network, stop

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        # IPv4 first: a machine with no route for IPv6 is common, and the reverse is rare.
        addresses = sorted(self._addresses(host, port), key=lambda address: ":" in address)[:_ADDRESSES_TRIED]
        for address in addresses[:-1]:
            try:
                return _DeadlineStream(self._network.connect_tcp(address, port, _CONNECTING_SECONDS / 2), self._stop)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return _DeadlineStream(self._network.connect_tcp(addresses[-1], port, _CONNECTING_SECONDS), self._stop)


class _DeadlineStream(httpcore2.NetworkStream):
    """Holds every read to the request's one deadline. A limit for each read would let a server drip for ever."""

    def __init__(self, stream: httpcore2.NetworkStream, stop: threading.Event) -> None:
        self._stream, self._stop = stream, stop

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while not self._stop.is_set():
            wait = min(_time_left(), _POLL_SECONDS)
            with suppress(httpcore2.ReadTimeout):
                return self._stream.read(max_bytes, wait)
        raise CancelledError

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        return _DeadlineStream(self._stream.start_tls(ssl_context, server_hostname, _time_left()), self._stop)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


def _time_left() -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise httpcore2.ReadTimeout
    return left
