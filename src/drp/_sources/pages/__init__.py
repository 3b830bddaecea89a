"""Reads web pages and PDFs whole, or says why it could not."""

import codecs
import re
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from drp._decoding import decode
from drp._documents import read_document
from drp._errors import GoneError, SourceError, UnreadableError
from drp._net import NetError, Reply
from drp._net.client import MAX_WAIT
from drp._net.pacing import RATE_LIMITED
from drp._records import Document, Record
from drp._retrieval.work import Work
from drp._sources.context import FetchContext
from drp._sources.pages import pmc
from drp._sources.pages.walls import PageError, PageState, document_from_text, refuse_walls, without_notices
from drp._sources.pages.wayback import fetch_archived
from drp._text.urls import page_key

__all__ = ["PageError", "PageReader", "document_from_text"]
_LARGEST_HTML = 5_000_000  # bytes
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_STATES: dict[str, PageState] = {"unreachable": "unreachable", "barred": "barred"}
_WORD_FILE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


class _FetchedPage(Record):
    location: str  # what was really retrieved: the end of any redirects, or an archived copy
    document: str
    original: str = ""  # the address of which that is an archived copy
    state: PageState = "gone"  # and why that could not be read itself


class PageReader:
    """Fetches, parses and stores pages in the background, each once, with the Wayback Machine for dead links."""

    def __init__(self, context: FetchContext, at_once: int) -> None:
        self._context = context
        self.asks_archive = True
        self._pool = ThreadPoolExecutor(at_once, thread_name_prefix="drp-page")
        self._pages: dict[str, Future[_FetchedPage]] = {}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def start(self, url: str, max_wait: float = MAX_WAIT) -> Future[_FetchedPage]:
        """Begin to fetch a page, unless that has been begun. `max_wait` is the longest wait for its host's turn."""
        key = page_key(url)
        if key not in self._pages:
            self._pages.setdefault(key, self._pool.submit(self._cached_fetch, url, key, max_wait))
        return self._pages[key]

    def read(self, url: str, max_wait: float = MAX_WAIT, **details: Any) -> Work:
        """Return the page, or an archived copy. Raises PageError with the reason."""
        try:
            page = self.start(url, max_wait).result()
        except PageError as error:
            if max_wait <= MAX_WAIT or str(error) != RATE_LIMITED:
                raise
            # A step of its own, since the run remembers that a fetch with a shorter wait failed.
            page = self._cached_fetch(url, [page_key(url), max_wait], max_wait)
        if not self._context.wants(page.original or page.location):  # the cache knows nothing of this run's filters
            raise PageError("barred", "it leads to a site that is blocked or outside --site")
        return self._context.work(page.location, page.document, url=page.original, **details)

    def reread(self, url: str) -> Work:
        """Return the page itself, never an archived copy. Raises GoneError if it was taken down, and else PageError."""
        try:
            page = self.start(url).result()
            if page.original:
                raise PageError(page.state, "only an archived copy can be reached")
        except PageError as error:
            if error.state == "gone":
                raise GoneError("the page is gone") from None
            raise
        return self.read(url)

    def _cached_fetch(self, url: str, key: object, max_wait: float) -> _FetchedPage:
        return self._context.cached_fetch(url, key, _FetchedPage, lambda: self._fetch(url, max_wait))

    def _fetch(self, url: str, max_wait: float) -> _FetchedPage:
        context = self._context
        if number := pmc.article_number(url):
            stored = context.fetch_cache.keep_document(pmc.read_article(context, number))
            return _FetchedPage(location=pmc.article_url(f"PMC{number}"), document=stored)
        try:
            reply = context.client.fetch(url, context.wants, max_wait)
            if _is_front_page(reply.url) and not _is_front_page(url) and _host(url) == _host(reply.url):
                raise PageError("gone", "it redirects to the site's front page")
            return self._store_page(reply)
        except NetError as error:
            failure = PageError("gone" if error.status in (404, 410) else _STATES.get(error.kind, "closed"), str(error))
        except PageError as error:
            failure = error
        is_dead = failure.state in ("gone", "unreachable")
        if not (is_dead and self.asks_archive) or context.client.is_private(url):
            raise failure
        try:
            return self._store_page(fetch_archived(context.client, url)).replace(original=url, state=failure.state)
        except SourceError as error:
            raise PageError(failure.state, f"{failure} (Wayback Machine: {error})") from None

    def _store_page(self, reply: Reply) -> _FetchedPage:
        try:
            document, markup = _parse_reply(reply)
        except (UnreadableError, PageError) as error:
            raise PageError("closed", str(error)) from error
        except Exception as error:  # whatever a parser makes of one page, the others are read
            raise PageError("closed", f"it could not be parsed ({type(error).__name__})") from error
        refuse_walls(document, markup)
        stored = self._context.fetch_cache.keep_document(without_notices(document))
        return _FetchedPage(location=reply.url, document=stored)


def _parse_reply(reply: Reply) -> tuple[Document, str]:
    """Return the document, and for HTML the markup too. Servers often mislabel a PDF, so its first bytes decide."""
    kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    if reply.content[:1024].lstrip().startswith(b"%PDF-") or kind == _WORD_FILE:
        # OCR would hold the run up for minutes.
        return read_document(reply.content, ".docx" if kind == _WORD_FILE else ".pdf", with_ocr=False), ""
    if kind not in ("text/html", "application/xhtml+xml", "text/plain", "text/markdown", ""):
        raise UnreadableError("it is not a page, a PDF or a Word file")
    if len(reply.content) > _LARGEST_HTML:
        raise UnreadableError(f"its text is larger than {_LARGEST_HTML / 1e6:g} MB")
    text = _decode_reply(reply)
    if kind in ("text/plain", "text/markdown"):
        return document_from_text(text), ""
    from drp._documents.html.reader import read_html

    return read_html(text), text


def _decode_reply(reply: Reply) -> str:
    declared = _CHARSET.search(f"{reply.headers.get('content-type', '')} {reply.content[:2048].decode('latin-1')}")
    with suppress(LookupError, UnicodeError):
        encoding = codecs.lookup(declared[1]).name if declared else "ascii"
        if encoding == "utf-8":
            # UTF-8 pages often hold a character that was cut in half, as in a shortened description.
            text = reply.content.decode(encoding, "replace")
            if not _is_garbled(text):  # many servers declare UTF-8 whatever they send
                return text
        # Pages that claim Latin-1 are mostly Windows-1252 or UTF-8, which `decode` tells apart.
        elif encoding not in ("iso8859-1", "ascii"):
            return reply.content.decode(encoding)
    return decode(reply.content)


def _is_garbled(text: str) -> bool:
    """Return whether a text holds a NUL, or most of its characters beyond ASCII could not be decoded."""
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return "\0" in text or 2 * text.count("\ufffd") > beyond_ascii


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and bool(re.fullmatch(r"/?(?:(?:index|default|home)(?:\.\w+)?)?", parts.path))


def _host(url: str) -> str:
    return page_key(url).partition("/")[0].partition("?")[0]
