"""Converts a report in any format to Markdown, with the links and footnotes that the document readers drop."""

import pkgutil
from pathlib import Path

from drp._decoding import read_bytes, read_file
from drp._errors import UnreadableError, UsageError

# The module for each format. It is imported only for its own files.
CONVERTED = {".docx": "docx", ".pdf": "pdf", ".html": "html", ".htm": "html"}


def read_as_markdown(path: Path) -> str:
    if path.suffix.lower() not in CONVERTED:
        return read_file(path, "The report", "Pass a Markdown, text, HTML, Word or PDF file.")
    convert = pkgutil.resolve_name(f"{__name__}.{CONVERTED[path.suffix.lower()]}:convert")
    try:
        return str(convert(read_bytes(path)))
    except UnreadableError as error:
        raise UsageError(f"The report {path} cannot be read: {error}. Check the file, or export it again.") from error
