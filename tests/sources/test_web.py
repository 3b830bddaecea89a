import datetime
import os
import re
import sys

import pytest
from loopback import Response, page, searxng_reply
from outside import BULGES, FILLER, MOON, TIDES, wikipedia_reply
from support import drp as command

import drp
from drp._sources.web import duckduckgo, tavily, wikipedia

TODAY = datetime.date.today()


@pytest.fixture
def ddg(outside, monkeypatch):
    """The real ddgs, with its one engine pointed at loopback. Add addresses to the list to have them found."""
    from ddgs.engines.duckduckgo import Duckduckgo

    found = []
    result = '<div class="result__body"><h2>Tides</h2><a href="{}">About the sea and its tides</a></div>'
    outside.routes["/ddg"] = lambda _: f"<html><body>{''.join(map(result.format, found))}</body></html>"
    monkeypatch.setattr(Duckduckgo, "search_url", f"{outside.server.url}/ddg")
    monkeypatch.setattr(duckduckgo, "ENGINES", "duckduckgo")
    for name in ("DDGS_PROXY", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.delenv(name)
    return found


@pytest.fixture
def with_tavily(outside):
    outside.set(search="tavily", tavily_api_key="tvly-secret")
    outside.routes["/tavily/search"] = lambda _: {"results": [{"score": 0.8} | result for result in outside.results]}
    return outside


def test_a_strong_tier_is_the_last(outside, ddg):
    outside.set(search="searxng,ddgs")
    url = outside.add_article("a.test/a", MOON)
    assert list(outside.search()[1]) == [url]
    assert not outside.asked("/ddg")


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (searxng_reply([]), None),
        ("weak", None),
        (searxng_reply([], [["brave", "timeout"]]), "1 of its engines did not respond"),
        (Response("<h1>Forbidden</h1>", 403), "add json to search.formats"),
        (Response("Too Many Requests", 429), "429"),
        (Response({"error": "search error"}, 500), "500"),
        ("<html>not JSON</html>", "not JSON"),
        ({"results": 7}, "not as documented"),
        ([], "not as documented"),
    ],
)
def test_an_empty_weak_or_failed_tier_passes_to_the_next(outside, ddg, reply, failure):
    outside.set(search="searxng,duckduckgo")
    if reply == "weak":
        outside.add("w.test/w", page("Sea shanties", f"Sailors at sea sang as they worked.\n{FILLER}"), score=9.5)
    else:
        outside.routes["/search"] = reply
    ddg.append(outside.serve("b.test/b", page("Tides", MOON)))
    hits, documents = outside.search()
    assert ddg[0] in documents
    assert [failure in reason for reason in hits.failures] == [True] * bool(failure)


def test_nothing_from_ddgs_is_not_taken_for_no_evidence(outside, ddg):
    outside.set(search="ddgs")
    with pytest.raises(drp.SourceError, match="throttled"):
        outside.search()


@pytest.mark.parametrize("error", ["timed out", "connection refused"])
def test_one_failing_engine_costs_neither_the_results_in_hand_nor_the_other_engines(outside, monkeypatch, error):
    from ddgs.ddgs import DDGS  # until its first use, ddgs.DDGS is a proxy that a patch does not pass through
    from ddgs.exceptions import DDGSException, TimeoutException

    url = outside.serve("a.test/a", page("Tides", MOON))

    def text(_, query, backend, **options):
        if backend != "duckduckgo":
            raise (TimeoutException if error == "timed out" else DDGSException)(error)
        if "neap" in query:
            raise DDGSException("No results found.")
        return [{"href": url, "title": "Tides", "body": ""}]

    monkeypatch.setattr(DDGS, "text", text)
    outside.set(search="ddgs")
    assert list(outside.search()[1]) == [url]
    with pytest.raises(drp.SourceError, match="throttled"):
        outside.search(text="neap tides")


