import os
import unicodedata
from contextlib import closing

import pytest

from drp._models import Models
from drp._records import Source
from drp._settings import Settings
from drp._sources.vault import Index, index
from drp._sources.vault.notes import SkipReason
from drp._sources.vault.scan import Scan
from drp._verify.independence import SourceClusters, shingles

BEES = "Bees swarm in May when the hive is crowded and the old queen leaves with half of the workers."


def updated(folder, progress=lambda *_: None):
    with closing(Index(folder, Settings(), Models(Settings(), progress), progress)) as opened:
        return opened.update(lambda _: [])


@pytest.mark.parametrize(
    "copy",
    [
        "Bees.sync-conflict-20240301-101500-ABCDEF7.md",
        "Bees (Ana's conflicted copy 2024-03-01).md",
        "Bees (Ana's conflicted copy 2024-03-01 (1)).md",
        "Bees (In Konflikt stehende Kopie von Ana 2024-03-01).md",
        "Bees (conflicted copy 2024-03-01 101500).md",
        "Bees (Conflicted copy Ana's phone 202403011015).md",
        "Bees (Case Conflict).md",
        "Bees_conflict-20240301-101500.md",
        "Bees-DESKTOP-4F7K2QX.md",
    ],
)
def test_a_conflict_copy_is_read_only_where_its_original_is_gone(make_vault, copy):
    scan = Scan(make_vault({"Bees.md": BEES, copy: "Other words.", f"alone/{copy}": BEES}), [])
    assert scan.skipped == {copy: SkipReason.CONFLICT_COPY}
    assert set(scan.stamps) == {"Bees.md", f"alone/{copy}"}


def test_logseqs_earlier_versions_are_left_out(make_vault):
    copies = ["logseq/bak/pages/Bees/1.md", "graph/logseq/version-files/base/Bees.md", "logseq/.recycle/Bees.md"]
    scan = Scan(make_vault(dict.fromkeys([*copies, "pages/Bees.md", "bak/Bees.md"], BEES)), [])
    assert set(scan.stamps) == {"pages/Bees.md", "bak/Bees.md"}
    assert scan.skipped == dict.fromkeys(["logseq/bak/", "graph/logseq/version-files/"], SkipReason.BACKUPS)


def test_names_that_only_look_like_conflict_copies_are_read(make_vault):
    names = ["", " 2", " (1)", " (conflict)", " (Conflict in 2024-03-01 talks)", "-DESKTOP-setup", ".sync-conflict"]
    assert Scan(make_vault({f"Bees{name}.md": BEES for name in names}), []).skipped == {}


@pytest.mark.parametrize(
    ("name", "text", "clusters"),
    [
        ("Bees 2.md", BEES.replace("May", "June").replace("half", "most"), 1),
        ("Bees-Ana’s MacBook Air.md", BEES.replace("May", "June").replace("half", "most"), 1),
        ("Bees 2.md", "A colony divides in late spring, and scouts then look for a dry cavity.", 2),
        ("Wasps.md", BEES.replace("May", "June").replace("half", "most"), 2),
    ],
)
def test_where_the_name_leaves_doubt_the_text_decides(name, text, clusters):
    notes = {"Bees.md": BEES, name: text}
    sources = [(Source(id=n, source_class="VAULT", location=n, title="", digest=""), shingles(notes[n])) for n in notes]
    assert SourceClusters(sources, own_notes_are_one=False).count(notes) == clusters


@pytest.mark.parametrize(("name", "setting"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_patterns_find_names_whose_accents_are_saved_the_other_way(make_vault, name, setting):
    files = {unicodedata.normalize(name, f"{folder}/a.md"): BEES for folder in ("Privé", "Modèles")}
    files[".drpignore"] = unicodedata.normalize(setting, "\r\nPrivé/\r\n").encode("utf-16")
    files[".obsidian/templates.json"] = unicodedata.normalize(setting, '{"folder": "Modèles"}')
    assert sorted(Scan(make_vault(files), []).skipped.values()) == [SkipReason.TEMPLATES, SkipReason.IGNORED]


@pytest.mark.skipif(os.name != "posix", reason="makes links and a pipe")
def test_what_is_no_plain_file_is_listed(make_vault):
    folder = make_vault({"a.md": BEES, ".b.md.icloud": "", "d/" * 101 + "a.md": BEES, "huge.pdf": ""})
    (folder / "x.md").symlink_to("y.md")
    (folder / "y.md").symlink_to("x.md")
    os.mkfifo(folder / "pipe.md")
    os.truncate(folder / "huge.pdf", 200_000_001)
    skipped = Scan(folder, []).skipped
    assert skipped.keys() == {"b.md", "d/" * 101, "huge.pdf", "x.md", "y.md", "pipe.md"}
    assert "iCloud" in skipped["b.md"] and "200 MB" in skipped["huge.pdf"] and "deep" in skipped["d/" * 101]


def test_files_that_change_or_vanish_after_the_scan(make_vault):
    folder = make_vault(dict.fromkeys(("a.md", "changes.md", "vanishes.md"), BEES))

    def meddle(*_):
        (folder / "vanishes.md").unlink(missing_ok=True)
        (folder / "changes.md").write_text("#archived")

    assert updated(folder, meddle).skipped == {
        "changes.md": SkipReason.ARCHIVED,
        "vanishes.md": "cannot be opened: no such file or directory",
    }
    (folder / "changes.md").write_text(BEES)
    assert (updated(folder).notes, updated(folder).skipped) == (2, {})


@pytest.mark.parametrize("field", ["title", "citekey"])  # the one fails in the keyword index, the other in SQLite
def test_a_file_that_cannot_be_stored_costs_no_other(make_vault, monkeypatch, field):
    def read_notes(path, *rest):
        (work,), members = real(path, *rest)
        return [
            type(work)(work.source.replace(**{field: "\ud83d"}), work.document) if path == "3.md" else work
        ], members

    real, folder = index.read_notes, make_vault({f"{n}.md": BEES for n in range(5)})
    with monkeypatch.context() as patch:
        patch.setattr(index, "read_notes", read_notes)
        update = updated(folder)
    assert (update.notes, update.passages, update.unreadable) == (4, 4, ["3.md"])
    assert "could not be stored" in update.skipped["3.md"]
    assert updated(folder).notes == 5
