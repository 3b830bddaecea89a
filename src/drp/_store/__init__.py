"""What is kept of a run: its state, its journal of steps and its events."""

from drp._store.fetch_cache import FetchCache
from drp._store.journal import EventLog, Journal
from drp._store.state import RunState
from drp._store.store import RunRow, Store

__all__ = ["EventLog", "FetchCache", "Journal", "RunRow", "RunState", "Store"]
