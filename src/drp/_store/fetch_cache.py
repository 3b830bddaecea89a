"""Keeps outside work from being done twice: by two workers, by a resumed run, or by a later one."""

import threading
from collections.abc import Callable
from typing import TypeVar

from pydantic_core import to_json

from drp._errors import CancelledError
from drp._records import Document, digest
from drp._store.journal import Journal, adapter
from drp._store.store import Store
from drp._threads import Once

T = TypeVar("T")

_WAIT_SECONDS = 60  # for another run that is doing the same work


class FetchCache:
    def __init__(self, store: Store, journal: Journal | None, afresh: bool = False) -> None:
        """Outside a run there is no journal, and only the cache is used. `afresh` only writes to it."""
        self._store, self._journal, self._afresh = store, journal, afresh
        self._once, self._tallying = Once(), threading.Lock()
        self._stop = journal.stop if journal else threading.Event()
        self.shared_state = store.shared_state if store.database.is_shared else None  # for pacing across machines

    def once(self, kind: str, about: str, inputs: object, returns: type[T], compute: Callable[[], T], keep: float) -> T:
        """Return the output from the journal or the cache, or else compute it.

        Other runs may use it for `keep` seconds, unless it is empty. A failure is kept by nobody.
        """
        key = digest(to_json([kind, inputs]))

        def cached() -> T:
            with self._store.shared_state.lock([key], _WAIT_SECONDS if keep else 0, self._sleep, fleeting=True):
                output: T
                if not self._afresh and (found := self._store.cached(key, keep)):
                    output = adapter(returns).validate_python(found[0])
                    return output
                output = compute()
                if output and keep:
                    self._store.cache(key, adapter(returns).dump_python(output, mode="json"))
                return output

        if journal := self._journal:
            return self._once(key, lambda: journal.step(kind, about, inputs, returns, cached))
        return self._once(key, cached)

    def _sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise CancelledError

    def keep_document(self, document: Document) -> str:
        return self._store.keep_document(document)

    def document(self, name: str) -> Document:
        return self._store.document(name)

    def spend(self, account: str, amount: int, budget: float) -> bool:
        """Add to one of the run's tallies, and return whether the budget allowed it. The tally outlives a crash."""
        if not self._journal:
            return False
        with self._tallying:
            total = (self._store.get(self._journal.run_id, account) or 0) + amount
            if total <= budget:
                self._store.put(self._journal.run_id, account, total)
            return total <= budget
