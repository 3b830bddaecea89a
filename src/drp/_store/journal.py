"""What a run records as it goes: its events, and its finished steps."""

import datetime
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from drp._errors import CancelledError
from drp._records import Event, digest
from drp._store.store import Store

T = TypeVar("T")

adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class EventLog:
    """A run's one stream of events, which the store, the display and any callback all see."""

    def __init__(
        self, store: Store, run_id: str, listener: Callable[[Event], object] | None, stop: threading.Event
    ) -> None:
        self.run_id, self.stop, self.layer = run_id, stop, 0
        self._store, self._listener = store, listener
        self._in_order = threading.RLock()

    def emit(self, kind: str, message: str, save: Callable[[Event], None] | None = None, **data: Any) -> None:
        """Store an event, with `save` if that is given, and pass it on. Raises CancelledError in a stopped run."""
        with self._in_order:
            now = datetime.datetime.now(datetime.UTC)
            event = Event(run_id=self.run_id, time=now, kind=kind, layer=self.layer, message=message, data=data)
            save = save or self._store.add_event
            save(event)
            if self._listener:
                self._listener(event)
        if self.stop.is_set():
            raise CancelledError(f"Run {self.run_id} was stopped. `drp resume {self.run_id}` continues it.")

    def progress(self, label: str, done: int, total: int | None) -> None:
        """Emit an event that is shown but not stored."""
        self.emit("progress", label, save=lambda _: None, done=done, total=total)

    def history(self) -> list[Event]:
        return self._store.events(self.run_id)


class Journal:
    """Finished steps, keyed by a hash of their inputs. Resuming a run is running it again over its journal."""

    def __init__(self, store: Store, log: EventLog) -> None:
        self._store, self._log = store, log
        self.run_id, self.stop = log.run_id, log.stop

    def step(
        self,
        kind: str,
        about: str,
        inputs: object,
        returns: type[T],
        compute: Callable[[], T],
        is_sound: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """Return the recorded output, or else `compute`'s. A step that raises, or is not sound, is not recorded."""
        run_id, key = self.run_id, digest(to_json([kind, inputs]))
        output: T
        if recorded := self._store.step(run_id, key):
            output = adapter(returns).validate_python(recorded[0])
            self._log.emit("replay", f"{kind}: {about} (already done)", step=kind, key=key)
            return output
        output = compute()
        if is_sound(output):
            save = partial(self._store.add_step, run_id, key, kind, adapter(returns).dump_python(output, mode="json"))
            self._log.emit("step", f"{kind}: {about}", save, step=kind, key=key)
        return output
