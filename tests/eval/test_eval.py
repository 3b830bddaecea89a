import json

import pytest
from outside import BULGES, MOON, TIDES
from support import drp as command

import drp
from drp._features.eval.figures import figures, score_run
from drp._features.eval.golden import GoldenSet
from drp._records import Claim, Quote, Source

CORPUS = [
    {"id": "moon", "title": "The Moon / tides", "text": f"{MOON} It has no air."},
    {"id": "bulges", "title": "Bulges", "text": BULGES},
    {"id": 7, "title": "Bread", "text": "Bread goes stale as its starch crystallises."},
]
QUESTIONS = [
    {"id": "a", "question": TIDES, "evidence": [{"doc": "moon", "quote": MOON}, {"doc": 7, "quote": None}]},
    {"id": "b", "question": "Who first patented the zeppelin?", "evidence": []},
]


def write_set(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, rows in files.items():
        lines = rows if isinstance(rows, str) else "\n\n".join(map(json.dumps, rows))
        (folder / f"{name}.jsonl").write_text(lines, encoding="utf-8-sig")
    return folder


def test_an_evaluation_is_stored_and_the_next_is_compared_with_it(tmp_path, home):
    folder = write_set(tmp_path / "set", corpus=CORPUS, questions=QUESTIONS)
    first = json.loads(command("eval", folder, "--json").stdout)
    wanted = {"recall": 0.5, "precision": 0.5, "lead": 1, "exact": 1, "shown": 1, "abstention": 1, "calls": 0}
    assert wanted.items() <= first["figures"].items()
    assert json.loads((home / "evaluations" / f"{first['id']}.json").read_text())["rows"] == first["rows"]
    write_set(folder, questions=[QUESTIONS[0] | {"evidence": [{"doc": 7}]}])
    printed = command("eval", folder).stdout
    assert "recall            0.000    -0.500" in printed
    assert f"since {first['id']}, on the questions that both ran: 1." in printed
    assert "Recall fell on: a" in printed


def test_without_a_corpus_evidence_names_the_notes_of_a_vault(tmp_path):
    folder = write_set(tmp_path, questions=[{"id": 1, "question": TIDES, "evidence": [{"doc": "Moon", "quote": MOON}]}])
    text = f"{'Filler word. ' * 500}{MOON}"
    source = Source(id="s", source_class="VAULT", location="Sky/Moon.md", title="Moon", digest="d")
    golden_set = GoldenSet.load(folder)

    def recall(*quotes):
        cited = [Quote(source="s", quote=quote, text=quote, start=0, end=0) for quote in quotes]
        claim = Claim(id="c", sub_query="q1", text="Said.", source_class="VAULT", citations=cited)
        result = drp.Result(run_id="r", question=TIDES, claims=[claim], sources=[source])
        return figures([score_run(golden_set.questions[0], result, golden_set, lambda _: text)])["recall"]

    assert (recall(MOON[:50]), recall(MOON[:30]), recall(text[: -len(MOON)], MOON)) == (1, 0, 0)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "A set is a folder with a questions.jsonl"),
        ({"questions": ""}, "is empty"),
        ({"questions": '{"id": 1}'}, "Line 1 .*question Field required"),
        ({"questions": "not JSON"}, "Line 1"),
        ({"questions": [QUESTIONS[1]] * 2}, "more than once"),
        ({"questions": QUESTIONS, "corpus": CORPUS[1:]}, "not in corpus.jsonl"),
        ({"questions": QUESTIONS, "corpus": [CORPUS[0] | {"text": "Other."}, CORPUS[2]]}, "does not hold its quote"),
    ],
)
def test_a_bad_set_is_refused_with_the_reason(tmp_path, files, message):
    with pytest.raises(drp.UsageError, match=message):
        GoldenSet.load(write_set(tmp_path / "set", **files))
