import pytest
from support import QUESTION, alter_drafts, findings

import drp
from drp._records import Claim

OUTPUT = (
    "The main drawback of a heat pump is that its output falls on the coldest days, "
    "exactly when the house needs the most heat."
)


def reworded(vault, monkeypatch, **changes):
    """A run in which the reasoner changes the claim that quotes OUTPUT."""
    alter_drafts(monkeypatch, lambda d: d.but(claims=[c.but(**changes) if c.text == OUTPUT else c for c in d.claims]))
    result = drp.research(QUESTION, vault=vault)
    return result, next(claim for claim in findings(result) if claim.citations[0].text == OUTPUT)


def test_a_faithful_rewording_survives(vault, monkeypatch):
    result, claim = reworded(vault, monkeypatch, text="A heat pump gives less heat when the weather is coldest.")
    assert (claim.check, claim.text in result.report) == ("supported", True)
    assert claim.text != OUTPUT


@pytest.mark.parametrize(
    "lie", ["A heat pump's output rises on the coldest days.", "A heat pump's output falls by 90% on the coldest days."]
)
def test_a_statement_that_fails_is_replaced_by_its_quote_and_logged(vault, monkeypatch, lie):
    result, claim = reworded(vault, monkeypatch, text=lie, check="supported")
    assert (claim.text, claim.check) == (OUTPUT, "supported")
    assert lie not in result.report
    assert "replaced by its quote" in result.report.partition("## Corrections Log")[2]


def test_what_the_checker_could_not_check_is_marked(vault, monkeypatch):
    monkeypatch.setenv("DRP_CHECKER", "nobody/not-in-the-cache")
    result, claim = reworded(vault, monkeypatch, text="A heat pump gives less heat when the weather is coldest.")
    assert (claim.check, claim.confidence) == ("unchecked", "LOW")
    assert result.report.count("[VAULT] [UNCHECKED]") == result.report.count(claim.text) > 0
    assert any("unchecked" in caveat for caveat in result.caveats)


def test_evidence_that_all_fails_is_not_reported_as_no_evidence(vault, monkeypatch):
    alter_drafts(monkeypatch, lambda d: d.but(claims=[claim.but(citations=[]) for claim in d.claims]))
    result = drp.research(QUESTION, vault=vault)
    assert (result.answered, result.verdict, result.claims) == (False, "CONVERGED_WITH_GAPS", [])
    assert "evidence was found, but none" in result.report
    assert "A statement in section 2 was dropped" in result.report


def test_a_label_that_is_not_the_sources_is_removed(vault, monkeypatch):
    result, _ = reworded(vault, monkeypatch, context="Proved by NASA")
    assert "NASA" not in result.report


@pytest.mark.parametrize(
    ("text", "basis", "kept"),
    [
        ("Cold weather matters to every section.", ["c1"], True),
        ("So 87 of them fail each winter.", ["c1"], False),
        ("Siemens makes the best ones.", ["c1"], False),
        ("So the ones made by Siemens are best.", ["c1"], False),
        ("Cold weather matters to every section.", [], False),
        ("Cold weather matters to every section.", ["c99"], False),
    ],
)
def test_an_inference_brings_no_number_or_name_of_its_own(vault, monkeypatch, text, basis, kept):
    inference = Claim(id="i", sub_query=None, text=text, source_class="INFERRED", basis=basis, reasoning="it follows")
    alter_drafts(monkeypatch, lambda d: d.but(claims=[*d.findings, inference], synthesis=["i"]))
    report = drp.research(QUESTION, vault=vault).report
    assert (text in report) == kept
    assert ("dropped" in report) != kept
