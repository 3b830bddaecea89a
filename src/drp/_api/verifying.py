"""Checking claims outside a run: single ones, files of them, and whole reports."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeGuard

from drp._api.language_models import checker_with
from drp._api.sourcing import context_with_reader
from drp._decoding import read_file, well_formed, without_remarks
from drp._documents import read_text
from drp._documents.markdown.inline import strip_inline
from drp._errors import SourceError, UnreadableError, UsageError
from drp._features.audit import Audit, SourceResolver, audit
from drp._features.audit.citations import MARKER
from drp._features.audit.formats import CONVERTED, read_as_markdown
from drp._features.audit.marked_copy import check_destination, save_marked_copy
from drp._features.audit.notices import missing_address_notice
from drp._features.audit.resolver import AT_ONCE, Fetch
from drp._models import Models
from drp._models.runtime import map_model_calls
from drp._records import Document, Judgement, Progress, Source
from drp._report.outline import FOLD_TITLE
from drp._settings import Settings, load_settings
from drp._sources.vault import check_vault
from drp._store import FetchCache, Store
from drp._verify.checking import Checker, CitedText

_MARKER = re.compile(rf"\ ?(?:{MARKER.pattern})", re.VERBOSE)


def verify(claim: str, source: str | Sequence[str]) -> Judgement:
    """Check a claim against the text of a source, or of several that may bear it out together."""
    texts = [source] if isinstance(source, str) else source
    if not isinstance(claim, str) or not _are_texts(texts):
        raise UsageError("verify() takes a claim and the text of its source, or a list of such texts.")
    return _check(Checker(Models(load_settings(), lambda *_: None)), claim, texts)


def verify_pairs(path: Path, progress: Progress, model: str | None = None) -> Iterator[tuple[Any, Judgement]]:
    """Yield each line's id and judgement, in order. The whole file is validated before any is checked."""
    lines = enumerate(without_remarks(read_file(path, "The file")).split("\n"), 1)
    pairs = [_parse_pair(path, number, line) for number, line in lines if line.strip()]
    if not pairs:
        raise UsageError(f'{path} is empty. Give it a line like {{"id": 1, "claim": "...", "source": "..."}}.')
    settings = load_settings()
    checker = checker_with(model, settings, Models(settings, progress))
    for done, judgement in enumerate(map_model_calls(lambda pair: _check(checker, *pair[1:]), pairs)):
        yield pairs[done][0], judgement
        progress("Checking claims", done + 1, len(pairs))


def verify_report(
    path: Path,
    vault: str | None,
    progress: Progress,
    offline: bool = False,
    output: Path | None = None,
    model: str | None = None,
) -> Audit:
    """Audit a report in any format. With `output`, save a marked-up copy there."""
    if output:
        check_destination(output, path)
    settings, markdown = load_settings({"vault": vault}), read_as_markdown(path)
    beside = path.resolve().parent
    enclosing_vault = next((folder for folder in (beside, *beside.parents) if (folder / ".obsidian").is_dir()), beside)
    folders = [check_vault(settings.vault)] if settings.vault else []
    models = Models(settings, progress)
    checker = checker_with(model, settings, models)
    with Store() as store, _fetching(settings, store, models, offline) as fetch:
        library = SourceResolver([*folders, enclosing_vault, beside], store.latest_copy, fetch, settings.ignore)
        found = audit(markdown, library, checker, progress)
    if not found.statements:
        raise UsageError(f"{path} holds no statements. Pass a report in Markdown, HTML, Word or PDF.")
    if path.suffix.lower() in CONVERTED:
        notices = [*found.notices, "Line numbers count the report's text as drp read it, not its pages."]
        if FOLD_TITLE in markdown:
            notices.append("drp's exports do not link to notes. Audit the report's Markdown file, or its bundle.")
        found = found.replace(notices=notices)
    if output:
        save_marked_copy(output, markdown, found)
    return found


def verify_pasted(markdown: str, vault: Path | None, offline: bool) -> Audit:
    """Audit a report that a server's caller sent.

    It can have no file read but those of `vault`, nor a run's copy of a note, which may be from another vault.
    """
    settings = load_settings()
    models = Models(settings, lambda *_: None)
    text = "\n".join(markdown.removeprefix("\ufeff").splitlines()) + "\n"
    with Store() as store, _fetching(settings, store, models, offline) as fetch:

        def stored(location: str) -> tuple[Source, Document] | None:
            copy = store.latest_copy(location)
            return copy if copy and copy[0].source_class != "VAULT" else None

        library = SourceResolver([vault] if vault else [], stored, fetch, settings.ignore)
        found = audit(text, library, Checker(models), lambda *_: None)
    if not found.statements:
        raise UsageError("The text holds no statements. Paste a report in Markdown, with its citations.")
    return found


@contextmanager
def _fetching(settings: Settings, store: Store, models: Models, offline: bool) -> Iterator[Fetch]:
    """Yield a function that reads a cited page."""
    context = context_with_reader(
        settings, FetchCache(store, None), models, lambda *_: None, threading.Event(), AT_ONCE
    )
    with context as (_, reader):
        # With the vault as the only source, the pages that a report cites are still read, but nobody else is told.
        reader.asks_archive = settings.sources != ["vault"]

        def fetch(url: str) -> tuple[Source, Document]:
            if offline:
                raise UnreadableError("no run has stored this page, and none is fetched offline")
            try:
                work = reader.read(url)
            except SourceError as error:
                raise UnreadableError(str(error)) from error
            return work.source, work.document

        yield fetch


def _check(checker: Checker, claim: str, texts: Sequence[str]) -> Judgement:
    try:
        return checker.check(without_citations(well_formed(claim)), _cited_text(*texts))
    except UnreadableError as error:
        return Judgement(check="unchecked", reason=f"The source cannot be read: {error}.")


def without_citations(claim: str) -> str:
    return _MARKER.sub("", strip_inline(claim).text)


def notices_for_claims(claims: Sequence[str], sources: Sequence[str]) -> list[str]:
    """Return what limits a check of claims against bare texts."""
    notices = []
    if not any(source.strip() for source in sources):
        notices.append("No source could be read: every one is empty. So this says nothing about the claims.")
    markers = []
    for claim in claims:
        markers += [match[0] for match in MARKER.finditer(claim) if not match["dropped"]]
    if markers:
        notices.append(f"{missing_address_notice(markers)} Each claim was checked against all the sources together.")
    return notices


@lru_cache(maxsize=16)  # neighbouring claims often share their source
def _cited_text(*texts: str) -> CitedText:
    return CitedText([(str(number), read_text(text), "") for number, text in enumerate(texts, 1)])


def _parse_pair(path: Path, number: int, line: str) -> tuple[Any, str, Sequence[str]]:
    shape = 'Each line must be a JSON object with "id", "claim" and "source".'
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too deep")
        raise UsageError(f"Line {number} of {path} is not JSON ({reason}). {shape}") from error
    if not isinstance(row, dict):
        row = {}
    claim, source = row.get("claim"), row.get("source")
    texts = [source] if isinstance(source, str) else source
    if not isinstance(claim, str) or not _are_texts(texts):
        lacking = "source" if isinstance(claim, str) else "claim"
        raise UsageError(f"Line {number} of {path} has no text as its {lacking}. {shape}")
    return row.get("id", number), claim, texts


def _are_texts(texts: object) -> TypeGuard[Sequence[str]]:
    return isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)
