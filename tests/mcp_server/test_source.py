"""An MCP server's search tool as a source."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback import page
from mcp.types import CallToolResult, EmbeddedResource, ResourceLink, TextContent, TextResourceContents
from outside import BULGES, FILLER, MOON, TIDES
from support import events_of

import drp
from drp._api import running
from drp._records import Query
from drp._settings import save_settings
from drp._sources.web.mcp_results import leads_in

SERVER = str(Path(__file__).with_name("library_server.py"))
A, B = "https://a.example/tides", "https://b.example/Moon_(body)"


@pytest.fixture
def library(outside, tmp_path):
    """Configures the server, and returns a function that lists the calls that it got."""
    calls = tmp_path / "calls"
    outside.set(search="mcp:library")

    def configure(tool, env=None, **more):
        process = {"command": sys.executable, "args": [SERVER], "env": {"CALLS": str(calls), **(env or {})}}
        save_settings({"mcp_search": {"library": {"tool": tool, **({} if "url" in more else process), **more}}})
        return lambda: [json.loads(line) for line in calls.read_text().splitlines()]

    return configure


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_run_cites_a_servers_text_and_tells_it_nothing_of_the_vault(library, make_vault, monkeypatch, no_models):
    monkeypatch.setenv("DRP_TAVILY_API_KEY", "not-for-it")
    monkeypatch.setenv("LIBRARY_KEY", "for-it")
    private = "http://10.0.0.7/wiki/bulges"  # the address guard refuses it without connecting
    calls = library("find", {"KEY": "${LIBRARY_KEY}", "PAGE": private}, arguments={"shelf": "sea"})
    vault = make_vault({"Tides.md": "The tides make the sea rise at Zanzibarton, says my aunt Quillomena."})
    options = {"vault": vault, "sources": "vault,web", "persist": False, "depth_cap": 1}

    result = drp.research(TIDES, **options)

    cited = {source.title: source for source in result.sources if source.source_class == "WEB"}
    assert cited["Tide handbook"].location.startswith("drp://library.mcp/")
    assert cited["Bulges"].location == private
    assert {source.extent for source in cited.values()} == {"excerpt"}
    assert MOON in [claim.text for claim in result.claims]
    assert "as an MCP server gave it" in result.report
    assert any("MCP server" in caveat for caveat in result.caveats)
    made = calls()
    assert {(call["pid"], call["shelf"], call["env"]["KEY"]) for call in made} == {(made[0]["pid"], "sea", "for-it")}
    assert not any(secret in json.dumps(made) for secret in ("not-for-it", "Zanzibarton", "Quillomena"))
    assert not is_alive(made[0]["pid"])
    logged = [e.data["query"] for e in events_of(result.run_id, "request") if e.data["service"] == "mcp:library"]
    assert sorted(logged) == sorted(call["query"] for call in made)
    drp.research(TIDES, **options)
    assert calls() == made


@pytest.mark.slow
def test_a_public_page_is_read_rather_than_taken_on_the_servers_word(library, outside, no_models):
    url = outside.serve("sea.test/bulges", page("Bulges", f"{BULGES}\n{FILLER}"))
    library("find", {"PAGE": url})
    hits, documents = outside.search()
    assert {hit.source.extent for hit in hits.hits if hit.source.location == url} == {"full"}
    assert "Harbour number 3" in documents[url].text


def test_over_http_with_a_header_and_links_to_resources(library, outside, tmp_path, no_models):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        calls = library("links", url=f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", headers={"X-Key": "sesame"})
        command, env = [sys.executable, SERVER, str(listener.fileno())], os.environ | {"CALLS": str(tmp_path / "calls")}
        with subprocess.Popen(command, pass_fds=[listener.fileno()], env=env) as process:
            try:
                hits, documents = outside.search()
            finally:
                process.kill()
    assert [hit.source.title for hit in hits.hits] == ["Tide handbook"]
    assert [document.text.strip() for document in documents.values()] == [MOON]
    assert [(call["query"], call["key"]) for call in calls()] == [(TIDES, "sesame")]


@pytest.mark.slow
def test_errors_crashes_and_hangs_are_failures_and_the_next_search_goes_on(library, monkeypatch, home, no_models):
    calls, outcomes = library("troubled", seconds=8), []

    def searches(run, *_):
        for text in ("refuse", "crash", "tides", "hang"):
            try:
                outcomes.append(len(run.sources.by_name["web"].search(Query(text=text)).hits))
            except drp.SourceError as error:
                outcomes.append(str(error).partition(";")[0])
        return drp.Result(run_id=run.id, question=TIDES)

    monkeypatch.setattr(running, "run_pipeline", searches)
    drp.research(TIDES)
    assert outcomes == [
        "mcp:library: its tool reported an error",
        "mcp:library: the connection to it failed",
        1,
        "mcp:library: it did not answer within 8 seconds",
    ]
    assert "the quota is spent" in (home / "logs" / "mcp-library.log").read_text()
    assert not any(is_alive(call["pid"]) for call in calls())


def test_a_server_that_is_down_blocks_the_run(library, dead_end, no_models):
    library("find", url=f"{dead_end}/mcp")
    result = drp.research(TIDES, depth_cap=1)
    assert result.verdict == "BLOCKED"
    assert any("mcp:library: the connection to it failed" in caveat for caveat in result.caveats)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"tool": "find"}, "either a command or a url"),
        ({"command": "python"}, "mcp_search.library.tool: Field required"),
        ({"tool": "find", "command": "no-such-program"}, "no-such-program, was not found"),
        ({"tool": "find", "url": A, "headers": {"Key": "${NO_SUCH_KEY}"}}, "NO_SUCH_KEY, which is not set"),
    ],
)
def test_a_bad_setting_is_explained_without_its_keys(library, table, message):
    save_settings({"mcp_search": {"library": table | {"env": {"KEY": "sesame"}}}})
    with pytest.raises(drp.UsageError, match=message) as raised:
        drp.research(TIDES)
    assert "sesame" not in str(raised.value)


def answer(*content, structured=None):
    blocks = [TextContent(text=each) if isinstance(each, str) else each for each in content]
    return CallToolResult(content=blocks, structured_content=structured)


RECORDS = [{"title": "One", "url": A, "snippet": MOON}, {"name": "Two", "link": B, "description": BULGES}]


@pytest.mark.parametrize(
    "result",
    [
        answer("Found some.", structured={"query": "why the tides rise and fall", "web": {"results": RECORDS}}),
        answer(json.dumps({"results": RECORDS})),
        answer(*map(json.dumps, RECORDS)),
        answer(structured={"result": json.dumps(RECORDS)}),
        answer(ResourceLink(uri=A, name="One", description=MOON), ResourceLink(uri=B, name="Two", description=BULGES)),
        answer(f"Results:\n\nTitle: One\nDescription: {MOON}\nURL: {A}\n\nTitle: Two\nDescription: {BULGES}\nURL: {B}"),
        answer(f"1. [One]({A}) - {MOON}\n2. **[Two]({B})**\n   {BULGES}"),
    ],
)
def test_the_usual_shapes_of_results(result):
    assert leads_in(result, "x") == [
        drp.Lead(url=A, title="One", snippet=MOON),
        drp.Lead(url=B, title="Two", snippet=BULGES),
    ]


@pytest.mark.parametrize(
    "result",
    [
        answer(MOON),
        answer(structured={"hits": [{"id": 7, "chunk_words": MOON}]}),
        answer(structured={"hits": [{"page_content": MOON, "metadata": {"source": "tides.pdf"}}]}),
        answer(EmbeddedResource(resource=TextResourceContents(uri="file:///tides.md", text=MOON))),
    ],
)
def test_text_without_a_page_is_known_by_its_server(result):
    [lead] = leads_in(result, "x")
    assert (lead.url.startswith("drp://x.mcp/"), lead.text) == (True, MOON)


def test_prose_is_kept_and_its_addresses_are_followed():
    text = f"{MOON} {BULGES} See {A}, or better:\n- [this]({B})."
    assert [(lead.text or lead.url) for lead in leads_in(answer(text), "x")] == [text, A, B]


@pytest.mark.parametrize("text", ["[]", '{"total": 0, "results": []}', "No results were found for your query.", ""])
def test_an_empty_answer_is_no_failure(text):
    assert leads_in(answer(text), "x") == []


@pytest.mark.parametrize(
    "text",
    [
        '{"error": "quota", "results": []}',
        "Error: the rate limit has been reached",
        '{"hits": [{"id": 7}]}',
        "Forbidden",
    ],
)
def test_an_answer_that_is_not_understood_is_a_failure(text):
    with pytest.raises(drp.SourceError):
        leads_in(answer(text), "x")


KEYS = st.sampled_from(["url", "text", "title", "result", "metadata", "date", "other"])
LEAVES = st.none() | st.integers() | st.text() | st.sampled_from([A, MOON, "http://[", "javascript:x", f"URL: {B}"])


@settings(max_examples=40)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12))
def test_any_answer_gives_pages_or_texts_or_fails_in_good_order(value):
    try:
        leads = leads_in(answer(json.dumps(value), structured=value), "x")
    except drp.SourceError:
        return
    assert all(lead.url.startswith("http") or (lead.url.startswith("drp://x.mcp/") and lead.text) for lead in leads)
