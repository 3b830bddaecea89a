"""Gives each statement of a report its verdict."""

from collections import Counter
from functools import cache
from typing import Literal, get_args

from drp._audit.citations import Citation
from drp._audit.library import Library
from drp._audit.statements import Assertion, statements
from drp._evidence.checking import Checker, Grounds
from drp._evidence.checking.grounds import spelling
from drp._evidence.inferences import unfounded
from drp._inference.runtime import side_by_side
from drp._records import Check, Judgement, Progress, Record
from drp._text.words import shortened


class AuditedStatement(Judgement):
    line: int
    text: str
    kind: Literal["cited", "uncited", "inferred"]
    citations: list[str]


class Audit(Record):
    schema_version: int = 1
    statements: list[AuditedStatement]
    unreadable_sources: dict[str, str]  # with the reason for each
    counts: dict[str, int]
    supported_share: float  # of all statements but the inferences that keep to their premises


def audit(markdown: str, library: Library, checker: Checker, progress: Progress) -> Audit:
    found = statements(markdown)
    auditor = _Auditor(library, checker, [citation for statement in found for citation in statement.citations])
    verdicts: list[AuditedStatement] = []
    for done, some in enumerate(side_by_side(auditor.verdicts, found), 1):
        verdicts += some
        progress("Checking statements", done, len(found))
    tally = Counter[str](v.kind if v.kind != "cited" and v.check == "unchecked" else v.check for v in verdicts)
    return Audit(
        statements=verdicts,
        unreadable_sources=auditor.unreadable,
        counts={name: tally[name] for name in (*get_args(Check), "uncited", "inferred")},
        supported_share=tally["supported"] / max(1, len(verdicts) - tally["inferred"]),
    )


class _Auditor:
    def __init__(self, library: Library, checker: Checker, citations: list[Citation]) -> None:
        self._checker = checker
        self._grounds = cache(lambda *targets: Grounds([library.read(target) for target in targets]))
        reasons = library.unreadable(citation.target for citation in citations)
        self.unreadable = {str(c): reasons[c.target] for c in citations if c.target in reasons}

    def verdicts(self, statement: Assertion) -> list[AuditedStatement]:
        """A statement of several sentences that fails as a whole is judged a sentence at a time."""
        whole = self._verdict(statement)
        parts = statement.sentences() if whole.check != "supported" and whole.kind == "cited" else []
        return list(map(self._verdict, parts)) if len(parts) > 1 else [whole]

    def _verdict(self, statement: Assertion) -> AuditedStatement:
        return AuditedStatement(
            line=statement.line,
            text=statement.text,
            kind="inferred" if statement.is_inferred else "cited" if statement.citations else "uncited",
            citations=list(dict.fromkeys(map(str, statement.citations))),
            **self._judge(statement).model_dump(),
        )

    def _judge(self, statement: Assertion) -> Judgement:
        if not statement.citations:
            return Judgement(check="unchecked", reason="It cites nothing.")
        readable = [citation for citation in statement.citations if str(citation) not in self.unreadable]
        if not readable:
            return Judgement(check="unchecked", reason="Its source could not be read.")
        if misquoted := next(
            (c for c in readable if c.quoted and spelling(c.quoted) not in self._grounds(c.target).spelling), None
        ):
            reason = (
                f"The source does not hold the words in footnote {misquoted.label}: “{shortened(misquoted.quoted, 80)}”"
            )
            return Judgement(check="unsupported", probability=0.0, reason=reason)
        grounds = self._grounds(*dict.fromkeys(citation.target for citation in readable))
        if statement.is_inferred:
            fault = unfounded(statement.text, grounds.text)
            return Judgement(
                check="unsupported" if fault else "unchecked",
                reason=f"{fault.capitalize() or 'It is marked as an inference'}.",
            )
        judgement = self._checker.check(statement.text, grounds)
        if judgement.check in ("partial", "unsupported") and len(readable) < len(statement.citations):
            return Judgement(
                check="unchecked", reason="One of its sources could not be read, and the others do not suffice."
            )
        return judgement
