"""Peak memory and time for files made to exhaust either: python benchmarks/limits.py [--web] [PART OF A NAME...]

Each is read in a process of its own under a cap of 2 GB: as the index reads it, or as a fetched page. Linux only.
"""

import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

CAP = 2 * 10**9  # bytes of address space
NOTE = "Bees swarm in May.\n\n"
PROSE = "Bees collect nectar from many kinds of flowers and carry it back to the hive. "
MEDIA = {
    ".md": "text/markdown",
    ".txt": "text/plain",
    ".html": "text/html",
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


def alias_bomb() -> str:
    levels = "".join(f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    return f"---\ntags:\n  - &a0 [x]\n{levels}---\n{NOTE}"


def filled(empty: io.BytesIO, tag: bytes, body: Iterable[bytes], declared: int = 0) -> bytes:
    """The archive with `body` after the tag. With `declared`, it lies about the size of that part."""
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            head, found, tail = source.read(name).partition(tag)
            with archive.open(name, "w") as part:
                part.writelines([head, found, *(body if found else []), tail])
            if found and declared:
                archive.getinfo(name).file_size = declared
    return made.getvalue()


def word(body: Iterable[bytes], declared: int = 0) -> bytes:
    import docx

    docx.Document().save(empty := io.BytesIO())
    return filled(empty, b"<w:body>", body, declared)


def workbook(rows: Iterable[bytes]) -> bytes:
    import openpyxl

    openpyxl.Workbook().save(empty := io.BytesIO())
    return filled(empty, b"<sheetData>", rows)


def slides(count: int, body: Iterable[bytes] = ()) -> bytes:
    """The last slide holds `body` as well."""
    import pptx

    deck = pptx.Presentation()
    for number in range(count):
        title, text = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
        title.text, text.text = f"Slide {number}", PROSE
    text.text = "last"
    deck.save(empty := io.BytesIO())
    return filled(empty, b"last</a:t></a:r></a:p>", body)


def book(chapters: dict[str, str], details: str = "", others: dict[str, str] | None = None) -> bytes:
    """An EPUB of these bodies by file name. `details` goes into its package, and `others` are further files."""
    items = "".join(f'<item id="{name}" href="{quote(name)}" media-type="application/xhtml+xml"/>' for name in chapters)
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
        "book/package.opf": f"<package>{details}<manifest>{items}</manifest><spine>{spine}</spine></package>",
        **{f"book/{name}": f"<html><head><title/></head><body>{body}</body></html>" for name, body in chapters.items()},
        **(others or {}),
    }
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(files):
            archive.writestr(name, files[name])
    return made.getvalue()


def canvas(cards: int) -> str:
    return json.dumps({"nodes": [{"id": str(n), "type": "text", "text": PROSE, "y": n} for n in range(cards)]})


def pdf(pages: int, stream: Iterable[bytes]) -> bytes:
    """Every page shows the same compressed stream."""
    packer = zlib.compressobj()
    packed = b"".join(map(packer.compress, stream)) + packer.flush()
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, b" ".join(b"%d 0 R" % (5 + n) for n in range(pages))),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(packed), packed),
        *[b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents 4 0 R>>"] * pages,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"


def lines(count: int) -> list[bytes]:
    return [b"BT /F 10 Tf 14 TL 40 760 Td ", *[b"(%s) Tj T* " % PROSE.encode()] * count, b"ET"]


def numbered_lines() -> list[bytes]:
    """Lines that differ, or all would be taken for a running header."""
    first, _, last = lines(1)
    return [first, *(b"(%c%c: %s) Tj T* " % (65 + n // 26, 97 + n % 26, PROSE.encode()) for n in range(40)), last]


SPANS = b'<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2000000000"/></w:tcPr><w:p/></w:tc></w:tr></w:tbl>'
TEN_CELLS = b"<row>%s</row>" % (b"<c><v>12.5</v></c>" * 10)
LAST_CELL = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
FILES = {
    "one sentence.md": lambda: NOTE,
    "YAML aliases, 9 to the 30th.md": alias_bomb,
    "YAML 100,000 deep.md": lambda: f"---\ntags: {'[' * 100_000}\n---\n{NOTE}",
    "lists 2,000 deep.md": lambda: NOTE + "".join(f"{'  ' * n}- a\n" for n in range(2000)),
    "quotes 500,000 deep.md": lambda: f"{NOTE}{'>' * 500_000} a",
    "brackets 200,000 deep.md": lambda: f"{NOTE}{'[' * 200_000}a{'](u)' * 200_000}",
    "elements 100,000 deep.html": lambda: f"<p>{NOTE}</p>{'<div>' * 100_000}{PROSE}",
    "a million elements.html": lambda: "<p>a" * 1_000_000,
    "50,000 paragraphs.html": lambda: "".join(f"<p>{n}: {PROSE}</p>" for n in range(50_000)),
    "a 50 MB line.md": lambda: PROSE * 641_000,
    "a 50 MB line.txt": lambda: "a" * 50_000_000,
    "a 50 MB line.html": lambda: f"<p>{PROSE * 641_000}",
    "a 190 MB line with an emoji.md": lambda: "😀".encode() + b"a" * 190_000_000,
    "a 50 MB image in base64.md": lambda: f"{NOTE}![](data:image/png;base64,{'QUJD' * 12_500_000})\n\n{NOTE}",
    "a 50 MB image in base64.html": lambda: f"<p>{NOTE}<img src='data:image/png;base64,{'QUJD' * 12_500_000}'>",
    "a million list items.md": lambda: "- a\n" * 1_000_000,
    "a table of two million cells.md": lambda: "|a" * 100 + "\n" + "|-" * 100 + "\n" + ("|a" * 100 + "\n") * 20_000,
    "a table of nine million cells.html": lambda: "<table>" + "<tr><td colspan=100>a" * 90_000,
    "two million sentences in a line.txt": lambda: "Go! " * 2_000_000,
    "two million words in italics.md": lambda: "*a* " * 2_000_000,
    "490,000 words in italics.md": lambda: "*a* " * 490_000,
    "9 MB of prose.md": lambda: f"{PROSE * 6}\n\n" * 19_000,
    "zip bomb of 1 GB.docx": lambda: word([b" " * 10**6] * 1000),
    "zip bomb that hides its size.docx": lambda: word([b" " * 10**6] * 1000, declared=1000),
    "zip bomb of 7 million paragraphs.docx": lambda: word([b"<w:p/>" * 10**6] * 7),
    "100,000 paragraphs.docx": lambda: word([b"<w:p><w:r><w:t>%s</w:t></w:r></w:p>" % PROSE.encode()] * 100_000),
    "a cell two billion columns wide.docx": lambda: word([SPANS]),
    "zip bomb of 1 GB.xlsx": lambda: workbook([b" " * 10**6] * 1000),
    "100,000 cells.xlsx": lambda: workbook([TEN_CELLS] * 10_000),
    "600,000 cells.xlsx": lambda: workbook([TEN_CELLS] * 60_000),
    "a million empty rows.xlsx": lambda: workbook([TEN_CELLS, b'<row ht="9"/>' * 1_000_000]),
    "a value in the last cell.xlsx": lambda: workbook([TEN_CELLS, LAST_CELL]),
    "100,000 cells.csv": lambda: "bee,hive,May,12,3.5\n" * 20_000,
    "two million cells.csv": lambda: "bee,hive,May,12,3.5\n" * 400_000,
    "a million empty rows.csv": lambda: "bee,hive\n" + ",\n" * 1_000_000,
    "zip bomb of 1 GB.pptx": lambda: slides(1, [b" " * 10**6] * 1000),
    "2,000 slides.pptx": lambda: slides(2000),
    "zip bomb of 100 MB.epub": lambda: book({"one": " " * 10**8}),
    "2,000 chapters.epub": lambda: book({f"c{n}": f"<p>{PROSE * 6}</p>" * 5 for n in range(2000)}),
    "10,000 cards.canvas": lambda: canvas(10_000),
    "50,000 cards.canvas": lambda: canvas(50_000),
    "100,000 pages.pdf": lambda: pdf(100_000, lines(40)),
    "2,000 pages.pdf": lambda: pdf(2000, numbered_lines()),
    "zip bomb of 1 GB.pdf": lambda: pdf(1, lines(12_000_000)),
}


def read(path: Path, as_page: bool) -> None:
    from types import SimpleNamespace

    from drp._decoding import read_bytes
    from drp._documents import read_document
    from drp._errors import DrpError
    from drp._sources.pages import _parse_reply
    from drp._text.words import counted

    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    try:
        content = read_bytes(path)
        reply = SimpleNamespace(
            content=content, headers={"content-type": MEDIA.get(path.suffix, "application/octet-stream")}
        )
        document = _parse_reply(reply)[0] if as_page else read_document(content, path.suffix)
        outcome = f"read: {counted(len(document.sentences), 'sentence')}" if document.packed() else ""
    except DrpError as error:
        outcome = f"refused: {error}"
    # Linux carries ru_maxrss over from the process that made the file, so this one's own peak is read from /proc.
    own = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() + children.ru_utime + children.ru_stime
    print(f"| {path.name} | {(own + children.ru_maxrss) * 1024 / 1e6:.0f} MB | {seconds:.1f} s | {outcome} |")


def main(wanted: list[str], door: str) -> None:
    print("| File | Peak memory | Processor time | Outcome |\n| --- | --- | --- | --- |", flush=True)
    for name in (name for name in FILES if not wanted or any(part in name for part in wanted)):
        with tempfile.TemporaryDirectory() as folder:
            content = FILES[name]()
            (path := Path(folder, name)).write_bytes(content.encode() if isinstance(content, str) else content)
            try:
                subprocess.run([sys.executable, __file__, "--read", door, path], timeout=120, check=True)
            except subprocess.SubprocessError as error:
                print(f"| {name} | | | FAILED: {type(error).__name__} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(Path(sys.argv[3]), sys.argv[2] == "web")
    else:
        main([part for part in sys.argv[1:] if part != "--web"], "web" if "--web" in sys.argv else "vault")
