import io
import json
import sys
import zipfile

import docx
import lxml.html
import pypdfium2
import pytest
from excerpted import store_excerpts
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from support import drp

from drp._api.exporting import export
from drp._errors import UsageError
from drp._records import Request, Source
from drp._report.exports.bibtex import to_bibtex
from drp._report.exports.references import authors_of, items

TITLE = "Do heat pumps work in a frost?"


def source(**details):
    return Source(
        **{"id": "abcdef12", "source_class": "WEB", "location": "https://a.test/", "title": "T", "digest": ""} | details
    )


def test_a_pdf_has_the_statements_as_text_and_their_quotes_as_linked_footnotes(store, run):
    content = export(store, run, "PDF").content
    pdf = pypdfium2.PdfDocument(content)
    text = " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())
    assert pdf.get_metadata_value("Title") == TITLE
    assert text.count('Fitters type #panic("x") and $x$ or @ref into forms.') == 2
    assert text.count("“A heat pump does not burn fuel.”") == 1  # though it is cited twice
    assert "Sources disagree." in text and "Тепловой насос" in text
    assert b"https://a.test/frost#:~:text=Output" in content


def test_a_pdf_has_excerpts_in_their_form_and_the_apparatus_last(store):
    exported = export(store, store_excerpts(store), "pdf")
    pages = pypdfium2.PdfDocument(exported.content)
    text = " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())
    in_order = ["partly answered", "Restore › One file", "3. Mount", "4. Copy it out: cp -a", "terminal nowhere"]
    in_order += ["Danger: Repo password", "α ≤ β", "Also close: NAS", "How this report was made", "CONVERGED"]
    assert sorted(in_order, key=text.index) == in_order and not exported.warnings


def test_a_word_file_has_excerpts_in_their_form_and_the_apparatus_last(store):
    document = docx.Document(io.BytesIO(export(store, store_excerpts(store), "docx").content))
    styles = {paragraph.text: paragraph.style.name for paragraph in document.paragraphs}
    assert styles["4.\tCopy it out:"] == "Excerpt" and styles["cp -a ~/mnt/tax /home/jo\n  sync"] == "Code"
    assert styles["Sync is not backup."] == "Inner Quotation"
    assert [style for text, style in styles.items() if "CONVERGED" in text] == ["Small Print"]
    assert [cell.text for cell in document.tables[0].rows[2].cells] == ["terminal", "nowhere"]
    strong = [run.text for each in document.paragraphs for run in each.runs if run.style.name == "Strong"]
    assert "Snapshots are kept for 30 days." in strong and "To get a file back:" not in strong
    assert not document.element.xpath("//w:footnoteReference")


def test_a_character_that_no_font_has_is_reported(store, run_with):
    run = run_with({"https://a.test/box": ("Box", "No font has the letter \u0378 at all.", {})})
    exported = export(store, run, "pdf")
    assert exported.content.startswith(b"%PDF") and "No font on this machine has" in exported.warnings[0]


def test_a_word_file_has_real_footnotes_tables_and_directions(store, run):
    content = export(store, run, "docx").content
    document, archive = docx.Document(io.BytesIO(content)), zipfile.ZipFile(io.BytesIO(content))
    footnotes = ["".join(entry.itertext()) for entry in etree.fromstring(archive.read("word/footnotes.xml"))][2:]
    assert len(footnotes) == len(document.element.xpath("//w:footnoteReference")) == 9
    assert "“A heat pump does not burn fuel.” — Pumps, Notes/Pumps.md" in footnotes[0]
    assert b"https://a.test/frost#:~:text=Output" in archive.read("word/_rels/footnotes.xml.rels")
    assert document.tables[0].cell(1, 0).text == "Heat pump"
    assert (document.core_properties.title, document.core_properties.language) == (TITLE, "en")
    [arabic] = [paragraph for paragraph in document.paragraphs if paragraph._p.xpath("w:pPr/w:bidi")]
    assert [(run.text == "R32", bool(run.font.rtl)) for run in arabic.runs[:2]] == [(False, True), (True, False)]


def test_references_are_exported_for_reference_managers(store, run):
    found = {item["id"]: item for item in json.loads(export(store, run, "csl").content)}
    assert found["vanderberg2021cop"]["author"] == [
        {"family": "van der Berg", "given": "Zoë"},
        {"literal": "IEA Heat Pump Centre"},
    ]
    assert [found[key]["type"] for key in ("vanderberg2021cop", "pumps", "Pap:20")] == [
        "article-journal",
        "manuscript",
        "webpage",
    ]
    bibtex = export(store, run, "bib").content.decode()
    assert "@article{vanderberg2021cop,\n  author = {van der Berg, Zoë and {IEA Heat Pump Centre}}," in bibtex
    assert r"journal = {Energy \& Buildings}" in bibtex and "doi = {10.1/a_b}" in bibtex


