"""The next step of a question that describes its subject, such as "Where was the author of Dune born?"."""

from collections import defaultdict
from collections.abc import Collection

from drp._documents.passages import Passage
from drp._retrieval.keywords import Keywords, index_terms
from drp._retrieval.work import Work, work_of
from drp._text.language import ENGLISH
from drp._text.phrases import names
from drp._text.questions import subject_words
from drp._text.words import term_set

_MOST_NAMES, _PASSAGES_PER_NAME = 20, 12
_TITLE_BONUS = 1.6  # for a work that is named after the name, against one that mentions it
_REST_WEIGHT = 0.7  # of the question's unanswered words, where the rarest name counts 1


def hop_candidates(keywords: Keywords, question: str, work: Work, passage: Passage) -> dict[str, float]:
    """Return the passages of other works that share a name or a link with this one, each with its promise."""
    said = index_terms(f"{work.labels(passage)}\n{passage.text}")
    rest = " ".join(word for word in subject_words(question, ENGLISH) if not term_set(word) <= said)
    known = term_set(f"{question} {work.labels(passage)}")
    fresh = [name for name in dict.fromkeys([*passage.links, *names(passage.text)]) if term_set(name) - known]
    if not rest:
        return {}
    on_rest, promise = keywords.search(rest, 200), defaultdict[str, float](float)
    for name in fresh[:_MOST_NAMES]:
        titled: Collection[str] = keywords.holding(name, rest, _PASSAGES_PER_NAME, in_title=True)
        rarity = keywords.rarity(name)
        for key in [*titled, *keywords.holding(name, rest, _PASSAGES_PER_NAME)]:
            if work_of(key) != work.source.id:
                link = rarity * _TITLE_BONUS if key in titled else rarity
                promise[key] = max(promise[key], link + _REST_WEIGHT * on_rest.get(key, 0.0))
    return promise
