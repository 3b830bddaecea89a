"""Multilingual vectors, kept between runs by a digest of the model and the text."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from drp._models import Array
from drp._records import digest
from drp._settings import home

_PATIENCE_SECONDS = 30


def kept_vectors(model: str, embed: Callable[[Sequence[str]], Array], texts: Sequence[str]) -> Array:
    path = home() / "indexes" / "multilingual.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    by_key = {digest(f"{model}\n{text}"): text for text in texts}
    try:
        rows = _filled(path, by_key, embed)
    except sqlite3.OperationalError:  # locked, full or read-only, which starting afresh does not mend
        raise
    except sqlite3.DatabaseError:  # damaged; all of it is derived
        path.unlink(missing_ok=True)
        rows = _filled(path, by_key, embed)
    return np.array([np.frombuffer(rows[text], np.float32) for text in texts])


def _filled(path: Path, texts: dict[str, str], embed: Callable[[Sequence[str]], Array]) -> dict[str, bytes]:
    with closing(sqlite3.connect(path, _PATIENCE_SECONDS)) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        rows = {
            key: row[0] for key in texts for row in store.execute("SELECT vector FROM vectors WHERE key = ?", [key])
        }
        new = [key for key in texts if key not in rows]
        made = {key: vector.tobytes() for key, vector in zip(new, embed([texts[key] for key in new]), strict=True)}
        store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", made.items())
    return {texts[key]: vector for key, vector in (rows | made).items()}
