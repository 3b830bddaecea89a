import json
from pathlib import Path

import pytest
from outside import MOON, TIDES
from support import drp_here

import drp
from drp._api.evaluating import evaluate
from drp._features.eval.figures import figures, score_run
from drp._features.eval.golden import GoldenSet
from drp._features.eval.rendered_text import count_shown, shows, unrepeated_share, visible_words
from drp._records import Claim, Quote, Source

ANSWERABLE = {
    "id": "a",
    "kind": "why",
    "question": TIDES,
    "must": [{"note": "Sky/Moon.md", "text": MOON}, {"note": "Sky/Moon.md", "text": "spring and neap"}],
    "relevant": ["Sky/Moon.md"],
}
UNANSWERABLE = {"id": "b", "question": "Who first patented the zeppelin?", "must": [], "relevant": []}


def write_questions(path, *lines):
    path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    return path


def result_with(report, *quotes):
    """Return a result that cites each (note, text), and is answered if it cites any."""
    sources = [Source(id=note, source_class="VAULT", location=note, title=note, digest="d") for note, _ in quotes]
    citations = [Quote(source=note, quote=text, text=text, start=0, end=0) for note, text in quotes]
    claim = Claim(id="c", sub_query="q1", text="Said.", source_class="VAULT", citations=citations)
    return drp.Result(run_id="r", question=TIDES, report=report, claims=[claim], sources=sources, answered=bool(quotes))


@pytest.fixture
def score(tmp_path):
    """Scores one result for the answerable question, and perhaps a second for the unanswerable one."""
    golden_set = GoldenSet.load(write_questions(tmp_path / "sky.jsonl", ANSWERABLE, UNANSWERABLE))

    def figures_of(*results):
        pairs = zip(golden_set.questions, results, strict=False)
        return figures([score_run(question, result, golden_set, lambda _: "") for question, result in pairs])

    return figures_of


def test_a_reader_sees_no_frontmatter_link_target_or_markup():
    report = "---\ntype: x\n---\n> [!quote]- [[Sky/Moon|The Moon]]\n> <mark>Pulls</mark> [seas](http://a.b)[^1] &amp; -"
    assert visible_words(report) == ["the", "moon", "pulls", "seas"]
    assert shows(visible_words(report), "[[moon]] **pulls** seas.")


def test_a_run_of_eight_words_counts_as_a_repeat():
    assert unrepeated_share(list("abcdefg" * 2)) == 1
    assert unrepeated_share(list("abcdefgh" * 2)) == 8 / 9


@pytest.mark.parametrize(("before", "glance", "points"), [(197, 1, 0.5), (198, 0, 0.5), (697, 0, 0.5), (698, 0, 0)])
def test_a_phrase_counts_only_early_in_the_report(score, before, glance, points):
    found = score(result_with("word " * before + "Spring and ==neap=="))
    assert (found["glance"], found["points"]) == (glance, points)


def test_on_topic_counts_the_words_of_each_quote_once(score):
    relevant, other = ("Sky/Moon.md", "one two three"), ("Moon.md", "four")
    assert score(result_with("", relevant, relevant, other))["on_topic"] == 0.75


@pytest.mark.parametrize(
    ("report", "shown"),
    [
        ("> Run this:\n>\n> ```sh\n> restic snapshots\n> ```", 1),
        ("> - Run this:\n>   ````c++\n>   restic snapshots\n>   ````", 1),
        ("> Run\n>\n> > [!warning] this:\n> > **restic** snapshots", 1),
        ("> Run this:\n>\n> ```sh\n> restic prune\n> ```", 0),
    ],
)
def test_an_excerpt_is_shown_whatever_markup_lies_within_it(score, report, shown):
    claim = Claim(id="c", sub_query="q1", text="Run this:\nrestic snapshots", source_class="VAULT")
    assert score(result_with(report).replace(claims=[claim]))["shown"] == shown


