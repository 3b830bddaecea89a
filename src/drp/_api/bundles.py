"""Checking an evidence bundle, with nothing but the bundle."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from drp._errors import UnreadableError
from drp._features.audit import Audit, AuditedStatement, SourceResolver, audit
from drp._features.audit.marked_copy import check_destination, save_marked_copy
from drp._features.audit.resolver import ResolvedSource
from drp._models import Models
from drp._records import Claim, Document, Progress, Sentence
from drp._report.exports.bundle import MANIFEST, sha256
from drp._report.exports.integrity import BundleContents
from drp._report.exports.unpacking import unpack
from drp._settings import load_settings
from drp._text.words import composed, shortened
from drp._verify.checking import Checker
from drp._verify.checking.cited_text import normalise


class BundleAudit(Audit):
    run_id: str
    fingerprint: str  # the SHA-256 of the manifest
    passed: bool
    tampering: list[str]  # files that differ from the manifest, or from each other
    unconfirmed: list[str]  # statements that the run gave as checked, and that this check does not bear out


def verify_bundle(path: Path, progress: Progress, output: Path | None = None) -> BundleAudit:
    """Check a bundle. With `output`, save a marked-up copy of its report there."""
    if output:
        check_destination(output, path)
    manifest, files = unpack(path)
    contents, checker = BundleContents(manifest, files), Checker(Models(load_settings(), progress))
    found = audit(contents.report, _BundleResolver(contents), checker, progress)
    unconfirmed = list(_unconfirmed(found.statements, contents.result.claims))
    if output:
        faults = [f"The bundle was tampered with or damaged: {fault}" for fault in contents.faults]
        save_marked_copy(output, contents.report, found.replace(notices=[*faults, *found.notices]))
    return BundleAudit(
        **dict(found),
        run_id=manifest.run_id,
        fingerprint=sha256(files[MANIFEST]),
        passed=not (contents.faults or unconfirmed),
        tampering=contents.faults,
        unconfirmed=unconfirmed,
    )


def _unconfirmed(verdicts: Sequence[AuditedStatement], claims: Sequence[Claim]) -> Iterator[str]:
    """Yield a line for each statement that is not borne out, unless the report itself marks it as unchecked."""
    # It marks inferences, translations and what its run could not check.
    marked = [normalise(claim.text) for claim in claims if claim.check == "unchecked" or claim.original]
    for verdict in verdicts:
        is_marked = verdict.kind != "uncited" and any(normalise(verdict.text) in text for text in marked)
        if verdict.check != "supported" and not (is_marked and verdict.check == "unchecked"):
            yield f"Line {verdict.line} is {verdict.check}: “{shortened(verdict.text, 70)}” {verdict.reason}"


class _BundleResolver(SourceResolver):
    """Resolves citations to the bundle's own sources only, whatever else its report may cite."""

    def __init__(self, contents: BundleContents) -> None:
        self._contents = contents

    def read(self, target: str) -> ResolvedSource:
        documents = self._contents.documents
        sources = [source for source in self._contents.result.sources if source.id in documents]
        key = _link_key(target)
        found = [source for source in sources if _link_key(source.location) == f"{key}.md"]
        if not found:
            found = [source for source in sources if _link_key(source.location) == key]
        if not found:
            raise UnreadableError("it is not in the bundle")
        return found[0].location, _concatenate([documents[source.id] for source in found]), found[0].known_as


def _link_key(location: str) -> str:
    """Return the form in which a source's location and a link to it are equal."""
    if location.startswith("file:///"):
        return composed(url2pathname(urlsplit(location).path))
    return composed(unquote(location.partition("#")[0]) if "://" in location else location)


def _concatenate(copies: Sequence[Document]) -> Document:
    """Return the copies as one document. A run may have read a page twice, as a snippet and then whole."""
    text, sentences = "", list[Sentence]()
    for copy in copies:
        sentences += [s.replace(start=s.start + len(text), end=s.end + len(text)) for s in copy.sentences]
        text += f"{copy.text}\n\n"
    return Document(text=text, sentences=sentences)
