"""Whether a claim drops the hedge, quantifier or condition of the sentence that it rewords.

The rest of such a claim is the source's own, and an entailment model often passes it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drp._evidence.checking.rules import Breach
from drp._text.words import shortened, term_set

_CLAUSE_END = re.compile(r"[,;:()]| [-–—]+ |—| (?:but|while|whereas|although|because) ")


@dataclass(frozen=True)
class _Qualifier:
    kind: str
    in_source: str  # words that surely limit a statement
    in_claim: str  # all that may stand for them


_HEDGE = (
    r"may(?! \d)|might|could(?! not)|possibly|perhaps|maybe|potentially|probably|likely|arguably|presumably"
    r"|allegedly|reportedly|apparently|seems?|seemed|appears? to|I (?:think|suspect|guess|believe)"
)
_QUANTIFIER = r"(?<!the )(?<!at )most|(?<!how )(?<!as )many|some|often|usually|typically|sometimes|mostly|generally|tends? to"
_SOFTENERS = (
    rf"{_HEDGE}|{_QUANTIFIER}|can|would|should|able|possib\w+|potential|probable|unlikely|suggest\w*|appear\w*|seem\w*"
    r"|thinks?|thought|suspect\w*|guess\w*|believ\w+|feels?|wonder\w*|speculat\w+|tentative\w*|hope\w*|risks?|chance"
    r"|view|opinion|alleged|reported|expect\w*|tend\w*|common\w*|frequent\w*|normal\w*|usual|typical|large?ly|mainly"
    r"|majority|several|certain|various|few|plenty|lots?|numerous|much|part\w*|occasional\w*|rare\w*|optional\w*"
    r"|about|roughly|around|not (?:all|always|every\w*|necessarily)|at times|as a rule|in general|allow\w*|lets?"
)
_LIMITS = [_Qualifier("hedge", _HEDGE, _SOFTENERS), _Qualifier("quantifier", _QUANTIFIER, _SOFTENERS)]
_CONDITION = re.compile(
    r"\b(?<!even )(?<!as )(?:only (?:if|when|for|in|with)|if|when|unless|provided that|as long as|assuming|for those)\b",
    re.IGNORECASE,
)
_ANY_CONDITION = re.compile(
    r"\b(?:if|when\w*|unless|provided|as long as|assuming|once|with|without|where|until|only|given|should|in case"
    r"|who|whose|after|requires?|needs?|depend\w*|can|may|might|could|would)\b",
    re.IGNORECASE,
)
_SCOPE_TERMS = 4  # after a hedge or quantifier, that it is taken to govern


def dropped_qualifiers(claim: str, sentences: Sequence[str]) -> Iterator[Breach]:
    """`sentences` are those of the source that the claim rests on, the deciding one first."""
    deciding, others = sentences[0], " ".join(sentences[1:])
    # What the other sentences say too may have been taken from them, where it has no limit.
    claimed = term_set(claim)
    if len(claimed & term_set(deciding) - term_set(others)) < 2:
        return
    yield from _dropped_limits(claim, deciding)
    yield from _dropped_conditions(claim, deciding)


def _dropped_limits(claim: str, sentence: str) -> Iterator[Breach]:
    for limit in _LIMITS:
        for found in re.finditer(rf"\b(?:{limit.in_source})\b", sentence, re.IGNORECASE):
            governed = " ".join(_CLAUSE_END.split(sentence[found.end() :])[0].split()[: 2 * _SCOPE_TERMS])
            scope = term_set(governed) - term_set(sentence[: found.start()])
            is_claimed = bool(scope) and len(scope & term_set(claim)) >= max(len(scope) / 2, min(2, len(scope)))
            if is_claimed and not _is_softened(claim, limit):
                yield Breach(limit.kind, "partial", f"The source says only “{found[0]}”, and the claim drops that.")


def _is_softened(claim: str, limit: _Qualifier) -> bool:
    return bool(re.search(rf"\b(?:{limit.in_claim})\b", claim, re.IGNORECASE))


def _dropped_conditions(claim: str, sentence: str) -> Iterator[Breach]:
    if _ANY_CONDITION.search(claim):
        return
    for found in _CONDITION.finditer(sentence):
        condition = _CLAUSE_END.split(sentence[found.end() :])[0]
        rest = term_set(sentence[: found.start()] + sentence[found.end() + len(condition) :])
        wanted, claimed = term_set(condition) - rest, term_set(claim)
        if wanted and 3 * len(wanted & claimed) < len(wanted) and 2 * len(claimed & rest) >= len(claimed):
            reason = f"The source says this only with a condition: “{shortened(found[0] + condition, 100).rstrip('.')}”."
            yield Breach("condition", "partial", reason)
