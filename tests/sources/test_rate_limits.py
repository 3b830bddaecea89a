"""Runs against services that keep their real limits, on a clock that the test moves."""

import threading
from collections import defaultdict
from types import SimpleNamespace

import outside as services
import pytest
from loopback import Response
from outside import EMPTY_SCHOLAR, FILLER, MOON, TIDES
from support import pdf

import drp
from drp._net import Client, pacing
from drp._net.transport import Transport
from drp._sources.scholar import Scholar

QUESTION = (
    "Why does the sea rise with the tides? How does the Moon cause tides? What are spring tides in the Bay of Fundy? "
    "How does a neural network model predict tides? Do tides affect the health of patients?"
)


class Clock:
    """Nobody really waits. Each request says when its thread's last wait would have ended."""

    def __init__(self, monkeypatch):
        self.now, self._thread = 0.0, threading.local()
        exchange = Transport.exchange

        def stamped(transport, url, headers, *rest, **options):
            return exchange(transport, url, {**headers, "X-Time": str(self._thread.woken)}, *rest, **options)

        monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=self._read))
        monkeypatch.setattr(Client, "sleep", lambda _, seconds: self._sleep(seconds))
        monkeypatch.setattr(Transport, "exchange", stamped)

    def _read(self):
        self._thread.read = self.now
        return self._thread.read

    def _sleep(self, seconds):
        self._thread.woken = self._thread.read + seconds
        self.now = max(self.now, self._thread.woken)


class Limits:
    def __init__(self):
        self.refused, self._times = [], defaultdict(list)

    def on(self, pool, most, seconds, reply, status=429):
        """The reply, or a refusal to any request beyond `most` in so many seconds."""

        def answer(request):
            now = float(request.headers["x-time"])
            self._times[pool].append(now)
            is_over = sum(now - seconds + 1e-6 < time <= now for time in self._times[pool]) > most
            if is_over or "accept" not in request.headers:
                self.refused.append(pool)
                return Response(status=status, headers={"Retry-After": str(seconds)})
            return reply

        return answer


@pytest.fixture
def clock(outside, monkeypatch):
    monkeypatch.setattr(Client, "ask", outside.paced_ask)
    return Clock(monkeypatch)


def paper(outside, limits, number):
    title = f"Tides of the sea in basin number {number}"
    text = pdf([[title, MOON, *FILLER.splitlines() * 3]])
    url = outside.serve(f"arxiv.test/pdf/{number}", limits.on("arxiv pages", 1, 15, text, 406))
    return {"title": title, "abstract": MOON, "authors": [], "year": 2019, "venue": "Tides", "pdf": url}


@pytest.mark.parametrize("contact", ["", "me@example.org"])
def test_a_run_of_five_sub_queries_is_never_throttled_and_reads_its_best_papers(
    outside, clock, no_models, monkeypatch, contact
):
    limits, per_minute = Limits(), 200 if contact else 10
    papers = [paper(outside, limits, n) | {"arxiv": f"1805.0000{n}", "doi": f"10.1234/tides.{n}"} for n in range(6)]
    outside.set(sources="web,scholar", search="searxng,wikipedia,wikidata", contact_email=contact)
    outside.add_article("a.test/a", MOON)
    outside.routes |= EMPTY_SCHOLAR | {
        "/robots.txt": lambda request: "User-agent: *\nCrawl-delay: 15" if request.host == "arxiv.test" else "",
        "/wikipedia/*": limits.on("wikimedia", per_minute, 60, services.wikipedia_reply()),
        "/wikidata/*": limits.on("wikimedia", per_minute, 60, {"search": []}),
        "/arxiv": limits.on("arxiv", 1, 3, services.atom(*papers), 406),
        "/openalex/works": limits.on("openalex", 10, 1, {"results": list(map(services.openalex_work, papers))}),
        "/crossref/works": limits.on("crossref", 3 if contact else 1, 1, services.crossref_list()),
        "/pubmed/*": limits.on("pubmed", 3, 1, services.pubmed_routes()["/pubmed/esearch.fcgi"]),
        "/semanticscholar/*": limits.on("semanticscholar", 1, 1, {"total": 0}),
    }
    for path in ("/pubmed/esearch.fcgi", "/semanticscholar/paper/search", "/semanticscholar/paper/*"):
        del outside.routes[path]
    extents, read = [], Scholar._read

    def noting(scholar, chosen):
        results = read(scholar, chosen)
        extents.extend(fetch_result.works[0].source.extent for fetch_result in results[:3])
        return results

    monkeypatch.setattr(Scholar, "_read", noting)
    result = drp.research(QUESTION)
    assert len(result.sub_queries) >= 5
    assert len(outside.asked("/wiki")) >= 10
    assert limits.refused == []
    assert set(extents) == {"full"}


def test_wikipedia_is_not_asked_beyond_its_limit_and_the_cure_is_named(outside, clock, no_models):
    outside.set(search="wikipedia", cache_days=0)
    outside.routes["/wikipedia/*"] = services.wikipedia_reply("Tide", MOON)
    for _ in range(10):
        outside.search()
    with pytest.raises(drp.SourceError, match=r"rate limit.*set contact_email"):
        outside.search()
    assert len(outside.asked("/wikipedia")) == 10
    clock.now += 60
    assert outside.search(text=TIDES)[1]


def test_a_best_paper_is_awaited_though_a_search_result_for_it_was_skipped(outside, clock, no_models, monkeypatch):
    limits = Limits()
    wanted = paper(outside, limits, 1) | {"doi": "10.1234/tides.1"}
    outside.routes |= EMPTY_SCHOLAR | {"/openalex/works": {"results": [services.openalex_work(wanted)]}}
    outside.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 30"
    outside.add_article("arxiv.test/first", MOON)
    search = Scholar.search
    extents = []

    def after_the_web(scholar, query):
        reader = scholar._papers._reader
        reader.read(outside.url("arxiv.test/first"))
        with pytest.raises(drp.SourceError, match="rate limit"):
            reader.read(wanted["pdf"])
        hits = search(scholar, query)
        extents.extend(hit.source.extent for hit in hits.hits)
        return hits

    monkeypatch.setattr(Scholar, "search", after_the_web)
    outside.search("scholar")
    assert set(extents) == {"full"}
