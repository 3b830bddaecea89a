"""Resolves an opening pronoun or a missing subject, so that a sentence can be checked alone."""

import re

from drp._records import Claim
from drp._text.lexicon import AUXILIARIES, THIRD_PERSON_VERBS
from drp._text.words import capitalised, words
from drp._verify.checking.facts import subject_of
from drp._verify.vocabulary import Vocabulary

_PRONOUN = re.compile(r"(?:(?P<subject>It|They|He|She)|Its|Their|His|Her)\b(?!['’]| is (?:\w+ )?(?:that|to)\b)")
_NAME_FIRST = re.compile(
    r"(?!(?:The|An?|In|On|If|When|For|With|To|Each|This|That|Both)\b)[A-Z][\w-]+(?: [A-Z][\w-]+)*(?= [a-z]+s\b)"
)
_LATE_PRONOUN = re.compile(r"(?:\w+ ){0,2}\w+,? (?:it|they|its|their)\b")
_NOUN_FIRST = re.compile(r"(?:The|This|That|These|Those) (\w+)")


def with_antecedent(claim: Claim, before: str, vocabulary: Vocabulary) -> Claim:
    """Return the claim with `checked_as` naming its subject, from the sentence, lead-in or heading `before` it."""
    subject = _subject(before, vocabulary)
    if claim.checked_as or claim.kind == "gap" or not subject:
        return claim
    if pronoun := _PRONOUN.match(claim.text):
        owner = "" if pronoun["subject"] else "’s"
        return claim.replace(checked_as=capitalised(subject) + owner + claim.text[pronoun.end() :])
    if _is_name(subject, vocabulary) and _omits_subject(claim.text, before, vocabulary):
        return claim.replace(checked_as=f"{subject}: {claim.text}")
    return claim


def _subject(sentence: str, vocabulary: Vocabulary) -> str:
    label = sentence.partition(":")[0].rstrip(".")
    if _is_name(label, vocabulary):
        return label
    name = _NAME_FIRST.match(sentence)
    subject = name[0] if name else subject_of(sentence)
    return "" if _PRONOUN.match(subject) or re.search(r"[,:]|^(?:If|When|Once|To) ", subject) else subject


def _is_name(text: str, vocabulary: Vocabulary) -> bool:
    return bool(words(text)) and vocabulary.names_in(text) == words(text)


def _omits_subject(text: str, before: str, vocabulary: Vocabulary) -> bool:
    """Return whether it opens with a verb, has an early pronoun, or takes up a noun of the sentence before."""
    first = "".join(words(text)[:1]).lower()
    if first in THIRD_PERSON_VERBS and not subject_of(text):
        return True
    if vocabulary.names_in(text):
        return False
    is_verb_first = first in AUXILIARIES or (first.endswith("s") and not subject_of(text))
    noun = _NOUN_FIRST.match(text)
    return is_verb_first or bool(_LATE_PRONOUN.match(text)) or bool(noun and noun[1] in words(before))


def without_pronoun(claim: Claim) -> Claim:
    """Return the claim as it has to read once the sentence before it is gone."""
    return claim.replace(text=claim.checked_as) if claim.checked_as and _PRONOUN.match(claim.text) else claim
