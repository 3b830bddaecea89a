"""Tells a vague question from a detailed one, and asks for what it lacks."""

import re

from drp._reasoners.extractive.parsing import parse
from drp._records import Clarification
from drp._text.lexicon import AUXILIARIES, PLAIN_WORDS, QUESTION_WORDS
from drp._text.phrases import names
from drp._text.words import subject_terms, term_set, words

_GENERAL = term_set(" ".join(PLAIN_WORDS) + " work happen think going deal matter latest future interesting")
_OPEN_ENDED = re.compile(r"\b(?:what about|know about|say about|tell me about|thoughts on|deal with)\b", re.I)


def clarify(question: str) -> list[Clarification]:
    specific = subject_terms(question) - _GENERAL
    opening = {word.lower() for word in words(question)[:2]}
    asks = bool(opening & (QUESTION_WORDS | AUXILIARIES | {"compare"}) or question.endswith(("?", "？")))
    is_concrete = (asks and not _OPEN_ENDED.search(question)) or len(specific) >= 4 or bool(parse(question).rivals)
    # A technical name brings its field with it; a single everyday word could belong to any.
    has_field = len(specific) >= 2 or any(len(name) > 2 for name in names(question))
    if specific and is_concrete and has_field:
        return []
    if not specific:
        return [
            Clarification(
                question="What is the subject?",
                assumption="The question names no subject, so its words are searched as they stand.",
            )
        ]
    topic = parse(question).topic
    wanted = [
        (
            not is_concrete,
            f"What do you want to find out about {topic}: how it works, its limits, or something else?",
            f"A general overview of {topic} is wanted.",
        ),
        (
            not has_field,
            f"In which field or setting do you mean “{topic}”?",
            f"“{topic}” is meant in whichever sense the sources use most.",
        ),
        (
            True,
            "Is there a concept, work or case that the answer should start from?",
            "No particular concept, work or case has to be covered.",
        ),
    ]
    return [Clarification(question=ask, assumption=assumed) for needed, ask, assumed in wanted if needed]
