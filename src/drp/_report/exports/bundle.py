"""An evidence bundle: a zip of a run's result, its events and the texts that it cites."""

import hashlib
import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import Literal

from pydantic import TypeAdapter

from drp._records import Document, Event, Record, Result, Sentence, Source

VERSION = 1
MANIFEST, RESULT, REPORT, PASSAGES = "manifest.json", "result.json", "report.md", "passages.json"
Passages = TypeAdapter(dict[str, list[Sentence]])  # the quoted sentences as drp read them, by source id


class Manifest(Record):
    format: Literal["drp-bundle"]
    version: int
    drp_version: str
    run_id: str
    sources: dict[str, str]  # the file of each, by id
    files: dict[str, str]  # the SHA-256 of each but the manifest


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def members(result: Result, events: Sequence[Event], read: Callable[[str], Document]) -> dict[str, bytes]:
    """Return a bundle's files by name. `read` gives a source by its digest."""
    names = {source.id: _file_name(source) for source in result.sources}
    passages = {source.id: _quoted_sentences(result, source, read(source.digest)) for source in result.sources}
    contents = {
        "README.txt": files(__package__).joinpath("bundle.txt").read_bytes(),
        REPORT: result.report.encode(),
        RESULT: result.model_dump_json(indent=2).encode(),
        "events.jsonl": "".join(f"{event.model_dump_json()}\n" for event in events).encode(),
        PASSAGES: Passages.dump_json(passages, indent=2),
        **{names[source.id]: read(source.digest).text.encode() for source in result.sources},
    }
    manifest = Manifest(
        format="drp-bundle",
        version=VERSION,
        drp_version=version("drp"),
        run_id=result.run_id,
        sources=names,
        files={name: sha256(content) for name, content in contents.items()},
    )
    return {MANIFEST: manifest.model_dump_json(indent=2).encode(), **contents}


def to_zip(contents: Mapping[str, bytes]) -> bytes:
    """Return the files as a zip with no times in it, so that one run always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _file_name(source: Source) -> str:
    title = "-".join(re.findall("[a-z0-9]+", source.title.lower()))[:50].strip("-")
    return f"sources/{title or 'source'}-{source.id}.txt"


def _quoted_sentences(result: Result, source: Source, document: Document) -> list[Sentence]:
    quotes = [quote for claim in result.claims for quote in claim.citations if quote.source == source.id]
    lead_ins = {claim.context for claim in result.claims if claim.excerpt}

    def is_quoted(sentence: Sentence) -> bool:
        return any(quote.start <= sentence.start and sentence.end <= quote.end for quote in quotes)

    return [sentence for sentence in document.sentences if sentence.text in lead_ins or is_quoted(sentence)]
