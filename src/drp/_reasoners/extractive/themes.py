"""Themes: the terms under which a vault files what it knows on a question."""

import re
from collections.abc import Sequence

from drp._reasoners.extractive.aspects import aspects_named
from drp._reasoners.extractive.topics import is_filed_under
from drp._records import Document, Survey
from drp._text.lexicon import PLAIN_WORDS, STOP_WORDS
from drp._text.words import term_set

_WIDEST_SPREAD = 3.0  # log odds below the best finding
_STOCK_HEADINGS = term_set(
    """introduction overview summary abstract background conclusion notes references readings links resources
    discussion results methods appendix acknowledgements misc todo ideas projects thoughts log index quotes
    definition"""
)


def themes(topics: Sequence[str], asked: frozenset[str], survey: Survey, with_outline: bool) -> list[str]:
    """Headings of the topic's own notes and titles of others, the best attested first."""
    best = max((finding.rank for finding in survey.findings), default=0.0)
    strong = [f for f in survey.findings if f.relevance > 0.8 and f.rank > best - _WIDEST_SPREAD]
    said = [finding.text for finding in survey.findings]
    weight: dict[str, float] = {}
    for finding in strong:
        is_at_home = any(is_filed_under(finding.source, topic) for topic in topics)
        if theme := as_used(finding.quote.heading if is_at_home else finding.source.title, said):
            weight[theme] = weight.get(theme, 0) + finding.rank - best + _WIDEST_SPREAD
    homes = [finding.source for finding in strong if is_filed_under(finding.source, topics[0])]
    outline = _announced(survey.documents[homes[0].digest]) if homes and with_outline else []
    found = dict.fromkeys([*outline, *sorted(weight, key=lambda theme: -weight[theme])])
    return [f"{t} {topics[0]}" if t.endswith("-based") else t for t in found if term_set(t) - asked]


def _announced(note: Document) -> list[str]:
    """The headings that a note's introduction mentions: its author's own division of the topic."""
    opening = note.sentences[0].heading
    introduction = [sentence.text for sentence in note.sentences if sentence.heading == opening]
    headings = dict.fromkeys(sentence.heading for sentence in note.sentences if sentence.heading != opening)
    return list(filter(None, (as_used(heading, introduction) for heading in headings)))


def _is_term(name: str) -> bool:
    parts = name.lower().split()
    if not 0 < len(parts) <= 4 or not re.fullmatch(r"[^\W\d][\w '’-]*", name) or aspects_named(name):
        return False
    is_phrase = not (STOP_WORDS - {"of"}).intersection(parts) and not PLAIN_WORDS.issuperset(parts)
    return is_phrase and not term_set(name) & _STOCK_HEADINGS


def as_used(title: str, sentences: Sequence[str]) -> str:
    """The name as the notes write it in a sentence. A title that nobody uses in one is not a term."""
    name = re.sub(r" ?\(.*?\)", "", title)
    if not _is_term(name):
        return ""
    pattern = re.compile(rf"(?:\b([Tt]he) )?\b({re.escape(name)})\b", re.IGNORECASE)
    uses = [(use, use.start(2) == 0) for sentence in sentences for use in pattern.finditer(sentence)]
    if not uses:
        return ""
    use, opens_sentence = min(uses, key=lambda pair: pair[1])
    is_capital_by_position = opens_sentence and use[2][1:].islower() and ("-" in name or " " in name)
    return "the " * bool(use[1]) + (use[2].lower() if is_capital_by_position else use[2])
