"""Ways of bending a sentence while keeping its words. An entailment model misses some of each."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from drp._evidence.checking.rules import Breach, is_same_point
from drp._text.lexicon import STOP_WORDS, wordset
from drp._text.opposites import NEGATION, are_opposite, is_negated, negates
from drp._text.phrases import names
from drp._text.words import term_set, terms, words

_NEGATIVE = re.compile(
    r"\b(?:without|fail\w*|lack\w*|unable|unlikely|absen\w+|rarely|hardly|refus\w+|den(?:y|ie[sd])|free|only"
    r"|prevent\w*|avoid\w*|stop\w*|instead|rather|little|independent\w*|dispensable|(?:un|non-?|in|im|il|ir)\w{5,}"
    r"(?:ed|ble|al|nt|ive|ic))\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\b(?:may|might|could(?! not)|possibly|perhaps|potentially|probably|allegedly|reportedly)\b")
_ANY_HEDGE = re.compile(
    r"\b(?:may|might|could|can|would|possib\w+|perhaps|potential\w*|probabl\w+|likely|alleged\w*|reported\w*"
    r"|suggest\w*|appears?|seems?|some\w*|thought|believed|risk|often|tends?)\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:(?:not|n['’]t) (?:true|the case|mean|follow|show|prove|find|believe|think)|untrue|false(?:ly \w+)?"
    r"|myth|misconception|hoax|rumou?rs?|den(?:y|ie[sd]|ying)|(?:wrong|mistaken|incorrect)(?:ly| to) \w+"
    r"|no (?:\w+ )?(?:evidence|proof|sign|indication)(?: to \w+| \w+ing)?|doubts?|unlikely|unclear"
    r"|(?:reject|dismiss|refut|disput|debunk)\w+ (?:the |an? )?(?:idea|claims?|notion|suggestions?|reports?))"
    r" (?:that|whether|if)\b|^myth:|\bdenie[sd]\b",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"\b(?:is|was|are|were|proved|has been|turned out to be) (?:simply |an? |later )?"
    r"(?:false|untrue|wrong|myth|mistaken|unfounded|baseless|debunked|disproved|refuted|not true)\b",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(r"(?<!not )\b(?:only|solely|exclusively|always)\b(?! (?:about |an? )?\d)")
_LIMITING = re.compile(
    r"\b(?:only|sole\w*|exclusive\w*|always|just|alone|unique\w*|single|all|every|except|limited|restricted|must)\b",
    re.IGNORECASE,
)
_SYMMETRIC = wordset("and or with versus vs nor married met")


def distortion(claim: str, sentences: Sequence[str]) -> Breach | None:
    """`sentences` are the source's nearest to the claim, nearest first. Any that holds as much may clear it."""
    shares = [len(term_set(claim) & term_set(sentence)) for sentence in sentences]
    equals = [s for s, share in zip(sentences, shares, strict=True) if share == max(shares) and is_same_point(claim, s)]
    breaches = [next(_against(claim, sentence), None) for sentence in equals]
    return breaches[0] if breaches and all(breaches) else None


def _against(claim: str, sentence: str) -> Iterator[Breach]:
    for rule in (_denied, _negated, _reversed, _swapped, _unhedged, _overstated):
        yield from rule(claim, sentence)


def _mostly_in(claim: str, part: str) -> bool:
    return len(term_set(claim) & term_set(part)) >= 0.7 * len(term_set(claim))


def _denied(claim: str, sentence: str) -> Iterator[Breach]:
    if _DENIAL.search(claim) or _DENIED_AFTER.search(claim) or is_negated(claim):
        return
    before, after = _DENIAL.search(sentence), _DENIED_AFTER.search(sentence)
    if before and _mostly_in(claim, re.split(r";|, (?:but|and|yet) ", sentence[before.end() :])[0]):
        is_doubt = re.search("evidence|proof|sign|indication|doubt|unclear|rumo|show|prove|find|mean", before[0])
        reason = f"The source has these words only after “{before[0]}”."
        yield Breach("denial", "unsupported" if is_doubt else "contradicted", reason)
    elif after and " that " in sentence[: after.start()] and _mostly_in(claim, sentence[: after.start()]):
        yield Breach("denial", "contradicted", f"The source has these words, and says that this {after[0]}.")


def _negated(claim: str, sentence: str) -> Iterator[Breach]:
    """One of the two negates a word that the other uses plainly."""
    for one, other, reason in ((claim, sentence, "the source affirms"), (sentence, claim, "the source negates")):
        if len(NEGATION.findall(one)) <= len(NEGATION.findall(other)) and is_negated(other):
            continue
        for negation in NEGATION.finditer(one):
            scope = terms(re.split(r"[,;:.()]| but ", one[negation.end() :])[0])[:2]
            is_plain = bool(scope) and set(scope) <= term_set(other) and not negates(other, scope[0])
            if is_plain and set(_NEGATIVE.findall(other)) <= set(_NEGATIVE.findall(one)):
                shown = " ".join(one[one.rfind(" ", 0, negation.start()) + 1 :].split()[:4]).rstrip(".,;")
                stance = "denies what" if one is claim else "affirms what"
                yield Breach("negation", "contradicted", f"The claim {stance} {reason} (“{shown}”).")


