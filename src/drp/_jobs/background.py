"""What a server does for its vault while nobody asks: it loads the models, reads edits and embeds."""

import logging
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from drp._api.indexing import OpenIndex
from drp._errors import CancelledError, DrpError
from drp._jobs.manager import RunManager
from drp._models import Models
from drp._settings import load_settings
from drp._sources.vault import Index, check_vault
from drp._sources.vault.notes import CitedSources

_SECONDS_BETWEEN_PASSES = 60  # a search picks up edits by itself, so this only spares it the work
_SECONDS_TO_STOP = 2


@contextmanager
def background_index(manager: RunManager) -> Iterator[OpenIndex]:
    """Yield the index for a server's searches, and keep it complete in the background."""
    vault, stop = manager.allowed.vault, threading.Event()
    thread = threading.Thread(target=_maintain, args=(vault, manager.store.cited, stop), name="drp-index", daemon=True)
    if vault and "vault" in manager.allowed.sources:
        thread.start()
    with closing(OpenIndex(vault, manager.store.cited)) as index:
        try:
            yield index
        finally:
            stop.set()
            if thread.is_alive():
                thread.join(_SECONDS_TO_STOP)


def _maintain(vault: Path, originals: CitedSources, stop: threading.Event) -> None:
    last_failure = ""
    while not stop.is_set():
        try:
            _complete_index(vault, originals, stop)
        except CancelledError:
            return
        except (DrpError, OSError) as error:
            if str(error) != last_failure:
                logging.getLogger("drp").warning("The vault could not be indexed in the background: %s", error)
            last_failure = str(error)
        stop.wait(_SECONDS_BETWEEN_PASSES)


def _complete_index(vault: Path, originals: CitedSources, stop: threading.Event) -> None:
    def check_stop(*_: object) -> None:
        if stop.is_set():
            raise CancelledError

    settings = load_settings()
    models = Models(settings, check_stop)
    with closing(Index(check_vault(vault), settings, models, check_stop)) as index:
        update = index.update(originals, may_be_empty=True)
        if update.passages and models.embedder:
            models.reranker  # noqa: B018  loads it ahead of the first search
            # One passage at a time leaves the other cores to searches and runs.
            index.read_with_repair(lambda: index.embed_for(math.inf, at_once=1))
            index.embed_all()
