"""Splits a claim into the facts that it asserts, each as a sentence of its own."""

import re

from drp._text.lexicon import AUXILIARIES, DETERMINERS, PREPOSITIONS, THIRD_PERSON_VERBS, is_past
from drp._text.sentences import sentence_spans
from drp._text.words import capitalised, term_set

_JOINT = re.compile(r"; |,? (?:and|but|while|whereas|although|though) |, (?=(?:which|who) )")
_CONTRAST = re.compile(r", (?:while|whereas) (?!\w+ing\b|it |they )")
# What follows "said that" or "if" is not asserted on its own.
_UNASSERTED = re.compile(r"\b(?:that|if|whether|either|neither|not)\b")
_FEWEST_TERMS = 2  # of a fact


def split_facts(claim: str) -> list[str]:
    """Return each fact as a sentence; the claim itself where it holds one fact, or cannot be split safely."""
    facts = []
    for start, end in sentence_spans(claim):
        facts += _split(claim[start:end].rstrip("."))
    return [capitalised(fact) + "." for fact in facts] if len(facts) > 1 else [claim]


def split_clauses(claim: str) -> list[str]:
    """Return a claim's sentences, and its clauses where each surely has a subject of its own."""
    sentences = [claim[start:end] for start, end in sentence_spans(claim)]
    return [capitalised(clause) for sentence in sentences for clause in _CONTRAST.split(sentence)]


def _split(sentence: str) -> list[str]:
    """Split a sentence at each conjunction that has a fact on either side."""
    for joint in _JOINT.finditer(sentence):
        left, right = sentence[: joint.start()], sentence[joint.end() :]
        subject = subject_of(left)
        is_enclosed = left.count("(") > left.count(")") or left.count('"') % 2 or left.count("“") > left.count("”")
        if not (right and subject) or is_enclosed or _UNASSERTED.search(left):
            continue
        is_whole = len(left.partition(subject)[2].split()) > 1  # not "White recorded" of "recorded and produced"
        if not is_whole or min(len(term_set(left)), len(term_set(right))) < _FEWEST_TERMS:
            continue
        if second := _as_sentence(right, subject, left, joint[0]):
            return [left, *_split(second)]
    return [sentence]


def _as_sentence(clause: str, subject: str, before: str, joint: str) -> str:
    """Return the clause after a conjunction with a subject of its own; nothing if it is no clause."""
    first, _, rest = clause.partition(" ")
    if first in ("which", "who"):
        name = re.search(r"(?:[A-Z][\w'’-]* ?)+$", before)
        return f"{name[0]} {rest}" if name and "," not in rest else ""
    if first in ("he", "she", "it", "they"):
        return f"{subject} {rest}"
    if _is_finite(first) or (first in ("also", "later", "then") and _is_finite(rest.partition(" ")[0])):
        passive = re.search(r"\b(was|were|is|are) \w+(?:ed|en|rn)\b", before)
        if passive and is_past(first) and re.match(r"(?:by|in|on|at|to) ", rest):
            return f"{subject} {passive[1]} {clause}"
        return f"{subject} {clause}"
    # A bare "and", or one that closes a list, more often joins nouns than clauses.
    joins_clauses = (
        "and" not in joint or first in DETERMINERS or first[0].isupper() or ("," in joint and "," not in before)
    )
    return clause if joins_clauses and subject_of(clause) and first not in PREPOSITIONS else ""


def _is_finite(word: str) -> bool:
    return word in AUXILIARIES or word in THIRD_PERSON_VERBS or (word.islower() and is_past(word))


def subject_of(clause: str) -> str:
    """Return the words before the first verb, less an opening such as "In 1990,"."""
    words = re.sub(r"^(?:In|On|At|By|After|Before|During|Since|From|As of) [^,]+(?:, \d{4})?, ", "", clause).split()
    for number, word in enumerate(words[1:9], 1):
        if word in ("that", "which", "who"):
            break
        if _is_finite(word) and words[number - 1].lower() not in DETERMINERS | PREPOSITIONS:
            return " ".join(words[:number]).rstrip(",")
    return ""
