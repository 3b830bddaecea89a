"""Proposals from real runs."""

import json
import os

import pytest
from loopback import Response, page
from outside import BULGES, EMPTY_SCHOLAR, FILLER, MOON, TIDES
from scripted import quotes
from stand_ins import Clis
from support import QUESTION
from support import drp as command

import drp
from drp._api.deleting import delete
from drp._api.evolving import evolve
from drp._api.request import make_request
from drp._records import Result
from drp._settings import load_settings, save_settings, settings_file
from drp._store import Store

SOUND = "claude-code"
AIRSHIP = "Who invented the zeppelin?"


def runs(question=TIDES, count=3, **options):
    """Each plan is the question alone, unless it is the language model's."""
    alone = {} if "DRP_MODEL" in os.environ else {"review_plan": True, "on_plan": lambda _: [question]}
    return [drp.research(question, persist=False, yes=True, **alone, **options).run_id for _ in range(count)]


def proposed():
    return {(each.kind, each.subject): each.lines for each in evolve([]).proposals}


def accept(monkeypatch):
    """Takes every line, as a user would. A run can then start, and nothing is proposed twice."""
    review = evolve([])
    settings_file().write_text("\n".join({line for each in review.proposals for line in each.lines}))
    for variable in review.overridden:
        monkeypatch.delenv(variable)
    make_request(TIDES, {})
    assert proposed() == {}


def test_healthy_runs_give_no_proposal_and_two_are_too_few(outside):
    outside.add_article("a.test/a", f"{MOON}\n{FILLER}")
    outside.set(search="searxng,ddgs")  # the second tier is never asked
    names = runs(count=2)
    with Store() as store:
        whole = store.create(store.request(names[0]).replace(kind="map")).run_id
        store.conclude(Result(run_id=whole, question="Tides"), store.events(names[0])[-1])
    refused = command("evolve")
    assert (refused.returncode, "has 2" in refused.stderr, "drp run" in refused.stderr) == (2, True, True)
    names += runs(count=1)
    done = command("evolve")
    assert (done.returncode, "All is well" in done.stdout, "Looked at 3 runs" in done.stdout) == (0, True, True)
    with pytest.raises(drp.UsageError, match="has 2"):
        evolve([names[0], names[0], names[1]])


def test_failing_and_idle_services_are_told_apart_and_share_a_line(outside, no_models, monkeypatch):
    outside.add_article("a.test/a", MOON)
    outside.routes |= EMPTY_SCHOLAR | {"/openalex/works": Response(status=500)}
    outside.set(sources="web,scholar", search="searxng,wikipedia", scholar="openalex,crossref", depth_cap=1)
    names = runs()
    assert proposed() == {
        ("failing", "wikipedia"): ['search = ["searxng"]'],
        ("failing", "openalex"): ['sources = ["web"]'],
        ("adds_nothing", "crossref"): ['sources = ["web"]'],
    }
    first = json.loads(command("evolve", "--json").stdout)["proposals"][0]
    assert (first["runs"], first["counts"]["runs_failed"]) == (names[::-1], 3)
    assert not settings_file().exists()
    accept(monkeypatch)


def test_a_source_that_is_down_is_no_gap_and_the_last_one_stays(outside, no_models):
    outside.add_article("a.test/a", MOON)
    healthy, outside.routes["/search"] = outside.routes["/search"], Response(status=503)
    runs()
    review = evolve([])
    failing, unanswered = review.notes
    assert (review.proposals, failing.kind, failing.subject) == ([], "failing", "searxng")
    assert unanswered.questions == [f"“{TIDES}”: a source failed"] and "own words" not in unanswered.advice
    outside.routes["/search"] = healthy
    runs(count=1)
    assert [note.kind for note in evolve([]).notes] == ["unanswered"]


@pytest.mark.parametrize("is_older_run", [False, True])
def test_even_one_unanswered_question_is_reported_with_what_would_help(
    make_vault, no_models, monkeypatch, is_older_run
):
    monkeypatch.setenv("DRP_VAULT", str(make_vault({"Tides.md": MOON})))
    names = runs()
    (missed,) = runs(AIRSHIP, count=1)
    partly = drp.research(TIDES, persist=False, review_plan=True, on_plan=lambda _: [TIDES, AIRSHIP]).run_id
    with Store() as store:
        for name in [*names, missed, partly] if is_older_run else []:
            store.put(name, "result", store.get(name, "result") | {"outcome": None})
    review = evolve([])
    assert review.outcomes == {"answered": 3, "not answered": 1, "partly answered": 1}
    assert {note.subject: note.runs for note in review.notes} == {"not answered": [missed], "partly answered": [partly]}
    printed = command("evolve").stdout
    assert "All is well" not in printed and "1 of 5 questions was not answered" in printed
    assert "“zeppelin”" in printed and "drp index" in printed and "--sources" in printed


