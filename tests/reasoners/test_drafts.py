"""A capable model's research and writing, scripted."""

import json
import random
import re

import pytest
from scripted import drafted, id_of, plan, quotes
from support import drp as command

import drp
from drp._verify.arithmetic import FormulaError, evaluate_formula
from drp._verify.drafts.marks import split_line

QUESTION = "Should I back up my laptop with Kopio or Vaultex, and what will three months cost?"
NOTES = {
    "Kopio.md": """Kopio is a backup tool for a laptop. Kopio encrypts every snapshot. It runs on Windows.

## Price

Kopio costs 30 euros a month.

## Restoring

To restore a file:
1. Mount the snapshot with `kopio mount`.
2. Copy the file out.

```sh
kopio mount /mnt/old
```

See [[Cold storage]].""",
    "Vaultex.md": "Vaultex is a backup tool for a laptop. Vaultex runs only on Linux, and may lose large files.",
    "Cold storage.md": "Tapes are kept in the cellar.",
}
DRAFT = """Use Kopio on a Windows laptop. [@encrypts] [@Linux] [recommend: Vaultex runs only on Linux]
Three months cost 90 euros. [@30 euros] [calc: 3 * 30] [gap: what Vaultex costs]

## The two tools

Kopio is a tool for backing up a laptop. It encrypts each snapshot. [@encrypts]

| Tool | Runs on | Price |
| --- | --- | --- |
| Kopio | Windows [@encrypts] | 30 euros a month [@30 euros] |
| Vaultex | Windows [@Linux] | ? |
| Vaultex | Linux only [@Linux] | 12 euros a month [@Linux] |

## Restoring a file

1. Mount the snapshot with `kopio mount`. [@Copy the file]
2. Then copy the file out. [@Copy the file]

```sh
kopio mount /mnt/old
```
"""


def keep(prompt):
    return {"keep": [{"id": name, "points": [1]} for name in quotes(prompt)]}


@pytest.fixture
def notes(model, make_vault):
    model.script |= {"plan": plan(QUESTION), "research": keep}
    return make_vault(NOTES)


def test_every_kind_of_statement_is_checked_and_set_in_its_form(model, notes, tmp_path):
    model.script["draft"] = drafted(DRAFT)
    result = drp.research(QUESTION, vault=notes)
    report = re.sub(r"\[\^\d+\](?!:)| \[VAULT\]", "", result.report)
    for expected in [
        "Use Kopio on a Windows laptop. [RECOMMENDED]",
        "confidence) Basis: Vaultex runs only on Linux.",
        "Three months cost 90 euros. [DERIVED] Basis: 3 \\* 30 = 90.",
        "The sources searched do not say what Vaultex costs. [GAP] Basis: searches for “what Vaultex costs”",
        "## The two tools\n\nKopio is a tool for backing up a laptop. It encrypts each snapshot.",
        "| Kopio | Windows | 30 euros a month |\n| Vaultex | Linux only | failed the check |",
        "1. Mount the snapshot with `kopio mount`.\n2. Then copy the file out.",
        "> ```sh\n> kopio mount /mnt/old\n> ```",
    ]:
        assert expected in report
    assert result.outcome == "partly answered"
    assert command("verify", result.path, "--min-supported", "1").returncode == 0
    for name in ("r.zip", "r.docx", "r.html"):
        assert command("export", result.run_id, "-o", tmp_path / name).returncode == 0
    assert command("verify", tmp_path / "r.zip").returncode == 0


