"""Finds a passage by the title and headings of a note that embeds it."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from drp._documents.embeds import embedded_sentences
from drp._models import Models
from drp._records import Hits, Query
from drp._retrieval.ranker import rank
from drp._retrieval.weights import NEAR_GAP
from drp._retrieval.work import Work
from drp._text.words import subject_terms

_MOST_EMBEDS = 4


class Embedded(NamedTuple):
    """A note, or a part of one, that another note shows with ![[...]]."""

    place: str  # the title and headings under which it is shown
    work: Work
    part: str  # see Embed


def is_asked_about(place: str, query: Query) -> bool:
    """Return whether a title and its headings hold at least half of the query's subject terms."""
    asked = subject_terms(query.text)
    return bool(asked) and 2 * len(asked & subject_terms(place)) >= len(asked)


def with_embedded(found: Hits, query: Query, embeds: Iterable[Embedded], models: Models) -> Hits:
    """Return the hits, with the embedded passages that answer the query where they are shown."""
    added = {}
    for place, work, part in islice(embeds, _MOST_EMBEDS):
        if only := _embedded_runs(work, part):
            in_place = Work(work.source.replace(title=place), work.document, only)
            for hit in rank([in_place], query, models).hits:
                if hit.is_evidence:
                    added[hit.source.id, hit.start] = hit.replace(source=work.source)
    best = max((hit.score for hit in found.hits if hit.is_evidence), default=None)
    added = {key: hit for key, hit in added.items() if best is None or hit.score >= best - NEAR_GAP}
    if not added:
        return found
    kept = [hit for hit in found.hits if hit.is_evidence or (hit.source.id, hit.start) not in added]
    places = {(hit.source.id, hit.start) for hit in kept}
    hits = [*kept, *(hit for key, hit in added.items() if key not in places)]
    return found.replace(hits=sorted(hits, key=lambda hit: -hit.score), unknown_terms=[])


def _embedded_runs(work: Work, part: str) -> tuple[range, ...]:
    """Return, for each passage that an embed shows any of, the run of its sentences that is shown."""
    shown = set(embedded_sentences(work.document, part))
    runs = []
    for passage in work.passages:
        if numbers := shown.intersection(range(passage.first, passage.end)):
            runs.append(range(min(numbers), max(numbers) + 1))
    return tuple(runs)
