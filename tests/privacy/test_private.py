"""What is ignored stays unread, what is private stays closed, and trouble has a way out."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest
from loopback import Response, searxng_reply
from outside import MOON, TIDES
from support import DRP, QUESTION, drp_here, locations
from support import drp as command

import drp
from drp._api import followups, running
from drp._api.deleting import prune
from drp._api.request import map_request
from drp._api.verifying import verify_pasted, verify_report
from drp._files import replace_file
from drp._settings import save_settings
from drp._store import Store

SECRET, CODE = "The code of the garden shed is 4821.", "What is the code of the garden shed?"


@pytest.fixture
def notes(make_vault):
    return make_vault({"Private/Diary.md": SECRET, "Shed.md": "The garden shed has a lock with a code."})


def ignore(vault):
    (vault / ".drpignore").write_text("Private/")


@pytest.mark.parametrize("link", ["Private/Diary", "Diary", ".trash/Old", "Templates/Old", "Archived"])
def test_no_audit_reads_a_note_that_is_left_out(notes, link):
    drp.research(CODE, vault=notes, persist=False)  # so the store has a copy
    ignore(notes)
    for name in (".trash/Old.md", "Templates/Old.md"):
        replace_file(notes / name, SECRET.encode())
    (notes / "Archived.md").write_text(f"---\ntags: [archived]\n---\n{SECRET}")
    (report := notes / "report.md").write_text(f"The code of the shed is 1111. [[{link}]]")
    for audit in (verify_report(report, str(notes), lambda *_: None), verify_pasted(report.read_text(), notes, True)):
        assert audit.unreadable_sources and "4821" not in audit.model_dump_json()


@pytest.mark.parametrize("remove", [ignore, lambda vault: shutil.rmtree(vault / "Private")])
def test_a_follow_up_quotes_no_note_that_is_ignored_or_gone(notes, remove):
    first = drp.research(CODE, vault=notes, persist=False)
    assert "4821" in first.report
    remove(notes)
    assert "4821" not in followups.ask(first.run_id, CODE, {}, running.Callbacks()).model_dump_json()


def test_a_refresh_and_a_resumed_run_drop_an_ignored_note_and_name_a_deleted_one(notes):
    run_id = drp.research(CODE, vault=notes, persist=False).run_id
    ignore(notes)
    assert "4821" not in followups.refresh(run_id, {}, running.Callbacks()).report
    assert "4821" not in drp.resume(run_id, plan=[CODE]).report
    (notes / ".drpignore").unlink()
    shutil.rmtree(notes / "Private")
    assert any("No longer in the vault" in each and "Diary" in each for each in drp.resume(run_id, plan=[CODE]).caveats)


def test_a_follow_up_to_a_question_made_of_the_notes_words_stays_home(outside, make_vault):
    vault = make_vault({"Tides.md": f"{MOON} They fill the [[Zarnik basin]].", "Zarnik basin.md": "It is a tidal bay."})
    made = running.begin(map_request("tides", {"vault": vault, "sources": "vault,web"}), running.Callbacks())
    child = next(each.run_id for each in made.terrain.inquiries if "zarnik" in each.question.lower())
    later = followups.ask(child, "how deep is it?", {}, running.Callbacks()).run_id
    for run_id in (child, later):
        with pytest.raises(drp.UsageError, match="share_vault"):
            followups.ask(run_id, "and how wide?", {"sources": "vault,web"}, running.Callbacks())
    assert not any("zarnik" in str(request.query).lower() for request in outside.server.requests)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_home_is_made_private_and_a_replaced_file_keeps_its_mode_and_link(vault, home, tmp_path):
    home.mkdir(exist_ok=True)
    home.chmod(0o755)
    (kept := tmp_path / "dotfiles.toml").write_text("depth_cap = 2\n")
    (home / "settings.toml").symlink_to(kept)
    save_settings({"depth_cap": 1})
    run_id = drp.research(QUESTION, vault=vault, persist=False).run_id
    assert (home / "settings.toml").is_symlink() and "= 1" in kept.read_text()
    assert (mode(home), mode(kept), mode(home / "runs.sqlite")) == (0o700, 0o600, 0o600)
    (copy := tmp_path / "copy.md").touch(mode=0o640)
    drp_here("export", run_id, "-o", copy)
    assert mode(copy) == 0o640 and QUESTION in copy.read_text()


def test_an_export_replaces_a_note_only_by_force(vault):
    run_id, note = drp.research(QUESTION, vault=vault, persist=False).run_id, vault / "Heat pump.md"
    before = note.read_text()
    assert "--force" in command("export", run_id, "-o", note).stderr and note.read_text() == before
    assert command("export", run_id, "-o", note, "--force").returncode == 0
    assert command("export", run_id, "-o", note).returncode == 0  # it is drp's own by now


def test_no_control_character_or_live_field_reaches_the_terminal_or_the_report(make_vault):
    evil = "\x1b[2J\x9b\u202e"
    text = f'---\ntitle: "Tides \\e[31m"\n---\n{MOON[:-1]}{evil[4:]} (rating:: 5) by 100\\%\\%.'
    vault = make_vault({f"Ti{evil}des.md": text, f"bad{evil}.pdf": b"x"})
    run = command("run", TIDES, "--vault", vault, "--json")
    result = json.loads(run.stdout)
    printed = [command("index", "--vault", vault), command("show", result["run_id"], "events"), run]
    saved = Path(result["path"]).read_text()
    assert result["answered"] and "::" not in saved and "%%" not in saved
    assert not set(evil) - set("[2J") & set(saved + "".join(each.stdout + each.stderr for each in printed))
    assert command("verify", result["path"], "--min-supported", "1").returncode == 0


def test_runs_are_read_on_a_read_only_home_and_pruned_on_a_full_disk(vault, home, monkeypatch):
    first, _ = (drp.research(QUESTION, vault=vault, persist=False).run_id for _ in range(2))
    before = sorted(home.iterdir())
    home.chmod(0o500)
    assert all(QUESTION[:20] in command(*each).stdout for each in (["runs"], ["show", first], ["export", first]))
    assert sorted(home.iterdir()) == before
    home.chmod(0o700)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
        assert [row.run_id for row in prune(None, 1, False).runs] == [first]
    with Store() as store:
        assert len(store.runs()) == 1
    assert sqlite3.connect(home / "runs.sqlite").execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_run_follows_its_vault(vault):
    run_id = drp.research(QUESTION, vault=vault, review_plan=True).run_id
    moved = vault.rename(vault.with_name("moved"))
    assert f"drp resume {run_id} --vault" in command("resume", run_id, "--approve").stderr
    assert command("resume", run_id, "--vault", moved).returncode == 0
    assert list(moved.glob("Reference*"))


def test_a_closed_output_and_a_damaged_store(home):
    closed = subprocess.run([*DRP, "runs"], stderr=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(1))
    assert (closed.returncode, "Traceback" in closed.stderr) == (0, False)
    (home / "runs.sqlite").write_bytes(b"not a database" * 100)
    damaged = command("runs")
    assert (damaged.returncode, "is damaged" in damaged.stderr, "room" in damaged.stderr) == (1, True, False)


def test_a_page_fetched_for_one_sub_query_answers_another_whose_search_failed(outside):
    url, side = outside.add_article("a.test/a", MOON), "Who first measured them?"
    found = searxng_reply([{"url": url}])
    outside.routes["/search"] = lambda request: found if request.query["q"] == side else Response(status=400)
    result = drp.research(TIDES, sources="web", persist=False, review_plan=True, on_plan=lambda _: [TIDES, side])
    assert result.answered and locations(result) == {url}
