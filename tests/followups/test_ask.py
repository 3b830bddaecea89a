import json

import pytest
from outside import BULGES, MOON, TIDES
from support import QUESTION, locations
from support import drp_here as command

import drp
from drp._api import followups
from drp._api.running import Callbacks

HIGHEST = "The highest tides in the world are in the Bay of Fundy in Canada."
POWER = "The first tidal power station was built on the river Rance in France."


def ask(run, question, **options):
    return followups.ask(run.run_id, question, options, Callbacks())


@pytest.mark.parametrize(
    ("question", "leans"),
    [
        ("How much does it cost to run?", True),
        ("And what are its benefits?", True),
        ("What about noise?", True),
        ("Give me an example", True),
        ("Why does sourdough rise slowly?", False),
        ("Is it true that gas boilers last longer?", False),
        ("Is a heat pump loud when it runs?", False),
    ],
)
def test_a_follow_up_is_kept_as_typed_and_searched_with_the_question_that_it_leans_on(
    vault, no_models, question, leans
):
    result = ask(drp.research(QUESTION, vault=vault, persist=False), question)
    first = result.plan.sub_queries[0]
    assert (first.text, QUESTION in first.wording) == (question, leans)
    assert f"\n# {question}\n" in result.report


def test_a_pronoun_is_answered_only_by_passages_on_the_earlier_subject(make_vault, no_models):
    notes = {
        "Raft.md": "Raft elects a leader by votes. Ongaro wrote Raft.",
        "Emma.md": "Who wrote it? Austen wrote it.",
    }
    first = drp.research("How does Raft elect a leader?", vault=make_vault(notes), sources="vault", persist=False)
    assert locations(ask(first, "who wrote it?")) == {"Raft.md"}


def test_what_is_stored_costs_no_request_and_only_what_is_new_is_searched(outside):
    sea = outside.add_article("sea.test/tides", f"{MOON}\n{HIGHEST}")
    outside.add_article("earth.test/bulges", BULGES)
    first = drp.research(TIDES, persist=False)
    outside.server.requests.clear()
    known = ask(first, "Where are the highest tides in the world?")
    assert HIGHEST in known.report and sea in locations(known) and not outside.asked("/")
    assert known.verdict == "CONVERGED" and first.run_id in known.report

    station = outside.add_article("power.test/rance", POWER)
    new = ask(known, "Where was the first tidal power station built?")
    assert locations(new) == {station}
    assert [request.path for request in outside.asked("/") if request.path in ("/tides", "/bulges", "/rance")] == [
        "/rance"
    ]


def test_stored_notes_stay_home_and_an_edited_one_is_read_as_it_is_now(make_vault, outside, no_models):
    vault = make_vault({"Sea.md": f"{MOON} The harbour of Quillhaven has tides of nine metres."})
    first = drp.research(TIDES, vault=vault, sources="vault", persist=False)
    make_vault({"Sea.md": f"{MOON} The harbour of Quillhaven has tides of eleven metres."})
    second = ask(first, "Which harbour has tides of many metres?", sources="vault,web")
    assert "eleven metres" in second.report and "nine" not in second.report
    assert outside.asked("/search") and "quillhaven" not in str([r.query for r in outside.asked("/")]).lower()


def test_the_command_keeps_the_earlier_runs_flags_and_needs_a_report(vault, no_models):
    drp.research(QUESTION, vault=vault, nexus="House", persist=False)
    result = json.loads(command("ask", "last", "What does it cost to run?", "--json").stdout)
    assert result["answered"] and 'nexus: ["House"]' in result["report"] and not result["path"]
    waiting = drp.research("pumps", vault=vault, caller="project-agent")
    done = command("ask", waiting.run_id, "Why?")
    assert done.returncode == 2 and "no report yet" in done.stderr
