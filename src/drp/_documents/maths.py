"""Short TeX formulas, superscripts and subscripts as plain text, so that 10⁶ never reads as 106."""

import re
import unicodedata

_SYMBOLS = dict(
    pair.split(":")
    for pair in """leq:≤ le:≤ geq:≥ ge:≥ neq:≠ ne:≠ approx:≈ sim:∼ equiv:≡ propto:∝ times:× cdot:· pm:± div:÷
    infty:∞ in:∈ notin:∉ subset:⊂ subseteq:⊆ cup:∪ cap:∩ sqcup:⊔ sqcap:⊓ emptyset:∅ varnothing:∅ forall:∀
    exists:∃ neg:¬ lnot:¬ land:∧ wedge:∧ lor:∨ vee:∨ to:→ rightarrow:→ leftarrow:← Rightarrow:⇒ implies:⇒ iff:⇔
    partial:∂ nabla:∇ dots:… ldots:… cdots:… circ:∘ lambda:λ Lambda:Λ log:log ln:ln exp:exp min:min max:max
    sin:sin cos:cos left: right:""".split()
)
_STYLED = re.compile(r"\\(?:math(?:cal|bb|bf|rm|it)|text(?:rm|bf|it|tt)?|operatorname)\s*\{([^{}]*)\}")
_FRACTION = re.compile(r"\\frac\s*(?:\{(\w+)\}|(\w))\s*(?:\{(\w+)\}|(\w))")
_SCRIPT = re.compile(r"([_^])(?:\{([^{}]+)\}|(\w))")
_SCRIPTS = {"^": ("0123456789+-nik", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏ"), "_": ("0123456789+-ijknt", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₜ")}


def _in_unicode(tex: str) -> str:
    """Return the formula in Unicode, or nothing where that would garble it."""
    text = _STYLED.sub(r"\1", tex)
    text = _FRACTION.sub(lambda m: f"{m[1] or m[2]}/{m[3] or m[4]}", text)
    text = re.sub(r"\\([A-Za-z]+)", _symbol, text.replace("\\%", "%"))
    text = _SCRIPT.sub(_script, text)
    return "" if re.search(r"[\\{}]", text) else text


def maths_text(tex: str) -> str:
    """Return the formula in Unicode, or else as TeX between dollar signs."""
    return _in_unicode(tex) or f"${tex}$"


def _symbol(command: re.Match[str]) -> str:
    name = command[1]
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name.upper()}")
    except KeyError:
        return command[0]


def _script(match: re.Match[str]) -> str:
    plain, raised = _SCRIPTS[match[1]]
    content = match[2] or match[3]
    return content.translate(str.maketrans(plain, raised)) if set(content) <= set(plain) else match[0]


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
