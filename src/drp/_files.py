"""Writing files so that a crash never leaves half of one."""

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
def _staged(path: Path, content: bytes, mode: int = 0o666) -> Iterator[Path]:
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
    kept = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    with _staged(path, content, 0o600 if is_private or kept is not None else 0o666) as staging:
        if kept is not None and not is_private:
            staging.chmod(kept)
        staging.replace(path)


def make_private(path: Path) -> None:
    """Take away the group's and everyone's permissions, where the path exists and is the user's own to change."""
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & 0o700)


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


def safe_stem(name: str) -> str:
    """Fit to be a file's name, less its suffix, on Linux, macOS and Windows. It is no dot file, and no flag."""
    stem = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", name)).split())
    stem = stem.encode(errors="ignore")[:_LONGEST_STEM].decode(errors="ignore").lstrip(" .-").rstrip(" .")
    return _DEVICE.sub(r"\g<0>_", stem) or "Untitled"


def create_numbered(wanted: Path, content: bytes, may_exist: bool = False) -> Path:
    """Adds a number to a name that is taken, here or on a file system to which the folder may be synced.

    With `may_exist`, a file that has this content already is the one asked for.
    """
    taken = {folded(path.name): path for path in wanted.parent.iterdir()}
    for number in count(1):
        path = wanted.with_stem(f"{wanted.stem} {number}") if number > 1 else wanted
        if not (other := taken.get(folded(path.name))):
            with suppress(FileExistsError):
                create_file(path, content)
                break
        elif may_exist and other.is_file() and other.stat().st_size == len(content) and other.read_bytes() == content:
            return other
    return path


def folded(name: str) -> str:
    """Equal for names that macOS or Windows takes for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def is_read_only(folder: Path) -> bool:
    """Whether a folder refuses writes, or is marked so (root could write there regardless)."""
    folder = next(parent for parent in (folder, *folder.parents) if parent.exists())
    marked_writable = folder.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return not (marked_writable and os.access(folder, os.W_OK))
