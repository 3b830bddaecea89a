"""The ways in which a request fails."""

from typing import Literal

from drp._errors import SourceError

THROTTLED = (406, 429)  # every request accepts any type, so a 406 is throttling, as at arXiv

Kind = Literal[
    "barred",  # drp's own rules or robots.txt forbid it
    "unreachable",  # no connection could be made
    "timeout",
    "broken",  # the connection was lost, or the reply was not HTTP
    "oversized",
    "status",  # the server answered with an error
    "skipped",  # it was not sent, because of the breaker or the rate limit
]


class NetError(SourceError):
    """A failed request. The message is a reason in lower case, and never holds a URL, which can hold a key."""

    def __init__(self, kind: Kind, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.kind, self.status = kind, status
