import io
import random

import docx
import limits
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from fuzz_targets import sound
from support import word_file

from drp._documents import read_document

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
M = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
MC = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def tag(name, *inside):
    return f"<w:{name}>{''.join(inside)}</w:{name}>"


def run(text, properties=""):
    return tag("r", tag("rPr", properties), f'<w:t xml:space="preserve">{text}</w:t>')


def paragraph(text):
    return tag("p", run(text))


def control(inside, properties=""):
    return tag("sdt", tag("sdtPr", properties), tag("sdtContent", inside))


def mark(kind, inside=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'


def field(code, result):
    return mark("begin") + code + mark("separate") + result + mark("end")


def cell(text, properties=""):
    return tag("tc", tag("tcPr", properties), paragraph(text))


def table(*rows):
    return tag("tbl", *(tag("tr", *(text if "<" in text else cell(text) for text in row)) for row in rows))


def read(*body):
    return read_document(limits.word([part.encode() for part in body]), ".docx")


def texts(*body):
    return [sentence.text for sentence in read(*body).sentences]


RAISED, LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
STANDING = [
    run,
    lambda text: tag("ins", run(text)),
    lambda text: tag("moveTo", run(text)),
    lambda text: tag("hyperlink", tag("smartTag", run(text))),
    lambda text: tag("fldSimple", run(text)),
    lambda text: control(run(text)),
    lambda text: run(text, '<w:strike w:val="0"/>'),
    lambda text: run(text, tag("rPrChange", tag("rPr", "<w:strike/>"))),
    lambda text: field(tag("r", tag("instrText", "IF ")) + field("", run("code")), run(text)),
]
GONE = [
    tag("del", tag("r", tag("delText", "gone "), "<w:noBreakHyphen/>")),
    tag("ins", tag("del", run("gone "))),
    tag("moveFrom", run("gone ")),
    run("gone ", "<w:strike/>"),
    run("gone ", "<w:dstrike/>"),
    run("gone ", "<w:vanish/>"),
    control(run("Click here to enter text"), "<w:showingPlcHdr/>"),
]


@pytest.mark.parametrize("seed", range(5))
def test_the_words_that_stand_come_out_in_order(seed):
    chance, words, body = random.Random(seed), [], []
    for _ in range(30):
        own = [f"w{chance.randrange(10**6)}x" for _ in range(chance.randint(1, 8))]
        written = tag("p", *(chance.choice(STANDING)(f"{word} ") + chance.choice(GONE) for word in own))
        body.append(chance.choice([written, control(written), table([tag("tc", written)])]))
        words += own
    document = read(*body)
    sound(document)
    assert " ".join(sentence.text for sentence in document.sentences).split() == words


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    first = tag("p", tag("pPr", tag("rPr", "<w:del/>")), run("Tenants may "))
    assert texts(first, paragraph("not keep a dog.")) == ["Tenants may not keep a dog."]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("10") + run("-", RAISED) + run("6", RAISED + "<w:b/>"), "10⁻⁶"),
        (run("H") + run("2", LOWERED) + run("O"), "H₂O"),
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5 μg"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (run("3") + "<w:r><w:noBreakHyphen/></w:r>" + run("4") + "<w:r><w:tab/></w:r>" + run("5"), "3-4 5"),
        (
            mark("begin", tag("ffData", tag("checkBox", '<w:default w:val="0"/>'))) + mark("end") + run(" Paid"),
            "☐ Paid",
        ),
        (mark("begin", tag("ffData", tag("checkBox", "<w:checked/>"))) + mark("end") + run(" Paid"), "☒ Paid"),
    ],
)
def test_characters_read_as_they_are_shown(runs, expected):
    assert texts(tag("p", runs)) == [expected]