def test_the_web_and_wikipedia_are_asked_in_the_questions_language(outside, ddg, no_models, monkeypatch):
    monkeypatch.setattr(wikipedia, "API", outside.url("{language}.wiki.test/w/api.php"))
    outside.set(search="searxng,ddgs,wikipedia", service_urls=f"wayback={outside.server.url}/wayback")
    outside.routes["/w/api.php"] = wikipedia_reply("Gezeiten", "Die Gezeiten entstehen durch den Mond.")
    outside.search(text="Warum steigt und fällt das Meer mit den Gezeiten?")
    assert outside.asked("/search")[0].query["language"] == "de"
    assert b"l=de-de" in outside.asked("/ddg")[0].body
    assert [request.host for request in outside.asked("/w/api.php")] == ["de.wiki.test"]


@pytest.mark.parametrize("date", ["Tue, 11 Mar 2025", "Tue, 11 Mar 2025 17:00:00 GMT", "2025-03-11"])
def test_tavilys_dates_are_read(with_tavily, date):
    with_tavily.add("a.test/a", page("Tides", MOON), published_date=date)
    assert with_tavily.search()[0].hits[0].source.date == datetime.date(2025, 3, 11)


def test_the_window_goes_to_each_engine_and_filters_by_date(with_tavily, ddg):
    outside, since = with_tavily, TODAY - datetime.timedelta(20)
    outside.set(search="searxng,ddgs,tavily")
    outside.add("a.test/a", page("Tides", MOON), publishedDate="2001-01-01T00:00:00", published_date="2001-01-01")
    outside.add_article("b.test/b", MOON, head='<meta property="article:published_time" content="2002-02-02">')
    assert not outside.search(since=since)[0].hits
    assert not outside.asked("/a")
    assert outside.asked("/search")[0].query["time_range"] == "month"
    assert b"df=m" in outside.asked("/ddg")[0].body
    assert outside.asked("/tavily/search")[0].json["start_date"] == str(since)


def test_site_keeps_its_hosts_through_paging_and_redirects(outside):
    wanted = outside.serve("docs.a.test/a", page("Tides", MOON))
    leaving = outside.serve("a.test/r", Response(status=302, headers={"Location": outside.url("other.test/b")}))
    first = [{"url": outside.serve("nota.test/b", page("Tides", BULGES))}, {"url": leaving}]
    outside.routes["/search"] = (searxng_reply(first), searxng_reply([{"url": wanted}]))
    assert list(outside.search(site="https://www.a.test/x")[1]) == [wanted]
    assert outside.asked("/search")[0].query["q"].endswith(" site:a.test")
    assert not outside.asked("/b")


def test_domains_can_be_blocked_and_trusted(outside):
    outside.set(block_domains="bad.test", trust_domains="good.test")
    for host in ("www.bad.test", "plain.test", "good.test"):
        outside.add_article(f"{host}/{host}", MOON)
    assert [hit.source.type for hit in outside.search()[0].hits] == ["trusted", "site"]
    assert not outside.asked("/www.bad")


def test_no_word_of_a_query_is_a_command_to_searxng(outside):
    outside.search(text="!!g tides :fr <3 a!b")
    assert outside.asked("/search")[0].query["q"] == "g tides fr 3 a!b"


def test_wikipedia_is_asked_beside_the_tiers(outside):
    extract = f"{BULGES}\n\n\n== Causes ==\n{MOON}\n\n\n== See also ==\nTides of the sea in fiction and film"

    def api(request):
        is_loose = len(request.query["gsrsearch"].split()) < 4
        return wikipedia_reply("Ocean tide", extract) if is_loose else wikipedia_reply()

    outside.set(search="searxng,wikipedia")
    outside.routes["/wikipedia/w/api.php"] = api
    outside.add_article("a.test/a", MOON)
    article = outside.search()[1][f"{outside.server.url}/wikipedia/wiki/Ocean_tide"]
    assert [(s.heading, s.text) for s in article.sentences] == [("", BULGES), ("Causes", MOON)]


def test_an_empty_encyclopedia_does_not_hide_that_the_engines_failed(outside):
    outside.set(search="searxng,wikipedia")
    outside.routes |= {"/search": Response(status=500), "/wikipedia/*": wikipedia_reply()}
    with pytest.raises(drp.SourceError, match="searxng"):
        outside.search()
    outside.routes |= {"/search": searxng_reply([]), "/wikipedia/*": {"error": {"code": "maxlag", "info": "Wait"}}}
    assert outside.search(text="neap tides")[0].failures == ["wikipedia: it reported the error maxlag"]


