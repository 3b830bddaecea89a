"""What the vault's index holds."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from drp._models import Models
from drp._records import Record
from drp._settings import load_settings
from drp._sources.vault import Index, check_vault
from drp._sources.vault.notes import Originals
from drp._text.words import flat

if TYPE_CHECKING:
    from drp._store import Store


class Indexed(Record):
    vault: str
    notes: list[str]
    passages: int
    unembedded: int  # passages
    unreadable: dict[str, str]  # files that should have been read, with the reason
    left_out: dict[str, str]  # files and folders that are not meant to be

    def matching(self, words: str) -> "Indexed":
        """Return a copy with only the paths that hold these words."""
        wanted = flat(words).casefold()

        def keep(paths: dict[str, str]) -> dict[str, str]:
            return {path: reason for path, reason in paths.items() if wanted in flat(path).casefold()}

        notes = list(keep(dict.fromkeys(self.notes, "")))
        return self.replace(notes=notes, unreadable=keep(self.unreadable), left_out=keep(self.left_out))


@contextmanager
def lazy_originals() -> Iterator[Originals]:
    """Yield a function that returns what a saved report cites. It opens the store, which is slow, only if called."""
    with ExitStack() as stack:

        @cache
        def store() -> "Store":
            from drp._store import Store

            return stack.enter_context(Store())

        yield lambda run_id: store().cited(run_id)


def indexed(vault: Path | None, store: "Store") -> Indexed:
    """Pick up any edits, as a run would, and return what the index then holds."""
    settings, folder = load_settings(), check_vault(vault)
    with closing(Index(folder, settings, Models(settings, lambda *_: None), lambda *_: None)) as index:
        update = index.update(store.cited)
        unreadable = {path: update.skipped[path] for path in update.unreadable}
        return Indexed(
            vault=str(folder),
            notes=sorted(index.catalogue.stamps().keys() - update.skipped.keys(), key=str.casefold),
            passages=update.passages,
            unembedded=len(index.unembedded()),
            unreadable=unreadable,
            left_out={path: reason for path, reason in update.skipped.items() if path not in unreadable},
        )
