"""Reads a bundle that anyone may have made. It goes into memory, and nothing of it is written to disk."""

import json
import re
import zipfile
import zlib
from pathlib import Path

from pydantic import ValidationError

from drp._errors import UsageError
from drp._report.exports.bundle import MANIFEST, VERSION, Manifest

_MOST_BYTES, _MOST_FILES = 200_000_000, 5_000
_ODD_NAME = re.compile(r"^/|^$|(?:^|/)\.\.?(?:/|$)|[\\:]")
_AGAIN = "Ask its sender for a new copy."


def is_bundle(path: Path) -> bool:
    """Return whether the file is meant as a bundle. A Word file is a zip too."""
    if path.suffix.lower() == ".docx":
        return False
    return path.suffix.lower() == ".zip" or (path.is_file() and zipfile.is_zipfile(path))


def unpack(path: Path) -> tuple[Manifest, dict[str, bytes]]:
    """Return the manifest and the files. Raises UsageError for what is not a bundle that this version can read."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith("/")]
            if objection := _objection(members):
                raise UsageError(f"{path} is refused: {objection}.")
            contents = {}
            for member in members:
                with archive.open(member) as file:
                    # Without a size, a member that lies about its own would be unpacked whole.
                    contents[member.filename] = file.read(member.file_size + 1)
    except UsageError:
        raise
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror or error}. Check the file.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError) as error:
        raise UsageError(f"{path} is damaged, or is not a zip ({error}). {_AGAIN}") from error
    return _manifest(path, contents[MANIFEST]), contents


def _objection(members: list[zipfile.ZipInfo]) -> str:
    """Return why the zip must not be unpacked, or "" if it may."""
    names = [member.filename for member in members]
    if MANIFEST not in names:
        return f"it has no {MANIFEST} at its top, so it is not a bundle. `drp export RUN --format bundle` makes one"
    if len(members) > _MOST_FILES or sum(member.file_size for member in members) > _MOST_BYTES:
        return f"it would unpack to more than {_MOST_BYTES // 10**6} MB or {_MOST_FILES:,} files"
    odd = [name for name in names if _ODD_NAME.search(name) or not name.isprintable()]
    if odd:
        return f"no bundle has a file named {odd[0][:100]!r}"
    if len(set(names)) < len(names):
        return "it holds two files of the same name"
    # zipfile cannot limit what the other methods unpack to.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or m.flag_bits & 1 for m in members):
        return "it is encrypted, or compressed in a way that no bundle is"
    return ""


def _manifest(path: Path, content: bytes) -> Manifest:
    try:
        data = json.loads(content)
        if data["format"] == "drp-bundle" and data["version"] > VERSION:
            raise UsageError(
                f"{path} is a bundle of version {data['version']}, and this drp reads version {VERSION}. Upgrade drp."
            )
        return Manifest.model_validate(data)
    except UsageError:
        raise
    except (ValidationError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise UsageError(f"The {MANIFEST} in {path} is damaged, or is not a bundle's. {_AGAIN}") from error
