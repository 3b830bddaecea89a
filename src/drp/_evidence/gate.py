"""The gate: no statement reaches a report unless its source bears it out, or it is marked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from drp._documents.passages import excerpt_of, text_of
from drp._evidence.checking import Checker, Grounds
from drp._evidence.checking.rules import misquotations
from drp._evidence.inferences import goes_against, has_new_address, unfounded
from drp._evidence.judging import Case, Judge, judged
from drp._evidence.planted import is_planted
from drp._evidence.statements import as_prose
from drp._evidence.translations import figures_in
from drp._inference.runtime import side_by_side
from drp._records import Block, Claim, Correction, Document, Draft, Judgement, Quote, Source, TextRun
from drp._text.language import is_english
from drp._text.words import term_set

_VERBATIM = Judgement(check="supported", probability=1.0, reason="The source says this word for word.")
_FAULTS = {
    "contradicted": "its source says otherwise",
    "partial": "its source bears out only part of it",
    "unsupported": "its source does not say it",
}


class Helper(Judge, Protocol):
    def rewrite(self, cases: Sequence[Case]) -> dict[int, str]:
        """Return new wordings, each by its case's place in the list."""


@dataclass(frozen=True)
class _Trial:
    claim: Claim
    judgement: Judgement
    is_rewritten: bool = False

    @property
    def has_passed(self) -> bool:
        return self.judgement.check in ("supported", "unchecked")

    @property
    def case(self) -> Case:
        return Case(self.claim.in_full, [quote.text for quote in self.claim.citations], self.judgement.reason)


class Gate:
    def __init__(
        self, checker: Checker, sources: Mapping[str, Source], read: Callable[[Source], Document], asked: str
    ) -> None:
        """`asked` is the question and the plan, whose words an inference may use too."""
        self._checker, self._sources, self._read, self._asked = checker, sources, read, asked

    def admit(self, draft: Draft, helper: Helper | None = None) -> Draft:
        """Every claim is checked. One that fails gets one rewrite, and is then replaced by its quote, or dropped."""
        # No writer's word counts.
        draft = draft.but(claims=[claim.but(check="unchecked", is_judged=False) for claim in draft.claims])
        claims = list(map(self._as_cited, draft.findings))
        for claim in claims:
            draft = draft if claim.citations else _drop(draft, claim, "it cites nothing that this run read")
        trials = list(side_by_side(self._try, [claim for claim in claims if claim.citations]))
        if helper:
            trials = self._rewritten(_second_opinion(trials, helper), helper)
        for trial in sorted(trials, key=lambda trial: (not trial.has_passed, trial.claim.id in draft.summary)):
            draft = _passed(draft, trial) if trial.has_passed else self._fall_back(draft, trial)
        for claim in [claim for claim in draft.claims if claim.source_class == "INFERRED"]:
            fault = self._fault_in_inference(claim, draft)
            draft = _drop(draft, claim, fault) if fault else _put(draft, claim.but(check="unchecked", citations=[]))
        return draft.without({})

    def _as_cited(self, claim: Claim) -> Claim:
        """Return the claim with its citations as stored, and with no lead-in but one that its source has."""
        if not (quotes := [quote for quote in map(self._as_stored, claim.citations) if quote]):
            return claim.but(citations=[])
        earlier = self._read(self._sources[quotes[0].source]).between(0, quotes[0].start)
        is_own_label = any(claim.context == sentence.text for sentence in earlier)
        return claim.but(citations=quotes, context=claim.context if is_own_label else "")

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

    def _try(self, claim: Claim) -> _Trial:
        """Each citation has to bear the claim out alone, unless only all of them together do."""
        if claim.excerpt and self._is_as_stored(claim):
            return _Trial(claim, _VERBATIM)
        claim = claim.but(excerpt=[])
        alone = [self._try_on(claim, [quote]) for quote in claim.citations]
        if passed := [trial for trial in alone if trial.judgement.check == "supported"]:
            passed.sort(key=lambda trial: self._sources[trial.claim.citations[0].source].is_hearsay)
            return replace(passed[0], claim=passed[0].claim.but(citations=[t.claim.citations[0] for t in passed]))
        return self._try_on(claim, claim.citations) if len(alone) > 1 else alone[0]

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
        claim = claim.but(citations=quotes, source_class=self._sources[quotes[0].source].source_class)
        grounds, text = self._grounds(quotes), claim.in_full
        judgement = self._checker.check(text, grounds)
        if fault := _fault_in_any_language(text, grounds, judgement):
            return _Trial(claim, Judgement(check="unsupported", reason=fault))
        return _Trial(claim, judgement)

    def _rewritten(self, trials: list[_Trial], helper: Helper) -> list[_Trial]:
        failed = [trial for trial in trials if not trial.has_passed]
        texts = helper.rewrite([trial.case for trial in failed]) if failed else {}
        said = {trial.claim.text for trial in trials}
        fresh = [
            t.claim.but(text=texts[n].removeprefix(f"{t.claim.subject}: "))
            for n, t in enumerate(failed)
            if n in texts and texts[n] not in said
        ]
        retried = _second_opinion(list(side_by_side(self._try, fresh)), helper)
        retried = [trial for trial in retried if trial.judgement.check == "supported"]
        mended = {trial.claim.id: replace(trial, is_rewritten=True) for trial in retried}
        return [mended.get(trial.claim.id, trial) for trial in trials]

    def _fall_back(self, draft: Draft, trial: _Trial) -> Draft:
        """The log gives the kind of fault and no more, since the details would repeat the falsehood."""
        claim, reason = trial.claim, _FAULTS[trial.judgement.check]
        quote = max(claim.citations, key=lambda quote: len(term_set(quote.text) & term_set(claim.text)))
        source = self._sources[quote.source]
        text = as_prose([sentence.text for sentence in self._read(source).between(quote.start, quote.end)])
        if trial.judgement.check != "partial":  # it was not merely doubted
            for inference in [other for other in draft.claims if claim.id in other.basis]:
                draft = _drop(draft, inference, "it rested on a statement that failed the check")
        if not term_set(claim.subject) <= term_set(f"{source.known_as} {quote.heading} {text}"):
            return _drop(draft, claim, reason)
        for twin in [c for c in draft.findings if c.check != "unchecked" and (c.text == text or quote in c.citations)]:
            if claim.id not in draft.summary:
                return _drop(_rest_on(draft, claim, twin), claim, f"{reason}, and its quote is cited already")
            if not twin.subject:
                return _drop(_rest_on(draft, claim, twin), claim, f"{reason}, so a finding stands in for it")
        verbatim = self._try_on(claim.but(text=text, subject=""), [quote])
        return _put(draft, _judged(verbatim), Correction.of(claim, "replaced by its quote", reason))

    def _grounds(self, quotes: list[Quote]) -> Grounds:
        excerpts = []
        for quote in quotes:
            source = self._sources[quote.source]
            document = self._read(source)
            sentences = document.between(quote.start, quote.end)
            excerpts.append((source.id, document.but(sentences=sentences), source.known_as))
        return Grounds(excerpts)

    @cached_property
    def _all_read(self) -> str:
        return "\n".join(self._read(source).text for source in self._sources.values())

    def _fault_in_inference(self, claim: Claim, draft: Draft) -> str:
        premises = [premise for premise in draft.findings if premise.id in claim.basis]
        if not premises or len(premises) < len(set(claim.basis)) or not claim.reasoning:
            return "it is an inference that does not give its basis and reasoning"
        quotes = [quote for premise in premises for quote in premise.citations]
        said = [f"{premise.context} {premise.in_full}".strip() for premise in premises]
        given = [*said, *(f"{self._sources[q.source].title}\n{q.heading}\n{q.text}" for q in quotes), self._asked]
        if fault := unfounded(f"{claim.text} {claim.reasoning}", "\n".join(given), self._all_read):
            return fault
        is_against = goes_against(claim.text, said, self._checker.models)
        return "it is an inference that goes against its premises" if is_against else ""


