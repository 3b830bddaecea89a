import io
import random

import limits
import pptx
import pytest
from fuzz_targets import sound
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from drp._documents import read_document
from drp._errors import UnreadableError

PLACE = (0, 0, 10**6, 10**6)
WITH_BODY, TITLE_ONLY, BLANK = 1, 5, 6


@pytest.fixture
def deck():
    return pptx.Presentation()


def add_slide(deck, layout, title=""):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def read(deck):
    deck.save(saved := io.BytesIO())
    return read_document(saved.getvalue(), ".pptx")


def texts(deck):
    return [sentence.text for sentence in read(deck).sentences]


@pytest.mark.parametrize("seed", range(3))
def test_words_come_out_in_order(deck, seed):
    chance, words = random.Random(seed), []

    def written():
        own = [f"w{chance.randrange(10**6)}" for _ in range(chance.randint(1, 6))]
        words.extend(own)
        return "".join(word + chance.choice(" \n\v") for word in own)

    for _ in range(6):
        slide = add_slide(deck, WITH_BODY, written())
        slide.placeholders[1].text = written()
        for _ in range(chance.randrange(3)):
            shapes = slide.shapes.add_group_shape().shapes if chance.random() < 0.5 else slide.shapes
            shapes.add_textbox(*PLACE).text = written()
        for cell in slide.shapes.add_table(2, 2, *PLACE).table.iter_cells():
            cell.text = written()
        slide.notes_slide.notes_text_frame.text = written()
    document = read(deck)
    sound(document)
    assert document.text.split() == words


def test_a_slide_gives_its_number_and_title_and_a_hidden_one_nothing(deck):
    add_slide(deck, WITH_BODY, "Depot").placeholders[1].text = "Opens in May"
    add_slide(deck, TITLE_ONLY, "Old plan").element.set("show", "0")
    add_slide(deck, BLANK).shapes.add_textbox(*PLACE).text = "Questions"
    add_slide(deck, TITLE_ONLY, "Fares stay")
    assert [(each.page, each.heading, each.text) for each in read(deck).sentences] == [
        (1, "Depot", "Opens in May"),
        (3, "", "Questions"),
        (4, "Fares stay", "Fares stay"),
    ]


def test_a_list_keeps_its_levels_and_its_runs_their_meaning(deck):
    frame = add_slide(deck, WITH_BODY, "Counts").placeholders[1].text_frame
    frame.text = "Bees\nAbout 10"
    inner = frame.paragraphs[1]
    inner.level = 1
    for text, name, value in [("6", "baseline", "30000"), (" or none", "strike", "sngStrike")]:
        run = inner.add_run()
        run.text = text
        run.font._element.set(name, value)
    document = read(deck)
    items = [(document.block(each.block).depth, each.text) for each in document.sentences]
    assert items == [(1, "Bees"), (2, "About 10⁶")]


def test_a_merged_cell_stands_in_each_of_its_rows(deck):
    table = add_slide(deck, BLANK).shapes.add_table(3, 2, *PLACE).table
    for cell, text in zip(table.iter_cells(), ["Hive", "Yield", "North", "4", "", "5"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert texts(deck) == ["Hive: North; Yield: 4", "Hive: North; Yield: 5"]


def test_a_chart_gives_its_title_and_data(deck):
    data = CategoryChartData(number_format="0%")
    data.categories = ["May", "June"]
    data.add_series("Lost", [0.25, None])
    data.add_series("Kept", [0.75, 1])
    chart = add_slide(deck, TITLE_ONLY, "Hives").shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, data).chart
    chart.chart_title.text_frame.text = "Colonies"
    assert texts(deck) == ["Colonies", "May — Lost: 25%; Kept: 75%", "June — Kept: 100%"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: limits.slides(1, [b" " * 10**6] * 50), "when unpacked"),
        (lambda: limits.slides(1, [b"<a:p></a:p>" * 150_000]), "150,000 paragraphs"),
        (lambda: limits.word([]), "not a PowerPoint file"),
    ],
)
def test_a_deck_that_cannot_be_read_says_why(make, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_document(make(), ".pptx")
