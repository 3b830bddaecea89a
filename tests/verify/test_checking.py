import pytest

import drp
from drp._verify.checking.facts import split_facts

SOURCE = """Harwick Water bought Tollgate Utilities on 5 March 2021 for $1,234,000. The deal was signed in Leeds.
The new reservoir holds 48.7 million litres and supplies 12,000 homes. It was designed by the firm Marsh Engineering.
Water bills fell after the takeover. Chlorine may cause the odd taste that some customers notice.
The regulator called the merger "a sensible step for the region".
It is not true that the reservoir leaks into the river.
The company does not meter gardens. Copper pipes last longer than plastic pipes."""


def check(claim, source=SOURCE):
    return drp.verify(claim, source).check


@pytest.mark.parametrize(
    "claim",
    [
        "Tollgate Utilities was acquired by Harwick Water in March 2021.",
        "Harwick Water paid about 1.2 million dollars for Tollgate Utilities.",
        "The reservoir holds 49 million litres.",
        "Twelve thousand homes are supplied by the new reservoir.",
        "Marsh Engineering designed the new reservoir.",
        "Customers paid less for water following the takeover.",
        "The odd taste might come from chlorine.",
        "The regulator described the merger as “a sensible step”.",
        "The reservoir does not leak into the river.",
        "Plastic pipes do not last as long as copper pipes.",
        "The deal was signed in Leeds, and water bills fell after the takeover.",
    ],
)
def test_a_faithful_rewording_is_supported(claim):
    judgement = drp.verify(claim, SOURCE)
    assert judgement.check == "supported"
    assert judgement.probability >= 0.5
    assert judgement.quote in SOURCE


@pytest.mark.parametrize(
    ("claim", "verdict", "reason"),
    [
        ("The new reservoir supplies 21,000 homes.", "contradicted", "12,000"),
        ("The new reservoir holds 48.7 million gallons.", "contradicted", "litres"),
        ("The new reservoir holds 12,000 million litres.", "contradicted", "48.7"),
        ("Harwick Water bought Tollgate Utilities on 5 April 2021.", "contradicted", "5 March 2021"),
        ("Harwick Water has 21 reservoirs.", "unsupported", "figure 21"),
        ("Siemens bought Tollgate Utilities in 2021.", "unsupported", "Siemens"),
        ("The deal was signed in Bristol.", "unsupported", "Bristol"),
        ('The regulator called the merger "a triumph for the region".', "unsupported", "quoted words"),
        ("Water bills did not fall after the takeover.", "contradicted", ""),
        ("The company does meter gardens.", "contradicted", "otherwise"),
        ("Water bills rose after the takeover.", "contradicted", "otherwise"),
        ("Tollgate Utilities bought Harwick Water on 5 March 2021.", "contradicted", "other way round"),
        ("Plastic pipes last longer than copper pipes.", "contradicted", "other way round"),
        ("Chlorine causes the odd taste that some customers notice.", "partial", "“may”"),
        ("Water bills fell only after the takeover.", "partial", "goes beyond"),
        ("The reservoir leaks into the river.", "contradicted", "otherwise"),
        ("Water bills fell after the takeover, and the staff went on strike.", "partial", "strike"),
        ("Otters have returned to the valley.", "unsupported", "does not say"),
    ],
)
def test_a_lie_is_stopped_with_a_reason(claim, verdict, reason):
    judgement = drp.verify(claim, SOURCE)
    assert (judgement.check, judgement.probability < 0.5) == (verdict, True)
    assert reason in judgement.reason
    assert judgement.quote in SOURCE


@pytest.mark.parametrize(
    "source",
    [
        "The minister denied that the dam is unsafe for the town.",
        "There is no evidence that the dam is unsafe for the town.",
        "The rumour that the dam is unsafe for the town is false.",
        "Nobody believes the dam is unsafe for the town.",
        "The dam is unsafe for the town?",
    ],
)
def test_words_lifted_from_a_sentence_that_does_not_assert_them(source):
    assert check("The dam is unsafe for the town.", source) != "supported"


def test_a_claim_may_need_two_sources():
    claim, both = (
        "The dam was built in 1931 and is owned by the county.",
        ["The dam was built in 1931.", "The county owns the dam."],
    )
    assert check(claim, both) == "supported"
    assert "supported" not in {check(claim, source) for source in both}


def test_the_evidence_is_found_deep_in_a_long_source():
    filler = " ".join(f"Week {n} brought routine work on the pumps and the filters." for n in range(300))
    judgement = drp.verify("Otters came back to the river.", f"{filler} Otters have returned to the river. {filler}")
    assert (judgement.check, judgement.quote) == ("supported", "Otters have returned to the river.")


def test_a_quote_is_the_sources_text_with_its_markup():
    assert (
        drp.verify("Bees like clover.", "Intro.\n\n**Bees** like [[Clover|clover]].").quote
        == "**Bees** like [[Clover|clover]]."
    )


