import pytest
from hypothesis import given
from hypothesis import strategies as st

import drp
from drp._pipeline.intake import parse_question
from drp._reasoners.extractive.planning import clarify, plan
from drp._records import Question, Survey


def planned(question, **fields):
    return plan(parse_question(Question(text=question, **fields)), Survey(), None)


def texts(question):
    return [sub.text for sub in planned(question).sub_queries]


@pytest.mark.parametrize(
    "question",
    [
        "Why does ice float on water?",
        "salt and pepper storage",
        "compost smells??",
        "Coffee raises blood pressure.",
        "Which city built a tidal barrier across its river mouth, banned diesel lorries from the old town, "
        "and hosts a yearly festival of wooden boats?",
    ],
)
def test_a_narrow_question_is_planned_as_typed(question):
    assert texts(question) == [question]


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("How do tides work, and what causes them?", ["How do tides work", "what causes them?"]),
        ("Who built it? When did the mill close?", ["Who built it?", "When did the mill close?"]),
        ("What is the difference between mitosis and meiosis?", ["mitosis", "meiosis"]),
        ("bill of lading vs sea waybill, pros and cons", ["bill of lading", "sea waybill"]),
        ("Compare oak, ash and larch", ["oak", "ash", "larch"]),
        ("should I use tabs or spaces?", ["tabs", "spaces"]),
    ],
)
def test_its_parts_or_the_things_that_it_compares_follow_it(question, rest):
    assert texts(question) == [question, *rest]


@pytest.mark.parametrize(
    ("question", "proposition"),
    [
        ("Does coffee raise blood pressure?", "Does coffee raise blood pressure?"),
        ("Is it true that coffee raises blood pressure?", "coffee raises blood pressure"),
        ("Why does coffee raise blood pressure?", ""),
        ("Given the price of beans, which roaster is cheapest?", ""),
    ],
)
def test_only_a_plain_yes_or_no_question_has_a_claim_to_take_sides_on(question, proposition):
    assert planned(question).proposition == proposition


def test_an_open_question_gets_themes_in_the_words_of_the_notes(make_vault):
    notes = {
        "Queen pheromone": "Bees swarm when queen pheromone no longer reaches every bee.",
        "Crowding": "Bees swarm when the brood nest is crowded and the queen has no room to lay.",
        "Nectar flow": "A strong nectar flow in May makes bees swarm.",
        "Bread": "Bread goes stale as its starch crystallises.",
    }
    result = drp.research("Why do bees swarm?", vault=make_vault({f"{n}.md": text for n, text in notes.items()}))
    themes = [sub for sub in result.plan.sub_queries if sub.kind == "theme"]
    assert {sub.text for sub in themes} == notes.keys() - {"Bread"}
    assert all(sub.origin == "vault" and sub.source_hints == ["vault"] for sub in themes)


@pytest.mark.parametrize("question", ["bees", "What is it?"])
def test_a_question_with_hardly_a_subject_gets_at_most_three_questions(question):
    assert 1 <= len(clarify(question)) <= 3


@pytest.mark.parametrize("question", ["Why do bees swarm?", "What is a CRDT?", "restic prune slow"])
def test_others_get_none(question):
    assert clarify(question) == []


WORDS = "how why what is do and or of the their it vs between limits bees Apis swarm , ? : . ( \\1 { 蜂 compare to I"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=25).map(lambda words: " ".join([*words, "wax"])))
def test_a_plan_holds_no_word_but_the_questions(question):
    first, *rest = texts(question)
    assert first == question and len(rest) < 7
    assert all(set(text.split()) <= set(question.split()) for text in rest)
