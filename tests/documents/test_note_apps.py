"""Markdown and text as Obsidian, Logseq, Roam and Notion write them."""

import datetime

import pytest

from drp._documents import read_document, read_markdown
from drp._documents.embeds import Embed, embedded_sentences, embeds_of
from drp._documents.passages import excerpt_of, passages_of, text_of
from drp._sources.vault.notes import title_from

UUID = "64f1a2b3-0c4d-4e5f-8a6b-7c8d9e0f1a2b"


def texts(markdown):
    return [sentence.text for sentence in read_markdown(markdown).sentences]


def shown(document):
    return text_of(excerpt_of(document, document.sentences))


@pytest.mark.parametrize(
    ("markdown", "clean"),
    [
        ("It holds 10<sup>6</sup> cells of H<sub>2</sub>O.", "It holds 10⁶ cells of H₂O."),
        ("It holds 10^6^ cells, 10^-3^ g of CO~2~.", "It holds 10⁶ cells, 10⁻³ g of CO₂."),
        ("It is 2<SUP>*k*+1</SUP> on the 5<sup>th</sup>.", "It is 2^(k+1) on the 5th."),
        ("Take x^2+y^2, or 5~10~15 of ~3 kg.", "Take x^2+y^2, or 5~10~15 of ~3 kg."),
        ('It rose in 2019<sup><a href="#n">3</a></sup> by 5<sup>[4]</sup>.', "It rose in 2019 by 5."),
        ("It rose by 5<sup>[1](#note)</sup>.", "It rose by 5."),
        ("Rent is <del>40</del> <s>45</s> <strike>50</strike> <ins>65</ins> pounds.", "Rent is 65 pounds."),
        ('Rent is <span style="text-decoration: line-through">4<span>0</span>0</span> 65.', "Rent is 65."),
        ("Rent is ~~about ~40~~ 65.", "Rent is 65."),
        ("<s>Rent is 40.\n\nOr 45.</s>\n\nRent is 65.", "Rent is 65."),
        ("The token `<s>` opens it and `</s>` ends it.", "The token <s> opens it and </s> ends it."),
        ("It was mended by the #blacksmith", "It was mended by the #blacksmith"),
        ("It was mended by\nthe #smith ^b1", "It was mended by the #smith"),
        ("It was mended. #house #3d-printing", "It was mended."),
        ("#house #garden\nIt was mended.", "It was mended."),
        ("- It is for #[[cold frames]] and ^^only^^ __those__.", "It is for cold frames and only those."),
        ("- It is {{cloze red}} {{query (todo now)}}", "It is red"),
        ("- I doubt ((aB3_x9-Qz)) very ((important)) much", "I doubt … very ((important)) much"),
        (f"- See [the plan]((({UUID}))) first", "See the plan first"),
        ("I gave it [rating:: 4] stars.", "I gave it (rating: 4) stars."),
        ("Use std::vector here.", "Use std::vector here."),
    ],
)
def test_a_sentence_says_what_the_note_shows(markdown, clean):
    assert texts(markdown) == [clean]


@pytest.mark.parametrize(
    ("item", "clean"),
    [
        ("[ ] Pay the rent", ["[ ] Pay the rent"]),
        ("[-] Pay the rent", ["[-] Pay the rent"]),
        ("[ ] ~~Pay the rent~~", []),
        ("TODO Pay the rent", ["[ ] TODO Pay the rent"]),
        ("LATER Pay the **rent**", ["[ ] LATER Pay the rent"]),
        ("CANCELED Pay the rent", ["[-] CANCELED Pay the rent"]),
        ("DONE Pay the rent", ["[x] DONE Pay the rent"]),
        ("{{[[TODO]]}} Pay the rent", ["[ ] Pay the rent"]),
        ("{{DONE}} Pay the rent", ["[x] Pay the rent"]),
        ('<input type="checkbox" disabled> Pay the rent', ["[ ] Pay the rent"]),
    ],
)
def test_a_task_opens_with_its_box(item, clean):
    assert texts(f"- {item}") == clean


@pytest.mark.parametrize(
    ("markdown", "excerpt"),
    [
        ("size is 16 inches<br>change it monthly", "- size is 16 inches\n- change it monthly"),
        ("<div>Size is 16 inches</div><div>Change it</div>", "- Size is 16 inches\n- Change it"),
        ("<p>It is new.</p><p>It is red.</p>", "It is new.\nIt is red."),
        ("- **Filter<br>16 inches**", "- Filter\n  - 16 inches"),
        ("mileage:: 84,200 km\n**colour**:: white\nsold::", "- mileage: 84,200 km\n- colour: white"),
        ("mileage: 84,200 km\ncolour: white", "- mileage: 84,200 km\n- colour: white"),
        (f"{'word ' * 14}ends<br>only here.", f"{'word ' * 14}ends only here."),
        ("| Day |\n| - |\n| <b>Monday</b><br>Friday |", "Day\nMonday; Friday"),
    ],
)
def test_lines_stay_apart(markdown, excerpt):
    assert shown(read_markdown(markdown)) == excerpt


