"""What a question asks, read from its own words and punctuation: its parts, its clauses, and what it compares."""

import re
from collections.abc import Iterator

from drp._text.language import ENGLISH, LANGUAGE_PROFILES, UNSPACED_LANGUAGES, language_of
from drp._text.lexicon import ASKING_WORDS, AUXILIARIES, PLAIN_WORDS, QUESTION_WORDS, STOP_WORDS, wordset
from drp._text.stems import content_words
from drp._text.words import subject_terms, words

_LONG_QUESTION = 12  # subject terms; the reranker loses the thread of a longer chain of clauses
_SHORTEST_CLAUSE = 4  # subject terms; a shorter one is joined to its neighbour
_MOST_CLAUSES = 6  # each costs a search
_LONGEST_SIDE = 4  # words
_PRONOUNS = wordset("it its they them their he him his she her this that these those one ones")
_SUBJECTS = wordset("i we it they he she there this that")
_CLAUSE_BREAK = re.compile(r"(?<!\d)[,;:]|[,;](?!\d)| (?:and|but|while|whereas) ")
_PHRASE_BREAK = re.compile(r"[,;:?!()]| [-–—] |\.(?: |$)")
_AGAINST = re.compile(r" (?:vs\.?|versus|instead of|rather than|compared (?:to|with)) ", re.IGNORECASE)
_CHOICE = re.compile(r"(?:^|\b(?:use|choose|pick|better,?) )((?:\S+ ){1,2})or (.+)", re.IGNORECASE)
_LISTED = re.compile(r"\b(?:dif\w+ between|choos\w+ between|compare)\s([^;:?!()]+)", re.IGNORECASE)
_LIST_JOINT = re.compile(r",? (?:and|or|with|to|vs\.?|versus) |, ", re.IGNORECASE)
_FRAME = STOP_WORDS | ASKING_WORDS | PLAIN_WORDS | wordset("use using choose pick prefer")
_OWN_WRITING = re.compile(r"^what (?:have|did|do) (?:i|we|my notes) (?:\w+ ){1,2}(?:about|on) (.+?)\W*$", re.IGNORECASE)
_ASKS_FOR_MANY = re.compile(r"\b(?:options|ways|arguments|approaches)\b|^what can\b", re.IGNORECASE)
_ASKS_WIDELY = re.compile(
    r"^(?:why|should|what (?:should|makes|has)|how (?:should|is|are|has|have|can)|when (?:is|should))\b", re.I
)
_ASKS_HOW_OR_WHY = re.compile(r"\b(?:why|how(?! (?:many|much|long|old|far|often)\b))\b", re.IGNORECASE)
_ASKS_FOR_SELF = re.compile(r"\b(?:i|my|me)\b", re.IGNORECASE)
_ABOUT_ONESELF = re.compile(
    r"\b(?:my|our) (?:own )?(?:notes?|vault|journal|diary|project|plans?)\b|\b(?:did|have|was|were) (?:I|we)\b", re.I
)
_STATED = re.compile(r"(?:^is it true that|^[^:]*:) +(\S+ \S+ \S.*)", re.IGNORECASE)


def asks(text: str, language: str) -> bool:
    """Return whether the text holds a question word."""
    if language in UNSPACED_LANGUAGES:
        return any(word in text for word in LANGUAGE_PROFILES[language].asking)
    asking = QUESTION_WORDS | AUXILIARIES if language == ENGLISH else LANGUAGE_PROFILES[language].asking
    return not asking.isdisjoint(re.findall(r"[^\W_]+", text.lower()))


def subject_words(text: str, language: str) -> list[str]:
    """Return the words that say what a question is about, as they are spelt."""
    if language != ENGLISH:
        return list(dict.fromkeys(content_words(text, language)))
    return list(dict.fromkeys(word for word in words(text) if subject_terms(word)))


def question_parts(question: str, language: str) -> list[str]:
    """Return each thing that it asks, as typed. A question that asks one thing comes back whole."""
    parts: list[str] = []
    for sentence in map(str.strip, re.split(r"(?<=[?？])(?![”“\"»」])", question)):
        if sentence:
            parts += map(str.strip, _split_at_joints(sentence, language))
    if len(parts) < 2 or not all(subject_words(part, language) for part in parts):
        return [question]
    return list(dict.fromkeys(parts))


def _split_at_joints(sentence: str, language: str) -> Iterator[str]:
    """Cut at each "and" that has a question after it, so that "salt and pepper" stays whole."""
    joints = "and|but" if language == ENGLISH else LANGUAGE_PROFILES[language].joints
    if not joints:
        yield sentence
        return
    pattern = f"[，、,；](?:{joints})?[，、]?" if language in UNSPACED_LANGUAGES else f",? (?:{joints}) "
    start = 0
    for joint in re.finditer(pattern, sentence):
        before, after = sentence[start : joint.start()], sentence[joint.end() :]
        can_stand_alone = subject_words(before, language) and (language == ENGLISH or asks(before, language))
        if can_stand_alone and _opens_question(after, language):
            yield before
            start = joint.end()
    yield sentence[start:]


