"""Whatever a note holds, its excerpt is inert, stays in its quotation, and can be read back."""

import datetime
import re

import lxml.html
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from drp._documents import read_markdown
from drp._documents.passages import excerpt_of, text_of
from drp._features.audit.excerpts import GAP, ExcerptFinder, split_excerpts
from drp._records import Claim, Draft, Report, Source
from drp._report import to_markdown
from drp._report.excerpt_markdown import JOINER, excerpt_to_markdown
from drp._report.html import to_html
from drp._report.layout import lay_out

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
INLINE = [
    *"*_`[]()<>!#|\\$~=-+&;:.^%  ",
    *["word", "Two words.", " Next one. ", "1.", "7)", "热泵。", "**", "``", "$$", "%%", "==", "&lt;", "&#91;", "\t"],
    *[
        "![[secret]]",
        "![x](http://a.test/x.png)",
        "[x](javascript:run)",
        "<http://a.test>",
        "[[Note]]",
        "[^1]",
        " #tag ",
    ],
    *["<img src=x>", "<script>", "<b>", "<video src=x>", "<!--", "\\<i\\>", "\\[x\\]\\(y\\)", "key:: value", "[ ] "],
    *[
        "`= this.file`",
        "`$= dv.run()`",
        "<% run %>",
        "`a|b`",
        "`a\\|b`",
        "`k:: v`",
        "$a<b$",
        "$x_1^2$",
        "$\\href{u}{v}$",
    ],
    *["$![x](y)$", "$<img src=x>$", "$|x|$", "$a*b*c$"],
]
OPENINGS = [
    "",
    "",
    "",
    "- ",
    "- [ ] ",
    "  - ",
    "    ",
    "   ",
    "1. ",
    "10. ",
    "> ",
    "> > ",
    "> - ",
    "  > ",
    "> [!note] ",
]
OPENINGS += ["> [!tip]- ", "- > ", "# ", "[x]: ", "\\"]
WHOLE_LINES = ["", "", "```", "```dataviewjs", "````", "~~~", "$$", "---", "=", "\\=", ":-", "| a | b |\n| - | - |"]
words = st.lists(st.sampled_from(INLINE), min_size=1, max_size=6).map("".join)
lines = st.one_of(
    st.builds("{}{}".format, st.sampled_from(OPENINGS), words),
    st.builds("{}{}".format, st.sampled_from(OPENINGS), st.sampled_from(WHOLE_LINES)),
    st.builds("\n| {} | h |\n| - | - |\n| {} | {} |".format, words, words, words),
)
notes = st.lists(lines, min_size=1, max_size=8).map("\n".join)


def report_on(note, first=0, keys=0):
    """Return the note as read, and a report that quotes it from a sentence on. `keys` has a bit for each sentence."""
    document = read_markdown(note)
    assume(document.sentences)
    sentences = document.sentences[first % len(document.sentences) :]
    blocks = excerpt_of(document, sentences, [s.start for n, s in enumerate(sentences) if keys >> n & 1])
    quote = document.quote("s", sentences).replace(heading="")
    claim = Claim(id="c", sub_query="q", text=text_of(blocks), excerpt=blocks, source_class="VAULT", citations=[quote])
    return document, Report(
        run_id="r",
        question="Why?",
        topic="Why",
        date=datetime.date(2026, 3, 1),
        nexus=[],
        verdict="CONVERGED",
        depth=0,
        depth_cap=1,
        sub_queries=[],
        draft=Draft(claims=[claim.replace(check="supported")], summary=["c"]),
        sources=[Source(id="s", source_class="VAULT", location="Note.md", title="Note", digest="")],
    )


def letters(text):
    return "".join(filter(str.isalnum, text))


def has_maths(blocks):
    return any(run.style == "maths" for block in blocks for runs in [block.runs, *block.cells] for run in runs)


@settings(max_examples=500)
@given(notes, st.integers(0, 3), st.integers(0, 255))
def test_hostile_markdown_stays_inert_inside_its_quotation_and_keeps_its_words(note, first, keys):
    _, report = report_on(note, first, keys)
    summary = to_markdown(report).partition("## Executive Summary\n")[2].partition("\n## Bibliography")[0]
    name, quotation = SyntaxTreeNode(PARSER.parse(summary)).children
    assert (name.type, quotation.type) == ("paragraph", "blockquote")
    nodes = list(quotation.walk())
    assert not {node.type for node in nodes} & {"image", "link", "html_inline", "html_block", "heading", "hr", "s"}
    assert not [node.info for node in nodes if node.type == "fence" and node.info]

    code = [node.content for node in nodes if node.type in ("fence", "code_inline")]
    assert not any(re.search(r"\A\s*\$?=|<%", each) for each in code)
    for written in (node.content for node in nodes if node.type == "inline"):
        prose = re.sub(r"\\.|(`+).+?(?<!`)\1(?!`)|\$[^$]+\$", "·", written)
        assert not re.search(r"\[\[|\[\^|%%|(?<!\S)#\w|\A\[.\]|://|==", prose) and ":: " not in written

    blocks = report.draft.claims[0].excerpt
    if not has_maths(blocks):  # which may be spelt in Unicode, and is checked by reading it back
        shown = "".join(node.content for node in nodes if node.type in ("text", "fence", "code_inline"))
        assert letters(shown) == letters("".join(block.callout + block.text for block in blocks))


@settings(max_examples=500)
@given(notes, st.integers(0, 3), st.integers(0, 255))
def test_an_excerpt_is_read_back_as_its_sources_sentences(note, first, keys):
    document, report = report_on(note, first, keys)
    wording, position = ExcerptFinder(document.sentences), 0
    for block in (block for excerpt in split_excerpts(to_markdown(report))[0] for block in excerpt.blocks):
        found = wording.find(block, position)
        assert found or block.text == GAP, block
        position = found.stop


@given(notes, st.integers(0, 255))
def test_hostile_markdown_is_only_text_in_html(note, keys):
    document, report = report_on(note, keys=keys)
    [passage] = lxml.html.fromstring(to_html(lay_out(report), lambda _: document)).find_class("passage")
    tags = {element.tag for element in passage.iterdescendants() if element.get("class") != "statement"}
    assert tags <= set("p strong code pre span ul ol li blockquote div table thead tbody tr th td".split())


@pytest.mark.parametrize(
    "note",
    [
        "Steps:\n\n3. Stop it.\n   - gently\n4. Run:\n\n   ```sh\n   make  all\n   ```",
        "| Flag | Use |\n| --- | --- |\n| `a\\|b` | either |",
        "> [!warning] Hot\n> Let it cool.\n>\n> > So they say.",
        "- He wrote:\n\n  > Simplify.\n- And did.",
        "So $a^2$ is\n\n$$\\sum_i x_i$$",
    ],
)
def test_an_excerpt_keeps_its_form(note):
    document = read_markdown(note)
    assert excerpt_to_markdown(excerpt_of(document, document.sentences)).replace(JOINER, "") == note
