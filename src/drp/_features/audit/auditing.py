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
from drp._features.audit.library import SourceResolver
from drp._features.audit.notices import notices_for, summary_of
from drp._features.audit.own_report import is_own_report, read_own_report
from drp._features.audit.parsed_report import ParsedReport, ParsedStatement, Skipped
from drp._models.runtime import side_by_side
from drp._records import Check, Judgement, Progress, Record
from drp._report.nesting import reading_of
from drp._text.words import composed, counted, shortened
from drp._verify.checking import Checker, CitedText
from drp._verify.inferences import unfounded


def read_report(markdown: str) -> ParsedReport:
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


def read_statements(markdown: str) -> list[ParsedStatement | QuotedExcerpt]:
    return read_report(markdown).statements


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
    parsed = read_report(markdown)
    found = parsed.statements
    citations = [citation for statement in found for citation in statement.citations]
    title = next((each.text for each in parsed.skipped if each.kind == "heading"), "")
    auditor = _Auditor(resolver, checker, citations, title)
    verdicts: list[AuditedStatement] = []
    for done, some in enumerate(side_by_side(auditor.verdicts, found), 1):
        verdicts += some
        progress("Checking statements", done, len(found))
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
        self._wording = cache(lambda target: ExcerptFinder(resolver.read(target)[1].sentences))
        self._cited_text = cache(lambda *targets: CitedText([resolver.read(target) for target in targets]))
        reasons = resolver.unreadable(citation.target for citation in citations)
        self.unreadable = {str(c): reasons[c.target] for c in citations if c.target in reasons}

    def verdicts(self, statement: ParsedStatement | QuotedExcerpt) -> list[AuditedStatement]:
        """A statement of several sentences that fails as a whole is judged a sentence at a time."""
        if isinstance(statement, QuotedExcerpt):
            return list(self._of_excerpt(statement))
        whole = self._verdict(statement)
        is_divided = statement.is_compound and whole.check != "supported" and whole.kind == "cited"
        parts = statement.sentences() if is_divided else []
        return list(map(self._verdict, parts)) if len(parts) > 1 else [whole]

    def _of_excerpt(self, excerpt: QuotedExcerpt) -> Iterator[AuditedStatement]:
        """An excerpt has to be its source's own words in their order, so no model is asked."""
        [citation], position = excerpt.citations, 0
        pending = excerpt.blocks[::-1]
        while pending:
            block = pending.pop()
            statement = ParsedStatement(block.line, block.text, excerpt.citations)
            if block.text == GAP:
                position = 0
            elif str(citation) in self.unreadable:
                yield self._verdict(statement)
            elif numbers := self._wording(citation.target).find(block, position):
                position = numbers.stop
                yield from self._found(statement, numbers)
            elif len(sentences := block.sentences()) > 1:
                pending += reversed(sentences)
            else:
                yield self._verdict(statement, self._misquoted(block, citation.target))

    def _found(self, statement: ParsedStatement, numbers: range) -> Iterator[AuditedStatement]:
        location, document, _ = self._resolver.read(statement.citations[0].target)
        for sentence in document.sentences[numbers.start : numbers.stop]:
            quote, reason = document.text[sentence.start : sentence.end], "The source says this word for word."
            judgement = Judgement(check="supported", probability=1.0, quote=quote, source=location, reason=reason)
            yield self._verdict(replace(statement, text=reading_of(sentence.runs) or sentence.text), judgement)

    def _misquoted(self, block: QuotedBlock, target: str) -> Judgement:
        if self._wording(target).find(block, 0):
            return Judgement(check="partial", probability=0.0, reason="The source has this in another order.")
        judgement = Judgement(check="unsupported", probability=0.0, reason="The source does not have these words.")
        nearest = self._cited_text(target).ranked(block.text)
        return judgement.replace(quote=nearest[0].quote().quote, source=nearest[0].source) if nearest else judgement

    def _verdict(self, statement: ParsedStatement, judgement: Judgement | None = None) -> AuditedStatement:
        judgement = judgement or self._judge(statement)
        if statement.covered_by:
            judgement = judgement.replace(reason=f"{judgement.reason} Its citation stands {statement.covered_by}.")
        return AuditedStatement(
            line=statement.line,
            text=statement.text,
            kind="inferred" if statement.is_inferred else "cited" if statement.citations else "uncited",
            citations=list(dict.fromkeys(map(str, statement.citations))),
            covered_by=statement.covered_by,
            **judgement.model_dump(),
        )

    def _judge(self, statement: ParsedStatement) -> Judgement:
        if not statement.citations:
            return Judgement(check="unchecked", reason="It cites nothing.")
        readable = [citation for citation in statement.citations if str(citation) not in self.unreadable]
        if not any(citation.target for citation in statement.citations):
            return Judgement(check="unchecked", reason="The report gives no address for its source.")
        if not readable:
            return Judgement(check="unchecked", reason="Its source could not be read.")
        if misquoted := next(
            (c for c in readable if c.quoted and not self._cited_text(c.target).has_words(c.quoted)), None
        ):
            reason = (
                f"The source does not hold the words in footnote {misquoted.label}: “{shortened(misquoted.quoted, 80)}”"
            )
            return Judgement(check="unsupported", probability=0.0, reason=reason)
        cited_text = self._cited_text(*dict.fromkeys(citation.target for citation in readable))
        if statement.is_inferred:
            # A derived statement's `claim` is its calculation.
            worked_out = statement.claim if statement.claim != statement.text else ""
            if novelty := unfounded(statement.text, f"{cited_text.text} {self._question} {worked_out}"):
                return Judgement(
                    check="unsupported", reason=f"It is an inference with {novelty} that its sources lack."
                )
            return Judgement(check="unchecked", reason="It is marked as an inference.")
        judgement = self._checker.check(statement.claim or statement.text, cited_text)
        if judgement.check != "supported" and judgement.premise and all(each.quoted for each in readable):
            judgement = self._by_quotes(statement.claim or statement.text, readable) or judgement
        if judgement.check in ("partial", "unsupported") and len(readable) < len(statement.citations):
            return Judgement(
                check="unchecked", reason="One of its sources could not be read, and the others do not suffice."
            )
        return judgement

    def _by_quotes(self, claim: str, citations: list[Citation]) -> Judgement | None:
        """Return a pass on the footnotes' quotes. In a long source, the checker may not find those by itself."""
        cited = [(self._resolver.read(each.target), read_plain(each.quoted)) for each in citations]
        judgement = self._checker.check(claim, CitedText([(place, text, names) for (place, _, names), text in cited]))
        return judgement if judgement.check == "supported" else None
