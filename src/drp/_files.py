"""Writing files so that a crash never leaves half of one, under names that every system takes."""

import os
import re
import secrets
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

_LONGEST_STEM = 220  # bytes; of 255, this leaves room for a number and a suffix
_UNSAFE = re.compile(r'[\0-\x1f\x7f<>:"/\\|?*#^\[\]]')  # the last four break a wikilink to the file
_DEVICE = re.compile(r"\A(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³])(?= *(?:\.|\Z))", re.IGNORECASE)


@contextmanager
def _temporary_file(path: Path, content: bytes, mode: int = 0o666) -> Iterator[Path]:
    """Write the content to a new file beside `path`, and remove that afterwards."""
    # A dot file, so that neither Obsidian nor the indexer notices one left by a crash.
    staging = path.with_name(f".drp-{secrets.token_hex(6)}.tmp")
    try:
        with open(staging, "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield staging
    finally:
        staging.unlink(missing_ok=True)


def replace_file(path: Path, content: bytes, is_private: bool = False) -> None:
    """Write `path` whole or not at all. A link stays a link, and a file keeps its permissions."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    old_mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    mode = 0o600 if is_private or old_mode is not None else 0o666
    with _temporary_file(path, content, mode) as staging:
        if old_mode is not None and not is_private:
            staging.chmod(old_mode)
        staging.replace(path)


def make_private(path: Path) -> None:
    """Take away the group's and everyone's permissions, where the path exists and is the user's own to change."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o077:
            path.chmod(mode & 0o700)


def _create_file(path: Path, content: bytes) -> None:
    """Write `path` whole or not at all. Raises FileExistsError rather than overwrite."""
    with _temporary_file(path, content) as staging:
        try:
            os.link(staging, path)
        except FileExistsError:
            raise
        except OSError:  # FAT and some synced folders have no hard links: claim the name, then fill it
            path.touch(exist_ok=False)
            staging.replace(path)


def safe_stem(name: str) -> str:
    """Return the name as a file's stem that Linux, macOS and Windows all take. It is no dot file, and no flag."""
    stem = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", name)).split())
    stem = stem.encode(errors="ignore")[:_LONGEST_STEM].decode(errors="ignore").lstrip(" .-").rstrip(" .")
    return _DEVICE.sub(r"\g<0>_", stem) or "Untitled"


def create_numbered(wanted: Path, content: bytes, may_exist: bool = False) -> Path:
    """Create a file and return its path. A number is added to a name that any synced file system would find taken.

    With `may_exist`, a file that has this content already is the one asked for.
    """
    taken = {name_key(path.name): path for path in wanted.parent.iterdir()}
    for number in count(1):
        path = wanted.with_stem(f"{wanted.stem} {number}") if number > 1 else wanted
        other = taken.get(name_key(path.name))
        if not other:
            with suppress(FileExistsError):
                _create_file(path, content)
                break
        elif may_exist and other.is_file() and other.stat().st_size == len(content) and other.read_bytes() == content:
            return other
    return path


def name_key(name: str) -> str:
    """Return a key that is equal for names that macOS or Windows takes for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def is_read_only(folder: Path) -> bool:
    """Return whether a folder refuses writes, or is marked so (root could write there regardless)."""
    folder = next(parent for parent in (folder, *folder.parents) if parent.exists())
    marked_writable = folder.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return not (marked_writable and os.access(folder, os.W_OK))