def _reversed(claim: str, sentence: str) -> Iterator[Breach]:
    """An opposite in the very place of the source's word, with the rest in the same order."""
    if is_negated(claim) != is_negated(sentence):
        return
    changes = _changes(claim, sentence)
    opposed = [
        (ours, theirs) for ours, theirs in changes if len(ours) <= 2 and are_opposite(" ".join(ours), " ".join(theirs))
    ]
    moved = {word for ours, _ in changes for word in ours} & {word for _, theirs in changes for word in theirs}
    if len(opposed) == 1 and not moved - STOP_WORDS:  # two reversals, or one with a swap, can cancel out
        ours, theirs = (" ".join(part) for part in opposed[0])
        yield Breach("direction", "contradicted", f"The claim says “{ours}” where the source says “{theirs}”.")


def _swapped(claim: str, sentence: str) -> Iterator[Breach]:
    ours, theirs = _lowered(claim), _lowered(sentence)
    if exchanged := _exchanged(ours, theirs):
        yield Breach(
            "roles", "contradicted", f"The source has “{exchanged[0]}” and “{exchanged[1]}” the other way round."
        )
    changes = [change for change in _changes(claim, sentence) if change[0]]
    if len(changes) == 1 and changes[0][1] and len(ours) >= 5:
        new, old = (" ".join(part) for part in changes[0])
        named = [
            next((n for n in _names(text) if part in n.lower()), "") for part, text in ((new, claim), (old, sentence))
        ]
        if all(named) and not term_set(named[0]) & term_set(named[1]) and new[0] != old[0]:
            yield Breach("name", "contradicted", f"The source says this of {named[1]}, not of {named[0]}.")


def _names(text: str) -> list[str]:
    """With the first word too, unless it only leads in, like "Additionally,"."""
    return names(text if re.match(r"\w+[,:]", text) else f"of {text}")


def _exchanged(ours: list[str], theirs: list[str]) -> tuple[str, str] | None:
    """Two phrases that have changed places around the same words, as in "A bought B" for "B bought A"."""
    text = f" {' '.join(theirs)} "
    if f" {' '.join(ours)} " in text or len(ours) > 60:
        return None
    for start in range(1, len(ours) - 1):
        for end in range(start + 1, min(start + 8, len(ours))):
            middle = ours[start:end]
            if f" {' '.join(middle)} " not in text or _SYMMETRIC.intersection(middle):
                break
            if not term_set(" ".join(middle)) and "than" not in middle:
                continue
            for a, b in ((ours[max(0, start - m) : start], ours[end : end + n]) for m in (1, 2, 3) for n in (1, 2, 3)):
                is_pair = term_set(" ".join(a)) and term_set(" ".join(b)) and a != b
                if is_pair and f" {' '.join(b + middle + a)} " in text and f" {' '.join(a + middle + b)} " not in text:
                    return " ".join(a), " ".join(b)
    return None


def _unhedged(claim: str, sentence: str) -> Iterator[Breach]:
    unhedged = {word.lower() for word in _ANY_HEDGE.findall(_HEDGE.sub("", sentence))}
    if _HEDGE.search(claim) or {word.lower() for word in _ANY_HEDGE.findall(claim)} - unhedged:
        return
    for hedge in _HEDGE.finditer(sentence):
        scope, subject = terms(re.split(r"[,;:]", sentence[hedge.end() :])[0])[:2], sentence[: hedge.start()]
        if scope and set(scope) <= term_set(claim) and not set(scope) <= term_set(subject):
            yield Breach("hedge", "partial", f"The source says only “{hedge[0]}”, and the claim drops that.")


def _overstated(claim: str, sentence: str) -> Iterator[Breach]:
    if (absolute := _ABSOLUTE.search(claim)) and not (_LIMITING.search(sentence) or is_negated(sentence)):
        yield Breach("absolute", "partial", f"The claim adds “{absolute[0]}”, which the source does not say.")


def _lowered(text: str) -> list[str]:
    return [word for word in words(text.lower()) if word not in ("the", "a", "an")]


def _changes(claim: str, sentence: str) -> list[tuple[list[str], list[str]]]:
    ours, theirs = _lowered(claim), _lowered(sentence)
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    # At either end, the source may run on past the claim: only the words beside the match are its counterpart.
    return [
        (
            ours[a:b],
            theirs[max(c, d - (b - a)) : d]
            if a == 0
            else theirs[c : min(d, c + (b - a))]
            if b == len(ours)
            else theirs[c:d],
        )
        for kind, a, b, c, d in edits
        if kind != "equal"
    ]
