"""The gate: no claim reaches a report unless its source supports it, or it is marked as the writer's own."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from drp._documents.passages import excerpt_of, text_of
from drp._models.runtime import map_model_calls
from drp._records import Block, Claim, Correction, Document, Draft, Judgement, Quote, Source, TextRun
from drp._records.source import overlaps
from drp._text.language import is_english
from drp._text.words import flat
from drp._verify.checking import Checker, CitedText
from drp._verify.checking.checker import VERBATIM_REASON
from drp._verify.checking.rules import misquotations
from drp._verify.inferences import check_inference, has_new_address
from drp._verify.injection import is_injection
from drp._verify.judging import Judge, apply_rulings
from drp._verify.pronouns import without_pronoun
from drp._verify.translations import figures_in
from drp._verify.vocabulary import Vocabulary, cached_vocabulary

_VERBATIM = Judgement(check="supported", probability=1.0, reason=VERBATIM_REASON)
_FAULTS = {
    "contradicted": "its source says otherwise",
    "partial": "its source bears out only part of it",
    "unsupported": "its source does not say it",
}
_Checked = tuple[Claim, Judgement]  # the claim as the gate has corrected it, and the verdict on that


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
    """Checks a draft's claims against the stored sources. `asked` is the question and plan, for inferences to use."""

    def __init__(
        self, checker: Checker, sources: Mapping[str, Source], read: Callable[[Source], Document], asked: str
    ) -> None:
        self.checker, self._sources, self._read, self._asked = checker, sources, read, asked
        self._cache: dict[str, _Checked] = {}  # a draft is checked again after each repair

    def admit(self, draft: Draft, judge: Judge | None = None) -> Draft:
        """Return the draft without what fails. A failed claim's passage is quoted, if nothing else cites it."""
        draft = self.check(draft, judge)
        claims = list(draft.claims)
        for number, before in enumerate(draft.claims[:-1], 1):
            if is_refused(before):
                claims[number] = without_pronoun(claims[number])
        draft = draft.replace(claims=claims)
        for claim in filter(is_refused, claims):
            draft = self._drop_or_quote(draft, claim)
        return draft.replace(claims=[_with_basis(claim, draft) for claim in draft.claims]).without({})

    def check(self, draft: Draft, judge: Judge | None = None) -> Draft:
        """Return the draft with each claim's verdict. The verdict that a claim came with does not count."""
        new = {_cache_key(claim): claim for claim in draft.claims if _cache_key(claim) not in self._cache}
        results = list(map_model_calls(lambda claim: self._check(claim, judge is not None), new.values()))
        if judge:
            ruled = apply_rulings([(_text_for_judge(claim), judgement) for claim, judgement in results], judge)
            results = [(claim, judgement) for (claim, _), judgement in zip(results, ruled, strict=True)]
        self._cache |= zip(new, results, strict=True)
        self._cache |= {_cache_key(claim): (claim, judgement) for claim, judgement in results}
        return draft.replace(claims=[_with_verdict(claim, *self._cache[_cache_key(claim)]) for claim in draft.claims])

    def _check(self, claim: Claim, has_judge: bool) -> _Checked:
        """Decide on one claim. The checks run in this order and stop at the first verdict."""
        claim = self._with_stored_citations(claim)
        is_inferred = claim.source_class == "INFERRED"
        if is_inferred and claim.kind == "gap":  # drp has worded it, and made its searches
            return claim, Judgement(check="unsupported" if is_refused(claim) else "unchecked", reason=claim.reason)
        if not claim.citations:
            return claim, Judgement(check="unsupported", reason="It cites nothing that this run read.")
        if is_inferred:
            premises = self._cited_text(claim.citations)
            return check_inference(claim, premises, self._asked, self._vocabulary, self.checker, has_judge)
        if claim.excerpt and self._is_stored_excerpt(claim):
            return claim, _VERBATIM

        # It is a rewording, or an excerpt that was altered.
        claim, judgement = self._check_rewording(claim.replace(excerpt=[]), claim.citations)
        if len({quote.source for quote in claim.citations}) == 1:
            return claim, judgement

        # Of several sources, only those stay that support it alone. If none does, it needs them all.
        alone = [self._check_rewording(claim, [quote]) for quote in reversed(claim.citations)]
        passed = [result for result in alone if result[1].check == "supported"]
        if not passed:
            return claim, judgement
        claim, judgement = passed[0]
        return claim.replace(citations=[supported.citations[0] for supported, _ in passed]), judgement

    def _check_rewording(self, claim: Claim, quotes: list[Quote]) -> _Checked:
        """Check a claim against these quotes, which become its citations."""
        # Hearsay goes first and gives the class: what needs an AI's word to stand is an AI's word.
        quotes = sorted(quotes, key=lambda quote: not self._sources[quote.source].is_hearsay)
        claim = claim.replace(citations=quotes, source_class=self._sources[quotes[0].source].source_class)
        cited_text = self._cited_text(quotes)
        # A cell's labels and an antecedent come first, and the checker cannot tell that a first word is a name.
        if claim.column or claim.checked_as:
            opening = f"{claim.subject} {claim.column} {claim.checked_as.partition(' ')[0]}"
            if lacking := self._vocabulary.names_lacking(opening, cited_text.text):
                return claim, Judgement(check="unsupported", reason=f"The source does not name {lacking[0]}.")
        judgement = self.checker.check(claim.in_full.replace("`", ""), cited_text)
        if fault := _fault_in_any_language(claim.in_full, cited_text, judgement):
            return claim, Judgement(check="unsupported", reason=fault)
        return claim, judgement

    def _drop_or_quote(self, draft: Draft, claim: Claim) -> Draft:
        """Take a refused claim out. The log gives only the kind of fault, since details would repeat the falsehood."""
        if claim.source_class == "INFERRED":
            return draft.without({claim.id: Correction.of(claim, "dropped", "it did not follow from what it cites")})
        if not claim.citations:
            return draft.without({claim.id: Correction.of(claim, "dropped", "it cites nothing that this run read")})
        quote, reason = claim.citations[0], _FAULTS[claim.check]
        if claim.subject or any(_cites(other, quote) for other in draft.findings if not is_refused(other)):
            return draft.without({claim.id: Correction.of(claim, "dropped", reason)})
        source = self._sources[quote.source]
        excerpt = excerpt_claim(claim, source, self._read(source), quote)
        quoted = draft.replacing({claim.id: [_with_verdict(excerpt, excerpt, _VERBATIM)]})
        return quoted.replace(corrections=[*draft.corrections, Correction.of(claim, "replaced by its quote", reason)])

    def _with_stored_citations(self, claim: Claim) -> Claim:
        """Return the claim with its citations as stored, and with no lead-in but one that its source has."""
        quotes = [quote for quote in map(self._stored_quote, claim.citations) if quote]
        if not quotes:
            return claim.replace(citations=[])
        earlier = self._read(self._sources[quotes[0].source]).between(0, quotes[0].start)
        has_lead_in = any(claim.context == sentence.text for sentence in earlier)
        return claim.replace(citations=quotes, context=claim.context if has_lead_in else "")

    def _stored_quote(self, cited: Quote) -> Quote | None:
        """Return the quote from the stored source, widened to whole sentences: half of one can say its opposite."""
        if not (source := self._sources.get(cited.source)):
            return None
        document = self._read(source)
        touched = [n for n, s in enumerate(document.sentences) if s.start < cited.end and cited.start < s.end]
        is_real = bool(touched) and document.text[cited.start : cited.end] == cited.quote
        if not is_real or any(is_injection(document, number) for number in touched):
            return None
        return document.quote(source.id, [document.sentences[number] for number in touched])

    def _is_stored_excerpt(self, claim: Claim) -> bool:
        """Return whether an excerpt is, block for block, what the stored source has where it cites it."""
        quote, *others = claim.citations
        source = self._sources[quote.source]
        document = self._read(source)
        stored = excerpt_of(document, document.between(quote.start, quote.end))
        is_same = list(map(_without_key_marks, claim.excerpt)) == stored and claim.text == text_of(stored)
        return is_same and not (others or claim.subject) and claim.source_class == source.source_class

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
        texts = [self._read(source).text for source in self._sources.values()]
        return cached_vocabulary("\n".join([self._asked, *texts]))


