import gzip
import itertools
import ssl
import threading
import time
from email.utils import formatdate

import pytest
import trustme
from loopback import HANG, RESET, Response, Server

from drp._errors import CancelledError
from drp._net import Client, NetError, Service, transport
from drp._net import client as client_module
from drp._net.addresses import AddressGuard
from drp._net.transport import Limits
from drp._settings import Settings


@pytest.fixture
def connect():
    """A client that notes its waits in `slept` and skips them."""
    clients = []

    def make(allow=("127.0.0.1",), guard=None, **settings):
        client = Client(Settings(allow_hosts=allow, **settings), lambda *_: None, threading.Event(), guard)
        client.slept = []
        client.sleep = client.slept.append
        clients.append(client)
        return client

    yield make
    for client in clients:
        client.close()


def failure(call, *arguments):
    with pytest.raises(NetError) as raised:
        call(*arguments)
    return raised.value


def redirect(to):
    return Response(status=302, headers={"Location": to})


def test_it_says_who_it_is(server, connect):
    server.routes["/a"] = "text"
    assert connect(contact_email="me@example.org").fetch(f"{server.url}/a").content == b"text"
    for request in server.requests:
        assert request.headers["user-agent"].startswith("drp/")
        assert "me@example.org" in request.headers["user-agent"]


def test_a_page_on_a_private_address_is_never_asked_for(server, connect):
    assert failure(connect(allow=()).fetch, f"{server.url}/a").kind == "barred"
    assert not server.requests


def test_a_service_that_the_user_configured_is_trusted(server, connect):
    server.routes["/api"] = {"ok": True}
    client = connect(allow=(), service_urls={"x": server.url.replace("//", "//me:secret@")})
    assert client.ask(Service("x", "https://x.example"), "/api").json() == {"ok": True}
    assert server.requests[0].headers["authorization"] == "Basic bWU6c2VjcmV0"


def test_each_redirect_is_checked_again(server, connect):
    guard = AddressGuard(["open.test"], lambda host, port: ["127.0.0.1"])
    server.routes |= {"/a": redirect(f"http://inner.test:{server.port}/secret"), "/secret": "secret"}
    assert failure(connect(guard=guard).fetch, f"http://open.test:{server.port}/a").kind == "barred"
    assert {request.host for request in server.requests} == {"open.test"}


def test_a_services_trust_and_key_do_not_follow_it_to_another_host(server, connect):
    server.routes |= {"/api": redirect(f"http://other.test:{server.port}/b"), "/b": {}}
    service = Service("x", server.url)
    assert failure(connect(allow=()).ask, service, "/api").kind == "barred"
    connect().ask(service, "/api", headers={"Authorization": "Bearer k"})
    assert "authorization" not in server.asked("/b")[0].headers


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "ftp://a.test/x", "javascript:x", "http://", "http://a.test:99999"]
)
def test_only_http_is_fetched(server, connect, url):
    server.routes["/a"] = redirect(url)
    assert failure(connect().fetch, url).kind == "barred"
    if url != "http://":  # which, as a redirect, is a relative address
        assert failure(connect().fetch, f"{server.url}/a").kind == "barred"


def test_redirects_are_limited(server, connect):
    server.routes["/a"] = redirect("/a")
    assert "redirects too often" in str(failure(connect().fetch, f"{server.url}/a"))
    assert len(server.asked("/a")) < 10


def test_robots_txt_is_read_once_and_obeyed_after_redirects_too(server, connect):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: drp\nDisallow: /private\nCrawl-delay: 4\n"
    server.routes |= {"/robots.txt": rules, "/a": "text", "/b": redirect("/private/x")}
    client = connect()
    client.fetch(f"{server.url}/a")
    assert "robots.txt forbids" in str(failure(client.fetch, f"{server.url}/b"))
    assert [request.path for request in server.requests] == ["/robots.txt", "/a", "/b"]
    assert 3 < max(client.slept) <= 4


def test_a_site_whose_robots_txt_fails_is_not_read_until_it_answers(server, connect):
    server.routes |= {"/robots.txt": (*[Response(status=503)] * 3, ""), "/a": "text"}
    client = connect()
    assert "robots.txt could not be read" in str(failure(client.fetch, f"{server.url}/a"))
    assert not server.asked("/a")
    assert client.fetch(f"{server.url}/a").content == b"text"


def test_turns_are_spaced_across_clients(server, connect):
    server.routes["/"] = {}
    clients = [connect() for _ in range(3)]
    for client in clients:
        client.ask(Service("x", server.url, gap=3))
    assert [round(client.slept[0]) for client in clients] == [0, 3, 6]


