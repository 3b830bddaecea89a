"""Short TeX formulas, superscripts and subscripts as plain text, so that 10⁶ never reads as 106."""

import re
import unicodedata

_SYMBOLS = dict(
    pair.split(":")
    for pair in """leq:≤ le:≤ geq:≥ ge:≥ neq:≠ ne:≠ approx:≈ sim:∼ equiv:≡ propto:∝ times:× cdot:· pm:± div:÷
    infty:∞ in:∈ notin:∉ subset:⊂ subseteq:⊆ cup:∪ cap:∩ sqcup:⊔ sqcap:⊓ emptyset:∅ varnothing:∅ forall:∀
    exists:∃ neg:¬ lnot:¬ land:∧ wedge:∧ lor:∨ vee:∨ to:→ rightarrow:→ leftarrow:← Rightarrow:⇒ implies:⇒ iff:⇔
    partial:∂ nabla:∇ dots:… ldots:… cdots:… circ:∘ lambda:λ Lambda:Λ log:log ln:ln exp:exp min:min max:max
    sin:sin cos:cos arg:arg sum:∑ prod:∏ int:∫ otimes:⊗ succ:≻ parallel:∥ Vert:‖ lVert:‖ rVert:‖ langle:⟨ rangle:⟩
    lfloor:⌊ rfloor:⌋ lceil:⌈ rceil:⌉ left: right:""".split()
)
_ARGUMENT = r"\s*(?:\{([^{}]+)\}|(\w))"
_STYLED = re.compile(r"\\(?:math(?:cal|bb|bf|rm|it)|text(?:rm|bf|it|tt)?|operatorname)\s*\{([^{}]*)\}")
_FRACTION = re.compile(rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}")
_ROOT = re.compile(rf"\\sqrt{_ARGUMENT}")
_TERM = re.compile(r"[\d.]+|[^\W\d]+(?:\(\w+\))?")  # such as 2.5, dx or f(x), which need no brackets
_JOINS_BEFORE = re.compile(r"(?:[\w)\]}]|[/÷^_]\s*)\Z")
_JOINS_AFTER = re.compile(r"\s*[\w(\[\\^!√∑∏∫∂∇‖⟨⌊⌈]")
_DEEPEST = 4  # levels of nesting; a deeper formula is clearer as TeX
_SCRIPT = re.compile(r"([_^])(?:\{([^{}]+)\}|(\w))")
_SCRIPTS = {"^": ("0123456789+-nik", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏ"), "_": ("0123456789+-ijknt", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₜ")}


def _in_unicode(tex: str) -> str:
    """Return the formula in Unicode, or nothing where that would garble it."""
    text = _STYLED.sub(_unstyled, tex)
    text = re.sub(r"\\([A-Za-z]+)", _symbol, text.replace("\\%", "%"))
    for _ in range(_DEEPEST):  # from the innermost braces out
        text = _SCRIPT.sub(_script, text)
        text = _ROOT.sub(_root, text)
        text = _FRACTION.sub(_fraction, text)
    return "" if re.search(r"[\\{}]", text) else text


def maths_text(tex: str) -> str:
    """Return the formula in Unicode, or else as TeX between dollar signs."""
    return _in_unicode(tex) or f"${tex}$"


def _unstyled(match: re.Match[str]) -> str:
    is_script = match.string.endswith(("_", "^"), 0, match.start())
    return f"{{{match[1]}}}" if is_script else match[1]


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
    if set(content) <= set(plain):
        return content.translate(str.maketrans(plain, raised))
    return f"{match[1]}({content})" if match[2] else match[0]


def _root(match: re.Match[str]) -> str:
    radicand = match[1] or match[2]
    is_clear = len(radicand) == 1 and not _JOINS_AFTER.match(match.string, match.end())
    return f"√{radicand}" if is_clear else f"√({radicand})"


def _fraction(match: re.Match[str]) -> str:
    """Return a/b, kept apart from its neighbours, so that three and a half never reads as 31/2."""
    numerator, denominator = match[1] or match[2], match[3] or match[4]
    fraction = f"{_as_term(numerator)}/{_as_term(denominator)}"
    before = match.string[max(0, match.start() - 2) : match.start()]
    is_mixed_number = before[-1:].isdecimal() and (numerator + denominator).isdecimal()
    if _JOINS_AFTER.match(match.string, match.end()) or (_JOINS_BEFORE.search(before) and not is_mixed_number):
        fraction = f"({fraction})"
    return f" {fraction}" if is_mixed_number else fraction


def _as_term(text: str) -> str:
    text = text.strip()
    return text if _TERM.fullmatch(text) else f"({text})"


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
