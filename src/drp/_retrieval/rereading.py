"""Searches a vault, and reads a query another way where its own words find no clear answer."""

from itertools import islice

from drp._models import Models
from drp._records import Hits, Query
from drp._retrieval import ranker
from drp._retrieval.acronyms import acronym_readings
from drp._retrieval.corpus import Corpus
from drp._retrieval.pasted import pasted_sentence
from drp._retrieval.spelling import corrected
from drp._verify.relevance import CLEAR_ANSWER

_MOST_READINGS = 3  # each costs a search


def search(corpus: Corpus, query: Query, models: Models) -> Hits:
    found = ranker.search(corpus, query, models)
    if pasted := pasted_sentence(corpus, query.intent or query.text):
        return _with_holder(
            found, ranker.search(corpus, query.replace(text=pasted, context="", focus="", intent=""), models)
        )
    if _relevance(found) >= CLEAR_ANSWER:
        return found
    readings = acronym_readings(corpus, query, models)
    if _relevance(found):  # words that the notes use, and that found something, mean what they say: IP has two senses
        readings = (reading for reading in readings if not any(map(corpus.keywords.holds, reading)))
    for reading in islice(readings, _MOST_READINGS):
        again = ranker.search(corpus, _reworded(query, reading), models)
        # Any answer is better than none, but only a clear one takes another's place.
        if _relevance(again) > (CLEAR_ANSWER if _relevance(found) else 0.0):
            return again.replace(corrections=again.corrections | reading)
    return found


def _relevance(found: Hits) -> float:
    return max((hit.relevance for hit in found.hits if hit.is_evidence), default=0.0)


def _reworded(query: Query, reading: dict[str, str]) -> Query:
    return query.replace(**{name: corrected(getattr(query, name), reading) for name in ("text", "focus", "intent")})


def _with_holder(found: Hits, for_pasted: Hits) -> Hits:
    """Put the passage that holds a pasted sentence first."""
    holder = for_pasted.hits[:1]
    places = {(hit.source.id, hit.start) for hit in holder}
    best = max(hit.score for hit in [*holder, *found.hits]) if holder else 0.0
    first = [hit.replace(score=best + 1, relevance=1.0, is_evidence=True, is_brief=False) for hit in holder]
    return found.replace(hits=[*first, *(hit for hit in found.hits if (hit.source.id, hit.start) not in places)])
