"""Claims as running text, with their footnotes."""

from collections.abc import Sequence

from drp._records import Claim, Quote, Report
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
            parts.append(lead_in + self.statement(claim))
        return " ".join(parts)

    def statement(self, claim: Claim) -> str:
        if claim.source_class == "INFERRED":
            basis = "".join(self.marks(self.claims[premise]) for premise in claim.basis)
            return f"{escaped(claim.text)} [INFERRED] Basis: {escaped(claim.reasoning)}.{basis}"
        # The space matters: "[^1][VAULT]" would be read as a reference link.
        doubt = "" if claim.check == "supported" else f" [{claim.check.upper()}]"
        is_snippet = all(self._sources[quote.source].extent == "snippet" for quote in claim.citations)
        return f"{escaped(claim.text)}{self.marks(claim)} [{claim.source_class}]{doubt}{' [SNIPPET]' * is_snippet}"

    def marks(self, claim: Claim) -> str:
        numbers = (self._notes.setdefault(quote, (len(self._notes) + 1, claim))[0] for quote in claim.citations)
        return "".join(f"[^{number}]" for number in numbers)

    def footnotes(self) -> list[str]:
        return [self._footnote(number, quote, claim) for quote, (number, claim) in self._notes.items()]

    def _footnote(self, number: int, quote: Quote, claim: Claim) -> str:
        source = self._sources[quote.source]
        where = ", ".join(filter(None, [link(source, quote), original(source), remark(source)]))
        return f"[^{number}]: “{escaped(quote.text)}” — {where} ({claim.confidence} confidence)"
