"""A small web on loopback, for tests and benchmarks: scripted routes, and a SearXNG over a corpus of pages."""

import html
import json
import random
import re
import sqlite3
import ssl
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    host: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: bytes
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Response:
    body: Any = ""  # text is HTML, bytes go as they are, an iterator is streamed, anything else is JSON
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


HANG, RESET = Response(status=-1), Response(status=-2)


class Server:
    """`routes` maps a path, or a prefix that ends in "*", to a reply: a body, a Response, a function of the
    request that gives one, or a tuple of these to give in turn, the last for ever."""

    def __init__(self, delay: float = 0.0, fault_rate: float = 0.0, tls: ssl.SSLContext | None = None) -> None:
        self.routes: dict[str, Any] = {}
        self.requests: list[Request] = []
        self.delay, self.fault_rate, self._random = delay, fault_rate, random.Random(0)
        self._closing = threading.Event()
        self._http = _Listener(("127.0.0.1", 0), _handler_for(self))
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.port = self._http.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def asked(self, prefix: str) -> list[Request]:
        return [request for request in self.requests if request.path.startswith(prefix)]

    def seconds_busy(self) -> float:
        """For how long at least one request was open, which is how long its clients waited."""
        total = until = 0.0
        for request in sorted(self.requests, key=lambda request: request.began):
            ended = request.ended or time.monotonic()
            total += max(0.0, ended - max(until, request.began))
            until = max(until, ended)
        return total

    def answer(self, request: Request) -> Response:
        self.requests.append(request)
        self._closing.wait(self.delay)
        if self._random.random() < self.fault_rate:
            reply = self._random.choice([HANG, HANG, RESET, Response(status=500), Response(status=503)])
        else:
            reply = self._routed(request)
        if reply is HANG:
            self._closing.wait(120)
        request.ended = time.monotonic()
        return reply

    def _routed(self, request: Request) -> Response:
        prefixes = [path for path in self.routes if path.endswith("*") and request.path.startswith(path[:-1])]
        path = request.path if request.path in self.routes else max(prefixes, key=len, default="")
        reply = self.routes.get(path, Response("Nothing here.", 404))
        if isinstance(reply, tuple):
            reply, self.routes[path] = reply[0], reply[1:] or reply
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Response) else Response(reply)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        with suppress(ConnectionError):  # a client that gave up
            raise


def _handler_for(server: Server) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            parts, headers = urlsplit(self.path), {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            host = headers.get("host", "").partition(":")[0]
            reply = server.answer(Request(host, unquote(parts.path), dict(parse_qsl(parts.query)), headers, body))
            if reply.status > 0:
                self._send(reply)

        do_POST = do_HEAD = do_GET

        def _send(self, reply: Response) -> None:
            body, is_text = reply.body, isinstance(reply.body, str | bytes) or hasattr(reply.body, "__next__")
            body = body if is_text else json.dumps(body)
            chunks = [body.encode()] if isinstance(body, str) else [body] if isinstance(body, bytes) else body
            self.send_response(reply.status)
            kind = {"Content-Type": "text/html; charset=utf-8" if is_text else "application/json"}
            for name, value in (kind | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in chunks if self.command != "HEAD" else []:
                self.wfile.write(chunk)

        def log_message(self, *_: Any) -> None:
            pass

    return Handler


def page(title: str, text: str, head: str = "", extra: str = "") -> str:
    """An article with the boilerplate of a real site around it. `extra` is markup for the article's end."""
    paragraphs = "".join(f"<p>{html.escape(part)}</p>" for part in text.split("\n") if part.strip())
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "World", "Science", "Contact"))
    return (
        f'<!doctype html><html lang="en"><head><title>{html.escape(title)}</title>{head}</head><body>'
        f'<header><nav><ul>{menu}</ul></nav></header><div class="cookie-banner">We use cookies. Accept all?</div>'
        f"<main><article><h1>{html.escape(title)}</h1>{paragraphs}{extra}</article></main>"
        '<aside class="sidebar"><h3>Most read</h3><a href="/a">Nine gadgets that we loved this year</a></aside>'
        "<footer><p>All rights reserved. Sign up for our newsletter.</p></footer></body></html>"
    )


def searxng_reply(results: Iterable[dict[str, Any]], down: Iterable[list[str]] = ()) -> dict[str, Any]:
    filled = [{"title": "", "content": "", "engine": "local", "score": 1.0, "publishedDate": None} | r for r in results]
    return {"query": "", "results": filled, "answers": [], "infoboxes": [], "unresponsive_engines": list(down)}


def serve_corpus(server: Server, corpus: Iterable[dict[str, str]], host: Callable[[str], str] | None = None) -> None:
    """Each {id, title, text} as /page/ID, and BM25 over them as /search. `host` names the site of an id."""
    documents, lock = {document["id"]: document for document in corpus}, threading.Lock()
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute("CREATE VIRTUAL TABLE pages USING fts5(id UNINDEXED, title, text, tokenize = porter)")
    index.executemany("INSERT INTO pages VALUES (:id, :title, :text)", documents.values())

    def search(request: Request) -> dict[str, Any]:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", request.query["q"]))
        with lock:
            rows = index.execute(
                "SELECT id, title, snippet(pages, 2, '', '', '…', 30) FROM pages(?) ORDER BY rank LIMIT 10 OFFSET ?",
                [any_word, 10 * (int(request.query.get("pageno", 1)) - 1)],
            ).fetchall()
        return searxng_reply(
            {"url": f"http://{host(id) if host else '127.0.0.1'}:{server.port}/page/{id}", "title": t, "content": text}
            for id, t, text in rows
        )

    server.routes |= {"/search": search, "/robots.txt": Response("User-agent: *\nDisallow: /private/\n")}
    for name, document in documents.items():
        server.routes[f"/page/{name}"] = lambda _, document=document: page(document["title"], document["text"])
