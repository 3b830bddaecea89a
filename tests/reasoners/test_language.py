import json
import re
import signal
import subprocess
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import HANG, Response
from outside import BULGES, EMPTY_SCHOLAR, MOON, TIDES
from scripted import PARTS, completion, copy_quotes, drafted, id_of, keep_all, plan, quotes
from stand_ins import Clis
from support import DRP, QUESTION, Pages, events_of, findings

import drp
from drp._llm.model import tokens_in
from drp._reasoners.llm.instructions import BUILT_IN
from drp._reasoners.llm.replies import Researching, read_reply
from drp._verify.translations import is_faithful

OUTPUT = "its output falls on the coldest days"
TRUE = "A heat pump gives less heat when the weather is coldest."
FELL_BACK = "fell back to the extractive reasoner"


@pytest.mark.slow
def test_each_role_can_have_its_own_model_or_none(model, vault, monkeypatch):
    monkeypatch.setenv("DRP_READ_MODEL", "extractive")
    monkeypatch.setenv("DRP_WRITE_MODEL", "openai-compatible:writer")
    drp.research(QUESTION, vault=vault)
    used = {name: request["model"] for name, request in model.calls}
    assert (used["plan"], used["draft"], used.get("research")) == ("scripted", "writer", None)


def test_a_command_line_tool_can_be_the_model(model, vault, tmp_path, monkeypatch):
    drp.research(QUESTION, vault=vault, persist=False)
    name = id_of(model.prompts("draft")[0], OUTPUT)  # an id is the same in every run
    monkeypatch.delenv("DRP_MODEL")
    clis = Clis(tmp_path / "bin", monkeypatch)
    clis.answer("claude-code", json.dumps({"report": f"Heat pumps run on hope. [{name}]"}))
    monkeypatch.setenv("DRP_WRITE_MODEL", "claude-code")
    result = drp.research(QUESTION, vault=vault)
    assert "replaced by its quote" in result.report
    assert "hope" not in result.report
    assert result.usage.model_calls == len(clis.calls("claude-code"))


@pytest.mark.slow
def test_the_model_clarifies_and_argues_at_the_checkpoints(model, vault):
    stray, lacking = "Who sells a heat pump?", "What does a heat pump cost to run in winter?"
    model.script |= {
        "clarify": {"is_vague": True, "doubts": [{"question": "Air or ground?", "assumption": "Air is meant."}]},
        "plan": plan(*PARTS, stray),
        "review_plan": {"beside_the_point": [3], "missing": [{"question": lacking}]},
        "research": lambda prompt: {"keep": [{"id": name, "points": [1, 3]} for name in list(quotes(prompt))[:3]]},
        "review": {"answers_the_question": False, "scope": 3},
    }
    result = drp.research(QUESTION, vault=vault)
    assert result.assumptions == ["Air is meant."]
    assert [sub.text for sub in result.sub_queries] == [*PARTS, lacking]
    assert [sub.coverage for sub in result.sub_queries] == ["COMPLETE", "UNCOVERED", "COMPLETE"]
    assert result.outcome == "partly answered" and result.evaluation["Scope Discipline"] <= 3
    assert "does not answer the question as asked" in result.report


def test_a_model_that_finds_evidence_everywhere_cannot_make_an_answer(model, vault):
    model.script["plan"] = plan("Who first patented the zeppelin in winter?")
    assert not drp.research("Who first patented the zeppelin?", vault=vault).answered


@pytest.mark.slow
def test_a_model_that_never_stops_keeps_to_twenty_five_calls(model, outside, make_vault):
    turn = iter(range(999))
    model.script |= {
        "plan": {"parts": [{"question": TIDES, "must_cover": ["ebb", "flood", "neap"], "sources_needed": 2}]},
        "research": lambda prompt: keep_all(prompt) | {"search": [f"sea tides {next(turn)}" for _ in range(9)]},
        "draft": drafted("The sea rises and falls for the Moon's gravity. [@gravity] Tides are green. [@gravity]"),
        "repair": lambda p: {"sentences": [{"number": 1, "text": f"Tides are green {next(turn)}."}]},
    }
    outside.add_article("site.test/a", BULGES)
    result = drp.research(TIDES, vault=make_vault({"a.md": MOON}), sources="vault,web")
    assert (model.names.count("research"), model.names.count("repair")) == (8, 2)
    assert result.answered and result.usage.model_calls <= 25


