"""Plans from the question's own parts, then from what the vault holds, then from the kind of question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from drp._reasoners.extractive import aspects
from drp._reasoners.extractive.aspects import Aspect, aspects_named
from drp._reasoners.extractive.clauses import clauses, without_attributions
from drp._reasoners.extractive.parsing import Kind, Parsed, is_question, parse
from drp._reasoners.extractive.topics import is_plural, key_phrases
from drp._records import Dimension, Finding, Plan, Question, SubQuery
from drp._text.lexicon import PRONOUNS, QUESTION_WORDS, is_verb, wordset
from drp._text.phrases import noun_phrases
from drp._text.words import counted, overlap, subject_terms, term_set, words

_FEWEST, _ROOMY, _MOST = 3, 5, 7
_MOST_DIMENSIONS = 3
_THEME_RELEVANCE = 0.75
_MOST_THEMES = 2

_FACETS: dict[Kind, list[Aspect]] = {
    "comparison": [aspects.TRADE_OFFS],
    "cause": [aspects.EVIDENCE, aspects.EFFECTS],
    "effect": [aspects.EVIDENCE],
    "debate": [aspects.EVIDENCE, aspects.AGAINST],
    "how-to": [aspects.NEEDS, aspects.MISTAKES],
    "mechanism": [aspects.DEFINITION, aspects.EXAMPLES, aspects.LIMITS],
    "definition": [aspects.WORKINGS, aspects.EXAMPLES, aspects.LIMITS],
    "fact": [],
    "survey": [aspects.DEFINITION, aspects.EXAMPLES, aspects.LIMITS],
}
_STOCK_HEADINGS = term_set(
    """introduction overview summary abstract background conclusion conclusions notes references readings links
    resources discussion results methods appendix acknowledgements misc todo ideas thoughts log index quotes
    january february march april may june july august september october november december"""
)
_SENTENCE_WORDS = PRONOUNS | QUESTION_WORDS | wordset("is are a an")


def plan(question: Question, survey: Sequence[Finding]) -> Plan:
    parsed = parse(question.text)
    asked = [sub_query(text, question) for text in _asked(question, parsed)][:_MOST]
    chosen = _extended([], iter(asked), _MOST)
    own = len(chosen)
    chosen = _extended(chosen, _rival_facets(parsed), _ROOMY)
    if parsed.kind != "fact" and own < _FEWEST:
        chosen = _extended(chosen, _themes(parsed, question, survey), min(_ROOMY, len(chosen) + _MOST_THEMES))
    chosen = _extended(chosen, _facets(parsed, was_split=len(clauses(parsed.parts[0])) > 1), _FEWEST)
    return Plan(sub_queries=chosen, topic=parsed.topic, reasons=_reasons(chosen, parsed.kind))


def sub_query(text: str, question: Question) -> SubQuery:
    parsed = parse(text)
    named = aspects_named(text.replace(parsed.topic, ""))
    beyond_topic = subject_terms(text) - subject_terms(parsed.topic)
    if named and len(beyond_topic) <= len(named) + 1:  # little is asked but the aspect itself
        return _of_aspects(text, named, parsed.topic).but(origin="question", sources_needed=_needed(parsed))
    phrases = sorted(noun_phrases(text), key=lambda phrase: -len(phrase))[:_MOST_DIMENSIONS]
    return SubQuery(
        text=text,
        dimensions=[Dimension(name=phrase, cues=words(phrase)) for phrase in phrases],
        sources_needed=1 if text not in parse(question.text).parts else _needed(parsed),
    )


def _needed(parsed: Parsed) -> int:
    return 1 if parsed.kind in ("fact", "definition") else 2


def _asked(question: Question, parsed: Parsed) -> Iterator[str]:
    for answer in question.answers:
        if is_question(answer) and subject_terms(answer) & subject_terms(parsed.topic):
            yield from parse(answer).parts
        elif subject_terms(answer):
            yield f"What is known about {parsed.topic} with regard to {answer.rstrip('?.! ')}?"
    for part in parsed.parts:
        named = aspects_named(part.replace(parsed.topic, ""))
        if len(named) > 1 and sub_query(part, question).cues and parsed.kind != "how-to":
            yield from (_facet(aspect, parsed).text for aspect in named)  # "the pros and cons of ..."
        else:
            yield from clauses(part)


def _extended(chosen: list[SubQuery], offered: Iterator[SubQuery], size: int) -> list[SubQuery]:
    chosen = list(chosen)
    while len(chosen) < size and (candidate := next(offered, None)):
        if not any(_repeats(candidate, earlier) for earlier in chosen):
            chosen.append(candidate)
    return chosen


def _repeats(a: SubQuery, b: SubQuery) -> bool:
    if a.cues and a.cues == b.cues:
        return a.topic == b.topic
    return a.text == b.text or (
        not a.cues and not b.cues and overlap(subject_terms(a.text), subject_terms(b.text)) > 0.85
    )


def _of_aspects(text: str, named: Sequence[Aspect], topic: str) -> SubQuery:
    return SubQuery(
        text=text,
        label=named[0].label,
        topic=topic,
        cues=[cue for aspect in named for cue in aspect.cues],
        origin="facet",
        dimensions=[Dimension(name=aspect.label) for aspect in named[:1]],
    )


def _facet(aspect: Aspect, parsed: Parsed) -> SubQuery:
    topic, claim = parsed.topic, parsed.proposition if parsed.kind in ("cause", "effect", "debate") else ""
    text = aspect.template.format(
        topic=topic,
        action=parsed.action or f"deal with {topic}",
        on_it=f"that {claim}" if claim else f"on {topic}",
        of_it=f"if {claim}" if claim else f"of {topic}",
        the_view=f"the view that {claim}" if claim else topic,
        **({"is": "are", "does": "do"} if is_plural(topic) else {"is": "is", "does": "does"}),
    )
    return _of_aspects(text, [aspect], claim if claim and claim in text else topic)


def _about(subject: str, text: str, topic: str = "") -> SubQuery:
    dimension = Dimension(name=subject, cues=words(subject))
    return SubQuery(text=text, label=subject, topic=topic or subject, origin="facet", dimensions=[dimension])


def _rival_facets(parsed: Parsed) -> Iterator[SubQuery]:
    for rival in parsed.rivals:
        yield _about(rival, _facet(aspects.WORKINGS, replace(parsed, topic=rival)).text)


def _facets(parsed: Parsed, was_split: bool) -> Iterator[SubQuery]:
    """The facets of its kind; then, or where it has no one topic, background on what it names."""
    if not was_split:
        yield from (_facet(aspect, parsed) for aspect in _FACETS[parsed.kind])
    for phrase in key_phrases(without_attributions(parsed.parts[0])):
        yield _about(phrase, f"What is known about {phrase}?")
    yield from (_facet(aspect, parsed) for aspect in (aspects.EVIDENCE, aspects.OPEN, aspects.EXAMPLES))


def _themes(parsed: Parsed, question: Question, survey: Sequence[Finding]) -> Iterator[SubQuery]:
    """Notes and headings under which the vault files what it knows on the question."""
    weight: dict[str, float] = {}
    for finding in survey:
        theme = _theme(finding, parsed.topic, subject_terms(question.in_full))
        if theme and finding.relevance >= _THEME_RELEVANCE:
            weight[theme] = weight.get(theme, 0) + finding.relevance
    for theme in sorted(weight, key=lambda theme: -weight[theme]):
        if subject_terms(parsed.topic) <= term_set(theme):
            text = f"What is known about {theme}?"
        else:
            text = f"How {'do' if is_plural(theme) else 'does'} {theme} relate to {parsed.topic}?"
        new_words = [word for word in words(theme) if term_set(word) - subject_terms(question.in_full)]
        yield _about(theme, text, " ".join(new_words)).but(origin="vault")


def _theme(finding: Finding, topic: str, asked: frozenset[str]) -> str:
    """The finding's heading where its note is about the topic, else the note's title; if that is a term."""
    source = finding.source
    is_on_topic = any(subject_terms(topic) <= term_set(name) for name in [source.title, *source.aliases])
    name = re.sub(r" ?\(.*?\)", "", finding.quote.heading if is_on_topic else source.title).replace(" + ", " and ")
    parts = name.split()
    if not 0 < len(parts) <= 4 or not re.fullmatch(r"[^\W\d][\w '’-]*", name) or aspects_named(name):
        return ""
    lowered = [part.lower() for part in parts]
    if term_set(name) <= asked or term_set(name) & _STOCK_HEADINGS or _SENTENCE_WORDS.intersection(lowered):
        return ""
    if is_verb(lowered[0]) and len(parts) > 2:
        return ""
    name = _in_running_text(name, finding.text)
    return f"{name} {topic}" if is_on_topic and name.endswith("-based") else name


def _in_running_text(title: str, sample: str) -> str:
    """A title without its title case, as far as that can be told."""
    used = set(words(sample)[1:])
    return " ".join(w if w in used or not w[1:].islower() else w.lower() for w in title.split())


def _reasons(chosen: Sequence[SubQuery], kind: Kind) -> list[str]:
    why = {
        "question": "from the question's own parts",
        "vault": "from themes under which the vault files this topic",
        "facet": f"from what a question of this kind ({kind}) needs",
    }
    counts = {origin: sum(sub.origin == origin for sub in chosen) for origin in why}
    return [f"{counted(n, 'sub-query', 'sub-queries')} {why[origin]}" for origin, n in counts.items() if n]
