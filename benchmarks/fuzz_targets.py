"""What fuzz.py runs: each parser with its invariants, and samples that hold every form it knows."""

import datetime
import io
import json
import re
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from mcp.types import CallToolResult, TextContent

from drp._decoding import decode
from drp._documents import pdf, read_markdown
from drp._documents.canvas import read_canvas
from drp._documents.csv import read_csv
from drp._documents.html.reader import read_html
from drp._documents.markdown.frontmatter import split_frontmatter
from drp._documents.office.number_formats import format_value
from drp._documents.passages import excerpt_of, passages_of, trim_passage
from drp._documents.pdf.extract import PdfSpan
from drp._documents.pdf.pages import PdfPage
from drp._documents.plain import read_plain
from drp._errors import SourceError, UnreadableError, UsageError
from drp._features.audit.auditing import read_report
from drp._pipeline.intake import parse_question
from drp._pipeline.saving import report_topic
from drp._reasoners.extractive import planning
from drp._reasoners.llm import replies
from drp._records import Document, Question, Survey
from drp._report.excerpt_markdown import as_blockquote, excerpt_to_markdown
from drp._report.exports.integrity import BundleContents
from drp._report.exports.unpacking import unpack
from drp._sources.web.mcp_results import leads_in
from drp._text.dates import dates
from drp._text.quantities import agrees, quantities
from drp._text.questions import clauses
from drp._text.words import flat, words

PARSER = MarkdownIt("commonmark").enable("table")
LIVE = {"html_block", "html_inline", "image", "link_open", "heading_open"}


class Target(NamedTuple):
    check: Callable[[str], object]
    samples: list[str]
    documented: tuple[type[Exception], ...] = ()
    longest: int = 32_000  # characters


def sound(document: Document) -> None:
    spans = [(sentence.start, sentence.end) for sentence in document.sentences]
    assert all(0 <= start < end <= len(document.text) for start, end in spans), "a span is out of range"
    assert spans == sorted(spans), "spans are out of order"
    assert all(sentence.text.strip() for sentence in document.sentences), "a sentence is empty"
    assert document.packed()
    quotable = [number for number, sentence in enumerate(document.sentences) if sentence.form != "debris"]
    held = [number for passage in passages_of(document) for number in range(passage.first, passage.end)]
    assert held == quotable, "a sentence is in no passage, or in two"


def excerpts(text: str) -> None:
    document = read_markdown(text)
    for passage in passages_of(document):
        whole = range(passage.first, passage.end)
        short = trim_passage(document, whole, whole[-1], 10)
        assert whole.start <= short.start < short.stop == whole.stop, "a trimmed passage is out of range"
        for numbers in {whole, short}:
            sentences = document.sentences[numbers.start : numbers.stop]
            tokens = PARSER.parse(
                as_blockquote(excerpt_to_markdown(excerpt_of(document, sentences, [sentences[-1].start])))
            )
            kinds = {part.type for token in tokens for part in [token, *(token.children or [])]}
            assert not kinds & LIVE, f"an excerpt holds {kinds & LIVE}"
            assert all(token.level for token in tokens[1:-1]), "an excerpt leaves its quotation"


def plain(text: str) -> None:
    for content in (text.encode(), text.encode("utf-16")[: 2 * len(text) + 1], text.encode("cp1252", "replace")):
        sound(read_plain(decode(content)))
    assert "\r" not in decode(text.encode())


def number_format(text: str) -> None:
    for value in (0, -1234.5, 1e300, 7, datetime.datetime(2024, 3, 5, 14, 7), datetime.time(9, 5)):
        assert len(format_value(value, text)) < 5000, "a format multiplies a value"


def frontmatter(text: str) -> None:
    about, start = split_frontmatter(text)
    assert 0 <= start <= len(text) and about.model_dump_json()


