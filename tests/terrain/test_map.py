import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from loopback import Response
from support import drp_here as command

import drp
from drp._api import running
from drp._api.bundles import verify_bundle
from drp._api.exporting import export
from drp._api.request import map_request
from drp._api.verifying import verify_report
from drp._errors import CancelledError
from drp._runs import Store

NOTES = {
    "Beekeeping.md": """Beekeeping is the craft of keeping colonies of honey bees in hives.
Beekeeping depends on a healthy [[brood nest]], and on **swarm control** in spring.

The two main types of beekeeping are frame beekeeping, which favours inspection, whereas skep keepers leave bees alone.
The main drawback of beekeeping is the [[varroa mite]], a problem that harms the brood nest.
A benefit of beekeeping is better [[pollination]] of fruit trees.""",
    "Brood nest.md": "The brood nest is the part of a hive in which the queen lays her eggs.",
    "Varroa mite.md": "The varroa mite is a parasite that breeds in the brood nest. "
    "In beekeeping, a varroa mite lives for 30 days.",
    "Mite log.md": "---\nauthor: Club\n---\nIn beekeeping, a varroa mite lives for 90 days.",
}
PARTS = "Scope and Boundary, Main Concepts, Rival Schools, What to Learn First, Neighbouring Fields, Closed Gaps"
PARTS += ", Open Questions, Next Step, Diagram, Reports, Caveats, Bibliography"


def make_map(topic, on_event=None, **options):
    return running.begin(map_request(topic, options), running.Callbacks(on_event))


def requests_of(result):
    with Store() as store:
        return [store.request(each.run_id) for each in result.terrain.inquiries]


def test_a_map_is_saved_with_its_parts_its_reports_and_only_checked_statements(make_vault):
    vault = make_vault(NOTES)
    result = make_map("beekeeping", vault=vault, nexus="Roof")
    terrain, text = result.terrain, (vault / "Terrain Map — Beekeeping.md").read_text()
    assert text == result.report and text.startswith('---\ntype: terrain_map\nnexus: ["Roof"]')
    assert re.findall("^## (.*)", text, re.MULTILINE) == PARTS.split(", ") and "```mermaid\nflowchart" in text
    assert terrain.converged and terrain.loops in (2, 3) and {r.caller for r in requests_of(result)} == {"tmf"}
    standings = {concept.name: concept.standing for concept in terrain.concepts}
    assert (standings["brood nest"], standings["varroa mite"]) == ("known", "contested")
    assert list(standings).index("brood nest") < list(standings).index("varroa mite")
    assert "What are the controversies around beekeeping?" in result.open_questions
    links = re.findall(r"\[\[(Reference — .*?)\]\]", text)
    assert links and all((vault / f"{link}.md").is_file() for link in links)
    assert all(claim.check == "supported" and claim.text in text for claim in result.claims)
    assert verify_report(Path(result.path), str(vault), lambda *_: None, offline=True).supported_share == 1
    with Store() as store:
        assert b"Rival Schools" in export(store, result.run_id, "html").content
        (bundle := vault.parent / "map.zip").write_bytes(export(store, result.run_id, "bundle").content)
    assert verify_bundle(bundle, lambda *_: None).passed and str(vault).encode() not in ZipFile(bundle).read(
        "result.json"
    )


def test_a_topic_without_evidence_needs_redefining(make_vault, no_models, either_store):
    done = command("map", "zinc/lead: smelting", "--vault", make_vault(NOTES), "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0 and not result["terrain"]["converged"] and result["terrain"]["loops"] <= 3
    assert "The Topic Needs Redefining" in result["report"] and "know it by another name" in result["report"]


def test_failing_sources_say_nothing_about_the_topic(outside, no_models):
    outside.routes["/search"] = Response("Down", 500)
    result = make_map("beekeeping")
    assert result.verdict == "BLOCKED" and "Redefin" not in result.report and "web failed" in result.report
    assert result.terrain.loops == 1


def test_a_question_that_arose_from_the_notes_stays_home(make_vault, outside, no_models):
    result = make_map("beekeeping", vault=make_vault(NOTES), sources="vault,web", persist=False, depth_cap=1)
    assert ["vault"] in [request.sources for request in requests_of(result)] and outside.asked("/search")
    assert not re.search("varroa|brood|swarm|skep", str([request.query for request in outside.asked("/")]))


def test_a_model_names_only_what_the_evidence_has_and_a_resumed_map_pays_nothing_twice(make_vault, model, no_models):
    later = {"concepts": ["varroa mite", "quantum honey", "bees are robots"], "questions": ["What is the varroa mite?"]}
    model.script["chart"] = lambda prompt: later if "<quote>" in prompt else {"questions": ["What is beekeeping?"]}
    model.script["plan"] = lambda prompt: {"parts": [{"question": re.search("Question: (.*)", prompt)[1]}]}
    started = []

    def stop_in_the_second_loop(event):
        started.append(event.run_id)
        if event.message.startswith("Loop 2"):
            raise CancelledError

    with pytest.raises(CancelledError):
        make_map("beekeeping", stop_in_the_second_loop, vault=make_vault(NOTES), persist=False)
    result = drp.resume(started[0])
    assert [concept.name for concept in result.terrain.concepts] == ["varroa mite"] and "quantum" not in result.report
    assert [each.loop for each in result.terrain.inquiries] == [1, 2]
    assert result.usage.model_calls == len(model.calls) == len({json.dumps(call) for call in model.calls})


def test_one_budget_covers_the_whole_map(make_vault, model, no_models):
    model.script["chart"] = {"questions": [f"What does beekeeping need in month {name}?" for name in "ABCD"]}
    result = make_map("beekeeping", vault=make_vault(NOTES), persist=False, max_tokens=9000)
    assert 0 < result.usage.input_tokens + result.usage.output_tokens <= 9000 and "Redefin" not in result.report


@pytest.mark.parametrize(("topic", "flags", "words"), [("?", [], "few words"), ("bees", ["--review-plan"], "no plan")])
def test_bad_input_is_explained(topic, flags, words):
    done = command("map", topic, *flags)
    assert done.returncode == 2 and words in done.stderr