@pytest.mark.parametrize(
    ("line", "families"),
    [
        ("Ann Lee, Bo Chen and Cy Diaz", ["Lee", "Chen", "Diaz"]),
        ("Lee, Ann, Chen, B.", ["Lee", "Chen"]),
        ("Martin Luther King, Jr.; NASA", ["King", "NASA"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
        ("[[Ludwig van Beethoven]]", ["van Beethoven"]),
    ],
)
def test_a_line_of_authors_is_taken_apart(line, families):
    assert [name.family for name in authors_of(source(author=line))] == families


@pytest.mark.parametrize(
    ("details", "key"),
    [
        ({"title": "Beds 2026"}, "beds2026"),
        ({"title": "beds2026"}, "beds2026"),
        ({"title": "2026-03-01"}, "20260301"),
        ({"title": "Beds 2025"}, "beds20252026"),
        ({"title": "2026 beds", "author": "Ann Lee"}, "lee2026beds"),
    ],
)
def test_a_key_has_its_year_once(details, key):
    assert items([source(year=2026, **details)])[0]["id"] == key


@given(st.text(), st.text(), st.text())
def test_any_source_gives_one_balanced_entry_and_a_key_of_its_own(title, author, citekey):
    twins = [
        source(id=name, title=title, author=author, citekey=citekey, url=f"https://a.test/{title}") for name in "ab"
    ]
    entry = to_bibtex(twins[:1])
    depths = [entry[:end].count("{") - entry[:end].count("}") for end in range(entry.index("{") + 1, len(entry))]
    assert min(depths[:-1]) > 0 and depths[-1] == 0
    assert len({item["id"].lower() for item in items(twins)}) == 2


def test_references_are_set_in_a_style(store, run):
    apa, ieee = (export(store, run, "md", style).content.decode() for style in ("APA", "ieee"))
    assert r"van der Berg, Z., & IEA Heat Pump Centre. (2021). COP {at 50% of \#1. *Energy & Buildings*." in apa
    assert r"- *Pumps*. (n.d.). \[Unpublished note\]. [[Notes/Pumps|Pumps]]" in apa
    assert "Retrieved March 1, 2026, from <https://a.test/frost>" in apa and "&lt;b>*. (n.d.)" in apa
    assert r"- \[3\] Z. van der Berg" in ieee
    assert "<i>Energy &amp; Buildings</i>" in export(store, run, "html", "apa").content.decode().replace("em>", "i>")


@pytest.mark.parametrize("style", [None, "apa"])
def test_the_bibliography_gives_the_path_of_a_note(store, run, style):
    html, word, pdf = (export(store, run, format, style).content for format in ("html", "docx", "pdf"))
    bibliographies = [
        lxml.html.fromstring(html).find_class("bibliography")[0].text_content(),
        " ".join(p.text for p in docx.Document(io.BytesIO(word)).paragraphs if p.style.name == "Bibliography"),
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split("Bibliography")[1],
    ]
    for text in bibliographies:
        assert " Notes/Pumps.md" in text


def test_what_cannot_be_exported_is_refused_with_the_fix(store, run, tmp_path, monkeypatch):
    (tmp_path / "bad.csl").write_text("<style")
    monkeypatch.setitem(sys.modules, "typst", None)
    for arguments, message in [
        ((run, "odt"), "Choose from: markdown"),
        ((run, "md", "iee"), "Did you mean ieee"),
        ((run, "md", str(tmp_path / "bad.csl")), "cannot be used"),
        ((run, "bibtex", "apa"), "not to bibtex"),
        ((run, "pdf"), r"pip install 'drp\[pdf\]'"),
        ((store.create(Request(question="Why?")).run_id, "docx"), "drp resume"),
    ]:
        with pytest.raises(UsageError, match=message):
            export(store, *arguments)


def test_the_command_prints_text_and_saves_files_under_new_names(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Heat Pumps in a Frost.zip").write_text("mine")
    assert drp("export", run, "--format", "zip").stdout == "Heat Pumps in a Frost 2.zip\n"
    assert (tmp_path / "Heat Pumps in a Frost.zip").read_text() == "mine"
    assert drp("export", run, "-o", "out/refs.BIB").returncode == 0
    assert (tmp_path / "out" / "refs.BIB").read_text().startswith("@")
    assert f"\n# {TITLE}\n" in drp("export", run).stdout
