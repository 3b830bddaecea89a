"""Whole runs on untidy notes, asked in other words than the notes use."""

import pytest
from support import locations

import drp


def ask(vault, question):
    return drp.research(question, vault=vault, persist=False, yes=True)


def opening(result):
    return "\n".join(claim.text for claim in result.claims if claim.id in result.summary)


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("how can a heat pump get warmth out of freezing air?", "4. expansion valve drops the pressure"),
        ("heating shows error F22, what should I do?", "3. close them when the gauge reads 1.5 bar"),
        ("are we spending less on heating than with the old boiler?", "ASHP, 25/26 | 2,550 kWh | 22p avg | £561"),
        ("how do I check the disks in the NAS?", "zpool status -x\nsudo smartctl -A /dev/sda"),
        ("compost bad odour fix", "fork in torn cardboard"),
    ],
)
def test_the_answer_comes_first_and_in_its_own_form(example_vault, question, shown):
    assert shown in opening(ask(example_vault, question))


def test_a_typo_is_read_as_the_notes_spell_it_and_the_report_says_so(example_vault):
    result = ask(example_vault, "why is my sourdogh bread heavy and sticky inside")
    assert "Kitchen/Sourdough.md" in locations(result)
    assert "In the vault, “sourdogh” was read as “sourdough”." in result.caveats


def test_a_rare_verb_is_not_taken_for_a_name_that_no_note_holds(example_vault):
    assert "front 55 psi" in ask(example_vault, "how hard should I inflate my bicycle tires?").report


def test_a_comparison_shows_each_side_and_says_which_is_missing(example_vault):
    both = ask(example_vault, "borg vs restic, pros and cons")
    assert all(point in both.report for point in ("hungry for RAM on prune", "no native Windows"))
    one = ask(example_vault, "restic vs Duplicati for backups")
    assert one.outcome == "partly answered"
    assert "No source covers “Duplicati”." in one.caveats


def test_a_part_without_an_answer_makes_it_partly_answered_and_lowers_the_scores(example_vault):
    result = ask(example_vault, "What does F22 on the display mean, and who won the cup?")
    assert (result.outcome, result.verdict) == ("partly answered", "CONVERGED_WITH_GAPS")
    assert "No source covers “who won the cup?”." in result.caveats
    assert result.evaluation["Coverage Completeness"] < 3


@pytest.mark.parametrize(
    ("question", "term", "nearest"),
    [
        ("heating shows error F75, what should I do?", "F75", "House/Heating settings.md"),
        ("how do I restore a backup with Kopia?", "Kopia", "Tech/restic restore.md"),
    ],
)
def test_a_look_alike_is_no_answer(example_vault, question, term, nearest):
    result = ask(example_vault, question)
    assert (result.outcome, result.claims) == ("not answered", [])
    assert f"“{term}”" in result.report.partition("None of them mentions")[2].partition("\n")[0]
    assert nearest in [source.location for source in result.nearest]


def test_of_two_codes_that_look_alike_only_the_one_asked_for_is_quoted(make_vault):
    notes = {"a.md": "Error E-4012 means that the door is open.", "b.md": "Error E-4021 means that the pump is stuck."}
    assert locations(ask(make_vault(notes), "what does E-4021 mean?")) == {"b.md"}


NOTES = {
    "The Salt Ledger.md": "The Salt Ledger is a novel of 1961. It was written by {}.",
    "Odile Varnay.md": "Odile Varnay grew up in Port Ebb, where she was born in 1920.",
    "Piet Amsel.md": "Piet Amsel was an author who was born in Norwick.",
    "Bread.md": "Bread goes stale as its starch crystallises.",
}


@pytest.mark.parametrize("author", ["Odile Varnay", "[[Odile Varnay|a recluse]]"])
def test_a_name_or_a_wikilink_leads_to_the_note_that_answers(make_vault, author):
    vault = make_vault({name: text.format(author) for name, text in NOTES.items()})
    result = ask(vault, "Where was the author of The Salt Ledger born?")
    assert {"The Salt Ledger.md", "Odile Varnay.md"} <= locations(result)
    assert "Bread.md" not in locations(result)
    assert len(result.sub_queries) == 1


@pytest.mark.parametrize(
    "question",
    [
        "How do I descale the Brewmaster without voiding its warranty?",
        "Why descale the Brewmaster with citric acid so regularly?",
        "citric acid vs vinegar to descale the Brewmaster",
    ],
)
def test_an_explanation_does_not_quote_a_note_that_only_shares_a_name(make_vault, question):
    notes = {
        "Brewmaster.md": "Descale the Brewmaster monthly with citric acid, or scale blocks it. Tip from Odile Varnay.",
        "Choir.md": "Odile Varnay sings alto on Thursdays.",
    }
    assert locations(ask(make_vault(notes), question)) == {"Brewmaster.md"}
