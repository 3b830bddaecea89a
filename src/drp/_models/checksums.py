"""Tells a damaged model file from a whole one. Damaged weights often load, and then judge claims at random."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from drp._files import replace_file
from drp._records import digest


def is_whole(path: Path) -> bool:
    """A file is read through only when it has changed since it was last found whole."""
    stamp, checksum = _recorded(path)
    if stamp == _stamp(path):
        return True
    checksum = checksum or _named_checksum(path)
    if checksum and _checksum(path, as_git=len(checksum) == 40) != checksum:
        return False
    seal(path, checksum)
    return True


def seal(path: Path, checksum: str = "") -> None:
    """Takes the file as it is now for whole."""
    with suppress(OSError):  # with a read-only cache, it is only read through again
        replace_file(_record(path), f"{_stamp(path)} {checksum or _checksum(path)}".encode())


def _named_checksum(path: Path) -> str:
    """Return the checksum by which the hub's cache names the file, or ""."""
    # Only the first link: the blob may link on to a file that is named by its Xet hash, which is no checksum.
    blob = path.readlink() if path.is_symlink() else path
    is_checksum = blob.parent.name == "blobs" and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", blob.name)
    return blob.name if is_checksum else ""


def _record(path: Path) -> Path:
    return user_cache_path("drp") / "seals" / digest(str(path.resolve()))


def _recorded(path: Path) -> tuple[str, str]:
    with suppress(OSError, UnicodeError):
        if found := re.fullmatch(r"(\S+) ([0-9a-f]{40}|[0-9a-f]{64})", _record(path).read_text(encoding="ascii")):
            return found[1], found[2]
    return "", ""


def _stamp(path: Path) -> str:
    about = path.stat()
    return f"{about.st_size}-{about.st_mtime_ns}-{about.st_ctime_ns}"


def _checksum(path: Path, as_git: bool = False) -> str:
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if as_git else hashlib.sha256()
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()
