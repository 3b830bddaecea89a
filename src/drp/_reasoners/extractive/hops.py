"""The next step of a question that describes its subject rather than naming it."""

import re
from collections.abc import Sequence

from drp._records import Finding, Query, SubQuery
from drp._text.dates import MONTHS
from drp._text.phrases import names
from drp._text.words import subject_terms, term_set, words

_ANCHORS = 2
_RIVAL_ANCHOR = 4  # log odds by which the second may trail the first
_LINKS_PER_ANCHOR = 8
WIKILINK = re.compile(r"\[\[[^\]]+\]\]")
_TARGET = re.compile(r"\[\[(?:[^\]|#]*/)?([^\]|#/]+)")
_DESCRIBES = re.compile(
    r"\w (?:that|who|whom|whose|where|which|when|with)\b|['’]s \w| of (?:the |an? |[A-Z])|\wed (?:by|as|after)\b"
)


def is_chain(question: str, is_fact: bool) -> bool:
    """As in "Where was the author of Dune born?": the answer may be about something that has to be found first.

    Any question of fact that names something could be. One that a single statement answers takes no further step.
    """
    size = len(subject_terms(question))
    is_described = bool(_DESCRIBES.search(question))
    return size >= 3 and ((is_fact or is_described) if names(question) else is_fact and is_described)


def hop(sub_query: SubQuery, findings: Sequence[Finding]) -> Query | None:
    """What the best passages name or link to, with the words of the question that they leave unanswered."""
    anchors = list({f.source.id: f for f in sorted(findings, key=lambda f: f.rank)}.values())
    anchors = sorted(anchors, key=lambda finding: -finding.rank)[:_ANCHORS]
    anchors = [anchor for anchor in anchors if anchor.rank >= anchors[0].rank - _RIVAL_ANCHOR]
    heard = list(dict.fromkeys(finding.source.id for finding in findings))
    asked = subject_terms(sub_query.text)
    links = list(dict.fromkeys(link for anchor in anchors for link in _links(anchor, asked)))
    if not links:
        return None
    left = asked - term_set(f"{anchors[0].source.title} {anchors[0].passage}") or asked - term_set(
        anchors[0].source.title
    )
    rest = [word for word in words(sub_query.text) if term_set(word) & left]
    return (
        Query(text=" ".join([*rest, *links]), topic=" ".join(links), context=sub_query.text, links=links, beyond=heard)
        if rest
        else None
    )


def _links(anchor: Finding, asked: frozenset[str]) -> list[str]:
    found = dict.fromkeys([*_TARGET.findall(anchor.passage), *names(anchor.text), *names(anchor.passage)])
    own = term_set(" ".join([anchor.source.title, *MONTHS]))
    return [name for name in found if term_set(name) - asked and term_set(name) - own][:_LINKS_PER_ANCHOR]