def _unmarked(block: Block) -> Block:
    def plain(runs: list[TextRun]) -> list[TextRun]:
        return [run.but(is_key=False) for run in runs]

    return block.but(runs=plain(block.runs), cells=list(map(plain, block.cells)))


def _fault_in_any_language(text: str, grounds: Grounds, judgement: Judgement) -> str:
    """What needs no model to see. It keeps a claim that the checker cannot read from passing as merely unchecked."""
    if has_new_address(text, grounds.text):
        return "The source does not give this address."
    if judgement.check != "unchecked":
        return ""
    if is_english(text) != is_english(" ".join(line.text for line in grounds.lines)):
        return "It is not in the language of its quote."
    is_foreign = figures_in(text) - figures_in(grounds.text) or any(misquotations(text, grounds.text))
    return "It has a figure or a quotation that the source lacks." if is_foreign else ""


def _second_opinion(trials: list[_Trial], judge: Judge) -> list[_Trial]:
    judgements = judged([(trial.claim.in_full, trial.judgement) for trial in trials], judge)
    return [replace(trial, judgement=judgement) for trial, judgement in zip(trials, judgements, strict=True)]


def _judged(trial: _Trial) -> Claim:
    return trial.claim.but(**trial.judgement.model_dump(include={"check", "probability", "reason", "is_judged"}))


def _passed(draft: Draft, trial: _Trial) -> Draft:
    logged = [Correction.of(trial.claim, "rewritten", "the first wording failed the check")] * trial.is_rewritten
    return _put(draft, _judged(trial), *logged)


def _rest_on(draft: Draft, old: Claim, new: Claim) -> Draft:
    """The draft with `new` in the place of `old`, in the summary and under inferences."""

    def swapped(names: list[str]) -> list[str]:
        return list(dict.fromkeys(new.id if name == old.id else name for name in names))

    return draft.but(summary=swapped(draft.summary), claims=[c.but(basis=swapped(c.basis)) for c in draft.claims])


def _put(draft: Draft, claim: Claim, *corrections: Correction) -> Draft:
    claims = [claim if other.id == claim.id else other for other in draft.claims]
    return draft.but(claims=claims, corrections=[*draft.corrections, *corrections])


def _drop(draft: Draft, claim: Claim, reason: str) -> Draft:
    return draft.without({claim.id: Correction.of(claim, "dropped", reason)})
