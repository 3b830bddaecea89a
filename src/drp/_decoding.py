"""Reading a person's file, in whatever encoding it was saved."""

import codecs
import re
import sys
import tomllib
from pathlib import Path
from typing import Any, BinaryIO

from drp._errors import UnreadableError, UsageError

LARGEST_FILE = 200_000_000  # bytes
TOO_LARGE = f"it is larger than {LARGEST_FILE // 10**6} MB"
COLOUR_CODE = r"\x1b\[[\d;]*m"  # what a terminal's output holds when it is saved
_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def read_file(path: Path, what: str, fix: str = "Check the file and its path.") -> str:
    """The text of a file that the user named, or "-" for standard input. `what` names it in a message: "The plan"."""
    try:
        text = decode(_read_all(sys.stdin.buffer) if str(path) == "-" else read_bytes(path))
    except UnreadableError as error:
        raise UsageError(f"{what} {path} cannot be read: {error}. {fix}") from error
    return re.sub(COLOUR_CODE, "", text).replace("\0", "")


def without_remarks(text: str) -> str:
    """For a file with an entry a line. Comments, headings and the fence of a list copied from a chat are blanked."""
    return re.sub(r"(?m)^[ \t]*+(?:```|//|#++ ).*", "", text)


def read_toml(path: Path, what: str) -> dict[str, Any]:
    text = read_file(path, what)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise UsageError(f"{what} {path} is not TOML: {reason}. Correct the file.") from None


def read_bytes(path: Path) -> bytes:
    """Raises UnreadableError with the reason."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UnreadableError(TOO_LARGE)
        with path.open("rb") as file:
            return _read_all(file)
    except OSError as error:
        raise UnreadableError(str(error.strerror).lower()) from error


def _read_all(file: BinaryIO) -> bytes:
    """A pipe, or a file that is growing, has no size to go by."""
    content = bytearray()
    while chunk := file.read(2**16):
        content += chunk
        if len(content) > LARGEST_FILE:
            raise UnreadableError(TOO_LARGE)
    return bytes(content)


def decode(content: bytes) -> str:
    """The file's text, with every line ending as a newline."""
    text = _decode(content).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\0") > max(1, len(text) // 200):
        raise UnreadableError("it holds binary data, not text")
    return text


def _decode(content: bytes) -> str:
    for bom, encoding in _BOMS:
        if content.startswith(bom):
            return content.decode(encoding, "replace")
    even, odd = content[:2000:2].count(0), content[1:2000:2].count(0)
    if max(even, odd) > max(len(content[:2000]) / 4, 10 * min(even, odd)):
        return content.decode("utf-16-le" if odd > even else "utf-16-be", "replace")
    text = content.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - content.count("\ufffd".encode())  # a sound file can hold that character too
    plain = len(content.decode("ascii", "ignore")) if damaged else 0
    if not damaged or damaged * 4 < len(text) - plain:
        return text
    # Detectors guess wildly at the odd accent in Latin text, where Windows-1252 is nearly always right.
    if len(content) - plain < len(content) / 5:
        return content.decode("cp1252", "replace")
    from charset_normalizer import from_bytes

    if best := from_bytes(content).best():
        return str(best)
    raise UnreadableError("its encoding is unknown; save it as UTF-8")


def well_formed(text: str) -> str:
    """Escapes in JSON, YAML and PDF can leave a character as two halves, or as one, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
