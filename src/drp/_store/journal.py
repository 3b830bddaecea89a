"""Finished steps, keyed by a hash of their inputs. Resuming a run is running it again over its journal."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from drp._records import digest
from drp._store.events import EventLog
from drp._store.store import Store

T = TypeVar("T")

adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Journal:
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
        """The recorded output, or else `compute`'s. A step that raises, or is not sound, is not recorded."""
        run_id, key = self.run_id, digest(to_json([kind, inputs]))
        output: T
        if recorded := self._store.step(run_id, key):
            output = adapter(returns).validate_python(recorded[0])
            self._log.emit("replay", f"{kind}: {about} (already done)", step=kind, key=key)
        else:
            output = compute()
            if not is_sound(output):
                return output
            save = partial(self._store.add_step, run_id, key, kind, adapter(returns).dump_python(output, mode="json"))
            self._log.emit("step", f"{kind}: {about}", save, step=kind, key=key)
        return output