@pytest.mark.parametrize(
    "fault",
    [
        RESET,
        Response(status=500),
        Response(status=503),
        Response(status=429),
        Response(status=406),
        Response(status=429, headers={"X-RateLimit-Remaining": "0", "Retry-After": "2"}),
    ],
)
def test_a_passing_fault_is_retried_a_bounded_number_of_times(server, connect, fault):
    server.routes |= {"/once": (fault, {}), "/always": fault}
    client, service = connect(), Service("x", server.url)
    assert client.ask(service, "/once").json() == {}
    failure(client.ask, service, "/always")
    assert len(server.asked("/always")) == 3


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(server, connect, as_date):
    after = formatdate(time.time() + 9, usegmt=True) if as_date else "9"
    server.routes["/"] = (Response(status=429, headers={"Retry-After": after}), {})
    client = connect()
    client.ask(Service("x", server.url))
    assert 5 < max(client.slept) <= 9


def test_a_long_retry_after_is_neither_waited_for_nor_ignored(server, connect):
    server.routes["/"] = Response(status=503, headers={"Retry-After": "600"})
    client = connect()
    failure(client.ask, Service("x", server.url))
    assert failure(client.ask, Service("x", server.url)).kind == "skipped"
    assert len(server.requests) == 1
    assert max(client.slept) < 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Response(status=401), "key was refused"),
        (Response(status=432), "plan is spent"),
        (Response(status=429, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "9000"}), "quota is spent"),
    ],
)
def test_a_bad_key_or_spent_quota_is_asked_about_once(server, connect, reply, reason):
    server.routes["/"] = reply
    client, service = connect(), Service("x", server.url, refusals={432: "the plan is spent"})
    assert all(reason in str(failure(client.ask, service)) for _ in range(3))
    assert len(server.requests) == 1


def test_the_breaker_opens_on_outages_and_not_on_missing_things(server, connect):
    server.routes |= {"/down": Response(status=500), "/up": {}}
    client, service = connect(), Service("x", server.url)
    assert {failure(client.ask, service, "/missing").kind for _ in range(5)} == {"status"}
    assert [failure(client.ask, service, "/down").kind for _ in range(4)] == ["status"] * 3 + ["skipped"]
    assert client.ask(Service("y", server.url), "/up").status == 200


def test_what_cannot_be_reached_is_tried_once(connect, dead_end):
    client = connect()
    assert [failure(client.ask, Service("x", dead_end)).kind for _ in range(2)] == ["unreachable", "skipped"]


def drip():
    for _ in itertools.count():
        time.sleep(0.02)
        yield b"x"


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (HANG, "timeout"),
        (lambda _: Response(drip()), "timeout"),
        (lambda _: Response(itertools.repeat(b"x" * 65536)), "oversized"),
        (Response(b"x", headers={"Content-Length": "999999999"}), "oversized"),
        (Response(gzip.compress(b"\0" * 50_000_000), headers={"Content-Encoding": "gzip"}), "oversized"),
        (Response(b"not gzip", headers={"Content-Encoding": "gzip"}), "broken"),
        (Response(b"short", headers={"Content-Length": "100"}), "broken"),
    ],
)
def test_limits_on_time_and_size(server, connect, monkeypatch, reply, kind):
    monkeypatch.setattr(client_module, "PAGE_LIMITS", Limits(seconds=1.5, megabytes=1))
    server.routes["/a"] = reply
    assert failure(connect().fetch, f"{server.url}/a").kind == kind


def test_a_compressed_page_is_read(server, connect):
    server.routes["/a"] = Response(gzip.compress(b"text " * 9000), headers={"Content-Encoding": "gzip"})
    assert connect().fetch(f"{server.url}/a").content == b"text " * 9000


def test_the_proxy_of_the_environment_is_used_and_the_guard_still_holds(server, connect, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    server.routes["/a"] = "by proxy"
    guard = AddressGuard([], lambda host, port: ["10.0.0.5" if host == "inner.example" else "93.184.216.34"])
    assert connect(guard=guard).fetch("http://outer.example/a").content == b"by proxy"
    assert failure(connect(guard=guard).fetch, "http://inner.example/a").kind == "barred"
    assert {request.host for request in server.requests} == {"outer.example"}


def test_a_pinned_connection_verifies_the_certificate_for_the_name(connect, monkeypatch):
    authority, serving, trusting = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("right.test").configure_cert(serving)
    authority.configure_trust(trusting)
    monkeypatch.setattr(transport, "tls_context", lambda: trusting)
    with Server(tls=serving) as server:
        server.routes["/a"] = "secure"
        assert connect().fetch(f"https://right.test:{server.port}/a").content == b"secure"
        assert "certificate" in str(failure(connect().fetch, f"https://wrong.test:{server.port}/a"))


def test_a_stopped_run_neither_waits_for_a_reply_nor_asks_again(server):
    stop = threading.Event()
    server.routes["/"] = lambda _: stop.set() or HANG
    client = Client(Settings(), lambda *_: None, stop)
    for _ in range(2):
        with pytest.raises(CancelledError):
            client.ask(Service("x", server.url, seconds=100))
    assert len(server.requests) == 1
