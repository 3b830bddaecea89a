import datetime
import random
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drp._documents import read_markdown


def texts(markdown):
    return [sentence.text for sentence in read_markdown(markdown).sentences if sentence.form != "debris"]


def quotes(markdown):
    return [markdown[s.start : s.end] for s in read_markdown(markdown).sentences]


@pytest.mark.parametrize(
    ("markdown", "clean"),
    [
        ("Bees **do** _dance_ and ==sing==.", "Bees do dance and sing."),
        ("***Bees*** make [[food/Honey]] and [[Wax#Uses|wax]].", "Bees make Honey and wax."),
        ("Bees like [red clover](https://x.example/a_(b)) a lot.", "Bees like red clover a lot."),
        ("Bees ![[hive.png]] swarm ![a swarm](s.png) in May.", "Bees swarm in May."),
        ("Bees swarm[^1] in May.^[Or June.] ^block-1", "Bees swarm in May."),
        ("Bees swarm in ~~April~~ May. #bees #spring", "Bees swarm in May."),
        ("Most #bees swarm in May.", "Most bees swarm in May."),
        ("Bees %%I doubt it%% swarm <!-- really? --> in May.", "Bees swarm in May."),
        ("Call `a_b(*c)` on <b>it</b> &amp; wait.", "Call a_b(*c) on it & wait."),
        ("A* search takes 2 * 3 steps in snake_case.", "A* search takes 2 * 3 steps in snake_case."),
        ("It needs $n \\geq 3f_1 + \\alpha^2$ nodes.", "It needs n ≥ 3f₁ + α² nodes."),
        ("It costs $5 here and $10 there.", "It costs $5 here and $10 there."),
        ("> [!note]-\n> Bees swarm\n> in May.", "Bees swarm in May."),
        ("##\xa0Bees\n\n-\xa0Bees swarm in\xa0May.", "Bees swarm in May."),
        ("Bees swarm in May. [Source](https://x.example)", "Bees swarm in May."),
    ],
)
def test_markup_is_stripped(markdown, clean):
    assert texts(markdown) == [clean]


@pytest.mark.parametrize(
    "hidden",
    [
        "%%\nA secret plan.\n\nIn two secret paragraphs.\n%%",
        "<!--\nA secret plan.\n-->",
        "<script>secret()</script>",
    ],
)
def test_what_a_reader_does_not_see_is_not_quotable(hidden):
    assert texts(f"Before it.\n\n{hidden}\n\nAfter it.") == ["Before it.", "After it."]


def test_a_comment_mark_inside_code_opens_no_comment():
    assert texts("Type `%%time` first.\n\n```\n%% x\n```\n\nThen wait.") == ["Type %%time first.", "%% x", "Then wait."]


def test_a_quote_is_the_files_text_with_its_markup():
    assert quotes("**Bees** swarm. They like [[Clover|clover]]") == ["**Bees** swarm.", "They like [[Clover|clover]]"]


def test_a_table_row_reads_with_its_column_names():
    note = "| Caste | Lives |\n| --- | --- |\n| [[Queen\\|queen]] | 3 years |\n"
    assert texts(note) == ["Caste: queen; Lives: 3 years"]


def test_a_line_break_is_soft_in_wrapped_text_and_hard_after_a_sub_heading():
    wrapped = "The first hives of the season were carried up the hill to\nMarlow Farm in the cool of the morning."
    assert len(texts(wrapped)) == 1
    assert texts("Spring work\nThe hives were opened.") == ["Spring work", "The hives were opened."]


def test_headings_title_and_tags():
    document = read_markdown("# On *bees*\n\nOne. #insects/social\n\n## Wax\n\nTwo `#not-a-tag`.")
    assert (document.metadata.title, document.metadata.tags) == ("On bees", ["insects/social"])
    assert [sentence.heading for sentence in document.sentences] == ["On bees", "Wax"]


def test_a_reference_list_is_not_evidence_but_a_section_on_references_is():
    assert texts("## References\n\n- Frisch, K. (1927). Bees dance.") == []
    assert texts("## References\n\nA reference cannot be null.") == ["A reference cannot be null."]


