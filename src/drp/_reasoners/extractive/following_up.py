"""Corrective queries for a sub-query whose evidence falls short."""

from collections.abc import Sequence

from drp._reasoners.extractive.hops import hop
from drp._records import Finding, Gap, Query, SubQuery
from drp._text.phrases import names, noun_phrases
from drp._text.words import subject_terms, term_set

_LEADS = 3  # findings whose names are followed
_NAMES = 3


def follow_up(sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
    keywords = " ".join(noun_phrases(sub_query.text)) or sub_query.text
    queries = [
        Query(text=f"{dimension.name} {sub_query.topic or keywords}", topic=dimension.name)
        for dimension in sub_query.dimensions
        if dimension.cues and dimension.name in gap.missing and gap.coverage == "PARTIAL"
    ]
    if sub_query.is_chain and (step := hop(sub_query, [finding for finding in findings if finding.passage])):
        queries.insert(0, step)
    if leads := _new_names(sub_query, findings):
        queries.append(Query(text=f"{' '.join(leads)} {keywords}", topic=" ".join(leads), cues=sub_query.cues))
    # Without the question's wording and context, a search lands on other passages.
    return [*queries, Query(text=sub_query.topic or keywords, cues=sub_query.cues)]


def _new_names(sub_query: SubQuery, findings: Sequence[Finding]) -> list[str]:
    best = sorted(findings, key=lambda finding: -finding.rank)[:_LEADS]
    found = dict.fromkeys(name for finding in best for name in names(finding.text))
    return [name for name in found if term_set(name) - subject_terms(sub_query.text)][:_NAMES]
