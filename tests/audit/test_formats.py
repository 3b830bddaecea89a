"""Reports in HTML, Word and PDF, and the marked-up copy."""

import docx
import pytest
import typst
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from support import drp_here

from drp._api.verifying import notices_for_claims, verify_report
from drp._errors import UsageError
from drp._features.audit.auditing import read_report
from drp._features.audit.formats import read_as_markdown

A, B, C = "https://a.example/mill_race", "https://b.example/bees", "https://c.example/owls"
EXPECTED = [("The mill opened in 1868.", [A]), ("Bees swarm in May.", [B]), ("Owls hunt 2*3 mice at night.", [C])]


def read(path):
    return [(each.text, [str(c) for c in each.citations]) for each in read_report(read_as_markdown(path)).statements]


def test_html_keeps_links_and_footnotes(tmp_path):
    (tmp_path / "r.html").write_text(
        f'<h1>R</h1><p>The mill opened in 1868 (<a href="{A}">Mills</a>). Bees swarm in May.<sup><a href="#n">2</a>'
        f"</sup></p><p>Owls hunt 2*3 mice at night.<sup>1</sup></p><h2>Sources</h2><ol><li>Owls, {C}</li></ol>"
        f'<p id="n">See <a href="{B}">the trust</a>. <a href="#back">↩</a></p>'
    )
    assert read(tmp_path / "r.html") == EXPECTED


def test_word_keeps_links_and_footnotes(tmp_path):
    document, names = docx.Document(), nsdecls("w", "r")
    link = document.part.relate_to(A, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    paragraph = document.add_paragraph("The mill opened in 1868. ")
    paragraph._p.append(parse_xml(f'<w:hyperlink {names} r:id="{link}"><w:r><w:t>Mills</w:t></w:r></w:hyperlink>'))
    paragraph.add_run(" Bees swarm in May.")._r.append(parse_xml(f'<w:footnoteReference {names} w:id="2"/>'))
    notes = f'<w:footnotes {names}><w:footnote w:id="2"><w:p><w:r><w:t>{B}</w:t></w:r></w:p></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.add_paragraph("Owls hunt 2*3 mice at night.").add_run("1").font.superscript = True
    document.add_heading("Works cited", 4)
    document.add_paragraph(f"Owls, accessed May 1, 2025, {C}", "List Number")
    document.save(tmp_path / "r.docx")
    assert read(tmp_path / "r.docx") == EXPECTED
    assert drp_here("verify", tmp_path / "r.docx", "--offline").stdout.startswith("3 statements: 3 unchecked. Nothing")


def test_pdf_keeps_links_and_footnotes(tmp_path):
    (tmp_path / "r.typ").write_text(
        f'= Report\nThe mill opened in 1868 (#link("{A}")[Mills]). Bees swarm in May.#footnote[#link("{B}")[Trust]]\n\n'
        f'Owls hunt 2\\*3 mice at night \\[2\\].\n\n= References\n\\[2\\] Owls. #link("{C}")'
    )
    (tmp_path / "r.pdf").write_bytes(typst.compile(str(tmp_path / "r.typ")))
    assert read(tmp_path / "r.pdf") == EXPECTED


@pytest.mark.parametrize("name", ["r.pdf", "r.docx", "r.html"])
def test_a_damaged_file_is_explained(tmp_path, name):
    (tmp_path / name).write_bytes(b"\0\1\2\0\0" * 99)
    with pytest.raises(UsageError, match="cannot be read"):
        read_as_markdown(tmp_path / name)


def test_what_kept_the_audit_from_checking_is_said(tmp_path, no_models):
    (tmp_path / "r.md").write_text("Bees swarm in May [[Gone]].\n\nOwls hunt at night [cite: 4].")
    audit = verify_report(tmp_path / "r.md", None, lambda *_: None)
    assert audit.summary == "2 statements: 2 unchecked. Nothing could be checked."
    assert "No source could be read" in audit.notices[0] and "has no address: [4]" in audit.notices[1]
    assert "has no address: [cite: 4]" in notices_for_claims(["Owls hunt [cite: 4]."], ["Owls hunt."])[0]


def test_the_marked_copy_replaces_only_an_earlier_copy(make_vault):
    claim = "Bees swarm in May. [[Bees]]"
    vault = make_vault({"Bees.md": "Bees swarm in May.", "r.md": f"{claim}\n\nPigs \\<b>fly\\</b> high."})
    report, copy = vault / "r.md", vault / "checked.md"
    assert [drp_here("verify", report, "-o", copy).returncode for _ in range(2)] == [0, 0]
    assert f"{claim}\n\n> [!success] Verdicts\n> - **SUPPORTED:** Bees swarm in May." in copy.read_text()
    assert "**UNCITED:** Pigs &lt;b>fly" in copy.read_text()
    for path, message in [(report, "report itself"), (vault / "Bees.md", "exists"), (vault / "a.pdf", "Markdown")]:
        done = drp_here("verify", report, "-o", path)
        assert done.returncode == 2 and message in done.stderr
    assert report.read_text().startswith(claim)


@pytest.mark.parametrize("kind", ["html", "docx", "pdf"])
def test_an_export_of_drps_own_points_to_what_can_be_audited(vault, tmp_path, kind):
    drp_here("run", "What is a refrigerant?", "--vault", vault, "--no-persist")
    drp_here("export", "last", "--format", kind, "-o", tmp_path / f"r.{kind}")
    assert "Audit the report's Markdown file" in drp_here("verify", tmp_path / f"r.{kind}", "--offline").stdout
