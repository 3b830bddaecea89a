"""Columns, page breaks, tables, hyphens, scripts and headings in a PDF."""

from collections import defaultdict

import pytest
import typst
from pdfs import column, read, rule, sentences, shifted, sideways, table, text, wrapped

from drp._documents import read_document
from drp._documents.pdf import document_from_pages
from drp._documents.pdf.extract import PdfSpan
from drp._documents.pdf.pages import PdfPage
from drp._errors import UnreadableError

MILL = "The mill was shut for the whole of the winter because the wheel had cracked along one of its spokes."
FAIR = "The autumn fair moves to the meadow behind the church and opens an hour earlier than it used to."
FERRY = "The ferry runs twice a day in summer and takes both bicycles and dogs across for half of the fare."
WELL = "The old well on the green was cleaned by volunteers and now has a cover made of oak and of iron."
PUMPS = [["Model", "Flow", "Power"], ["Ant", "9 l/min", "30 W"], ["Bee", "21 l/min", "65 W"]]
PUMP_ROWS = ["Model: Ant; Flow: 9 l/min; Power: 30 W", "Model: Bee; Flow: 21 l/min; Power: 65 W"]


def side_by_side(y, left, right):
    return wrapped(40, y, left, 45) + wrapped(320, y, right, 45)


def test_wide_text_above_and_below_columns_keeps_its_place():
    page = wrapped(40, 60, FERRY) + side_by_side(110, MILL, FAIR) + wrapped(40, 180, WELL)
    assert sentences(page) == [FERRY, MILL, FAIR, WELL]


def test_a_second_set_of_columns_is_read_after_the_first():
    halves = MILL[: MILL.index(" along")], MILL[MILL.index("along") :] + " " + FAIR
    page = side_by_side(60, *halves) + side_by_side(160, FERRY, WELL)
    assert sentences(page) == [MILL, FAIR, FERRY, WELL]


def test_a_table_in_one_column_is_kept_apart_from_the_text_beside_it():
    page = table(40, 50, PUMPS, width=70) + wrapped(320, 63, f"{MILL} {FAIR}", 45)
    assert sentences(page) == [*PUMP_ROWS, MILL, FAIR]


def test_a_sentence_goes_on_past_a_footnote_a_footer_and_a_caption():
    start, rest = MILL.split(" one ")
    first = [text(40, 700, start), text(40, 725, "The miller disputes this.", size=8), text(300, 770, "1")]
    second = [text(40, 200, "Figure 1: The wheel."), *wrapped(40, 240, f"one {rest} {FAIR}"), text(300, 770, "2")]
    found = [(sentence.page, sentence.text) for sentence in read(first, second).sentences]
    assert found[:3] == [(1, MILL), (2, FAIR), (1, "The miller disputes this.")]


def test_a_sentence_goes_on_past_a_head_that_no_other_page_repeats():
    start, rest = MILL.split(" one ")
    assert sentences([text(40, 700, start)], [text(40, 30, "Issue 3 (2019)"), text(40, 80, f"one {rest}")])[0] == MILL


def test_a_sideways_stamp_does_not_enter_the_text():
    assert sentences([sideways(30, 120, "Draft copy"), *wrapped(40, 60, MILL, 45)]) == [MILL, "Draft copy"]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_cell_of_several_lines_is_one_cell(ruled):
    rows = [["Term", "Meaning"], ["Swarm", "Bees that leave\nwith the old queen"], ["Drone", "A male bee"]]
    expected = ["Term: Swarm; Meaning: Bees that leave with the old queen", "Term: Drone; Meaning: A male bee"]
    assert sentences(table(40, 60, rows, ruled=ruled)) == expected


@pytest.mark.parametrize("ruled", [True, False])
def test_an_empty_cell_does_not_move_its_neighbours(ruled):
    found = sentences(table(40, 60, [*PUMPS, ["Cod", "", "80 W"]], ruled=ruled))
    assert found == [*PUMP_ROWS, "Model: Cod; Power: 80 W"]


@pytest.mark.parametrize("repeated", [[], PUMPS[:1]])
def test_a_table_keeps_its_column_names_on_the_next_page(repeated):
    rest = [*repeated, ["Cod", "slow", "low"], ["Doe", "fast", "high"]]
    found = sentences(table(40, 60, PUMPS), table(40, 60, rest))
    assert found == [*PUMP_ROWS, "Model: Cod; Flow: slow; Power: low", "Model: Doe; Flow: fast; Power: high"]


