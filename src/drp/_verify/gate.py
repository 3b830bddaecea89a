"""The gate: no statement reaches a report unless its source bears it out, or it is marked."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from drp._documents.passages import excerpt_of, text_of
from drp._models.runtime import side_by_side
from drp._records import Block, Claim, Correction, Document, Draft, Judgement, Quote, Source, TextRun
from drp._text.language import is_english
from drp._text.words import flat
from drp._verify.checking import Checker, CitedText
from drp._verify.checking.rules import misquotations
from drp._verify.inferences import check_inference, has_new_address
from drp._verify.injection import is_planted
from drp._verify.judging import Judge, apply_rulings
from drp._verify.pronouns import without_pronoun
from drp._verify.translations import figures_in
from drp._verify.vocabulary import Vocabulary, cached_vocabulary

_VERBATIM = Judgement(check="supported", probability=1.0, reason="The source says this word for word.")
_UNCITED = Judgement(check="unsupported", reason="It cites nothing that this run read.")
_FAULTS = {
    "contradicted": "its source says otherwise",
    "partial": "its source bears out only part of it",
    "unsupported": "its source does not say it",
}
_Trial = tuple[Claim, Judgement]


def is_refused(claim: Claim) -> bool:
    return claim.check in _FAULTS


def excerpt_claim(claim: Claim, source: Source, document: Document, quote: Quote) -> Claim:
    """Return the quote as an excerpt, in the claim's place."""
    blocks = excerpt_of(document, document.between(quote.start, quote.end))
    return Claim(
        text=text_of(blocks),
        excerpt=blocks,
        source_class=source.source_class,
        citations=[quote],
        **claim.model_dump(include={"id", "sub_query", "relevance", "paragraph"}),
    )


class Gate:
    def __init__(
        self, checker: Checker, sources: Mapping[str, Source], read: Callable[[Source], Document], asked: str
    ) -> None:
        """`asked` is the question and the plan, whose words an inference may use too."""
        self.checker, self._sources, self._read, self._asked = checker, sources, read, asked
        self._known: dict[str, _Trial] = {}  # a draft is checked again after each repair

    def checked(self, draft: Draft, judge: Judge | None = None) -> Draft:
        """Return the draft with each claim's verdict. The verdict that a claim came with does not count."""
        fresh = {_key(claim): claim for claim in draft.claims if _key(claim) not in self._known}
        trials = list(side_by_side(lambda claim: self._try(claim, judge is not None), fresh.values()))
        if judge:
            rulings = apply_rulings([(_as_case(claim), judgement) for claim, judgement in trials], judge)
            trials = [(claim, ruling) for (claim, _), ruling in zip(trials, rulings, strict=True)]
        self._known |= zip(fresh, trials, strict=True)
        self._known |= {_key(claim): (claim, judgement) for claim, judgement in trials}
        return draft.replace(claims=[_with_verdict(claim, self._known[_key(claim)]) for claim in draft.claims])

    def admit(self, draft: Draft, judge: Judge | None = None) -> Draft:
        """Return the draft without what fails. A failed statement's passage is quoted, if nothing else cites it."""
        draft = self.checked(draft, judge)
        claims = [
            without_pronoun(claim) if before and is_refused(before) else claim
            for before, claim in zip([None, *draft.claims], draft.claims, strict=False)
        ]
        draft = draft.replace(claims=claims)
        for claim in filter(is_refused, claims):
            draft = self._without(draft, claim)
        return draft.replace(claims=[_with_basis(claim, draft) for claim in draft.claims]).without({})

    def _without(self, draft: Draft, claim: Claim) -> Draft:
        """The log gives the kind of fault and no more, since the details would repeat the falsehood."""
        if claim.source_class == "INFERRED":
            return draft.without({claim.id: Correction.of(claim, "dropped", "it did not follow from what it cites")})
        if not claim.citations:
            return draft.without({claim.id: Correction.of(claim, "dropped", "it cites nothing that this run read")})
        quote, reason = claim.citations[0], _FAULTS[claim.check]
        cited = [each for other in draft.findings if not is_refused(other) for each in other.citations]
        if claim.subject or any(_overlap(quote, other) for other in cited):
            return draft.without({claim.id: Correction.of(claim, "dropped", reason)})
        source = self._sources[quote.source]
        excerpt = excerpt_claim(claim, source, self._read(source), quote)
        quoted = draft.replacing({claim.id: [_with_verdict(excerpt, (excerpt, _VERBATIM))]})
        return quoted.replace(corrections=[*draft.corrections, Correction.of(claim, "replaced by its quote", reason)])

    def _try(self, claim: Claim, has_judge: bool) -> _Trial:
        claim = self._as_cited(claim)
        if claim.source_class == "INFERRED":
            return self._try_inference(claim, has_judge)
        if not claim.citations:
            return claim, _UNCITED
        if claim.excerpt and self._is_as_stored(claim):
            return claim, _VERBATIM
        claim = claim.replace(excerpt=[])
        together = self._try_on(claim, claim.citations)
        if len({quote.source for quote in claim.citations}) == 1:
            return together
        # A source is cited only if it bears the claim out, alone or because the claim needs them all.
        alone = [self._try_on(claim, [quote]) for quote in together[0].citations[::-1]]
        passed = [trial for trial in alone if trial[1].check == "supported"]
        if not passed:
            return together
        return passed[0][0].replace(citations=[each.citations[0] for each, _ in passed]), passed[0][1]

    def _try_inference(self, claim: Claim, has_judge: bool) -> _Trial:
        if claim.kind == "gap":  # drp has worded it, and made its searches
            return claim, Judgement(check="unsupported" if is_refused(claim) else "unchecked", reason=claim.reason)
        if not claim.citations:
            return claim, _UNCITED
        return check_inference(
            claim, self._cited_text(claim.citations), self._asked, self._vocabulary, self.checker, has_judge
        )

    def _as_cited(self, claim: Claim) -> Claim:
        """Return the claim with its citations as stored, and with no lead-in but one that its source has."""
        if not (quotes := [quote for quote in map(self._as_stored, claim.citations) if quote]):
            return claim.replace(citations=[])
        earlier = self._read(self._sources[quotes[0].source]).between(0, quotes[0].start)
        is_own_label = any(claim.context == sentence.text for sentence in earlier)
        return claim.replace(citations=quotes, context=claim.context if is_own_label else "")

    def _as_stored(self, cited: Quote) -> Quote | None:
        """The citation as the stored source has it, widened to whole sentences: half of one can say its opposite."""
        if not (source := self._sources.get(cited.source)):
            return None
        document = self._read(source)
        touched = [n for n, s in enumerate(document.sentences) if s.start < cited.end and cited.start < s.end]
        is_real = bool(touched) and document.text[cited.start : cited.end] == cited.quote
        if not is_real or any(is_planted(document, number) for number in touched):
            return None
        return document.quote(source.id, [document.sentences[number] for number in touched])

    def _is_as_stored(self, claim: Claim) -> bool:
        """Return whether an excerpt is, block for block, what the stored source has where it cites it."""
        quote, *others = claim.citations
        source = self._sources[quote.source]
        document = self._read(source)
        stored = excerpt_of(document, document.between(quote.start, quote.end))
        is_same = [_unmarked(block) for block in claim.excerpt] == stored and claim.text == text_of(stored)
        return is_same and not (others or claim.subject) and claim.source_class == source.source_class

    def _try_on(self, claim: Claim, quotes: list[Quote]) -> _Trial:
        # What needs an AI's word to stand is an AI's word.
        quotes = sorted(quotes, key=lambda quote: not self._sources[quote.source].is_hearsay)
        claim = claim.replace(citations=quotes, source_class=self._sources[quotes[0].source].source_class)
        cited_text = self._cited_text(quotes)
        # The checker cannot tell that a first word is a name, and labels and antecedents come first.
        is_framed = claim.column or claim.checked_as
        frame = f"{claim.subject} {claim.column} {claim.checked_as.partition(' ')[0]}"
        if is_framed and (lacking := self._vocabulary.names_lacking(frame, cited_text.text)):
            return claim, Judgement(check="unsupported", reason=f"The source does not name {lacking[0]}.")
        judgement = self.checker.check(claim.in_full.replace("`", ""), cited_text)
        if fault := _fault_in_any_language(claim.in_full, cited_text, judgement):
            return claim, Judgement(check="unsupported", reason=fault)
        return claim, judgement

    def _cited_text(self, quotes: list[Quote]) -> CitedText:
        excerpts = []
        for quote in quotes:
            source = self._sources[quote.source]
            document = self._read(source)
            sentences = document.between(quote.start, quote.end)
            excerpts.append((source.id, document.replace(sentences=sentences), source.known_as))
        return CitedText(excerpts)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return cached_vocabulary(
            "\n".join([self._asked, *(self._read(source).text for source in self._sources.values())])
        )


