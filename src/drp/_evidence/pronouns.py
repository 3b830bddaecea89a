"""A sentence that opens with a pronoun is checked with its antecedent in the pronoun's place."""

import re

from drp._evidence.checking.facts import subject_of
from drp._records import Claim
from drp._text.words import capitalised

_PRONOUN = re.compile(r"(?:(?P<subject>It|They|He|She)|Its|Their|His|Her)\b(?!['’]| is (?:\w+ )?(?:that|to)\b)")
_NAME_FIRST = re.compile(
    r"(?!(?:The|An?|In|On|If|When|For|With|To|Each|This|That|Both)\b)[A-Z][\w-]+(?: [A-Z][\w-]+)*(?= [a-z]+s\b)"
)


def with_antecedent(claim: Claim, before: Claim | None) -> Claim:
    pronoun = _PRONOUN.match(claim.text)
    if not (pronoun and before) or claim.checked_as:
        return claim
    name = _NAME_FIRST.match(before.in_full)
    subject = name[0] if name else subject_of(before.in_full)
    if not subject or _PRONOUN.match(subject) or re.search(r"[,:]|^(?:If|When|Once|To) ", subject):
        return claim
    owner = "" if pronoun["subject"] else "’s"
    return claim.but(checked_as=capitalised(subject) + owner + claim.text[pronoun.end() :])


def standing_alone(claim: Claim) -> Claim:
    """Return the claim as it has to read once the sentence before it is gone."""
    return claim.but(text=claim.checked_as) if claim.checked_as and _PRONOUN.match(claim.text) else claim
