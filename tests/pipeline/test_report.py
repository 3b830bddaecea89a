import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import QUESTION, Pages, alter_drafts, alter_runs, events_of, findings, locations, pdf, with_sources

import drp
from drp._pipeline.saving import report_topic

MOON = "The sea rises and falls with the tides because the gravity of the Moon pulls on the water."
TIDES = "Why does the sea rise and fall with the tides?"


def test_a_report_has_every_part_and_every_quote_is_the_files_own(vault):
    result = drp.research(QUESTION, vault=vault, nexus="house")
    headings = re.findall(r"^#{1,2} (.+)", result.report, re.MULTILINE)
    assert (headings[:2], headings[-2:]) == ([QUESTION, "Executive Summary"], ["Caveats", "Bibliography"])
    shown, _, folded = result.report.partition("> [!info]- How this report was made")
    assert "8 notes searched · answered" in shown
    assert all(word in folded and word not in shown for word in (result.verdict, "Scope Discipline"))
    assert [event.layer for event in events_of(result.run_id, "layer")][-3:] == [6, 7, 8]
    assert len(result.evaluation) == 9
    assert "Only the vault was searched" in result.report
    files = {source.id: (vault / source.location).read_text() for source in result.sources}
    assert all(quote.quote in files[quote.source] for claim in result.claims for quote in claim.citations)
    assert set(re.findall(r"\[\^(\d+)\](?!:)", result.report)) == set(re.findall(r"\[\^(\d+)\]:", result.report))
    about = yaml.safe_load(Path(result.path).read_text().split("---")[1])
    assert (about["type"], about["nexus"], about["drp_run"]) == ("resource", ["house"], result.run_id)
    assert {"tags", "date created", "date modified"} <= about.keys()


def test_the_summary_opens_with_the_answer_and_no_finding_is_printed_twice(vault):
    result = drp.research(QUESTION, vault=vault)
    lead = next(claim for claim in result.claims if claim.id == result.summary[0])
    assert lead.text.startswith("A heat pump heats a house in winter by boiling")
    assert all(result.report.count(claim.excerpt[-1].runs[-1].text) == 1 for claim in findings(result))
    assert not re.search(r"\[\[|\*\*|%%|installer", " ".join(claim.text for claim in result.claims))


def test_with_no_language_model_every_statement_is_an_excerpt(vault):
    result = drp.research(QUESTION, vault=vault)
    assert all(claim.excerpt and claim.source_class == "VAULT" for claim in result.claims)
    assert "Cross-Query Synthesis" not in result.report


@pytest.mark.parametrize("cap", [50, 120])
def test_max_words_caps_the_findings_and_their_quotes(vault, cap):
    claims = findings(drp.research(QUESTION, vault=vault, max_words=cap))
    assert 0 < sum(len(claim.text.split()) for claim in claims) <= cap
    assert sum(len(quote.quote.split()) for claim in claims for quote in claim.citations) <= cap


@pytest.mark.parametrize("question", [TIDES, "Which Japanese company sold the most heat pumps in Brazil?"])
def test_a_question_the_vault_cannot_answer_gets_a_short_honest_report(vault, question):
    result = drp.research(question, vault=vault)
    assert (result.answered, result.verdict, result.claims, result.path) == (False, "CONVERGED_WITH_GAPS", [], None)
    assert "## Executive Summary\n\nThe sources consulted do not answer this question" in result.report
    assert "UNRESOLVED DEFICIENCY" in result.report
    assert "To recover, add sources" in result.report


def test_a_failing_source_is_not_an_absence_of_evidence(vault, monkeypatch):
    web = Pages({"https://sea.example/": MOON}, failing=True)
    alter_runs(monkeypatch, lambda run: with_sources(run, {"web": web}))
    blocked = drp.research(TIDES, vault=vault)
    assert blocked.verdict == "BLOCKED"
    assert blocked.diagnostics["web"].failed == blocked.diagnostics["web"].asked > 0
    assert "it answered 503" in blocked.report
    assert "no evidence" not in blocked.report
    web.failing = False
    assert drp.resume(blocked.run_id).answered


def test_without_models_the_run_goes_on_by_keyword_and_says_so(vault, no_models):
    result = drp.research(QUESTION, vault=vault)
    assert "Heat pump.md" in locations(result)
    assert any("by keyword alone" in caveat for caveat in result.caveats)
    assert not drp.research(TIDES, vault=vault).answered


