import io
import json
import zipfile

import excerpted
import pytest
from excerpted import store_excerpts
from loopback import page
from outside import FILLER, MOON, TIDES
from scripted import drafted
from support import QUESTION, drp

from drp import research
from drp._api.bundles import verify_bundle
from drp._api.exporting import export
from drp._errors import UsageError
from drp._records import Section
from drp._report.exports import unpacking
from drp._report.exports.bundle import sha256, to_zip


def unzipped(store, run):
    archive = zipfile.ZipFile(io.BytesIO(export(store, run, "bundle").content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def files(store, run, no_models):
    return unzipped(store, run)


@pytest.fixture
def verify(tmp_path):
    def check(content):
        (tmp_path / "b.zip").write_bytes(content if isinstance(content, bytes) else to_zip(content))
        return verify_bundle(tmp_path / "b.zip", lambda *_: None)

    return check


def forged(files, places, old=b"falls by 30%", new=b"falls by 80%"):
    """Changed by someone who also makes the hashes anew."""
    files = {name: text.replace(old, new) if name.startswith(places) else text for name, text in files.items()}
    manifest = json.loads(files.pop("manifest.json")) | {"files": {name: sha256(text) for name, text in files.items()}}
    return files | {"manifest.json": json.dumps(manifest).encode()}


def test_a_real_run_passes_on_a_machine_without_its_vault_or_store(store, vault, tmp_path, monkeypatch):
    files = unzipped(store, research(QUESTION, vault=vault).run_id)
    assert not any(str(tmp_path).encode() in content for content in files.values())
    vault.rename(tmp_path / "gone")
    monkeypatch.setenv("DRP_HOME", str(tmp_path / "elsewhere"))
    (tmp_path / "good.zip").write_bytes(to_zip(files))
    (tmp_path / "bad.zip").write_bytes(to_zip(files | {"report.md": files["report.md"] + b"\n"}))
    good, bad = drp("verify", tmp_path / "good.zip"), drp("verify", tmp_path / "bad.zip")
    assert good.returncode == 0 and f"{sha256(files['manifest.json'])}\nPASSED" in good.stdout
    assert bad.returncode == 1 and "report.md was changed" in bad.stdout and "FAILED" in bad.stdout
    assert not (tmp_path / "elsewhere").exists()


def test_a_bundle_holds_no_key_and_no_path_and_still_passes(files, verify):
    everything = b"".join(files.values())
    assert not [secret for secret in (b"/home/ann", b"My Notes", b"hush", b"/opt/x") if secret in everything]
    assert verify(files).passed


@pytest.mark.parametrize(
    ("places", "fault"),
    [
        (("sources/",), "does not stand at"),
        (("result.json",), "is not the report that"),
        (("report.md",), "is not in the report"),
        (("report.md", "result.json"), "does not stand at"),
        (("passages.json",), "does not say"),
    ],
)
def test_new_hashes_do_not_hide_a_change(files, verify, places, fault):
    audit = verify(forged(files, places))
    assert not audit.passed and fault in " ".join(audit.tampering)


@pytest.mark.parametrize(("old", "new"), [(b"30 days", b"90 days"), (b"nowhere", b"trash"), (b"cp -a", b"mv -f")])
@pytest.mark.parametrize(
    "places",
    [("report.md",), ("sources/",), ("report.md", "result.json"), ("report.md", "result.json", "passages.json")],
)
def test_a_bundle_of_excerpts_passes_until_one_is_changed(store, no_models, verify, places, old, new):
    files = unzipped(store, store_excerpts(store))
    assert verify(files).passed and not verify(forged(files, places, old, new)).passed


def test_an_excerpt_changed_only_in_the_data_does_not_pass(store, no_models, verify):
    files = unzipped(store, store_excerpts(store))
    result = json.loads(files["result.json"])
    result["claims"][0]["excerpt"][0]["runs"][0]["text"] = "Snapshots are kept for ever."
    audit = verify(forged(files | {"result.json": json.dumps(result).encode()}, ()))
    assert "of result.json is not in the report" in audit.tampering[0]


def test_a_claim_cut_down_to_a_part_of_its_statement_does_not_pass(files, verify):
    result = json.loads(files["result.json"])
    result["claims"][0]["text"] = "burn fuel."
    audit = verify(forged(files | {"result.json": json.dumps(result).encode()}, ()))
    assert audit.tampering == ["The claim “burn fuel.” of result.json is not in the report."]


def test_a_statement_reworded_everywhere_is_not_borne_out(files, verify):
    result = json.loads(files["result.json"])
    result["claims"][1]["text"] = "Output doubles in a frost."
    result["report"] = result["report"].replace("- Output falls by 30% in", "- Output doubles in")
    changed = files | {"result.json": json.dumps(result).encode(), "report.md": result["report"].encode()}
    audit = verify(forged(changed, ()))
    assert not audit.passed and not audit.tampering and "Output doubles" in audit.unconfirmed[0]


def test_each_changed_missing_or_added_file_is_named(files, verify):
    for name in files.keys() - {"manifest.json"}:
        assert verify(files | {name: files[name] + b" "}).tampering[0].startswith(f"{name} was changed")
        assert f"{name} is missing." in verify({n: text for n, text in files.items() if n != name}).tampering
    assert verify(files | {"more.txt": b""}).tampering == ["more.txt was added: the manifest does not list it."]


def test_what_is_no_readable_bundle_is_refused(files, verify, monkeypatch):
    whole = to_zip(files)
    monkeypatch.setattr(unpacking, "_MOST_BYTES", 1_000_000)
    for content, message in [
        (whole[: len(whole) // 2], "is damaged"),
        (whole[:100] + bytes(50) + whole[150:], "is damaged"),
        ({"a.txt": b""}, "not a bundle"),
        (files | {"../out.txt": b""}, "no bundle has a file named"),
        (files | {"zeros": bytes(1_000_000)}, "would unpack to more than"),
        (files | {"manifest.json": b"[]"}, "is damaged"),
        (files | {"manifest.json": b'{"format": "drp-bundle", "version": 2}'}, "Upgrade drp"),
    ]:
        with pytest.raises(UsageError, match=message):
            verify(content)


@pytest.mark.slow
def test_a_run_on_the_web_passes_without_a_request(store, outside, verify):
    outside.add_article("a.test/a", f"{MOON}\n{FILLER}")
    result = research(TIDES, sources="web")
    asked = len(outside.server.requests)
    audit = verify(unzipped(store, result.run_id))
    assert audit.passed and audit.counts["supported"] and len(outside.server.requests) == asked


@pytest.mark.slow
@pytest.mark.parametrize("language", ["English", "German"])
def test_a_models_own_words_pass_and_a_translation_is_counted_as_unchecked(store, model, vault, verify, language):
    words = {
        "English": "A heat pump gives less heat when the weather is coldest.",
        "German": "Eine Wärmepumpe liefert an den kältesten Tagen weniger Wärme.",
    }
    question = QUESTION if language == "English" else "Was sind die Grenzen einer Wärmepumpe im Winter?"
    model.script |= {
        "plan": {"language": language, "parts": [{"question": question, "search": "heat pump limits in cold weather"}]},
        "draft": drafted(f"{words['English']} [@its output falls on the]"),
        "translate": {"sentences": [{"number": 1, "text": words["German"]}]},
    }
    audit = verify(unzipped(store, research(question, vault=vault).run_id))
    checks = {statement.check for statement in audit.statements if statement.text == words[language]}
    assert audit.passed and checks == {"supported" if language == "English" else "unchecked"}


@pytest.mark.parametrize(
    "name", [" Keep", "Keep ", "Keep [v2]", "Keep] 50%41", "Keep.md", "Ke\u0301ep", "a#b (c", "2024", "1", "a|b"]
)
def test_a_fresh_bundle_passes_whatever_its_notes_are_called(store, verify, monkeypatch, no_models, name):
    monkeypatch.setattr(excerpted, "NOTES", excerpted.NOTES | {f"{name}.md": "Old disks are wiped."})
    monkeypatch.setattr(excerpted, "Section", lambda **_: Section(sub_query="q", paragraphs=[["Bucket", name]]))
    audit = verify(unzipped(store, store_excerpts(store)))
    assert (audit.tampering, audit.unconfirmed) == ([], [])
    assert f"{name}.md" in {verdict.source for verdict in audit.statements}


def test_a_fresh_bundle_passes_with_a_bracket_in_a_pages_title(store, outside, verify):
    outside.add(
        "a.test/a", page("Tides] and [the Moon", f"{MOON}\n{FILLER}"), title="Tides] and [the Moon", content=MOON
    )
    result = research(TIDES, sources="web")
    assert "Tides\\] and" in result.report
    assert verify(unzipped(store, result.run_id)).passed
