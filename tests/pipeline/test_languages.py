from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from support import findings, locations

import drp
from drp._features.audit.auditing import read_report
from drp._models import Models
from drp._retrieval import multilingual
from drp._sources.vault.database import IndexDatabase
from drp._sources.vault.vectors import Vectors

NOTES = {
    "Fähre.md": "Die Fähren zur Insel fahren im Winter nur zweimal am Tag. Eine Überfahrt kostet neun Euro.",
    "Museo.md": "El museo cierra los lunes por descanso del personal. Las pinturas se restauraron en 2019.",
    "竹子.md": "竹子在雨季每天能长高三十厘米。熊猫主要吃竹子的嫩叶。",
    "温泉.md": "この町の温泉は江戸時代に猟師が発見しました。お湯の温度は四十二度に保たれています。",
}
CASES = [
    ("Wie oft fährt die Fähre im Winter?", "Fähre.md", "zweimal"),
    ("¿Cuándo fue restaurada la pintura?", "Museo.md", "2019"),
    ("竹子一天能长多高？", "竹子.md", "三十厘米"),
    ("温泉を発見したのは誰ですか？", "温泉.md", "猟師"),
]


@pytest.fixture
def mixed(vault):
    for name, text in NOTES.items():
        (vault / name).write_text(text, encoding="utf-8")
    return vault


def lead(result):
    return next(claim for claim in result.claims if claim.id == result.summary[0])


@pytest.mark.parametrize(("question", "note", "answer"), CASES)
def test_a_question_finds_its_note_among_english_ones(mixed, question, note, answer):
    result = drp.research(question, vault=mixed)
    assert answer in lead(result).text
    assert lead(result).check == "supported"
    assert lead(result).citations[0].quote in NOTES[note]
    assert locations(result) == {note}
    assert [sub.text for sub in result.sub_queries] == [question]
    assert Path(result.path).name == f"Reference — {question.strip('¿?？')}.md"


@pytest.mark.parametrize(
    "question",
    [
        "Wer ist der Kapitän der Fähre?",
        "Was ist ein Quasar, und was kostet er?",
        "¿Quién diseñó el jardín del museo?",
        "火山为什么会爆发？",
        "温泉の近くに駅はありますか？",
    ],
)
def test_what_the_notes_do_not_say_is_not_answered(mixed, question):
    result = drp.research(question, vault=mixed)
    assert (result.answered, result.claims) == (False, [])


def test_each_part_of_a_question_gets_its_own_answer(mixed):
    result = drp.research("Wie oft fährt die Fähre im Winter, und was kostet die Überfahrt?", vault=mixed)
    assert [sub.coverage for sub in result.sub_queries] == ["COMPLETE"] * 3
    assert all(answer in lead(result).text for answer in ("zweimal", "neun Euro"))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("¿Qué es un refrigerante?", "is a fluid"),
        ("Wie funktioniert eine Wärmepumpe?", "moves heat"),
        ("How much does a ferry crossing cost?", "neun"),
    ],
)
def test_a_question_finds_a_note_in_another_language(mixed, question, answer):
    result = drp.research(question, vault=mixed)
    assert any(answer in claim.text for claim in findings(result))
    assert "All the evidence is in another language than the question." in result.caveats


def test_in_a_large_vault_titles_lead_to_the_note(vault, monkeypatch):
    monkeypatch.setattr(multilingual, "_ALL_PASSAGES", 2)
    monkeypatch.setattr(multilingual, "_WORKS_BY_TITLE", 3)
    assert "Running costs.md" in locations(drp.research("热泵什么时候比燃气锅炉便宜？", vault=vault))


@pytest.mark.parametrize(("question", "note", "answer"), CASES)
def test_without_the_model_keywords_serve_and_a_caveat_says_so(mixed, monkeypatch, question, note, answer):
    monkeypatch.setenv("DRP_MULTILINGUAL_EMBEDDER", "nobody/not-in-the-cache")
    result = drp.research(question, vault=mixed)
    assert answer in lead(result).text
    assert locations(result) == {note}
    assert any("keyword alone" in caveat and "nobody/not-in-the-cache" in caveat for caveat in result.caveats)


@pytest.mark.slow
def test_damaged_vectors_are_made_again(mixed, home):
    drp.research(CASES[0][0], vault=mixed)
    (catalogue,) = home.glob("indexes/*/catalogue.sqlite")
    catalogue.write_bytes(b"not a database" * 100)
    assert drp.research(CASES[0][0], vault=mixed).answered


def test_multilingual_vectors_are_kept_in_the_index(tmp_path):
    asked = []

    def embed(texts):
        asked.append(list(texts))
        return np.array([[len(text), 0.1] for text in texts], np.float32)

    for texts in (["a", "bb", "a"], ["bb", "ccc"], ["ccc", "a"]):
        with closing(IndexDatabase(tmp_path / "catalogue.sqlite")) as database:
            vectors = Vectors(database, "english").cached("multilingual", embed, texts)
        assert vectors.tolist() == [[len(text), np.float32(0.1)] for text in texts]
    assert asked == [["a", "bb"], ["ccc"]]


def test_an_english_run_never_asks_for_the_model(vault, monkeypatch):
    monkeypatch.setattr(Models, "multilingual_embedder", property(lambda _: pytest.fail("it was asked for")))
    assert drp.research("At what temperature does propane boil?", vault=vault).answered


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (CASES[0][0], ["## Zusammenfassung", "Notizen durchsucht · beantwortet", "Nur die Notizen wurden"]),
        (CASES[2][0], ["## 摘要", "## 参考文献", "只检索了笔记"]),
        ("火山为什么会爆发？", ["未回答", "所查来源没有回答这个问题"]),
    ],
)
def test_fixed_words_follow_the_question_and_are_not_audited_as_statements(mixed, question, words):
    report = drp.research(question, vault=mixed).report
    assert all(each in report for each in words) and "Caveats" not in report
    assert all(statement.citations for statement in read_report(report).statements)