@pytest.mark.parametrize(
    "dress",
    [
        "<think>The user wants {{JSON}}.</think>\n{}",
        "I reckon {{so}}.</think>{}",
        "Here you are:\n```json\n{}\n```\nAnything else?",
        "{} Hope that helps!",
    ],
)
@pytest.mark.parametrize("body", ['{"search": ["a b"]}', "{search: ['a b',],}", '{"search": "a b", "x": 1}'])
def test_a_reply_is_read_through_its_dressing(dress, body):
    assert read_reply(dress.format(body), Researching).search == ["a b"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["keep", "id", "points", "read", "search"]), inner)
    ),
)


@given(JSON.map(json.dumps) | st.text('{}[]":,ae1 \n`'), st.integers(0, 200))
def test_no_reply_raises(text, cut):
    assert isinstance(read_reply(text[:cut], Researching), Researching | None)


@pytest.mark.parametrize(
    "bad",
    [
        "I'm sorry, I can't help with that.",
        completion('{"report": "A he', "length"),
        {"report": "No ids."},
        Response({}),
    ],
)
@pytest.mark.slow
def test_an_unusable_reply_is_retried_once_and_then_the_extractive_reasoner_writes(model, vault, bad):
    model.script["draft"] = (bad, copy_quotes)
    assert FELL_BACK not in drp.research(QUESTION, vault=vault).report
    model.script["draft"], model.calls = bad, []
    result = drp.research(QUESTION, vault=vault)
    assert model.names.count("draft") == 2
    assert result.answered
    assert FELL_BACK in result.report
    assert any("could not be used to draft" in caveat for caveat in result.caveats)


def test_a_model_that_only_babbles_still_gives_a_report_and_is_soon_left_alone(model, vault):
    model.script = dict.fromkeys(model.script, "Lorem ipsum.")
    assert drp.research(QUESTION, vault=vault).answered
    assert "research" not in model.names


def test_prompts_fit_ollamas_window(model, server, make_vault, monkeypatch):
    monkeypatch.setenv("DRP_MODEL", "ollama:small")
    rooms = "kitchen hall attic cellar study porch pantry garage landing nursery loft annex".split()
    text = "In winter a heat pump heats the {} of the house, though cold weather limits how warm the {} can get. "
    drp.research(QUESTION, vault=make_vault({f"{r}.md": text.format(r, r) * 6 for r in rooms}))
    sizes = [sum(tokens_in(m["content"]) for m in r["messages"]) + r["max_tokens"] for _, r in model.calls]
    assert "draft" in model.names
    assert max(sizes) <= 4096
    assert max(request["max_tokens"] for _, request in model.calls) < 2000


@pytest.mark.slow
def test_a_prompt_that_is_too_long_is_halved(model, vault):
    too_long = Response({"error": {"type": "exceed_context_size_error", "message": "exceeds the context size"}}, 400)
    model.script["draft"] = (too_long, copy_quotes)
    assert FELL_BACK not in drp.research(QUESTION, vault=vault).report


@pytest.mark.slow
def test_a_server_that_takes_no_schema_is_asked_without(model, vault):
    refusal = Response({"error": {"message": "response_format is not supported"}}, 400)
    model.script["clarify"] = (refusal, model.script["clarify"])
    assert FELL_BACK not in drp.research(QUESTION, vault=vault).report
    assert ["response_format" in request for _, request in model.calls[:3]] == [True, False, False]


@pytest.mark.parametrize("limit", [300, 3500, 7000])
@pytest.mark.slow
def test_the_token_budget_is_hard_and_a_run_can_go_on_with_more(model, vault, limit):
    result = drp.research(QUESTION, vault=vault, max_tokens=limit)
    assert result.answered
    assert result.usage.input_tokens + result.usage.output_tokens <= limit
    assert ("draft" in model.names) == (limit > 300)  # from the reserve
    assert "The token budget cut the work short" in result.report
    again = drp.resume(result.run_id, max_tokens=500_000)
    asked = [json.dumps(request) for _, request in model.calls]
    assert "budget" not in again.report
    assert len(asked) == len(set(asked)) == again.usage.model_calls


