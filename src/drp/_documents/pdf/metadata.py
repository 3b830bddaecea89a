"""Finds a PDF's title and author and, if it is a paper, its authors, year, DOI and journal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lxml import etree

from drp._documents.blocks import REFERENCES
from drp._documents.pdf.hyphens import LineJoiner
from drp._documents.pdf.lines import PdfLine, group_into_rows, join_rows
from drp._documents.pdf.paragraphs import PdfParagraph
from drp._records import Metadata
from drp._text.sentences import ends_sentence
from drp._text.urls import ARXIV_PREFIX, doi_in
from drp._text.words import flat, listed

Packet = dict[str, list[str]]  # values by the lower-case name of their property, such as "creator" or "doi"

_XMP_START, _XMP_END = b"<rdf:RDF", b"</rdf:RDF>"
_MOST_PACKETS = 50
_LONGEST_PACKET = 1_000_000  # bytes

_AFFILIATION = re.compile(r"[\^_]\([^)]*\)|[\^_]\w|[⁰¹²³⁴-⁹ⁿⁱ\d*∗⋆†‡§¶‖✉]+|\S+@\S+")
_NAME_SEPARATORS = re.compile(r"[,;·•|&]|\band\b|\bAND\b|\bund\b|^[Bb]y\b")
_DEGREES = re.compile(r"(?:Ph\.?D|M\.?D|MSc|MPH|Jr|(?:Senior |Student )?(?:Member|Fellow)|IEEE)\.?")
_PARTICLES = set("al bin da de del della den der di dos du el la le ten ter van von zu".split())
_NO_PERSON = re.compile(
    r"\b(?:univers\w+|institut\w*|departments?|school|college|faculty|laborator\w+|labs?|cent(?:er|re)|hospital|research"
    r"|inc|ltd|gmbh|corporation|group|society|academy|journal|press|article|paper|review|abstract|introduction)\b",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"\b(?:user|admin\w*|owner|unknown|anonymous|customer|microsoft|pc)\b|[\d@\\_]", re.IGNORECASE)
_MOST_BYLINE_ROWS = 25  # between the title and the text

_NO_TITLE = re.compile(
    r"^microsoft \w+ - |^untitled|^powerpoint pr|^(?:slide|document|no job name) ?\d*$|\.\w{2,4}$", re.I
)
_ABSTRACT = re.compile(r"(?:abstract|a b s t r a c t|zusammenfassung|résumé|resumen)(?:$|\s?[.:—–-])", re.IGNORECASE)
_ARXIV_STAMP = re.compile(r"arXiv:(\d{4}\.\d{4,5}|[a-z-]+/\d{7})v\d+ +(?:\[\S+\] +)?\d\d? \w{3} (\d{4})")
_DOI_LABEL = re.compile(r"(?:doi|digital object identifier|https?://(?:dx\.)?doi\.org)\b", re.IGNORECASE)
_IMPRINT = re.compile(r"©|^(?:copyright|received|published|citation|(?:to |please )?cite this)\b", re.IGNORECASE)
_YEAR = r"(?<![\w./-])((?:19|20)\d\d)(?![\w/]|[.–]\d)"
_DATED = [  # the surest first
    re.compile(rf"(?:Published|Available online|Publication date)\b.{{0,30}}?{_YEAR}"),
    re.compile(rf"(?:©|Copyright).{{0,30}}?{_YEAR}"),
    re.compile(rf"Accepted\b.{{0,25}}?{_YEAR}"),
]
_DATE_LINE = re.compile(rf"\(?(?:Dated?: )?(?:\d\d? )?(?:[A-Z][a-z]{{2,8}}\.? )(?:\d\d?, )?{_YEAR}\)?")
_VOLUME = re.compile(rf"\({_YEAR}\)|\b[Vv]ol(?:ume|\.)|\bJournal\b|\bProceedings\b")
_MOST_IMPRINT_WORDS = 14


@dataclass
class FirstPage:
    lines: list[PdfLine]
    margins: list[PdfLine]  # running heads and footers
    paragraphs: list[PdfParagraph]


def metadata_of(
    info: dict[str, str], packets: Iterable[Packet], page: FirstPage, has_references: bool, joiner: LineJoiner
) -> Metadata:
    """Return what the file states where its first page bears that out, and the rest from that page."""
    page_text = " ".join(paragraph.text for paragraph in page.paragraphs)
    printed = _letters(page_text)
    xmp: Packet = next((packet for packet in packets if _describes_document(packet, info, printed)), defaultdict(list))
    titles = [title for title in (flat(info["Title"]), *xmp["title"]) if " " in title and not _NO_TITLE.search(title)]
    heading = _title_paragraph(page.paragraphs, titles)
    byline = _byline_names(_byline_lines(heading, page.lines)) if heading else []
    authors = _authors(xmp, info, byline, printed)
    stamp = _ARXIV_STAMP.search(page_text)
    imprint = _imprint(page, joiner) + (_citation_lines(page) if authors else [])
    doi = _doi([*xmp["doi"], info["doi"], *xmp["identifier"]], info["Subject"], imprint)
    if stamp and not doi:
        doi = ARXIV_PREFIX + stamp[1]
    has_abstract = any(_ABSTRACT.match(line.text) for line in page.lines)
    is_paper = doi or (authors and (has_abstract or has_references))
    if not is_paper:
        author = flat(info["Author"])
        return Metadata(title=titles[0] if titles else "", author="" if _is_login(author) else author)
    shown = [title for title in titles if _letters(title) in printed]
    if heading and not shown:
        shown = [joiner.join([line.text for line in heading.lines]).rstrip("*∗†‡ ")]
    return Metadata(
        title=next(iter(shown + titles), ""),
        author=f"{authors[0]} et al." if len(authors) > 3 else listed(authors),
        authors=authors,
        year=int(stamp[2]) if stamp else _year(xmp, page, imprint),
        doi=doi,
        venue=next(iter(xmp["publicationname"]), ""),
    )


def packets_in(content: bytes) -> Iterator[Packet]:
    """Yield the packets of XMP metadata, the latest first. A figure may bring a packet of its own.

    PDFium does not give them, but they are stored as plain XML so that any tool can find them.
    """
    start = len(content)
    for _ in range(_MOST_PACKETS):
        start = content.rfind(_XMP_START, 0, start)
        if start < 0:
            return
        end = content.find(_XMP_END, start, start + _LONGEST_PACKET)
        if end > 0:
            yield _parse_packet(content[start : end + len(_XMP_END)])


def _parse_packet(xml: bytes) -> Packet:
    packet: Packet = defaultdict(list)
    root = etree.fromstring(xml, etree.XMLParser(recover=True, resolve_entities=False))
    for description in root.iterfind("{*}Description") if root is not None else ():
        for name, value in description.items():
            packet[_property_name(name)].append(flat(value))
        for element in description.iterfind("*"):
            packet[_property_name(element.tag)] += filter(None, map(flat, element.itertext()))
    return packet


def _property_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2].lower()


def _describes_document(packet: Packet, info: dict[str, str], printed: str) -> bool:
    """Return whether a packet is about the document itself and not about a figure in it."""
    title = _letters(next(iter(packet["title"]), ""))
    is_titled = bool(title) and (title == _letters(info["Title"]) or (len(title) > 20 and title in printed))
    return is_titled or (not title and bool(packet["doi"]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _title_paragraph(paragraphs: list[PdfParagraph], titles: list[str]) -> PdfParagraph | None:
    """Return the paragraph that shows the stated title, or else the largest heading."""
    stated = set(map(_letters, titles))
    for paragraph in paragraphs:
        if _letters(paragraph.text) in stated:
            return paragraph
    headings = [paragraph for paragraph in paragraphs if paragraph.is_heading and " " in paragraph.text]
    headings = [heading for heading in headings if not re.match(r"arXiv:|(?:The )?Journal of", heading.text)]
    return max(headings, key=lambda heading: heading.size, default=None)


def _authors(xmp: Packet, info: dict[str, str], names: list[str], printed: str) -> list[str]:
    """Choose between the authors that the file states and the names under the title."""
    stated = xmp["creator"] if len(xmp["creator"]) > 1 else _names_in(" ".join(xmp["creator"]) or flat(info["Author"]))
    for name in stated:
        if _is_login(name) or _letters(max(name.split(), key=len)) not in printed:
            return names
    return max(stated, names, key=len)  # publishers often state the first author alone


def _byline_lines(title: PdfParagraph, lines: list[PdfLine]) -> list[PdfLine]:
    """Return the lines between the title and the abstract, less those of a sidebar."""
    last = title.lines[-1]
    below = [line for line in lines if line.top > last.baseline]
    end = min((line.top for line in below if _ABSTRACT.match(line.text)), default=float("inf"))
    edge = min(line.left for line in title.lines) - last.size
    return [line for line in below if line.bottom < end and (line.right > edge or line.size > 0.55 * last.size)]


def _byline_names(lines: list[PdfLine]) -> list[str]:
    """Return the names in the lines between a paper's title and its text."""
    names: list[str] = []
    first: PdfLine | None = None
    unfinished = ""  # the start of a name that goes on in the next line
    is_adjacent = True
    for number, row in enumerate(group_into_rows(lines)[:_MOST_BYLINE_ROWS]):
        main = max(row, key=lambda line: line.size)
        if first is None and number > 2:
            break
        text = f"{unfinished} {', '.join(line.text for line in row)}".strip()
        found, unfinished = _names_in(text), ""
        if not found:
            head, _, unfinished = _AFFILIATION.sub(",", text).replace(" and ", ",").rpartition(",")
            found = _names_in(head)
        if first and (main.size, main.is_bold) != (first.size, first.is_bold):
            found = []
        if not found:
            unfinished, is_adjacent = "", first is None
        elif is_adjacent or _is_marked_like(text, first):
            names += found
            first = first or main
        if first and len(main.text.split()) > 10 and not found:
            break
    return names