def test_frontmatter():
    about = read_markdown(
        '---\nType: Engram\ntags: "#a, b"\naliases:\n  - Apis\nauthor: [[Frisch]]\ndate: 2024-03-05T10:00\n'
        "source: https://x.example/a\nnexus: [hives]\n---\nText."
    ).metadata
    assert (about.type, about.tags, about.aliases, about.author) == ("engram", ["a", "b"], ["Apis"], "Frisch")
    assert (about.date, about.url, about.nexus) == (datetime.date(2024, 3, 5), "https://x.example/a", ["hives"])


@pytest.mark.parametrize(
    "frontmatter",
    [
        "---\ntags: [kept]\ncreated: {{date}}\n---",
        "---\ntitle: a: b: [\ntags:\n\t- kept\n---",
        "---\ntags: [lost]\ntags: [kept]\ndate: 2024-13-45\n---",
        "--- text\ntags: [kept]\n---",
        "---\ntags: [kept]",
        "---\na: &a [x, x]\nb: [*a, *a]\ntags: [kept]\n---",
    ],
)
def test_broken_frontmatter_costs_neither_the_text_nor_the_good_keys(frontmatter):
    document = read_markdown(f"{frontmatter}\n\nBees swarm in May.")
    assert [sentence.text for sentence in document.sentences if sentence.text != "a: x, x"] == ["Bees swarm in May."]
    assert document.metadata.tags == ["kept"]


def test_prose_between_two_rules_is_not_frontmatter():
    assert texts("---\nBees swarm in May when the hive is full.\n\n---\nEnd.")[0].startswith("Bees swarm")


PIECES = [
    *'*_`$[]()<>!#|\\%^~=-:.\n\t "é中\xa0\0',
    "\n\n",
    "[[",
    "]]",
    "](",
    "- ",
    "> ",
    "---\n",
    "```",
    "Bee ",
    "wax. ",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_ordered_spans_that_hold_their_words(markdown):
    sentences = read_markdown(markdown).sentences
    assert [s.start for s in sentences] == sorted(s.start for s in sentences)
    for sentence in sentences:
        assert 0 <= sentence.start < sentence.end <= len(markdown)
        if sentence.form != "row":
            assert all(word in markdown[sentence.start : sentence.end] for word in re.findall("Bee|wax", sentence.text))


@pytest.mark.parametrize(("escaped", "title"), [(r"\ud83d\ude00 Bees", "😀 Bees"), (r"\ud83d Bees", "\ufffd Bees")])
def test_escapes_in_frontmatter_give_text_that_can_be_stored(escaped, title):
    document = read_markdown(f'---\ntitle: "{escaped}"\ntags: ["{escaped}"]\n---\nBees swarm.')
    assert document.metadata.title == title and document.packed()


@pytest.mark.parametrize("prefix", ["", "> "])
@pytest.mark.parametrize("width", [72, 80, 100])
def test_a_hard_wrapped_paragraph_has_the_same_sentences_wherever_its_links_fall(width, prefix):
    opening = "The keeper wrote down each of the rules that the club had agreed on at its long meeting in late spring."
    pieces = ["never", "feed", "swarm", "Carniolan", "40", "**Buckfast**", "`Hive~No~2`", "[[hives/Warre|Warre~Hive]]"]
    pieces.append("[Oxalic~Acid](https://bees.example/treatments/in-winter/against-the-varroa-mite)")
    for seed in range(30):
        words = random.Random(seed).choices(pieces, k=25)
        paragraph = f"{opening} Members {' '.join(words)} today."
        lines = textwrap.wrap(paragraph, width, break_long_words=False, break_on_hyphens=False)
        wrapped = "\n".join(prefix + line for line in lines)
        assert texts(wrapped.replace("~", " ")) == texts(paragraph.replace("~", " "))


def test_short_lines_stay_apart_before_a_long_link_and_after_wrapped_prose():
    link = "[Feeding in winter](https://bees.example/guides/feeding/fondant-and-syrup-in-the-cold-months)"
    assert texts(f"Hive two is queenless\n{link}") == ["Hive two is queenless", "Feeding in winter"]
    prose = "The colony by the hedge came through the winter much better than we had\n"
    prose += "feared, and is already building up again in the second brood box. #bees"
    assert texts(f"{prose}\nOrder frames\nCall Ines")[1:] == ["Order frames", "Call Ines"]
