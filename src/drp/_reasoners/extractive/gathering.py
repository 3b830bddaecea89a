"""Findings from a search's hits, and the queries to try where they fall short."""

import re
from collections.abc import Sequence

from drp._records import Finding, Gap, Hit, Query, Retrieved, SubQuery
from drp._retrieval.keywords import index_terms
from drp._retrieval.spelling import apply_corrections
from drp._text.language import language_of
from drp._text.phrases import names
from drp._text.questions import subject_words
from drp._text.words import holds_phrase, term_set

_LEADS = 3  # findings whose names are followed
_NAMES = 3  # in one query


def findings_in(sub_query: SubQuery, retrieved: Retrieved) -> list[Finding]:
    """Return a finding for each hit. For one side of a comparison, only those that name it are evidence."""
    findings = [_finding(sub_query, hit, retrieved) for hit in retrieved.hits.hits]
    if sub_query.kind != "side":
        return findings
    side = apply_corrections(sub_query.text, retrieved.hits.corrections)
    return [finding if mentions(finding, side) else finding.replace(is_evidence=False) for finding in findings]


def mentions(finding: Finding, name: str) -> bool:
    """Return whether a finding or its source has a name, be it written as one word or as several."""
    said = "\n".join([*finding.source.names, finding.quote.heading, finding.context, finding.quote.text])
    joined = term_set(re.sub(r"[- ]", "", name))
    return holds_phrase(said, name) or (bool(joined) and joined <= index_terms(said))


def _finding(sub_query: SubQuery, hit: Hit, retrieved: Retrieved) -> Finding:
    document = retrieved.documents[hit.source.digest]
    sentences = document.between(hit.start, hit.end)
    return Finding(
        sub_query=sub_query.id,
        text=" ".join(sentence.text for sentence in sentences if sentence.start in hit.key_sentences),
        quote=document.quote(hit.source.id, sentences),
        context=hit.lead_in,
        rank=hit.score,
        source=hit.source,
        **hit.model_dump(include={"relevance", "is_evidence", "is_brief", "key_sentences", "date"}),
    )


def follow_up(sub_query: SubQuery, gap: Gap, findings: Sequence[Finding]) -> list[Query]:
    """Return queries for each missing dimension, for the names in the evidence, and for the bare keywords."""
    keywords = " ".join(subject_words(sub_query.wording, language_of(sub_query.wording))) or sub_query.wording
    texts = [f"{name} {keywords}" for name in gap.missing] if gap.coverage == "PARTIAL" else []
    best = [finding for finding in findings if finding.is_evidence][:_LEADS]
    found = dict.fromkeys(name for finding in best for name in names(finding.text))
    if leads := [name for name in found if term_set(name) - term_set(sub_query.wording)][:_NAMES]:
        texts.append(" ".join([*leads, keywords]))
    return [Query(text=text) for text in [*texts, keywords]]
