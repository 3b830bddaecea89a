"""Places to look for evidence, behind one interface."""

from typing import Protocol

from drp._records import Document, Hits, Query, Source


class Searchable(Protocol):
    def search(self, query: Query) -> Hits:
        """Passages for the query, best first. Raises SourceError when the source cannot be consulted."""

    def read(self, source: Source) -> Document:
        """The whole text behind a hit."""
