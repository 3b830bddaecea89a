import pytest
from hypothesis import given
from hypothesis import strategies as st

from drp._text.dates import dates
from drp._text.language import is_english
from drp._text.quantities import agrees, quantities


def passes(claimed, stated):
    return any(agrees(quantities(claimed)[0], other) for other in quantities(stated))


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("1.2 million", "1,200,000"),
        ("1,200,000", "1.2 million"),
        ("$3bn", "3 billion dollars"),
        ("twenty-five", "25"),
        ("1500", "one thousand five hundred"),
        ("24", "two dozen"),
        ("45 percent", "45%"),
        ("50%", "half of them"),
        ("1.5 km", "1,500 metres"),
        ("10 miles", "16 km"),
        ("100 °C", "212 degrees Fahrenheit"),
        ("49%", "48.7%"),
        ("1.2 million", "1,234,567"),
        ("about 30", "29"),
        ("nearly 500", "487"),
        ("more than 200", "212"),
        ("3 million", "3 to 5 million"),
        ("2012", "2010–12"),
        ("−0.02 °C", "a trend of –0.02 °C"),
    ],
)
def test_one_figure_however_spelt_or_honestly_rounded(claimed, stated):
    assert passes(claimed, stated)


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("12", "2012"),
        ("12", "1.2"),
        ("1.2 billion", "1.2 million"),
        ("30", "29"),
        ("2010", "2012"),
        ("2000", "1999"),
        ("1.3 million", "1,234,567"),
        ("1,234,567", "1.2 million"),
        ("48%", "48.7%"),
        ("5 km", "5 miles"),
        ("5 mg", "5 g"),
        ("$5", "€5"),
        ("3%", "3 percentage points"),
        ("-5 °C", "5 °C"),
        ("more than 200", "less than 200"),
        ("more than 200", "190"),
        ("about 100", "149"),
    ],
)
def test_different_figures(claimed, stated):
    assert not passes(claimed, stated)


@given(st.integers(1, 10**12))
def test_a_number_agrees_with_itself_and_not_with_a_quarter_more(number):
    assert passes(f"{number:,}", f"it was {number} in all")
    assert not passes(f"{number + number // 4 + 1:,}", str(number))


@given(
    st.lists(st.sampled_from([*"0123456789,.-–/$% ", "million ", "one ", "half ", "May ", "km", " to ", "ſix "])).map(
        "".join
    )
)
def test_any_text_gives_spans_of_itself(text):
    assert all(text[found.start : found.end].startswith(found.text) for found in (*quantities(text), *dates(text)))


@pytest.mark.parametrize(
    "spelt", ["5 March 2021", "March 5th, 2021", "Mar. 5, 2021", "2021-03-05", "the 5th of March 2021"]
)
def test_one_date_however_spelt(spelt):
    assert [(date.year, date.month, date.day) for date in dates(spelt)] == [(2021, 3, 5)]


def test_a_month_that_is_another_word_is_no_date():
    assert dates("May bees March on? Jan thinks so.") == ()


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Ludwig van Beethoven died in Vienna.", True),
        ("Zinc shortens colds.", True),
        ("Die Bienen schwärmen im Mai.", False),
        ("Bienen schwärmen bei warmem Wetter.", False),
        ("Las abejas enjambran en mayo.", False),
        ("Les abeilles essaiment en mai.", False),
        ("Пчёлы роятся в мае.", False),
        ("蜜蜂在五月分蜂。", False),
    ],
)
def test_language(text, english):
    assert is_english(text) == english


@pytest.mark.parametrize("letters", [{"i": "İ"}, {"i": "ı"}, {"s": "ſ"}, {"k": "\u212a"}])
@pytest.mark.parametrize(
    "text", ["twice", "first", "two thirds of it", "six million", "3 billion", "5 thousand", "$7k"]
)
def test_letters_that_only_match_when_case_is_ignored_give_the_same_value(text, letters):
    assert quantities(text.translate(str.maketrans(letters)))[0].value == quantities(text)[0].value