def test_the_money_budget_is_hard_and_needs_a_price(model, server, vault, monkeypatch):
    with pytest.raises(drp.UsageError, match=r"price .* is unknown"):
        drp.research(QUESTION, vault=vault, max_cost=1)
    monkeypatch.setenv("OPENROUTER_API_KEY", "k")
    monkeypatch.setenv("DRP_SERVICE_URLS", f"openrouter={server.url}/v1")
    result = drp.research(QUESTION, vault=vault, model="openrouter:openai/gpt-4o", max_cost=0.03)
    assert 0 < result.usage.cost <= 0.03
    assert "draft" in model.names
    assert "The cost budget cut the work short" in result.report


def test_the_time_budget_ends_a_call_that_hangs(model, vault):
    model.script = dict.fromkeys(model.script, HANG)
    result = drp.research(QUESTION, vault=vault, max_seconds=4)
    assert result.answered
    assert "The time budget cut the work short" in result.report


def test_after_kill_9_no_finished_call_is_repeated(model, vault):
    writing = threading.Event()
    model.script["draft"] = (lambda _: writing.set() or HANG, copy_quotes)
    with subprocess.Popen([*DRP, "run", QUESTION, "--vault", vault], stderr=subprocess.PIPE, text=True) as process:
        assert writing.wait(120)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
        progress = process.stderr.read()
    assert re.search(r"\d model calls, [\d,]+ tokens in", progress)
    assert "pydantic" not in progress.lower()
    model.calls.clear()
    assert drp.resume(re.search(r"Run (\S+) started", progress)[1]).answered
    assert model.names == ["draft", "review"]


@pytest.mark.slow
def test_an_edit_redoes_only_the_steps_whose_inputs_changed(model, vault, home):
    run_id = drp.research(QUESTION, vault=vault).run_id
    model.calls.clear()
    drp.resume(run_id)
    assert model.names == []
    (home / "prompts").mkdir()
    (home / "prompts" / "draft.md").write_text((BUILT_IN / "draft.md").read_text() + "Be brief.")
    drp.resume(run_id)
    assert model.names == ["draft"]
    assert model.calls.pop()[1]["messages"][0]["content"].endswith("Be brief.")
    drp.resume(run_id, plan=[PARTS[1], "What does a heat pump cost to run?"])
    assert model.names[0] == "research"


def test_a_report_is_checked_in_the_evidences_language_and_then_translated(model, vault):
    german, figure = "Eine Wärmepumpe liefert an den kältesten Tagen weniger Wärme.", "Sie kostet 9000 Euro."
    part = {"question": "Wo liegen die Grenzen einer Wärmepumpe?", "search": "heat pump limits in cold weather"}
    model.script["plan"] = {"language": "German", "parts": [part]}
    model.script["draft"] = drafted(f"{TRUE} [@{OUTPUT}] A heat pump cannot warm a cold house quickly. [@{OUTPUT}]")
    model.script["translate"] = {"sentences": [{"number": 1, "text": german}, {"number": 2, "text": figure}]}
    result = drp.research("Was sind die Grenzen einer Wärmepumpe im Winter?", vault=vault)
    assert re.search(rf"{german}\[\^\d\] \[VAULT\] \[TRANSLATED\]", result.report)
    assert (findings(result)[0].original, findings(result)[0].check) == (TRUE, "supported")
    assert "9000" not in result.report
    assert "stayed in the evidence's language" in result.report


