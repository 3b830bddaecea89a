import datetime
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from support import pdf

from drp._errors import UsageError
from drp._models import Models
from drp._records import Query
from drp._settings import Settings
from drp._sources.vault import Index, Vault, search
from drp._threads import parallel_map

BEES = "Bees swarm in May when the hive is crowded."


@contextmanager
def opened(folder, progress=lambda *_: None, **settings):
    settings = Settings(**settings)
    with closing(Index(folder, settings, Models(settings, progress), progress)) as index:
        yield index, index.update(lambda _: []), Vault(index, settings.weights)


def found(folder, text, **query):
    with opened(folder) as (_, _, vault):
        return [hit.source.location for hit in vault.search(Query(text=text, **query)).hits]


def changes(folder):
    with opened(folder) as (_, update, _):
        return update.added, update.changed, update.renamed, update.removed


def test_edits_renames_and_deletions_are_noticed(make_vault):
    folder = make_vault({"a.md": BEES, "b.md": "Wasps build paper nests.", "c.md": "Ants farm aphids."})
    assert changes(folder) == (3, 0, 0, 0)
    assert changes(folder) == (0, 0, 0, 0)
    (folder / "a.md").rename(folder / "moved.md")
    (folder / "b.md").write_text("Hornets hunt at dusk.")
    (folder / "c.md").unlink()
    assert changes(folder) == (0, 1, 1, 1)
    assert found(folder, "when bees swarm")[0] == "moved.md"
    assert found(folder, "hornets")[0] == "b.md"
    assert sorted(found(folder, "ants and aphids")) == ["b.md", "moved.md"]


def test_an_edit_that_keeps_the_size_and_time_is_noticed(make_vault):
    note = make_vault({"a.md": "Bees swarm in May."}) / "a.md"
    os.utime(note, (1e9, 1e9))
    changes(note.parent)
    note.write_text("Bees swarm in Jun.")
    os.utime(note, (1e9, 1e9))
    assert changes(note.parent) == (0, 1, 0, 0)


def test_only_changed_passages_are_embedded_again(make_vault):
    folder = make_vault({"a.md": f"## One\n\n{BEES}\n\n## Two\n\nWasps build nests."})
    found(folder, "bees")
    (folder / "a.md").write_text((folder / "a.md").read_text().replace("Wasps", "Hornets"))
    with opened(folder) as (index, _, _):
        assert len(index.unembedded()) == 1


def test_the_vault_is_left_as_it_was(vault, home):
    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in vault.rglob("*")}

    before = state()
    found(vault, "heat pump")
    assert state() == before
    assert list((home / "indexes").iterdir())


def test_what_is_skipped_is_listed_with_its_reason(make_vault, tmp_path):
    folder = make_vault(
        {
            "kept.MD": BEES,
            "paper.pdf": pdf([[BEES]]),
            ".obsidian/templates.json": '{"folder": "Forms"}',
            ".trash/old.md": BEES,
            ".drpignore": "*.draft.md",
            "Forms/day.md": BEES,
            "deep/Templates/day.md": BEES,
            "private/diary.md": BEES,
            "x.draft.md": BEES,
            "old.md": f"---\ntags: [archived]\n---\n{BEES}",
            "older.md": f"{BEES} #archived",
            "photo.png": b"\x89PNG",
            "broken.pdf": b"%PDF-1.4 and no more",
            "blank.md": "",
        }
    )
    (folder / "loop").symlink_to(folder)
    (folder / "out.md").symlink_to(tmp_path / "elsewhere.md")
    with opened(folder, ignore=["private/"]) as (_, update, _):
        assert update.notes == 2
        assert update.unreadable == ["broken.pdf", "out.md"]
        assert update.skipped == {
            "Forms/": "a folder of templates",
            "deep/Templates/": "a folder of templates",
            "private/": "matches an ignore pattern",
            "x.draft.md": "matches an ignore pattern",
            "old.md": "tagged archived",
            "older.md": "tagged archived",
            "photo.png": "not a format that drp reads",
            "broken.pdf": "the PDF is damaged or cut off",
            "blank.md": "it has no text",
            "loop/": "a link to another place in the vault",
            "out.md": "a link that leads out of the vault",
        }


def test_an_empty_vault_is_refused(make_vault):
    with pytest.raises(UsageError, match=r"empty.*photo\.png"):
        changes(make_vault({"photo.png": b""}))


def test_provenance_orders_equal_notes(make_vault):
    kinds = {"raw": "type: raw", "engram": "type: engram", "untyped": "id: 1", "resource": "type: resource"}
    folder = make_vault({f"{name}.md": f"---\ntitle: Bees\n{line}\n---\n{BEES}" for name, line in kinds.items()})
    assert found(folder, "when bees swarm") == ["engram.md", "untyped.md", "resource.md", "raw.md"]


def test_search_finds_by_meaning_and_by_alias(vault):
    assert found(vault, "loaf fermentation")[0] == "Sourdough.md"
    assert found(vault, "ASHP")[0] == "Heat pump.md"


def test_a_search_embeds_only_what_it_finds_of_a_large_backlog(make_vault, monkeypatch):
    monkeypatch.setattr(search, "_EMBED_WITHOUT_ASKING", 1)
    folder = make_vault({"a.md": BEES, "b.md": "Wasps build nests.", "c.md": "Ants farm aphids."})
    assert found(folder, "bees") == ["a.md"]
    with opened(folder) as (index, _, _):
        assert len(index.unembedded()) == 2


