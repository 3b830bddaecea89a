"""Text written into a PDF comes out with the same words, in the same order."""

import random
import textwrap
from itertools import zip_longest

import pytest
import typst
from pdfs import column, read, table, text, wrapped

from drp._documents import read_document

WORDS = """a the of in and with under river barley lantern harvest engine copper village measurement
extraordinary considered carries quietly international northern window temperature brings often seven
well-known Python-based Lisbon Marta 1987 42""".split()


def sentence(rng):
    middle = " ".join(rng.choices(WORDS, k=rng.randint(6, 22)))
    return f"{rng.choice(['The', 'Every', 'Our'])} {middle} {rng.choice(['works', 'ended', 'remains'])}."


def prose(rng, count):
    return [sentence(rng) for _ in range(count)]


def texts(document):
    return [sentence.text for sentence in document.sentences]


@pytest.mark.parametrize("seed", range(12))
def test_sentences_stay_whole_across_columns_and_pages(seed):
    rng = random.Random(seed)
    written = prose(rng, 40)
    count, height = 1 + seed % 3, rng.randint(12, 30)
    font, width = rng.choice([("plain", 96), ("mono", 80)])
    lines = textwrap.wrap(" ".join(written), width // count, break_on_hyphens=False)
    columns = [lines[start : start + height] for start in range(0, len(lines), height)]
    offset = rng.choice([0, 0, 6])
    pages = []
    for first in range(0, len(columns), count):
        beside = enumerate(columns[first : first + count])
        drawn = [column(40 + n * 540 // count, 90 + n * offset, held, font=font) for n, held in beside]
        stored = zip_longest(*drawn, fillvalue="") if seed % 2 else drawn  # row by row, or column by column
        margins = [text(40, 40, "The Valley Gazette"), text(300, 760, str(len(pages) + 1))]
        pages.append(margins + [line for lines in stored for line in lines])
    assert texts(read(*pages)) == written


@pytest.mark.parametrize("seed", range(8))
def test_every_cell_of_a_table_stands_under_its_name(seed):
    rng = random.Random(seed)
    names = rng.sample(["Site", "Flow rate", "Owner", "Cost", "Next visit"], rng.randint(2, 4))
    values = ["North farm", "12 l/min", "3.5", "none", "Marta", "40 W", "in stock", "1,200"]
    rows = [rng.choices(values, k=len(names)) for _ in range(rng.randint(2, 9))]
    before, after = prose(rng, 3), prose(rng, 3)
    drawn = wrapped(40, 60, " ".join(before)) + table(40, 160, [names, *rows], ruled=seed % 2)
    drawn += wrapped(40, 210 + 18 * len(rows), " ".join(after))
    rng.shuffle(drawn)
    readings = ["; ".join(f"{name}: {cell}" for name, cell in zip(names, row, strict=True)) for row in rows]
    assert texts(read(drawn)) == before + readings + after


@pytest.mark.parametrize("seed", [*range(5), 122])  # the last ends on a page with one narrow column
def test_justified_and_hyphenated_text_from_a_typesetter_is_read_as_written(seed):
    rng = random.Random(seed)
    paragraphs = [prose(rng, rng.randint(1, 6)) for _ in range(25)]
    setup = f'#set page(height: 14cm, columns: {1 + seed % 3}, numbering: "1")\n#set par(justify: true)\n'
    source = setup + "\n\n".join(map(" ".join, paragraphs))
    document = read_document(typst.compile(source.encode(), ignore_system_fonts=True), ".pdf")
    assert texts(document) == [sentence for paragraph in paragraphs for sentence in paragraph]
