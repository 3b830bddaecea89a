"""What a question is about, what kind it is, and which parts it has."""

import re
from dataclasses import dataclass
from typing import Literal

from drp._reasoners.extractive.aspects import ASPECT_NOUN
from drp._reasoners.extractive.topics import (
    AUX,
    LITERATURE,
    LONGEST_TOPIC,
    WH,
    key_phrases,
    proposition_of,
    topic_of,
    uncapitalised,
)
from drp._text.lexicon import AUXILIARIES, BASE_VERBS, QUESTION_WORDS, is_verb
from drp._text.sentences import sentence_spans
from drp._text.words import capitalised, flat, subject_terms

Kind = Literal["comparison", "cause", "effect", "debate", "how-to", "mechanism", "definition", "fact", "survey"]

_POLITENESS = re.compile(
    r"^(?:(?:please|(?:i )?would appreciate it if (?:any|some)one (?:can|could)"
    r"|can you|could you|would you|i(?:'d| would) like to|i want to|i need to|help me)\s+)*"
    r"(?:(?:tell me|explain(?: to me)?|describe|summari[sz]e|research|find out|know|understand|learn"
    r"|give me an overview)(?: (?:more )?(?:about|of|on))?\s+"
    r"|what (?:do|does) (?:i|we|(?:my|the) \w+) (?:know|say) about\s+|what(?: is known)? about\s+)?",
    re.IGNORECASE,
)
_NEXT_PART = re.compile(
    rf"(?:[,;]? (?:and|but)|;) (?=(?:(?:in|to|for|at|under|by) )?(?:{WH})\b)"
    rf"|[,;]? and (?=(?:{AUX}) (?:it|they|there|this|that|these)\b)"
)
_POINTS_BACK = re.compile(
    r"\b(?:they|them|their|its|he|she|his|her|it(?! (?:true|possible|take)\b))\b|\b(?:this|that|these)\W*$"
)
_RIVALS = [
    r"\b(?:differences?|trade-?offs?|distinction|choose|choosing) between (.+?) and (.+)",
    r"^(?:compare|contrast|compare and contrast) (.+?) (?:and|with|to|vs\.?|versus) (.+)",
    r"^how (?:do|does|did|is|are) (.+?) (?:compare|differ|different|stack up) (?:to|with|from|against) (.+)",
    r"^(?:how|where) (?:do|did) (.+?) and (.+?) (?:compare|differ)\b",
    r"^(?:is|are) (.+?) (?:\w+er|worse|(?:more|less) \w+) than (.+)",
    r"^(?:which is \w+[,:]|should (?:i|we) (?:use|choose|pick)) (.+?) or (.+)",
    r"^(?:.*(?:\bof|:) )?(.+?) (?:vs\.?|versus) (.+)",
]
_HOW_TO = re.compile(
    r"^(?:how (?:to|(?:do|can|should|could|would) (?:i|we|you|one))"
    r"|what (?:is|are) (?:the |some )?(?:\w+ )?(?:ways?|steps) to) (.+)",
    re.IGNORECASE,
)
_KINDS: list[tuple[Kind, str]] = [
    ("debate", r"^should\b|\b(?:debate|controvers|arguments? (?:for|against)|for and against|pros and cons)"),
    (
        "cause",
        r"^why\b|^what (?:causes?|caused|explains?|led to|drives?)\b|\b(?:causes|reasons) (?:of|for)\b",
    ),
    ("survey", rf"^(?:what|which)(?: \w+){{0,4}} {LITERATURE.pattern}"),
    (
        "fact",
        r"^(?:\w+ )?(?:who|whom|whose|when|where|which|how (?:many|much|long|old|far|often))\b|^(?:did|was)\b",
    ),
    ("effect", r"^how\b.+ (?:affect|influence|impact|shape|harm|improve|help)\b"),
    ("mechanism", r"^how\b"),
    ("debate", rf"^(?:{AUX})\b"),
    ("fact", r"^what (?!(?:is|are|do|does|can|makes?)\b)"),
]


@dataclass(frozen=True)
class Parsed:
    parts: list[str]  # each stands alone
    kind: Kind
    topic: str
    proposition: str  # what it presumes or doubts, as a statement
    rivals: list[str]  # the things compared
    action: str  # of a how-to question: "bake bread"


def parse(question: str) -> Parsed:
    first, *later = _parts(question)
    rivals = _rivals(first.rstrip("?.! "))
    opening = _as_comparison(first, rivals) or _as_question(first)
    bare = opening.rstrip("?.! ")
    how_to = _HOW_TO.match(bare)
    action = how_to[1] if how_to else ""
    topic = (
        " and ".join(rivals) or next(iter(key_phrases(action)), "") or topic_of(re.sub("^Is it true that ", "", bare))
    )
    kind: Kind = "comparison" if rivals else "how-to" if how_to else _kind(bare, topic)
    parts = [opening, *(_standing_alone(part, bare, topic) for part in later)]
    return Parsed(parts, kind, topic, proposition_of(bare), rivals, action)