def test_the_model_opens_notes_and_follows_links_and_sees_no_passage_twice(model, make_vault):
    filler = {f"Backup {n}.md": f"A laptop backup with Kopio or Vaultex took {n} hours." for n in range(12)}
    turns = (lambda p: keep(p) | {"read": ["Kopio#Restoring", "Nowhere"]}, lambda p: {"read": ["Cold storage"]}, keep)
    model.script |= {"plan": plan(QUESTION), "research": turns, "draft": drafted("Tapes lie in the cellar. [@cellar]")}
    result = drp.research(QUESTION, vault=make_vault(NOTES | filler))
    first, second, third = model.prompts("research")
    assert "Copy the file out" in second and "links to Cold storage" in second and "no such passage or note" in second
    shown = [name for prompt in (first, second, third) for name in quotes(prompt)]
    assert len(shown) == len(set(shown))
    assert result.claims[0].text == "Tapes lie in the cellar."


def test_a_pronoun_is_checked_with_its_antecedent_and_outlives_it(model, notes):
    wrong = "Vaultex is a backup tool. [@Linux] It encrypts every snapshot. [@encrypts]"
    orphaned = "Kopio is free of charge. [@encrypts] It runs on Windows. [@encrypts]"
    model.script["draft"] = drafted(f"{wrong}\n\n{orphaned}")
    said = [claim.text for claim in drp.research(QUESTION, vault=notes).claims]
    assert said == ["Vaultex is a backup tool.", "Kopio runs on Windows."]


def test_a_refused_sentence_goes_back_twice_with_its_paragraph_and_fault(model, notes):
    model.script["draft"] = drafted("Kopio is a backup tool. [@encrypts] Vaultex loses large files. [@Linux]")
    model.script["repair"] = (
        {"sentences": [{"number": 1, "text": "Vaultex loses 9 large files."}]},
        lambda p: {"sentences": [{"number": 1, "text": f"Vaultex might lose large files. [{id_of(p, 'Linux')}]"}]},
    )
    result = drp.research(QUESTION, vault=notes)
    first, second = model.prompts("repair")
    assert "In: Kopio is a backup tool. Vaultex loses" in first and len(quotes(first)) == 3
    assert "does not give the figure 9" in second
    assert [claim.text for claim in result.claims][1:] == ["Vaultex might lose large files."]


def test_the_last_review_sees_the_report_and_its_edits_are_checked(model, notes):
    sentences = ["Kopio is a backup tool.", "Kopio runs on Windows.", "Kopio encrypts every snapshot."]
    model.script["draft"] = drafted(" ".join(sentences) + " [@encrypts]")
    edits = dict(zip(sentences, ["Kopio makes backups.", "", "Kopio encrypts nothing."], strict=True))
    model.script["review"] = {"edits": [{"sentence": old, "replacement": new} for old, new in edits.items()]}
    result = drp.research(QUESTION, vault=notes)
    assert "## Executive Summary" in model.prompts("review")[0]
    assert [claim.text for claim in result.claims] == ["Kopio makes backups.", sentences[2]]


@pytest.mark.parametrize(
    ("text", "ruling", "verdict"),
    [
        ("Vaultex might lose large files.", {"is_supported": True, "keeps_scope": False}, None),
        ("Vaultex loses large files.", {"is_supported": True, "deciding_words": "may lose large files"}, "JUDGED"),
        ("Vaultex loses large files.", {"is_supported": True, "deciding_words": "it loses large files"}, None),
        ("Vaultex may lose 9 files.", {"is_supported": True, "deciding_words": "may lose large files"}, None),
        ("So avoid Vaultex. [@Linux] [infer: it may lose files]", {"is_supported": False}, None),
    ],
)
def test_the_judge_may_veto_and_may_lift_only_a_soft_refusal_with_real_words(model, notes, text, ruling, verdict):
    model.script["draft"] = drafted(f"Vaultex is a backup tool for a laptop. [@Linux]\n\n{text} [@Linux]")
    model.script["settle"] = {"rulings": [{"number": 1, **ruling}]}
    result = drp.research(QUESTION, vault=notes)
    assert [claim.is_judged for claim in result.claims[1:]] == ([True] if verdict else [])
    assert ("[JUDGED]" in result.report) == bool(verdict)


