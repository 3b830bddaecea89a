import pytest
from support import QUESTION, alter_drafts, findings

import drp
from drp._documents import read_markdown
from drp._documents.passages import excerpt_of, text_of
from drp._records import Claim, Draft, Source, TextRun
from drp._verify.checking import Checker
from drp._verify.gate import Gate

OUTPUT = (
    "The main drawback of a heat pump is that its output falls on the coldest days, "
    "exactly when the house needs the most heat."
)


def reworded(vault, monkeypatch, **changes):
    """A run in which the reasoner cites OUTPUT alone, and changes what it says of it."""

    def changed(claim):
        if OUTPUT not in claim.text:
            return claim
        quote = claim.citations[0]
        start = quote.start + quote.quote.index(OUTPUT)
        cited = quote.replace(quote=OUTPUT, start=start, end=start + len(OUTPUT))
        return claim.replace(**{"text": OUTPUT, "excerpt": [], "citations": [cited]} | changes)

    alter_drafts(monkeypatch, lambda draft: draft.replace(claims=list(map(changed, draft.claims))))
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
    assert "replaced by its quote" in result.report.partition("Corrections Log")[2]


def test_what_the_checker_could_not_check_is_marked(vault, monkeypatch):
    monkeypatch.setenv("DRP_CHECKER", "nobody/not-in-the-cache")
    result, claim = reworded(vault, monkeypatch, text="A heat pump gives less heat when the weather is coldest.")
    assert (claim.check, claim.confidence) == ("unchecked", "LOW")
    assert result.report.count("[VAULT] [UNCHECKED]") == result.report.count(claim.text) > 0
    assert any("unchecked" in caveat for caveat in result.caveats)


def test_evidence_that_all_fails_is_not_reported_as_no_evidence(vault, monkeypatch):
    alter_drafts(monkeypatch, lambda d: d.replace(claims=[claim.replace(citations=[]) for claim in d.claims]))
    result = drp.research(QUESTION, vault=vault)
    assert (result.answered, result.verdict, result.claims) == (False, "CONVERGED_WITH_GAPS", [])
    assert "evidence was found, but none" in result.report
    assert "was dropped: it cites nothing that this run read" in result.report


def test_a_label_that_is_not_the_sources_is_removed(vault, monkeypatch):
    result, _ = reworded(vault, monkeypatch, context="Proved by NASA")
    assert "NASA" not in result.report


NOTE = read_markdown("""Bees like clover.

Never do these things to a hive:

1. Open it in the rain.
2. Feed it `honey` from a shop.

| Month | Frames |
| --- | --- |
| May | 10 |
""")
CITED = NOTE.sentences[2:]
STEP, FEED, HEADER, ROW = BLOCKS = excerpt_of(NOTE, CITED, [CITED[0].start])
FORGED_STEP = STEP.replace(runs=[TextRun(text="Open it every 3 hours.")])


def admitted(models, **changes):
    """Return what the gate makes of an excerpt of NOTE with these changes."""
    source = Source(id="s", source_class="VAULT", location="Hive.md", title="Hive", digest="")
    claim = Claim(
        id="c",
        sub_query="q",
        text=text_of(BLOCKS),
        excerpt=BLOCKS,
        context=NOTE.sentences[1].text,
        source_class="VAULT",
        citations=[NOTE.quote("s", CITED)],
    )
    gate = Gate(Checker(models), {"s": source}, lambda _: NOTE, "")
    return gate.admit(Draft(claims=[claim.replace(**changes)])).claims


def test_an_excerpt_that_is_as_stored_passes_whole(models):
    (claim,) = admitted(models)
    assert (claim.check, claim.excerpt, claim.context) == ("supported", BLOCKS, "Never do these things to a hive:")


@pytest.mark.parametrize(
    "changes",
    [
        {"excerpt": [FORGED_STEP, FEED, HEADER, ROW]},
        {"excerpt": [FORGED_STEP, FEED, HEADER, ROW], "text": text_of([FORGED_STEP, FEED, HEADER, ROW])},
        {"excerpt": [*BLOCKS, FORGED_STEP]},
        {"excerpt": [STEP, HEADER, ROW]},
        {"excerpt": [FEED, STEP, HEADER, ROW]},
        {"excerpt": [STEP.replace(marker="3."), FEED, HEADER, ROW]},
        {"excerpt": [STEP, FEED, HEADER.replace(cells=HEADER.cells[::-1]), ROW]},
        {"text": "Open it every 3 hours."},
        {"subject": "A hive of 3 queens"},
        {"source_class": "WEB"},
    ],
)
def test_an_excerpt_that_differs_from_its_source_is_refused(models, changes):
    for claim in admitted(models, **changes):
        assert claim.text in (text_of(claim.excerpt), text_of(BLOCKS)) and claim.source_class == "VAULT"
        assert "3" not in claim.in_full


@pytest.mark.parametrize("lead_in", ["Always do these things to a hive:", "do these things to a hive:"])
def test_an_excerpt_loses_a_lead_in_that_is_not_its_sources(models, lead_in):
    assert [claim.context for claim in admitted(models, context=lead_in)] == [""]


@pytest.mark.parametrize(
    ("text", "is_cited", "kept"),
    [
        ("So a heat pump suits a house in winter.", True, True),
        ("So 87 of them fail each winter.", True, False),
        ("Siemens makes the best ones.", True, False),
        ("So the ones made by Siemens are best.", True, False),
        ("So a heat pump poisons wells and ruins gardens.", True, False),
        ("So a heat pump suits a house in winter.", False, False),
    ],
)
def test_an_inference_brings_nothing_of_its_own(vault, monkeypatch, text, is_cited, kept):
    def with_inference(draft):
        inference = Claim(id="i", sub_query=None, text=text, source_class="INFERRED", reasoning="it moves heat")
        inference = inference.replace(citations=draft.findings[0].citations if is_cited else [])
        return draft.replace(claims=[*draft.findings, inference], synthesis=["i"])

    alter_drafts(monkeypatch, with_inference)
    report = drp.research(QUESTION, vault=vault).report
    assert (text in report) == kept
    assert ("dropped" in report) != kept
