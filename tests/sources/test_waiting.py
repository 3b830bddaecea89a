"""What a first run downloads, reads and embeds before it answers."""

import pytest
from support import drp, drp_here, locations

from drp import research, resume
from drp._api import sourcing
from drp._api.indexing import index_contents
from drp._models import hub
from drp._settings import load_settings
from drp._sources.vault import search
from drp._store import Store

NOTES = {"a.md": "Bees swarm in May.", "b.md": "Wasps build paper nests.", "c.md": "Ants farm aphids."}


def unembedded(folder):
    with Store() as store:
        return index_contents(folder, store).unembedded


@pytest.fixture
def backlog(make_vault, monkeypatch):
    monkeypatch.setattr(search, "_EMBED_WITHOUT_ASKING", 1)
    return make_vault(NOTES)


def test_a_run_works_off_a_backlog_and_keeps_the_vectors(backlog, monkeypatch):
    monkeypatch.setattr(sourcing, "_EMBEDDING_SECONDS", 600)
    assert "are embedded" not in research("When do bees swarm?", vault=backlog, persist=False).report
    assert unembedded(backlog) == 0


def test_a_run_says_how_much_is_embedded(backlog, monkeypatch):
    monkeypatch.setattr(sourcing, "_EMBEDDING_SECONDS", 0)
    assert "Only 0 of the vault's 3 passages" in research("When do bees swarm?", vault=backlog, persist=False).report


def test_the_time_limit_bounds_reading_and_a_resumed_run_reads_on(make_vault, monkeypatch):
    monkeypatch.setattr(sourcing, "_LEAST_READING_SECONDS", 0)
    cut_short = research("What do ants farm?", vault=make_vault(NOTES), persist=False, max_seconds=1e-6)
    assert "no time to read 2 new or changed files" in cut_short.report
    assert locations(resume(cut_short.run_id, max_seconds=600)) == {"c.md"}


def test_a_keyless_run_does_not_download_the_conflict_model(make_vault, monkeypatch):
    asked = []
    monkeypatch.setenv("DRP_CONFLICT_MODEL", "nobody/not-in-the-cache")
    monkeypatch.setattr(hub, "_download", lambda *arguments, **_: asked.append(arguments))
    folder = make_vault(NOTES | {"d.md": "Bees never swarm in May."})
    assert "conflicting figures" not in research("What do ants farm?", vault=folder, persist=False).report
    report = research("Do bees swarm in May?", vault=folder, persist=False).report
    assert "Only conflicting figures were sought" in report
    assert "drp index fetches it" in report
    assert not asked


def test_init_offers_notes_only_and_to_index(make_vault, monkeypatch):
    monkeypatch.delenv("DRP_SOURCES")
    folder = make_vault(NOTES)
    done = drp("init", stdin=f"{folder}\n\n\nperhaps\ny\ny\n")
    assert "Answer y or n." in done.stderr
    assert load_settings().sources == ["vault"]
    assert unembedded(folder) == 0
    assert drp_here("init", "--vault", folder).returncode == 0
    assert load_settings().sources == ["vault"]
