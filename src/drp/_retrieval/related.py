"""Finds the notes that are most like a given one."""

from collections import Counter

from drp._models import Models
from drp._models.embedder import unit
from drp._records import Hits, Query
from drp._retrieval.corpus import Corpus
from drp._retrieval.listing import spread
from drp._retrieval.matching import Matcher, best_keys
from drp._retrieval.weights import FIRST_STAGE, POOL
from drp._retrieval.work import Work, work_of
from drp._text.words import term_set, words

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
