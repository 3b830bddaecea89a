"""Tells a damaged model file from a whole one. Damaged weights often load, and then judge claims at random."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from drp._files import replace_file
from drp._records import digest


def is_whole(path: Path) -> bool:
    """Return whether a file matches its checksum. It is read only if it has changed since it last did."""
    stamp, checksum = _read_record(path)
    if stamp == _stamp(path):
        return True
    checksum = checksum or _named_checksum(path)
    if checksum and _checksum(path, as_git=len(checksum) == 40) != checksum:
        return False
    record_checksum(path, checksum)
    return True


def record_checksum(path: Path, checksum: str = "") -> None:
    """Record the file as it is now as the undamaged one."""
    with suppress(OSError):  # with a read-only cache, it is only read through again
        replace_file(_record_path(path), f"{_stamp(path)} {checksum or _checksum(path)}".encode())


def _named_checksum(path: Path) -> str:
    """Return the checksum by which the hub's cache names the file, or ""."""
    # Only the first link: the blob may link on to a file that is named by its Xet hash, which is no checksum.
    blob = path.readlink() if path.is_symlink() else path
    is_checksum = blob.parent.name == "blobs" and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", blob.name)
    return blob.name if is_checksum else ""


def _record_path(path: Path) -> Path:
    return user_cache_path("drp") / "seals" / digest(str(path.resolve()))


def _read_record(path: Path) -> tuple[str, str]:
    """Return the stamp and the checksum that were recorded for a file, or two empty strings."""
    with suppress(OSError, UnicodeError):
        record = _record_path(path).read_text(encoding="ascii")
        if found := re.fullmatch(r"(\S+) ([0-9a-f]{40}|[0-9a-f]{64})", record):
            return found[1], found[2]
    return "", ""


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def _checksum(path: Path, as_git: bool = False) -> str:
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if as_git else hashlib.sha256()
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()
