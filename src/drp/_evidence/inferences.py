"""What an inference may not do: bring something that its premises lack, or go against one of them."""

from collections.abc import Sequence

from drp._errors import ModelUnavailableError
from drp._evidence.checking.entailment import infer
from drp._evidence.checking.roles import reversed_roles
from drp._evidence.checking.rules import firm_figures, misquotations, unknown_names, unknown_opener
from drp._inference import Models
from drp._text.language import is_english
from drp._text.quantities import agrees, quantities
from drp._text.urls import ADDRESS
from drp._text.words import overlap, term_set

_SAME_POINT = 0.25  # overlap of terms; the model takes any change of subject for a contradiction
_SURE = 0.95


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
    return next(
        (f"it is an inference with {what} that its premises lack" for what, is_new in novelties.items() if is_new), ""
    )


def _opens_with_name(inference: str, premises: str, common: str) -> bool:
    """Before a noun, a first word is a name if nobody else writes it with a small letter."""
    doubtful = unknown_opener(inference, premises, before_any_word=True) if common else ""
    return bool(unknown_opener(inference, premises) or (doubtful and doubtful.lower() not in common))


def has_new_address(text: str, source: str) -> bool:
    return any(address[0].lower() not in source.lower() for address in ADDRESS.finditer(text))


def goes_against(inference: str, premises: Sequence[str], models: Models) -> bool:
    near = [premise for premise in premises if overlap(term_set(inference), term_set(premise)) >= _SAME_POINT]
    if not (near and is_english(inference)):
        return False
    if any(reversed_roles(inference, near)):
        return True
    try:
        readings = infer(models, [(premise, inference) for premise in [" ".join(premises), *near]])
    except ModelUnavailableError:
        return False  # it is printed as an inference, which claims no check
    return readings[0].entails < 0.5 and any(reading.contradicts >= _SURE for reading in readings)