def test_a_refusal_loses_the_points_and_has_no_quotes_to_score(score):
    found = score(result_with("Not answered."), result_with("Not answered."))
    assert {"points": 0, "glance": 0, "refused": 1, "abstention": 0.5}.items() <= found.items()
    assert not found.keys() & {"on_topic", "said_once", "recall"}


def test_a_file_is_scored_and_compared_only_with_itself(tmp_path, make_vault, monkeypatch):
    monkeypatch.delenv("DRP_SOURCES")
    vault = make_vault({"Sky/Moon.md": MOON, "Bread.md": "Bread goes stale as its starch crystallises."})
    file = write_questions(tmp_path / "sky.jsonl", ANSWERABLE, UNANSWERABLE)
    first = json.loads(drp_here("eval", file, "--vault", vault, "--json").stdout)
    assert {"points": 0.5, "glance": 1, "on_topic": 1, "abstention": 1, "refused": 0}.items() <= first[
        "figures"
    ].items()
    assert first["options"]["sources"] == "vault"
    assert len(list(vault.rglob("*.md"))) == 2

    other = write_questions(tmp_path / "other.jsonl", UNANSWERABLE)
    assert json.loads(drp_here("eval", other, "--vault", vault, "--json").stdout)["against"] is None

    write_questions(file, ANSWERABLE | {"must": ANSWERABLE["must"][1:]})
    printed = drp_here("eval", file, "--vault", vault).stdout
    assert "points            0.000    -0.500" in printed
    assert "Points fell on: a" in printed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("not JSON", "Invalid JSON"),
        ({"id": "c", "question": "?", "must": []}, "relevant Field required"),
        ({"id": "c", "question": "?", "evidence": []}, "must Field required"),
        (ANSWERABLE | {"must": ["a phrase"]}, "must.0 Input should be an object"),
        (ANSWERABLE | {"must": [{"note": "A.md", "text": "--"}]}, "it has no words"),
    ],
)
def test_a_bad_line_is_refused_with_its_number_cause_and_fix(tmp_path, line, cause):
    with pytest.raises(drp.UsageError, match=f'Line 3 .*{cause}.*Write it as .*"must"'):
        GoldenSet.load(write_questions(tmp_path / "sky.jsonl", ANSWERABLE, UNANSWERABLE, line))


def test_a_missing_or_wrong_vault_is_refused(tmp_path, vault):
    file = write_questions(tmp_path / "sky.jsonl", ANSWERABLE)
    without, wrong = drp_here("eval", file), drp_here("eval", file, "--vault", vault)
    assert (without.returncode, wrong.returncode) == (2, 2)
    assert "--vault" in without.stderr
    assert "names 'Sky/Moon.md', which is not in" in wrong.stderr


def test_the_example_questions_quote_the_example_vault(example_vault):
    golden_set = GoldenSet.load(Path(__file__).parents[2] / "examples" / "questions.jsonl")
    golden_set.check_notes(example_vault)
    for question in golden_set.questions:
        for phrase in question.must:
            assert phrase.text in (example_vault / phrase.note).read_text(encoding="utf-8")
            assert phrase.note in question.relevant


def test_a_vault_given_by_flag_is_embedded_before_the_first_question(tmp_path, make_vault):
    golden_set = GoldenSet.load(write_questions(tmp_path / "sky.jsonl", ANSWERABLE))
    others = {f"{n}.md": f"Shelf {n} holds jam." for n in range(70)}  # enough for the embedding to report its progress
    vault = make_vault({"Sky/Moon.md": f"{MOON} Tides are spring and neap.", **others})
    steps = []
    list(evaluate(golden_set, {"vault": vault}, lambda label, *_: steps.append(label)))
    assert "Embedding passages" in steps[: steps.index("Running questions")]


def test_code_that_holds_a_fence_of_its_own_is_counted_as_shown():
    text = "Write this:\n```query\nsort: title\n```"
    report = "> Write this:\n>\n> ````markdown\n> ```query\n> sort: title\n> ```\n> ````\n"
    assert count_shown(report, [text]) == 1
    assert count_shown(report.replace("title", "date"), [text]) == 0
