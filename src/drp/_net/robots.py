"""What each site's robots.txt allows, as RFC 9309 has it."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable

from httpx2 import URL
from protego import Protego

from drp._net.failures import THROTTLED, NetError
from drp._net.transport import Reply

AGENT = "drp"
_MOST_TRIES = 3


class Robots:
    def __init__(self, get: Callable[[URL], Reply]) -> None:
        self._get = get
        self._rules: dict[URL, Protego] = {}
        self._locks: dict[URL, threading.Lock] = defaultdict(threading.Lock)
        self._failures = Counter[URL]()
        self._errors: dict[URL, NetError] = {}

    def delay_for(self, url: URL) -> float:
        """Return the crawl delay. Raises NetError if the page may not be fetched, or if that cannot be known."""
        rules = self._rules_in(url.join("/robots.txt"))
        if not rules.can_fetch(str(url), AGENT):
            raise NetError("barred", "robots.txt forbids it")
        return rules.crawl_delay(AGENT) or 0.0

    def _rules_in(self, file: URL) -> Protego:
        with self._locks[file]:
            if file not in self._rules:
                if self._failures[file] >= _MOST_TRIES:
                    raise self._errors[file]
                self._rules[file] = Protego.parse(self._read(file))
            return self._rules[file]

    def _read(self, file: URL) -> str:
        """Return the file's text. A missing or oversized file is empty, and so allows everything."""
        try:
            return self._get(file).content.decode("utf-8-sig", "replace")
        except NetError as error:
            if error.kind == "oversized" or (0 < error.status < 500 and error.status not in THROTTLED):
                return ""
            if error.kind in ("barred", "unreachable"):
                raise
            self._failures[file] += 1
            self._errors[file] = NetError(error.kind, f"its robots.txt could not be read: {error}", error.status)
            raise self._errors[file] from None
