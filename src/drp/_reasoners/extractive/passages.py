"""Judges whole passages. One can answer a question although none of its sentences does alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from drp._evidence.relevance import Relevance, share_found
from drp._reasoners.extractive.parsing import parse
from drp._records import Hit, Reading, SubQuery
from drp._text.words import holds_phrase, subject_terms, term_set

_RERANKED = 10
_SIMILARITY = 25  # what the cosine counts for beside the reranker's score, which spans about -11 to 11
_NAMED_IN_TITLE, _NAMED_IN_TEXT = 0.5, 0.3
# Of the sources heard on an open question, on one step of a chain, and on a step that a name leads to.
_BROAD, _FIRST_STEP, _NEXT_STEP = 10, 4, 4
_FIT_OF_A_STEP = 12
_NEAR, _LEAST_SIMILARITY = 0.25, 0.28  # cosine, below the best passage's and outright


@dataclass(frozen=True)
class Judged:
    fit: dict[int, float]  # by a hit's place in the reading: how far it falls short of the best, as 0 or less
    heard: list[int]  # those that get a statement quoted for the passage's sake
    best: float = 0.0  # the fit of the best, before it was made 0

    def fit_of(self, number: int) -> float:
        return self.fit.get(number, min(self.fit.values(), default=0.0))


def judge(sub: SubQuery, reading: Reading, relevance: Relevance) -> Judged:
    hits = reading.hits.hits
    if reading.query.links:
        return _linked(reading)
    texts = [text_of(hit, reading) for hit in hits[: _RERANKED * sub.is_whole]]
    usual = fmean([hit.similarity for hit in hits[:_RERANKED] if hit.similarity] or [0.0])  # for one not embedded
    reranked = zip(relevance.rerank(sub.text, texts), hits, strict=False)
    scores = [score + _SIMILARITY * (hit.similarity or usual) for score, hit in reranked]
    fit = {number: score - max(scores) for number, score in enumerate(scores)}
    if not reading.query.is_whole or not any(hit.similarity for hit in hits):
        return Judged(fit, [], max(scores, default=0.0))
    if sub.is_chain:
        close = sorted((number for number in fit if fit[number] >= -_FIT_OF_A_STEP), key=lambda n: -fit[n])
        return Judged(fit, _one_a_source(close, hits)[:_FIRST_STEP], max(scores))
    bar = max(max(hit.similarity for hit in hits) - _NEAR, _LEAST_SIMILARITY)
    near = [number for number, hit in enumerate(hits) if hit.similarity >= bar]
    is_open = parse(sub.text).kind not in ("fact", "definition")
    return Judged(fit, _one_a_source(near, hits)[: _BROAD * is_open], max(scores))


def _linked(reading: Reading) -> Judged:
    """The next step of a chain names what the last one led to, and speaks of what is still asked."""
    query, hits, scores = reading.query, reading.hits.hits, {}
    asked = subject_terms(query.text) - term_set(" ".join(query.links))
    for number, hit in enumerate(hits):
        text = text_of(hit, reading)
        if hit.source.id not in query.beyond and (links := [link for link in query.links if holds_phrase(text, link)]):
            is_titled = any(holds_phrase(name, link) for name in hit.source.names for link in links)
            named = _NAMED_IN_TITLE if is_titled else _NAMED_IN_TEXT
            scores[number] = named + share_found(asked, term_set(text), reading.hits.rarity) + 2 * hit.similarity
    order = _one_a_source(sorted(scores, key=lambda number: -scores[number]), hits)[:_NEXT_STEP]
    return Judged({number: 10 * (scores[number] - scores[order[0]]) for number in order}, order)


def text_of(hit: Hit, reading: Reading) -> str:
    sentences = reading.documents[hit.source.digest].sentences[hit.first : hit.end]
    labels = dict.fromkeys(filter(None, [hit.source.title, sentences[0].heading]))
    return ". ".join([*labels, " ".join(sentence.text for sentence in sentences)])


def _one_a_source(numbers: Sequence[int], hits: Sequence[Hit]) -> list[int]:
    firsts: dict[str, int] = {}
    for number in numbers:
        firsts.setdefault(hits[number].source.id, number)
    return list(firsts.values())
