"""The main passages of a period or a document, for a question that has no subject to rank them by."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from drp._documents.passages import Passage
from drp._records import Hit, Hits
from drp._retrieval.work import Work
from drp._sequences import round_robin
from drp._text.lexicon import wordset
from drp._text.words import term_set, words

T = TypeVar("T")

MOST_PASSAGES = 40  # under the default word cap, each then still has a sentence or two
_SUMMARY_PASSAGES = 12  # of a document that has fewer sections
_BACK_MATTER = wordset("references bibliography acknowledgements acknowledgments contents")


def listing(passages: Sequence[tuple[Work, Passage]], is_by_day: bool, relevance: float) -> Hits:
    """Return the main passage of each day or section, then the second of each, and so on."""
    centrality = _centrality([passage.text for _, passage in passages])
    groups = defaultdict[Hashable, list[tuple[Work, Passage]]](list)
    for work, passage in passages:
        if is_by_day:
            groups[work.day(passage) or work.source.id].append((work, passage))
        elif not _is_back_matter(passage):
            page = None if passage.headings else work.document.sentences[passage.first].page
            groups[work.source.id, passage.headings, page].append((work, passage))
    ranked = []
    for group in spread(list(groups.values()), MOST_PASSAGES):
        # A document's opening passage comes first, and then the most central.
        ranked.append(sorted(group, key=lambda found: (found[1].first > 0, -centrality(found[1].text))))
    is_summary = not is_by_day and len({work.source.id for work, _ in passages}) == 1
    count = max(_SUMMARY_PASSAGES, len(ranked)) if is_summary else MOST_PASSAGES
    chosen = round_robin(ranked)[:count]
    hits = filter(None, (_hit(work, passage, centrality) for work, passage in chosen))
    verdict = {"relevance": relevance, "is_evidence": True}
    return Hits(hits=[hit.replace(score=-place, **verdict) for place, hit in enumerate(hits)], unknown_terms=[])


def spread(items: Sequence[T], count: int) -> list[T]:
    """Return at most so many items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[place * (len(items) - 1) // (count - 1)] for place in range(count)]


def _centrality(texts: Sequence[str]) -> Callable[[str], float]:
    """Return a measure of how far a text uses the words that recur in these texts."""
    counts = Counter(term for text in texts for term in term_set(text) if term.isalpha())

    def centrality(text: str) -> float:
        terms = term_set(text)
        return math.fsum(math.log(counts[term] or 1) for term in terms) / math.sqrt(len(terms) or 1)

    return centrality


def _is_back_matter(passage: Passage) -> bool:
    for heading in passage.headings:
        name = [word for word in words(heading.lower()) if word.isalpha()]
        if len(name) == 1 and name[0] in _BACK_MATTER:
            return True
    return False


def _hit(work: Work, passage: Passage, centrality: Callable[[str], float]) -> Hit | None:
    if not (sentences := work.quotable(passage)):
        return None
    key = max(sentences, key=lambda sentence: centrality(sentence.text))
    return work.hit(passage, sentences, [key.start])
