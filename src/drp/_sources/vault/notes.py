"""What a file contributes to the index: usually itself."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import PurePosixPath

from drp._documents import read_document
from drp._errors import UnreadableError
from drp._records import Document, Source, digest
from drp._sources.work import Work
from drp._text.words import flat

# Given a run's id, the sources that its report cites, as they were read.
Originals = Callable[[str], list[tuple[Source, Document]]]


class LeftOut(StrEnum):
    """Reasons to skip a file that mean nothing was lost. Any other reason becomes a caveat."""

    OTHER_FORMAT = "not a format that drp reads"
    IGNORED = "matches an ignore pattern"
    TEMPLATES = "a folder of templates"
    INNER_LINK = "a link to another place in the vault"
    ARCHIVED = "tagged archived"
    REPORT = "a report by drp; its sources are cited instead"
    EMPTY = "it has no text"


def read_notes(path: str, content: bytes, originals: Originals, packed: bytes) -> list[Work]:
    """Raises UnreadableError with the reason where the file contributes nothing.

    `packed` is its Document, if that has been parsed already.
    """
    name = PurePosixPath(path)
    document = Document.unpack(packed) if packed else read_document(content, name.suffix)
    about = document.metadata
    if any(tag.split("/")[0] == "archived" for tag in about.tags):
        raise UnreadableError(LeftOut.ARCHIVED)
    if about.drp_run:
        # The notes that it cites are indexed in their own right, and only as long as they exist.
        outside = [Work(*pair) for pair in originals(about.drp_run) if pair[0].source_class != "VAULT"]
        if not outside:
            raise UnreadableError(LeftOut.REPORT)
        return outside
    if not document.sentences:
        raise UnreadableError(LeftOut.EMPTY)
    source = Source(
        id=digest(path)[:10],
        source_class="VAULT",
        location=path,
        title=about.title or flat(name.stem),
        digest=digest(name.suffix.lower().encode() + content),
        own=not (about.url or about.citekey or name.suffix.lower() in (".pdf", ".html", ".htm")),
        **about.model_dump(include={"aliases", "author", "date", "url", "citekey", "type"}),
    )
    return [Work(source, document)]
