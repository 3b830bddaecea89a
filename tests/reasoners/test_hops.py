import pytest
from support import events_of, locations

import drp
from drp._reasoners.extractive.planning import plan
from drp._records import Question, Survey

NOTES = {
    "The Salt Ledger.md": "The Salt Ledger is a novel of 1961. It was written by {}.",
    "Odile Varnay.md": "Odile Varnay grew up in Port Ebb, where she was born in 1920.",
    "Piet Amsel.md": "Piet Amsel was an author who was born in Norwick.",
    "Bread.md": "Bread goes stale as its starch crystallises.",
}


@pytest.mark.parametrize("author", ["Odile Varnay", "[[Odile Varnay|a recluse]]"])
def test_a_name_or_a_wikilink_leads_to_the_note_that_answers(make_vault, author):
    vault = make_vault({name: text.format(author) for name, text in NOTES.items()})
    result = drp.research("Where was the author of The Salt Ledger born?", vault=vault)
    assert {"The Salt Ledger.md", "Odile Varnay.md"} <= locations(result)
    assert "Bread.md" not in locations(result)
    assert any("Odile Varnay" in event.data["query"] for event in events_of(result.run_id, "search"))


@pytest.mark.parametrize(
    ("question", "unwanted"),
    [
        ("What are papers that measure soil carbon under cover crops?", "What are papers?"),
        ("What recent research has been done to analyse sleep in migrating birds?", "about analyse"),
        ("How long is the Varnholm Bridge?", "about long"),
        ("Why does the sea rise and fall with the tides?", "rises and fall "),
    ],
)
def test_a_plan_asks_about_the_subject_and_not_about_the_asking(question, unwanted):
    texts = [sub.text for sub in plan(Question(text=question), Survey()).sub_queries]
    assert texts[0] == question
    assert not any(unwanted in text for text in texts)
