"""Gives each statement of a report its verdict."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Literal, get_args

from drp._decoding import well_formed
from drp._documents.limits import MARKS, within_limits
from drp._documents.plain import read_plain
from drp._errors import UnreadableError, UsageError
from drp._features.audit.any_report import read_any_report
from drp._features.audit.citations import Citation
from drp._features.audit.excerpts import GAP, ExcerptFinder, QuotedBlock, QuotedExcerpt
from drp._features.audit.notices import notices_for, summary_of
from drp._features.audit.own_report import is_own_report, read_own_report
from drp._features.audit.parsed_report import ParsedReport, ParsedStatement, Skipped
from drp._features.audit.resolver import SourceResolver
from drp._models.runtime import map_model_calls
from drp._records import Check, Judgement, Progress, Record
from drp._report.nesting import plain_text
from drp._text.words import composed, counted, shortened
from drp._verify.checking import Checker, CitedText
from drp._verify.checking.checker import VERBATIM_REASON
from drp._verify.inferences import find_addition


def read_report(markdown: str) -> ParsedReport:
    """Parse a report, whether drp wrote it or not. Raises UsageError if it is past a limit."""
    try:
        text = composed(well_formed(within_limits(markdown)))
        MARKS.check(sum(map(text.count, "\\`[<&*_")))
        parsed = read_own_report(text) if is_own_report(text) else read_any_report(text.replace("\xa0", " "))
    except UnreadableError as error:
        raise UsageError(f"The report cannot be read: {error}. Check it in parts.") from error
    parsed.statements.sort(key=lambda statement: statement.line)
    parsed.skipped.sort(key=lambda skipped: skipped.line)
    if own_words := sum(skipped.kind == "drp" for skipped in parsed.skipped):
        parsed.notices.append(
            f"The report has drp's form, so {counted(own_words, 'line')} of caveats, bibliography and record "
            "count as drp's own words. They are listed, and not checked."
        )
    return parsed


_WORST_FIRST = ("contradicted", "unsupported", "partial", "unchecked", "uncited", "inferred", "supported")


class AuditedStatement(Judgement):
    line: int
    text: str
    kind: Literal["cited", "uncited", "inferred"]
    citations: list[str]
    covered_by: str = ""  # where its citation stands, if that is not in the sentence itself

    @property
    def outcome(self) -> str:
        """Return the check, or "uncited" or "inferred" where that is why there was none."""
        return self.kind if self.kind != "cited" and self.check == "unchecked" else self.check


class Audit(Record):
    schema_version: int = 1
    statements: list[AuditedStatement]
    unreadable_sources: dict[str, str]  # with the reason for each
    counts: dict[str, int]
    supported_share: float  # of all statements but the inferences that keep to their premises
    summary: str = ""  # the total, in a line
    notices: list[str] = []  # what limited the audit, each with its fix
    skipped: list[Skipped] = []  # the rest of the report's text

    def worst_first(self) -> list[AuditedStatement]:
        return sorted(self.statements, key=lambda verdict: _WORST_FIRST.index(verdict.outcome))


def audit(markdown: str, resolver: SourceResolver, checker: Checker, progress: Progress) -> Audit:
    """Return the verdict on each statement of a report, with the totals."""
    parsed = read_report(markdown)
    statements = parsed.statements
    citations = [citation for statement in statements for citation in statement.citations]
    title = next((skipped.text for skipped in parsed.skipped if skipped.kind == "heading"), "")
    auditor = _Auditor(resolver, checker, citations, title)
    verdicts: list[AuditedStatement] = []
    for done, own_verdicts in enumerate(map_model_calls(auditor.verdicts, statements), 1):
        verdicts += own_verdicts
        progress("Checking statements", done, len(statements))
    tally = Counter(verdict.outcome for verdict in verdicts)
    counts = {name: tally[name] for name in (*get_args(Check), "uncited", "inferred")}
    share = tally["supported"] / max(1, len(verdicts) - tally["inferred"])
    return Audit(
        statements=verdicts,
        unreadable_sources=auditor.unreadable,
        counts=counts,
        supported_share=share,
        summary=summary_of(counts, share),
        notices=[*notices_for(citations, auditor.unreadable), *parsed.notices] if verdicts else [],
        skipped=parsed.skipped,
    )


class _Auditor:
    def __init__(self, resolver: SourceResolver, checker: Checker, citations: list[Citation], question: str) -> None:
        self._resolver, self._checker, self._question = resolver, checker, question
        self._finder = cache(lambda target: ExcerptFinder(resolver.read(target)[1].sentences))
        self._cited_text = cache(lambda *targets: CitedText([resolver.read(target) for target in targets]))
        reasons = resolver.unreadable(citation.target for citation in citations)
        self.unreadable = {str(c): reasons[c.target] for c in citations if c.target in reasons}

    def verdicts(self, statement: ParsedStatement | QuotedExcerpt) -> list[AuditedStatement]:
        """Return the verdicts. A statement of several sentences that fails as a whole gets one for each sentence."""
        if isinstance(statement, QuotedExcerpt):
            return list(self._excerpt_verdicts(statement))
        whole = self._verdict(statement)
        is_divided = statement.is_compound and whole.check != "supported" and whole.kind == "cited"
        parts = statement.sentences() if is_divided else []
        return list(map(self._verdict, parts)) if len(parts) > 1 else [whole]

    def _excerpt_verdicts(self, excerpt: QuotedExcerpt) -> Iterator[AuditedStatement]:
        """Yield the verdicts on an excerpt. It has to be its source's own words in order, so no model is asked."""
        [citation] = excerpt.citations
        position = 0  # in the source's sentences; after a gap, the excerpt may go on anywhere
        pending = excerpt.blocks[::-1]
        while pending:
            block = pending.pop()
            statement = ParsedStatement(block.line, block.text, excerpt.citations)
            if block.text == GAP:
                position = 0
            elif str(citation) in self.unreadable:
                yield self._verdict(statement)
            elif numbers := self._finder(citation.target).find(block, position):
                position = numbers.stop
                yield from self._verbatim_verdicts(statement, numbers)
            elif len(sentences := block.sentences()) > 1:
                pending += reversed(sentences)
            else:
                yield self._verdict(statement, self._misquoted(block, citation.target))

    def _verbatim_verdicts(self, statement: ParsedStatement, numbers: range) -> Iterator[AuditedStatement]:
        """Yield a pass for each sentence of the source that an excerpt's block repeats."""
        location, document, _ = self._resolver.read(statement.citations[0].target)
        for sentence in document.sentences[numbers.start : numbers.stop]:
            quote = document.text[sentence.start : sentence.end]
            judgement = Judgement(
                check="supported", probability=1.0, quote=quote, source=location, reason=VERBATIM_REASON
            )
            yield self._verdict(replace(statement, text=plain_text(sentence.runs) or sentence.text), judgement)

    def _misquoted(self, block: QuotedBlock, target: str) -> Judgement:
        if self._finder(target).find(block, 0):
            return Judgement(check="partial", probability=0.0, reason="The source has this in another order.")
        judgement = Judgement(check="unsupported", probability=0.0, reason="The source does not have these words.")
        nearest = self._cited_text(target).ranked(block.text)
        return judgement.replace(quote=nearest[0].quote().quote, source=nearest[0].source) if nearest else judgement

    def _verdict(self, statement: ParsedStatement, judgement: Judgement | None = None) -> AuditedStatement:
        judgement = judgement or self._check(statement)
        if statement.covered_by:
            judgement = judgement.replace(reason=f"{judgement.reason} Its citation stands {statement.covered_by}.")
        kind: Literal["cited", "uncited"] = "cited" if statement.citations else "uncited"
        return AuditedStatement(
            line=statement.line,
            text=statement.text,
            kind="inferred" if statement.is_inferred else kind,
            citations=list(dict.fromkeys(map(str, statement.citations))),
            covered_by=statement.covered_by,
            **judgement.model_dump(),
        )

    def _check(self, statement: ParsedStatement) -> Judgement:
        """Decide on one statement. The checks run in this order and stop at the first verdict."""
        if not statement.citations:
            return Judgement(check="unchecked", reason="It cites nothing.")
        if not any(citation.target for citation in statement.citations):
            return Judgement(check="unchecked", reason="The report gives no address for its source.")
        readable = [citation for citation in statement.citations if str(citation) not in self.unreadable]
        if not readable:
            return Judgement(check="unchecked", reason="Its source could not be read.")
        for citation in readable:
            if citation.quoted and not self._cited_text(citation.target).has_words(citation.quoted):
                quoted = shortened(citation.quoted, 80)
                reason = f"The source does not hold the words in footnote {citation.label}: “{quoted}”"
                return Judgement(check="unsupported", probability=0.0, reason=reason)
        cited_text = self._cited_text(*dict.fromkeys(citation.target for citation in readable))
        if statement.is_inferred:
            return self._check_inference(statement, cited_text)
        claim = statement.claim or statement.text
        judgement = self._checker.check(claim, cited_text)
        if judgement.check != "supported" and judgement.premise and all(citation.quoted for citation in readable):
            judgement = self._check_on_quotes(claim, readable) or judgement
        if judgement.check in ("partial", "unsupported") and len(readable) < len(statement.citations):
            reason = "One of its sources could not be read, and the others do not suffice."
            return Judgement(check="unchecked", reason=reason)
        return judgement

    def _check_inference(self, statement: ParsedStatement, cited_text: CitedText) -> Judgement:
        calculation = statement.claim if statement.claim != statement.text else ""  # of a derived statement
        if novelty := find_addition(statement.text, f"{cited_text.text} {self._question} {calculation}"):
            return Judgement(check="unsupported", reason=f"It is an inference with {novelty} that its sources lack.")
        return Judgement(check="unchecked", reason="It is marked as an inference.")

    def _check_on_quotes(self, claim: str, citations: list[Citation]) -> Judgement | None:
        """Return a pass on the footnotes' quotes. In a long source, the checker may not find those by itself."""
        quotes = []
        for citation in citations:
            location, _, known_as = self._resolver.read(citation.target)
            quotes.append((location, read_plain(citation.quoted), known_as))
        judgement = self._checker.check(claim, CitedText(quotes))
        return judgement if judgement.check == "supported" else None