def in_light_of(question: str, earlier: str) -> str:
    """A follow-up such as "What are their limits?", worded so that it stands alone."""
    first, *later = _parts(re.sub(r"(?i)^(?:and|but|so)\b,? (?:(?:in|for|with) (?!what|which))?", "", question))
    before, asked = parse(earlier), subject_terms(first)
    leans = len(asked) <= 1 or (len(asked) <= 6 and _POINTS_BACK.search(first))
    if not leans or asked & subject_terms(before.topic):
        return question
    return " ".join([_standing_alone(first, before.parts[0].rstrip("?.! "), before.topic), *later])


def is_question(text: str) -> bool:
    opening = text.lower().split()[:2]
    return text.endswith(("?", "？")) or bool(opening and opening[0] in QUESTION_WORDS | AUXILIARIES)


def _parts(question: str) -> list[str]:
    text = flat(question)
    lead_in, colon, rest = text.partition(": ")
    if colon and not subject_terms(lead_in) and subject_terms(rest):
        text = rest if rest.endswith(("?", ".")) or len(rest.split()) < 5 else f"{rest}."
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    # Sentences that only set the scene are not asked, but still steer the search as part of the question.
    asked = [sentence for sentence in sentences if is_question(sentence)] or sentences
    parts = [_POLITENESS.sub("", part) for sentence in asked for part in _NEXT_PART.split(sentence)]
    parts = [part for part in parts if part.strip("?.! ")]
    if len(parts) > 1 and min(len(part.split()) for part in parts[:2]) == 1:  # "How and why did ...?"
        parts[:2] = [" and ".join(parts[:2])]
    return parts if parts and subject_terms(parts[0]) else [text]


def _as_comparison(part: str, rivals: list[str]) -> str:
    if not rivals or is_question(part.rstrip("?")):
        return ""
    setting = part.rpartition(rivals[1])[2].rstrip("?.! ")
    return f"How do {rivals[0]} and {rivals[1]} compare{setting}?"


def _as_question(part: str) -> str:
    bare = part.rstrip("?？.! ")
    first, *others = bare.split() or [""]
    if (
        first.lower() in ("when", "where")
        and "," in bare
        and others
        and part.endswith(".")
        and others[0] not in AUXILIARIES
    ):
        return f"Is it true that {first.lower()} {' '.join(others)}?"
    if first.lower() in QUESTION_WORDS | AUXILIARIES:
        return capitalised(bare) + "?"
    if is_question(part) and not re.search(r"\b(?:the|of|and|or|on|in)\b", bare, re.IGNORECASE) and len(bare) > 20:
        return part  # not English, or not in a shape that is known here
    if part.endswith("?") and re.search(rf", (?:{WH}|{AUX}) ", bare):
        return capitalised(part)  # "Given all that, which ...?"
    if first.lower() in BASE_VERBS and len(others) > 2 and not is_verb(others[0]):
        return capitalised(bare) + "."
    is_claim = len(others) >= 2 and (any(map(is_verb, others[:-1])) or (part.endswith(".") and len(others) > 3))
    return f"{'Is it true that' if is_claim else 'What is known about'} {uncapitalised(bare)}?"


def _standing_alone(part: str, first: str, topic: str) -> str:
    """A later part, with the topic in place of its pronouns."""
    text = part.rstrip("?.! ")
    if not subject_terms(text) and len(text.split()) == 1:  # "..., and why?"
        return f"{capitalised(first)}, and {text}?"
    if not subject_terms(topic) & subject_terms(text):
        text = re.sub(
            r"\b(?:their|its|his|her) (.+?)(?= (?:in|for|on|at|when|compared)\b|$)",
            lambda m: f"the {m[1]} of {topic}",
            text,
            count=1,
        )
    if not subject_terms(topic) & subject_terms(text):
        text = re.sub(r"\b(?:they|them|it|he|she|(?:this|that|these)(?! \w{5}))\b", lambda _: topic, text, count=1)
    if not subject_terms(topic) & subject_terms(text) and len(subject_terms(text)) < 5:
        text += f" {'of' if re.search(f'(?:{ASPECT_NOUN})$', text) else 'in the case of'} {topic}"
    return _as_question(text + "?")


def _rivals(text: str) -> list[str]:
    for pattern in _RIVALS:
        if match := re.search(pattern, text, re.IGNORECASE):
            rivals = [match[1], re.split(r",|:| (?:in|for|as|when|on|at|with regard) ", match[2])[0]]
            if all(subject_terms(rival) and len(rival.split()) <= LONGEST_TOPIC for rival in rivals):
                return rivals
    return []


def _kind(text: str, topic: str) -> Kind:
    if re.fullmatch(rf"what (?:is|are) {re.escape(topic)}", text, re.IGNORECASE):
        return "definition"
    return next((kind for kind, pattern in _KINDS if re.search(pattern, text, re.IGNORECASE)), "survey")