def test_labelled_lines_and_tasks_stay_apart_in_plain_text():
    document = read_document(b"mileage: 84,200 km\ncolour: white\n\n[ ] wash it\n[x] fuel it", ".txt")
    assert shown(document) == "- mileage: 84,200 km\n- colour: white\n- [ ] wash it\n- [x] fuel it"


def test_properties_are_quoted_without_the_bookkeeping():
    note = (
        f"---\ntitle: Washer\ncssclasses: [wide]\nuid: 17\nnotion: {UUID}\ndate created: 2024-01-02\nempty:\n"
        'source: https://x.example\nwarranty ends: 2029-04-30\nshops:\n  - "[[Norvik|the maker]]"\n  - Smith, Leeds\n'
        "size:\n\twidth: 60\npolicy id: 4471\nnote: Call first: always\nmade: <% tp.date.now() %>\n---\nIt is white."
    )
    document = read_markdown(note)
    properties, body = passages_of(document)
    assert properties.text.split("\n") == [
        "warranty ends: 2029-04-30",
        "shops: the maker; Smith, Leeds",
        "size: width: 60",
        "policy id: 4471",
        "note: Call first: always",
    ]
    assert (properties.links, body.text) == (("Norvik",), "It is white.")
    assert note[document.sentences[2].start : document.sentences[2].end] == "size:\n\twidth: 60"


@pytest.mark.parametrize(
    ("properties", "read"),
    [
        ("type: note\ndate: 2024-03-05\ndraft: true\ncover: a.png", []),
        ("type: diesel\ncover: Full. No excess.", ["type: diesel", "cover: Full. No excess."]),
    ],
)
def test_some_properties_are_facts_only_by_their_value_or_company(properties, read):
    assert texts(f"---\n{properties}\n---\n") == read


@pytest.mark.parametrize(("heading", "title"), [("Plans #todo #Q3", "Plans"), ("On #python", "On #python")])
def test_a_heading_loses_only_the_tags_that_file_it(heading, title):
    assert read_markdown(f"# {heading}\n\nText.").metadata.title == title


def test_a_logseq_page():
    document = read_markdown(
        "title:: Garden/Beds\ntags:: veg, [[cold frames]]\nalias:: [[Beds, raised]], Plots\ndate:: 2024-03-05\n"
        f"soil:: clay\n\n- DOING Dig the bed\n  id:: {UUID}\n  collapsed:: true\n  depth:: 30 cm\n"
        "  SCHEDULED: <2024-03-09 Sat>\n  :LOGBOOK:\n  CLOCK: [2024-03-05 Tue 10:00]\n  :END:\n\t- Mulch helps\n"
        f"- (({UUID}))\n- #+BEGIN_QUERY\n  {{:title 1}}\n  #+END_QUERY\n"
    )
    about = document.metadata
    assert (about.title, about.tags, about.aliases) == (
        "Garden/Beds",
        ["veg", "cold-frames"],
        ["Beds, raised", "Plots"],
    )
    assert about.date == datetime.date(2024, 3, 5)
    assert shown(document).split("\n") == [
        "- date: 2024-03-05",
        "- soil: clay",
        "- [ ] DOING Dig the bed",
        "  - depth: 30 cm",
        "  - SCHEDULED: <2024-03-09 Sat>",
        "  - Mulch helps",
    ]


def test_a_notion_page():
    document = read_markdown("# Launch\n\nOwner: Ria\nTags: Big plans, Q3\nCreated: 2024/03/03 10:15\n\nIt slipped.")
    assert (document.metadata.tags, document.metadata.date) == (["big-plans", "q3"], datetime.date(2024, 3, 3))
    assert document.sentences[0].text == "Owner: Ria"


@pytest.mark.parametrize(
    ("stem", "title"),
    [
        ("Launch plan 1a2b3c4d5e6f47a8b9c0d1e2f3a4b5c6", "Launch plan"),
        ("Garden___Beds%3A north", "Garden/Beds: north"),
        ("__init__ at 100%25", "__init__ at 100%25"),
    ],
)
def test_a_title_from_a_file_name(stem, title):
    assert title_from(stem) == title