def test_a_low_score_gets_a_repair(vault, monkeypatch):
    alter_drafts(monkeypatch, lambda draft: draft.replace(summary=[]))
    result = drp.research(QUESTION, vault=vault)
    assert "Actionability for Caller" in [event.data["criterion"] for event in events_of(result.run_id, "repair")]
    assert result.summary
    assert result.evaluation["Actionability for Caller"] >= 3


def test_citations_open_at_the_passage_and_name_the_original(make_vault):
    clipping = f"---\nsource: https://sea.example/tides\ncitekey: sea2020\n---\n## The cause\n\n{MOON}"
    page = "The sea rises and falls with the tides twice a day, because the Earth turns under two bulges of water."
    folder = make_vault(
        {"clips/Tides.md": clipping, "book.pdf": pdf([["A preface about nothing much."], [page]]), "bad.pdf": b""}
    )
    report = drp.research(TIDES, vault=folder).report
    assert "**[[clips/Tides#The cause|Tides › The cause]]**" in report
    assert "<https://sea.example/tides>, @sea2020" in report
    assert "[[book.pdf#page=2|book › p. 2]]" in report
    assert "1 file in the vault could not be read in full (bad.pdf)" in report


def test_a_saved_report_overwrites_nothing_and_is_never_its_own_evidence(vault):
    first, second = (drp.research(QUESTION, vault=vault) for _ in range(2))
    assert Path(second.path).name == Path(first.path).name.replace(".md", " 2.md")
    assert Path(first.path).read_text() == first.report
    assert locations(second) == locations(first)
    assert Path(first.path).name == "Reference — How does a heat pump heat a house in winter.md"
    assert not list(vault.glob(".drp*"))


def test_a_saved_reports_outside_sources_are_cited_under_their_own_class(vault, monkeypatch):
    with monkeypatch.context() as patch:
        Pages({"https://sea.example/": MOON}).join(patch)
        assert drp.research(TIDES, vault=vault).path
    later = drp.research(TIDES, vault=vault)
    assert [(source.source_class, source.location) for source in later.sources] == [("WEB", "https://sea.example/")]
    assert "https://sea.example/#:~:text=The%20sea%20rises%20and," in later.report


def test_a_read_only_vault_leaves_the_report_in_the_store(vault):
    vault.chmod(0o555)
    result = drp.research(QUESTION, vault=vault)
    vault.chmod(0o755)
    assert (result.answered, result.path, list(vault.glob("Reference*"))) == (True, None, [])
    assert "read-only" in events_of(result.run_id, "warning")[0].message


def test_a_bare_topic_gets_a_title(vault):
    assert Path(drp.research("sourdough", vault=vault).path).name == "Reference — Sourdough.md"


def test_a_setting_picks_the_report_folder(vault, monkeypatch):
    monkeypatch.setenv("DRP_REPORT_FOLDER", "Reports/New")
    assert Path(drp.research(QUESTION, vault=vault).path).parent == vault / "Reports" / "New"


@given(
    st.text(min_size=1) | st.lists(st.sampled_from("how do I why the A/B x:y bees ? and what".split())).map(" ".join)
)
def test_any_question_makes_a_safe_topic_of_at_most_twelve_words(question):
    topic = report_topic(question)
    assert 1 <= len(topic.split()) <= 12
    assert len(topic.encode()) < 200
    assert not re.search(r'[<>:"/\\|?*#^\[\]\0-\x1f]', topic)


def test_the_same_words_with_another_figure_are_a_conflict_not_a_repeat(make_vault):
    notes = {
        "Varroa mite.md": "The varroa mite is a parasite of the brood nest. In summer a varroa mite lives for 30 days.",
        "Club.md": "---\nauthor: Club\n---\nIn summer a varroa mite lives for 90 days.",
    }
    result = drp.research("what is a varroa mite?", vault=make_vault(notes))
    assert locations(result) == set(notes)
    assert len(result.conflicts) == 1


def test_a_report_with_a_gap_is_not_scored_as_fully_actionable(vault, monkeypatch):
    assert drp.research("What is a refrigerant?", vault=vault).evaluation["Actionability for Caller"] == 5
    alter_drafts(monkeypatch, lambda draft: draft.replace(claims=[c.replace(relevance=0.6) for c in draft.claims]))
    result = drp.research("What is a refrigerant?", vault=vault)
    assert (result.outcome, result.evaluation["Actionability for Caller"]) == ("partly answered", 3)
