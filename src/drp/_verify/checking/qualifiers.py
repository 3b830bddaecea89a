"""Whether a claim drops the hedge, quantifier or condition of the sentence that it rewords.

The rest of such a claim is the source's own, and an entailment model often passes it.
"""

import re
from collections.abc import Iterator, Sequence

from drp._text.words import shortened, term_set
from drp._verify.checking.rules import Violation

_CLAUSE_END = re.compile(r"[,;:()]| [-–—]+ |—| (?:but|while|whereas|although|because) ")
_HEDGE = (
    r"may(?! \d)|might|could(?! not)|possibly|perhaps|maybe|potentially|probably|likely|arguably|presumably"
    r"|allegedly|reportedly|apparently|seems?|seemed|appears? to (?:be|have)|I (?:suspect|guess)"
)
_QUANTIFIER = (
    r"(?<!the )(?<!at )most(?= of| people| \w+s\b| \w+ \w+s\b)|(?<!how )(?<!as )many|some(?! \d)"
    r"|often|usually|typically|sometimes|occasionally|mostly|generally|tends? to"
)
# Words that a rewording may have in place of a hedge or quantifier.
_SOFTENERS = re.compile(
    rf"\b(?:{_HEDGE}|{_QUANTIFIER}|can|would|should|able|possib\w+|potential|probable|unlikely|suggest\w*|appear\w*|seem\w*"
    r"|thinks?|thought|suspect\w*|guess\w*|believ\w+|feels?|wonder\w*|speculat\w+|tentative\w*|hope\w*|risks?|chance"
    r"|view|opinion|alleged|reported|expect\w*|tend\w*|common\w*|frequent\w*|normal\w*|usual|typical|large?ly|mainly"
    r"|majority|several|certain|various|few|plenty|lots?|numerous|much|part\w*|occasional\w*|rare\w*|optional\w*"
    r"|about|roughly|around|not (?:all|always|every\w*|necessarily)|at times|as a rule|in general|allow\w*|lets?)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(rf"\b(?:{_HEDGE}|{_QUANTIFIER})\b", re.IGNORECASE)
_ABSOLUTE = re.compile(r"(?<!not )\b(?:always|invariably|all|every|everyone|certainly|definitely)\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?<!even )(?<!as )(?:only (?:if|when|for|in|with)|if|when|unless"
    r"|provided that|as long as|assuming|for those)\b",
    re.IGNORECASE,
)
_ANY_CONDITION = re.compile(
    r"\b(?:if|when\w*|unless|provided|as long as|assuming|once|with|without|where|until|only|given|should|in case"
    r"|among|who|whose|after|requires?|needs?|depend\w*|can|may|might|could|would)\b",
    re.IGNORECASE,
)
_SCOPE_WORDS = 8  # after a hedge or quantifier, that it is taken to govern


def dropped_qualifiers(claim: str, sentences: Sequence[str]) -> Iterator[Violation]:
    """Yield a violation for each dropped qualifier. `sentences` are the source's, the deciding one first."""
    deciding, others = sentences[0], " ".join(sentences[1:])
    # What the other sentences say too may have been taken from them, where it has no limit.
    if not term_set(claim) & term_set(deciding) - term_set(others):
        return
    yield from _dropped_limits(claim, deciding)
    yield from _dropped_conditions(claim, deciding)


def _dropped_limits(claim: str, sentence: str) -> Iterator[Violation]:
    is_absolute = _matches(_ABSOLUTE, claim) - _matches(_ABSOLUTE, sentence)
    for found in _LIMIT.finditer(sentence):
        # A softener that the sentence has in another place stands for that one, but any hedge serves for a hedge.
        elsewhere = _matches(_SOFTENERS, f"{sentence[: found.start()]} {sentence[found.end() :]}") - {found[0].lower()}
        elsewhere = {word for word in elsewhere if not re.fullmatch(_HEDGE, word)}
        if _matches(_SOFTENERS, claim) - elsewhere:
            continue
        governed = " ".join(_CLAUSE_END.split(sentence[found.end() :])[0].split()[:_SCOPE_WORDS])
        scope = term_set(governed) - term_set(sentence[: found.start()])
        # The claim has to repeat half of what the word governs, or any of it if it says "always" or the like.
        needed = 1 if is_absolute else max(len(scope) / 2, min(2, len(scope)))
        if scope and len(scope & term_set(claim)) >= needed:
            yield Violation("partial", f"The source says only “{found[0]}”, and the claim drops that.")


def _matches(pattern: re.Pattern[str], text: str) -> set[str]:
    return {word.lower() for word in pattern.findall(text)}


def _dropped_conditions(claim: str, sentence: str) -> Iterator[Violation]:
    if _ANY_CONDITION.search(claim):
        return
    for found in _CONDITION.finditer(sentence):
        condition = _CLAUSE_END.split(sentence[found.end() :])[0]
        rest = term_set(sentence[: found.start()] + sentence[found.end() + len(condition) :])
        wanted, claimed = term_set(condition) - rest, term_set(claim)
        lacks_condition = len(wanted & claimed) < len(wanted) / 4
        repeats_rest = len(claimed & rest) >= len(claimed) / 2
        if lacks_condition and repeats_rest:
            clause = shortened(found[0] + condition, 100).rstrip(".")
            yield Violation("partial", f"The source says this only with a condition: “{clause}”.")
