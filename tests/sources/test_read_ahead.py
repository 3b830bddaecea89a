import sqlite3
import sys
from contextlib import closing

import pytest
from support import pdf

from drp._models import Models
from drp._settings import Settings
from drp._sources.vault import Index, notes, parallel_parsing

FILES = {
    "a.md": "---\ntitle: Bées\ndate: 2024-05-01\n---\nBees *swarm* in May.",
    "b.pdf": b"%PDF-1.4 and no more",
    "c.pdf": pdf([["Wasps build paper nests."]]),
    "d.txt": "Ants farm aphids.",
    "e.md": "Hornets hunt at dusk. #archived",
}


@pytest.fixture
def indexed(make_vault, tmp_path, monkeypatch):
    folder = make_vault(FILES)

    def index(workers, progress=lambda *_: None):
        home = tmp_path / f"home-{workers}"
        monkeypatch.setenv("DRP_HOME", str(home))
        monkeypatch.setattr(parallel_parsing, "_workers_for", lambda _: workers)
        with closing(Index(folder, Settings(), Models(Settings(), progress), progress)) as opened:
            update = opened.update(lambda _: [])
        with closing(sqlite3.connect(next(home.glob("indexes/*/catalogue.sqlite")))) as database:
            return update, [database.execute(f"SELECT * FROM {table}").fetchall() for table in ("notes", "passages")]

    return index


def test_workers_give_the_same_index(indexed, monkeypatch):
    alone, parsed_here, parse = indexed(0), [], notes.read_document
    monkeypatch.setattr(notes, "read_document", lambda *file: parsed_here.append(file[0]) or parse(*file))
    assert indexed(2) == alone
    assert parsed_here == [FILES["b.pdf"]]


def test_a_file_edited_after_a_worker_parsed_it_is_parsed_again(indexed, tmp_path, monkeypatch):
    take = parallel_parsing.ReadAhead.take

    def take_and_edit(self, path):
        answer = take(self, path)
        if path == "d.txt":
            (tmp_path / "notes" / path).write_text("Termites build mounds.")
        return answer

    monkeypatch.setattr(parallel_parsing.ReadAhead, "take", take_and_edit)
    assert indexed(1) == indexed(0)


@pytest.mark.parametrize("failure", ["cannot start", "dies"])
def test_a_failed_worker_is_reported_and_costs_no_note(indexed, tmp_path, monkeypatch, failure):
    alone, labels = indexed(0), []
    if failure == "dies":
        monkeypatch.setenv("PYTHONHASHSEED", "not a number")
    else:
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert indexed(2, lambda label, *_: labels.append(label)) == alone
    assert sum("parsing process failed" in label for label in labels) == 1


def test_a_small_backlog_and_a_frozen_application_get_no_worker(monkeypatch):
    monkeypatch.setattr(parallel_parsing, "cores", lambda: 2)
    assert (parallel_parsing._workers_for(10**5), parallel_parsing._workers_for(10**8)) == (0, 2)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert parallel_parsing._workers_for(10**8) == 0
