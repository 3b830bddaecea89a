"""Splits a long question into the separate things that it asks about."""

import re

from drp._reasoners.extractive.parsing import is_question
from drp._reasoners.extractive.topics import LITERATURE
from drp._text.lexicon import (
    AUXILIARIES,
    BASE_VERBS,
    DETERMINERS,
    PLAIN_WORDS,
    PREPOSITIONS,
    THIRD_PERSON_VERBS,
    is_past,
)
from drp._text.words import capitalised, flat, subject_terms

_LONG_QUESTION = 11  # subject terms
_FEWEST_TERMS = 3
_MOST_CLAUSES = 6

_NAME = r"""(?:the )?['"‘“]?[A-Z][\w.&]*(?: (?:[-|&] |of )?[A-Z][\w.&]*)*['"’”]?(?:['’]s)?"""
_NAMES = rf"{_NAME}(?:(?:,? and|,) (?:by |from )?{_NAME})*"
_DATE = r"(?:[A-Z][a-z]+ \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d? [A-Z][a-z]+ \d{4}|\d{4}-\d\d-\d\d)"
_WORK = r"(?:articles?|reports?|papers?|stor(?:y|ies)|pieces?|posts?|coverage|reporting)"
_SAYS = (
    r"(?:recommend|confirm|explain|argu|attribut|reveal|identif|emphasi|suggest|indicat|discuss|mention|claim"
    r"|report|describ|detail|stat|say|impl|highlight|focus|cover|show)"
)
_CITED = rf"(?:(?:an? |the )?{_WORK} (?:by|from) )?{_NAMES}(?: {_WORK})?"
# Where something was said and when is not what was said, and a passage seldom names its own publisher.
_ATTRIBUTIONS = re.compile(
    r"\b(?:as )?(?:\w+ly )?(?:reported|discussed|mentioned|covered|described|detailed|featured|noted|highlighted)"
    rf" (?:on )?(?:by|in) (?:both )?{_CITED}"
    rf"|\baccording to {_CITED}"
    rf"|(?:\b(?:published|dated) )?(?:\b(?:on|from|before|after) )?{_DATE},?"
)
_WORK_SAYS = re.compile(
    rf"\b(?:(?:the|an?|another|both|its|their) )(?:(?:other|same|earlier|later|subsequent) )?(?:{_NAME} )?{_WORK}"
    rf"(?: (?:from|by|in|at) {_NAMES})?(?: (?:also )?{_SAYS}[a-z]*)?(?: (?:on|about|regarding|concerning|that|of))?\b"
)
_BREAK = re.compile(
    r"(?<!\d)[,;]|[,;](?!\d)| (?:while|whereas|(?:as |when )?compared (?:to|with)|in contrast to|as well as|but) "
    r"| and (?=(?:the|an?|also|is|was|has|had|does|did|are|were|another|\w+ed|\w+ing)\b)"
)
_JOINT = re.compile(r" (?:and|before|after|between) ")
_SLIGHT = subject_terms(" ".join(PLAIN_WORDS))
_OPENERS = re.compile(
    r"^(?:(?:and|or|but|also|while|with|between|after|before|considering|based on|given|both|respectively|which"
    r"|who|that|the other|one|another|specifically|especially|as|despite|being|for|regardless of"
    rf"|{_SAYS}[a-z]*ing(?: on)?)\b ?)+",
    re.IGNORECASE,
)
# An open question or a single claim can be long and still be about one thing, which its pieces would lose.
_ONE_MATTER = re.compile(r"(?:how|why|what are|what is known|can|could|is it true that|(?:is|are) there)\b", re.I)
_ASKER = re.compile(r"^(?:who(?= )|(?:which|what) (?:[\w-]+ ){0,2}?[\w-]+(?=,| that | (?:is|was|has|\w+ed) ))", re.I)


def clauses(question: str) -> list[str]:
    """A question for each clause of a long question; a short one comes back whole."""
    if len(subject_terms(question)) < _LONG_QUESTION or _ONE_MATTER.match(question) or LITERATURE.search(question[:60]):
        return [question]
    asker = _asker(question)
    pieces = [half for piece in _BREAK.split(without_attributions(question)) for half in _halves(flat(piece))]
    pieces = _merged([piece for piece in pieces if subject_terms(piece) - subject_terms(asker) - _SLIGHT])
    return [_as_question(piece, asker) for piece in pieces] if len(pieces) > 1 else [question]


def without_attributions(question: str) -> str:
    return _WORK_SAYS.sub(";", _ATTRIBUTIONS.sub("", question.rstrip("?.")))


def _asker(question: str) -> str:
    """The likes of "Which company", to put in front of each clause that lacks a subject."""
    if described := re.match(
        r"what (?:is|are) the (?:name of the )?((?:[\w-]+ ){0,2}?[\w-]+?)(?:,| that| which| \w+ed )",
        question,
        re.I,
    ):
        return f"Which {described[1]}"
    return asker[0] if (asker := _ASKER.match(question)) else ""


def _halves(piece: str) -> list[str]:
    """A piece that is still long is cut at its most central joint, if both halves can stand."""
    cuts = [(piece[: joint.start()], piece[joint.end() :]) for joint in _JOINT.finditer(piece)]
    size, halves = max(((min(len(subject_terms(half)) for half in cut), cut) for cut in cuts), default=(0, ("", "")))
    return [part for half in halves for part in _halves(half)] if size > _FEWEST_TERMS else [piece]


def _merged(pieces: list[str]) -> list[str]:
    """Pieces too slight to search for are joined to a neighbour."""
    while len(pieces) > 1:
        sizes = [len(subject_terms(piece)) for piece in pieces]
        slightest = sizes.index(min(sizes))
        if sizes[slightest] >= _FEWEST_TERMS and len(pieces) <= _MOST_CLAUSES:
            break
        at = max(slightest - 1, 0)
        pieces[at : at + 2] = [", ".join(pieces[at : at + 2])]
    return pieces


def _as_question(piece: str, asker: str) -> str:
    piece = piece.replace(" that, ", " that ")
    if is_question(piece) and piece[0].isupper():
        return piece + "?"
    piece = re.sub(r" (?:and|or|with|in|to|as|from|by|of)$", "", _OPENERS.sub("", piece)) or piece
    first, *rest = piece.split()
    takes_object = first.endswith("s") and first not in PREPOSITIONS and bool(rest) and rest[0] in DETERMINERS
    if (
        first in AUXILIARIES
        or first in THIRD_PERSON_VERBS
        or is_past(first)
        or (asker and (first in BASE_VERBS or takes_object))
    ):
        if asker:
            return f"{asker} {piece}?"
        if first in AUXILIARIES:
            return capitalised(piece) + "?"
    verbs = [i for i, word in enumerate(rest) if word in AUXILIARIES or word in THIRD_PERSON_VERBS]
    is_clause = bool(verbs) and [first, *rest][verbs[0]] not in DETERMINERS | PREPOSITIONS | {"that", "which"}
    return f"{'Is it true that' if is_clause else 'What is known about'} {piece}?"