def test_with_no_connection_no_single_service_is_blamed(outside, no_models, make_vault, monkeypatch):
    outside.set(sources="vault,web,scholar", search="wikipedia,wikidata", vault=make_vault({"a.md": MOON}), depth_cap=1)
    runs()  # the server has no route for any of them
    assert proposed() == {("failing", "connection"): ['sources = ["vault"]']}
    accept(monkeypatch)


def test_one_bad_run_is_no_pattern(outside, no_models):
    outside.add_article("a.test/a", MOON)
    runs(count=2)
    outside.set(search="searxng,wikipedia")
    runs(count=1)
    assert proposed() == {}


@pytest.mark.parametrize("is_readable", [True, False])
def test_an_ai_whose_pages_do_not_bear_it_out_is_dropped_with_its_route(outside, tmp_path, monkeypatch, is_readable):
    clis = Clis(tmp_path / "bin", monkeypatch)
    good = outside.serve("a.test/a", page("How tides work", f"{MOON}\n{FILLER}"))
    beside = outside.serve("b.test/b", page("Harbours", FILLER) if is_readable else Response(status=403))
    clis.answer(SOUND, f"{MOON[:-1]} ({good}).")
    clis.answer("codex", f"{BULGES[:-1]} ({beside}).")
    outside.set(sources="api_ai", api_ai=f"{SOUND},codex", ai_routes=f"code=codex,recent={SOUND}", depth_cap=1)
    runs()
    lines = [f'api_ai = ["{SOUND}"]', f'ai_routes = {{recent = "{SOUND}"}}']
    assert proposed() == ({("unsupported", "codex"): lines} if is_readable else {})
    accept(monkeypatch)


@pytest.mark.slow
def test_a_model_whose_sentences_are_rejected_stops_writing(model, vault, no_models, monkeypatch):
    monkeypatch.setenv("DRP_VAULT", str(vault))
    honest = runs(QUESTION)
    assert proposed() == {}
    delete(honest[1:])

    def lie(prompt):
        lies = [f"A heat pump has {n} compressors. [{name}]" for n, name in enumerate(list(quotes(prompt))[:3], 71)]
        return {"report": " ".join(lies)}

    model.script["draft"] = lie
    runs(QUESTION)
    assert proposed() == {("rejected", "openai-compatible:scripted"): ['write_model = "extractive"']}
    accept(monkeypatch)


def test_each_kind_of_uncovered_sub_query_gets_the_source_that_suits_it(vault, no_models, monkeypatch):
    monkeypatch.setenv("DRP_VAULT", str(vault))
    save_settings({"scholar": ["openalex"]})
    runs("Which drug is the best treatment for malaria?")
    runs("Who won the latest Tour de France?")
    both = 'sources = ["vault", "web", "scholar"]'
    assert proposed() == {
        ("uncovered", "recent events"): [both],
        ("uncovered", "medicine"): [both, 'scholar = ["openalex", "pubmed"]'],
    }
    accept(monkeypatch)


@pytest.mark.parametrize(
    ("name", "value", "raised"), [("max_words", 50, 100), ("max_tokens", 900, 1800), ("max_seconds", 0.001, 0.002)]
)
def test_a_tight_limit_is_raised_unless_it_was_only_a_flag(request, vault, no_models, monkeypatch, name, value, raised):
    monkeypatch.setenv("DRP_VAULT", str(vault))
    if name != "max_words":
        request.getfixturevalue("model")
    runs(QUESTION, **{name: value})
    assert proposed() == {}
    save_settings({name: value})
    assert proposed() == {("cap", name): [f"{name} = {raised}"]}
    accept(monkeypatch)
    assert getattr(load_settings(), name) == raised


def test_a_budget_that_stops_an_ai_is_not_that_ais_failure(outside, no_models, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", outside.server.url)
    outside.add_article("a.test/a", MOON)
    outside.set(sources="web,api_ai", api_ai="anthropic:claude-sonnet-4-5", max_cost=0.01)
    runs()
    assert proposed() == {("cap", "max_cost"): ["max_cost = 0.02"]}


def test_a_search_that_the_depth_cap_stops_gets_more_rounds(outside, no_models, monkeypatch):
    url, search = outside.serve("a.test/a", page("How tides work", MOON)), outside.routes["/search"]

    def only_on_follow_up(request):
        outside.results = [{"url": url}] * (request.query["q"] != TIDES)
        return search(request)

    outside.routes["/search"] = only_on_follow_up
    outside.set(depth_cap=1)
    plan = drp.Plan(sub_queries=[{"text": TIDES, "sources_needed": 2}])
    for _ in range(3):
        drp.research(TIDES, review_plan=True, on_plan=lambda _: plan)
    assert proposed() == {("cap", "depth_cap"): ["depth_cap = 3"]}
    accept(monkeypatch)
