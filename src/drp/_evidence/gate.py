"""The gate: no statement reaches a report unless its source bears it out."""

from collections.abc import Callable, Mapping

from drp._evidence.statements import as_prose
from drp._records import Claim, Correction, Document, Draft, Quote, Source


class Gate:
    def __init__(self, sources: Mapping[str, Source], read: Callable[[Source], Document]) -> None:
        self._sources, self._read = sources, read

    def admit(self, draft: Draft) -> Draft:
        claims, dropped = [], {}
        for claim in draft.claims:
            if claim.source_class != "INFERRED":
                claim = claim.but(citations=[q for q in claim.citations if self._says(q, claim)], check="supported")
            if not (claim.citations or claim.basis):
                dropped[claim.id] = Correction(statement=claim.text, action="dropped", reason="no source says it")
            claims.append(claim)
        return draft.but(claims=claims).without(dropped)

    def _says(self, quote: Quote, claim: Claim) -> bool:
        if quote.source not in self._sources:
            return False
        document = self._read(self._sources[quote.source])
        said = [s.text for s in document.sentences if quote.start <= s.start and s.end <= quote.end]
        return document.text[quote.start : quote.end] == quote.quote and bool(said) and as_prose(said) == claim.text
