"""HTML, both as a note that is read whole and as a page of a site."""

import datetime

import pytest

from drp._documents.html.reader import read_html
from drp._documents.passages import excerpt_of, text_of

FILLER = "A colony can store far more honey than it needs for the winter, which is why people can keep bees at all."


def as_note(body):
    return f"<html><body><en-note>{body}</en-note></body></html>"


def as_page(body):
    filler = "".join(f"<p>{FILLER[:-1]} in year {year}.</p>" for year in range(3))
    return f'<html><body><nav><a href="/">Home</a></nav><article>{filler}{body}</article></body></html>'


def texts(html):
    return [each.text for each in read_html(html).sentences if not each.text.startswith(FILLER[:-1])]


@pytest.mark.parametrize("wrapped", [as_note, as_page])
@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("<p>It holds 10<sup>6</sup> cells in H<sub>2</sub>O.</p>", ["It holds 10⁶ cells in H₂O."]),
        ('<p>It holds 10<span style="vertical-align: super">6</span> cells.</p>', ["It holds 10⁶ cells."]),
        ('<p>It is 5<sup><a href="#n1">1</a></sup> or 6<sup class="reference">2</sup>.</p>', ["It is 5 or 6."]),
        ('<p>It is 5<a href="#n1"><sup>1</sup></a> or 6<sup>[2]</sup>.</p>', ["It is 5 or 6."]),
        ("<p>Rent is <del>40</del> <s>45</s> <ins>65</ins> pounds.</p>", ["Rent is 65 pounds."]),
        ('<p>Rent is <span style="text-decoration: line-through;">40</span> 65.</p>', ["Rent is 65."]),
        ("<p>size is 16 inches<br>change it monthly</p>", ["size is 16 inches", "change it monthly"]),
        ("<div>size is 16 inches</div><div>change it monthly</div>", ["size is 16 inches", "change it monthly"]),
        (
            '<ul><li><input type="checkbox"> Pay the rent</li><li><input type="checkbox" checked> Sign it</li></ul>',
            ["[ ] Pay the rent", "[x] Sign it"],
        ),
    ],
)
def test_a_sentence_says_what_the_page_shows(body, read, wrapped):
    assert texts(wrapped(body)) == read


@pytest.mark.parametrize(
    "tasks",
    [
        '<div><en-todo checked="false"/>Pay</div><div><en-todo checked="true"/>Sign</div>',
        '<div><input type="checkbox"/>Pay</div><div><input type="checkbox" checked="true"/>Sign</div>',
        '<ul class="en-todolist"><li data-checked="false"><input type="checkbox" class="list-bullet-todo"/>'
        '<div><div>Pay</div></div></li><li data-checked="true"><div>Sign</div></li></ul>',
        '<ul class="to-do-list"><li><div class="checkbox checkbox-off"></div> <span>Pay</span></li>'
        '<li><div class="checkbox checkbox-on"></div> <p>Sign</p></li></ul>',
        '<ul class="checklist"><li class="unchecked">Pay</li><li><s>Move</s></li><li class="checked">Sign</li></ul>',
    ],
)
def test_each_apps_tasks_open_with_their_box(tasks):
    assert texts(as_note(tasks)) == ["[ ] Pay", "[x] Sign"]


def test_a_note_is_read_whole_and_keeps_its_form():
    document = read_html(
        '<html><head><title>Furnace</title><meta itemprop="tag" content="Old House">'
        '<meta itemprop="created" content="20240305T101500Z"></head><body><h1>Filter</h1>'
        "<div>Size is 16 inches</div><div><br></div><div>Change it monthly</div>"
        '<ol start="3"><li><div>Open it</div><ul><li>Gently</li></ul></li><li>Shut it</li></ol>'
        "<pre>a\n  b</pre><!-- unseen --><p>Done.</p></body></html>"
    )
    about = document.metadata
    assert (about.tags, about.date) == (["old-house"], datetime.date(2024, 3, 5))
    assert text_of(excerpt_of(document, document.sentences)) == (
        "- Size is 16 inches\n- Change it monthly\n3. Open it\n  - Gently\n4. Shut it\na\n  b\nDone."
    )
    assert {sentence.heading for sentence in document.sentences} == {"Filter"}


def test_the_lines_of_a_very_short_page_stay_apart():
    page = '<nav><a href="/">Home</a></nav><div>Size is 16 inches</div><div>Change it monthly</div>'
    assert texts(page) == ["Size is 16 inches", "Change it monthly"]
