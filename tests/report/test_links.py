import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from drp._documents import read_markdown
from drp._documents.passages import excerpt_of
from drp._records import Quote, Source
from drp._report.excerpt_markdown import JOINER, excerpt_to_markdown
from drp._report.links import escape_markdown, link

MARKUP = [*"*_`[]()<>!#|\\$~=-+&;. ", "a", "1", "b", "[[", "%%", "http://x", "&amp;", "<img src=x>"]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=20).map("".join).filter(str.strip))
def test_escaped_text_renders_as_itself_and_nothing_else(text):
    opening, inline, _ = MarkdownIt("commonmark").enable(["strikethrough", "table"]).parse(escape_markdown(text))
    assert opening.type == "paragraph_open"
    assert [(child.type, child.content) for child in inline.children] == [("text", " ".join(text.split()))]
    assert "[[" not in escape_markdown(text)
    assert "%%" not in escape_markdown(text)


def test_a_name_that_no_wikilink_can_hold_gets_a_plain_link():
    source = Source(id="s", source_class="VAULT", location="C# [old].md", title="C# [old]", digest="")
    quote = Quote(source="s", quote="x", text="x", start=0, end=1, heading="Use it")
    assert link(source, quote) == r"[C# \[old\] › Use it](C%23%20%5Bold%5D.md#Use%20it)"


@pytest.mark.parametrize(
    ("heading", "target"),
    [
        ("Plans for [[Garden|the beds]] #todo", "Plans for Garden the beds todo"),
        ("See [docs](https://x.example/a)", "See docs (https //x.example/a)"),
        ("**Cost:** `$5` ==now==", "Cost 5 now"),
        ("Plain, really?", "Plain, really?"),
    ],
)
def test_a_link_names_a_heading_as_it_is_written(heading, target):
    document = read_markdown(f"## {heading}\n\nBees swarm.")
    source = Source(id="s", source_class="VAULT", location="Bees.md", title="Bees", digest="")
    assert link(source, document.quote("s", document.sentences)).startswith(f"[[Bees#{target}|Bees › ")


def test_a_slide_is_named_in_the_label_only():
    source = Source(id="s", source_class="VAULT", location="Talk.pptx", title="Talk", digest="")
    assert (
        link(source, Quote(source="s", quote="x", text="x", start=0, end=1, page=3)) == "[[Talk.pptx|Talk › slide 3]]"
    )


def test_a_task_shows_its_box_and_is_no_task_of_the_report():
    document = read_markdown("- [ ] Pay the rent\n- [x] Sign it")
    excerpt = excerpt_of(document, document.sentences, [document.sentences[0].start])
    assert excerpt_to_markdown(excerpt) == f"- {JOINER}[ ] **Pay the rent**\n- {JOINER}[x] Sign it"
