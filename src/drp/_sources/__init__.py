"""Places to look for evidence, behind one interface."""

from typing import Protocol

from drp._records import Document, Hits, Query, Source


class Searchable(Protocol):
    def search(self, query: Query) -> Hits:
        """Return passages for the query, best first. Raises SourceError if the source cannot be consulted."""

    def read(self, source: Source) -> Document:
        """Return the whole text behind a hit."""
