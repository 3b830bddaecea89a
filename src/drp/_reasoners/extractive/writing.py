"""Arranges the chosen findings into sections, a summary and a synthesis."""

from collections.abc import Sequence
from itertools import count

from drp._evidence.relevance import Relevance
from drp._reasoners.extractive.inferring import infer
from drp._reasoners.extractive.selecting import Pick, select
from drp._records import Claim, Draft, Finding, Plan, Question, Section
from drp._text.words import word_count

_SUMMARY_WORDS = (125, 200)  # enough, and at most; the caveats that close it add some 30 to 50
_TAKEAWAY_WORDS = 45
_PARAGRAPH_WORDS = 55  # a shorter paragraph takes the next source in too


def write(question: Question, plan: Plan, findings: Sequence[Finding], max_words: int, relevance: Relevance) -> Draft:
    numbers = count(1)
    picked = {
        sub: {f"c{next(numbers)}": pick for pick in picks} for sub, picks in select(plan, findings, max_words).items()
    }
    claims = [_claim(claim_id, pick) for picks in picked.values() for claim_id, pick in picks.items()]
    by_section = {sub: {claim: pick.finding for claim, pick in picks.items()} for sub, picks in picked.items()}
    inferences = [claim.but(id=f"c{next(numbers)}") for claim in infer(question, plan, claims)]
    return Draft(
        claims=[*claims, *inferences],
        summary=_summary(question, plan, by_section, relevance),
        sections=[_section(sub, section) for sub, section in by_section.items()],
        synthesis=[claim.id for claim in inferences],
    )


def _claim(claim_id: str, pick: Pick) -> Claim:
    finding = pick.finding
    return Claim(
        id=claim_id,
        sub_query=finding.sub_query,
        text=finding.text,
        source_class=finding.source.source_class,
        citations=[finding.quote, *(echo.quote for echo in pick.echoes)],
        relevance=finding.relevance,
        context=finding.context,
    )


def _section(sub_query: str, findings: dict[str, Finding]) -> Section:
    """The best short statement closes the section. The others keep the order that their authors gave them."""
    if not findings:
        return Section(sub_query=sub_query)
    takeaway = max(findings, key=lambda c: findings[c].rank - (word_count(findings[c].text) > _TAKEAWAY_WORDS))
    by_source: dict[str, list[str]] = {}
    for claim, finding in findings.items():
        if claim != takeaway:
            by_source.setdefault(finding.source.id, []).append(claim)
    paragraphs: list[list[str]] = []
    for claims in by_source.values():
        if not paragraphs or sum(word_count(findings[c].text) for c in paragraphs[-1]) >= _PARAGRAPH_WORDS:
            paragraphs.append([])
        paragraphs[-1] += sorted(claims, key=lambda claim: findings[claim].quote.start)
    return Section(sub_query=sub_query, paragraphs=paragraphs, takeaway=[takeaway])


def _summary(
    question: Question, plan: Plan, sections: dict[str, dict[str, Finding]], relevance: Relevance
) -> list[str]:
    """The best answer, then the best of each part of the question, then more while there is room."""
    asked = [sections[sub.id] for sub in plan.sub_queries if sub.origin == "question" and sections[sub.id]]
    findings = {claim: finding for section in sections.values() for claim, finding in section.items()}
    contenders = [claim for section in asked for claim in list(section)[:3]]
    if not contenders:
        return list(findings)[:1]
    texts = [f"{findings[claim].context} {findings[claim].text}".strip() for claim in contenders]
    fit = dict(zip(contenders, relevance.rerank(question.in_full, texts), strict=True))
    contenders.sort(key=lambda claim: -(0.35 * fit[claim] + 0.5 * findings[claim].rank))
    leaders = [
        claim
        for claim in contenders
        if claim == next(c for c in contenders if c in sections[findings[claim].sub_query])
    ]
    chosen: list[str] = []
    length = 0
    for claim in dict.fromkeys([*leaders, *contenders, *(next(iter(s)) for s in sections.values() if s)]):
        size = word_count(f"{findings[claim].context} {findings[claim].text}")
        has_room = length + size <= _SUMMARY_WORDS[1] and (claim in leaders or length < _SUMMARY_WORDS[0])
        if has_room or not chosen:
            chosen.append(claim)
            length += size
    order = list(dict.fromkeys(findings[claim].sub_query for claim in chosen))
    return sorted(chosen, key=lambda claim: order.index(findings[claim].sub_query))