def test_a_time_window_drops_dated_notes_outside_it(make_vault):
    dated = {f"{year}.md": f"---\ndate: {year}-06-01\n---\n{BEES}" for year in (2019, 2022, 2025)}
    window = {"since": datetime.date(2021, 1, 1), "until": datetime.date(2023, 1, 1)}
    assert sorted(found(make_vault({**dated, "undated.md": BEES}), "bees", **window)) == ["2022.md", "undated.md"]


@pytest.mark.parametrize("victim", ["catalogue.sqlite", "keywords/meta.json"])
def test_a_damaged_index_is_rebuilt(make_vault, home, victim):
    folder = make_vault({"a.md": BEES})
    changes(folder)
    next(home.glob(f"indexes/*/{victim}")).write_bytes(b"rubbish" * 100)
    with opened(folder) as (_, update, _):
        assert update.rebuilt
    assert found(folder, "bees") == ["a.md"]


def stored(index):
    keys, matrix = index.vectors.matrix()
    return [index.passage(key)[1].text for key in keys], keys, matrix


def test_packed_vectors_follow_another_process_s_edits(make_vault):
    folder = make_vault({f"{n}.md": f"Hive {n} swarmed." for n in range(20)})
    with opened(folder) as (index, _, _):
        index.embed_all()
        (folder / "0.md").unlink()
        (folder / "1.md").write_text(BEES)
        changes(folder)
        assert [index.passage(key)[1].text for key in index.unembedded()] == [BEES]
        assert len(stored(index)[0]) == 18  # reading a shelf with a gap must not hide the gap
        index.embed_all()
        texts, keys, matrix = stored(index)
        assert sorted(texts) == sorted([BEES, *(f"Hive {n} swarmed." for n in range(2, 20))])
        assert keys == sorted(keys)
        assert matrix.tolist() == [vector.tolist() for vector in index.vectors.of(keys).values()]
        assert index.catalogue.count("vectors") == 19


def test_another_embedder_does_not_get_the_packed_vectors(make_vault):
    folder = make_vault({"a.md": BEES})
    with opened(folder) as (index, _, _):
        index.embed_all()
    with opened(folder, embedder="nobody/not-in-the-cache") as (index, _, _):
        assert len(index.unembedded()) == 1
        assert stored(index)[0] == []


def test_a_vector_outlives_one_of_two_notes_that_share_it(make_vault):
    folder = make_vault({"a/bees.md": BEES, "b/bees.md": BEES})
    found(folder, "bees")
    (folder / "a" / "bees.md").unlink()
    with opened(folder) as (index, _, _):
        index.embed_all()
        assert stored(index)[0] == [BEES]


def test_interrupted_indexing_goes_on_where_it_stopped(make_vault, monkeypatch):
    def stop_at(stage, count):
        def progress(label, done, _):
            if label.startswith(stage) and done == count:
                raise KeyboardInterrupt

        return progress

    monkeypatch.setattr("drp._sources.vault.index._FILES_PER_COMMIT", 2)
    monkeypatch.setattr("drp._sources.vault.index._PASSAGES_PER_COMMIT", 2)
    folder = make_vault({f"{n}.md": f"Hive {n} swarmed." for n in range(5)})
    with pytest.raises(KeyboardInterrupt), opened(folder, stop_at("Reading", 3)):
        pass
    with opened(folder, stop_at("Embedding", 2)) as (index, update, _):
        assert (update.added, update.notes) == (3, 5)
        with pytest.raises(KeyboardInterrupt):
            index.embed_all()
        assert len(index.unembedded()) == 3


def spoil(home, table):
    path = next(home.glob("indexes/*/catalogue.sqlite"))
    with closing(sqlite3.connect(path)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
        (size,) = database.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"rubbish" * 100)


def test_damage_that_an_update_meets_is_mended_at_once(make_vault, home):
    folder = make_vault({"a.md": BEES})
    changes(folder)
    spoil(home, "files")
    with opened(folder) as (_, update, _):
        assert (update.rebuilt, update.notes) == (True, 1)


@pytest.mark.parametrize("table", ["shelves", "notes", "vectors"])
def test_damage_that_searches_meet_is_mended_under_them(make_vault, home, table):
    folder = make_vault({"a.md": BEES})
    found(folder, "bees")
    spoil(home, table)
    with opened(folder) as (index, _, _):
        vault = Vault(index, Settings().weights)
        answers = parallel_map(vault.search, [Query(text="bees")] * 4)
    assert [[hit.source.location for hit in answer.hits] for answer in answers] == [["a.md"]] * 4


def test_damage_to_the_embeds_is_mended_under_a_search(make_vault, home):
    folder = make_vault({"a.md": BEES, "b.md": "![[a]]"})
    changes(folder)
    spoil(home, "embeds")
    assert found(folder, "bees")[0] == "a.md"


def test_indexing_an_unchanged_vault_loads_no_model_and_no_parser(make_vault, models):
    note = make_vault({"a.md": BEES}) / "a.md"
    os.utime(note, (1e9, 1e9))
    found(note.parent, "bees")
    command = ["-X", "importtime", "-c", "from drp._cli import main; main()", "index", "--vault", note.parent]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    assert "nothing changed" in done.stdout
    assert [name for name in ("numpy", "onnxruntime", "sqlalchemy", "markdown_it") if name in done.stderr] == ["numpy"]
