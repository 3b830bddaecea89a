"""Large made-up vaults for speed.py, and indexes of them that need no hours of embedding.

python benchmarks/vaults.py VAULT    reads and keyword-indexes a vault, and embeds nothing
"""

import random
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from drp._models import Models
from drp._records import digest
from drp._settings import Settings
from drp._sources.vault import Index

_WORD = re.compile(r"[^\W\d_]+")
_DIMENSIONS = 384  # the default embedder's


def write_tenfold(vault: Path, target: Path) -> None:
    """The vault, and nine copies of its Markdown in which each word is a random one of the vault's.

    Every term is then ten times as frequent, and the answers are still there once. With true
    copies the best hits would be duplicates, and a run would have less to rerank.
    """
    shutil.copytree(vault, target / "0")
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in sorted(vault.rglob("*.md"))]
    words, draw = [word for text in texts for word in _WORD.findall(text)], random.Random(0).choice
    for copy in range(1, 10):
        (target / str(copy)).mkdir()
        for number, text in enumerate(texts):
            (target / str(copy) / f"{number}.md").write_text(_WORD.sub(lambda _: draw(words), text), encoding="utf-8")


def write_small_notes(target: Path, count: int) -> None:
    for number in range(count):
        folder = target / f"f{number % 100}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"Note {number}.md").write_text(f"Note {number} says that bees swarm in May.\n", encoding="utf-8")


def catalogue_of(vault: Path, home: Path) -> Path | None:
    return max(home.glob(f"indexes/{digest(str(vault.resolve()))[:16]}-*/catalogue.sqlite"), default=None)


def fill_vectors(catalogue: Path, known: Path | None) -> None:
    """Give every passage its vector in the known catalogue, or else a random one."""
    model, generator = Settings().embedder, np.random.default_rng(0)
    with closing(sqlite3.connect(catalogue)) as database, database:
        if known:
            database.execute("ATTACH ? AS known", (str(known),))
            database.execute("INSERT OR IGNORE INTO main.vectors SELECT * FROM known.vectors")
        texts = [text for (text,) in database.execute("SELECT DISTINCT text FROM main.passages ORDER BY text")]
        vectors = generator.standard_normal((len(texts), _DIMENSIONS), np.float32)
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
        rows = ((model, text, vector.tobytes()) for text, vector in zip(texts, vectors, strict=True))
        database.executemany("INSERT OR IGNORE INTO main.vectors VALUES (?, ?, ?)", rows)


def read_notes(vault: Path) -> None:
    settings = Settings()
    with closing(Index(vault.resolve(), settings, Models(settings, lambda *_: None), lambda *_: None)) as index:
        index.update(lambda _: [])


if __name__ == "__main__":
    read_notes(Path(sys.argv[1]))
