"""Whole runs that reach beyond the vault."""

import json
import re
import textwrap
from urllib.parse import unquote

import pytest
from loopback import Response, page
from outside import BULGES, EMPTY_SCHOLAR, FILLER, MOON, TIDES
from stand_ins import openai_reply
from support import drp as command
from support import events_of, findings, locations

import drp
from drp._api import followups
from drp._api.running import Callbacks
from drp._errors import CancelledError

SECRET_NOTE = f"{MOON[:-1]}, as Zarnik Quell of Project Vellichor showed me."


def everything_sent(outside):
    return " ".join(f"{r.path} {r.query} {r.headers} {r.body}" for r in outside.server.requests).lower()


def test_a_run_needs_no_vault_and_its_report_can_be_verified(outside, tmp_path, monkeypatch):
    monkeypatch.delenv("DRP_SOURCES")
    outside.routes |= EMPTY_SCHOLAR
    urls = {outside.add_article("a.test/a", f"{MOON}\n{FILLER}"), outside.add_article("b.test/b", BULGES)}
    result = drp.research(TIDES)
    assert locations(result) == urls
    assert list(result.diagnostics) == ["web", "scholar"]
    assert {(claim.source_class, claim.check) for claim in findings(result)} == {("WEB", "supported")}
    assert result.sub_queries[0].coverage == "COMPLETE"
    assert "#:~:text=The%20sea%20rises" in result.report
    assert result.path.startswith(str(tmp_path))
    assert len(outside.asked("/a")) == 1
    assert command("verify", result.path, "--min-supported", "1").returncode == 0


@pytest.mark.parametrize("share", [False, True])
def test_nothing_of_the_vault_leaves_the_machine_unless_allowed(outside, make_vault, share):
    outside.set(sources="vault,web,scholar", search="searxng,wikipedia,wikidata", share_vault=share)
    outside.routes |= EMPTY_SCHOLAR
    result = drp.research(TIDES, vault=make_vault({"Vellichor tides.md": SECRET_NOTE}))
    assert "Zarnik" in result.report
    assert any("Zarnik" in event.data["query"] for event in events_of(result.run_id, "search"))  # in the vault
    assert any(word in everything_sent(outside) for word in ("zarnik", "quell", "vellichor")) == share
    logged = events_of(result.run_id, "request")
    assert len(logged) == len(outside.server.requests) == result.usage.requests
    assert {request.query["q"] for request in outside.asked("/search")} <= {event.data["query"] for event in logged}


THEMES = {
    "Zarnik pull": f"{MOON} See [[Ombrix tides]].",
    "Vellichor bulges": BULGES,
    "Quillon basins": "The sea rises and falls with the tides because water sloshes in each ocean basin.",
    "Fenwix springs": "The sea rises and falls most with the tides when the Sun lines up with the Moon.",
}


@pytest.mark.parametrize("fact_check", [False, True])
def test_themes_named_from_the_vault_reach_no_outside_request(outside, make_vault, monkeypatch, fact_check):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{outside.server.url}/openai")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    outside.set(sources="vault,web,scholar,api_ai", search="searxng,wikipedia", api_ai="openai:gpt-5", cache_days=0)
    outside.routes |= EMPTY_SCHOLAR | {"/openai/responses": openai_reply("Nobody knows.")}
    vault = make_vault({f"{title}.md": text for title, text in THEMES.items()})
    first = drp.research(TIDES, vault=vault, fact_check=fact_check, persist=False)
    themes = [sub.text for sub in first.plan.sub_queries if sub.kind == "theme"]
    assert len(THEMES.keys() & themes) >= 2
    assert len({request.query["q"] for request in outside.asked("/search")}) > 1  # follow-up rounds ran
    assert ("evidence against" in everything_sent(outside)) == fact_check
    assert outside.asked("/openai")
    assert "got no follow-up" not in first.report

    followups.ask(first.run_id, "And why are they higher in spring?", {"fact_check": fact_check}, Callbacks())
    followups.refresh(first.run_id, {}, Callbacks())
    drp.resume(first.run_id, plan=[TIDES, *themes[1:]])
    harder = [drp.SubQuery(text=text, sources_needed=3) for text in [TIDES, *themes]]
    drp.resume(first.run_id, plan=drp.Plan(sub_queries=harder))
    assert re.findall("zarnik|vellichor|quillon|fenwix|ombrix", everything_sent(outside)) == []


STEPS = "<p>To descale a kettle:</p><ol><li>Add <b>vinegar</b></li><li>Boil it<ul><li>lid open</li></ul></li></ol>"
TABLE = (
    "<p>Descale a kettle this often:</p><table><tr><th>Water</th><th>Every</th></tr>"
    "<tr><td>hard</td><td>month</td></tr><tr><td>soft</td><td>other year</td></tr></table>"
)
CODE = "<p>To descale a smart kettle, run:</p><pre><code>kettle descale --cycles 2\n  kettle rinse</code></pre>"


@pytest.mark.parametrize(
    ("markup", "excerpt", "ends"),
    [
        (STEPS, "1. Add vinegar\n2. Boil it\n   - lid open", ["To descale a kettle:", "lid open"]),
        (
            TABLE,
            "| Water | Every |\n| --- | --- |\n| hard | month |\n| soft | other year |",
            ["Descale a kettle this", "other year"],
        ),
        (CODE, "```\nkettle descale --cycles 2\n  kettle rinse\n```", ["To descale a smart", "kettle rinse"]),
    ],
)
def test_a_pages_structure_reaches_the_report_with_a_link_to_the_passage(outside, markup, excerpt, ends):
    url = outside.add_article("a.test/a", FILLER, title="Harbour life", extra=f"<h2>Kettles</h2>{markup}")
    report = drp.research("How do I descale a kettle?").report
    assert textwrap.indent(excerpt, "> ") in report
    # A browser finds each end only within one block or cell of the page.
    fragment = re.search(rf"{url}#:~:text=([^>]+)>", report)[1]
    assert [unquote(end) for end in fragment.split(",")] == ends


