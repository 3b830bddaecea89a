from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from drp._records import Quote, Source
from drp._render.links import escaped, link

MARKUP = [*"*_`[]()<>!#|\\$~=-+&;. ", "a", "1", "b", "[[", "%%", "http://x", "&amp;", "<img src=x>"]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=20).map("".join).filter(str.strip))
def test_escaped_text_renders_as_itself_and_nothing_else(text):
    opening, inline, _ = MarkdownIt("commonmark").enable(["strikethrough", "table"]).parse(escaped(text))
    assert opening.type == "paragraph_open"
    assert [(child.type, child.content) for child in inline.children] == [("text", " ".join(text.split()))]
    assert "[[" not in escaped(text)
    assert "%%" not in escaped(text)


def test_a_name_that_no_wikilink_can_hold_gets_a_plain_link():
    source = Source(id="s", source_class="VAULT", location="C# [old].md", title="C# [old]", digest="")
    quote = Quote(source="s", quote="x", text="x", start=0, end=1, heading="Use it")
    assert link(source, quote) == r"[C# \[old\] › Use it](C%23%20%5Bold%5D.md#Use%20it)"
