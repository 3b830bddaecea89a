"""Superscripts and subscripts as plain text, so that 10⁶ never reads as 106."""

_RAISED = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
_NEVER_RAISED = set("st nd rd th er re ème ® ™ © ° * † ‡".split())  # these read the same unraised


def superscript(text: str) -> str:
    """Return raised text in Unicode's raised characters, or else as ^(text)."""
    return text if text.strip() in _NEVER_RAISED else _shift(text, _RAISED, "^")


def subscript(text: str) -> str:
    """Return lowered text in Unicode's lowered characters, or else as _(text)."""
    return _shift(text, _LOWERED, "_")


def _shift(text: str, characters: dict[str, str], mark: str) -> str:
    core = text.strip()
    if all(character in characters for character in core):
        shifted = "".join(characters[character] for character in core)
    else:
        shifted = mark + core if len(core) == 1 else f"{mark}({core})"
    return text.replace(core, shifted, 1)
