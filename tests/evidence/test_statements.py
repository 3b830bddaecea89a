import pytest
from hypothesis import given
from hypothesis import strategies as st

from drp._documents import read_markdown
from drp._evidence.checking import Grounds
from drp._evidence.statements import statement_at


def last_statement(markdown):
    document = read_markdown(markdown)
    return statement_at(document, len(document.sentences) - 1)


@pytest.mark.parametrize(
    "sentence",
    [
        "This makes the hive much easier to inspect.",
        "He kept bees for forty years in the valley.",
        "They swarm when the hive is crowded.",
        "It is the only caste that lays eggs.",
        "In the spring, these colonies grow very fast.",
        "“The bees were calm all day,” she said.",
        "Such colonies rarely survive the winter.",
        "For example, clover yields a pale honey.",
        "The latter is found only in the tropics.",
    ],
)
def test_a_dangling_sentence_is_quoted_only_with_the_one_before(sentence):
    assert last_statement(sentence) is None
    assert (
        last_statement(f"Frames hold the comb in place. {sentence}").text
        == f"Frames hold the comb in place. {sentence}"
    )


@pytest.mark.parametrize(
    "markdown",
    [
        "See also: [[Wax]] and the notes on honey.",
        "[[Wax]], [[Honey]], [[Royal jelly]], [[Propolis]], [[Pollen]]",
        "Subscribe to our newsletter for more on bees.",
        "The diagram below shows the parts of a hive.",
        "Why do bees swarm in the month of May?",
        "A good hive has all of these three things:",
        "Intro.\n\n- a queen of the right age and strain",
        "Bees swarm.",
    ],
)
def test_navigation_questions_and_fragments_are_never_quoted(markdown):
    assert last_statement(f"Frames hold the comb in place.\n\n{markdown}") is None


@pytest.mark.parametrize(
    ("sentence", "printed"),
    [
        ("However, bees swarm when the hive is crowded.", "Bees swarm when the hive is crowded."),
        ("It is hard to stop a colony from swarming.", "It is hard to stop a colony from swarming."),
        ("Bees defend the hive when they are disturbed", "Bees defend the hive when they are disturbed."),
        ("Frisch said that he had decoded the dance.", "Frisch said that he had decoded the dance."),
        ("Honey yields fell this year across the county.", "Honey yields fell this year across the county."),
        ("Bienen schwärmen im Mai bei warmem Wetter.", "Bienen schwärmen im Mai bei warmem Wetter."),
    ],
)
def test_a_sentence_that_stands_alone_is_printed_as_prose(sentence, printed):
    assert last_statement(sentence).text == printed


PIECES = [
    "However, ",
    "Bees swarm in May",
    "They fly 3 km",
    "note: ",
    "hives are warm",
    ". ",
    '"',
    ":\n- ",
    "\n- ",
    "\n\n",
    " ",
    "ß",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_whatever_is_printed_is_verbatim_to_the_checker(markdown):
    document = read_markdown(markdown)
    for statement in filter(None, (statement_at(document, n) for n in range(len(document.sentences)))):
        assert Grounds([("s", document, "")]).verbatim(statement.text)


def test_a_notes_opening_may_borrow_its_subject_from_the_title():
    assert last_statement("Provides food for the colony through the winter.").needs_subject
    assert last_statement("Honey is sweet. Provides food for the colony through the winter.") is None
