"""The gate: no statement reaches a report unless its source bears it out, or it is marked."""

from collections.abc import Callable, Mapping

from drp._evidence.checking import Checker, Grounds
from drp._evidence.checking.rules import firm_figures, unknown_names, unknown_opener
from drp._evidence.statements import as_prose
from drp._records import Claim, Correction, Document, Draft, Judgement, Quote, Source
from drp._text.quantities import agrees, quantities


class Gate:
    def __init__(
        self, checker: Checker, sources: Mapping[str, Source], read: Callable[[Source], Document], asked: str
    ) -> None:
        """`asked` is the question and the plan, whose words an inference may use too."""
        self._checker, self._sources, self._read, self._asked = checker, sources, read, asked

    def admit(self, draft: Draft) -> Draft:
        """Every claim is checked; one that fails is replaced by its quote, or dropped."""
        for claim in draft.findings:
            draft = self._admit_finding(draft, claim)
        for claim in [claim for claim in draft.claims if claim.source_class == "INFERRED"]:
            if any(c.id == claim.id for c in draft.claims):
                fault = self._fault_in_inference(claim, draft)
                draft = _drop(draft, claim, fault) if fault else _put(draft, claim.but(check="unchecked", citations=[]))
        return draft.without({})

    def _admit_finding(self, draft: Draft, claim: Claim) -> Draft:
        quotes = [quote for quote in map(self._as_stored, claim.citations) if quote]
        if not quotes:
            return _drop(draft, claim, "its quote is not in any source that this run read")
        source = self._sources[quotes[0].source]
        labels = [label.removesuffix("…") for label in claim.context.split(" › ")]
        is_own_label = all(any(label in name for name in [*source.names, quotes[0].heading]) for label in labels)
        claim = claim.but(source_class=source.source_class, context=claim.context if is_own_label else "")
        judgement, quotes = self._judge(claim, quotes)
        if judgement.check in ("supported", "unchecked"):
            return _put(draft, _judged(claim, judgement, quotes))
        return self._fall_back(draft, claim, quotes[0], judgement)

    def _judge(self, claim: Claim, quotes: list[Quote]) -> tuple[Judgement, list[Quote]]:
        """Each citation has to bear the claim out alone, unless only all of them together do."""
        alone = [self._checker.check(claim.text, self._grounds([quote])) for quote in quotes]
        if passed := [(j, quote) for j, quote in zip(alone, quotes, strict=True) if j.check == "supported"]:
            return passed[0][0], [quote for _, quote in passed]
        return (self._checker.check(claim.text, self._grounds(quotes)) if len(quotes) > 1 else alone[0]), quotes

    def _fall_back(self, draft: Draft, claim: Claim, quote: Quote, failure: Judgement) -> Draft:
        grounds = self._grounds([quote])
        text = as_prose([s.text for s in self._read(self._sources[quote.source]).between(quote.start, quote.end)])
        reason = f"it was {failure.check} ({failure.reason.rstrip('.')})"
        if any(other.text == text for other in draft.claims):
            return _drop(draft, claim, f"{reason}, and its quote is in the report already")
        replaced = _judged(claim.but(text=text), self._checker.check(text, grounds), [quote])
        resting = [c for c in draft.claims if claim.id in c.basis]
        draft = _put(draft, replaced, Correction.of(claim, "replaced by its quote", reason))
        for inference in resting:
            draft = _drop(draft, inference, "it rested on a statement that failed the check")
        return draft

    def _as_stored(self, cited: Quote) -> Quote | None:
        """The citation as the stored source has it, widened to whole sentences: half of one can say its opposite."""
        if not (source := self._sources.get(cited.source)):
            return None
        document = self._read(source)
        touched = [s for s in document.sentences if s.start < cited.end and cited.start < s.end]
        is_real = bool(touched) and document.text[cited.start : cited.end] == cited.quote
        return document.quote(source.id, touched) if is_real else None

    def _grounds(self, quotes: list[Quote]) -> Grounds:
        excerpts = []
        for quote in quotes:
            source = self._sources[quote.source]
            document = self._read(source)
            excerpts.append(
                (source.id, document.but(sentences=document.between(quote.start, quote.end)), source.known_as)
            )
        return Grounds(excerpts)

    def _fault_in_inference(self, claim: Claim, draft: Draft) -> str:
        premises = [premise for premise in draft.findings if premise.id in claim.basis]
        if not premises or len(premises) < len(set(claim.basis)) or not claim.reasoning:
            return "it is an inference that does not give its basis and reasoning"
        titles = [self._sources[quote.source].title for premise in premises for quote in premise.citations]
        given = "\n".join([*(f"{premise.context} {premise.text}" for premise in premises), *titles, self._asked])
        return unfounded(f"{claim.text} {claim.reasoning}", given)


def unfounded(inference: str, premises: str) -> str:
    """What an inference brings that its premises lack, if anything."""
    if any(not any(agrees(figure, given) for given in quantities(premises)) for figure in firm_figures(inference)):
        return "it is an inference with a number that its premises lack"
    has_new_name = any(unknown_names(inference, premises)) or unknown_opener(inference, premises)
    return "it is an inference with a name that its premises lack" if has_new_name else ""


def _judged(claim: Claim, judgement: Judgement, quotes: list[Quote]) -> Claim:
    return claim.but(
        check=judgement.check, probability=judgement.probability, reason=judgement.reason, citations=quotes
    )


def _put(draft: Draft, claim: Claim, *corrections: Correction) -> Draft:
    claims = [claim if other.id == claim.id else other for other in draft.claims]
    return draft.but(claims=claims, corrections=[*draft.corrections, *corrections])


def _drop(draft: Draft, claim: Claim, reason: str) -> Draft:
    return draft.without({claim.id: Correction.of(claim, "dropped", reason)})
