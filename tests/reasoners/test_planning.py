import pytest
from hypothesis import given
from hypothesis import strategies as st

import drp
from drp._reasoners.extractive.clarifying import clarify
from drp._reasoners.extractive.planning import plan
from drp._records import Question, Survey


def planned(question, **fields):
    return [sub.text for sub in plan(Question(text=question, **fields), Survey()).sub_queries]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How do tides work, and what are their causes?", "What are the causes of tides?"),
        ("What caused the potato famine and could it happen again?", "Could the potato famine happen again?"),
        ("What is the difference between mitosis and meiosis?", "How does meiosis work?"),
        ("Rust vs Go for web servers", "How do Rust and Go compare for web servers?"),
        ("Why does ice float on water?", "What evidence is there that ice floats on water?"),
        ("Should cities ban cars?", "What speaks against the view that cities should ban cars?"),
        ("How do I prune an apple tree?", "What goes wrong when people try to prune an apple tree?"),
        ("What are the pros and cons of nuclear power?", "What are the benefits of nuclear power?"),
        ("Can you explain what is a black hole?", "How does a black hole work?"),
        ("Coffee raises blood pressure.", "Is it true that Coffee raises blood pressure?"),
        ("Where does the Danube meet the Black Sea?", "What is known about the Black Sea?"),
    ],
)
def test_sub_queries_fit_the_kind_of_question_and_stand_alone(question, expected):
    assert expected in planned(question)


def test_a_long_question_is_split_into_its_clauses_without_attributions():
    assert planned(
        "Which city, according to the Harbour Gazette, built a tidal barrier across its river mouth, "
        "banned diesel lorries from the old town, and hosts a yearly festival of wooden boats?"
    ) == [
        "Which city built a tidal barrier across its river mouth?",
        "Which city banned diesel lorries from the old town?",
        "Which city hosts a yearly festival of wooden boats?",
    ]


@pytest.mark.parametrize(
    ("question", "proposition"),
    [
        ("Does coffee raise blood pressure?", "coffee raises blood pressure"),
        ("Why does coffee raise blood pressure?", ""),
        ("Given the price of beans, which roaster is cheapest?", ""),
        ("Does the council's plan favour " + "the old harbour and " * 5 + "the new one?", ""),
    ],
)
def test_only_a_plain_yes_or_no_question_has_a_claim_to_take_sides_on(question, proposition):
    assert plan(Question(text=question), Survey()).proposition == proposition


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("swarming", "What is known about beehives with regard to swarming?"),
        ("its limits", "What are the limits of beehives?"),
        ("how they work", "How do beehives work?"),
        ("Who invented beehives?", "Who invented beehives?"),
    ],
)
def test_an_answer_takes_the_place_of_a_bare_topic(answer, expected):
    texts = planned("beehives", answers=[answer])
    assert texts[0] == expected
    assert "What is known about beehives?" not in texts


def test_a_vault_only_plan_takes_up_the_vaults_themes(make_vault):
    folder = make_vault(
        {
            "Queen pheromone.md": "Bees swarm when queen pheromone no longer reaches every bee in a crowded hive.",
            "Bees.md": "Bees swarm in May to found a new colony.",
        }
    )
    subs = drp.research("Why do bees swarm?", vault=folder).plan.sub_queries
    assert [sub.text for sub in subs if sub.origin == "vault"] == ["How does queen pheromone relate to bees?"]


@pytest.mark.parametrize("question", ["bees", "Tell me about machine learning", "What is trust?", "How does it work?"])
def test_vague_questions_get_at_most_three_questions(question):
    assert 1 <= len(clarify(question)) <= 3


@pytest.mark.parametrize("question", ["Why do bees swarm?", "What is a CRDT?", "Zinc lozenges shorten common colds."])
def test_detailed_questions_get_none(question):
    assert clarify(question) == []


WORDS = "how why what is do and or of the their it vs between limits bees Apis swarm , ? : . ( \\1 { 蜂 compare to I"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=25).map(lambda words: " ".join([*words, "wax"])))
def test_any_question_gets_three_to_seven_distinct_sub_queries(question):
    texts = planned(question)
    assert 3 <= len(set(texts)) == len(texts) <= 7
