"""Keeps keys, and the paths of this machine, out of what a run says about itself."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from drp._records import Diagnostics, Event, Result
from drp._report.links import escape_markdown

_PATH = r"(?<![^\s'\"`(=])(?:/[^\s/'\"`]+/|[A-Za-z]:\\)[^\s'\"`)]*(?<![.,:;])"
_CREDENTIALS = r"(?<=://)[^\s/@]+(?=@)|(?:(?<=key=)|(?<=token=))[^\s&'\"]+"
_SHORTEST = 6  # a shorter key or folder would match ordinary words


class Redactor:
    """Blanks out paths, credentials in URLs, and `private`: keys, and folders whose names may hold spaces."""

    def __init__(self, private: Iterable[str]) -> None:
        known = sorted((text for text in private if len(text) >= _SHORTEST), key=len, reverse=True)
        self._private = re.compile("|".join([*map(re.escape, known), _PATH, _CREDENTIALS]))

    def events(self, events: Sequence[Event]) -> list[Event]:
        return [event.replace(message=self._text(event.message), data=self._data(event.data)) for event in events]

    def result(self, result: Result) -> Result:
        """Return the result redacted. Statements and quotes stay; a caveat may repeat the message of a failure."""
        report = result.report
        for caveat in result.caveats:
            report = report.replace(escape_markdown(caveat), escape_markdown(self._text(caveat)))
        diagnostics = {name: Diagnostics(**self._data(d.model_dump())) for name, d in result.diagnostics.items()}
        if result.terrain:
            inquiries = [inquiry.replace(path=None) for inquiry in result.terrain.inquiries]
            result = result.replace(terrain=result.terrain.replace(inquiries=inquiries))
        return result.replace(path=None, report=report, caveats=self._data(result.caveats), diagnostics=diagnostics)

    def _data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._text(name): self._data(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._data, value))
        return self._text(value) if isinstance(value, str) else value

    def _text(self, text: str) -> str:
        return self._private.sub("…", text)
