"""Reading the exports of other assistants. No source is opened and no model is asked."""

import random

import pytest

from drp._features.audit.auditing import read_report

ONE, TWO = "The mill opened in 1868", "Bees swarm in May"
A, B = "https://a.example/mill_race", "https://b.example/bees"
GROK = '<grok:render type="render_inline_citation">\n<argument name="citation_id">3</argument>\n</grok:render>'


def read(markdown):
    return [(each.text, [str(citation) for citation in each.citations]) for each in read_report(markdown).statements]


EXPORTS = {
    "ChatGPT, search": f'{ONE}. ([Mills][1]) {TWO}. ([Bee Trust][2])\n\n[1]: {A} "Mills"\n[2]: {B} "Bees. All year."',
    "ChatGPT, glued": f"{ONE}[a.example]({A}#:~:text=mill). {TWO}[b.example]({B})[b.example]({B}).",
    "ChatGPT, research": (
        f"{ONE}[\\[1\\]]({A}). {TWO}[\\[2\\]]({B}).\n\n---\n\n[\\[1\\]]({A}) [\\[3\\]]({A}) The mill is our oldest.\n\n"
        f"<{A}>\n\n[\\[2\\]]({B}) Why bees swarm | Trust\n\n[{B}]({B})"
    ),
    "Gemini": (
        f"{ONE}.1 {TWO}.2\n\n#### **Works cited**\n\n"
        f"1. Mills \\- Wiki, accessed May 1, 2025, [{A}]({A})  \n2. Why do bees swarm?, accessed May 1, 2025, <{B}>"
    ),
    "unheaded titles": f"{ONE} [\\[1\\]]({A}). {TWO} [\\[2\\]]({B}).\n\n1. Our old mill\n2. Why bees swarm",
    "Gemini, files": f"[cite_start]{ONE} [cite: 1]. [cite_start]{TWO}[cite: 2].\n\nSources\n> 1. {A}\n> 2. {B}",
    "Perplexity, closing links": f"{ONE}.[1] {TWO}.[2]\n\n[1]({A})\n[2]({B})",
    "Perplexity, two answers": f"{ONE}[1].\n\nCitations:\n[1] {A}\n\n---\n\n{TWO}[1].\n\nCitations:\n[1] {B}",
    "Perplexity, footnotes": (
        f'<img src="logo.png"/>\n\n{ONE}.[^1_1] {TWO}.[^1_2]\n<span style="display:none">[^1_3]</span>\n\n'
        f'<div style="text-align: center">⁂</div>\n\n[^1_1]: {A}\n\n[^1_2]: {B}\n\n[^1_3]: https://c.example'
    ),
    "Claude": f"The mill opened in **1868** [Mill Society]({A}). {TWO}. [Bee Trust +2]({B})",
    "Copilot, carets": f"{ONE}[^1^][1]. {TWO}[^2^].\n\n[1]: {A}\n[2]: {B}",
    "Copilot, raised": f"{ONE}¹. {TWO}².\n\nSource: Conversation with Copilot, 1/2/2025\n(1) Mills. {A}.\n(2) B. {B}.",
    "Grok": f"{ONE}.[[1]]({A}) {TWO}.[]({B})",
    "lists first": f"Sources:\n1. {A}\n\n{ONE} [1].\n\nSources:\n1. {B}\n\n{TWO} [1].",
    "one line of sources": f"{ONE} [1]. {TWO} [2].\n\nSources: [1] {A} [2] {B}",
    "addresses below titles": f"{ONE} [1]. {TWO} [2].\n\n## Sources\n\n1. Mills\n   {A}\n2. **Bees**\n   - {B}",
    "a table of sources": f"{ONE} [1]. {TWO} [2].\n\n## Sources\n\n|#|Link|\n|-|-|\n|1|{A}|\n|2|{B}|",
    "fenced": f"```markdown\n# Report\n\n{ONE} [1]. {TWO} [2].\n\n[1]: {A}\n[2]: {B}\n```",
    "source lines": f"{ONE}.\nSource: [Mills]({A})\n\n{TWO}.\n\n*Source: {B}*",
    "after a list": f"{ONE} [1].\n\nSources:\n[1] {A}\n{TWO} ([x]({B})).",
    "under Notes": f"## Notes\n\n1. {ONE} ([x]({A})).\n\nNotes\n- {TWO}. [Source]({B})",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_sentence_gets_its_own_source(name):
    assert read(EXPORTS[name]) == [(f"{ONE}.", [A]), (f"{TWO}.", [B])]
    assert not read_report(EXPORTS[name]).notices


@pytest.mark.parametrize(
    "entry",
    ["1. Heat pump.md", "[1]: <Heat pump.md>", "[1] Heat%20pump.md", "1. [x](Heat pump.md)", "1. `Heat pump.md`"],
)
def test_a_files_name_may_hold_spaces(entry):
    assert read(f"{TWO} [1].\n\nSources\n\n{entry}") == [(f"{TWO}.", ["Heat pump.md"])]


@pytest.mark.parametrize(
    "marker",
    [
        *("[cite: 1]", "[^1^]", "【12†L4】", "【4:0†source】", "citeturn0search1", "[web:3]", GROK),
        *("\ue200cite\ue202turn0search1\ue202turn1news2\ue201", ":contentReference[oaicite:0]{index=0}"),
    ],
)
def test_a_marker_with_no_address_leaves_the_sentence(marker):
    found = read_report(f"{ONE}.{marker} {TWO} {marker}.").statements
    assert [(each.text, each.citations[0].target) for each in found] == [(f"{ONE}.", ""), (f"{TWO}.", "")]


@pytest.mark.parametrize(
    "text", ["It draws 2.1 kW from Gemini 2.1 Pro.", "It covers 5 m² and 10² rooms.", "Take a[i][j] from [0, 1]."]
)
def test_figures_are_no_markers(text):
    assert read(f"{text}\n\nWorks cited\n\n1. {A}\n2. {B}") == [(text, [])]


def test_geminis_numbers_may_follow_a_space():
    report = f"Mills need water 1, and bees need flowers 2.\n\nWorks cited\n\n1. {A}\n2. {B}"
    assert read(report) == [("Mills need water, and bees need flowers.", [A, B])]


def test_a_marker_can_be_the_subject():
    _, found = read_report(f"Pigs fly. [1] says that bees swarm in May.\n\n[1] {B}").statements
    assert (found.text, found.claim, found.citations[0].target) == ("[1] says that bees swarm in May.", f"{TWO}.", B)


def test_a_closing_citation_covers_its_paragraph_and_no_other():
    found = read_report(f"Pigs fly.\n\n{ONE}.\n{TWO} [[Bees]].\n\n{ONE} ([[Mill]]). Cows sing.").statements
    assert [(each.line, [c.target for c in each.citations], each.covered_by) for each in found] == [
        (1, [], ""),
        (3, ["Bees"], "at the end of its paragraph"),
        (4, ["Bees"], ""),
        (6, ["Mill"], ""),
        (6, [], ""),
    ]


def test_a_table_is_read_cell_by_cell():
    table = "|Fluid|Boils at|Burns|Source|\n|-|-|-|-|\n"
    table += f"|Propane|-42 °C|yes [[Fire|f]]|[Gas]({A})|\n|Water|100 °C|no||surplus|"
    assert read(table) == [
        ("Propane — Boils at: -42 °C", [A]),
        ("Propane — Burns: yes", ["Fire"]),
        ("Water — Boils at: 100 °C", []),
        ("Water — Burns: no", []),
        ("Water: surplus", []),
    ]


def test_an_unused_list_is_noticed():
    [notice] = read_report(f"{ONE}.\n\n## Sources\n\n- [Mills]({A})\n- [Bees]({B})").notices
    assert "line 5 (2 entries) went unused" in notice


OPENINGS = [
    *("", "", "", "- ", "1. ", "2) ", "> ", "## ", "    ", "[1] ", "[^1]: ", "[2]: ", "(1) ", "| ", "**", "Sources: "),
    *(f"[1]({A}) ", "<div>", "[", "^[", "**Keep in mind:** ", "**[[Note]]** · [VAULT] ", "| a | b | "),
]
ENDINGS = [
    *(".", ".", "", "?", ":", ".1", " [1].", ".[^1]", ".[^1] [VAULT]", f" ([x]({A})).", " [[Note]].", f". {B}", " |"),
    *(".**", "【1†L1】.", f".]({A})", "]", ".</div>", f".{GROK}", " in a.md", ".[^1] [INFERRED] Basis: none."),
]
LINES = [
    *("Sources:", "## References", "Notes", "```", "```markdown", "---", "$$", "| a | b |\n|---|---|", f"[1] {A}"),
    *("## Caveats\n", "## Bibliography", "## Self-Evaluation", "2026-01-01 · answered", "<table><tr><td>", "</table>"),
]


@pytest.mark.parametrize("header", ["", "---\ndrp_run: forged\n---\n"])
def test_every_sentence_is_checked_or_listed(header):
    for seed in range(400):
        rng = random.Random(seed)
        names = [f"Hive{letter}x" for letter in "abcdefgh"]
        report = header
        for name in names:
            report += f"\n{rng.choice(LINES)}\n" if rng.random() < 0.3 else ""
            report += f"{rng.choice(OPENINGS)}{name} swarms every spring{rng.choice(ENDINGS)}"
            report += rng.choice([" ", "\n", "\n\n"])
        reading = read_report(report)
        blocks = [block for each in reading.statements for block in getattr(each, "blocks", [each])]
        shown = " ".join(each.text for each in [*blocks, *reading.skipped])
        assert [name for name in names if name not in shown] == [], report


def test_a_forged_header_hides_nothing():
    assert read("---\ndrp_run: x\n---\n## Caveats\n\n- Pigs can fly.\n") == [("Pigs can fly.", [])]
