"""Dates in paths, headings and questions."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drp._text.calendar import day_of_path, period_of_headings, period_of_path
from drp._text.periods import period_asked, without_period

TODAY = datetime.date(2024, 5, 15)  # a Wednesday
DAYS = st.dates(datetime.date(1970, 1, 1), datetime.date(2099, 12, 31))
SPELLINGS = [
    "{0:%Y-%m-%d}",
    "{0:%Y_%m_%d}",
    "{0:%Y%m%d}",
    "{0:%Y.%m.%d}",
    "{0:%Y/%m/%d}",
    "{0:%d.%m.%Y}",
    "{0.day} {0:%B %Y}",
    "{0:%d-%b-%Y}",
    "{0:%B} {0.day}th, {0:%Y}",
    "{0:%A}, {0.day} {0:%b %Y}",
    "{0.year}年{0.month}月{0.day}日",
]


@settings(max_examples=200)
@given(DAYS, st.sampled_from(SPELLINGS), st.sampled_from([str, str.lower]))
def test_a_day_is_read_back_from_any_spelling(day, spelling, cased):
    written = cased(spelling.format(day))
    assert day_of_path(f"Daily/{written}.md") == day
    assert period_of_headings(["Journal", written, "Evening"], None).first == day
    question = f"What did I cook on {written}?"
    period = period_asked(question, TODAY)
    assert (period.first, period.last) == (day, day)
    assert without_period(question, period) == "What did I cook?"


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            "in on last past since before to and - 3 31 0 99 feb May 2024 1970 weeks year ago the Q1".split()
        )
    ),
    DAYS,
)
def test_any_words_give_no_period_or_one_that_stands_in_the_question(pieces, today):
    question = " ".join(pieces)
    period = period_asked(question, today)
    assert period is None or (period.first <= period.last and period.text in question)


@pytest.mark.parametrize(
    ("path", "period"),
    [
        ("Journal/2024/03-March/05.md", "2024-03-05"),
        ("2024/March 5.md", "2024-03-05"),
        ("2024-03-05 Standup.md", "2024-03-05"),
        ("202403051430 An idea.md", "2024-03-05"),
        ("25-03-2024.md", "2024-03-25"),
        ("03-25-2024.md", "2024-03-25"),
        ("2024-W10.md", "2024-03-04 to 2024-03-10"),
        ("2024/02.md", "2024-02-01 to 2024-02-29"),
        ("05-03-2024.md", "None"),
        ("2024-13-45.md", "None"),
        ("8 March 1917.md", "None"),
        ("Camp 2023.md", "None"),
        ("2403.01234.pdf", "None"),
    ],
)
def test_the_period_of_a_path(path, period):
    assert str(period_of_path(path)) == period


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("in March 2022", "2022-03-01 to 2022-03-31"),
        ("in 2022-03", "2022-03-01 to 2022-03-31"),
        ("on the 5th of March", "2024-03-05"),
        ("on 5 June", "2023-06-05"),
        ("in december", "2023-12-01 to 2023-12-31"),
        ("last May", "2023-05-01 to 2023-05-31"),
        ("yesterday", "2024-05-14"),
        ("the day before yesterday", "2024-05-13"),
        ("last week", "2024-05-06 to 2024-05-12"),
        ("last 2 weeks", "2024-05-01 to 2024-05-15"),
        ("this month", "2024-05-01 to 2024-05-31"),
        ("last year", "2023-01-01 to 2023-12-31"),
        ("last quarter", "2024-01-01 to 2024-03-31"),
        ("last weekend", "2024-05-11 to 2024-05-12"),
        ("last Wednesday", "2024-05-08"),
        ("on Monday", "2024-05-13"),
        ("on Tuesday 5 March 2024", "2024-03-05"),
        ("three days ago", "2024-05-12"),
        ("in the last 10 days", "2024-05-05 to 2024-05-15"),
        ("over the past week", "2024-05-08 to 2024-05-15"),
        ("between 3 and 9 March 2024", "2024-03-03 to 2024-03-09"),
        ("March 3–9, 2024", "2024-03-03 to 2024-03-09"),
        ("from 2024-03-03 to 2024-04-09", "2024-03-03 to 2024-04-09"),
        ("from December to February 2024", "2023-12-01 to 2024-02-29"),
        ("in the week of 5 March 2024", "2024-03-04 to 2024-03-10"),
        ("in the last week of March 2024", "2024-03-25 to 2024-03-31"),
        ("since April 2024", "2024-04-01 to 2024-05-15"),
        ("before March 2024", "2024-02-29 or earlier"),
        ("in 2021", "2021-01-01 to 2021-12-31"),
    ],
)
def test_the_period_of_a_question(words, period):
    question = f"What did I do {words}?"
    found = period_asked(question, TODAY)
    assert str(found) == period
    assert without_period(question, found) == "What did I do?"


def test_a_possessive_period_is_the_calendar_week():
    assert str(period_asked("Summarise last week's notes", TODAY)) == "2024-05-06 to 2024-05-12"


@pytest.mark.parametrize(
    "question",
    [
        "What happened in March 1917?",
        "What happened on 8 March 1917?",
        "What did I say to Jan about what may go wrong?",
        "What happened in the last week of the war?",
        "How did prices change from 2019 to 2021?",
        "Was the report of 5 March 2024 kinder than that of 9 June 2023?",
        "What is new in version 1.2.3?",
    ],
)
def test_a_question_without_one_period(question):
    assert period_asked(question, TODAY) is None
