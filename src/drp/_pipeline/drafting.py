"""Checks a draft that cites passages by id, and lets a language model write, repair and review one."""

from collections.abc import Sequence

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.exploring import shown
from drp._pipeline.gaps import with_gaps_searched
from drp._reasoners import RefusedSentence
from drp._records import Claim, Correction, Draft, Finding
from drp._text.words import overlap, term_set
from drp._verify.drafts import DraftReader, as_written, passage_id
from drp._verify.gate import is_refused

_REPAIR_ROUNDS = 2
_CANDIDATES = 2  # other passages that are offered for a refused sentence


class Drafting:
    def __init__(self, run: RunContext, evidence: Evidence) -> None:
        self._run, self._evidence = run, evidence
        first = next(iter(evidence.sub_queries))
        self._reader = DraftReader(evidence.verbs.passages, run.document, evidence.question.in_full, first)

    def check(self, markdown: str) -> Draft:
        """Return the draft with a verdict on each statement."""
        return self._checked(self._reader.read(markdown))

    def write(self, findings: Sequence[Finding]) -> Draft | None:
        """Return the model's draft, checked and repaired, or None if it wrote none."""
        run, evidence = self._run, self._evidence
        assert run.editor is not None
        passages = list({passage_id(finding): finding for finding in findings}.values())
        evidence.verbs.passages.update({passage_id(finding): finding for finding in passages})
        lacking = [
            f"{evidence.sub_queries[gap.sub_query].text} ({', '.join(gap.missing) or 'all of it'})"
            for gap in evidence.gap_map()
            if gap.missing or gap.coverage == "UNCOVERED"
        ]
        offered = [shown(run, finding) for finding in passages]
        if not (markdown := run.editor.write(evidence.question, offered, lacking, run.request.max_words)):
            return None
        draft = self.check(markdown)
        for _ in range(_REPAIR_ROUNDS):
            refused = list(filter(is_refused, draft.claims))
            wordings = (
                run.editor.repair([self._refusal(claim, draft, passages) for claim in refused]) if refused else {}
            )
            if not (edits := {refused[number].id: text for number, text in wordings.items()}):
                break
            logged = [_rewritten(claim, edits[claim.id]) for claim in refused if claim.id in edits]
            draft = self._checked(self._reader.edited(draft, edits)).replace(corrections=[*draft.corrections, *logged])
        return draft

    def revise(self, draft: Draft, edits: Sequence[tuple[str, str]]) -> Draft:
        """Return the draft with those of the review's edits that pass the check."""
        wanted = {}
        for sentence, replacement in edits:
            claims = [claim for claim in draft.claims if not claim.excerpt]
            claim = max(claims, key=lambda claim: overlap(term_set(claim.text), term_set(sentence)), default=None)
            if claim and overlap(term_set(claim.text), term_set(sentence)) >= 0.8:
                wanted[claim.id] = replacement
        # Tried together first, so that the judge rules on them in one call.
        self._checked(self._reader.edited(draft, wanted))
        for name, replacement in wanted.items():
            edited = self._checked(self._reader.edited(draft, {name: replacement}))
            if edited.findings and not any(map(is_refused, edited.claims)):
                logged = Correction(sub_query=None, action="edited", reason="the last review asked for it")
                draft = edited.replace(corrections=[*draft.corrections, logged])
        return draft

    def _checked(self, draft: Draft) -> Draft:
        draft = with_gaps_searched(self._run, self._evidence, draft)
        return self._evidence.gate.checked(draft, self._run.editor)

    def _refusal(self, claim: Claim, draft: Draft, passages: Sequence[Finding]) -> RefusedSentence:
        cited = [each for each in self._evidence.verbs.passages.values() if is_cited(each, claim)]
        wanted = term_set(claim.in_full)
        others = sorted((f for f in passages if f not in cited), key=lambda f: -len(wanted & term_set(f.quote.text)))
        paragraph = [other.text for other in draft.claims if other.paragraph == claim.paragraph and not other.subject]
        around = f"A table's cell, in the row {claim.subject} and the column {claim.column}."
        read_as = "" if claim.in_full == claim.text else f" It was checked as “{claim.in_full}”"
        return RefusedSentence(
            sentence=as_written(claim),
            paragraph=around if claim.subject else " ".join(paragraph),
            fault=claim.reason + read_as,
            cited=[shown(self._run, finding) for finding in cited],
            candidates=[shown(self._run, finding) for finding in others[:_CANDIDATES]],
        )


def is_cited(finding: Finding, claim: Claim) -> bool:
    own = finding.quote
    return any(quote.source == own.source and own.start <= quote.start < own.end for quote in claim.citations)


def _rewritten(claim: Claim, text: str) -> Correction:
    return Correction.of(claim, "rewritten" if text else "withdrawn", "the first wording failed the check")
