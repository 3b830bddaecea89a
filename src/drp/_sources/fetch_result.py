"""The works that some services gave, and an account of what went wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from drp._errors import SourceError
from drp._models import Models
from drp._records import Hits, Query, Source
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work


@dataclass
class FetchResult:
    works: list[Work] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    retracted: list[Source] = field(default_factory=list)
    was_answered: bool = False  # if so, an empty result means that there is nothing to find

    @classmethod
    def merge(cls, results: Iterable["FetchResult"]) -> "FetchResult":
        whole = cls()
        for fetched in results:
            whole.works += fetched.works
            whole.failures += fetched.failures
            whole.unread |= fetched.unread
            whole.retracted += fetched.retracted
            whole.was_answered |= fetched.was_answered
        return whole

    def hits(self, query: Query, models: Models) -> Hits:
        """Return the passages ranked for the query. Raises SourceError if failures left nothing to rank."""
        failures = list(dict.fromkeys(self.failures))
        if not (self.works or self.retracted or self.was_answered):
            pages = [f"none of the pages found could be read ({reason})" for reason in self.unread.values()]
            raise SourceError(*failures, *pages[:1])
        return rank(self.works, query, models).replace(failures=failures, unread=self.unread, retracted=self.retracted)
