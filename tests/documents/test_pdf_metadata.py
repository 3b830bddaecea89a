"""A paper's title, authors, year and DOI."""

import pytest
from pdfs import read, shifted, sideways, text, wrapped

from drp._records import Metadata

TITLE = "How far bees fly over farmland"
AUTHORS = ["Ana de Souza", "Wei Li", "Tom R. Okafor"]
PROSE = "We followed the bees of twelve hives for two summers and found that most stay within a mile of home."
HEAD = [
    text(60, 90, TITLE, size=18),
    shifted(60, 120, "Ana de Souza", ("1,*", 4), ", Wei Li", ("2", 4), " and Tom R. Okafor", ("1", 4)),
    text(60, 140, "University of Porto, Porto 2006, Portugal", size=8),
]
BODY = [text(60, 200, "Abstract", font="bold"), *wrapped(60, 220, f"{PROSE} {PROSE}")]
CITING = wrapped(60, 300, "This confirms the well-known work of Frisch (1967), doi:10.1234/cited.9, on the dance.")


def xmp(title, properties):
    spaces = 'xmlns:rdf="r" xmlns:dc="d" xmlns:prism="p"'
    return f"<rdf:RDF {spaces}><rdf:Description><dc:title>{title}</dc:title>{properties}</rdf:Description></rdf:RDF>"


@pytest.mark.parametrize(
    "imprint",
    [
        [text(60, 40, "Apidology 12 (2021) 33-45, https://doi.org/10.5555/bees.12", size=8)],
        [text(60, 165, "Apidology 12(3), 2021. DOI: 10.5555/bees.12")],
        [text(60, 700, "Received 2 May 2019; Published 3 June 2021", size=8), text(60, 730, "doi:10.5555/bees.12")],
    ],
)
def test_the_first_page_is_believed_before_junk_metadata_and_cited_works(imprint):
    about = read(HEAD + BODY + CITING + imprint, Title="Microsoft Word - draft 3", Author="jsmith").metadata
    assert (about.title, about.authors, about.year, about.doi) == (TITLE, AUTHORS, 2021, "10.5555/bees.12")
    assert about.author == "Ana de Souza, Wei Li and Tom R. Okafor"


def test_a_paper_that_prints_no_doi_or_date_gets_none():
    about = read(HEAD + BODY + CITING, CreationDate="D:20240101").metadata
    assert (about.authors, about.year, about.doi) == (AUTHORS, None, "")


@pytest.mark.parametrize("stated", ["Ana de Souza", "Peter Typesetter"])
def test_the_byline_completes_or_corrects_the_stated_author(stated):
    assert read(HEAD + BODY, Author=stated).metadata.authors == AUTHORS


def test_xmp_gives_the_journal_and_the_doi_unless_it_is_a_figures():
    own = "<prism:doi>10.5555/Bees.12</prism:doi><prism:coverDate>2020-03-01</prism:coverDate>"
    own += "<prism:publicationName>Apidology</prism:publicationName>"
    packets = xmp(TITLE, own) + xmp("A map of the hives", "<prism:doi>10.5555/map</prism:doi>")
    about = read(HEAD + BODY, xmp=packets).metadata
    assert (about.doi, about.year, about.venue) == ("10.5555/bees.12", 2020, "Apidology")


def test_an_arxiv_stamp_gives_the_doi_and_the_year():
    about = read([*HEAD, *BODY, sideways(30, 600, "arXiv:2305.01234v2 [q-bio.PE] 5 Jan 2024")]).metadata
    assert (about.title, about.doi, about.year) == (TITLE, "10.48550/arxiv.2305.01234", 2024)


@pytest.mark.parametrize(("stated", "author"), [("Jane Doe", "Jane Doe"), ("jdoe", ""), ("Windows User", "")])
def test_a_pdf_that_is_no_paper_has_no_year_and_no_doi(stated, author):
    page = [text(60, 90, "Minutes of the meeting", size=18), text(60, 120, "March 2021"), *CITING]
    page.append(text(60, 760, "© 2021 The Bee Club"))
    assert read(page, Title="minutes.docx", Author=stated).metadata == Metadata(author=author)