def _cache_key(claim: Claim) -> str:
    names = {"text", "checked_as", "subject", "column", "kind", "reasoning", "citations", "excerpt", "context"}
    return claim.model_dump_json(include={*names, "source_class"})


def _text_for_judge(claim: Claim) -> str:
    if claim.source_class == "INFERRED":
        return f"{claim.in_full} (Conclusion, from: {claim.reasoning})"
    return claim.in_full


def _with_verdict(claim: Claim, corrected: Claim, judgement: Judgement) -> Claim:
    """Return the claim with its verdict, and with the fields that the gate may have corrected."""
    verdict = {name: getattr(judgement, name) for name in ("check", "probability", "reason", "is_judged")}
    fields = ("citations", "source_class", "excerpt", "context", "reasoning")
    return claim.replace(**verdict, **{name: getattr(corrected, name) for name in fields})


def _with_basis(claim: Claim, draft: Draft) -> Claim:
    """Return an inference with its basis: the first finding to cite each of its passages."""
    if claim.source_class != "INFERRED":
        return claim
    basis = []
    for quote in claim.citations:
        basis += [finding.id for finding in draft.findings if quote in finding.citations][:1]
    return claim.replace(basis=list(dict.fromkeys(basis)))


def _cites(claim: Claim, quote: Quote) -> bool:
    """Return whether the claim cites any part of the quote."""
    return any(overlaps(cited, quote) for cited in claim.citations)


def _without_key_marks(block: Block) -> Block:
    def plain(runs: list[TextRun]) -> list[TextRun]:
        return [run.replace(is_key=False) for run in runs]

    return block.replace(runs=plain(block.runs), cells=list(map(plain, block.cells)))


def _fault_in_any_language(text: str, cited_text: CitedText, judgement: Judgement) -> str:
    """Return a fault that needs no model to see. Such a claim must not pass as merely unchecked."""
    if has_new_address(text, cited_text.text):
        return "The source does not give this address."
    if any(flat(code) not in flat(cited_text.text) for code in re.findall("`([^`]+)`", text)):
        return "The source does not have this code, letter for letter."
    if judgement.check != "unchecked":
        return ""
    if is_english(text) != is_english(" ".join(line.text for line in cited_text.lines)):
        return "It is not in the language of its quote."
    if figures_in(text) - figures_in(cited_text.text) or any(misquotations(text, cited_text.text)):
        return "It has a figure or a quotation that the source lacks."
    return ""
