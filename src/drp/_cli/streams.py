"""Standard output and error, cleaned of the control characters that file names and pages can bring."""

import os
import sys
from typing import Any, TextIO

from drp._text.controls import without_controls


class _Cleaned:
    def __init__(self, stream: TextIO) -> None:
        self.uncleaned = stream

    def write(self, text: str) -> int:
        return self.uncleaned.write(without_controls(text) if isinstance(text, str) else text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.uncleaned, name)


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        # Python has no stream where the shell has closed it.
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115, PTH123
        stream.reconfigure(encoding="utf-8", errors="replace")
        setattr(sys, name, _Cleaned(stream))


def for_styled_text(stream: TextIO) -> TextIO:
    """Return the stream that takes colours. Whoever writes to it cleans the text first."""
    return getattr(stream, "uncleaned", stream)
