"""A run's one stream of events, which the store, the display and any callback all see."""

import datetime
import threading
from collections.abc import Callable
from typing import Any

from drp._errors import CancelledError
from drp._records import Event
from drp._store.store import Store


class EventLog:
    def __init__(
        self, store: Store, run_id: str, listener: Callable[[Event], object] | None, stop: threading.Event
    ) -> None:
        self.run_id, self.stop, self.layer = run_id, stop, 0
        self._store, self._listener = store, listener
        self._in_order = threading.RLock()

    def emit(self, kind: str, message: str, save: Callable[[Event], None] | None = None, **data: Any) -> None:
        """`save` stores the event in place of the usual way. A stopped run ends at its next event."""
        with self._in_order:
            now = datetime.datetime.now(datetime.UTC)
            event = Event(run_id=self.run_id, time=now, kind=kind, layer=self.layer, message=message, data=data)
            (save or self._store.add_event)(event)
            if self._listener:
                self._listener(event)
        if self.stop.is_set():
            raise CancelledError(f"Run {self.run_id} was stopped. `drp resume {self.run_id}` continues it.")

    def progress(self, label: str, done: int, total: int | None) -> None:
        """Shown but not stored."""
        self.emit("progress", label, save=lambda _: None, done=done, total=total)

    def history(self) -> list[Event]:
        return self._store.events(self.run_id)
