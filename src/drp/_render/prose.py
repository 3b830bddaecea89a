"""Claims as running text, with their footnotes."""

import re
from collections.abc import Sequence

from drp._records import Claim, Quote, Report, Table
from drp._render.links import escaped, link, original, remark


class Prose:
    """Numbers the footnotes in the order in which the report first needs them."""

    def __init__(self, report: Report) -> None:
        self.claims = {claim.id: claim for claim in report.draft.claims}
        self._sources = {source.id: source for source in report.sources}
        self._notes: dict[Quote, tuple[int, Claim]] = {}

    def paragraph(self, claim_ids: Sequence[str]) -> str:
        parts, context = [], ""
        for claim in map(self.claims.__getitem__, claim_ids):
            lead_in = f"*{escaped(claim.context)}:* " if claim.context and claim.context != context else ""
            context = claim.context
            # An inference has a line to itself, so that its basis cannot seem to run on into the next statement.
            gap = "\n" if claim.source_class == "INFERRED" else " "
            parts += [gap, lead_in + self.statement(claim), gap]
        return re.sub(r" *\n\s*", "\n", "".join(parts)).replace("  ", " ").strip()

    def table(self, table: Table) -> str:
        rows = [[escaped(row.subject), *(self.paragraph([c]) if c else "–" for c in row.cells)] for row in table.rows]
        lines = [["", *map(escaped, table.columns)], ["---"] * (len(table.columns) + 1), *rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    def statement(self, claim: Claim) -> str:
        translated = " [TRANSLATED]" * bool(claim.original)
        if claim.source_class == "INFERRED":
            basis = self._marks([(quote, self.claims[p]) for p in claim.basis for quote in self.claims[p].citations])
            return f"{escaped(claim.text)}{translated} [INFERRED] Basis: {escaped(claim.reasoning)}.{basis}"
        # The space matters: "[^1][VAULT]" would be read as a reference link.
        doubt = "" if claim.check == "supported" else f" [{claim.check.upper()}]"
        is_snippet = all(self._sources[quote.source].extent == "snippet" for quote in claim.citations)
        marks = self._marks([(quote, claim) for quote in claim.citations])
        return f"{escaped(claim.text)}{marks} [{claim.source_class}]{doubt}{' [SNIPPET]' * is_snippet}{translated}"

    def _marks(self, cited: Sequence[tuple[Quote, Claim]]) -> str:
        numbers = (self._notes.setdefault(quote, (len(self._notes) + 1, claim))[0] for quote, claim in cited)
        return "".join(f"[^{number}]" for number in dict.fromkeys(numbers))

    def footnotes(self) -> list[str]:
        return [self._footnote(number, quote, claim) for quote, (number, claim) in self._notes.items()]

    def _footnote(self, number: int, quote: Quote, claim: Claim) -> str:
        source = self._sources[quote.source]
        where = ", ".join(filter(None, [link(source, quote), original(source), remark(source)]))
        return f"[^{number}]: “{escaped(quote.text)}” — {where} ({claim.confidence} confidence)"