def test_wikidata_statements_are_put_into_words(outside):
    def claim(kind, value, rank="normal", **qualifiers):
        return {"mainsnak": {"datatype": kind, "datavalue": {"value": value}}, "rank": rank, "qualifiers": qualifiers}

    year = {"time": "+2020-00-00T00:00:00Z", "precision": 9}
    claims = {
        "P1": [
            claim("quantity", {"amount": "+90", "unit": "1"}),
            claim("quantity", {"amount": "+4200", "unit": "1"}, "preferred", P585=[{"datavalue": {"value": year}}]),
        ],
        "P2": [claim("time", {"time": "+1781-09-04T00:00:00Z", "precision": 11})],
        "P3": [claim("wikibase-item", {"id": "Q2"}), claim("wikibase-item", {"id": "Q3"}, P582=[{}])],
        "P4": [claim("external-id", "n79018143")],
    }
    labels = {
        "Q1": "Port Ebb",
        "Q2": "Norland",
        "Q3": "Old Realm",
        "P1": "population",
        "P2": "inception",
        "P3": "country",
    }

    def api(request):
        if request.query["action"] == "wbsearchentities":
            return {"search": [{"id": "Q1"}]}
        ids = request.query["ids"].split("|")
        return {"entities": {i: {"labels": {"en": {"value": labels[i]}}, "claims": claims} for i in ids}}

    outside.set(search="wikidata")
    outside.routes["/wikidata/w/api.php"] = api
    hits, documents = outside.search(text="What is the population of Port Ebb?")
    assert hits.hits[0].source.extent == "record"
    assert [s.text for s in documents.popitem()[1].sentences] == [
        "The “population” of Port Ebb is 4200 (2020).",
        "The “inception” of Port Ebb is 4 September 1781.",
        "The “country” of Port Ebb is Norland.",
    ]


def test_tavily_extracts_what_drp_cannot_read_and_crawls_a_site(with_tavily):
    outside = with_tavily
    walled, deep = outside.add("a.test/a", Response(status=403)), outside.url("a.test/deep")
    outside.routes["/tavily/extract"] = {"results": [{"url": walled, "raw_content": MOON}], "failed_results": []}
    outside.routes["/tavily/crawl"] = {"results": [{"url": u, "raw_content": BULGES} for u in (deep, "http://x.test/")]}
    hits, documents = outside.search(site="a.test")
    assert documents.keys() == {walled, deep}
    assert not hits.unread
    assert outside.asked("/tavily/search")[0].json["include_domains"] == ["a.test"]
    assert {request.headers["authorization"] for request in outside.asked("/tavily")} == {"Bearer tvly-secret"}


def test_tavily_keeps_to_its_budget_also_when_resumed(with_tavily):
    with_tavily.set(tavily_credits=1)
    result = drp.resume(drp.research(TIDES).run_id)
    assert len(with_tavily.asked("/tavily")) == result.usage.tavily_credits == 1
    assert "budget of 1 credit" in result.report


@pytest.mark.parametrize("status", [401, 432, 433])
def test_tavily_is_not_asked_again_after_a_refusal(with_tavily, status):
    with_tavily.routes["/tavily/search"] = Response({"detail": {"error": "tvly-secret is no good"}}, status)
    result = drp.research(TIDES, subagent_cap=1)
    assert len(with_tavily.asked("/tavily")) == 1
    assert result.usage.tavily_credits == 0
    assert "tvly-secret" not in result.model_dump_json() + command("show", result.run_id, "events", "--json").stdout


