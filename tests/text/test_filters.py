"""Search operators in a question."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drp._records import Filter
from drp._text.filters import alternatives, filters_in, without_filters

FILTERS = st.builds(
    Filter,
    kind=st.sampled_from(["tag", "path", "file"]),
    value=st.from_regex(r"[a-zé3]{1,6}([-/ .][A-Za-z]{1,6})?", fullmatch=True),
    is_negated=st.booleans(),
)


@settings(max_examples=100)
@given(st.lists(st.one_of(FILTERS, st.sampled_from(["why", "tag", "re-file", "10:30", "path:"]))))
def test_filters_are_read_back_and_leave_only_the_words(pieces):
    question = " ".join(["so", *map(str, pieces), "then?"])
    assert filters_in(question) == [piece for piece in pieces if isinstance(piece, Filter)]
    assert without_filters(question) == " ".join(["so", *(each for each in pieces if isinstance(each, str)), "then?"])


def test_or_and_wikilinks_give_alternatives():
    question = "Is [[Work/Plan#Costs|it]] like [[Budget]] (tag:#a OR tag:b) path:Work?"
    groups = [list(map(str, group)) for group in alternatives(filters_in(question))]
    assert groups == [["tag:a", "tag:b"], ["path:Work"], ["[[Work/Plan]]", "[[Budget]]"]]
    assert without_filters(question) == "Is Plan like Budget?"


@pytest.mark.parametrize(
    "question", ["What does `tag:x` or `[[y]]` do?", "Open file:///tmp/a", "My hashtag:x", "a[[]]"]
)
def test_code_and_addresses_are_no_filters(question):
    assert filters_in(question) == []
