"""Takes the text out of a PDF, as a process of its own.

A few kilobytes can make PDFium take all the memory there is, or crash, and neither can be caught in Python.
This file is run by its path and imports nothing of drp's, so that it starts quickly.
"""

import json
import sys
from contextlib import closing, suppress
from typing import Any

STARTED = "started"  # printed first: a failure after it is the file's doing
MOST_PAGES = 5000
MOST_MEMORY = 1_000_000_000  # bytes


def extract(content: bytes, most_characters: int) -> dict[str, Any]:
    """Either `pages` and `about`, or the `refusal`. It stops after the page that passes `most_characters`."""
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > MOST_PAGES:
                return {"refusal": f"it has more than {MOST_PAGES:,} pages"}
            pages: list[str] = []
            while len(pages) < len(pdf) and most_characters >= 0:
                with closing(pdf[len(pages)]) as page:
                    pages.append(page.get_textpage().get_text_range())
                most_characters -= len(pages[-1])
            return {"pages": pages, "about": {key: _detail(pdf, key) for key in ("Title", "Author")}}
    except pypdfium2.PdfiumError as error:
        locked = any(word in str(error).lower() for word in ("password", "security"))
        return {"refusal": "the PDF needs a password" if locked else "the PDF is damaged or cut off"}


def _detail(pdf: Any, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap; the time limit remains
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # pypdfium2 may load it, for bitmaps
    import pypdfium2  # noqa: F401

    print(STARTED, flush=True)
    print(json.dumps(extract(sys.stdin.buffer.read(), int(sys.argv[1]))))