def report(text: str) -> None:
    reading = read_report(text)
    for lines in ([each.line for each in reading.statements], [each.line for each in reading.skipped]):
        assert lines == sorted(lines) and all(1 <= line <= text.count("\n") + 1 for line in lines), "a line is wrong"


def question(text: str) -> None:
    if not words(text := flat(text.replace("\0", " "))[:4000]):
        return
    for follows in ("", "How do tides work?"):
        subs = planning.plan(parse_question(Question(text=text, follows=follows)), Survey(), None).sub_queries
        assert 1 <= len(subs) <= 7 and all(sub.text.strip() for sub in subs), "a plan is unsound"
    planning.clarify(text)
    clauses(text)
    assert 0 < len(report_topic(text).encode()) < 200, "a topic is unfit for a name"


def figures(text: str) -> None:
    found = quantities(text)
    assert all(text[q.start : q.end] == q.text for q in found), "a quantity is misplaced"
    assert all(0 <= date.start < date.end <= len(text) and 1 <= date.month <= 12 for date in dates(text)), "a date"
    for claimed, stated in pairwise(found):
        agrees(claimed, stated)


def reply(text: str) -> None:
    form = replies.Researching if "keep" in text else replies.Planning
    assert (read := replies.read_reply(text, form)) is None or read.model_dump_json()