def _is_marked_like(text: str, first: PdfLine | None) -> bool:
    """Return whether a later row holds authors too. A town or a firm can look like a name, but is set otherwise."""
    return first is not None and (first.is_bold or bool(_AFFILIATION.search(text) and _AFFILIATION.search(first.text)))


def _names_in(text: str) -> list[str]:
    """Return the people that a text lists; nothing if anything else stands in it."""
    pieces = [piece.strip() for piece in _NAME_SEPARATORS.split(_AFFILIATION.sub(",", text))]
    names = [piece for piece in pieces if re.search(r"\w", piece) and not _DEGREES.fullmatch(piece)]
    if not all(map(_is_name, names)):
        return []
    return [name.title() if name.isupper() else name for name in names]


def _is_name(text: str) -> bool:
    proper = [word for word in text.split() if word not in _PARTICLES]
    is_spelt = all(word[0].isupper() and re.fullmatch(r"[\w.'’-]+", word) for word in proper)
    return 2 <= len(proper) <= 4 and is_spelt and not _NO_PERSON.search(text)


def _is_login(author: str) -> bool:
    """Return whether a file's stated author is only the login of whoever saved it."""
    is_one_word = author.isascii() and " " not in author
    return is_one_word or author.islower() or bool(_LOGIN.search(author))


