"""What an inference may not do: bring something that its premises lack, or go against one of them."""

from collections.abc import Sequence

from drp._errors import ModelUnavailableError
from drp._evidence.arithmetic import FormulaError, worked_out
from drp._evidence.checking import Grounds
from drp._evidence.checking.entailment import infer
from drp._evidence.checking.roles import reversed_roles
from drp._evidence.checking.rules import firm_figures, misquotations, unknown_names, unknown_opener
from drp._inference import Models
from drp._records import Claim, Judgement
from drp._text.language import is_english
from drp._text.lexicon import PLAIN_WORDS
from drp._text.quantities import agrees, quantities
from drp._text.urls import ADDRESS
from drp._text.words import overlap, term_set

_SAME_POINT = 0.25  # overlap of terms; the model takes any change of subject for a contradiction
_SURE = 0.95
# With no judge to read an inference, a fact that it smuggles in shows only in its words.
_NEW_TERMS, _NEW_SHARE = 2, 0.25
_WORDS_OF_ADVICE = """pick choose prefer avoid recommend suit fit better best worth enough need want start keep try
    total together therefore instead otherwise unless simpler easier cheaper safer"""


def check_inference(
    claim: Claim, grounds: Grounds, asked: str, common: str, models: Models, has_judge: bool
) -> tuple[Claim, Judgement]:
    """Return the claim, with a derived one's results worked out, and its verdict. One that passes is `unchecked`."""

    def refused(reason: str) -> tuple[Claim, Judgement]:
        return claim, Judgement(check="unsupported", reason=reason)

    given = f"{grounds.text}\n{asked}"
    if not claim.reasoning:
        return refused("It does not give its basis.")
    if claim.kind == "derived":
        try:
            worked = "; ".join(worked_out(formula, claim.text, given) for formula in claim.reasoning.split(";"))
        except FormulaError as error:
            return refused(str(error))
        claim, given = claim.but(reasoning=worked), f"{given}\n{worked}"
    said = f"{claim.in_full} {claim.reasoning}"
    if novelty := unfounded(said, given, common):
        return refused(f"It has {novelty} that the passages that it cites do not.")
    if goes_against(claim.in_full, [line.text for line in grounds.lines], models, is_derived=claim.kind == "derived"):
        return refused("It goes against a passage that it cites.")
    new = term_set(said) - term_set(f"{given} {' '.join(PLAIN_WORDS)} {_WORDS_OF_ADVICE}")
    if not has_judge and len(new) > max(_NEW_TERMS, _NEW_SHARE * len(term_set(said))):
        return refused("Too much of it is in no passage that it cites. Keep to their terms, or state less.")
    reason = "It is the writer's own, and no source states it."
    return claim, Judgement(check="unchecked", reason=reason, premise=grounds.premise(grounds.lines))


def unfounded(inference: str, premises: str, common: str = "") -> str:
    """What an inference brings that its premises lack, if anything. `common` is more text on the same subject."""
    novelties = {
        "a number": any(not any(agrees(f, given) for given in quantities(premises)) for f in firm_figures(inference)),
        # Other languages put capitals on more than names.
        "a name": is_english(inference)
        and (any(unknown_names(inference, premises)) or _opens_with_name(inference, premises, common)),
        "a quotation": any(misquotations(inference, premises)),
        "an address": has_new_address(inference, premises),
    }
    return next((what for what, is_new in novelties.items() if is_new), "")


def _opens_with_name(inference: str, premises: str, common: str) -> bool:
    """Before a noun, a first word is a name if nobody else writes it with a small letter."""
    doubtful = unknown_opener(inference, premises, before_any_word=True) if common else ""
    return bool(unknown_opener(inference, premises) or (doubtful and doubtful.lower() not in common))


def has_new_address(text: str, source: str) -> bool:
    return any(address[0].lower() not in source.lower() for address in ADDRESS.finditer(text))


def goes_against(inference: str, premises: Sequence[str], models: Models, is_derived: bool) -> bool:
    near = [premise for premise in premises if overlap(term_set(inference), term_set(premise)) >= _SAME_POINT]
    if not (near and is_english(inference)):
        return False
    if any(reversed_roles(inference, near)):
        return True
    if is_derived:  # the model takes a figure that was worked out for a contradiction of its inputs
        return False
    near = sorted(near, key=lambda premise: -overlap(term_set(inference), term_set(premise)))[:2]
    try:
        readings = infer(models, [(premise, inference) for premise in [" ".join(near), *near]])
    except ModelUnavailableError:
        return False  # it is printed as an inference, which claims no check
    return readings[0].entails < 0.5 and any(reading.contradicts >= _SURE for reading in readings)
