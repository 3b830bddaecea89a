import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUESTION, Pages, drp, drp_here

from drp import research
from drp._api.verifying import verify_report
from drp._audit.statements import statements

TRUE, FALSE = "Propane boils at -42 °C", "Propane boils at -12 °C"


def audited(vault, markdown):
    path = vault.parent / "report.md"
    path.write_text(markdown)
    return verify_report(path, str(vault), lambda *_: None)


@pytest.mark.parametrize(
    ("cite", "references"),
    [
        ("{} ([notes](Refrigerant.md)).", ""),
        ("{} ([a](Sourdough.md), [b](Refrigerant.md#top)).", ""),
        ("{}. [Source](<Refrigerant.md>)", ""),
        ("{} ([[Refrigerant]]).", ""),
        ("{}. [[refrigerant#Heading|my note]]", ""),
        ("{}.[^a]", "[^a]: [[Refrigerant]]"),
        ("{}[^1].", "[^1]: My notes,\n    in Refrigerant.md"),
        ("{}.^[See [[Refrigerant]]]", ""),
        ("{} [2].", "## References\n\n1. [Bread](Sourdough.md)\n2. [Fluids](Refrigerant.md)"),
        ("{}.[1][2]", "Sources:\n[1] Sourdough.md\n[2] Refrigerant.md"),
        ("{} [1-2].", "[1]: Sourdough.md\n[2]: Refrigerant.md"),
        ("{} [[1]](Refrigerant.md).", ""),
        ("{}.<sup>[1](#ref-1)</sup>", "**References**\n\n- [1] [[Refrigerant]]"),
        ("{}【1†L3】.", "[1] [[Refrigerant]]"),
    ],
)
def test_every_style_of_citation(vault, cite, references):
    audit = audited(
        vault, f"# Title\n\n{cite.format(TRUE)} Nobody cites this one. {cite.format(FALSE)}\n\n{references}\n"
    )
    assert [(v.line, v.text, v.kind, v.check) for v in audit.statements] == [
        (3, f"{TRUE}.", "cited", "supported"),
        (3, "Nobody cites this one.", "uncited", "unchecked"),
        (3, f"{FALSE}.", "cited", "contradicted"),
    ]
    assert audit.statements[0].quote in (vault / audit.statements[0].source).read_text()


def test_a_link_within_a_sentence_keeps_its_words_and_list_items_stand_alone(vault):
    audit = audited(
        vault,
        "Facts:\n\n- [Propane](Refrigerant.md) boils at -42 °C.\n- A [[sourdough]] starter is fed with flour.",
    )
    assert [(v.text, v.check) for v in audit.statements] == [
        (f"{TRUE}.", "supported"),
        ("A sourdough starter is fed with flour.", "supported"),
    ]


def test_a_source_that_cannot_be_read_is_listed_and_refutes_nothing(vault, tmp_path_factory):
    outside = tmp_path_factory.mktemp("elsewhere") / "secret.md"
    outside.write_text(f"{TRUE}.")
    targets = ["https://gas.example/a", "Missing.md", str(outside), f"../../{outside.parent.name}/secret.md"]
    lines = [f"{TRUE} ([x]({target}))." for target in targets] + [f"{TRUE} [7].", f"{TRUE} ([[Sourdough]], [[Gone]])."]
    audit = audited(vault, "\n\n".join(lines))
    assert {verdict.check for verdict in audit.statements} == {"unchecked"}
    assert list(audit.unreadable_sources) == [*targets, "[7]", "Gone"]


def test_our_own_report_passes_until_it_is_tampered_with(vault):
    result = research(QUESTION, vault=vault)
    audit = verify_report(Path(result.path), None, lambda *_: None)
    assert (audit.supported_share, audit.unreadable_sources) == (1, {})
    assert {verdict.text for verdict in audit.statements} == {claim.text for claim in result.claims}
    lie = result.report.replace("that is colder than", "that is hotter than", 1)
    assert [v.check for v in audited(vault, lie).statements if "is hotter than the outdoor" in v.text] == [
        "contradicted"
    ]
    misquoted = result.report.replace("]: “", "]: “Experts agree: ", 1)
    assert any("footnote [^1]" in verdict.reason for verdict in audited(vault, misquoted).statements)


def test_a_page_that_a_run_stored_can_be_cited(vault, monkeypatch):
    Pages({"https://sea.example/": "The sea rises and falls with the tides because the Moon pulls on it."}).join(
        monkeypatch
    )
    research("Why does the sea rise and fall with the tides?", vault=vault, persist=False)
    [verdict] = audited(vault, "The Moon's pull makes the sea rise and fall (https://sea.example/#top).").statements
    assert (verdict.check, "stored" in verdict.source) == ("supported", True)


@pytest.mark.slow
def test_the_command_prints_a_summary_and_can_fail_a_build(vault):
    report = vault / "report.md"
    report.write_text(
        f"{TRUE} ([[Refrigerant]]). {FALSE} ([[Refrigerant]]).\r\n\r\nNobody cites this one. It is lost ([[Gone]]).",
        encoding="utf-16",
    )
    done = drp("verify", report)
    assert done.returncode == 0
    assert all(
        part in done.stdout for part in ("CONTRADICTED, line 1", "line 3: Nobody cites", "Gone: there is no such file")
    )
    assert done.stdout.endswith("4 statements: 1 supported, 1 contradicted, 1 unchecked, 1 uncited. 25% supported.\n")
    failed = drp("verify", report, "--json", "--min-supported", "0.3")
    assert (failed.returncode, json.loads(failed.stdout)["supported_share"]) == (1, 0.25)


def test_pairs(tmp_path):
    rows = [
        {"id": "a", "claim": f"{TRUE}.", "source": f"{TRUE}."},
        {"id": 7, "claim": f"{FALSE}.", "source": [f"{TRUE}."]},
    ]
    path = tmp_path / "pairs.jsonl"
    path.write_text("\n\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    printed = [json.loads(line) for line in drp("verify", "--pairs", path).stdout.splitlines()]
    assert [(row["id"], row["check"]) for row in printed] == [("a", "supported"), (7, "contradicted")]
    assert printed[1].keys() >= {"probability", "quote", "reason"}


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ('{"claim": "a", "source": "b"}\n{oops', ["--pairs", "FILE"], "Line 2"),
        ('{"id": 1, "claim": "a"}', ["--pairs", "FILE"], "no text as its source"),
        ("", ["FILE"], "holds no statements"),
        ("", ["nowhere.md"], "cannot be read"),
        ("", [], "Give either"),
        ("", ["FILE", "--min-supported", "90"], "from 0 to 1"),
    ],
)
def test_bad_input(tmp_path, content, arguments, message):
    (tmp_path / "file").write_text(content)
    done = drp_here("verify", *(tmp_path / "file" if argument == "FILE" else argument for argument in arguments))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


PIECES = [
    *"[]()^:.-1 \n#*",
    "[[",
    "]]",
    "](",
    "[^1]",
    "[2]",
    "http://a.example",
    "a.md",
    "Bees swarm often",
    "\n\n",
    "Sources\n",
]


@given(st.sampled_from(["", "---\ndrp_run: x\n---\n"]), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_statements_on_its_own_lines(frontmatter, body):
    markdown = frontmatter + body
    assert all(
        1 <= found.line <= markdown.count("\n") + 1 and found.text.isprintable() for found in statements(markdown)
    )
