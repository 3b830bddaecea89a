import json
from pathlib import Path

import pytest
from excerpted import NOTES, store_excerpts
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response
from outside import FILLER, MOON, TIDES
from support import QUESTION, drp, drp_here

from drp import research
from drp._api.verifying import verify_report
from drp._documents import read_document
from drp._features.audit.auditing import read_report
from drp._store import Store
from drp._verify.checking import CitedText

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
        vault, f"# Title\n\n{cite.format(TRUE)} {cite.format(FALSE)} Nobody cites this one.\n\n{references}\n"
    )
    assert [(v.line, v.text, v.kind, v.check) for v in audit.statements] == [
        (3, f"{TRUE}.", "cited", "supported"),
        (3, f"{FALSE}.", "cited", "contradicted"),
        (3, "Nobody cites this one.", "uncited", "unchecked"),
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


@pytest.mark.parametrize("question", ["borg vs restic, pros and cons", "how do I get back a folder that I deleted?"])
def test_a_fresh_report_passes(example_vault, question):
    result = research(question, vault=example_vault)
    audit = verify_report(Path(result.path), str(example_vault), lambda *_: None)
    assert (audit.supported_share, audit.unreadable_sources) == (1, {})
    assert {verdict.source for verdict in audit.statements} == {source.location for source in result.sources}


@pytest.fixture
def doubts(make_vault, no_models):
    """Audits the report of excerpts with one change, and returns the verdicts on what is not supported."""
    vault = make_vault(NOTES)
    with Store() as store:
        report = store.get(store_excerpts(store), "result")["report"]

    def after(old, new):
        assert old in report
        return [v for v in audited(vault, report.replace(old, new, 1)).statements if v.check != "supported"]

    assert not after("", "")
    return after


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("30 days", "31 days", "Snapshots are kept for 31 days."),
        ("is not backup", "is backup", "Sync is backup."),
        ("mount ~/mnt", "mount /mnt", "Mount the snapshot with restic mount /mnt."),
        ("/home/jo", "/ home/jo", "cp -a ~/mnt/tax / home/jo\n  sync"),
        ("| nowhere", "| trash", "Where deleted: terminal; Goes to: trash"),
        ("Repo password", "Any password", "Any password"),
        ("\\leq", "\\geq", "\\alpha \\geq \\beta"),
        ("n^2", "n^3", "The size grows as n³, or rather"),
        ("bucket holds", "bucket lacks", "What the bucket lacks:"),
        ("keeps 6", "keeps 12", "The NAS keeps 12 monthly snapshots."),
        ("**[[Keep]]**", "**[[Prune]]**", "The NAS keeps 12 monthly snapshots."),
        ("old mail", "~~old mail~~", "~~old mail~~"),
    ],
)
def test_a_change_in_an_excerpt_is_caught(doubts, old, new, text):
    assert [(verdict.text, verdict.check) for verdict in doubts(old, new)] == [(text, "unsupported")]


def test_items_that_changed_places_are_caught(doubts):
    [verdict] = doubts("- the tax folder\n> - old mail", "- old mail\n> - the tax folder")
    assert (verdict.check, verdict.reason) == ("partial", "The source has this in another order.")


def test_a_sentence_slipped_in_is_never_dropped(doubts):
    with Store() as store:
        report = store.get(store.runs()[0].run_id, "result")["report"]
    body = report.partition("\n# ")[2].partition("> [!info]-")[0]
    # A heading, a caveat, an entry and a conflict's note are drp's own words, which no source could bear out.
    own = ("#", "- ", "> [!WARNING]", "> **Sources disagree")
    for line in filter(None, body.split("\n")[1:]):
        changes = [f"{line}\n\nPigs fly.\n", f"{line}\n\n> Pigs fly.\n", f"{line}\n\n[1] Pigs fly.\n"]
        changes += [] if line.startswith(own) else [f"{line} Pigs fly."]
        for changed in changes:
            assert any("Pigs fly" in v.text for v in doubts(f"\n{line}\n", f"\n{changed}\n")), changed
    assert [verdict.text for verdict in doubts(report, f"{report}\nPigs fly.\n")] == ["Pigs fly."]