def _key(claim: Claim) -> str:
    names = {"text", "checked_as", "subject", "column", "kind", "reasoning", "citations", "excerpt", "context"}
    return claim.model_dump_json(include={*names, "source_class"})


def _as_case(claim: Claim) -> str:
    return (
        claim.in_full if claim.source_class != "INFERRED" else f"{claim.in_full} (Conclusion, from: {claim.reasoning})"
    )


def _with_verdict(claim: Claim, trial: _Trial) -> Claim:
    tried, judgement = trial
    verdict = judgement.model_dump(include={"check", "probability", "reason"}) | {"is_judged": judgement.is_judged}
    found = {name: getattr(tried, name) for name in ("citations", "source_class", "excerpt", "context", "reasoning")}
    return claim.replace(**found, **verdict)


def _with_basis(claim: Claim, draft: Draft) -> Claim:
    """Return an inference with the statements that cite the passages that it does."""
    if claim.source_class != "INFERRED":
        return claim
    found = (next((c.id for c in draft.findings if quote in c.citations), "") for quote in claim.citations)
    return claim.replace(basis=list(dict.fromkeys(filter(None, found))))


def _overlap(a: Quote, b: Quote) -> bool:
    return a.source == b.source and a.start < b.end and b.start < a.end


def _unmarked(block: Block) -> Block:
    def plain(runs: list[TextRun]) -> list[TextRun]:
        return [run.replace(is_key=False) for run in runs]

    return block.replace(runs=plain(block.runs), cells=list(map(plain, block.cells)))


def _fault_in_any_language(text: str, cited_text: CitedText, judgement: Judgement) -> str:
    """What needs no model to see. It keeps a claim that the checker cannot read from passing as merely unchecked."""
    if has_new_address(text, cited_text.text):
        return "The source does not give this address."
    if any(flat(code) not in flat(cited_text.text) for code in re.findall("`([^`]+)`", text)):
        return "The source does not have this code, letter for letter."
    if judgement.check != "unchecked":
        return ""
    if is_english(text) != is_english(" ".join(line.text for line in cited_text.lines)):
        return "It is not in the language of its quote."
    is_foreign = figures_in(text) - figures_in(cited_text.text) or any(misquotations(text, cited_text.text))
    return "It has a figure or a quotation that the source lacks." if is_foreign else ""
