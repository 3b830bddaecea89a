"""Arranges the chosen findings into sections, a summary and a synthesis."""

from collections.abc import Sequence
from itertools import chain, count, zip_longest

from drp._evidence.relevance import Relevance, is_short
from drp._reasoners.extractive.inferring import infer
from drp._reasoners.extractive.parsing import parse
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
    inferences = [claim.but(id=f"c{next(numbers)}") for claim in infer(question, plan, claims, findings)]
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
        # A title in front of one source's statements must not seem to cover the next source's.
        last = [findings[claim] for claim in paragraphs[-1]] if paragraphs else []
        if not last or any(f.context for f in last) or sum(word_count(f.text) for f in last) >= _PARAGRAPH_WORDS:
            paragraphs.append([])
        paragraphs[-1] += sorted(claims, key=lambda claim: findings[claim].quote.start)
    return Section(sub_query=sub_query, paragraphs=paragraphs, takeaway=[takeaway])


def _summary(
    question: Question, plan: Plan, sections: dict[str, dict[str, Finding]], relevance: Relevance
) -> list[str]:
    """The best answer, then the best on each part of the question, then more while there is room."""
    findings = {claim: finding for section in sections.values() for claim, finding in section.items()}
    asked = [list(sections[sub.id]) for sub in plan.sub_queries if sub.origin == "question" and sections[sub.id]]
    if not is_short(question.in_full):  # then its parts are clauses, and their order says nothing
        asked = _by_fit(question, asked, findings, relevance)
    elif parse(question.text).rivals:  # notes seldom compare things outright
        asked.sort(key=lambda part: -findings[part[0]].rank)
    facets = [
        list(sections[sub.id])[:1] for kind in ("facet", "vault") for sub in plan.sub_queries if sub.origin == kind
    ]
    turns = [claim for turn in zip_longest(*asked) for claim in turn if claim]
    chosen: list[str] = []
    length = 0
    for claim in [
        *turns[: max(3, 2 * len(asked))],
        *chain(*facets),
        *turns[max(3, 2 * len(asked)) : 3 * len(asked) + 2],
    ]:
        size = word_count(f"{findings[claim].context} {findings[claim].text}")
        is_wanted = len(chosen) < len(asked) or length < _SUMMARY_WORDS[0]
        if not chosen or (is_wanted and length + size <= _SUMMARY_WORDS[1]):
            chosen.append(claim)
            length += size
    order = [findings[claim].sub_query for claim in chosen]
    return sorted(chosen, key=lambda claim: order.index(findings[claim].sub_query))


def _by_fit(
    question: Question, parts: list[list[str]], findings: dict[str, Finding], relevance: Relevance
) -> list[list[str]]:
    """The parts, the one whose best statement best answers the whole question first."""
    leads = [findings[part[0]] for part in parts]
    fits = relevance.rerank(question.in_full, [f"{lead.context} {lead.text}".strip() for lead in leads])
    merit = [0.4 * fit + 0.5 * lead.rank for fit, lead in zip(fits, leads, strict=True)]
    return [parts[n] for n in sorted(range(len(parts)), key=lambda n: -merit[n])]
