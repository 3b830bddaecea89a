"""PDFs with text, rules and pictures at given places. Positions are in points from the top left of a Letter page."""

import textwrap
import zlib

import pypdfium2

from drp._documents import read_document

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}


def _string(words):
    return f"<{words.encode('cp1252').hex()}>"


def text(x, y, words, size=10, font="plain"):
    return f"BT /{font} {size} Tf {x} {792 - y} Td {_string(words)} Tj ET"


def shifted(x, y, *pieces):
    """A line whose pieces are text, or text with the points by which it is raised in smaller type."""
    pairs = [(piece, 0) if isinstance(piece, str) else piece for piece in pieces]
    shown = [f"/plain {7 if rise else 10} Tf {rise} Ts {_string(words)} Tj" for words, rise in pairs]
    return f"BT {x} {792 - y} Td {' '.join(shown)} 0 Ts ET"


def sideways(x, y, words):
    return f"BT /plain 18 Tf 0 1 -1 0 {x} {792 - y} Tm {_string(words)} Tj ET"


def column(x, y, lines, leading=13, **style):
    return [text(x, y + leading * number, line, **style) for number, line in enumerate(lines)]


def wrapped(x, y, prose, width=90, **style):
    return column(x, y, textwrap.wrap(prose, width, break_on_hyphens=False), **style)


def rule(x, y, to_x, to_y):
    return f"{x} {792 - y} m {to_x} {792 - to_y} l S"


def table(x, y, rows, width=130, ruled=False):
    """A cell may have several lines."""
    drawn, edges = [], [y]
    for row in rows:
        cells = [cell.split("\n") for cell in row]
        for number, cell in enumerate(cells):
            drawn += column(x + width * number + 4, edges[-1] + 13, cell, leading=12)
        edges.append(edges[-1] + 6 + 12 * max(map(len, cells)))
    if ruled:
        sides = [x + width * number for number in range(len(rows[0]) + 1)]
        drawn += [rule(x, edge, sides[-1], edge) for edge in edges]
        drawn += [rule(side, y, side, edges[-1]) for side in sides]
    return drawn


def scan(drawn):
    """A picture of a page."""
    bitmap = pypdfium2.PdfDocument(pdf_of([drawn]))[0].render(scale=2, grayscale=True)
    pixels = zlib.compress(bitmap.to_numpy().tobytes()).hex()
    header = f"/W {bitmap.width} /H {bitmap.height} /BPC 8 /CS /G /F [/AHx /Fl]"
    return [f"q 612 0 0 792 0 0 cm BI {header} ID {pixels}> EI Q"]


def pdf_of(pages, xmp="", **info):
    fonts = "".join(
        f"/{key} <</Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>" for key, name in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Metadata 3 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        _stream(xmp),
    ]
    resources = f"/MediaBox[0 0 612 792]/Resources<</Font<<{fonts.replace('<</', '<</Type/Font/')}>>>>"
    for drawn in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(_stream("\n".join(drawn)))
    objects.append(f"<<{''.join(f'/{key} {_string(value)}' for key, value in info.items())}>>")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info {len(objects)} 0 R>>\n%%EOF".encode()


def _stream(content):
    return f"<</Length {len(content.encode())}>>\nstream\n{content}\nendstream"


def read(*pages, **about):
    return read_document(pdf_of(pages, **about), ".pdf")


def sentences(*pages):
    return [sentence.text for sentence in read(*pages).sentences]
