"""E-books in EPUB 2 and 3. Each chapter stands under its title as a heading."""

import posixpath
import re
from typing import Any
from urllib.parse import unquote, urldefrag

import lxml.html

from drp._documents.archive import Archive, parse_xml, refusing_damage
from drp._documents.builders import SectionBuilder
from drp._documents.html.hidden import drop_hidden
from drp._documents.html.reader import read_html
from drp._documents.limits import CHAPTERS, TAGS, decode_file
from drp._errors import UnreadableError
from drp._records import Document, Metadata
from drp._text.calendar import parse_date
from drp._text.words import counted

# HTML takes <title/> or <a id="x"/> for an opening tag that holds the rest of the file.
_EMPTY_ELEMENT = re.compile(r"<(?!(?:br|hr|img|meta|link|col)\b)([\w:]++)([^<>]*+)(?<=/)>")
_MARKER_ROLES = re.compile(r"noteref|backlink|pagebreak")  # their numbers would run into the text beside them

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(content: bytes) -> Document:
    with refusing_damage("an EPUB file"):
        archive = Archive(content)
        package_path = parse_xml(archive.read("META-INF/container.xml")).xpath("//@full-path")[0]
        package = parse_xml(archive.read(package_path))
        paths = _spine(package, package_path)
        if _encrypted_paths(archive).intersection(paths):
            raise UnreadableError("it is protected by DRM; use a copy without it")
        titles = _chapter_titles(archive, package, package_path)
        chapters = {path: archive.read(path) for path in paths if path in archive.names}
    sections = SectionBuilder()
    for path, xhtml in chapters.items():
        chapter = _read_chapter(xhtml)
        if path in titles:  # any other file is the rest of the chapter before it
            if chapter.blocks and chapter.blocks[0].kind == "heading":
                sections.add_heading("", 0)
            else:
                sections.add_heading(titles[path], 1)
        sections.add(chapter)
    missing = len(paths) - len(chapters)
    unread = f"it lacks {counted(missing, 'chapter')} that it lists" if missing else ""
    book = sections.document(_metadata(package).replace(unread=unread))
    if not book.sentences:
        raise UnreadableError("its chapters hold no text, only pictures")
    return book


def _read_chapter(xhtml: bytes) -> Document:
    TAGS.check(xhtml.count(b"<"))
    text = _EMPTY_ELEMENT.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", decode_file(xhtml))
    tree = lxml.html.document_fromstring(f"{text}<p>".encode(), lxml.html.HTMLParser(encoding="utf-8"))
    for element in tree.xpath("//body//*"):
        kind = f"{element.get('epub:type', '')} {element.get('role', '')}"
        if element.tag in ("svg", "script", "style") or _MARKER_ROLES.search(kind):
            element.drop_tree()
    drop_hidden(tree)
    if not tree.xpath("normalize-space(translate(//body, '\xa0', ''))"):
        return Document(text="", sentences=[])
    return read_html(lxml.html.tostring(tree, encoding="unicode"), whole=True)


def _resolve_path(href: str, base: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(urldefrag(href).url)))


def _spine(package: Any, package_path: str) -> list[str]:
    """Return the chapters' files in reading order, without the table of contents."""
    items = {item.get("id"): item for item in package.iter("{*}item")}
    listed = [items[reference.get("idref")] for reference in package.iter("{*}itemref")]
    CHAPTERS.check(len(listed))
    texts = [item for item in listed if "html" in item.get("media-type", "") and not _is_contents(item)]
    return list(dict.fromkeys(_resolve_path(item.get("href", ""), package_path) for item in texts))


def _is_contents(item: Any) -> bool:
    return "nav" in item.get("properties", "").split() or item.get("media-type") == "application/x-dtbncx+xml"


def _encrypted_paths(archive: Archive) -> set[str]:
    """Return the encrypted files. A book that is free to read often has some too: its fonts."""
    if _ENCRYPTION not in archive.names:
        return set()
    return {_resolve_path(uri, "") for uri in parse_xml(archive.read(_ENCRYPTION)).xpath("//@URI")}


def _chapter_titles(archive: Archive, package: Any, package_path: str) -> dict[str, str]:
    """Return the first title that the table of contents gives each file."""
    titles: dict[str, str] = {}
    for item in filter(_is_contents, package.iter("{*}item")):
        path = _resolve_path(item.get("href", ""), package_path)
        if path not in archive.names:
            continue
        contents = parse_xml(archive.read(path))
        for point in contents.iterfind(".//{*}navPoint/{*}content"):
            titles.setdefault(_resolve_path(point.get("src", ""), path), point.getparent().findtext(".//{*}text", ""))
        for link in contents.xpath("(//*[local-name()='nav'])[1]//*[@href]"):
            titles.setdefault(_resolve_path(link.get("href"), path), "".join(link.itertext()))
    return titles


def _metadata(package: Any) -> Metadata:
    def field(name: str) -> list[str]:
        elements = package.iter(f"{{http://purl.org/dc/elements/1.1/}}{name}")
        return [element.text.strip() for element in elements if element.text]

    authors, date = field("creator"), parse_date(next(iter(field("date")), ""))
    return Metadata(
        title=next(iter(field("title")), ""),
        author=", ".join(authors),
        authors=authors,
        date=date,
        year=date.year if date else None,
        venue=next(iter(field("publisher")), ""),
    )
