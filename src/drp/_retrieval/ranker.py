"""From a query to the best passages, with their key sentences and a verdict on whether they answer it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from drp._documents.passages import Passage
from drp._models import Models
from drp._records import Hit, Hits, Query, Source
from drp._retrieval import answering, hops, weights
from drp._retrieval.corpus import Corpus, corpus_of
from drp._retrieval.keywords import index_terms
from drp._retrieval.matching import Matcher, Scores, best_keys
from drp._retrieval.spelling import apply_corrections, corrections
from drp._retrieval.work import Work, neighbours, work_of
from drp._text.language import ENGLISH
from drp._text.questions import asks, clauses, is_personal, subject_words
from drp._text.words import subject_terms, term_set, word_count, words
from drp._verify.relevance import probability

_BEST = 3  # passages that are read on from, and by which an answer is judged
_TOPIC_TERMS = 3  # a query with no more, and no question word, names a topic
_ANNOUNCEMENT_WORDS = 25  # a shorter passage may only announce the next one
_WORDS_PER_LINK = 4  # a passage with fewer is a list of links
_USUAL_NOTE, _LONG_NOTE = 8, 30  # passages
_KEY_SENTENCE_GAP = 0.04  # of a second key sentence; see Scorer.sentence_scores
_NO_ANSWER = -math.log(1e6)  # log odds


def search(corpus: Corpus, query: Query, models: Models) -> Hits:
    """Return the best passages of a corpus, best first."""
    return _Ranking(corpus, query, models).hits()


def rank(works: Sequence[Work], query: Query, models: Models) -> Hits:
    """Return the best passages of works that were just fetched."""
    if not any(work.passages for work in works):
        return Hits()
    return search(corpus_of(works, models), query, models)


class _Ranking:
    """One query's search of one corpus. `hits` has the steps in order."""

    def __init__(self, corpus: Corpus, query: Query, models: Models) -> None:
        self._corpus, self._matcher = corpus, Matcher(corpus, query, models)
        language = self._matcher.language
        self._corrections = {}
        # A few fetched pages have too few words to tell a typo by.
        if language == ENGLISH and corpus.is_lasting and models.embedder:
            typed = f"{query.text} {query.focus}"
            self._corrections = corrections(typed, corpus.keywords, models.embedder, self._matcher.text)
        text = apply_corrections(query.text, self._corrections)
        self._focus = apply_corrections(query.focus, self._corrections)
        self._asked = apply_corrections(query.intent, self._corrections) or text
        self._wordings = list(dict.fromkeys(filter(None, [text, self._focus])))
        self._clauses = [] if query.focus else clauses(text)
        self._codes = answering.codes_in(self._asked, language)
        self._is_topic = not (query.focus or asks(text, language)) and len(subject_terms(text)) <= _TOPIC_TERMS

    def hits(self) -> Hits:
        matcher = self._matcher
        asked = subject_words(self._asked, matcher.language)
        unknown = [word for word in asked if not self._corpus.keywords.frequency(word, matcher.language)]
        pool = weights.FOCUS_POOL if self._focus else weights.POOL
        direct = self._scores(matcher.candidates(self._wordings, pool))
        if not direct:
            return Hits(unknown_terms=unknown if self._corpus.keywords.size else None)
        direct |= self._scores(key for key in self._related_keys(direct) if key not in direct)
        best = best_keys(direct, _BEST)
        indirect = self._indirect_scores(direct)
        matched = direct | indirect
        odds, lacking = self._judge_answer(best)
        scores = self._final_scores(matched, best)
        order = best_keys(scores, weights.HITS)
        gaps = {key: scores[order[0]] - scores[key] for key in order}
        near = self._near_keys(gaps, indirect)
        quoted = {*near, *self._far_keys(gaps, matched)}
        hits = []
        for key in order:
            if hit := self._hit(key, with_key_sentences=key in quoted):
                trail = max(0.0, direct[best[0]] - matched[key])
                verdict = {
                    "relevance": round(probability([1, -weights.RELEVANCE_SLOPE], [odds, trail]), 4),
                    "is_evidence": odds >= 0 and key in quoted and not self._lacks_code(key, whole_work=True),
                    "is_brief": key not in near or key in indirect or bool(self._clauses),
                }
                hits.append(hit.replace(score=round(scores[key], 3), **verdict))
        unknown += [term for term in lacking if set(words(term)).isdisjoint(unknown)]
        return Hits(hits=hits, unknown_terms=unknown, corrections=self._corrections)

    def _scores(self, keys: Iterable[str]) -> Scores:
        scores = self._matcher.scores(self._wordings, keys)
        return {key: score - weights.NEAR_GAP if self._lacks_code(key) else score for key, score in scores.items()}

    def _lacks_code(self, key: str, whole_work: bool = False) -> bool:
        """Return whether the query has codes, such as E-4012, and the passage has none of them."""
        if not self._codes:
            return False
        work, passage = self._matcher.passage(key)
        text = work.document.text if whole_work else passage.text
        return self._codes.isdisjoint(index_terms(f"{work.labels(passage)}\n{text}"))

    def _related_keys(self, scores: Scores) -> list[str]:
        """Return the neighbours of the best passages, more of the best work, and for a topic what links to it."""
        matcher, best = self._matcher, best_keys(scores, _BEST)
        work, _ = matcher.passage(best[0])
        keys = matcher.admitted(chain.from_iterable(map(neighbours, best)))
        if self._is_named(work):
            keys += matcher.admitted([work.key(work.opening)])
        if self._is_topic:
            linking = self._corpus.keywords.linking_to(work.source.names, self._asked, weights.POOL)
            keys += matcher.admitted(linking, weights.READ_ON)
        position = int(best[0].rpartition(" ")[2])
        by_distance = sorted(range(len(work.passages)), key=lambda n: abs(n - position))
        around = map(work.key, by_distance[: weights.POOL])
        unread = matcher.admitted(key for key in around if key not in scores and key not in keys)
        cosines = matcher.cosines(self._wordings, unread)
        keys += sorted(cosines, key=lambda key: -cosines[key])[: weights.READ_ON]
        return list(dict.fromkeys(keys))

    def _is_named(self, work: Work) -> bool:
        """Return whether the query is little more than the work's name. Its opening then says what the thing is."""
        asked = subject_terms(self._focus or self._asked)
        return any(name <= asked and 3 * len(name) >= 2 * len(asked) for name in map(term_set, work.source.names))

    def _indirect_scores(self, direct: Scores) -> Scores:
        """Return the passages that hidden queries rate higher than the query itself does."""
        if self._clauses:
            found = hops.by_clause(self._matcher, self._wordings[0], self._clauses, max(direct.values()))
        else:
            found = {} if self._focus else hops.by_hop(self._matcher, self._asked, direct)
        return {key: score for key, score in found.items() if score > direct.get(key, -math.inf)}

    def _judge_answer(self, best: list[str]) -> tuple[float, list[str]]:
        """Return the log odds that the query is answered, and the terms of it that no passage holds."""
        scorer = self._matcher.scorer(best[0])
        texts, places = [], []
        for work, passage in map(self._matcher.passage, best):
            texts.append(" > ".join([*work.folders[:-1], work.in_context(passage)]))
            places += work.place(passage)
        lacking = answering.lacking_terms(scorer, self._asked, texts, " ".join(places))
        if all(self._lacks_code(key, whole_work=True) for key in best):
            return _NO_ANSWER, lacking
        best_score = max(self._matcher.scores([self._asked], best).values())
        return answering.answer_odds(scorer, self._asked, best_score, texts, lacking), lacking

    def _final_scores(self, matched: Scores, best: list[str]) -> Scores:
        """Return the scores with each passage's prior added, lifted towards its neighbours and its work's best."""
        scores = {key: score + self._prior(key, best) for key, score in matched.items()}
        for key in best:  # a line that only announces what follows hands its score on
            following = neighbours(key)[-1]
            if following in scores and word_count(self._matcher.passage(key)[1].text) < _ANNOUNCEMENT_WORDS:
                scores[following] = max(scores[following], (scores[key] + scores[following]) / 2)
        work_best = defaultdict[str, float](lambda: -math.inf)
        for key, score in scores.items():
            work_best[work_of(key)] = max(score, work_best[work_of(key)])
        lifted = {}
        for key, score in scores.items():
            to_neighbour = max(score, *(scores.get(other, score) for other in neighbours(key))) - score
            to_work = work_best[work_of(key)] - score
            lifted[key] = score + weights.NEIGHBOUR_LIFT * to_neighbour + weights.WORK_LIFT * to_work
        return lifted

    def _prior(self, key: str, best: list[str]) -> float:
        """Return what a passage gains or loses by its provenance, its links and its place, whatever its text says."""
        work, passage = self._matcher.passage(key)
        source = self._corpus.weighted(work.source)
        prior = weights.PROVENANCE_WEIGHT * math.log(source.weight) + self._corpus.favour.get(source.id, 0.0)
        best_work, _ = self._matcher.passage(best[0])
        is_linked_to = any(_links_to(other, source) for _, other in map(self._matcher.passage, best))
        if is_linked_to or (self._is_topic and _links_to(passage, best_work.source)):
            prior += weights.LINK_BONUS
        if source.own:  # a long journal mentions everything in passing
            prior -= weights.LENGTH_COST * math.log(min(len(work.passages), _LONG_NOTE) / _USUAL_NOTE)
        if _WORDS_PER_LINK * len(passage.links) > word_count(passage.text):
            prior -= weights.LINK_LIST_COST
        if self._is_named(work) and key == work.key(work.opening):
            prior += weights.OPENING_BONUS
        return prior

    def _near_keys(self, gaps: Scores, indirect: Scores) -> list[str]:
        """Return the passages that are close enough to the best to be quoted. Each further work has to be closer."""
        places: dict[str, int] = {}
        near = []
        for key, gap in gaps.items():
            place = places.get(work_of(key), len(places))
            is_exempt = place == 0 or key in indirect or self._clauses
            allowed = weights.SAME_WORK_GAP if is_exempt else weights.NEAR_GAP - weights.WORK_COST * (place - 1)
            if gap <= allowed:
                near.append(key)
                places[work_of(key)] = place
        return near

    def _far_keys(self, gaps: Scores, matched: Scores) -> list[str]:
        """Return the strong matches further off, unless one work has most of the answer or the case is the asker's."""
        close = Counter(work_of(key) for key, gap in gaps.items() if gap <= weights.NEAR_GAP)
        is_in_one_work = close.total() > _BEST and 2 * max(close.values()) > close.total()
        if is_in_one_work or is_personal(self._asked):
            return []
        # Only the reranker's scores say how strong a match is in itself.
        reranked = [key for key, gap in gaps.items() if gap <= weights.FAR_GAP and self._matcher.scorer(key).is_english]
        return [key for key in reranked if matched[key] >= weights.STRONG_MATCH]

    def _hit(self, key: str, with_key_sentences: bool) -> Hit | None:
        work, passage = self._matcher.passage(key)
        if not (sentences := work.quotable(passage)):
            return None
        scores = np.zeros(len(sentences))
        if with_key_sentences and self._corpus.has_key_sentences and len(sentences) > 1:
            scorer = self._matcher.scorer(key)
            texts = [sentence.text for sentence in sentences]
            by_query = [scorer.sentence_scores(text, texts) for text in self._clauses or self._wordings]
            scores = np.max(by_query, axis=0) if self._clauses else np.mean(by_query, axis=0)
        first_two = np.argsort(-scores, kind="stable")[:2]
        starts = [sentences[n].start for n in first_two if scores[n] >= scores.max() - _KEY_SENTENCE_GAP]
        return work.hit(passage, sentences, starts).replace(source=self._corpus.weighted(work.source))


def _links_to(passage: Passage, source: Source) -> bool:
    return not set(map(str.casefold, passage.links)).isdisjoint(map(str.casefold, source.names))
