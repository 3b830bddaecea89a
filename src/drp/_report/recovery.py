"""Rebuilds the `Report` of a run of drp 0.1, which stored only its result and its Markdown."""

import datetime
import re
from collections.abc import Sequence

from drp._records import Caveat, Correction, Draft, Report, Request, Result, Score, Section

_HEAD = re.compile(r"^# (.*)\n\n(\S+) · Verdict: \w+ · Depth: (\d+) .*\n\n> (.*)", re.MULTILINE)
_CORRECTION = re.compile(r"^- A statement in (?:section (\d+)|the inferences) was (.+?): (.*?)(?: \((\d+) times\))?\.$")


def recover_report(result: Result, request: Request, checked: Sequence[Draft]) -> Report:
    """Return the report. `checked` holds the drafts in the run's journal, one of which gave it its paragraphs."""
    topic, date, depth, question = next(_HEAD.finditer(result.report)).groups()
    briefs = re.findall(r"^\*\*Keep in mind:\*\* (.*)\.$", result.report, re.MULTILINE)
    caveats = [Caveat(kind="limit", text=text) for text in result.caveats]
    if caveats:
        caveats[0] = caveats[0].replace(brief=_unescape("".join(briefs)))
    counts = dict(re.findall(r"^\| (.+?) \| \d \| (.*?)(?:\. UNRESOLVED DEFICIENCY)? \|$", result.report, re.MULTILINE))
    return Report(
        run_id=result.run_id,
        question=_unescape(question),
        topic=_unescape(topic),
        date=datetime.date.fromisoformat(date),
        nexus=[request.nexus] if request.nexus else [],
        verdict=result.verdict or "CONVERGED_WITH_GAPS",
        depth=int(depth),
        depth_cap=request.depth_cap,
        sub_queries=result.sub_queries,
        draft=_draft(result, checked),
        sources=result.sources,
        caveats=caveats,
        open_questions=result.open_questions,
        evaluation={
            n: Score(score=score, counts=_unescape(counts.get(n, ""))) for n, score in result.evaluation.items()
        },
    )


def _draft(result: Result, checked: Sequence[Draft]) -> Draft:
    """Return the journalled draft that shares most claims with the result, fitted to the result."""
    said = {(claim.id, claim.original or claim.text) for claim in result.claims}
    draft = max(checked, key=lambda d: len(said & {(c.id, c.text) for c in d.claims}), default=Draft())
    gone = [claim for claim in draft.claims if (claim.id, claim.text) not in said]
    draft = draft.without({claim.id: Correction.of(claim, "", "") for claim in gone})
    sections = {section.sub_query: section for section in draft.sections}
    placed = {claim.id for claim in draft.claims}
    # Those of a fact check, or of a draft that was checked without a model and so not journalled.
    unplaced = [claim for claim in result.claims if claim.id not in placed]
    for sub in result.sub_queries:
        section = sections.get(sub.id, Section(sub_query=sub.id))
        more = [claim.id for claim in unplaced if claim.sub_query == sub.id]
        sections[sub.id] = section.replace(paragraphs=[*section.paragraphs, more]) if more else section
    return draft.replace(
        claims=result.claims,
        summary=result.summary,
        conflicts=result.conflicts,
        sections=list(sections.values()),
        synthesis=[*draft.synthesis, *(claim.id for claim in unplaced if claim.sub_query is None)],
        corrections=_corrections(result),
    )


def _corrections(result: Result) -> list[Correction]:
    corrections = []
    for match in filter(None, map(_CORRECTION.match, result.report.splitlines())):
        section, action, reason, times = match.groups()
        sub_query = result.sub_queries[int(section) - 1].id if section else None
        corrections += [Correction(sub_query=sub_query, action=action, reason=_unescape(reason))] * int(times or 1)
    return corrections


def _unescape(markdown: str) -> str:
    return re.sub(r"\\(.)|(&lt;)|\u2060", lambda match: match[1] or ("<" if match[2] else ""), markdown)
