"""Clarification, plan review and parking."""

import datetime

import pytest
from support import QUESTION, alter_runs, events_of

import drp
from drp._store import Store


def intake(result):
    with Store() as store:
        return store.get(result.run_id, "question")


def never(_):
    raise AssertionError("nobody should have been asked")


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("sourdough", {"caller": "tmf", "on_questions": never}),
        ("sourdough", {"caller": "project-agent", "yes": True}),
        ("sourdough", {"yes": True, "on_questions": never}),
        ("sourdough, just go", {"on_questions": never}),
        ("sourdough", {"on_questions": lambda _: "just go"}),
        ("sourdough", {}),
    ],
)
def test_a_vague_question_goes_on_with_assumptions(vault, question, options):
    result = drp.research(question, vault=vault, on_plan=never, **options)
    assert (result.status, intake(result)["status"], result.answered) == ("finished", "SKIPPED", True)
    assert result.assumptions


def test_a_detailed_question_is_neither_clarified_nor_reviewed(vault):
    result = drp.research(QUESTION, vault=vault, on_questions=never, on_plan=never)
    assert (intake(result)["clarity"], result.assumptions) == ("DETAILED", [])


def test_a_user_is_asked_and_sees_the_plan_again_after_an_edit(vault):
    shown = []

    def review(plan):
        shown.append([sub.text for sub in plan.sub_queries])
        return ["Why does sourdough rise slowly?", shown[0][0]] if len(shown) == 1 else True

    result = drp.research("sourdough", vault=vault, on_questions=lambda _: "its taste", on_plan=review)
    assert "its taste" in shown[0][0]
    assert shown[1] == [sub.text for sub in result.sub_queries] == ["Why does sourdough rise slowly?", shown[0][0]]
    assert (intake(result)["status"], result.assumptions) == ("COMPLETED", [])


def test_a_project_agent_is_parked_until_it_answers(vault):
    parked = drp.research("sourdough", vault=vault, caller="project-agent", on_questions=never)
    assert (parked.status, parked.waiting_for, intake(parked)["status"]) == ("waiting", "answers", "BLOCKED_ON_USER")
    assert drp.resume(parked.run_id).questions == parked.questions != []
    with pytest.raises(drp.UsageError, match="waiting for --answer"):
        drp.resume(parked.run_id, approve=True)
    result = drp.resume(parked.run_id, answers="how fast it rises", on_plan=never)
    assert result.answered
    assert "how fast it rises" in result.sub_queries[0].text


def test_a_review_with_nobody_to_ask_parks(vault):
    parked = drp.research(QUESTION, vault=vault, review_plan=True)
    assert parked.waiting_for == "plan_review"
    assert max(event.layer for event in events_of(parked.run_id)) == 2
    with pytest.raises(drp.UsageError, match="0 sub-queries"):
        drp.resume(parked.run_id, plan=[" "])
    assert drp.resume(parked.run_id, approve=True).plan == parked.plan


def test_a_plan_that_widens_or_misses_the_question_is_repaired(vault, monkeypatch):
    stray = drp.Plan(sub_queries=[drp.SubQuery(text="Who won the cricket?")])
    alter_runs(monkeypatch, lambda run: setattr(run.extractive, "plan", lambda *_: stray))
    result = drp.research(QUESTION, vault=vault)
    assert [sub.text for sub in result.sub_queries] == [QUESTION]
    assert [event.data["outcome"] for event in events_of(result.run_id, "checkpoint")] == [
        "repaired",
        "passed",
        "passed",
    ]


@pytest.mark.parametrize(
    ("question", "since", "until"),
    [
        ("What papers on heat pumps were published from 2019 to 2021?", 2019, 2021),
        ("How did heat pump prices change between 2008 and 2010?", 2008, None),
        ("How have heat pump prices changed since 2020?", 2020, None),
        ("What will heat pumps cost from 2090 to 2095?", None, None),
    ],
)
def test_a_time_window_is_read_from_the_question(vault, question, since, until):
    asked = intake(drp.research(question, vault=vault, review_plan=True))
    years = [asked[end] and datetime.date.fromisoformat(asked[end]).year for end in ("since", "until")]
    assert years == [since, until]
