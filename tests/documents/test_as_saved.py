"""Notes as people and their programs save them."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import pdf, word_file

from drp._documents import read_document, read_markdown, read_text
from drp._documents.passages import passages_of
from drp._errors import UnreadableError

BEES = "Bees swarm in May."


def texts(content, suffix=".md"):
    document = read_document(content if isinstance(content, bytes) else content.encode(), suffix)
    return [sentence.text for sentence in document.sentences if sentence.form != "debris"]


def nfd(text):
    return unicodedata.normalize("NFD", text)


PIECES = [
    *"_*#\n ",
    "\n\n",
    "- ",
    "[[",
    "]]",
    "Café",
    "für ",
    "é. ",
    "Über ",
    "が。",
    "한글",
    "ệ",
    "# É\n",
    "|é|\n|-|\n",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from([".md", ".txt"]))
def test_decomposed_accents_read_the_same_and_are_quoted_as_written(text, suffix):
    usual, apart = (read_document(form.encode(), suffix) for form in (text, nfd(text)))
    assert apart.text == nfd(text) and apart.metadata == usual.metadata
    assert [s.replace(start=0, end=0) for s in apart.sentences] == [s.replace(start=0, end=0) for s in usual.sentences]
    assert [apart.text[s.start : s.end] for s in apart.sentences] == [
        nfd(text[s.start : s.end]) for s in usual.sentences
    ]


def test_a_word_file_with_decomposed_accents_keeps_them_in_its_quotes():
    document = read_document(word_file(lambda file: file.add_paragraph(nfd("Cafés close."))), ".docx")
    assert (document.text, document.sentences[0].text) == (nfd("Cafés close."), "Cafés close.")


@pytest.mark.parametrize("mark", ["<script>", "<style>", "<svg>", "<!--", "%%"])
def test_an_escaped_mark_hides_nothing(mark):
    assert texts(f"Type \\{mark} first.\n\n{BEES}")[-1] == BEES


def test_an_escaped_backslash_escapes_no_tag():
    assert texts(f"{BEES}\n\n\\\\<script>secret()</script>") == [BEES, "\\"]


@pytest.mark.parametrize(
    "opening",
    [
        "---\n- a\n- b\n---",
        "---\n{{date}}\n---",
        "---\n? [a]\n: b\ntitle: !!python/object:x\n---",
        '---\ntitle: "\\UFFFFFFFF"\n---',
        "---\ntags: *nowhere\n---",
        "--- title: Bees\ntags: a\n---",
        "---\n---",
    ],
)
def test_odd_frontmatter_costs_no_text(opening):
    assert texts(f"{opening}\n{BEES}") == [BEES]


@pytest.mark.parametrize("prose", [BEES, "蜜蜂在五月分群。"])
def test_frontmatter_that_was_never_closed_does_not_run_on_to_a_rule(prose):
    assert texts(f"---\ntags: a\n\n{prose}\n\n---\n\nThe end.") == [prose, "The end."]


def test_a_deep_outline_loses_nothing():
    outline = "".join(f"{'  ' * level}- Level {level} is here.\n" for level in range(40))
    assert texts(f"{outline}\n{BEES}") == [*(f"Level {level} is here." for level in range(40)), BEES]


@pytest.mark.parametrize("image", ["![a](data:{})", '<img src="data:{}">', "![][a]\n\n[a]: <data:{}>"])
def test_an_embedded_image_is_left_out_and_quotes_stay_exact(image):
    image = image.format("image/png;base64," + "QUJD" * 3_000_000)
    note = f"{BEES}\n\n{image}\n\nWasps do not.\n\nAnts {image} never do."
    document = read_markdown(note)
    quotes = [document.text[s.start : s.end] for s in document.sentences if s.form != "debris"]
    assert len(document.text) < 300 and {BEES, "Wasps do not."} <= set(quotes)
    assert all(quote in note for quote in quotes)


def test_sentences_on_either_side_of_an_image_are_not_quoted_as_one():
    document = read_markdown(f"{BEES} ![](data:image/png;base64,{'A' * 999}) They are calm.")
    assert [passage.text for passage in passages_of(document)] == [BEES, "They are calm."]


@pytest.mark.parametrize("data", ["# Text Elements", "# Excalidraw Data\n\n## Text Elements", "%%\n# Excalidraw Data"])
def test_a_drawing_gives_its_text_elements(data):
    note = (
        "---\n\nexcalidraw-plugin: parsed\ntags: [excalidraw]\n\n---\n"
        "==⚠  Switch to EXCALIDRAW VIEW to see it. ⚠== It can be unpacked with a command.\n\n\n"
        f"{data}\n{BEES} ^a1B2c3D4\n\n## Embedded Files\nab12: [[hive.png]]\n\n%%\n## Drawing\n```json\n{{}}\n```\n%%"
    )
    assert [(s.text, s.heading) for s in read_markdown(note).sentences] == [(BEES, "")]


CITED = ["Frisch, K. (1927). Bees dance to tell where the flowers are.", "Seeley, T. (2010). Swarms vote on a home."]


@pytest.mark.parametrize(
    ("suffix", "label"),
    [
        (".md", "## 7. References:\n\n"),
        (".md", "**Works Cited**\n\n"),
        (".md", "# Literaturverzeichnis\n\n"),
        (".txt", "REFERENCES\n"),
        (".txt", "参考文献\n\n"),
    ],
)
def test_a_reference_list_is_not_evidence(suffix, label):
    found = texts(f"{BEES}\n\n{label}{CITED[0]}\n\n{CITED[1]}", suffix)
    assert found == [BEES]


def test_prose_after_a_labelled_reference_list_is_evidence_again():
    after = ["Then we met.", "We kept bees in 2019."]
    assert texts("\n\n".join(["References:", CITED[0], *after]), ".txt") == after


def test_a_reference_list_is_not_evidence_in_a_pdf_or_word_file():
    def build(document):
        for text in (BEES, "References", *CITED):
            document.add_paragraph(text)

    assert texts(word_file(build), ".docx") == [BEES]
    caption = "Figure 3: a swarm that hangs from the branch of an old apple tree"
    assert texts(pdf([[caption, "VII. REFERENCES", *CITED]]), ".pdf") == [caption]


def with_title(title):
    return pdf([[BEES]]).replace(b"/Root 1 0 R", b"/Root 1 0 R /Info << /Title %s >>" % title)


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (f"# A &#xd83d; &#0; \0 b\n\n{BEES}".encode(), ".md"),
        (f'---\ntitle: "a\\0b"\nnexus: "\\udc00"\nsource: "http://a/\\ud83d\\0"\n---\n{BEES}'.encode(), ".md"),
        (f"<title>A &#xd83d; &#0; b</title><p>{BEES} &#xdc00;&#1;&#xffff;\x0c <b>So</b>&#8;.</p>".encode(), ".html"),
        (with_title(b"<FEFF00410020D83D0042>"), ".pdf"),
        (with_title(b"(A \\000 b)"), ".pdf"),
    ],
)
def test_half_characters_and_nuls_cost_nothing_and_can_be_stored(content, suffix):
    document = read_document(content, suffix)
    assert document.sentences[0].text.startswith(BEES) and document.packed()
    assert "\\u0000" not in document.model_dump_json(exclude={"text"})


def test_text_from_a_service_may_hold_half_a_character():
    assert read_text("Bees \ud83d swarm.").sentences[0].text == "Bees \ufffd swarm."


def test_utf_16_that_holds_half_a_character_is_refused_as_damaged():
    with pytest.raises(UnreadableError, match="damaged text"):
        read_document(f"{BEES} \ud83d!".encode("utf-16", "surrogatepass"), ".txt")
