"""A topic's concepts, schools and neighbours, named by the titles, headings and links of its sources."""

import math
from collections import Counter
from collections.abc import Sequence

from drp._models import Models
from drp._reasoners.extractive import outlines
from drp._records import Chart, Inquiry, Survey
from drp._retrieval.work import Work
from drp._text.words import holds_phrase, term_set, word_count, words

_CONCEPTS, _SCHOOLS, _NEIGHBOURS, _QUESTIONS = 9, 7, 4, 4
_FEWEST_SECTIONS = 3  # of the concepts, where the topic's own work has so many
_LONGEST_NAME = 8  # words
_INSIDE = 1 / 3  # share of its passages that have to name the topic, for a work to be inside it
# Beside a work's cosine with the topic's passages: that share, and each doubling of the links that lead to it.
_SHARE_WEIGHT, _LINK_WEIGHT = 0.25, 0.1
_CENTRE_PASSAGES = 12


def chart(topic: str, survey: Survey, asked: Sequence[Inquiry], models: Models) -> Chart:
    """Return what the first loop's sources show of a topic; before any research, the topic as the one question."""
    if not asked:
        return Chart(questions=[topic])
    # Research on a concept is full of that concept, so only the first loop has a say.
    first = {inquiry.id for inquiry in asked if inquiry.loop == 1}
    findings = [finding for finding in survey.findings if finding.sub_query in first]
    if not findings:
        return Chart()
    sources = {source.id: source for source in [*(finding.source for finding in findings), *survey.linked]}
    works = [Work(source, survey.documents[source.digest]) for source in sources.values()]
    main = outlines.main_work(topic, works)
    centre = list(map(main.in_context, main.passages)) if main else [finding.quote.text for finding in findings]
    others = [work for work in works if work is not main and _is_name(work.source.title, topic)]
    ranked = _by_centrality(topic, others, main, centre[:_CENTRE_PASSAGES], models)

    links = outlines.links_of(main) if main else []
    linked = _linked(links, works)
    inside = [work for work in ranked if work in linked or _topic_share(topic, work) >= _INSIDE]
    schools = _schools(topic, main, inside) if main else []
    titles = [work.source.title for work in inside if work not in schools]
    headings = [name for name in outlines.sections(main) if _is_name(name, topic)] if main else []
    headings = headings[: max(_FEWEST_SECTIONS, _CONCEPTS - len(titles))]
    unwritten = [name for name in links if _is_unwritten(name, topic, works)]
    concepts = list({term_set(name): name for name in [*headings, *titles, *unwritten]}.values())[:_CONCEPTS]

    beyond = [work for work in ranked if work not in inside and _topic_share(topic, work) > 0]
    # A link shows that the word is meant in the topic's sense.
    linking = [work for work in beyond if main and outlines.leads_to(work.document, work.document.sentences, main)]
    # What no work of its own explains is researched first. A heading or a bare link needs the topic for its sense.
    to_research = sorted(concepts, key=lambda name: (name not in unwritten, name not in titles))[:_QUESTIONS]
    return Chart(
        concepts=concepts,
        schools=[work.source.title for work in schools],
        neighbours=[work.source.title for work in linking or beyond][:_NEIGHBOURS],
        questions=[
            name if name in titles or holds_phrase(name, topic) else f"{name} ({topic})" for name in to_research
        ],
    )


def _is_name(name: str, topic: str) -> bool:
    """Return whether it can name a concept, as a date, a headline and the topic itself cannot."""
    is_date = any(word.replace("-", "").isdigit() and len(word) >= 4 for word in words(name))
    return bool(term_set(name) - term_set(topic)) and word_count(name) <= _LONGEST_NAME and not is_date


def _is_unwritten(link: str, topic: str, works: Sequence[Work]) -> bool:
    """Return whether a link names a note that does not exist, rather than an attachment."""
    return _is_name(link, topic) and "." not in link and not outlines.named(link, works)


def _linked(links: Sequence[str], works: Sequence[Work]) -> list[Work]:
    found = [outlines.named(link, works) for link in links]
    return [work for work in found if work]


def _topic_share(topic: str, work: Work) -> float:
    """Return the share of a work's passages that name the topic, or are filed under it."""
    texts = [f"{work.labels(passage)}\n{passage.text}" for passage in work.passages]
    return sum(term_set(topic) <= term_set(text) for text in texts) / len(texts)


def _by_centrality(
    topic: str, works: Sequence[Work], main: Work | None, centre: list[str], models: Models
) -> list[Work]:
    """Return the works that have an opening to quote, the most central to the topic first."""
    works = [work for work in works if outlines.opening(work)]
    shares = [_topic_share(topic, work) for work in works]
    voters = [work for work, share in zip(works, shares, strict=True) if share >= _INSIDE]
    if main:
        voters += [main, main]
    votes = Counter(term_set(link) for work in voters for link in outlines.links_of(work))
    cosines = [0.0] * len(works)
    if works and (embedder := models.embedder):
        mean = embedder.embed(centre).mean(axis=0)
        openings = embedder.embed([work.in_context(work.passages[0]) for work in works])
        cosines = (openings @ mean / math.sqrt(mean @ mean)).tolist()
    scores = {}
    for work, share, cosine in zip(works, shares, cosines, strict=True):
        links = sum(votes[name] for name in set(map(term_set, work.source.names)))
        scores[work.source.id] = cosine + _SHARE_WEIGHT * share + _LINK_WEIGHT * math.log2(1 + links)
    return sorted(works, key=lambda work: -scores[work.source.id])


def _schools(topic: str, main: Work, inside: Sequence[Work]) -> list[Work]:
    """Return the works that the topic's own work lists as alternatives, and those that they set themselves beside."""
    listed = [sentence for sentences in outlines.alternatives(main, topic) for sentence in sentences]
    # A link in the middle of an item explains a word. One that ends a short item names an example.
    examples = [sentence for sentence in listed if outlines.is_pointer(main.document, sentence, at_end=True)]
    schools = _linked(outlines.links_in(main.document, examples), inside)
    # What the topic's own work links to elsewhere is vocabulary, which every school shares.
    unlinked = [work for work in inside if not outlines.leads_to(main.document, main.document.sentences, work)]
    for school in schools:  # which grows on the way
        links = outlines.links_in(school.document, outlines.opening(school))
        schools += [work for work in _linked(links, unlinked) if work not in schools]
    return [work for work in inside if work in schools][:_SCHOOLS]
