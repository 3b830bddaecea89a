import json
import random
from pathlib import Path

import pytest
from support import locations, pdf

import drp
from drp._api.exporting import export
from drp._api.verifying import verify_report
from drp._sources.vault.library import read_export
from drp._store import Store

QUESTION = "Why does the sea rise and fall with the tides?"
MOON = "The sea rises and falls with the tides because the gravity of the Moon pulls on the water."
BIB = r"""% exported
@string{oc = "Oceans \& Coasts"}
@Article{muller2019tides,
  Title = {On {Lunar} Tides}, Author = {M{\"u}ller, Zo{\"e} and {Tide Institute} and others},
  journal = oc, date = {2019-04}, doi = {https://doi.org/10.1234/A\_B}, file = {FILE},
}
@book{bees, title = {Bees}, author = {Ann Lee}, year = 2001, abstract = {In May 40% of colonies swarm, as hives fill.}}
"""


@pytest.fixture
def library(tmp_path, monkeypatch):
    path = tmp_path / "zotero" / "My Library.bib"
    path.parent.mkdir()
    monkeypatch.setenv("DRP_LIBRARY", str(path))
    return path


def bibtex_of(result):
    with Store() as store:
        return export(store, result.run_id, "bib").content.decode()


@pytest.mark.parametrize(
    "field", ["files/7/a b.pdf", "Full Text:files/7/a b.pdf:application/pdf", ":{folder}/files/7/a b.pdf:PDF;gone.pdf"]
)
def test_an_attached_file_is_searched_and_cited_by_its_record(make_vault, library, field):
    paper = library.parent / "files" / "7" / "a b.pdf"
    paper.parent.mkdir(parents=True)
    paper.write_bytes(pdf([[MOON]]))
    library.write_text(BIB.replace("FILE", field.replace("{folder}", str(library.parent))))
    vault = make_vault({"Bread.md": "Dough needs salt."})
    result = drp.research(QUESTION, vault=vault)
    assert locations(result) == {str(paper)}
    assert f"[On Lunar Tides › p. 1]({paper.as_uri()}#page=1)" in result.report
    assert ("gone.pdf" in result.report) == ("gone.pdf" in field)
    bibtex = bibtex_of(result)
    assert "@article{muller2019tides,\n  author = {Müller, Zoë and {Tide Institute}}" in bibtex
    assert all(part in bibtex for part in (r"{Oceans \& Coasts}", "{2019}", "{10.1234/a_b}"))
    assert verify_report(Path(result.path), str(vault), lambda *_: None, offline=True).supported_share == 1


@pytest.mark.parametrize(
    "notes", [{"@muller2019tides.md": MOON}, {"Tides.md": f"---\ncitekey: Muller2019Tides\n---\n{MOON}"}]
)
def test_a_note_gets_the_record_of_its_citekey_and_follows_an_edit(make_vault, library, notes):
    library.write_text(BIB.replace("FILE", ""))
    vault = make_vault(notes)
    assert drp.research(QUESTION, vault=vault, persist=False).sources[0].year == 2019
    library.write_text(BIB.replace("FILE", "").replace("2019-04", "2021"))
    assert drp.research(QUESTION, vault=vault, persist=False).sources[0].year == 2021


def test_an_abstract_stands_in_for_a_paper_that_is_not_at_hand(make_vault, library):
    library.write_text(BIB.replace("FILE", "") + "@article{broken, title = {never closed\n")
    result = drp.research("When do bee colonies swarm?", vault=make_vault({"Bread.md": "Dough needs salt."}))
    assert result.claims[0].text == "In May 40% of colonies swarm, as hives fill."
    assert "abstract only" in result.report and "My Library.bib" in result.report


def test_csl_json_gives_the_same_record(library):
    item = {
        "id": "http://zotero.org/items/X",
        "citation-key": "muller2019tides",
        "title": "On <i>Lunar</i> Tides",
        "author": [{"family": "Müller", "given": "Zoë"}, {"literal": "Tide Institute"}],
        "container-title": "Oceans & Coasts",
        "issued": {"date-parts": [["2019", 4]]},
        "DOI": "10.1234/a_b",
    }
    library.write_text(BIB.replace("FILE", ""))
    expected = read_export(library).references[0]
    library.write_text(json.dumps([item, "junk"]), encoding="utf-16")
    export = read_export(library)
    assert (export.references, export.faults) == ([expected], ["item 2"])


@pytest.mark.parametrize("text", [None, "", "just some words", "[1, 2", "{}", '{"items": 3}'])
def test_a_library_that_cannot_be_used_is_named(vault, library, text):
    if text is not None:
        library.write_text(text)
    with pytest.raises(drp.UsageError, match=r"My Library\.bib.*`library`"):
        drp.research(QUESTION, vault=vault)


def test_a_damaged_export_gives_records_or_a_message(library):
    chance = random.Random(0)
    for _ in range(150):
        text = list(BIB)
        for _ in range(4):
            text[chance.randrange(len(text))] = chance.choice('{}\\"@,=$%~:;#')
        library.write_text("".join(text))
        try:
            assert read_export(library).references
        except drp.UsageError as error:
            assert "Export it again" in str(error)


@pytest.mark.parametrize(
    ("name", "is_named"),
    [("Tides.pages", True), ("tide_tables.pdf", True), ("sea tides.jpg", True), ("tides.png", False), ("x.pdf", False)],
)
def test_an_unread_file_whose_name_matches_the_question_is_named(make_vault, name, is_named):
    vault = make_vault({"a.md": MOON, name: b"\0\1", "Private/Tides.pages": b"\0", ".drpignore": "Private/"})
    report = drp.research(QUESTION, vault=vault, persist=False).report
    assert (f"The answer may be in {name}" in report.replace("\\", "")) == is_named
    assert "Private" not in report
