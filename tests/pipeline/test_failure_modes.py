"""One test for each of the protocol's eleven failure modes."""

from support import QUESTION, Pages, alter_drafts, alter_runs, events_of, findings

import drp
from drp._pipeline.evidence import EVIDENCE_BUDGET
from drp._records import Query

TIDES = "Why does the sea rise and fall with the tides?"
MOON = "The sea rises and falls with the tides because the gravity of the Moon pulls on the water."


def with_first_claim(**changes):
    return lambda draft: draft.replace(claims=[draft.claims[0].replace(**changes), *draft.claims[1:]])


def test_confabulation(vault, monkeypatch):
    alter_drafts(monkeypatch, with_first_claim(text="Heat pumps were banned in Norway in 1987."))
    result = drp.research(QUESTION, vault=vault)
    assert "Norway in 1987" not in result.report
    assert "No statement needed correcting" not in result.report
    assert {claim.check for claim in findings(result)} == {"supported"}


def test_citation_hallucination(vault, monkeypatch):
    def invent(draft):
        first, second, *rest = draft.claims
        unread = first.replace(citations=[first.citations[0].replace(source="nowhere")])
        misquoted = second.replace(citations=[second.citations[0].replace(quote="Made up.", text="Made up.")])
        return draft.replace(claims=[unread, misquoted, *rest])

    alter_drafts(monkeypatch, invent)
    result = drp.research(QUESTION, vault=vault)
    assert not {"c1", "c2"} & {claim.id for claim in result.claims}
    assert "Made up" not in result.report
    assert {q.source for claim in result.claims for q in claim.citations} == {source.id for source in result.sources}


def test_topical_sprawl(vault, monkeypatch):
    assert "sourdough" not in drp.research(QUESTION, vault=vault, persist=False).report.lower()
    alter_drafts(
        monkeypatch, lambda draft: draft.replace(claims=[claim.replace(relevance=0.1) for claim in draft.claims])
    )
    result = drp.research(QUESTION, vault=vault)
    assert result.evaluation["Scope Discipline"] == 1
    assert "UNRESOLVED DEFICIENCY" in result.report


def test_seo_farm(vault, monkeypatch):
    Pages({f"https://farm{n}.example/tides": f"{MOON} Read on, friend {n}." for n in range(4)}).join(monkeypatch)
    result = drp.research(TIDES, vault=vault)
    assert [claim.gist for claim in findings(result)] == [MOON]
    assert findings(result)[0].confidence == "LOW"
    assert result.sub_queries[0].coverage == "PARTIAL"


def test_vault_blindness(make_vault, monkeypatch):
    web = Pages({}).join(monkeypatch)
    paper = "---\ncitekey: {}\n---\n{}"
    sun = "Tides make the sea rise and fall twice a day because the Earth turns under two bulges of water."
    result = drp.research(TIDES, vault=make_vault({"a.md": paper.format("a", MOON), "b.md": paper.format("b", sun)}))
    order = [event.data["source"] for event in events_of(result.run_id, "search")]
    assert order[: len(result.sub_queries)] == ["vault"] * len(result.sub_queries)
    assert result.sub_queries[0].coverage == "COMPLETE"
    assert not web.queries
    assert result.evaluation["Vault-First Adherence"] == 5


def test_endless_search(vault, monkeypatch):
    def never_out_of_ideas(run):
        run.extractive.follow_up = lambda sub, gap, leads: [Query(text=f"{sub.text} {gap.follow_ups}")]

    alter_runs(monkeypatch, never_out_of_ideas)
    result = drp.research(TIDES, vault=vault, depth_cap=10)
    assert [event.data["depth"] for event in events_of(result.run_id, "verdict")] == [0, 1]
    assert result.verdict == "CONVERGED_WITH_GAPS"


def test_premature_convergence(vault):
    result = drp.research("How does a heat pump heat a house, and who first patented the zeppelin?", vault=vault)
    uncovered = [sub for sub in result.sub_queries if sub.coverage == "UNCOVERED"]
    followed = {event.data["sub_query"] for event in events_of(result.run_id, "search") if event.layer == 4}
    assert result.answered
    assert result.verdict == "CONVERGED_WITH_GAPS"
    assert any("zeppelin" in sub.text for sub in uncovered)
    assert followed >= {sub.id for sub in uncovered}


def test_over_spawning(vault, monkeypatch):
    web = Pages({}, delay=0.2).join(monkeypatch)
    result = drp.research("Rust vs Go vs Zig for web servers", vault=vault, subagent_cap=2)
    assert web.most_busy == 2
    assert len(web.queries) == 2 * len(result.sub_queries) == 8  # one a gap in each of two rounds


def test_context_dilution(make_vault, monkeypatch):
    seen = []

    def watch(run):
        write = run.extractive.write
        run.extractive.write = lambda *arguments: seen.extend(arguments[2]) or write(*arguments)

    alter_runs(monkeypatch, watch)
    padding = "The harbour office is painted green every other summer. " * 30
    drp.research(TIDES, vault=make_vault({f"{n}.md": f"{MOON} {padding}" for n in range(30)}), max_words=500)
    assert {finding.text for finding in seen} == {MOON}
    assert sum(len(finding.text.split()) for finding in seen) <= EVIDENCE_BUDGET * 500


def test_source_bias_transfer(vault):
    for note in vault.glob("*.md"):
        note.write_text(
            note.read_text().replace("tags:", "source: https://pumps.example/a\ntags:").replace("2026-", "2011-")
        )
    caveats = " ".join(drp.research(QUESTION, vault=vault).caveats)
    assert "skewed" in caveats
    assert "pumps.example" in caveats
    assert "all from 2011" in caveats


def test_premature_accommodation(vault):
    result = drp.research("sourdough", vault=vault, yes=True)
    assert result.assumptions
    assert all(assumption in result.report for assumption in result.assumptions)
    assert len(events_of(result.run_id, "assumption")) == len(result.assumptions)