def bundle(text: str) -> None:
    """The text gives each file's name and content. Its length picks a byte of the archive to damage."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive, warnings.catch_warnings(action="ignore"):  # of repeated names
        for name, content in dict(part.partition("\n")[::2] for part in text.split("\f")).items():
            archive.writestr(zipfile.ZipInfo(name[:200]), content, zipfile.ZIP_DEFLATED)
    content = bytearray(packed.getvalue())
    if len(text) % 2:
        content[-1 - sum(map(ord, text)) % len(content)] ^= len(text) % 256
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(content)
        BundleContents(*unpack(Path(file.name)))


def mcp_result(text: str) -> None:
    structured = None
    with suppress(ValueError, RecursionError):
        structured = {"result": json.loads(text)} if len(text) % 2 else None
    result = CallToolResult(content=[TextContent(type="text", text=text)], structured_content=structured)
    assert all(lead.url and lead.model_dump_json() for lead in leads_in(result, "library"))


MARKDOWN = [
    "# Bees *and* wax\n\nBees **do** _dance_, ==sing== and ~~sleep~~. See [[a/b#c|d]], ![[e.png]] and "
    "[f](http://g.example/(h)) ![i](data:image/png;base64,AAAA) [j][k] [(3)](u).[^1] ^[Or not.] ^id-1\n\n"
    "They need: #tag/a\n\n- a queen\n  1. who lays\n- [x] workers; and\n\n> [!note]- Title\n> Quoted\\\n> on. #end\n",
    "It is $n \\geq \\frac{a}{2} x^{2} \\mathbb{R}$, $$y_1$$ or $5. %%no%% <!-- no --> \\<b> <b a=1>So</b><br/> "
    "&amp; &#xd83d; <https://a.example> `c` ``d`` \\*\n\n$$\nx\n$$\n\n```py\n%% x\n```\n"
    "~~~\n<script>a</script>\n~~~\n"
    "<svg>b</svg>\n\n| A | B |\n| --- | :-: |\n| 1 | [[x\\|y]] |\n\nTitle\n===\n\n## References\n\n[k]: u 'a' 1999\n",
]
FRONTMATTER = [
    '---\ntitle: "Bees \\ud83d \\0"\ntags: [a, "#b"]\naliases:\n  - [[c|d]]\n\t- e\ndate: 2024-03-05\nx: &x {a: [1]}\n'
    "author: *x\nnexus: !!set {a}\n? [k]\n: v\ncreated: {{date}}\nsource: https://a.example\nb: |\n  c\n---\nText.",
    "--- text\ntags: a\n- b\n...\nOne two three four five six seven.\n---\n",
]
PROSE = [
    'Dr. Ng said: "It is 3.5 m (so)." Café men agreed… They met\nin May, e.g. once.\r\n\nBring:\n- a veil\n'
    "2) a smoker\n\nAm 3. Mai ist es nicht so. 「蜂は飛ぶ。」と言った。蜜蜂会飞。\n\n"
    "References\n\nNg, A. (1999). www.a.example\n"
]


def typeset(text: str) -> list[PdfPage]:
    """Return a page for each form feed, with every word where a typewriter would put it."""
    pages = []
    for number, page in enumerate(text.split("\f"), 1):
        words = [(row, word) for row, line in enumerate(page.split("\n")) for word in re.finditer(r"\S+", line)]
        pages.append(PdfPage(number, [PdfSpan(w[0], 6 * w.start(), 6 * w.end(), 12 * row, 10) for row, w in words]))
    return pages


PDF = [
    "Journal 1\nOn Bees\nBees get nectar from all ﬂowers and car-\nry it to the\nhive. They need:\n"
    "• a queen\n- workers\n1\fJournal 2\nIt keeps.\nReferences\nFrisch, K. 1927. Bees.\nAppendix\nMore of it.\n2"
]
HTML = [
    '<html><head><title>Bees</title><meta name="citation_doi" content="10.1000/a"><meta name="citation_author" '
    'content="Ng, A"><style>/* c */ .h, p#i {display: none} body {background: #000} @media print {a{b:c}}</style>'
    '</head><body><article><h2>Nectar &#xd83d;&#0;</h2><p style="color:#fff;opacity:0">No.</p><p>Bees collect '
    '<b>nectar</b>.<br>They dry it.</p><div class="h" aria-hidden="true">No.</div><ul><li>One<ol><li>Two</li></ol>'
    '</li></ul><table><tr><th colspan="2">A</th></tr><tr><td>1</td></tr></table><blockquote><p>So.</p></blockquote>'
    "<pre><code>x</code></pre><!-- c --></article></body></html>"
]
REPORTS = [
    "# Bees\n\nBees dance.[1, 2-3] They sing[^a] ([Ng](https://a.example/x_(y) 'z'); [[Wax#Uses|wax]]). It hums.² "
    "So <sup>[1]</sup> <sup>2</sup> 【1†x】 ^[See b.pdf] [t][r] `c` ![i](j) <https://b.example>.\n\n"
    "## Sources\n\n1. Ng, notes/a.md\n   more\n- **[2]** https://c.example\n[r]: d.md\n[^a]: “Words” — [[Wax]]\n",
    "---\ndrp_run: a\n---\n# T\n\n2024-01-01 · Verdict: X\n\n> Q\n\n**Why?** *Ng:* Bees dance.[^1] [VAULT] "
    "[SNIPPET] So it is. [INFERRED] Basis: [^1]\n\n| a | b\\| | It hums.[^1] [WEB] |\n> - No.\n\n"
    "## Caveats\n\n- x\n\n[^1]: “W” — [[W]]\n",
]
QUESTIONS = [
    "Please tell me about how tides work, and what are their causes? I live by the sea.",
    "What is the difference between Rust and Go for web servers, 2019 to 2021: Rust vs Go?",
    'Which city, according to the "Harbour Gazette", built a barrier (in 1990), and who is the author of its song?',
    "Should cities ban cars? Why does ice float? How do I prune a tree? What are the pros and cons of {x}?",
    "When it rains, bees stay home.",
    "Wie funktioniert eine Wärmepumpe, und warum ist sie teuer?",
    "¿Por qué flota el hielo y cómo se forma? 氷はなぜ浮くのか、どう作るか？冰为什么会浮？",
]
FIGURES = [
    "About $1,200.50 million, −3·5 °C, 5m, 2010–12, 3 to 5 billion km, 0.5%, 0, two thirds of it, half a dozen, "
    "one hundred and six thousand, first, twice, over 40 degrees F, 7k on 2024-03-05, 3/4/2020, the 2nd of May, 1999, "
    "in March, SEPT. 30th 2001, 0/0/2000"
]
REPLIES = [
    '<think>Hm {.</think> Here:\n```json\n{"keep": [{"points": ["e1", 2], "id": "Bees \\ud83d \\"dance\\"."}], '
    '"search": [1e9, {"read": [null, true]}]}\n```',
    '{\'parts\': [{question: \'Why?\', "sources_needed": -2, must_cover: ["a", (1)], // c\n}], /* d */ "title": “T”',
]
BUNDLES = [
    'manifest.json\n{"format": "drp-bundle", "version": 1, "run_id": "r", "drp_version": "1", "question": "q", '
    '"files": {"report.md": "0"}, "sources": {"s": "sources/s.md"}}\freport.md\nBees dance.[^1] “Bees dance.”'
    '\fresult.json\n{"run_id": "r", "question": "q", "claims": [{"id": "c", "sub_query": "1", "text": "Bees dance.", '
    '"source_class": "VAULT", "citations": [{"source": "s", "quote": "Bees dance.", "start": 0, "end": 11, '
    '"text": "Bees dance."}]}]}\fpassages.json\n{"s": [{"start": 0, "end": 11, "text": "Bees dance.", "form": "row"}]}'
    "\fsources/s.md\nBees dance."
]
MCP_RESULTS = [
    '{"results": [{"url": "https://a.example/(b)", "title": "T \\ud83d", "snippet": "<b>A</b> &amp; b", '
    '"date": "2024-03", "metadata": {"text": "One two three four five six."}}, ["x"]], "error": null}',
    "Found 2:\n\n1. [T](https://a.example/x) - words\n## <https://b.example>\n\n**Title:** T\nURL: https://c.example\n"
    "- Content: One two three four five six.\n---\nNo results found.",
]
CSV = ['sep=;\nStock;;\n\nItem;Cost;;Day;Sold\n"Oak; ""red""\nshelf";8,5;;Mon;3\n;;\nName:;4\n', ",a\n1,2\n\nb\tc|d\n"]
CANVASES = [
    '{"nodes": [{"id": "a", "type": "text", "text": "# Wax\\n- [[Bees]] hum.", "x": 1, "width": 2, "height": 2}, '
    '{"id": "g", "type": "group", "label": "Hive", "width": 9, "height": 9}, {"id": "f", "type": "file", '
    '"file": "a/b.md"}], "edges": [{"fromNode": "a", "toNode": "f", "label": "cites"}]}'
]
NUMBER_FORMATS = ['_([$€-407]* #,##0.00_);[Red](0.0%);"-"??', "000-0000;0.0E+00", "dddd d mmm yy h:mm:ss.0 AM/PM"]

TARGETS = {
    "markdown": Target(lambda text: sound(read_markdown(text)), MARKDOWN, (UnreadableError,)),
    "excerpts": Target(excerpts, MARKDOWN, (UnreadableError,)),
    "frontmatter": Target(frontmatter, FRONTMATTER),
    "plain": Target(plain, PROSE, (UnreadableError,)),
    "pdf": Target(
        lambda text: sound(pdf.document_from_pages(typeset(text), defaultdict(str))), PDF, (UnreadableError,)
    ),
    "html": Target(lambda text: sound(read_html(text)), HTML, (UnreadableError,)),
    "csv": Target(lambda text: sound(read_csv(text)), CSV, (UnreadableError,)),
    "canvas": Target(lambda text: sound(read_canvas(text)), CANVASES, (UnreadableError,)),
    "number format": Target(number_format, NUMBER_FORMATS),
    "report": Target(report, REPORTS, (UsageError,)),
    "question": Target(question, QUESTIONS, longest=4000),
    "figures": Target(figures, FIGURES),
    "reply": Target(reply, REPLIES),
    "bundle": Target(bundle, BUNDLES, (UsageError,)),
    "mcp": Target(mcp_result, MCP_RESULTS, (SourceError,)),
}
