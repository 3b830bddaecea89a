"""Search for a query that is still being typed: by keyword alone, with the last word as a prefix."""

import re

from drp._models import Models
from drp._records import Hits, Query
from drp._retrieval.corpus import Corpus
from drp._retrieval.matching import Matcher, best_keys
from drp._retrieval.spelling import corrected, corrections
from drp._retrieval.weights import FIRST_STAGE
from drp._text.words import subject_terms, term_set, words


def instant_search(corpus: Corpus, query: Query, models: Models, limit: int) -> Hits:
    """Return the best passages. The hits' `corrections` also say how the last word was completed."""
    matcher, keywords = Matcher(corpus, query, models), corpus.keywords
    text, prefix = _split(query.text)
    if not (completions := keywords.completions(prefix)):
        text, prefix = query.text, ""
    has_unknown_word = any(term_set(word) and not keywords.frequency(word) for word in words(text))
    embedder = models.embedder if has_unknown_word else None
    read_as = corrections(text, keywords, embedder, matcher.text) if embedder else {}
    scores = keywords.search_prefix(corrected(text, read_as), prefix, FIRST_STAGE)
    if prefix:
        read_as[prefix] = " ".join(completions)
    return Hits(hits=matcher.hits(scores, matcher.admitted(best_keys(scores), limit)), corrections=read_as)


def _split(typed: str) -> tuple[str, str]:
    """Return the finished words and the last one. After other words, "the" is not the start of "theory"."""
    prefix = re.split(r"[\W_]", typed)[-1]
    text = typed.removesuffix(prefix)
    return (typed, "") if subject_terms(text) and not term_set(prefix) else (text, prefix)
