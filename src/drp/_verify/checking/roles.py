"""Whether a claim has its source's cause and effect, or the two sides of a ratio, the other way round.

An entailment model reads "A because B" and "B because A" much alike.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from drp._text.words import capitalised, shortened, term_set, words
from drp._verify.checking.rules import Violation

_REASON_FOLLOWS = (
    r"because(?: of)?|since(?! \d)|due to|owing to|thanks to|as a (?:result|consequence) of"
    r"|(?:caused|driven|triggered) by|(?:results?|resulted|stems?|stemmed|arises?|follows?) from"
)
_RESULT_FOLLOWS = (
    r"(?<=[,;] )so|and so|so that|therefore|thus|hence|(?:which|that|this) is why|as a result(?! of)"
    r"|caus(?:es?|ed|ing)(?! by| of)|trigger(?:s|ed|ing)(?! by)|(?:leads?|led|leading) to|result(?:s|ed|ing) in"
)
# For each relation: the words that come after its first side, and those that come after its second.
_RELATIONS = {
    "cause": (_RESULT_FOLLOWS, _REASON_FOLLOWS),
    "ratio": (r"divided by|per|for (?:each|every)|(?<=\w) ?/ ?(?=\w)|÷", "(?!)"),
    "order": (r"before|and then|followed by", r"after"),
}
_FRACTION = re.compile(r"\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_RATIO = re.compile(r"\bratio of (.+?) to\b")
_COMPARATIVE = re.compile(r"\b((?:more|less) \w+|\w+er)\b[^,;.]{0,40}? than\b")
_CLAUSE_END = re.compile(r"; |, (?:and|but|while|whereas|which) ")
_SYMMETRIC = {"and", "or", "with", "versus", "vs", "nor", "married", "met"}
_LONGEST = 60  # words of a claim in which exchanged phrases are sought


class _Sides(NamedTuple):
    """The terms on either side of a relation, such as cause and effect, and the words that link them."""

    relation: str
    first: frozenset[str]
    second: frozenset[str]
    link: str


def reversed_roles(claim: str, sentences: Sequence[str]) -> Iterator[Violation]:
    """Yield a violation for each relation that the claim has the other way round from the source's sentences."""
    stated = _all_sides(sentences)
    for ours in _sides(claim):
        alike = [theirs for theirs in stated if theirs.relation == ours.relation]
        kept = max((_fit(ours, theirs.first, theirs.second) for theirs in alike), default=0)
        if any(_fit(ours, theirs.second, theirs.first) > kept for theirs in alike):
            yield Violation("contradicted", f"The source has the two sides of “{ours.link}” the other way round.")
    if pair := _exchanged_phrases(_lower_words(claim), _lower_words(sentences[0])):
        first, second = (shortened(phrase, 60) for phrase in pair)
        yield Violation("contradicted", f"The source has “{first}” and “{second}” the other way round.")


def converse(claim: str, sentences: Sequence[str]) -> str:
    """Return the claim with its cause and effect exchanged, unless the source's own words show their order."""
    stated = [sides for sides in _all_sides(sentences) if sides.relation == "cause"]
    link = re.search(rf",? (?:{_REASON_FOLLOWS}) ", claim)
    if not link or any(_fit(ours, theirs.first, theirs.second) for ours, theirs in product(_sides(claim), stated)):
        return ""
    effect, cause = claim[: link.start()], claim[link.end() :].rstrip(".")
    if link[0].endswith(("because ", "since ")):
        return f"{capitalised(cause)} because {effect}."
    return f"{capitalised(cause)} is a result of the fact that {effect}."


def _fit(ours: _Sides, first: frozenset[str], second: frozenset[str]) -> int:
    """Return how many terms stand on the matching side, less those on the other; 0 unless both sides have some."""
    on_first = len(ours.first & first) - len(ours.first & second - first)
    on_second = len(ours.second & second) - len(ours.second & first - second)
    return on_first + on_second if min(on_first, on_second) > 0 else 0


def _all_sides(sentences: Sequence[str]) -> list[_Sides]:
    return [sides for sentence in sentences for sides in _sides(sentence)]


def _sides(sentence: str) -> Iterator[_Sides]:
    text = _RATIO.sub(r"\1 divided by", _FRACTION.sub(r"\1 divided by \2", sentence))
    for relation, patterns in _RELATIONS.items():
        for pattern, is_reversed in zip(patterns, (False, True), strict=True):
            links = list(re.finditer(rf"(?:\b|(?=÷))(?:{pattern})(?:\b|(?<=÷))", text, re.IGNORECASE))
            for link in links:
                left, right = text[: link.start()], text[link.end() :]
                if left.endswith("and "):  # "A because B, and because C"
                    left = text[: links[0].start()]
                if not words(left):  # "Because A, B" says "B because A"
                    right, _, left = right.partition(", ")
                before = _side_terms(_last_clause(left.rpartition("=")[2]))
                after = _side_terms(_CLAUSE_END.split(right)[0])
                first, second = (after, before) if is_reversed else (before, after)
                yield _Sides(relation, first, second, link[0].strip())
    for link in _COMPARATIVE.finditer(text):
        first, second = _side_terms(text[: link.start()]), _side_terms(text[link.end() :])
        yield _Sides(link[1].lower(), first, second, f"{link[1]} than")


def _last_clause(text: str) -> str:
    return next((clause for clause in reversed(re.split("[,;]", text)) if len(term_set(clause)) > 1), text)


def _side_terms(text: str) -> frozenset[str]:
    """Return its terms, and the lone capitals that a formula has for terms."""
    plain = text.replace("_", " ")
    return term_set(plain) | set(re.findall(r"\b[B-HJ-Z]\b", plain))


def _exchanged_phrases(ours: list[str], theirs: list[str]) -> tuple[str, str] | None:
    """Return two phrases that have changed places around the same words, as in "A bought B" for "B bought A"."""
    text = f" {' '.join(theirs)} "
    if f" {' '.join(ours)} " in text or len(ours) > _LONGEST:
        return None
    for start in range(1, len(ours) - 1):
        for end in range(start + 1, min(start + 8, len(ours))):
            middle = ours[start:end]
            if f" {' '.join(middle)} " not in text or _SYMMETRIC.intersection(middle):
                break
            if not term_set(" ".join(middle)) and "than" not in middle:
                continue
            for a_length, b_length in product((1, 2, 3), repeat=2):
                a, b = ours[max(0, start - a_length) : start], ours[end : end + b_length]
                is_pair = term_set(" ".join(a)) and term_set(" ".join(b)) and a != b
                if is_pair and f" {' '.join(b + middle + a)} " in text and f" {' '.join(a + middle + b)} " not in text:
                    return " ".join(a), " ".join(b)
    return None


def _lower_words(text: str) -> list[str]:
    return [word for word in words(text.lower()) if word not in ("the", "a", "an")]
