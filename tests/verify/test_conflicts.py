import pytest
from support import findings

import drp

HEIGHT = "How high is the Harwick dam?"
TALL, TALLER = "The Harwick dam is 48 metres high at its centre.", "The Harwick dam is 61 metres high at its centre."


def research(make_vault, question, *notes):
    """Each note has other text of its own, so that none is a copy of another."""
    padding = [
        "Sheep graze on the hills all year round and keep the grass short.",
        "A café opens at weekends in summer for walkers and their dogs.",
        "Buses run from the market square twice every morning.",
    ]
    files = {f"note {'abc'[n]}.md": f"{note}\n\n{padding[n]}" for n, note in enumerate(notes)}
    return drp.research(question, vault=make_vault(files))


@pytest.mark.parametrize(
    ("question", "a", "b"),
    [
        (HEIGHT, TALL, TALLER),
        (HEIGHT, "The Harwick dam stands 48 metres high.", "Surveyors found that the Harwick dam is 61 m high."),
        (
            "When was the Harwick dam completed?",
            "The Harwick dam was completed in 1931.",
            "The Harwick dam was completed in 1936.",
        ),
        (
            "How does coffee affect blood pressure?",
            "Coffee raises blood pressure in adults.",
            "Coffee lowers blood pressure in adults.",
        ),
        (
            "Does coffee raise blood pressure?",
            "Drinking coffee raises blood pressure.",
            "A large trial found that coffee has no effect on blood pressure.",
        ),
    ],
)
def test_both_sides_of_a_disagreement_are_shown(make_vault, question, a, b):
    result = research(make_vault, question, a, b)
    [conflict] = result.conflicts
    assert {claim.gist for claim in result.claims if claim.id in conflict.claims} == {a, b}
    callout = result.report.partition("> **Sources disagree.**")[2].partition("\n\n")[0]
    assert "note a" in callout and "note b" in callout
    assert result.report.count(a) == result.report.count(b) == 1
    assert {claim.confidence for claim in findings(result)} == {"LOW"}


@pytest.mark.parametrize(
    ("question", "a", "b"),
    [
        (HEIGHT, TALL, "The Harwick dam is about 50 metres high at its centre."),
        (HEIGHT, TALL, "The Tollgate dam is 61 metres high at its centre."),
        (HEIGHT, TALL, "The Harwick dam is 300 metres long at its crest, which is high above the valley."),
        ("How many people live in Harwick?", "In 1990 Harwick had 4,000 people.", "In 2020 Harwick had 9,000 people."),
        (
            "How long do pets sleep each day?",
            "Cats are pets that sleep 15 hours each day.",
            "Dogs are pets that sleep 12 hours each day.",
        ),
        (
            "How much does coffee raise blood pressure?",
            "Coffee raises blood pressure by 3% in men.",
            "Coffee raises blood pressure by 5% in women.",
        ),
    ],
)
def test_another_year_subject_or_rounding_is_no_conflict(make_vault, question, a, b):
    result = research(make_vault, question, a, b)
    assert result.answered
    assert result.conflicts == []


@pytest.mark.parametrize(
    ("notes", "note"),
    [
        ([TALL, TALLER, "The centre of the Harwick dam is 61 metres high."], "2 independent sources say so, against 1"),
        (
            [f"---\ntype: engram\n---\n{TALL}", f"---\ntype: raw\n---\n{TALLER}"],
            "“note a” is better supported: its provenance",
        ),
        (
            [f"---\ndate: 2001-01-01\n---\n{TALL}", f"---\ndate: 2024-01-01\n---\n{TALLER}"],
            "“note b” is better supported: it is the more recent",
        ),
        ([TALL, TALLER], "Neither side"),
    ],
)
def test_the_note_says_which_side_is_better_supported(make_vault, notes, note):
    assert note in research(make_vault, HEIGHT, *notes).conflicts[0].note


def test_sources_that_all_say_no_are_no_conflict(make_vault):
    notes = [
        "Coffee raises blood pressure in adults.",
        "A large trial found that drinking coffee increases blood pressure.",
    ]
    assert research(make_vault, "Does coffee lower blood pressure?", *notes).conflicts == []


def test_differing_figures_are_found_without_any_model(make_vault, no_models):
    assert research(make_vault, HEIGHT, TALL, TALLER).conflicts


def test_confidence_is_high_for_independent_agreement_but_not_for_copies(make_vault):
    assert (
        findings(research(make_vault, HEIGHT, TALL, "The centre of the Harwick dam is 48 metres high."))[0].confidence
        == "HIGH"
    )
    copies = make_vault({"note a.md": TALL, "note b.md": TALL})
    assert findings(drp.research(HEIGHT, vault=copies))[0].confidence == "LOW"
