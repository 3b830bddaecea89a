"""From a query to the best passages: keyword and dense search fused, reranked, and read on from the best."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

import numpy as np

from drp._documents.passages import Passage
from drp._evidence.planted import is_planted
from drp._evidence.relevance import RELEVANT, probability
from drp._inference import Array, Models
from drp._records import Hit, Hits, Query, Source
from drp._retrieval import answering
from drp._retrieval.hops import hop_candidates
from drp._retrieval.keywords import Keywords, index_terms
from drp._retrieval.multilingual import MultilingualSearch, language_asked
from drp._retrieval.scoring import COSINE_WEIGHT, Scorer
from drp._retrieval.spelling import corrections
from drp._retrieval.weights import (
    BY_KEYWORD,
    CLAUSE_POOL,
    FAR_GAP,
    FOCUS_POOL,
    FUSION_KEYWORD_WEIGHT,
    HOP_GAP,
    HOPS,
    KEYWORD_WEIGHT,
    LENGTH_COST,
    LINK_BONUS,
    NEAR_GAP,
    NEIGHBOUR_LIFT,
    POOL,
    PROVENANCE_WEIGHT,
    RELEVANCE_SLOPE,
    SAME_WORK_GAP,
    WORK_LIFT,
)
from drp._retrieval.work import Work, neighbours, work_of
from drp._text.language import ENGLISH
from drp._text.phrases import names
from drp._text.questions import clauses, subject_words
from drp._text.words import term_set, words

_HITS = 24
_BEST = 3  # passages that are read on from, and by which an answer is judged
_MORE_OF_BEST_WORK = 4
_EMBED_ALL = 60  # fetched passages; of more, only the candidates by keyword are embedded
_LEAST_UNANSWERED = 0.15  # share of a question's words that the best work has to lack for a hop
_KEY_SENTENCE_GAP = 0.04

Scores = dict[str, float]  # by passage key


@dataclass(frozen=True)
class Corpus:
    """The passages that one search ranks."""

    keywords: Keywords
    passage: Callable[[str], tuple[Work, Passage] | None]
    nearest: Callable[[Array, int], list[str]]  # to a vector; none unless every passage is embedded
    vectors: Callable[[list[str]], Array]
    weighted: Callable[[Source], Source] = lambda source: source
    favour: Mapping[str, float] = field(default_factory=dict)  # what a work's passages gain in score
    is_lasting: bool = True  # a vault, rather than what one search fetched


def search(corpus: Corpus, query: Query, models: Models) -> Hits:
    return _Search(corpus, query, models).hits()


def rank(works: Sequence[Work], query: Query, models: Models) -> Hits:
    """Return the best passages of works that were just fetched."""
    distinct = {work.source.id: work for work in works}
    passages = {work.key(n): (work, passage) for work in distinct.values() for n, passage in enumerate(work.passages)}
    if not passages:
        return Hits()
    keywords = Keywords(None)
    keywords.replace({name: [work] for name, work in distinct.items()})

    def vectors(keys: list[str]) -> Array:
        assert models.embedder
        return models.embedder.embed([work.in_context(passage) for work, passage in map(passages.__getitem__, keys)])

    def nearest(_: Array, __: int) -> list[str]:
        return list(passages) if len(passages) <= _EMBED_ALL else []

    return search(Corpus(keywords, passages.get, nearest, vectors, is_lasting=False), query, models)


class _Search:
    def __init__(self, corpus: Corpus, query: Query, models: Models) -> None:
        self._corpus, self._models, self._keywords = corpus, models, corpus.keywords
        self._language = language_asked(query)
        self._abroad = MultilingualSearch(corpus.keywords, models, corpus.passage, corpus.is_lasting)
        self._is_mixed = self._language != ENGLISH or (corpus.is_lasting and self._abroad.has_other_languages)
        self._scorer = cache(partial(Scorer, models, corpus.keywords, self._language))
        self._by_keyword = cache(lambda text: corpus.keywords.search(text, BY_KEYWORD, self._language))
        self._found = cache(corpus.passage)
        self._corrections = self._misspellings(f"{query.text} {query.focus}")
        self._query = query.but(**{name: self._spelt(getattr(query, name)) for name in ("text", "focus", "intent")})
        self._asked = self._query.intent or self._query.text
        self._wordings = list(dict.fromkeys(filter(None, [self._query.text, self._query.focus])))
        self._clauses = [] if query.focus else clauses(self._query.text)
        self._codes = answering.codes_in(self._asked, self._language)

    def hits(self) -> Hits:
        direct = self._scores(
            self._wordings, self._candidates(self._wordings, FOCUS_POOL if self._query.focus else POOL)
        )
        unknown = [
            word
            for word in subject_words(self._asked, self._language)
            if not self._keywords.frequency(word, self._language)
        ]
        if not direct:
            return Hits(unknown_terms=unknown)
        direct |= self._scores(self._wordings, [key for key in self._read_on(direct) if key not in direct])
        best = _best(direct, _BEST)
        indirect = self._by_clause(direct[best[0]]) if self._clauses else self._by_hop(direct, best)
        indirect = {key: score for key, score in indirect.items() if score > direct.get(key, -math.inf)}
        matched = direct | indirect
        odds, lacking = self._judged(best)
        scores = self._lifted(matched, best)
        order = _best(scores, _HITS)
        hits = []
        for key in order:
            relevance = probability([1, RELEVANCE_SLOPE], [odds, min(0.0, matched[key] - direct[best[0]])])
            gap = scores[order[0]] - scores[key]
            is_near = gap <= (SAME_WORK_GAP if work_of(key) == work_of(order[0]) else NEAR_GAP)
            is_evidence = odds >= 0 and (is_near or (relevance >= RELEVANT and gap <= FAR_GAP))
            is_brief = not is_near or key in indirect or bool(self._clauses)
            if hit := self._hit(
                key, scores[key], relevance, is_evidence and not self._lacks_code(key, whole_work=True), is_near
            ):
                hits.append(hit.but(is_brief=is_brief))
        return Hits(hits=hits, unknown_terms=self._unknown(unknown, lacking), corrections=self._corrections)

    def _misspellings(self, text: str) -> dict[str, str]:
        """Only a vault has words enough to tell, and only the embedder's vocabulary tells a typo from a word."""
        if self._language != ENGLISH or not self._corpus.is_lasting:
            return {}
        embedder = self._models.embedder
        return corrections(text, self._keywords, embedder.knows if embedder else lambda _: False, self._text)

    def _spelt(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self._corrections.get(word[0], word[0]), text)

    def _passage(self, key: str) -> tuple[Work, Passage]:
        found = self._found(key)
        assert found is not None
        return found

    def _text(self, key: str) -> str:
        found = self._found(key)
        return found[0].in_context(found[1]) if found else ""

    def _is_admitted(self, key: str) -> bool:
        found = self._found(key)
        return found is not None and self._query.admits(found[0].source.date, found[0].source.year)

    def _scorer_for(self, key: str) -> Scorer:
        return self._scorer(
            self._language == ENGLISH and not (self._is_mixed and self._passage(key)[1].language != ENGLISH)
        )

    def _candidates(self, wordings: Sequence[str], size: int) -> list[str]:
        """Return the best passages by keyword and cosine together."""
        by_keyword = defaultdict[str, float](float)
        for text in wordings:
            for key, share in self._by_keyword(text).items():
                by_keyword[key] += share / len(wordings)
        keys = list(islice(filter(self._is_admitted, _best(by_keyword, len(by_keyword))), size))
        if self._language != ENGLISH:
            nearest = self._abroad.nearest(" ".join(wordings), self._language, keys)
            return (
                list(dict.fromkeys([*filter(self._is_admitted, nearest[:size]), *keys[: size // 3]]))
                if nearest
                else keys
            )
        if embedder := self._models.embedder:
            vector = embedder.embed(wordings).mean(axis=0)
            if nearest := self._corpus.nearest(vector, BY_KEYWORD):
                keys = [
                    key
                    for key in dict.fromkeys([*nearest, *_best(by_keyword, 2 * size)])
                    if key in nearest or self._found(key)
                ]
                cosines = self._corpus.vectors(keys) @ vector
                fused = {
                    key: COSINE_WEIGHT * cosine + FUSION_KEYWORD_WEIGHT * by_keyword[key]
                    for key, cosine in zip(keys, cosines, strict=True)
                }
                keys = list(islice(filter(self._is_admitted, _best(fused, len(fused))), size))
        if self._is_mixed:
            keys += filter(self._is_admitted, self._abroad.nearest_abroad(" ".join(wordings))[: size // 3])
        return list(dict.fromkeys(keys))

    def _scores(self, wordings: Sequence[str], keys: Iterable[str]) -> Scores:
        """Return how well each passage matches, as the mean over the wordings."""
        groups = defaultdict(list)
        for key in keys:
            groups[self._scorer_for(key).is_english].append(key)
        scores = {}
        for is_english, group in groups.items():
            texts = list(map(self._text, group))
            vectors = cache(
                partial(self._corpus.vectors, group) if is_english else partial(self._abroad.vectors, texts)
            )
            by_model = np.mean([self._scorer(is_english).scores(text, texts, vectors) for text in wordings], axis=0)
            for key, score in zip(group, by_model.tolist(), strict=True):
                by_keyword = sum(self._by_keyword(text).get(key, 0.0) for text in wordings) / len(wordings)
                scores[key] = score + KEYWORD_WEIGHT * by_keyword - (NEAR_GAP if self._lacks_code(key) else 0)
        return scores

    def _read_on(self, scores: Scores) -> list[str]:
        """Return the neighbours of the best passages, and more of the best work."""
        best = _best(scores, _BEST)
        work, _ = self._passage(best[0])
        keys = [other for key in best for other in neighbours(key) if self._found(other)]
        at = int(best[0].rpartition(" ")[2])
        rest = [work.key(n) for n in sorted(range(len(work.passages)), key=lambda n: abs(n - at))[:POOL]]
        rest = [key for key in rest if key not in scores and key not in keys]
        if rest and self._scorer_for(best[0]).is_english and (embedder := self._models.embedder):
            cosines = self._corpus.vectors(rest) @ embedder.embed(self._wordings).mean(axis=0)
            keys += _best(dict(zip(rest, cosines, strict=True)), _MORE_OF_BEST_WORK)
        return list(dict.fromkeys(keys))

    def _by_clause(self, best_score: float) -> Scores:
        """Return each clause's best passages, scored half by the clause, so that every clause has some near the top."""
        scores: Scores = {}
        for clause in self._clauses:
            own = self._scores([clause], self._candidates([clause], CLAUSE_POOL))
            for key, whole in self._scores(self._wordings, own).items():
                score = (whole + own[key] - max(own.values()) + best_score) / 2
                scores[key] = max(score, scores.get(key, score))
        return scores

    def _by_hop(self, direct: Scores, best: list[str]) -> Scores:
        """Return the passages that the best ones lead to, if the question starts from a name and goes on beyond it."""
        if self._language != ENGLISH or self._query.focus or not names(self._asked):
            return {}
        work, _ = self._passage(best[0])
        if (
            self._scorer(True).shares(self._asked, [f"{work.source.known_as} {work.document.text}"])[0]
            > 1 - _LEAST_UNANSWERED
        ):
            return {}
        scores: Scores = {}
        for anchor in best[:2]:
            promise = hop_candidates(self._keywords, self._asked, *self._passage(anchor))
            keys = list(filter(self._is_admitted, _best(promise, POOL)))
            if keys and (embedder := self._models.embedder):
                cosines = self._corpus.vectors(keys) @ embedder.embed([self._asked])[0]
                keys = _best(
                    {key: promise[key] + 1.5 * cosine for key, cosine in zip(keys, cosines, strict=True)}, HOPS
                )
            for place, key in enumerate(keys[:HOPS]):
                scores[key] = max(direct[anchor] - HOP_GAP - place, scores.get(key, -math.inf))
        return scores

    def _lifted(self, matched: Scores, best: list[str]) -> Scores:
        """Return the scores with what is known of each work, lifted towards the best neighbour and the work's best."""
        linked = {link.casefold() for key in best for link in self._passage(key)[1].links}
        scores = {key: score + self._prior(self._passage(key)[0], linked) for key, score in matched.items()}
        work_best = defaultdict[str, float](lambda: -math.inf)
        for key, score in scores.items():
            work_best[work_of(key)] = max(score, work_best[work_of(key)])
        return {
            key: score
            + NEIGHBOUR_LIFT * (max(score, *(scores.get(other, score) for other in neighbours(key))) - score)
            + WORK_LIFT * (work_best[work_of(key)] - score)
            for key, score in scores.items()
        }

    def _prior(self, work: Work, linked: set[str]) -> float:
        source = self._corpus.weighted(work.source)
        prior = PROVENANCE_WEIGHT * math.log(source.weight) + self._corpus.favour.get(source.id, 0.0)
        if any(name.casefold() in linked for name in source.names):
            prior += LINK_BONUS
        if source.own:  # a long journal mentions everything in passing
            prior -= LENGTH_COST * math.log(min(len(work.passages), 30) / 8)
        return prior

    def _lacks_code(self, key: str, whole_work: bool = False) -> bool:
        work, passage = self._passage(key)
        text = f"{work.labels(passage)}\n{work.document.text if whole_work else passage.text}"
        return bool(self._codes) and self._codes.isdisjoint(index_terms(text))

    def _judged(self, best: list[str]) -> tuple[float, list[str]]:
        """Return the log odds that the query is answered, and the terms that its best sources lack."""
        scorer, found = self._scorer_for(best[0]), list(map(self._passage, best))
        texts = [f"{' > '.join(work.folders)} {work.in_context(passage)}".strip() for work, passage in found]
        wholes = [index_terms(f"{work.labels(passage)}\n{work.document.text}") for work, passage in found]
        places = " ".join(name for work, passage in found for name in work.place(passage))
        lacking = answering.lacking_terms(
            scorer, self._asked, texts, places, lambda phrase: any(term_set(phrase) <= whole for whole in wholes)
        )
        if all(self._lacks_code(key, whole_work=True) for key in best):
            return -float(FAR_GAP), lacking
        best_score = max(self._scores([self._asked], best).values())
        return answering.answer_odds(scorer, self._asked, best_score, texts, lacking), lacking

    def _unknown(self, unknown: list[str], lacking: list[str]) -> list[str]:
        """A lacking phrase is named only if no passage at all holds its words together."""
        phrases = [
            each for each in lacking if not set(words(each)) & set(unknown) and not self._keywords.holding(each, "", 1)
        ]
        return list(dict.fromkeys([*unknown, *phrases]))

    def _hit(self, key: str, score: float, relevance: float, is_evidence: bool, is_near: bool) -> Hit | None:
        """Return the passage up to any text in it that gives orders to a machine, with its key sentences."""
        work, passage = self._passage(key)
        numbers = range(passage.first, passage.end)
        clean = [n for n in numbers if not is_planted(work.document, n)]
        sentences = [work.document.sentences[n] for place, n in enumerate(clean) if n == clean[0] + place]
        if not sentences:
            return None
        scores = np.zeros(len(sentences))
        if len(sentences) > 1 and (is_evidence or is_near):
            texts, scorer = [sentence.text for sentence in sentences], self._scorer_for(key)
            by_query = [scorer.sentence_scores(text, texts) for text in self._clauses or self._wordings]
            scores = np.max(by_query, axis=0) if self._clauses else np.mean(by_query, axis=0)
        key_numbers = [
            n for n in np.argsort(-scores, kind="stable")[:2] if scores[n] >= scores.max() - _KEY_SENTENCE_GAP
        ]
        return Hit(
            source=self._corpus.weighted(work.source),
            start=sentences[0].start,
            end=sentences[-1].end,
            lead_in=passage.lead_in,
            score=round(score, 3),
            relevance=round(relevance, 4),
            is_evidence=is_evidence,
            key_sentences=[sentences[n].start for n in key_numbers],
        )


def _best(scores: Mapping[str, float], count: int) -> list[str]:
    return sorted(scores, key=lambda key: (-scores[key], key))[:count]
