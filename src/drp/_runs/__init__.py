"""What is kept of a run: its state, its journal of steps and its events."""

from drp._runs.events import EventLog
from drp._runs.fetch_cache import FetchCache
from drp._runs.journal import Journal
from drp._runs.store import RunRow, Store

__all__ = ["EventLog", "FetchCache", "Journal", "RunRow", "Store"]
