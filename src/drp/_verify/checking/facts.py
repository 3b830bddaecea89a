"""Splits a claim into the facts that it asserts, each as a sentence of its own."""

import re

from drp._text.lexicon import AUXILIARIES, DETERMINERS, PREPOSITIONS, THIRD_PERSON_VERBS, is_past
from drp._text.sentences import sentence_spans
from drp._text.words import capitalised, term_set

_JOINT = re.compile(r"; |,? (?:and|but|while|whereas|although|though) |, (?=(?:which|who) )")
_CONTRAST = re.compile(r", (?:while|whereas) (?!\w+ing\b|it |they )")
_FEWEST_TERMS = 2


def split_facts(claim: str) -> list[str]:
    """The claim itself where it holds one fact, or cannot be split safely."""
    found = [fact for start, end in sentence_spans(claim) for fact in _split(claim[start:end].rstrip("."))]
    return [capitalised(fact) + "." for fact in found] if len(found) > 1 else [claim]


def split_clauses(claim: str) -> list[str]:
    """Return a claim's sentences, and its clauses where each surely has a subject of its own."""
    sentences = [claim[start:end] for start, end in sentence_spans(claim)]
    return [capitalised(clause) for sentence in sentences for clause in _CONTRAST.split(sentence)]


def _split(sentence: str) -> list[str]:
    for joint in _JOINT.finditer(sentence):
        left, right = sentence[: joint.start()], sentence[joint.end() :]
        subject = subject_of(left)
        is_enclosed = left.count("(") > left.count(")") or left.count('"') % 2 or left.count("“") > left.count("”")
        # What follows "said that" or "if" is not asserted on its own.
        if right and subject and not is_enclosed and not re.search(r"\b(?:that|if|whether|either|neither|not)\b", left):
            is_whole = len(left.partition(subject)[2].split()) > 1  # not "White recorded" of "recorded and produced"
            if (
                is_whole
                and (second := _as_sentence(right, subject, left, joint[0]))
                and min(map(len, map(term_set, (left, right)))) >= _FEWEST_TERMS
            ):
                return [left, *_split(second)]
    return [sentence]


def _as_sentence(clause: str, subject: str, before: str, joint: str) -> str:
    first, _, rest = clause.partition(" ")
    if first in ("which", "who"):
        name = re.search(r"(?:[A-Z][\w'’-]* ?)+$", before)
        return f"{name[0]} {rest}" if name and "," not in rest else ""
    if first in ("he", "she", "it", "they"):
        return f"{subject} {rest}"
    if _is_finite(first) or (first in ("also", "later", "then") and _is_finite(rest.partition(" ")[0])):
        is_passive = is_past(first) and re.search(r"\b(was|were|is|are) \w+(?:ed|en|rn)\b", before)
        return (
            f"{subject} {is_passive[1]} {clause}"
            if is_passive and re.match(r"(?:by|in|on|at|to) ", rest)
            else f"{subject} {clause}"
        )
    # A bare "and", or one that closes a list, more often joins nouns than clauses.
    joins_clauses = (
        "and" not in joint or first in DETERMINERS or first[0].isupper() or ("," in joint and "," not in before)
    )
    return clause if joins_clauses and subject_of(clause) and first not in PREPOSITIONS else ""


def _is_finite(word: str) -> bool:
    return word in AUXILIARIES or word in THIRD_PERSON_VERBS or (word.islower() and is_past(word))


def subject_of(clause: str) -> str:
    """The words before the first verb, less an opening "In 1990,"."""
    words = re.sub(r"^(?:In|On|At|By|After|Before|During|Since|From|As of) [^,]+(?:, \d{4})?, ", "", clause).split()
    for number, word in enumerate(words[1:9], 1):
        if word in ("that", "which", "who"):
            break
        if _is_finite(word) and words[number - 1].lower() not in DETERMINERS | PREPOSITIONS:
            return " ".join(words[:number]).rstrip(",")
    return ""
