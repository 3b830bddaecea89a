import random

import pytest
from fuzz_targets import sound
from limits import book

from drp._documents import read_document
from drp._errors import UnreadableError

DC = 'xmlns="http://purl.org/dc/elements/1.1/"'
NAV = (
    '<item id="toc" href="toc" properties="nav"/>',
    '<html><nav><a href="one%201#top">The <b>Hive</b></a><a href="three">III</a></nav></html>',
)
NCX = (
    '<item id="toc" href="toc" media-type="application/x-dtbncx+xml"/>',
    '<ncx><navPoint><navLabel><text>The Hive</text></navLabel><content src="one%201"/></navPoint>'
    '<navPoint><navLabel><text>III</text></navLabel><content src="three"/></navPoint></ncx>',
)


def read(*arguments):
    return read_document(book(*arguments), ".epub")


@pytest.mark.parametrize("seed", range(5))
def test_words_come_out_in_the_order_of_the_spine(seed):
    chance, words, chapters = random.Random(seed), [], {}
    forms = ["<p>{}</p>", "<article><p>{}</p></article>", "<ul><li>{}</li></ul>", '<div><a id="x"/>{}</div>']
    for name in chance.sample(range(100), 5):
        parts = [[f"w{chance.randrange(10**6)}" for _ in range(chance.randint(1, 30))] for _ in range(6)]
        chapters[f"c{name}"] = "".join(chance.choice(forms).format(" ".join(part)) for part in parts)
        words += [word for part in parts for word in part]
    document = read(chapters)
    sound(document)
    assert " ".join(document.text[each.start : each.end] for each in document.sentences).split() == words


@pytest.mark.parametrize(("item", "contents"), [NAV, NCX])
def test_a_chapter_stands_under_its_own_title_or_that_in_the_contents(item, contents):
    chapters = {
        "cover": '<img src="cover.png"/>',
        "one 1": "<p>Bees hum.</p>",
        "two": "<p>They also dance.</p>",
        "three": "<h2>Wax</h2><p>It melts.</p>",
    }
    sentences = read(chapters, item, {"book/toc": contents}).sentences
    assert [(each.heading, each.text) for each in sentences] == [
        ("The Hive", "Bees hum."),
        ("The Hive", "They also dance."),
        ("Wax", "It melts."),
    ]


def test_the_numbers_of_notes_and_pages_stay_out_of_the_text():
    body = '<p>Café 10<a epub:type="noteref">3</a> has <span role="doc-pagebreak">41</span>2 hives.</p>'
    assert [each.text for each in read({"one": body}).sentences] == ["Café 10 has 2 hives."]


def test_a_book_has_its_title_authors_and_year():
    details = (
        f"<metadata {DC}><title>Bees</title><creator>A Ng</creator><creator>B Oz</creator><date>1999</date></metadata>"
    )
    about = read({"one": "<p>Bees hum.</p>"}, details).metadata
    assert (about.title, about.authors, about.year) == ("Bees", ["A Ng", "B Oz"], 1999)


def encrypting(path):
    return book({"one": "<p>Bees hum.</p>"}, "", {"META-INF/encryption.xml": f'<e><reference URI="{path}"/></e>'})


def test_an_encrypted_font_does_not_lock_a_book():
    assert read_document(encrypting("book/font.otf"), ".epub").text == "Bees hum."


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: encrypting("book/one"), "DRM"),
        (lambda: book({"one": '<img src="page.png"/>'}), "only pictures"),
        (lambda: book({"one": " " * 50_000_000}), "when unpacked"),
        (lambda: book(dict.fromkeys(map(str, range(2001)), "")), "2,000 chapters"),
        (lambda: b"not a zip", "not an EPUB file"),
    ],
)
def test_a_book_that_cannot_be_read_says_why(make, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_document(make(), ".epub")
