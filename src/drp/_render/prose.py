"""Claims as running text, with their footnotes."""

from collections.abc import Sequence

from drp._records import Claim, Conflict, Quote, Report, Table
from drp._render.outline import Dispute, Grid, Note, Paragraph, Statement


class Prose:
    """Numbers the footnotes in the order in which the report first needs them."""

    def __init__(self, report: Report) -> None:
        self.claims = {claim.id: claim for claim in report.draft.claims}
        self.notes: dict[Quote, Note] = {}
        self._sources = {source.id: source for source in report.sources}

    def paragraph(self, claim_ids: Sequence[str], lead: str = "", subject: str = "") -> Paragraph:
        """`subject` is what the lead has named already."""
        claims = [self.claims[name] for name in claim_ids]
        before = [subject, *(claim.context for claim in claims)]
        return Paragraph(statements=list(map(self.statement, claims, before)), lead=lead)

    def grid(self, table: Table) -> Grid:
        rows = [
            [Paragraph(row.subject), *(self.paragraph([cell]) if cell else Paragraph("–") for cell in row.cells)]
            for row in table.rows
        ]
        return Grid(["", *table.columns], rows)

    def dispute(self, conflict: Conflict) -> Dispute:
        heading = "Sources disagree" if conflict.is_firm else "The evidence is mixed"
        return Dispute(heading, conflict.note, [self.statement(self.claims[claim]) for claim in conflict.claims])

    def statement(self, claim: Claim, context: str = "") -> Statement:
        """`context` is that of the statement before it."""
        grounds = [self.claims[name] for name in claim.basis] if claim.source_class == "INFERRED" else [claim]
        numbers = [self._note(quote, ground).number for ground in grounds for quote in ground.citations]
        lead_in = claim.context if claim.context != context else ""
        return Statement(claim, lead_in, list(dict.fromkeys(numbers)), self._labels(claim))

    def _labels(self, claim: Claim) -> list[str]:
        translated = ["TRANSLATED"] * bool(claim.original)
        if claim.source_class == "INFERRED":
            return [*translated, "INFERRED"]
        doubt = [claim.check.upper()] * (claim.check != "supported")
        is_snippet = all(self._sources[quote.source].extent == "snippet" for quote in claim.citations)
        return [claim.source_class, *doubt, *["SNIPPET"] * is_snippet, *translated]

    def _note(self, quote: Quote, claim: Claim) -> Note:
        note = Note(len(self.notes) + 1, quote, self._sources[quote.source], claim.confidence)
        return self.notes.setdefault(quote, note)