def test_a_key_that_merely_exists_is_not_used(with_tavily, monkeypatch):
    for name in ("DRP_SEARCH", "DRP_TAVILY_API_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("TAVILY_API_KEY", "ambient")
    with_tavily.search()
    assert not with_tavily.asked("/tavily")
    with_tavily.set(search="tavily")
    with_tavily.search()
    assert with_tavily.asked("/tavily")[0].headers["authorization"] == "Bearer ambient"


def test_tavily_research_is_a_lead_and_not_evidence(with_tavily, monkeypatch):
    outside, unread = with_tavily, with_tavily.url("gone.test/gone")
    monkeypatch.setattr(tavily, "POLL_SECONDS", 0)
    outside.set(sources="api_ai", api_ai="tavily")
    url = outside.serve("a.test/a", page("How tides work", f"{MOON}\n{FILLER}"))
    content = (
        f"The gravity of the Moon pulls on the water, so the sea rises and falls [1]. {BULGES[:-1]} ([a]({unread}))."
    )
    done = {"status": "completed", "content": content, "sources": [{"url": url, "title": "Tides"}]}
    outside.routes["/tavily/research"] = {"request_id": "r1", "status": "pending"}
    outside.routes["/tavily/research/r1"] = (Response({"status": "in_progress"}, 202), done)
    result = drp.research(TIDES, subagent_cap=1)
    said = {claim.text: (claim.source_class, claim.confidence) for claim in result.claims}
    assert said[MOON][0] == "WEB"
    assert said[BULGES] == ("API_AI", "LOW")
    assert "gone.test" not in result.report
    assert len([request for request in outside.asked("/tavily/research") if request.body]) == 2  # 250 credits


def test_a_plug_in_registers_as_the_built_in_back_ends_do(outside, tmp_path, monkeypatch):
    (tmp_path / "mine-1.0.dist-info").mkdir()
    (tmp_path / "mine-1.0.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (tmp_path / "mine-1.0.dist-info" / "entry_points.txt").write_text("[drp.search]\nmine = my_engine:search\n")
    (tmp_path / "my_engine.py").write_text(
        "import drp\n"
        "def search(search: drp.Search):\n"
        f"    for url in search.request('{outside.server.url}/mine', {{'q': search.text}}):\n"
        "        yield drp.Lead(url=url)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    outside.routes["/mine"] = [url := outside.serve("a.test/a", page("Tides", MOON))]
    outside.set(search="mine")
    assert list(outside.search()[1]) == [url]
    assert outside.asked("/mine")[0].query == {"q": TIDES}


@pytest.mark.parametrize(
    ("settings", "site", "message"),
    [
        ({"search": "bing"}, None, "Choose from ddgs, searxng"),
        ({"search": "tavily"}, None, "set DRP_TAVILY_API_KEY"),
        ({"searxng_url": ""}, None, "drp searxng up"),
        ({"searxng_url": "localhost:8888"}, None, "must be an http"),
        ({"tavily_api_key": "two words"}, None, "DRP_TAVILY_API_KEY is not valid"),
        ({"scholar": "jstor"}, None, "arxiv, crossref"),
        ({"sources": "api_ai"}, None, "DRP_API_AI"),
        ({}, "not a host", "must be a host"),
    ],
)
def test_bad_settings_are_named(outside, settings, site, message):
    outside.set(**settings)
    with pytest.raises(drp.UsageError, match=message):
        drp.research(TIDES, site=site)
    assert not outside.server.requests


def engine(folder, name, script):
    (folder / name).write_text(f'#!/bin/sh\necho "$@" >> "{folder}/{name}.log"\n{script}\n')
    (folder / name).chmod(0o755)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in engine is a shell script")
def test_searxng_up_and_down(server, home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    refused = command("searxng", "up")
    assert refused.returncode == 2
    assert "neither Docker nor Podman" in refused.stderr
    engine(tmp_path, "docker", "exit 1")
    assert "engine is not running" in command("searxng", "up").stderr
    engine(tmp_path, "podman", "exit 0")
    server.routes["/healthz"] = "OK"
    assert command("searxng", "up", "--port", server.port).returncode == 0
    assert re.search(rf"^run .*--publish 127.0.0.1:{server.port}:8080 ", (tmp_path / "podman.log").read_text(), re.M)
    assert re.search(r"FORCE_OWNERSHIP=false .*/searxng:\d{4}\.", (tmp_path / "podman.log").read_text())
    assert "formats: [html, json]" in (home / "searxng" / "settings.yml").read_text()
    assert server.url in (home / "settings.toml").read_text()
    assert "stopped" in command("searxng", "down").stdout
    assert server.url not in (home / "settings.toml").read_text()