@pytest.mark.parametrize(
    ("box", "kind", "title"),
    [
        ("```ad-warning\ntitle: Curing\ncollapse: open\nWait **two** days. %%or not%%\n```", "warning", ["Curing"]),
        ('!!! tip "Curing"\n\n    Wait **two** days.', "tip", ["Curing"]),
        (":::note[Curing]\nWait **two** days.\n:::", "note", ["Curing"]),
        ("<aside>\nWait **two** days.\n\n</aside>", "note", []),
        ("- #+BEGIN_TIP\n  Wait **two** days.\n  #+END_TIP", "tip", []),
    ],
)
def test_an_admonition_is_a_callout(box, kind, title):
    document = read_markdown(f"{box}\n\nThen sand.")
    assert [sentence.text for sentence in document.sentences] == [*title, "Wait two days.", "Then sand."]
    assert [(block.callout, block.quoted) for block in document.blocks] == [(kind, 1), ("", 1), ("", 0)]


@pytest.mark.parametrize("suffix", [".md", ".html"])
@pytest.mark.parametrize(
    ("rows", "read"),
    [
        (
            "<caption>Tents</caption>\n<tr><th>Tent</th><th>Floor</th></tr>\n\n"
            "    <tr>\n<td><b>Wren</b></td>\n<td>2 m<sup>2</sup></td></tr>",
            ["Tents", "Tent: Wren; Floor: 2 m²"],
        ),
        ("<tr><th>Make<td>Wren<tr><th>Weight<td>1 kg", ["Make — Wren", "Weight — 1 kg"]),
        ("<tr><td>A</td><td>B</td><td>C</td></tr><tr><td>1</td><td></td><td>3</td></tr>", ["A: 1; C: 3"]),
        (
            '<thead><tr><th rowspan="2">Make</th><th colspan=2>Weight</th></tr>'
            "<tr><th>dry</th><th>wet</th></tr></thead>"
            '<tr><td rowspan="2">Wren</td><td>1</td><td>2</td></tr><tr><td>3</td><td>4</td></tr>',
            ["Make: Wren; Weight dry: 1; Weight wet: 2", "Make: Wren; Weight dry: 3; Weight wet: 4"],
        ),
    ],
)
def test_a_table_in_html_reads_with_its_column_names(rows, read, suffix):
    document = read_document(f"Before.\n<table>{rows}</table>\nAfter.".encode(), suffix)
    assert [sentence.text for sentence in document.sentences] == ["Before.", *read, "After."]


def test_tags_follow_obsidians_rules():
    note = (
        "# Plan #y1984\n\nNot #1984, a#b, [[Note #part]] or <span style='color: #fff'>this</span>, but #3d-printing, "
        "**#Bold** and #हिंदी.\n\n| a |\n| - |\n| #in/cell |\n\n#alone"
    )
    assert read_markdown(note).metadata.tags == ["y1984", "3d-printing", "bold", "हिंदी", "in/cell", "alone"]


@pytest.mark.parametrize(
    ("written", "aliases"),
    [
        ("\n  - Smith, John\n  - JS", ["Smith, John", "JS"]),
        (' ["Smith, John"]', ["Smith, John"]),
        (" A, B", ["A", "B"]),
    ],
)
def test_a_list_item_is_one_alias(written, aliases):
    assert read_markdown(f"---\naliases:{written}\n---\nText.").metadata.aliases == aliases


def test_embeds_are_recorded_under_their_headings():
    note = f"![[a/Rules]] ![[b.png]]\n\n## Dress\n\n![[Rules#Day#Late|x]]\n\n- {{{{embed (({UUID}))}}}}\n- ![[#^b1]]"
    assert list(embeds_of(read_markdown(note))) == [
        Embed("Rules", "", ()),
        Embed("Rules", "Late", ("Dress",)),
        Embed("*", f"^{UUID}", ("Dress",)),
        Embed("", "^b1", ("Dress",)),
    ]


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("day one", "One. Two. Three. Four."),
        ("^b1", "Two."),
        ("^b2", "Three. Four."),
        (f"^{UUID}", "Five. Six."),
        ("Missing", ""),
        ("", "One. Two. Three. Four. Five. Six. Seven."),
    ],
)
def test_an_embed_stands_for_a_section_or_a_block(part, words):
    document = read_markdown(
        "## Day: [[One]]\n\nOne.\n\n### Late\n\nTwo. ^b1\n\n> Three.\n>\n> Four.\n\n^b2\n\n"
        f"## Night\n\n- Five.\n  id:: {UUID}\n\t- Six.\n- Seven."
    )
    assert " ".join(document.sentences[number].text for number in embedded_sentences(document, part)) == words