def test_a_models_statements_are_checked_one_by_one_with_their_footnotes(vault, model):
    result = research(QUESTION, vault=vault)
    audit = verify_report(Path(result.path), None, lambda *_: None)
    assert (audit.supported_share, audit.unreadable_sources) == (1, {})
    assert {claim.text for claim in result.claims if not claim.excerpt} <= {v.text for v in audit.statements}
    misquoted = result.report.replace("]: “", "]: “Experts agree: ", 1)
    assert any("footnote [^1]" in verdict.reason for verdict in audited(vault, misquoted).statements)


def test_statements_that_share_a_label_keep_their_own_footnotes(vault):
    body = f"{TRUE}.[^1] {FALSE}.[^1] {TRUE}.[^2] [VAULT]\n\n[^1]: [[Refrigerant]]\n[^2]: [[Sourdough]]\n"
    audit = audited(vault, f"---\ndrp_run: x\n---\n{body}")
    assert [verdict.check for verdict in audit.statements] == ["supported", "contradicted", "unsupported"]


def test_an_audit_with_the_vault_as_the_only_source_does_not_ask_the_archive(vault, outside):
    report = vault.parent / "report.md"
    report.write_text(f"{TRUE} ({outside.add('a.test/gone', Response(status=404))}).")
    for sources, is_asked in (("vault", False), ("vault,web", True)):
        outside.set(sources=sources, vault=str(vault))
        verify_report(report, str(vault), lambda *_: None, offline=False)
        assert bool(outside.asked("/wayback")) == is_asked


@pytest.mark.parametrize(
    ("quote", "is_there"), [("It froze. [x] Dig a drain", True), ("It froze. [ ] Dig a drain", False)]
)
def test_a_quote_of_several_lines_keeps_its_tasks_as_written(quote, is_there):
    document = read_document(b"It [[Frost|froze]].\n\n- [x] Dig a drain\n", ".md")
    assert CitedText([("note", document, "")]).has_words(quote) == is_there


def test_a_page_that_a_run_stored_can_be_cited(vault, outside):
    outside.add_article("a.test/a", f"{MOON}\n{FILLER}")
    result = research(TIDES, sources="web")
    assert verify_report(Path(result.path), None, lambda *_: None, offline=True).supported_share == 1
    cited = f"The Moon's pull makes the sea rise and fall ({result.sources[0].location}#top)."
    [verdict] = audited(vault, cited).statements
    assert (verdict.check, "stored" in verdict.source) == ("supported", True)


@pytest.mark.slow
def test_the_command_prints_a_summary_and_can_fail_a_build(vault):
    report = vault / "report.md"
    report.write_text(
        f"{TRUE} ([[Refrigerant]]). {FALSE} ([[Refrigerant]]).\r\n\r\nIt is lost ([[Gone]]). Nobody cites this one.",
        encoding="utf-16",
    )
    done = drp("verify", report)
    assert done.returncode == 0
    assert all(
        part in done.stdout for part in ("CONTRADICTED, line 1", "line 3: Nobody cites", "Gone: there is no such file")
    )
    total = "4 statements: 1 supported, 1 contradicted, 1 unchecked, 1 uncited. 25% supported.\n"
    assert done.stdout.startswith(f"{total}\nCONTRADICTED") and done.stdout.endswith(total)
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
        1 <= found.line <= markdown.count("\n") + 1 and found.text.isprintable()
        for found in read_report(markdown).statements
    )


@pytest.mark.parametrize(
    "ending",
    [
        "700 W.[1]",
        "700W. [1]",
        "21 °C.[1]",
        "230 V.[^1]",
        "5 A.[[Kitchen]]",
        "700 W [1].",
        "700 W. ([a.example](https://a.example))",
        "700 W (see [1]).",
        "vitamin D.[1]",
        "plan B [1].",
        "type A. ([a.example](https://a.example))",
    ],
)
def test_a_single_capital_before_a_citation_ends_its_sentence(ending):
    markdown = f"The kitchen takes {ending} Grants cover half of it.[2]\n\n[1] https://a.example\n[2] https://b.example"
    first, second = read_report(markdown).statements
    assert (len(first.citations), second.text) == (1, "Grants cover half of it.")


def test_the_opening_of_a_blocked_report_is_not_a_statement():
    opening = (
        "This question could not be answered, because the sources that it needs failed. "
        "That says nothing about whether evidence exists."
    )
    parsed = read_report(f"# Why?\n\n2026-01-02 · not answered\n\n{opening}\n")
    assert parsed.statements == []
    assert (parsed.skipped[-1].text, parsed.skipped[-1].kind) == (opening, "drp")
