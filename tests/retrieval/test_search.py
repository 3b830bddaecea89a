"""`drp search` and `drp.search`, and an index that stays open."""

import json
import shutil
from contextlib import closing

import pytest
from support import drp_here

import drp
from drp._api.indexing import OpenIndex
from drp._api.searching import SearchRequest, search_vault
from drp._text.marking import snippet

FIELDS = ["id", "location", "title", "heading", "text", "score", "relevant"]
NOTES = {
    "Hives/Swarms.md": "---\ntags: [bees]\ndate: 2021-05-01\n---\nBees swarm in May when the hive is crowded.",
    "Hives/Queens.md": "---\ndate: 2024-05-01\n---\nThe old queen leaves with the swarm, and the bees raise another.",
    "Politics.md": "The election was held in October.",
}


def places(results):
    return [result.location for result in results]


def found(index, query, **options):
    return places(search_vault(index, SearchRequest(query, **options), lambda *_: None).results)


def test_json_is_a_list_with_the_best_first(vault):
    done = drp_here("search", "Why does ice form on the coil?", "--vault", vault, "--limit", 3, "--json")
    results = json.loads(done.stdout)
    assert [list(result) for result in results] == [FIELDS] * 3
    assert [results[0][name] for name in ("location", "heading", "relevant")] == ["Cold weather.md", "Defrosting", True]
    assert results[0]["score"] >= results[1]["score"] >= results[2]["score"]


def test_a_typo_is_read_and_marked_and_the_note_is_linked(make_vault):
    folder = make_vault(NOTES | {".obsidian/app.json": "{}"})
    done = drp_here("search", "crowdde", "hive", "--vault", folder, "--limit", 1)
    assert "“crowdde” was read as “crowded”" in done.stderr
    assert "the **hive** is **crowded**." in done.stdout
    assert "obsidian://open?path=" in done.stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"tag": "bees"}, {"Hives/Swarms.md"}),
        ({"folder": "Hives"}, {"Hives/Swarms.md", "Hives/Queens.md"}),
        ({"folder": "Hives", "since": "2023"}, {"Hives/Queens.md"}),
        ({"folder": "Hives", "until": "2023"}, {"Hives/Swarms.md"}),
    ],
)
def test_a_search_keeps_to_its_scope(make_vault, options, expected):
    assert set(places(drp.search("swarm", vault=make_vault(NOTES), **options))) == expected


@pytest.mark.parametrize("name", ["Swarms", "[[swarms]]", "Hives/Swarms.md"])
def test_related_notes_leave_out_the_note_itself(make_vault, name):
    assert places(drp.search(like=name, vault=make_vault(NOTES))) == ["Hives/Queens.md", "Politics.md"]


def test_related_notes_are_found_by_keyword_without_models(make_vault, no_models):
    assert places(drp.search(like="Swarms", vault=make_vault(NOTES))) == ["Hives/Queens.md"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["?"], "at least one word"),
        (["bees", "--limit", 0], "from 1"),
        (["bees", "--since", "May"], "must be a date"),
        (["bees", "--tag", "bes"], "The nearest tags: bees"),
        (["bees", "--like", "Swarms"], "not both"),
        (["--like", "Swarm"], "Nearest: Swarms"),
        (["--like", "Queens"], "Chess/Queens.md or Hives/Queens.md"),
    ],
)
def test_a_bad_search_says_why(make_vault, arguments, message):
    done = drp_here("search", *arguments, "--vault", make_vault(NOTES | {"Chess/Queens.md": "A queen moves far."}))
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize("typed", ["el", "elec", "electio", "election", "the Oct", "elcetion in"])
def test_an_unfinished_query_finds_its_note(make_vault, typed):
    with closing(OpenIndex(make_vault(NOTES), lambda _: [])) as index:
        assert found(index, typed, instant=True) == ["Politics.md"]


def test_an_open_index_follows_edits_whoever_reads_them_first(make_vault, home):
    folder = make_vault(NOTES)
    with closing(OpenIndex(folder, lambda _: [])) as index:
        assert "Boats.md" not in found(index, "sailing")
        make_vault({"Boats.md": "A yacht tacks against the wind."})
        assert found(index, "sailing")[0] == "Boats.md"
        (folder / "Boats.md").rename(folder / "Yachts.md")
        drp.search("yacht", vault=folder)
        assert found(index, "sailing")[0] == "Yachts.md"
        shutil.rmtree(home / "indexes", ignore_errors=True)
        assert found(index, "sailing")[0] == "Yachts.md"


def test_a_snippet_is_where_the_words_are():
    text = f"{'Filler ' * 50}bees swarm {'filler ' * 50}"
    assert snippet(text, {"bee", "swarm"}, 12) == f"… {'Filler ' * 8}bees swarm filler filler …"