def test_a_name_above_two_columns_belongs_to_both():
    page = [text(44, 80, "Model"), text(180, 73, "Score"), text(144, 91, "dev"), text(244, 91, "test")]
    page += table(40, 96, [["Ant", "0.5", "0.6"]], width=100, ruled=True)
    page += [rule(40, 60, 340, 60), rule(140, 78, 340, 78), rule(240, 78, 240, 96)]
    page += [rule(x, 60, x, 96) for x in (40, 140, 340)]
    assert sentences(page) == ["Model: Ant; Score dev: 0.5; Score test: 0.6"]


def test_labels_and_values_have_no_header():
    assert sentences(table(40, 60, [["Invoice", "4411"], ["Customer", "Ng"]])) == ["Invoice — 4411", "Customer — Ng"]


def test_a_frame_round_columns_of_text_is_no_table():
    frame = [rule(30, y, 580, y) for y in (40, 200)] + [rule(x, 40, x, 200) for x in (30, 305, 580)]
    assert sentences(frame + side_by_side(60, MILL, FAIR)) == [MILL, FAIR]


@pytest.mark.parametrize(
    ("head", "tail", "word"),
    [
        ("Python-", "based", "Python-based"),
        ("long-", "term", "long-term"),
        ("non-", "European", "non-European"),
        ("12-", "week", "12-week"),
        ("state-of-the-", "art", "state-of-the-art"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("inter-", "national", "international"),
        ("car-", "pet", "carpet"),
        ("phospho-", "rylated", "phosphorylated"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_is_part_of_the_word(head, tail, word):
    start = "All of the people in the village have heard about the"
    assert sentences(column(40, 60, [f"{start} {head}", f"{tail} project."])) == [f"{start} {word} project."]


def test_the_documents_own_spelling_decides_a_hyphen():
    lines = ["The co-operative is the oldest shop of the town, and the co-", "operative is open."]
    assert sentences(column(40, 60, lines))[0].endswith("and the co-operative is open.")


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["It holds 10", ("6", 4), " cells."], ["It holds 10⁶ cells."]),
        (["It is 10", ("-3", 4), " m wide."], ["It is 10⁻³ m wide."]),
        (["It gives CO", ("2", -2), " and H", ("2", -2), "O."], ["It gives CO₂ and H₂O."]),
        (["It was the 2", ("nd", 4), " try."], ["It was the 2nd try."]),
        (["It rose in 2019.", ("12", 4), " Then it fell."], ["It rose in 2019.", "Then it fell."]),
    ],
)
def test_raised_and_lowered_text_is_not_run_into_its_neighbour(pieces, expected):
    assert sentences([shifted(40, 60, *pieces)]) == expected


def test_a_fonts_own_superscripts_are_seen_and_its_old_style_digits_are_not_taken_for_subscripts():
    source = 'It has 10#super[6] of CO#sub[2] and 10#super[−3] in #text(number-type: "old-style")[1934 or 2057].'
    document = read_document(typst.compile(source.encode(), ignore_system_fonts=True), ".pdf")
    assert document.text == "It has 10⁶ of CO₂ and 10⁻³ in 1934 or 2057."


def test_headings_and_list_items_are_told_from_text():
    page = [text(40, 50, "Village news", size=18), text(40, 80, "Works", font="bold"), *wrapped(40, 100, MILL)]
    page += [text(40, 135, "•"), *wrapped(60, 135, FAIR, 60), text(40, 161, "•"), *wrapped(60, 161, WELL, 60)]
    document = read(page)
    shapes = [(block.kind, block.depth, block.marker) for block in document.blocks]
    assert shapes == [("heading", 1, ""), ("heading", 2, ""), ("paragraph", 0, ""), *[("paragraph", 1, "-")] * 2]
    assert [(s.heading, s.text) for s in document.sentences] == [("Works", MILL), ("Works", FAIR), ("Works", WELL)]


def test_a_drop_cap_begins_its_word():
    page = [text(40, 73, "T", size=30), *wrapped(60, 60, MILL[1:], 60)]
    assert sentences(page) == [MILL]


def test_right_to_left_text_is_in_the_order_of_reading():
    printed = f".{'בשנת'[::-1]} 2024 {'מאז'[::-1]} Python 3 {'אנחנו כותבים'[::-1]}"
    document = document_from_pages([PdfPage(1, [PdfSpan(printed, 40, 300, 60, 10)])], defaultdict(str))
    assert document.text == "אנחנו כותבים Python 3 מאז 2024 בשנת."


def test_a_page_with_too_many_pieces_of_text_is_refused():
    dots = [text(10 + 4 * (n % 145), 10 + 5 * (n // 145), "ab"[n % 2], size=2) for n in range(21_000)]
    with pytest.raises(UnreadableError, match="20,000 separate pieces of text on one page"):
        read(dots)
