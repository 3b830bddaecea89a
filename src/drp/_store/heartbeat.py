"""Whether any `drp worker` is at work on a shared store."""

from drp._store.store import Store

NO_WORKER = "No worker is at work on this store, so queued runs wait. Start one with: drp worker"
_KEY = "workers-1"
_ABSENT_SECONDS = 8  # several of a worker's sweeps


def record_heartbeat(store: Store) -> None:
    with store.shared_state.note(_KEY) as (entry, now):
        entry["seen"] = now


def has_workers(store: Store) -> bool:
    entry, now = store.shared_state.read(_KEY)
    return bool(now - entry.get("seen", 0) < _ABSENT_SECONDS)
