"""Claims as excerpts, or as running text with footnotes."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from drp._records import FAILED, SILENT, Claim, Conflict, Quote, Report, Source, Table
from drp._report.links import label_of
from drp._report.outline import Dispute, Excerpt, Footnote, Grid, Paragraph, Statement
from drp._text.words import listed

_NO_CLAIM = {SILENT: "not in the sources", FAILED: "failed the check", "": "–"}


class ClaimLayout:
    """Lays out each claim once, and numbers the footnotes in the order in which the report first needs them."""

    def __init__(self, report: Report) -> None:
        self.claims = {claim.id: claim for claim in report.draft.claims}
        self.footnotes: dict[tuple[Quote, str], Footnote] = {}
        self.printed: set[str] = set()
        self._sources = {source.id: source for source in report.sources}
        self._last_dated = ("", "")  # the source and the date of the excerpt above

    def blocks(self, claim_ids: Sequence[str], lead: str = "") -> Iterator[Paragraph | Excerpt]:
        """Yield those of the claims that are not printed yet. `lead` goes before the first."""
        claims = [self.claims[name] for name in claim_ids if name not in self.printed]
        for place, group in groupby(claims, _excerpt_place):
            if isinstance(place, int):
                yield self.paragraph([claim.id for claim in group], lead)
            else:
                if lead:
                    yield Paragraph(lead=lead)
                yield self._excerpt(list(group))
            lead = ""

    def paragraph(self, claim_ids: Sequence[str], lead: str = "") -> Paragraph:
        claims = [self.claims[name] for name in claim_ids]
        statements, context = [], ""
        for claim, following in zip_longest(claims, claims[1:]):
            statements.append(self._statement(claim, following, context))
            context = claim.context
        return Paragraph(statements=statements, lead=lead, marker=claims[0].marker)

    def grid(self, table: Table) -> Grid:
        rows = []
        for row in table.rows:
            cells = [Paragraph(_NO_CLAIM[cell]) if cell in _NO_CLAIM else self.paragraph([cell]) for cell in row.cells]
            rows.append([Paragraph(row.subject), *cells])
        return Grid([table.corner, *table.columns], rows)

    def dispute(self, conflict: Conflict) -> Dispute:
        heading = "Sources disagree" if conflict.is_firm else "The evidence is mixed"
        claims = [self.claims[name] for name in conflict.claims]
        above = [label_of(self._source(claim), claim.citations[0]) for claim in claims if claim.id in self.printed]
        fresh = [claim for claim in claims if claim.id not in self.printed]
        sides = [self._excerpt([claim]) if claim.excerpt else self._statement(claim) for claim in fresh]
        remark = conflict.note
        if above:
            remark += f" Quoted above: {listed(list(dict.fromkeys(above)))}."
        return Dispute(heading, remark.strip(), sides)

    def _excerpt(self, claims: list[Claim]) -> Excerpt:
        self.printed.update(claim.id for claim in claims)
        source = self._source(claims[0])
        date = str(claims[0].date or source.date or source.year or "")
        is_repeat = (source.id, date) == self._last_dated
        self._last_dated = source.id, date
        return Excerpt(source, claims, "" if is_repeat else date, self._labels(claims[0]))

    def _statement(self, claim: Claim, following: Claim | None = None, context_before: str = "") -> Statement:
        self.printed.add(claim.id)
        lead_in = "" if claim.context == context_before else claim.context
        labels = self._labels(claim)
        is_plain = labels == [claim.source_class] and claim.source_class != "INFERRED"
        if is_plain and following and self._labels(following) == labels:
            labels = []
        return Statement(claim, lead_in, self._footnote_numbers(claim), labels)

    def _labels(self, claim: Claim) -> list[str]:
        translated = ["TRANSLATED"] if claim.original else []
        if claim.source_class == "INFERRED":
            return [*translated, claim.label]
        labels: list[str] = [claim.source_class]
        if claim.check != "supported":
            labels.append(claim.check.upper())
        if all(self._sources[quote.source].extent == "snippet" for quote in claim.citations):
            labels.append("SNIPPET")
        if claim.is_judged:
            labels.append("JUDGED")
        if any(quote.is_ocr for quote in claim.citations):
            labels.append("OCR")
        return [*labels, *translated]

    def _source(self, claim: Claim) -> Source:
        return self._sources[claim.citations[0].source]

    def _footnote_numbers(self, claim: Claim) -> list[int]:
        """Return the footnotes of a claim's quotes, or else of the claims that it rests on. Add those that are new."""
        cited_claims = [claim] if claim.citations else [self.claims[name] for name in claim.basis]
        basis = claim.reasoning if claim.kind == "recommendation" else ""
        numbers = []
        for cited in cited_claims:
            for quote in cited.citations:
                new = Footnote(len(self.footnotes) + 1, quote, self._sources[quote.source], cited.confidence, basis)
                numbers.append(self.footnotes.setdefault((quote, basis), new).number)
                basis = ""  # only the first footnote gives it
        return list(dict.fromkeys(numbers))


def _excerpt_place(claim: Claim) -> tuple[object, ...] | int:
    """Return what the claims of one block share: an excerpt's place in its source, or else a paragraph's number."""
    quote = claim.citations[0] if claim.excerpt else None
    return (quote.source, quote.heading, quote.page, claim.date) if quote else claim.paragraph