def _imprint(page: FirstPage, joiner: LineJoiner) -> list[str]:
    """Return what the publisher printed about the paper. A DOI or a year anywhere else is that of a cited work."""
    texts = [joiner.join([line.text for line in join_rows(page.margins)])]
    baselines = [line.baseline for line in page.lines]
    outermost = {min(baselines, default=0), max(baselines, default=0)}
    for paragraph in page.paragraphs:
        if REFERENCES.fullmatch(paragraph.text):
            break
        text = joiner.join([line.text for line in paragraph.lines])
        is_outermost = any(line.baseline in outermost for line in paragraph.lines)
        is_brief = len(text.split()) <= _MOST_IMPRINT_WORDS and text[0].isalpha() and not text.endswith(".")
        if _DOI_LABEL.match(text) or _IMPRINT.search(text) or (is_outermost and is_brief and not paragraph.is_heading):
            texts.append(text)
    return texts


def _citation_lines(page: FirstPage) -> list[str]:
    """Return the lines above a paper's text that give a DOI, or a journal's volume and year."""
    starts = [line.top for line in page.lines if _ABSTRACT.match(line.text)]
    prose = [paragraph for paragraph in page.paragraphs if len(paragraph.text.split()) > _MOST_IMPRINT_WORDS]
    starts = starts or [paragraph.lines[0].top for paragraph in prose if ends_sentence(paragraph.text)]
    end = min(starts, default=float("-inf"))
    texts = [line.text for line in join_rows(page.lines) if line.bottom < end]
    return [text for text in texts if doi_in(text) or _IMPRINT.search(text) or _VOLUME.search(text)]


def _doi(stated: list[str], subject: str, imprint: list[str]) -> str:
    for texts in (stated, imprint[:1], imprint, [subject]):
        dois = {doi_in(text) for text in texts} - {""}
        if len(dois) == 1:  # several are a list of other works
            doi = dois.pop()
            return doi if "(" in doi else doi.rstrip(")]")
    return ""


def _year(xmp: Packet, page: FirstPage, imprint: list[str]) -> int | None:
    """Return the year of publication. The file's own date is never taken: a scan may be decades younger."""
    found = [re.match(_YEAR, date) for date in xmp["coverdate"] + xmp["publicationdate"]]
    found += [pattern.search(text) for pattern in _DATED for text in imprint]
    found += [re.search(_YEAR, text) for text in imprint]
    found += [_DATE_LINE.fullmatch(line.text) for line in page.lines]
    return next((int(match[1]) for match in found if match), None)
