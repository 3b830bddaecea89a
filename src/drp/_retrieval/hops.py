"""Hidden queries: the clauses of a long question, and hops through the names and links in its best passages."""

import math
from collections import defaultdict
from collections.abc import Sequence

from drp._retrieval.keywords import index_terms
from drp._retrieval.matching import Matcher, Scores, best_keys
from drp._retrieval.weights import CLAUSE_POOL, HOP_GAP, POOL, READ_ON
from drp._retrieval.work import work_of
from drp._text.language import ENGLISH
from drp._text.phrases import names
from drp._text.questions import asks_for_explanation, subject_words
from drp._text.words import term_set

_MOST_COVERED = 0.85  # share of a question's words; a best work that holds more needs no hop
_MOST_NAMES, _PASSAGES_PER_NAME, _PASSAGES_ON_REST = 20, 12, 200
# A hop's promise is its name's rarity, from 0 to 1, with these.
_TITLE_FACTOR = 1.6  # for a work that is named after the name, against one that mentions it
_REST_WEIGHT = 0.7  # of the question's unanswered words
_COSINE_WEIGHT = 1.5


def by_clause(matcher: Matcher, question: str, clauses: Sequence[str], best_score: float) -> Scores:
    """Return each clause's best passages, scored half by the clause, so that every clause has some near the top."""
    scores: Scores = {}
    for clause in clauses:
        own = matcher.scores([clause], matcher.candidates([clause], CLAUSE_POOL))
        for key, whole in matcher.scores([question], own).items():
            score = (whole + own[key] - max(own.values()) + best_score) / 2
            scores[key] = max(score, scores.get(key, score))
    return scores


def by_hop(matcher: Matcher, question: str, direct: Scores) -> Scores:
    """Return the passages that the best ones lead to, for a question like "Where was the author of Dune born?"."""
    anchors = best_keys(direct, 2)
    work, _ = matcher.passage(anchors[0])
    # A hop's passages are quoted whatever their own score, since the one with the missing fact hardly matches the
    # question. An explanation has no such fact, and would only gain passages that happen to share a name.
    if matcher.language != ENGLISH or not names(question) or asks_for_explanation(question):
        return {}
    whole_text = f"{work.source.known_as} {work.document.text}"
    if matcher.scorer(anchors[0]).shares(question, [whole_text])[0] > _MOST_COVERED:
        return {}
    scores: Scores = {}
    for anchor in anchors:
        promise = _sharing_a_name(matcher, question, anchor)
        cosines = matcher.cosines([question], matcher.admitted(best_keys(promise, POOL)))
        keys = best_keys({key: promise[key] + _COSINE_WEIGHT * cosine for key, cosine in cosines.items()}, READ_ON)
        for place, key in enumerate(keys):
            scores[key] = max(direct[anchor] - HOP_GAP - place, scores.get(key, -math.inf))
    return scores


def _sharing_a_name(matcher: Matcher, question: str, anchor: str) -> Scores:
    """Return the passages of other works that hold one of the anchor's names or links, each with its promise."""
    keywords = matcher.corpus.keywords
    work, passage = matcher.passage(anchor)
    said = index_terms(f"{work.labels(passage)}\n{passage.text}")
    rest = " ".join(word for word in subject_words(question, ENGLISH) if not term_set(word) <= said)
    if not rest:
        return {}
    known = term_set(f"{question} {work.labels(passage)}")
    fresh = [name for name in dict.fromkeys([*passage.links, *names(passage.text)]) if term_set(name) - known]
    on_rest = keywords.search(rest, _PASSAGES_ON_REST)
    promise = defaultdict[str, float](float)
    for name in fresh[:_MOST_NAMES]:
        titled = keywords.holding(name, rest, _PASSAGES_PER_NAME, in_title=True)
        rarity = keywords.rarity(name)
        for key in [*titled, *keywords.holding(name, rest, _PASSAGES_PER_NAME)]:
            if work_of(key) != work.source.id:
                link = rarity * _TITLE_FACTOR if key in titled else rarity
                promise[key] = max(promise[key], link + _REST_WEIGHT * on_rest.get(key, 0.0))
    return promise