def test_names_in_outside_evidence_are_followed(outside):
    outside.add_article("a.test/a", f"{MOON[:-1]}, as Isaac Newton showed.")
    drp.research(TIDES)
    assert any("Isaac Newton" in request.query["q"] for request in outside.asked("/search"))


@pytest.mark.parametrize(
    ("frontmatter", "question", "is_asked"),
    [
        ("citekey: ebb2020", "When was the Port Ebb lighthouse built?", False),
        ("type: engram", "When was the Port Ebb lighthouse built?", True),
        ("type: engram", "When was the Port Ebb lighthouse built, according to my notes?", False),
        ("citekey: ebb2020", "When was the latest Port Ebb lighthouse built?", True),
    ],
)
def test_what_the_vault_answers_is_not_asked_outside(outside, make_vault, frontmatter, question, is_asked):
    vault = make_vault({"a.md": f"---\n{frontmatter}\n---\nThe latest Port Ebb lighthouse was built in 1871."})
    result = drp.research(question, vault=vault, sources="vault,web")
    asked = {e.data["sub_query"] for e in events_of(result.run_id, "search") if e.data["source"] == "web"}
    assert result.answered
    assert ("q1" in asked) == is_asked


def test_a_snippet_is_a_last_resort_and_is_labelled(outside):
    outside.add("a.test/a", page("Just a moment...", "Verifying you are human."), title="Tides", content=MOON)
    result = drp.research(TIDES)
    assert [(claim.text, claim.confidence) for claim in findings(result)] == [(MOON, "LOW")]
    assert "[WEB] [SNIPPET]" in result.report
    assert "1 page could not be read: 1 because it is a bot challenge" in result.report
    outside.set(cache_days=0)
    readable = outside.add_article("b.test/b", BULGES)
    assert locations(drp.research(TIDES)) == {readable}


def test_an_official_site_leads_a_content_farm(outside):
    outside.set(trust_domains="agency.test")
    outside.add_article(
        "farm.test/f", f"{MOON}\nLook no further! We use affiliate links.", title="7 Shocking Tide Facts"
    )
    outside.add_article("agency.test/a", BULGES)
    result = drp.research(TIDES)
    assert {claim.id: claim.text for claim in result.claims}[result.summary[0]] == BULGES


def test_healthy_sources_with_nothing_are_not_blocked(outside):
    result = drp.research(TIDES)
    assert (result.verdict, result.answered, result.diagnostics["web"].failed) == ("CONVERGED_WITH_GAPS", False, 0)


def test_with_the_network_down_the_vault_answers_and_with_no_source_it_exits_4(make_vault, monkeypatch):
    monkeypatch.delenv("DRP_SOURCES")  # every default service, behind the suite's dead proxy
    done = command("run", TIDES, "--vault", make_vault({"a.md": MOON}), "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["answered"]) == (0, True)
    assert all(f"The source {name} failed" in result["report"] for name in ("web", "scholar"))
    done = command("run", TIDES)
    assert done.returncode == 4
    assert "No source could be consulted (ddgs: " in done.stderr


def test_a_blocked_run_is_resumed_once_the_source_is_back(outside):
    outside.add_article("a.test/a", MOON)
    healthy, outside.routes["/search"] = outside.routes["/search"], Response(status=503)
    blocked = drp.research(TIDES)
    outside.routes["/search"] = healthy
    assert (blocked.verdict, drp.resume(blocked.run_id).answered) == ("BLOCKED", True)


def test_a_resumed_run_repeats_no_search_or_fetch(outside):
    outside.set(cache_days=0)
    outside.add_article("a.test/a", MOON)
    seen = []

    def stop_after_first_fetch(event):
        seen.append(event)
        if event.data.get("step") == "fetch":
            raise CancelledError

    with pytest.raises(CancelledError):
        drp.research(TIDES, subagent_cap=1, on_event=stop_after_first_fetch)
    assert drp.resume(seen[0].run_id).answered
    queries = [request.query["q"] for request in outside.asked("/search")]
    assert len(queries) == len(set(queries))
    assert len(outside.asked("/a")) == 1


def test_a_later_run_cites_a_saved_reports_pages_and_not_the_report(outside, make_vault):
    url, vault = outside.add_article("a.test/a", MOON), make_vault({"other.md": "Bread needs time."})
    drp.research(TIDES, vault=vault)
    again = drp.research(TIDES, vault=vault, sources="vault")
    assert [(source.source_class, source.location) for source in again.sources] == [("WEB", url)]


@pytest.mark.slow
def test_verify_follows_urls(outside, tmp_path):
    good, walled = outside.serve("a.test/a", page("Tides", MOON)), outside.serve("b.test/b", Response(status=403))
    good, walled = (url.replace(host, "127.0.0.1") for url, host in ((good, "a.test"), (walled, "b.test")))
    report = tmp_path / "theirs.md"
    report.write_text(
        f"{MOON[:-1]} ([a]({good})).\n\nThe tides rise 900 metres ([a]({good})).\n\n{BULGES[:-1]} ([b]({walled}))."
    )
    offline = json.loads(command("verify", report, "--json", "--offline").stdout)
    assert (offline["counts"]["unchecked"], outside.server.requests) == (3, [])
    audit = json.loads(command("verify", report, "--json").stdout)
    assert [statement["check"] for statement in audit["statements"]] == ["supported", "unsupported", "unchecked"]
    assert list(audit["unreadable_sources"].values()) == ["it answered 403 Forbidden"]
