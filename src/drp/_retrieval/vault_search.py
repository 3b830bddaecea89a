"""The ways to search a vault: by a query, by a query that is still being typed, and by a note."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice

from drp._models import Models
from drp._models.embedder import unit
from drp._records import Hits, Query
from drp._retrieval import ranker
from drp._retrieval.acronyms import acronym_readings
from drp._retrieval.corpus import Corpus
from drp._retrieval.listing import spread
from drp._retrieval.matching import Matcher, best_keys
from drp._retrieval.spelling import apply_corrections, corrections
from drp._retrieval.weights import FIRST_STAGE, POOL
from drp._retrieval.work import Work, work_of
from drp._text.language import is_english, language_of
from drp._text.words import flat, subject_terms, term_set, word_count, words
from drp._verify.relevance import CLEAR_ANSWER

_MOST_READINGS = 3  # each costs a search
_FEWEST_PASTED_WORDS = 4
_LEAST_PASTED_SHARE = 0.25  # of the question; less is a name or a title
_PASTED_CANDIDATES = 3  # passages


def search(corpus: Corpus, query: Query, models: Models) -> Hits:
    found = ranker.search(corpus, query, models)
    if pasted := _pasted_sentence(corpus, query.intent or query.text):
        pasted_query = query.replace(text=pasted, context="", focus="", intent="")
        return _with_first(found, ranker.search(corpus, pasted_query, models))
    if _relevance(found) >= CLEAR_ANSWER:
        return found
    readings = acronym_readings(corpus, query, models)
    if _relevance(found):  # words that the notes use, and that found something, mean what they say: IP has two senses
        readings = (reading for reading in readings if not any(map(corpus.keywords.holds, reading)))
    for reading in islice(readings, _MOST_READINGS):
        reworded = {name: apply_corrections(getattr(query, name), reading) for name in ("text", "focus", "intent")}
        again = ranker.search(corpus, query.replace(**reworded), models)
        # Any answer is better than none, but only a clear one takes another's place.
        if _relevance(again) > (CLEAR_ANSWER if _relevance(found) else 0.0):
            return again.replace(corrections=again.corrections | reading)
    return found


def _relevance(found: Hits) -> float:
    return max((hit.relevance for hit in found.hits if hit.is_evidence), default=0.0)


def _with_first(found: Hits, for_pasted: Hits) -> Hits:
    """Return the hits, with the passage that holds a pasted sentence first."""
    if not for_pasted.hits:
        return found
    holder = for_pasted.hits[0]
    best = max(hit.score for hit in [holder, *found.hits])
    first = holder.replace(score=best + 1, relevance=1.0, is_evidence=True, is_brief=False)
    others = [hit for hit in found.hits if (hit.source.id, hit.start) != (holder.source.id, holder.start)]
    return found.replace(hits=[first, *others])


def _pasted_sentence(corpus: Corpus, question: str) -> str:
    """Return the longest stretch of the question that a passage holds, if the rest is in another language."""
    typed = question.lower()
    for _, passage in filter(None, map(corpus.passage, corpus.keywords.search(question, _PASTED_CANDIDATES))):
        if is_english(question) and is_english(passage.text):
            continue
        match = SequenceMatcher(None, typed, flat(passage.text).lower(), autojunk=False).find_longest_match()
        start, end = match.a, match.a + match.size
        shared, rest = question[start:end].strip(), f"{question[:start]} {question[end:]}"
        is_long = word_count(shared) >= max(_FEWEST_PASTED_WORDS, _LEAST_PASTED_SHARE * word_count(question))
        if is_long and word_count(rest) > 1 and _differ_in_language(shared, rest, passage.text):
            return shared
    return ""


def _differ_in_language(shared: str, rest: str, passage: str) -> bool:
    # A short sentence may show no sign of its language, so its passage speaks for it too.
    if not is_english(rest):
        return language_of(rest) not in (language_of(shared), language_of(passage))
    return not (is_english(shared) and is_english(passage))


def instant_search(corpus: Corpus, query: Query, models: Models, limit: int) -> Hits:
    """Return the best passages. The hits' `corrections` also say how the last word was completed."""
    matcher, keywords = Matcher(corpus, query, models), corpus.keywords
    text, prefix = _split(query.text)
    if not (completions := keywords.completions(prefix)):
        text, prefix = query.text, ""
    has_unknown_word = any(term_set(word) and not keywords.frequency(word) for word in words(text))
    embedder = models.embedder if has_unknown_word else None
    read_as = corrections(text, keywords, embedder, matcher.text) if embedder else {}
    scores = keywords.search_prefix(apply_corrections(text, read_as), prefix, FIRST_STAGE)
    if prefix:
        read_as[prefix] = " ".join(completions)
    return Hits(hits=matcher.hits(scores, matcher.admitted(best_keys(scores), limit)), corrections=read_as)


def _split(typed: str) -> tuple[str, str]:
    """Return the finished words and the last one. After other words, "the" is not the start of "theory"."""
    prefix = re.split(r"[\W_]", typed)[-1]
    text = typed.removesuffix(prefix)
    return (typed, "") if subject_terms(text) and not term_set(prefix) else (text, prefix)


_TYPICAL_WORDS = 12


def related(corpus: Corpus, note: Work, query: Query, models: Models) -> Hits:
    """Return the best passage of each other note, by cosine; by keyword where there is no embedder."""
    matcher = Matcher(corpus, query, models)
    own = [note.key(n) for n in range(len(note.passages))]
    by_keyword = corpus.keywords.search(_typical_words(corpus, note), FIRST_STAGE + len(own))
    scores = {key: score for key, score in by_keyword.items() if key not in own}
    if own and models.embedder:
        centre = unit(corpus.vectors(spread(own, POOL)).mean(axis=0))
        nearest = corpus.nearest(centre, FIRST_STAGE + len(own))
        keys = [key for key in dict.fromkeys([*nearest, *best_keys(scores, POOL)]) if key not in own]
        scores = dict(zip(keys, (corpus.vectors(keys) @ centre).tolist(), strict=True)) if keys else {}
    best: dict[str, str] = {}
    for key in matcher.admitted(best_keys(scores)):
        best.setdefault(work_of(key), key)
    return Hits(hits=matcher.hits(scores, best.values()))


def _typical_words(corpus: Corpus, note: Work) -> str:
    """Return the note's title, and the words that are frequent in it and rare elsewhere."""
    text = " ".join(passage.text for passage in note.passages)
    counts = Counter(filter(term_set, words(text.lower())))
    weights = {word: count * corpus.keywords.rarity(word) for word, count in counts.most_common(FIRST_STAGE)}
    return " ".join([note.source.title, *best_keys(weights, _TYPICAL_WORDS)])
