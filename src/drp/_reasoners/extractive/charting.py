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
_NO_TERM = re.compile(r"(?:ed|ant|ous|ible|able|ive|ful|less|ally| \w)$")  # an adjective, or "node B"
_MARKED = re.compile(r"\[\[(?:[^\]|]*[|/])?([^\]|#]+)[^\]]*\]\]|\*\*([^*\n]{3,50}?):?\*\*")


def chart(topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
    if not asked:
        return Chart(questions=_opening(topic))
    # Research on a concept is full of that concept, so only the questions on the topic itself have a say.
    broad = {each.id for each in asked if each.question in [*_opening(topic), _plainly(topic)]}
    findings = list({f.place: f for f in survey.findings if f.sub_query in broad and _is_on(topic, f)}.values())
    concepts = _distinct(_concepts(topic, findings, survey), topic)[:_MOST_CONCEPTS]
    neighbours = _distinct([*concepts, *_neighbours(topic, findings)], topic)[len(concepts) :]
    undefined = [name for name in concepts if not any(defines(finding.text, name) for finding in findings)]
    return Chart(
        concepts=concepts,
        neighbours=neighbours[:_MOST_NEIGHBOURS],
        questions=[_about(name, topic) for name in undefined] if findings else [_plainly(topic)],
    )


def _plainly(topic: str) -> str:
    return f"What is known about {topic}?"


def _about(name: str, topic: str) -> str:
    return f"What {_is(name)} {name}{f' in {topic}' * (not topic_terms(topic) <= term_set(name))}?"


def _is(name: str) -> str:
    return "are" if is_plural(name) else "is"


def _opening(topic: str) -> list[str]:
    return [
        f"What {_is(topic)} {topic}?",
        f"What are the main types of {topic}?",
        f"What are the drawbacks and benefits of {topic}?",
        f"What are the controversies around {topic}?",
    ]


def _is_on(topic: str, finding: Finding) -> bool:
    wanted = topic_terms(topic)
    said = term_set(f"{finding.source.known_as} {finding.quote.heading} {finding.text}")
    return len(wanted & said) >= 2 * len(wanted) / 3


def _concepts(topic: str, findings: Sequence[Finding], survey: Survey) -> list[str]:
    """A term counts by how many findings and sources use it, and by what the work named after the topic makes of it."""
    homes = [survey.documents[digest] for digest in _homes(topic, findings)]
    at_home = [sentence for home in homes for sentence in home.sentences[:_LONGEST_READ]]
    said = list(dict.fromkeys([*(finding.text for finding in findings), *(sentence.text for sentence in at_home)]))
    marked = {name for text in [*(h.text for h in homes), *(f.quote.quote for f in findings)] for name in _marks(text)}
    announced = {sentence.heading for sentence in at_home}
    marks = {term_set(name) for name in marked | announced}
    merits: dict[str, float] = {}
    for name in dict.fromkeys([*sorted(marked | announced), *_recurring(said)]):
        sources = len({finding.source.id for finding in findings if holds_phrase(finding.text, name)})
        uses = [text for text in said if holds_phrase(text, name)]
        own = term_set(name) - topic_terms(topic)
        is_attested = len(uses) >= 1 if term_set(name) in marks else len(uses) + sources >= 5
        if sources and is_attested and (term := _as_name(name, uses, topic)):
            # One everyday word, such as "order", is marked and repeated in every field.
            merits[term] = math.log(sources * len(uses)) + 1.5 * (term_set(name) in marks) + 2.5 * (len(own) > 1)
    return sorted(merits, key=lambda name: -merits[name])


def _homes(topic: str, findings: Sequence[Finding]) -> list[str]:
    """The digests of the works on the topic whose names add least to it."""
    filed = {f.source.digest: f.source for f in findings if is_filed_under(f.source, topic)}
    wanted = topic_terms(topic)
    extra = {d: min(len(t - wanted) for t in map(term_set, s.names) if wanted <= t) for d, s in filed.items()}
    return [digest for digest in filed if extra[digest] == min(extra.values())][:3]


def _as_name(name: str, uses: Sequence[str], topic: str) -> str:
    term = as_used(name, uses).removeprefix("the ")
    if term.endswith("-based"):
        return f"{term} {topic}"
    return "" if _NO_TERM.search(term) else term


def _marks(text: str) -> Iterator[str]:
    return ((match[1] or match[2]).strip() for match in _MARKED.finditer(text))


def _recurring(texts: Sequence[str]) -> list[str]:
    """A single word that nobody marks is too seldom a term, unless it is an acronym."""
    phrases = dict.fromkeys(phrase for text in texts for phrase in noun_phrases(text))
    return [phrase for phrase in phrases if " " in phrase or "-" in phrase or phrase[:3].isupper()]


def _neighbours(topic: str, findings: Sequence[Finding]) -> list[str]:
    """The other subjects under which the topic comes up, and those that its findings link to."""
    elsewhere = [f.source.title for f in findings if not topic_terms(topic) & term_set(f.source.known_as)]
    names = Counter([*elsewhere, *(name for finding in findings for name in _marks(finding.quote.quote))])
    said = [finding.text for finding in findings]
    return [term for name, _ in names.most_common() if (term := _as_name(name, said, topic))]


def _distinct(names: Sequence[str], topic: str) -> list[str]:
    """Without the topic itself, short forms, and any name that is part of a better one or has it as a part."""
    kept: dict[frozenset[str], str] = {}
    for name in names:
        own = term_set(name) - topic_terms(topic)
        is_short_form = any(_abbreviates(name, other) for other in [topic, *names[:30]])
        if own and not is_short_form and not any(own <= other or other <= own for other in kept):
            kept[own] = name
    return list(kept.values())


def _abbreviates(name: str, other: str) -> bool:
    initials = "".join(word[0] for word in re.split(r"[\s-]+", other) if word).upper()
    return name.removesuffix("s").isupper() and len(initials) > 1 and name.removesuffix("s") in initials
