"""drp 0.1 stored a run's result and Markdown, but not the record that they were made from. This puts it together."""

import datetime
import re
from collections.abc import Sequence

from drp._records import Caveat, Correction, Draft, Report, Request, Result, Score, Section

_HEAD = re.compile(r"^# (.*)\n\n(\S+) · Verdict: \w+ · Depth: (\d+) .*\n\n> (.*)", re.MULTILINE)
_CORRECTION = re.compile(r"^- A statement in (?:section (\d+)|the inferences) was (.+?): (.*?)(?: \((\d+) times\))?\.$")


def recover_report(result: Result, request: Request, checked: Sequence[Draft]) -> Report:
    """`checked` holds the drafts that the run's journal has, one of which gave the report its paragraphs."""
    topic, date, depth, question = next(_HEAD.finditer(result.report)).groups()
    briefs = re.findall(r"^\*\*Keep in mind:\*\* (.*)\.$", result.report, re.MULTILINE)
    caveats = [Caveat(kind="limit", text=text) for text in result.caveats]
    counts = dict(re.findall(r"^\| (.+?) \| \d \| (.*?)(?:\. UNRESOLVED DEFICIENCY)? \|$", result.report, re.MULTILINE))
    return Report(
        run_id=result.run_id,
        question=_plain(question),
        topic=_plain(topic),
        date=datetime.date.fromisoformat(date),
        nexus=[request.nexus] if request.nexus else [],
        verdict=result.verdict or "CONVERGED_WITH_GAPS",
        depth=int(depth),
        depth_cap=request.depth_cap,
        sub_queries=result.sub_queries,
        draft=_draft(result, checked),
        sources=result.sources,
        caveats=[*(first.replace(brief=_plain("".join(briefs))) for first in caveats[:1]), *caveats[1:]],
        open_questions=result.open_questions,
        evaluation={n: Score(score=score, counts=_plain(counts.get(n, ""))) for n, score in result.evaluation.items()},
    )


def _draft(result: Result, checked: Sequence[Draft]) -> Draft:
    said = {(claim.id, claim.original or claim.text) for claim in result.claims}
    draft = max(checked, key=lambda d: len(said & {(c.id, c.text) for c in d.claims}), default=Draft())
    gone = [claim for claim in draft.claims if (claim.id, claim.text) not in said]
    draft = draft.without({claim.id: Correction.of(claim, "", "") for claim in gone})
    sections = {section.sub_query: section for section in draft.sections}
    # Those of a fact check, or of a draft that was checked without a model and so not journalled.
    unplaced = [claim for claim in result.claims if claim.id not in {each.id for each in draft.claims}]
    for sub in result.sub_queries:
        section = sections.get(sub.id, Section(sub_query=sub.id))
        more = [claim.id for claim in unplaced if claim.sub_query == sub.id]
        sections[sub.id] = section.replace(paragraphs=[*section.paragraphs, *([more] if more else [])])
    return draft.replace(
        **{name: getattr(result, name) for name in ("claims", "summary", "conflicts")},
        sections=list(sections.values()),
        synthesis=[*draft.synthesis, *(claim.id for claim in unplaced if claim.sub_query is None)],
        corrections=_corrections(result),
    )


def _corrections(result: Result) -> list[Correction]:
    lines = (match.groups() for match in map(_CORRECTION.match, result.report.splitlines()) if match)
    return [
        Correction(sub_query=section and result.sub_queries[int(section) - 1].id, action=action, reason=_plain(reason))
        for section, action, reason, times in lines
        for _ in range(int(times or 1))
    ]


def _plain(markdown: str) -> str:
    return re.sub(r"\\(.)|(&lt;)|\u2060", lambda match: match[1] or ("<" if match[2] else ""), markdown)
