"""What each release stored has to open whole. A new release adds a folder; see make_fixture.py."""

import gzip
import json
import shutil
import tomllib
from pathlib import Path

import lxml.html
import pytest
from pydantic import SecretStr
from support import drp_here

import drp
from drp._api import followups
from drp._api.bundles import verify_bundle
from drp._api.exporting import export
from drp._api.reports import report_of, result_of
from drp._api.running import Callbacks
from drp._api.verifying import verify_report
from drp._settings import load_settings
from drp._store import Store

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/runs.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def store(release, home, vault):
    """With its runs pointed at a copy of the vault that they were made on."""
    home.mkdir()
    (home / "runs.sqlite").write_bytes(gzip.decompress((release / "runs.sqlite.gz").read_bytes()))
    with Store() as opened:
        for row in opened.runs():
            opened.put(
                row.run_id, "request", opened.get(row.run_id, "request") | {"vault": str(vault), "persist": False}
            )
        yield opened


def test_every_run_opens_with_its_report_quotes_and_events(release, store):
    assert {row.run_id: row.status for row in store.runs()} == json.loads((release / "runs.json").read_text())
    for row in [row for row in store.runs() if row.status == "finished"]:
        result = result_of(store, row)
        assert drp_here("show", row.run_id).stdout == export(store, row.run_id, "md").content.decode() == result.report
        assert report_of(store, result).draft.claims == result.claims and store.events(row.run_id)
        texts = {source.id: document.text for source, document in store.cited(row.run_id)}
        assert all(texts[q.source][q.start : q.end] == q.quote for claim in result.claims for q in claim.citations)
        page = lxml.html.fromstring(export(store, row.run_id, "html").content).find_class("report")[0]
        assert all(claim.text in page.text_content() for claim in result.claims)
        assert export(store, row.run_id, "pdf").content and export(store, row.run_id, "docx").content


def test_unfinished_runs_go_on_and_finished_ones_can_be_built_on(release, store, no_models):
    runs = {row.question: row.run_id for row in store.runs() if not store.request(row.run_id).parent}
    assert drp.resume(runs["sourdough"], answers="why it rises slowly").answered
    shown = drp.Result.model_validate(store.get(runs["Why does sourdough rise slowly?"], "result"))
    approved = drp.resume(shown.run_id, approve=True)
    assert approved.answered
    assert [sub.text for sub in approved.sub_queries] == [sub.text for sub in shown.plan.sub_queries]
    assert drp.resume(runs["What does a heat pump cost to run?"]).usage.replayed_steps
    heating = next(run for question, run in runs.items() if "in winter" in question)
    changes = followups.refresh(heating, {}, Callbacks()).changes
    assert changes.holds and not (changes.lost or changes.unchecked)


def test_its_saved_reports_and_bundles_still_verify(release, store, vault):
    for result in (result_of(store, row) for row in store.runs() if row.status == "finished"):
        if result.answered:
            for report in (result.report, result.report.partition("\n---\n")[2]):  # with and without frontmatter
                (vault / "Saved.md").write_text(report)
                audit = verify_report(vault / "Saved.md", None, lambda *_: None, offline=True)
                assert audit.supported_share == 1, [each for each in audit.statements if each.check != "supported"]
    assert all(verify_bundle(path, lambda *_: None).passed for path in release.glob("*.zip"))


def test_every_setting_keeps_its_value(release, home, monkeypatch):
    monkeypatch.delenv("DRP_SOURCES")
    home.mkdir()
    written = tomllib.loads(Path(shutil.copy(release / "settings.toml", home)).read_text())

    def plain(value):
        match value:
            case SecretStr():
                return value.get_secret_value()
            case Path():
                return str(value).replace(str(Path.home()), "~")
            case list():
                return list(map(plain, value))
            case dict():
                return {name: plain(each) for name, each in value.items()}
        return plain(value.model_dump(exclude_unset=True)) if hasattr(value, "model_dump") else value

    assert {name: plain(getattr(load_settings(), name)) for name in written} == written
