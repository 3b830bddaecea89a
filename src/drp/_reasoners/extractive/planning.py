"""Plans from the question's own parts, then from what the vault holds, then from the kind of question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from drp._reasoners.extractive import aspects
from drp._reasoners.extractive.aspects import Aspect, aspects_named
from drp._reasoners.extractive.clauses import clauses, without_attributions
from drp._reasoners.extractive.hints import source_hints
from drp._reasoners.extractive.hops import is_chain
from drp._reasoners.extractive.parsing import Kind, Parsed, parse
from drp._reasoners.extractive.themes import themes
from drp._reasoners.extractive.topics import is_plural, key_phrases, topic_terms
from drp._records import Dimension, Plan, Question, SubQuery, Survey
from drp._text.lexicon import PLAIN_WORDS
from drp._text.phrases import noun_phrases
from drp._text.words import counted, overlap, subject_terms, term_set, uses_cue, words

_FEWEST, _ROOMY, _MOST = 3, 5, 7
_MOST_DIMENSIONS = 3
_MOST_THEMES = 2
_HOW_IT_WORKS = re.compile(r"\bhow (?:does |do )?(?:it|they) works?\b", re.IGNORECASE)
_LONGEST_CLAIM = 18  # words
_PRAISE = re.compile(r"\b(?:good|best|great|successful) (?=[^aeiou])")

_FACETS: dict[Kind, list[Aspect]] = {
    "comparison": [aspects.TRADE_OFFS],
    "cause": [aspects.EVIDENCE, aspects.EFFECTS],
    "effect": [aspects.EVIDENCE],
    "debate": [aspects.AGAINST, aspects.IN_FAVOUR],
    "how-to": [aspects.NEEDS, aspects.MISTAKES],
    "mechanism": [aspects.DEFINITION, aspects.EXAMPLES, aspects.LIMITS],
    "definition": [aspects.WORKINGS, aspects.EXAMPLES, aspects.LIMITS],
    "fact": [],
    "survey": [aspects.DEFINITION, aspects.EXAMPLES, aspects.LIMITS],
}


def plan(question: Question, survey: Survey) -> Plan:
    parsed = parse(question.text)
    asked = [sub_query(text, question) for text in islice(_asked(question, parsed), _MOST)]
    chosen = _extended([], iter(asked), _MOST)
    chosen = _extended(chosen, _rivals(parsed), _ROOMY)
    own = len(chosen)
    if parsed.kind != "fact" and own < _FEWEST:
        chosen = _extended(chosen, _themes(parsed, question, survey), min(_ROOMY, len(chosen) + _MOST_THEMES))
    # However full the plan, a mechanism needs its definition and a debate its other side.
    size = max(_FEWEST, min(_ROOMY, len(chosen) + (parsed.kind in ("mechanism", "debate") and own < _FEWEST)))
    chosen = _extended(chosen, _facets(parsed, survey), size)
    return Plan(
        sub_queries=[sub.but(source_hints=source_hints(question.in_full)) for sub in chosen],
        topic=parsed.topic,
        title=_title(parsed),
        proposition=_in_doubt(parsed),
        reasons=_reasons(chosen, parsed.kind),
    )


def sub_query(text: str, question: Question) -> SubQuery:
    parsed = parse(text)
    named = aspects_named(text.replace(parsed.topic, ""))
    beyond_topic = subject_terms(text) - subject_terms(parsed.topic)
    if named and len(beyond_topic) <= len(named) + 1:  # little is asked but the aspect itself
        return _of_aspects(text, named, parsed.topic).but(origin="question", sources_needed=_needed(parsed))
    is_whole = text in parse(question.text).parts
    phrases = sorted(noun_phrases(text), key=lambda phrase: -len(phrase))[:_MOST_DIMENSIONS]
    return SubQuery(
        text=text,
        topic=parsed.topic if parsed.rivals else "",  # evidence on how two things compare has to name both
        dimensions=[Dimension(name=phrase, cues=words(phrase)) for phrase in phrases],
        sources_needed=_needed(parsed) if is_whole else 1,
        is_clause=any(text in clauses(part) and text != part for part in parse(question.text).parts),
        is_chain=is_whole and parsed.kind in ("fact", "survey", "definition") and is_chain(text, parsed.kind == "fact"),
    )


def _needed(parsed: Parsed) -> int:
    return 1 if parsed.kind in ("fact", "definition") else 2


def _asked(question: Question, parsed: Parsed) -> Iterator[str]:
    narrowed = [text for answer in question.answers for text in _from_answer(answer, parsed)]
    yield from narrowed
    # A bare topic that the user has narrowed is not asked in general as well.
    for part in [] if narrowed and parsed.parts[0].startswith("What is known about") else parsed.parts:
        named = aspects_named(part.replace(parsed.topic, ""))
        if len(named) > 1 and sub_query(part, question).cues and parsed.kind != "how-to":
            yield from (_facet(aspect, parsed).text for aspect in named)  # "the pros and cons of ..."
        else:
            yield from clauses(part)


def _from_answer(answer: str, parsed: Parsed) -> list[str]:
    bare = answer.rstrip("?.! ")
    named = aspects_named(bare) + [aspects.WORKINGS] * bool(_HOW_IT_WORKS.search(bare))
    if named and len(subject_terms(bare) - subject_terms(parsed.topic)) <= len(named):
        return [_facet(aspect, parsed).text for aspect in named]
    if answer.endswith("?") and subject_terms(answer) & subject_terms(parsed.topic):
        return parse(answer).parts
    return [f"What is known about {parsed.topic} with regard to {bare}?"] if subject_terms(bare) else []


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
    topic, claim = (
        _PRAISE.sub("", parsed.topic),
        parsed.proposition if parsed.kind in ("cause", "effect", "debate") else "",
    )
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


def _rivals(parsed: Parsed) -> Iterator[SubQuery]:
    for rival in parsed.rivals:
        yield _about(rival, _facet(aspects.WORKINGS, replace(parsed, topic=rival)).text).but(origin="question")


def _facets(parsed: Parsed, survey: Survey) -> Iterator[SubQuery]:
    """The facets of its kind; then, or where it has no one topic, background on what it names."""
    fitting = _FACETS[parsed.kind] if len(clauses(parsed.parts[0])) == 1 else []
    # A facet of a cause that the vault shows no sign of would only make an empty section.
    if survey.findings and parsed.kind in ("cause", "effect"):
        fitting = [a for a in fitting if sum(uses_cue(finding.text, a.cues) for finding in survey.findings) > 1]
    yield from (_facet(aspect, parsed) for aspect in fitting)
    for phrase in key_phrases(without_attributions(parsed.parts[0])):
        if subject_terms(phrase) - term_set(" ".join(PLAIN_WORDS) + " long old far big large often"):
            yield _about(phrase, f"What is known about {phrase}?")
    yield from (_facet(aspect, parsed) for aspect in (aspects.EVIDENCE, aspects.OPEN, aspects.EXAMPLES))


def _themes(parsed: Parsed, question: Question, survey: Survey) -> Iterator[SubQuery]:
    asked = subject_terms(question.in_full)
    for theme in themes(
        parsed.rivals or [parsed.topic], asked, survey, parsed.kind in ("mechanism", "definition", "survey")
    ):
        if topic_terms(parsed.topic) <= term_set(theme):
            is_mechanism = parsed.kind == "mechanism"
            text = (
                _facet(aspects.WORKINGS, replace(parsed, topic=theme)).text
                if is_mechanism
                else f"What is known about {theme}?"
            )
        else:
            text = f"How {'do' if is_plural(theme) else 'does'} {theme} relate to {parsed.topic}?"
        new_words = [word for word in words(theme) if term_set(word) - asked]
        yield _about(theme, text, " ".join(new_words)).but(origin="vault")


def _in_doubt(parsed: Parsed) -> str:
    """A long yes-or-no question asks several things, and no one sentence can affirm or deny them all."""
    is_one_claim = parsed.parts[0].startswith("Is it true that") or len(parsed.proposition.split()) <= _LONGEST_CLAIM
    return parsed.proposition if parsed.kind == "debate" and is_one_claim else ""


def _title(parsed: Parsed) -> str:
    """Turns "How does a heat pump work?" into "How a heat pump works"."""
    opening = re.split(r" (?!much\b|well\b)", parsed.parts[0])[0]
    if opening in ("How", "Why") and parsed.proposition and not parsed.action and " did " not in parsed.proposition:
        return f"{opening} {parsed.proposition}"
    return re.sub(
        r"^What is known about |^Is it true that |^What (?:is|are) (?:the )?(?=\S+ \S+ \S+)", "", parsed.parts[0]
    )


def _reasons(chosen: Sequence[SubQuery], kind: Kind) -> list[str]:
    why = {
        "question": "from the question's own parts",
        "vault": "from themes under which the vault files this topic",
        "facet": f"from what a question of this kind ({kind}) needs",
    }
    counts = {origin: sum(sub.origin == origin for sub in chosen) for origin in why}
    return [f"{counted(n, 'sub-query', 'sub-queries')} {why[origin]}" for origin, n in counts.items() if n]