def test_formatting_is_inherited_from_styles():
    def build(document):
        styles = document.styles
        styles.add_style("Raised", WD_STYLE_TYPE.CHARACTER).font.superscript = True
        styles.add_style("Power", WD_STYLE_TYPE.CHARACTER).base_style = styles["Raised"]
        styles.add_style("Draft", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
        styles.add_style("Chapter", WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Heading 2"]
        document.add_paragraph("Counts", "Chapter")
        document.add_paragraph("About 10").add_run("6", "Power")
        document.add_paragraph("Secret. ", "Draft").add_run("Shown.").font.hidden = False

    sentences = read_document(word_file(build), ".docx").sentences
    assert [(each.heading, each.text) for each in sentences] == [("Counts", "About 10⁶"), ("Counts", "Shown.")]


@pytest.mark.parametrize(
    ("kind", "relation"), [("footnote", RELATIONSHIP_TYPE.FOOTNOTES), ("endnote", RELATIONSHIP_TYPE.ENDNOTES)]
)
def test_a_note_follows_its_paragraph_unless_its_mark_was_deleted(kind, relation):
    kept, deleted = (f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>' for number in (1, 2))
    body = tag("p", run("We asked 10"), kept, run(" homes."), tag("del", deleted)) + paragraph("Most replied.")
    notes = f'<w:{kind} w:id="1">{tag("p", run("Two were empty."), kept)}</w:{kind}>'
    notes += f'<w:{kind} w:id="2">{paragraph("Gone.")}</w:{kind}>'
    document = docx.Document(io.BytesIO(limits.word([body.encode()])))
    part = Part(PackURI("/word/notes.xml"), "application/xml", f"<w:notes {W}>{notes}</w:notes>".encode())
    document.part.relate_to(part, relation)
    document.save(saved := io.BytesIO())
    sentences = read_document(saved.getvalue(), ".docx").sentences
    assert [each.text for each in sentences] == ["We asked 10 homes.", "Two were empty.", "Most replied."]


def test_a_text_box_is_read_once_and_after_the_sentence_it_is_anchored_in():
    box = tag("txbxContent", paragraph("Mind the step."))
    forms = f"<mc:Choice>{tag('drawing', box)}</mc:Choice><mc:Fallback>{tag('pict', box)}</mc:Fallback>"
    anchor = tag("r", f"<mc:AlternateContent {MC}>{forms}</mc:AlternateContent>")
    assert texts(tag("p", run("The door "), anchor, run("is red."))) == ["The door is red.", "Mind the step."]


def maths(name, **parts):
    inside = "".join(f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
    return f"<m:{name}>{inside}</m:{name}>"


@pytest.mark.parametrize(
    ("equation", "tex"),
    [
        (maths("sSup", e="10", sup="6"), "10^{6}"),
        (maths("f", num="a+b", den="2"), r"\frac{a+b}{2}"),
        (maths("rad", deg="", e="x"), r"\sqrt{x}"),
        (maths("nary", sub="0", sup="1", e="x"), r"\int_{0}^{1} x"),
        (maths("d", e="5%"), r"\left(5\%\right)"),
        (maths("func", fName="sin", e="θ"), r"\sin \theta"),
    ],
)
def test_an_equation_is_tex_in_its_sentence(equation, tex):
    (sentence,) = read(tag("p", run("It is "), f"<m:oMath {M}>{equation}</m:oMath>", run(" at most."))).sentences
    assert [(each.style, each.text) for each in sentence.runs] == [
        ("plain", "It is "),
        ("maths", tex),
        ("plain", " at most."),
    ]


def span(text, columns):
    return cell(text, f'<w:gridSpan w:val="{columns}"/>')


def test_merged_cells_title_a_table_group_its_columns_and_label_its_rows():
    opens, continues = '<w:vMerge w:val="restart"/>', cell("", "<w:vMerge/>")
    rows = [
        [span("Yields", 3)],
        [cell("Hive", opens), span("Honey", 2)],
        [continues, "May", "June"],
        [cell("North", opens), "4", "5"],
        [continues, "6", "7"],
    ]
    assert texts(table(*rows)) == [
        "Yields",
        "Hive: North; Honey May: 4; Honey June: 5",
        "Hive: North; Honey May: 6; Honey June: 7",
    ]


def test_values_under_a_merged_header_are_not_taken_for_names():
    rows = [[span("Name", 2), "Role"], ["Orla", "Venn", "Chair"], ["Tom", "Ash", "Clerk"]]
    assert texts(table(*rows))[0] == "Name: Orla; Name: Venn; Role: Chair"


def test_a_table_keeps_nested_tables_and_controls_and_drops_deleted_rows():
    nested = tag("tc", table(["Day", "Hour"], ["Monday", "9"]))
    rows = [["Site", "Open"], [control(cell("Depot")), nested], [tag("trPr", "<w:del/>"), "Yard", "Never"]]
    assert texts(table(*rows)) == ["Site: Depot; Open: (Day: Monday; Hour: 9)"]


def test_a_form_has_no_header():
    assert texts(table(["Site:", "Depot"], ["Supervisor:", "Orla"])) == ["Site: — Depot", "Supervisor: — Orla"]
