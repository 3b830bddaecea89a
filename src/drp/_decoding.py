"""Reading a person's file, in whatever encoding it was saved."""

import re
import sys
import tomllib
from pathlib import Path
from typing import Any, BinaryIO

from drp._errors import UnreadableError, UsageError

LARGEST_FILE = 200_000_000  # bytes
TOO_LARGE = f"it is larger than {LARGEST_FILE // 10**6} MB"
COLOUR_CODE = r"\x1b\[[\d;]*m"  # what a terminal's output holds when it is saved
# What people's files are saved in. Each rarer candidate makes a short Windows-1252 note likelier to be misread.
_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
    cp874 cp866 koi8-r iso8859-5 mac-cyrillic gb18030 big5hkscs cp932 euc_jis_2004 cp949""".split()
_CHARACTERS_PER_NUL = 200  # text may hold a stray NUL, but no more than this


def read_file(path: Path, what: str, fix: str = "Check the file and its path.") -> str:
    """Return the text of a file that the user named, or of standard input for "-". Raises UsageError.

    `what` names the file in a message: "The plan".
    """
    try:
        content = _read_all(sys.stdin.buffer) if str(path) == "-" else read_bytes(path)
        text = decode(content)
    except UnreadableError as error:
        raise UsageError(f"{what} {path} cannot be read: {error}. {fix}") from error
    return re.sub(COLOUR_CODE, "", text).replace("\0", "")


def without_remarks(text: str) -> str:
    """Blank the comments, headings and code fences of a file that has an entry on each line."""
    return re.sub(r"(?m)^[ \t]*+(?:```|//|#++ ).*", "", text)


def read_toml(path: Path, what: str) -> dict[str, Any]:
    text = read_file(path, what)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise UsageError(f"{what} {path} is not TOML: {reason}. Correct the file.") from None


def read_bytes(path: Path) -> bytes:
    """Return a file's content, or raise UnreadableError with the reason."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UnreadableError(TOO_LARGE)
        with path.open("rb") as file:
            return _read_all(file)
    except OSError as error:
        raise UnreadableError(str(error.strerror).lower()) from error


def _read_all(file: BinaryIO) -> bytes:
    """Read up to the size limit. A pipe, or a file that is growing, has no size to go by."""
    content = bytearray()
    while chunk := file.read(2**16):
        content += chunk
        if len(content) > LARGEST_FILE:
            raise UnreadableError(TOO_LARGE)
    return bytes(content)


def decode(content: bytes) -> str:
    """Return a file's text, with every line ending as a newline. Raises UnreadableError for binary data."""
    import chardet

    encoding = chardet.detect(content, max_bytes=LARGEST_FILE, include_encodings=_ENCODINGS)["encoding"]
    text = content.decode(encoding or "utf-8", "replace")
    # chardet names no encoding for binary data, nor for sound text that only starts like it: "%PDF", "GIF89a".
    is_garbled = encoding is None and "\ufffd" in text
    if is_garbled or text.count("\0") > max(1, len(text) // _CHARACTERS_PER_NUL):
        raise UnreadableError("it holds binary data or damaged text")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Join surrogate pairs and replace lone ones. Escapes in JSON, YAML and PDF leave both, and UTF-8 holds neither."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
