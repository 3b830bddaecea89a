import pytest
from hypothesis import given
from hypothesis import strategies as st

from drp._documents import read_markdown
from drp._documents.passages import excerpt_of, passages_of, text_of, trim_passage

LONG = "The colony grows through the spring while the days lengthen. " * 12


def excerpts(markdown):
    document = read_markdown(markdown)
    return [text_of(excerpt_of(document, document.sentences[p.first : p.end])) for p in passages_of(document)]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("A hive needs:\n\n- a queen\n  - who lays\n- workers", "A hive needs:\n- a queen\n  - who lays\n- workers"),
        ("To open it:\n\n3. smoke\n4. lift", "To open it:\n3. smoke\n4. lift"),
        ("Lives\n\n| Caste | Days |\n|-|-|\n| drone | 55 |", "Lives\nCaste | Days\ndrone | 55"),
        ("Run this:\n\n```sh\nweigh --all\n  | sort\n```", "Run this:\nweigh --all\n  | sort"),
        ("The gain is:\n\n$$\ng = w_1 - w_0\n$$", "The gain is:\ng = w_1 - w_0"),
    ],
)
def test_a_list_table_code_or_formula_stays_with_its_lead_in(written, shown):
    assert excerpts(f"{LONG}\n\n{written}\n\n{LONG}")[1] == shown


def test_a_passage_knows_its_headings_and_links_and_never_crosses_a_heading():
    document = read_markdown("# Bees\n\n## Food\n\n### Winter\n\nSee [[Fondant]].\n\n## Pests\n\nMites.")
    found = [(passage.headings, passage.links) for passage in passages_of(document)]
    assert found == [(("Bees", "Food", "Winter"), ("Fondant",)), (("Bees", "Pests"), ())]


def test_the_later_parts_of_a_long_table_keep_its_header_and_lead_in():
    rows = "".join(f"| hive {n} | {n} kg of honey |\n" for n in range(80))
    note = f"Last year's crop:\n\n| Hive | Crop |\n|-|-|\n{rows}"
    assert len(excerpts(note)) > 2
    assert all("Hive | Crop" in excerpt for excerpt in excerpts(note))
    assert {passage.lead_in for passage in passages_of(read_markdown(note))[1:]} == {"Last year's crop:"}


def test_a_paragraph_is_trimmed_at_whole_sentences_and_keeps_what_a_pronoun_points_to():
    document = read_markdown("Hives hum. The queen left in May. She took half of the bees along. Rain fell.")
    assert trim_passage(document, range(4), 2, 3) == range(1, 3)


BLOCKS = ["## Head", "Bees hum.", LONG, LONG * 3, "Needs:", "- one\n  - two\n- three", "> said", "```\nx\n```", "---"]


@given(st.lists(st.sampled_from([*BLOCKS, "| a | b |\n|-|-|\n| 1 | 2 |"]), max_size=12).map("\n\n".join))
def test_every_sentence_is_in_exactly_one_passage_of_a_bounded_size(markdown):
    document = read_markdown(markdown)
    passages = passages_of(document)
    assert [n for passage in passages for n in range(passage.first, passage.end)] == [*range(len(document.sentences))]
    assert all(len(passage.text.split()) <= 170 for passage in passages)
