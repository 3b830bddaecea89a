"""Checks that a bundle's files match its manifest and, since hashes can be made anew, agree with each other."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from pydantic import ValidationError

from drp._documents import read_markdown
from drp._documents.markdown.inline import strip_inline
from drp._documents.passages import text_of
from drp._errors import UnreadableError
from drp._records import Claim, Document, Quote, Result, Sentence
from drp._report.excerpt_markdown import as_blockquote, excerpt_to_markdown
from drp._report.exports.bundle import MANIFEST, PASSAGES, REPORT, RESULT, Manifest, Passages, sha256
from drp._report.links import escape_markdown
from drp._report.markdown import with_code
from drp._report.nesting import plain_text
from drp._text.words import flat, shortened
from drp._verify.checking.cited_text import normalise


class BundleContents:
    """A bundle's result and sources (by id, with their quoted sentences only), and the faults found in them."""

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self._manifest, self._files = manifest, files
        self.faults = list(self._changed_files())
        self.report = self._text(REPORT)
        self.result = Result(run_id=manifest.run_id, question="")
        self.documents: dict[str, Document] = {}
        self._as_markdown = cache(_markdown_sentences)
        try:
            self.result = Result.model_validate_json(files.get(RESULT, b""))
            passages = Passages.validate_json(files.get(PASSAGES, b""))
        except ValidationError:
            self.faults.append(f"{RESULT} or {PASSAGES} cannot be read, so no quote could be checked.")
            return
        for source, name in manifest.sources.items():
            self.documents[source] = Document(text=self._text(name), sentences=passages.get(source, []))
        self.faults += dict.fromkeys(self._disagreements())

    def _text(self, name: str) -> str:
        return self._files.get(name, b"").decode(errors="replace")

    def _changed_files(self) -> Iterator[str]:
        for name, expected in self._manifest.files.items():
            if name not in self._files:
                yield f"{name} is missing."
            elif sha256(self._files[name]) != expected:
                yield f"{name} was changed: its hash is not the one in the manifest."
        for name in sorted(self._files.keys() - {MANIFEST, *self._manifest.files}):
            yield f"{name} was added: the manifest does not list it."

    def _disagreements(self) -> Iterator[str]:
        if self.report != self.result.report:
            yield f"{REPORT} is not the report that {RESULT} holds."
        for source in self.result.sources:
            if source.id not in self.documents:
                yield f"The text of the source {source.location} is missing."
        for claim in self.result.claims:
            yield from self._faults_of(claim)
        for name, document in self.documents.items():
            file = self._manifest.sources[name]
            for sentence in document.sentences:
                if not self._is_read_from(sentence, document.text):
                    yield f"{PASSAGES} gives {_in_quotes(sentence.text)}, which {file} does not say."

    def _faults_of(self, claim: Claim) -> Iterator[str]:
        is_excerpted = self._is_excerpted(claim)
        # From a line's start or the markup before a statement, up to its footnote or label: a part of one will not do.
        statement = rf"(?m)(?:^|[\]*|.-] ){re.escape(with_code(claim.text))}(?:\[\^| \[)"
        if not (is_excerpted or re.search(statement, self.report)):
            yield f"The claim {_in_quotes(claim.text)} of {RESULT} is not in the report."
        if not claim.citations and claim.source_class != "INFERRED":
            yield f"The claim {_in_quotes(claim.text)} has lost its quotes."
        for quote in claim.citations:
            if not self._is_in_source(quote):
                name = self._manifest.sources.get(quote.source, "any source")
                yield f"The quote {_in_quotes(quote.text)} does not stand at {quote.start}–{quote.end} in {name}."
            elif not is_excerpted and f"“{escape_markdown(quote.text)}”" not in self.report:
                yield f"The quote {_in_quotes(quote.text)} is not in the report's footnotes."

    def _is_excerpted(self, claim: Claim) -> bool:
        """Return whether the report prints the claim as its excerpt."""
        if not claim.excerpt or claim.text != text_of(claim.excerpt):
            return False
        lines = as_blockquote(excerpt_to_markdown(claim.excerpt))
        in_conflict = as_blockquote(lines)
        return f"\n{lines}\n" in self.report or f"\n{in_conflict}\n" in self.report

    def _is_in_source(self, quote: Quote) -> bool:
        document = self.documents.get(quote.source)
        if not document:
            return False
        sentences = [sentence for sentence in document.between(quote.start, quote.end) if sentence.text]
        return bool(sentences) and document.quote(quote.source, sentences) == quote

    def _is_read_from(self, sentence: Sentence, text: str) -> bool:
        """Return whether the clean words, which the checker goes by, are those that a person sees in the source."""
        written, read = text[sentence.start : sentence.end], normalise(sentence.text).split()
        if sentence.runs and normalise(plain_text(sentence.runs)).split() != read:
            return False
        if read in (normalise(written).split(), normalise(strip_inline(written).text).split()):
            return True
        if sentence.form == "row":  # it is read with its columns' names, which stand above it
            above, cells = set(normalise(text[: sentence.start]).split()), normalise(written).split()
            if _is_subsequence(cells, read) and above.issuperset(set(read) - set(cells)):
                return True
        if sentence.form == "list" and _without_and(read) == _without_and(normalise(written).split()):
            return True
        return (sentence.start, sentence.end, sentence.text) in self._as_markdown(text)


def _markdown_sentences(text: str) -> set[tuple[int, int, str]]:
    try:
        return {(s.start, s.end, s.text) for s in read_markdown(text).sentences}
    except UnreadableError:  # so no run can have read it as that
        return set()


def _is_subsequence(words: list[str], others: list[str]) -> bool:
    rest = iter(others)
    return all(word in rest for word in words)


def _without_and(words: list[str]) -> list[str]:
    return [word for word in words if word != "and"]


def _in_quotes(text: str) -> str:
    return f"“{shortened(flat(text), 70)}”"