@pytest.mark.parametrize(
    "claim", ["Der Damm wurde im Jahr 1950 gebaut.", "Man baute den Damm im Jahr 1931.", "The dam dates from 1931."]
)
def test_another_language_is_unchecked_unless_verbatim(claim):
    source = "Der Damm wurde im Jahr 1931 gebaut. Er ist nicht sehr hoch."
    assert (drp.verify(claim, source).check, drp.verify(claim, source).probability) == ("unchecked", None)
    assert check("Der Damm wurde im Jahr 1931 gebaut.", source) == "supported"


def test_without_the_model_only_verbatim_claims_pass_and_nothing_else_is_guessed(no_models):
    assert check("The deal was signed in Leeds.") == "supported"
    assert (
        check("Water bills fell after the takeover. Chlorine may cause the odd taste that some customers notice.")
        == "supported"
    )
    judgement = drp.verify("Leeds is where they signed the deal.", SOURCE)
    assert judgement.check == "unchecked"
    assert "nobody/not-in-the-cache" in judgement.reason


def test_a_checker_without_an_entailment_label_is_unchecked(monkeypatch):
    monkeypatch.setenv("DRP_CHECKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
    assert "no entailment label" in drp.verify("Leeds is where they signed the deal.", SOURCE).reason


@pytest.mark.parametrize(("claim", "source"), [("", SOURCE), ("Bees swarm.", ""), ("Bees swarm.", [])])
def test_nothing_to_check_is_unchecked(claim, source):
    assert check(claim, source) == "unchecked"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (
            "The dam was built in 1931 and is owned by the county.",
            ["The dam was built in 1931.", "The dam is owned by the county."],
        ),
        ("The dam holds water and silt.", ["The dam holds water and silt."]),
        ("She denied that it leaks and is unsafe.", ["She denied that it leaks and is unsafe."]),
    ],
)
def test_facts(claim, expected):
    assert split_facts(claim) == expected


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The deposit has been paid.", "# Move\n\n- [ ] Deposit paid\n- [x] Book the van"),
        ("The dish held about 106 cells.", "The dish held about 10⁶ cells."),
    ],
)
def test_a_tasks_box_and_an_exponent_are_part_of_what_a_source_says(claim, source):
    assert check(claim, source) != "supported"


TABLE = """| Plan | Storage | Support |
| --- | --- | --- |
| Basic | 50 GB | by e-mail |
| Family | 200 GB | by phone |
| Studio | 900 GB | on site |"""
STEPS = "To descale the kettle:\n\n1. Add vinegar.\n2. Boil it.\n3. Leave it overnight.\n4. Rinse it."


@pytest.mark.parametrize(
    ("source", "faithful", "subtle"),
    [
        (
            "Rents rose because few flats were built.",
            "Few flats were built, so rents rose.",
            "Few flats were built because rents rose.",
        ),
        ("Most cats dislike water.", "Cats usually dislike water.", "Cats dislike water."),
        (
            "The leak probably comes from the valve.",
            "The valve is the likely cause of the leak.",
            "The leak comes from the valve.",
        ),
        (
            "A bus pass is cheaper than single tickets only when you ride daily.",
            "For daily riders, a bus pass costs less than single tickets.",
            "A bus pass is cheaper than single tickets.",
        ),
        (
            "Yield is the harvest divided by the area.",
            "Yield is the harvest per unit of area.",
            "Yield is the area divided by the harvest.",
        ),
        ("Speed is $v = \\frac{D}{T}$.", "Speed is D divided by T.", "Speed is T divided by D."),
        (TABLE, "The Family plan has support by phone.", "The Family plan has support on site."),
        (TABLE, "Studio comes with 900 GB of storage.", "Basic comes with 200 GB of storage."),
        (STEPS, "Descaling the kettle takes four steps.", "Descaling the kettle takes six steps."),
        ("Of all homes, 30% have a garden.", "Three in ten homes have a garden.", "Six in ten homes have a garden."),
        (
            "In its basic form, Raft elects a leader first.",
            "Basic Raft elects a leader first.",
            "Raft no longer elects a leader.",
        ),
        (
            "The boiler shows F22 when the water pressure is too low.",
            "Error F22 appears on the boiler when the water pressure is too low.",
            "Error G22 appears on the boiler when the water pressure is too low.",
        ),
        ("The Audi A4 has five seats.", "Five people can sit in the Audi A4.", "The Volvo A4 has five seats."),
        ("Eggs contain B12.", "Vitamin B12 is found in eggs.", "Vitamin B6 is found in eggs."),
    ],
)
def test_a_subtle_error_is_told_from_a_faithful_rewording(source, faithful, subtle):
    assert check(faithful, source) == "supported"
    assert check(subtle, source) != "supported"
