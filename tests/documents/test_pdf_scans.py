"""Scanned pages, with and without OCR."""

import sys
from pathlib import Path

import pytest
from pdfs import pdf_of, read, scan, text, wrapped

import drp
from drp._documents import has_ocr
from drp._documents.pdf import scans
from drp._errors import UnreadableError
from drp._sources.vault import index

COVER = [text(40, 60, "Your papers are enclosed.")]
CLAUSE = "The roof is insured against storms for 4,000 pounds, but only if it is inspected every year."
SCAN = scan(wrapped(40, 80, CLAUSE, 50, size=12, leading=16))
ADVICE = "; pip install 'drp[ocr]' reads scans with OCR"


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(scans, "has_ocr", lambda: False)


@pytest.mark.parametrize(
    ("pages", "unread"),
    [
        ([COVER, []], ""),
        ([COVER, SCAN], "page 2 is scanned" + ADVICE),
        ([COVER, [*SCAN, text(40, 770, "Downloaded on Monday")]], "page 2 is scanned" + ADVICE),
        ([COVER, SCAN, SCAN, SCAN, COVER, SCAN], "pages 2 to 4 and 6 are scanned" + ADVICE),
    ],
)
def test_scanned_pages_are_named_and_blank_ones_are_not(without_ocr, pages, unread):
    document = read(*pages)
    assert document.metadata.unread == unread
    assert document.sentences[0].text == "Your papers are enclosed."


def test_a_sentence_is_not_joined_across_a_page_that_was_not_read(without_ocr):
    before, after = "The insurer will pay for all of the damage that was done by the", "owner of the house."
    document = read([text(40, 700, before)], SCAN, [text(40, 60, after)])
    assert [sentence.text for sentence in document.sentences] == [before, after]


def test_a_file_of_nothing_but_scans_is_refused_with_advice(without_ocr):
    with pytest.raises(UnreadableError, match=r"pages 1 and 2 are scanned; pip install 'drp\[ocr\]'"):
        read(SCAN, SCAN)


def test_too_many_scanned_pages_are_refused_before_ocr_starts(monkeypatch):
    monkeypatch.setattr(scans, "MOST_OCR_PAGES", 1)
    monkeypatch.setattr(scans, "run_job", lambda *_: pytest.fail("OCR was started"))
    assert "OCR reads at most 1 pages" in read(COVER, SCAN, SCAN).metadata.unread


def test_a_text_layer_that_a_scanner_added_is_marked_as_ocr(without_ocr):
    document = read([*SCAN, "3 Tr", *wrapped(40, 80, CLAUSE, 50)])
    assert (document.text, document.blocks[0].is_ocr, document.metadata.unread) == (CLAUSE, True, "")


def test_ocr_reads_a_scanned_page_and_marks_its_text(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(__file__).parents[2] / ".tools" / "ocr")])
    assert has_ocr(), "run `make test`, which installs the ocr extra first"
    document = read(COVER, SCAN)
    found = [(s.page, s.text, document.blocks[s.block].is_ocr) for s in document.sentences]
    assert found == [(1, "Your papers are enclosed.", False), (2, CLAUSE, True)]
    assert not document.metadata.unread


def test_a_report_names_unread_pages_and_the_file_is_read_again_once_ocr_is_there(make_vault, without_ocr, monkeypatch):
    vault, question = make_vault({"Policy.pdf": pdf_of([COVER, SCAN])}), "Is the roof insured against storms?"
    result = drp.research(question, vault=vault, persist=False)
    assert not result.answered and "could not be read in full (Policy.pdf)" in result.report
    recognised = [[CLAUSE, 40, 500, 80, 12]]
    monkeypatch.setattr(scans, "run_job", lambda *_: {"pages": [recognised]})
    for module in (scans, index):
        monkeypatch.setattr(module, "has_ocr", lambda: True)
    report = drp.research(question, vault=vault, persist=False).report
    assert "[VAULT] [OCR]" in report and "in full" not in report