def test_a_model_may_find_that_nothing_answers(model, notes):
    model.script["draft"] = {"report": "[gap: what Vaultex costs]"}
    assert not drp.research(QUESTION, vault=notes).answered
    model.script["research"] = {"nothing_answers": True}
    assert "do not answer" in drp.research(QUESTION, vault=notes).report


@pytest.mark.parametrize(
    "reply",
    [
        {"nothing_answers": True, "read": ["..."]},
        {"nothing_answers": True, "search": ["tapes"]},
        {"nothing_answers": True, "keep": [{"id": "p1a2b3c", "points": [1]}]},
        lambda prompt: {"keep": [{"id": id_of(prompt, "encrypts"), "points": [-2, 99]}]},
    ],
)
def test_a_research_reply_that_makes_no_sense_leaves_the_local_ranking(model, notes, reply):
    model.script["research"] = reply
    assert drp.research("Does Kopio encrypt its snapshots?", vault=notes).answered


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("3 * 30", "It costs 80 euros."),
        ("3 * 45", "It costs 135 euros."),
        ("1 + 1 + 1 + 1 + 1", "It takes 5."),
        ("30", "It costs 30."),
        ("__import__('os').getpid()", "It is 3."),
        ("30 ^ 30 ^ 30", "It is 3."),
        ("30 / (3 - 3)", "It is 3."),
        ("(" * 500, "It is 3."),
    ],
)
def test_a_formula_needs_cited_inputs_plain_arithmetic_and_the_stated_result(formula, said):
    given = "Three months at 30 euros."
    assert evaluate_formula("3 × 30 = 7", "It costs 90 euros.", given) == "3 × 30 = 90"
    with pytest.raises(FormulaError):
        evaluate_formula(formula, said, given)


def test_no_word_of_a_line_is_lost_or_moved_wherever_its_marks_stand():
    chance = random.Random(0)
    for _ in range(300):
        words = [f"Word{n}" + chance.choice(["", "", ",", "."]) for n in range(chance.randint(1, 12))]
        marks = ["", "", " [p123abc]", "[p123abc.2, p456def]", " [infer: so]"]
        line = " ".join(word + chance.choice(marks) for word in words)
        read = " ".join(each.text for each in split_line(line))
        assert re.findall(r"\w+", read) == re.findall(r"\w+", " ".join(words)), json.dumps(line)


def test_verify_takes_a_second_judge_and_stops_if_it_fails(model, tmp_path):
    pairs = tmp_path / "pairs.jsonl"
    pairs.write_text(json.dumps({"claim": "Vaultex might lose large files.", "source": NOTES["Vaultex.md"]}))
    assert json.loads(command("verify", "--pairs", pairs).stdout)["check"] == "supported" and not model.calls
    model.script["settle"] = {"rulings": [{"number": 1, "is_supported": True, "keeps_hedge": False}]}
    verdict = json.loads(command("verify", "--pairs", pairs, "--model", "openai-compatible:judge").stdout)
    assert (verdict["check"], verdict["is_judged"]) == ("partial", True) and "hedge" in verdict["reason"]
    model.script["settle"] = "No."
    assert "judge failed" in command("verify", "--pairs", pairs, "--model", "openai-compatible:judge").stderr


def test_a_repair_shows_a_statement_with_its_mark_and_a_cell_as_it_was_checked(model, notes):
    table = "| Tool | Platform |\n| - | - |\n| Vaultex | Windows [@Linux] |"
    model.script["draft"] = drafted(
        f"Kopio is a tool. [@encrypts] It is 80 euros. [@30 euros] [calc: 3 * 30]\n\n{table}"
    )
    drp.research(QUESTION, vault=notes)
    prompt = model.prompts("repair")[0]
    assert "80 euros. [calc: 3 * 30]" in prompt and "checked as “Vaultex — platform: Windows.”" in prompt


def test_terse_notes_leave_room_for_a_whole_answer(model, notes):
    drp.research(QUESTION, vault=notes)
    assert "at most 200 words" in model.prompts("draft")[0]
