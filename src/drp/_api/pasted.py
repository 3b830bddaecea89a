"""Auditing a report that a server was sent."""

from pathlib import Path

from drp._api.verifying import _fetching
from drp._audit import Audit, Library, audit
from drp._errors import UsageError
from drp._evidence.checking import Checker
from drp._inference import Models
from drp._records import Document, Source
from drp._runs import Store
from drp._settings import load_settings


def verify_pasted(markdown: str, vault: Path | None, offline: bool) -> Audit:
    """It can have no file read but those of `vault`, nor a run's copy of a note, which may be from another vault."""
    settings = load_settings()
    models, text = Models(settings, lambda *_: None), "\n".join(markdown.removeprefix("\ufeff").splitlines())
    with Store() as store, _fetching(settings, store, models, offline) as fetch:

        def stored(location: str) -> tuple[Source, Document] | None:
            copy = store.latest_copy(location)
            return copy if copy and copy[0].source_class != "VAULT" else None

        found = audit(text + "\n", Library([vault] if vault else [], stored, fetch), Checker(models), lambda *_: None)
    if not found.statements:
        raise UsageError("The text holds no statements. Paste a report in Markdown, with its citations.")
    return found
