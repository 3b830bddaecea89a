import random
import sys
from contextlib import suppress

import fuzz
import limits
import pytest
from fuzz_targets import TARGETS
from support import pdf

from drp._documents import read_document
from drp._documents.pdf import pages as pdf_reader
from drp._errors import UnreadableError, UsageError
from drp._features.audit.auditing import read_report
from drp._reasoners.llm.replies import Researching, read_reply
from drp._sources.web.search import Lead
from drp._text.dates import dates

REFUSED = {
    "characters.txt": lambda: b"a" * 10_000_001,
    "characters.html": lambda: b"a" * 10_000_001,
    "lines.md": lambda: b"a\n" * 500_001,
    "levels of lists.md": lambda: b"- " * 51 + b"a",
    "levels of lists and quotes.md": lambda: b">" * 100_000,
    "levels of HTML.html": lambda: b"<p>Bees swarm.</p>" + b"<div>" * 5000 + b"Lost.",
    "table cells.html": lambda: b"<table>" + b"<tr><td colspan=100>a" * 1501,
    "marks of Markdown.md": lambda: b"*a* " * 500_001,
    "HTML tags.html": lambda: b"<p>" * 200_001,
    "when unpacked.docx": lambda: limits.word([b" " * 10**6] * 50),
    "damaged.docx": lambda: limits.word([b" " * 10**6], declared=1000),
    "XML tags.docx": lambda: limits.word([b"<w:p/>" * 2_000_000]),
    "5,000 pages.pdf": lambda: limits.pdf(5001, limits.lines(1)),
    "password.pdf": lambda: pdf([["A."]]).replace(
        b"/Root 1 0 R",
        b"/Root 1 0 R /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >>" % ((b"a" * 32,) * 2),
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit_comes_a_refusal_that_names_it(name):
    reason, suffix = name.split(".")
    with pytest.raises(UnreadableError, match=reason):
        read_document(REFUSED[name](), f".{suffix}")


@pytest.mark.parametrize("name", ["YAML aliases, 9 to the 30th.md", "YAML 100,000 deep.md"])
def test_a_bomb_in_frontmatter_costs_only_metadata(name):
    document = read_document(limits.FILES[name]().encode(), ".md")
    assert [sentence.text for sentence in document.sentences] == ["Bees swarm in May."]


@pytest.mark.parametrize(
    "note",
    [
        f"# {'word ' * 4000}\n\n" + "Bees swarm.\n\n" * 200,
        f"| {'word ' * 4000} |\n| - |\n" + "| a |\n" * 200,
        f"---\naliases: [&a {'word ' * 4000}{', *a' * 500}]\n---\nBees swarm.",
    ],
    ids=["heading", "column", "alias"],
)
def test_what_is_repeated_for_each_sentence_cannot_multiply_a_note(note):
    assert len(read_document(note.encode(), ".md").model_dump_json()) < 10 * len(note)


def test_a_cell_spans_no_more_columns_than_word_allows():
    cell = limits.SPANS.replace(b"<w:p/>", b"<w:p><w:r><w:t>a</w:t></w:r></w:p>")
    row = cell.replace(b"</w:tr>", b"<w:tc><w:p><w:r><w:t>b</w:t></w:r></w:p></w:tc></w:tr>")
    assert read_document(limits.word([row]), ".docx").text == " ".join("a" * 63 + "b")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_a_pdf_that_exhausts_memory_takes_only_its_own_process_down():
    with pytest.raises(UnreadableError, match="more than 1 GB of memory"):
        read_document(limits.FILES["zip bomb of 1 GB.pdf"](), ".pdf")


def test_a_pdf_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(pdf_reader, "_MOST_SECONDS", 0)
    with pytest.raises(UnreadableError, match="seconds to read"):
        read_document(pdf([["Bees swarm."]]), ".pdf")


def test_a_report_past_a_limit_is_refused():
    with pytest.raises(UsageError, match="more than 500,000 lines"):
        read_report("\n" * 500_001)


@pytest.mark.parametrize("name", TARGETS)
def test_edited_samples_keep_every_invariant(name):
    target, rng = TARGETS[name], random.Random(0)
    for text in [*target.samples, *(fuzz.edited(target, rng) for _ in range(60))]:
        with suppress(*target.documented):
            target.check(text)


def test_half_a_character_in_a_reply_or_a_search_result_can_be_stored():
    reply = read_reply('{"search": ["a \\ud83d"], "keep": [{"id": "b \\udc00"}]}', Researching)
    assert (reply.search, reply.keep[0].id) == (["a \ufffd"], "b \ufffd")
    assert Lead(url="https://a.example", title="\ud83d").title == "\ufffd"


def test_there_is_no_month_zero():
    assert dates("on 0/0/2000") == ()


@pytest.mark.parametrize("space", "\xa0\u2003\u2028\u3000")
def test_a_wide_space_before_a_full_stop_does_not_crash_the_splitter(space):
    assert read_document(f"Ng, A{space}. (1999). Bees swarm.".encode(), ".txt").sentences[-1].text == "Bees swarm."


def test_a_link_without_words_still_cites():
    assert str(read_report("Bees swarm in May [](Bees.md).").statements[0].citations[0]) == "Bees.md"


def test_a_reply_that_ends_in_a_loop_gives_what_came_before():
    assert read_reply('{"search": ["Why?"], "keep": ' + "{" * 100_000, Researching).search == ["Why?"]