def _opens_question(text: str, language: str) -> bool:
    if language in UNSPACED_LANGUAGES:
        return asks(text, language)
    first, second = [*text.lower().split()[:2], "", ""][:2]
    if language != ENGLISH:
        return asks(f"{first} {second}", language)  # after a preposition at most
    # "and is cheap" goes on with the same question; "and is it cheap" opens another.
    return first.partition("'")[0] in QUESTION_WORDS or (first in AUXILIARIES and second in _SUBJECTS)


def leans_on_context(text: str, language: str) -> bool:
    """Return whether a later part, or a follow-up, needs what was asked before it."""
    # Only English pronouns are known, so in another language it takes more words to be sure.
    fewest_words = 2 if language == ENGLISH else 3
    return len(subject_words(text, language)) < fewest_words or points_back(text)


def points_back(text: str) -> bool:
    """Return whether the text has a pronoun that may stand for something said before."""
    return not _PRONOUNS.isdisjoint(words(text.lower()))


def clauses(question: str) -> list[str]:
    """Return the clauses of a long question, to be searched for one by one; none for a short one."""
    if len(subject_terms(question)) < _LONG_QUESTION:
        return []
    found: list[str] = []
    for piece in map(str.strip, _CLAUSE_BREAK.split(question)):
        if found and len(subject_terms(found[-1])) < _SHORTEST_CLAUSE:
            found[-1] = f"{found[-1]} {piece}".strip()
        else:
            found.append(piece)
    if len(subject_terms(found[-1])) < _SHORTEST_CLAUSE:
        found[-2:] = [" ".join(found[-2:])]
    return found[:_MOST_CLAUSES] if len(found) > 1 else []


def compared_items(question: str) -> list[str]:
    """Return the things that the question sets against each other, if it names them in a few words each."""
    if listed := _LISTED.search(question):
        first, *rest = _LIST_JOINT.split(listed[1])
    elif choice := _CHOICE.search(question):
        first, *rest = choice[1], _PHRASE_BREAK.split(choice[2])[0]
    else:
        phrase = next(filter(_AGAINST.search, _PHRASE_BREAK.split(question)), "")
        first, *rest = _AGAINST.split(phrase)
    # The first side ends where the joint starts, so it is read backwards from there.
    sides = [_name_in(first.split()[::-1])[::-1]]
    sides += [_name_in(piece.rstrip(".").split()) for piece in rest]
    names = list(dict.fromkeys(" ".join(side) for side in sides if side))
    return names if len(names) > 1 and all(len(side) <= _LONGEST_SIDE for side in sides) else []


def _name_in(piece: list[str]) -> list[str]:
    """Return the words from the piece's start up to the first that only frames a question."""
    name: list[str] = []
    for word in piece:
        is_inside = word.lower() == "of" and bool(name)  # "proof of work"
        if word.lower() not in _FRAME or is_inside or (word[:2].isupper() and len(word) > 1):
            name.append(word)
        elif name or word.lower() not in ("a", "an", "the", "using"):
            break
    return name[:-1] if name[-1:] == ["of"] else name


def written_about(question: str) -> str:
    """Return the topic of a question such as "What have I written about sleep?", or nothing."""
    match = _OWN_WRITING.match(question)
    return match[1] if match else ""


def without_frame(question: str) -> str:
    """Return what is asked about, where the rest only does the asking, as in "Check this claim: …"; else nothing."""
    frame, colon, rest = question.partition(": ")
    is_framed = colon and language_of(frame) == ENGLISH and not subject_terms(frame) and subject_terms(rest)
    return rest if is_framed else written_about(question)


def is_personal(question: str) -> bool:
    """Return whether the asker speaks of themselves, and so wants their own case rather than a survey."""
    return bool(_ASKS_FOR_SELF.search(question))


def asks_about_oneself(question: str) -> bool:
    """Return whether it asks for the asker's own notes or past, which no outside source can know."""
    return bool(_ABOUT_ONESELF.search(question))


def asks_for_explanation(question: str) -> bool:
    """Return whether it asks how, why, or how things compare, rather than for one fact."""
    return bool(_ASKS_HOW_OR_WHY.search(question) or compared_items(question))


def may_be_open(question: str) -> bool:
    """Return whether the wording allows for many answers. Only the evidence can show that there are."""
    is_topic = len(question.split()) <= 2 or language_of(question) != ENGLISH
    is_wide = _ASKS_WIDELY.match(question) and not is_personal(question)
    return bool(is_topic or is_wide or _ASKS_FOR_MANY.search(question))


def proposition(question: str) -> str:
    """Return the one statement that a question puts in doubt, or nothing if it asks for more than yes or no."""
    if language_of(question) != ENGLISH:
        return ""
    stated = _STATED.search(question)
    text = stated[1] if stated else question
    opening = [word.lower() for word in words(text)[:2]]
    is_asking = bool(opening) and opening[0] in QUESTION_WORDS and not (stated and text.endswith("."))
    if not opening or is_asking or is_personal(question):
        return ""
    if opening[0] in AUXILIARIES:
        is_open = opening[0] == "should" or opening[1:] == ["there"] or " or " in text
        return "" if is_open or clauses(text) else text
    return text.rstrip("?") if stated or text.endswith(".") else ""
