"""The noun phrase that a question is about, and the statement that it puts in doubt."""

import re

from drp._reasoners.extractive.aspects import ASPECT_NOUN
from drp._records import Source
from drp._text.lexicon import (
    AUXILIARIES,
    BASE_VERBS,
    DETERMINERS,
    PLAIN_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    is_past,
    is_verb,
    third_person,
    wordset,
)
from drp._text.phrases import names, noun_phrases
from drp._text.words import subject_terms, term_set

WH = "|".join(sorted(QUESTION_WORDS))
AUX = "|".join(sorted(AUXILIARIES))
LONGEST_TOPIC = 6  # words

_INVERTED = re.compile(rf"(?:(?:{WH})(?: (?:much|exactly|well))? )?({AUX}) (.+)", re.IGNORECASE)
_ABOUT = re.compile(
    rf"(?:\b(?:{ASPECT_NOUN}|roles?|purpose|point|impacts?|effects?|history|state|debate|arguments|against"
    r"|evidence|kinds|types|mechanisms?|advances|advancements|developments|papers|work|research|known)"
    r" (?:of|on|for|about|over|with|in|to|behind|around|against) (?!and\b)(?:using )?(?:the debate \w+ )?"
    r"|^what (?:causes?|caused|explains?|led to|drives?|makes) )(.+)",
    re.IGNORECASE,
)
# A request for reading is about what the reading is about.
LITERATURE = re.compile(
    r"\b(?:papers|works?|research|studies|references|literature|publications)"
    r"(?: (?:has|have) been (?:done|published))? (?:on|about|that|which|to|into|regarding|exploring|studying) (.+)"
)
_PREDICATES = PLAIN_WORDS | wordset(
    """so too not more just only safe false real worth necessary useful harmful effective slow fast popular
    difficult dangerous secure reliable healthy expensive cheap right wrong"""
)
_PLAIN_TERMS = term_set(" ".join(PLAIN_WORDS))
_LINKING = wordset("is are was were has have had")
_NOT_IN_A_SUBJECT = (PREPOSITIONS - {"of"}) | QUESTION_WORDS | AUXILIARIES | wordset("be been ever or if")


def topic_of(text: str) -> str:
    """In the question's own words."""
    text = text.rstrip("?.! ")
    if (reading := LITERATURE.search(text)) and not _is_noun_phrase(reading[1]):
        subject = re.sub(r"^(?:\w+ing|\w+[iy][sz]e|train|use|study|build|explore) (?=\S+ \S)", "", reading[1])
        return next(iter(key_phrases(" ".join(subject.split()[: LONGEST_TOPIC + 2]))), text)
    if about := _ABOUT.search(text):
        subject = _subject(about[1].split(), "is")
    elif inverted := _INVERTED.match(text):
        subject = _subject(inverted[2].split(), inverted[1].lower())
    else:
        subject = _subject(text.split(), "is")
    return uncapitalised(subject) if _is_noun_phrase(subject) else next(iter(key_phrases(text)), text)


def proposition_of(text: str) -> str:
    """Turns "Why does ice float?" and "Does ice float?" into "ice floats". Empty if unsure."""
    if claim := re.match(r"is it true that (.+)", text, re.IGNORECASE):
        return claim[1]
    if not (inverted := _INVERTED.match(text)):
        return ""
    auxiliary, words = inverted[1].lower(), inverted[2].split()
    subject = words[0] if words[0].lower() in ("we", "i", "you", "people", "there") else _subject(words, auxiliary)
    verb, *rest = words[len(subject.split()) :] or [""]
    if not verb or not (_is_noun_phrase(subject) or subject.lower() in ("we", "i", "you", "people", "there")):
        return ""
    if auxiliary in ("do", "does") and not verb.endswith("ly") and verb not in ("ever", "not"):
        is_pair = rest[:1] in (["and"], ["or"]) and is_verb("".join(rest[1:2]))  # "rise and fall"
        verbs, rest = ([verb, *rest[:2]], rest[2:]) if is_pair else ([verb], rest)
        bent = [third_person(word) if auxiliary == "does" and n != 1 else word for n, word in enumerate(verbs)]
        return " ".join([subject, *bent, *rest])
    return " ".join([subject, auxiliary, verb, *rest])


