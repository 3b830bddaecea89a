"""The concepts and neighbours of a topic, from the terms that its sources mark and repeat."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from drp._reasoners.extractive.themes import as_used
from drp._reasoners.extractive.topics import is_filed_under, is_plural, topic_terms
from drp._records import Chart, Finding, Inquiry, Survey
from drp._text.phrases import defines, noun_phrases
from drp._text.words import holds_phrase, term_set

_MOST_CONCEPTS, _MOST_NEIGHBOURS = 7, 5
_LONGEST_READ = 400  # sentences of a work on the topic
# A link, or bold type: how writers mark the terms that matter.
_MARKED = re.compile(r"\[\[(?:[^\]|]*[|/])?([^\]|#]+)[^\]]*\]\]|\*\*([^*\n]{3,50}?):?\*\*")


def chart(topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
    if not asked:
        return Chart(questions=_opening(topic))
    findings = list({f.place: f for f in survey.findings if _is_on(topic, f)}.values())
    neighbours = _neighbours(topic, findings)
    concepts = _distinct(_concepts(topic, findings, survey), topic)[:_MOST_CONCEPTS]
    undefined = [name for name in concepts if not any(defines(f.text, name) for f in survey.findings)]
    questions = [f"What {_is(name)} {name} in the context of {topic}?" for name in undefined]
    return Chart(
        concepts=concepts,
        neighbours=_distinct([*concepts, *neighbours], topic)[len(concepts) :][:_MOST_NEIGHBOURS],
        questions=questions if findings else [f"What is known about {topic}?"],
    )


def _is(name: str) -> str:
    return "are" if is_plural(name) else "is"


def _opening(topic: str) -> list[str]:
    return [
        f"What {_is(topic)} {topic}?",
        f"What are the main types of {topic}?",
        f"What are the drawbacks and benefits of {topic}?",
        f"What are the open problems of {topic}?",
    ]


def _is_on(topic: str, finding: Finding) -> bool:
    wanted = topic_terms(topic)
    said = term_set(f"{finding.source.known_as} {finding.quote.heading} {finding.text}")
    return len(wanted & said) >= 2 * len(wanted) / 3


def _concepts(topic: str, findings: Sequence[Finding], survey: Survey) -> list[str]:
    """A term counts by how many findings and sources use it, and by whether a work on the topic marks it."""
    homes = [
        survey.documents[d] for d in dict.fromkeys(f.source.digest for f in findings if is_filed_under(f.source, topic))
    ]
    said = [finding.text for finding in findings]
    at_home = [sentence.text for home in homes for sentence in home.sentences[:_LONGEST_READ]]
    marked = [
        name for text in [*(home.text for home in homes), *(f.quote.quote for f in findings)] for name in _marks(text)
    ]
    marked += [sentence.heading for home in homes for sentence in home.sentences[:_LONGEST_READ]]
    merits: dict[str, float] = {}
    for name in dict.fromkeys([*marked, *_recurring(said)]):
        users = [finding for finding in findings if holds_phrase(finding.text, name)]
        uses = sum(holds_phrase(text, name) for text in at_home) if users else 0
        if len(users) + uses / 2 >= 2 and (term := as_used(name, [finding.text for finding in users])):
            sources = len({finding.source.id for finding in users})
            merit = math.log(len(users) * sources * (1 + uses)) + 1.5 * (name in marked) + len(term_set(name))
            merits[f"{term} {topic}" if term.endswith("-based") else term.removeprefix("the ")] = merit
    return sorted(merits, key=lambda name: -merits[name])


def _marks(text: str) -> Iterator[str]:
    return ((match[1] or match[2]).strip() for match in _MARKED.finditer(text))


def _recurring(texts: Sequence[str]) -> list[str]:
    """A single word that nobody marks is too seldom a term, unless it is an acronym."""
    phrases = Counter(phrase for text in texts for phrase in noun_phrases(text))
    return [phrase for phrase in phrases if " " in phrase or "-" in phrase or phrase[:3].isupper()]


def _neighbours(topic: str, findings: Sequence[Finding]) -> list[str]:
    """The other subjects under which the topic comes up, and those that its findings link to."""
    elsewhere = [f.source.title for f in findings if not topic_terms(topic) & term_set(f.source.known_as)]
    names = Counter([*elsewhere, *(name for finding in findings for name in _marks(finding.quote.quote))])
    said = [finding.text for finding in findings]
    return [term.removeprefix("the ") for name, _ in names.most_common() if (term := as_used(name, said))]


def _distinct(names: Sequence[str], topic: str) -> list[str]:
    """Without the topic itself, and without a name that is part of a better one or has it as a part."""
    kept: dict[frozenset[str], str] = {}
    for name in names:
        own = term_set(name) - topic_terms(topic)
        if own and not any(own <= other or other <= own for other in kept):
            kept[own] = name
    return list(kept.values())
