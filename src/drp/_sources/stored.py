"""What an earlier run read, as a source."""

from collections.abc import Sequence

from drp._models import Models
from drp._records import Document, Hits, Query, Source
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work


class StoredEvidence:
    def __init__(self, works: Sequence[Work], models: Models) -> None:
        self._works, self._models = {work.source.id: work for work in works}, models

    def search(self, query: Query) -> Hits:
        return rank(list(self._works.values()), query, self._models)

    def read(self, source: Source) -> Document:
        return self._works[source.id].document