def key_phrases(text: str) -> list[str]:
    """Names and noun phrases with their articles, the most telling first, none inside another."""
    named = names(text)
    ranked = sorted(
        (phrase for phrase in [*named, *noun_phrases(text)] if len(phrase.split()) <= LONGEST_TOPIC),
        key=lambda phrase: -(len(phrase.split()) + (phrase in named) + len(phrase) / 100),
    )
    kept: list[str] = []
    for phrase in ranked:
        if subject_terms(phrase) - subject_terms(" ".join(kept)):
            article = re.search(rf"\b(the|an?) (?:\w+ )?{re.escape(phrase)}(?!['’]s)", text, re.IGNORECASE)
            kept.append(uncapitalised(article[0]) if article and _is_noun_phrase(article[0]) else phrase)
    return kept


def topic_terms(topic: str) -> frozenset[str]:
    """Without the likes of "good" in "a good hackathon"."""
    return subject_terms(topic) - _PLAIN_TERMS or subject_terms(topic)


def is_filed_under(source: Source, topic: str) -> bool:
    """Whether a source is about the topic, rather than one that mentions it."""
    wanted = topic_terms(topic)
    return bool(wanted) and any(wanted <= t and len(t) <= len(wanted) + 5 for t in map(term_set, source.names))


def is_plural(phrase: str) -> bool:
    head = re.split(r" (?:of|in|for|on|with) | \(", phrase)[0]
    return " and " in head or bool(re.search(r"(?<![sui])(?<!ic)s$|[A-Z]s$|\bpeople$", head))


def uncapitalised(text: str) -> str:
    first = text.split(" ", 1)[0].lower()
    return text[0].lower() + text[1:] if first in DETERMINERS | PREPOSITIONS | PLAIN_WORDS else text


def _is_noun_phrase(text: str) -> bool:
    words = text.lower().split()
    if not 0 < len(words) <= LONGEST_TOPIC or not noun_phrases(f"the {text}") or words[-1] in PLAIN_WORDS:
        return False
    barred = _NOT_IN_A_SUBJECT | PRONOUNS | (DETERMINERS - {"a", "an", "the"})
    return not barred.intersection(words) and text.count("(") == text.count(")")


def _subject(words: list[str], auxiliary: str) -> str:
    """The words before the predicate."""
    kept: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        has_noun = bool(kept) and kept[-1].lower() not in DETERMINERS | PREPOSITIONS | PLAIN_WORDS | {"and"}
        if has_noun and _starts_predicate(word.rstrip(",:;"), following, auxiliary):
            break
        kept.append(word.rstrip(",:;"))
        if word != kept[-1]:
            break
    # A verb has to follow "do" or "can". If none is known, it is the word after a plural, or else the last.
    rest = words[len(kept) :]
    if auxiliary not in _LINKING and len(kept) > 1 and rest and rest[0] not in BASE_VERBS and rest[0] != "be":
        plurals = [n for n, word in enumerate(kept[:-1], 1) if is_plural(word) and kept[n] not in ("of", "and")]
        if plurals or rest[0] in PREPOSITIONS:
            del kept[plurals[0] if plurals else -1 :]
    return " ".join(kept)


def _starts_predicate(word: str, following: str, auxiliary: str) -> bool:
    if word in _NOT_IN_A_SUBJECT | DETERMINERS or (word.endswith("ly") and following):
        return True
    if auxiliary in _LINKING:
        return word in _PREDICATES or is_past(word) or (is_verb(word) and following in DETERMINERS | {"to"})
    # In "how does climate change affect ...", the verb is the last of the words that could be one.
    return (word in BASE_VERBS and following not in BASE_VERBS) or following in DETERMINERS or not following