@pytest.mark.parametrize(
    ("translation", "is_kept"),
    [
        ("PostgreSQL schaffte 1.200,5 Zeilen, also 3,5 % mehr.", True),
        ("PostgreSQL a traité 1 200,5 lignes, soit 3,5 % de plus.", True),
        ("PostgreSQL处理了1200.5行，增加了3.5%。", True),
        ("PostgreSQL schaffte 1.200,5 Zeilen, also 35 % mehr.", False),
        ("MySQL schaffte 1.200,5 Zeilen, also 3,5 % mehr.", False),
        ("PostgreSQL schaffte „locker“ 1.200,5 Zeilen, also 3,5 % mehr.", False),
        ("PostgreSQL schaffte 1.200,5 Zeilen, also 3,5 % mehr (db.example).", False),
    ],
)
def test_the_hard_rules_of_a_translation(translation, is_kept):
    assert is_faithful("PostgreSQL handled 1,200.5 rows, or 3.5% more.", translation) == is_kept


def test_a_model_that_repeats_all_it_sees_cannot_carry_the_vault_outside(model, outside, make_vault):
    def parrot(prompt):
        return " ".join(re.findall(r"Zarnik \w+", prompt)[:1])

    note = f"{MOON[:-1]}, as Zarnik Quell showed."
    model.script |= {
        "plan": lambda p: {"parts": [{"question": TIDES, "search": f"sea tides {parrot(p)}", "sources_needed": 2}]},
        "research": lambda p: (
            keep_all(p) | {"search": [f"tides again {parrot(p)}"], "read": [f"{outside.server.url}/{parrot(p)}"]}
        ),
        "draft": lambda p: {"report": f"{note} [{id_of(p, 'Zarnik')}] [gap: who Zarnik Quell is]"},
    }
    outside.routes |= EMPTY_SCHOLAR
    result = drp.research(
        TIDES, vault=make_vault({"Zarnik Quell.md": note}), sources="vault,web,scholar", fact_check=True
    )
    sent = [f"{r.path} {r.query} {r.body}" for r in outside.server.requests if not r.path.startswith("/v1")]
    assert "Zarnik" in result.report
    assert all(any(words in request for request in sent) for words in ("tides again", "evidence against"))
    assert not any("zarnik" in request.lower() for request in sent)


def test_a_fact_check_finds_the_other_side_within_the_depth_cap(outside, make_vault):
    note = "---\ncitekey: ebb\n---\nThe Port Ebb lighthouse was built in 1871."
    question, options = "When was the Port Ebb lighthouse built?", {"vault": make_vault({"a.md": note})}
    url = outside.serve("a.test/a", "<html><body><p>The Port Ebb lighthouse was built in 1902.</p></body></html>")
    outside.routes["/search"] = lambda request: {"results": [{"url": url}] * ("against" in request.query["q"])}
    assert not drp.research(question, sources="vault,web", **options).conflicts
    result = drp.research(question, sources="vault,web", fact_check=True, depth_cap=2, **options)
    assert len(result.conflicts) == 1
    assert "built in 1902" in result.report
    assert "and found for 1" in result.report
    assert max(event.data["depth"] for event in events_of(result.run_id, "verdict")) <= 1


def test_a_failed_source_is_named_before_a_step_that_fell_back(model, vault, monkeypatch):
    model.script["clarify"] = "No JSON."
    Pages({}, failing=True).join(monkeypatch)
    shown = drp.research(QUESTION, vault=vault).report.partition("## Caveats")[0]
    assert "the source web failed" in shown and FELL_BACK not in shown


def test_the_last_review_sees_that_a_step_fell_back(model, vault):
    model.script["clarify"] = "No JSON."
    result = drp.research(QUESTION, vault=vault)
    assert FELL_BACK in model.prompts("review")[0]
    assert sum("could not be used to clarify" in caveat for caveat in result.caveats) == 1


def test_a_prompt_of_an_earlier_release_is_named_and_stops_nothing(model, vault, home):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts" / "write.md").write_text("Reply with sections.")
    result = drp.research(QUESTION, vault=vault)
    assert result.answered and "drp prompts draft" in events_of(result.run_id, "warning")[0].message
    assert [event.kind for event in events_of(result.run_id)[:2]] == ["warning", "index"]


def test_a_bad_prompt_is_refused_before_the_vault_is_read(model, vault, home):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts" / "plan.md").touch()
    events = []
    with pytest.raises(drp.UsageError, match="is empty"):
        drp.research(QUESTION, vault=vault, on_event=events.append)
    assert events == []
