"""Writing files so that a crash never leaves half of one."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _staged(path: Path, content: bytes) -> Iterator[Path]:
    # A dot file, so that neither Obsidian nor the indexer notices one left by a crash.
    staging = path.with_name(f".drp-{secrets.token_hex(6)}.tmp")
    try:
        with staging.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield staging
    finally:
        staging.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes) -> None:
    """Write `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _staged(path, content) as staging:
        staging.replace(path)


def create_file(path: Path, content: bytes) -> None:
    """Like `replace_file`, but raises FileExistsError rather than overwrite."""
    with _staged(path, content) as staging:
        try:
            os.link(staging, path)
        except FileExistsError:
            raise
        except OSError:  # FAT and some synced folders have no hard links: claim the name, then fill it
            path.touch(exist_ok=False)
            staging.replace(path)


def is_read_only(folder: Path) -> bool:
    """Whether a folder refuses writes, or is marked so (root could write there regardless)."""
    folder = next(parent for parent in (folder, *folder.parents) if parent.exists())
    marked_writable = folder.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return not (marked_writable and os.access(folder, os.W_OK))
