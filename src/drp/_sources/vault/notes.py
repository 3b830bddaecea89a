"""What a file contributes to the index: usually itself."""

import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from drp._documents import PARSER_VERSION, read_document
from drp._errors import UnreadableError
from drp._records import Document, Metadata, Source, digest
from drp._retrieval.work import Work
from drp._text.calendar import day_of_path
from drp._text.words import byline, flat

_NOTION_ID = re.compile(r"(?<=\S) [0-9a-f]{32}(?:_all)?$")
_RESERVED = re.compile(r"%(?:2[23AF]|3[ACEF]|5C|7C)")  # Logseq encodes these, which no file name may hold
_NAMESPACE = re.compile(r"(?<=[^_])___(?=[^_])")


def title_from(stem: str) -> str:
    """Return the name without Notion's id, and with Logseq's `Garden___Beds` as `Garden/Beds`."""
    title = _NAMESPACE.sub("/", _NOTION_ID.sub("", stem))
    return flat(_RESERVED.sub(lambda code: unquote(code[0]), title))


# Given a run's id, the sources that its report cites, as they were read.
CitedSources = Callable[[str], list[tuple[Source, Document]]]


class SkipReason(StrEnum):
    """Reasons to skip a file that mean nothing was lost. Any other reason becomes a caveat."""

    OTHER_FORMAT = "not a format that drp reads"
    IGNORED = "matches an ignore pattern"
    TEMPLATES = "a folder of templates"
    BACKUPS = "Logseq's copies of earlier versions"
    INNER_LINK = "a link to another place in the vault"
    ARCHIVED = "tagged archived"
    REPORT = "a report by drp; its sources are cited instead"
    CONFLICT_COPY = "a sync-conflict copy; the file that it is a copy of is read instead"
    EMPTY = "it has no text"


class Member(NamedTuple):
    """A work's place in a project."""

    nexus: str
    id: str
    is_only_cited: bool  # a note that is not the project's own, but that one of its reports cites


def project_key(nexus: str) -> str:
    return flat(nexus.strip("[]# ")).casefold()


def is_archived(about: Metadata) -> bool:
    return any(tag.split("/")[0] == "archived" for tag in about.tags)


def read_notes(path: str, content: bytes, originals: CitedSources, packed: bytes) -> tuple[list[Work], list[Member]]:
    """Return a file's works and their projects. A report by drp gives the outside sources that it cites, if any.

    `packed` is its Document, if that has been parsed already. Raises UnreadableError with the reason to skip it.
    """
    document = Document.unpack(packed) if packed else read_document(content, PurePosixPath(path).suffix)
    about = document.metadata
    if is_archived(about):
        raise UnreadableError(SkipReason.ARCHIVED)
    if about.drp_run:
        # The notes that it cites are indexed in their own right, and only as long as they exist.
        cited = [Work(*pair) for pair in originals(about.drp_run)]
        works = [work for work in cited if work.source.source_class != "VAULT"]
    elif document.sentences or any(block.embeds for block in document.blocks):
        cited = works = [Work(_source(path, content, document), document)]
    else:
        raise UnreadableError(SkipReason.EMPTY)
    members = []
    for nexus in about.nexus:
        members += [Member(project_key(nexus), work.source.id, is_only_cited=work not in works) for work in cited]
    return works, members


def _source(path: str, content: bytes, document: Document) -> Source:
    name, about = PurePosixPath(path), document.metadata
    # The same bytes give other text once OCR is installed.
    reader = f"{PARSER_VERSION} ocr" if any(block.is_ocr for block in document.blocks) else PARSER_VERSION
    return Source(
        id=digest(path)[:10],
        source_class="VAULT",
        location=path,
        title=about.title or title_from(name.stem),
        digest=digest(f"{reader} {name.suffix.lower()}".encode() + content),
        own=not (about.url or about.citekey or name.suffix.lower() in (".pdf", ".html", ".htm", ".epub")),
        date=day_of_path(path) or about.date,
        author=byline(about.authors) or about.author,
        **about.model_dump(include={"aliases", "authors", "year", "venue", "doi", "url", "citekey", "type"}),
    )
