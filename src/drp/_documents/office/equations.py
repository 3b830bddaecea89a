"""Office's equations (OMML) as TeX."""

import re
import unicodedata
from typing import Any

from drp._documents.office.runs import local_name

_VALUE = "{http://schemas.openxmlformats.org/officeDocument/2006/math}val"
_COMMANDS = """\\:backslash ≤:leq ≥:geq ≠:neq ≈:approx ×:times ⋅:cdot ÷:div ±:pm ∞:infty ∈:in ∪:cup ∩:cap ∂:partial
α:alpha β:beta γ:gamma δ:delta ϵ:epsilon θ:theta λ:lambda μ:mu π:pi ρ:rho σ:sigma τ:tau ω:omega Δ:Delta Ω:Omega"""
_ESCAPES = {ord(pair[0]): f"\\{pair[2:]} " for pair in _COMMANDS.split()}
_ESCAPES |= {ord(mark): f"\\{mark}" for mark in "{}%$#_"}
_OPERATOR_NAMES = "sum prod coprod int iint iiint oint oiint oiiint bigcup bigcap bigwedge bigvee".split()
_OPERATORS = dict(zip("∑∏∐∫∬∭∮∯∰⋃⋂⋀⋁", _OPERATOR_NAMES, strict=True))
_ACCENT_NAMES = "hat tilde bar bar dot ddot vec".split()
_ACCENTS = dict(zip("\u0302\u0303\u0304\u0305\u0307\u0308\u20d7", _ACCENT_NAMES, strict=True))
_BRACES = {"⏟": "underbrace", "⏞": "overbrace"}
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)\b|(?:sinh|cosh|tanh|log|ln|exp|lim|min|max|det)(?![^\W_])")
# In a template, a field stands for the child of that name.
_TEMPLATES = {
    "sSup": "{base}^{{{sup}}}",
    "sSub": "{base}_{{{sub}}}",
    "sSubSup": "{base}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{base}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": r"\overset{{{lim}}}{{{e}}}",
    "func": "{fName} {e}",
    "f": r"\frac{{{num}}}{{{den}}}",
}
_FIELDS = ("e", "sup", "sub", "lim", "fName", "num", "den", "deg")


def to_tex(element: Any) -> str:
    name = local_name(element)
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if name == "t":
        return _escape_text(element.text or "")
    children = [(local_name(child), to_tex(child)) for child in element]
    items = [tex for child, tex in children if child in ("e", "mr")]
    if name == "d":
        return _delimiter_tex(element, items)
    if name == "mr":
        return " & ".join(items)
    if name in ("m", "eqArr") and len(items) > 1:
        return r"\begin{matrix}" + r" \\ ".join(items) + r"\end{matrix}"
    if template := _template(element, name):
        return _fill_template(template, dict.fromkeys(_FIELDS, "") | dict(children))
    return "".join(tex for _, tex in children)


def _escape_text(text: str) -> str:
    """Return text as TeX. PowerPoint's mathematical italic letters, which no search would match, become plain."""
    letters = (unicodedata.normalize("NFKC", letter) if letter > "\uffff" else letter for letter in text)
    return "".join(letters).translate(_ESCAPES)


def _template(element: Any, name: str) -> str:
    match name:
        case "f" if _setting(element, "type", "bar") == "noBar":
            return r"\genfrac{{}}{{}}{{0pt}}{{}}{{{num}}}{{{den}}}"
        case "rad":
            return r"\sqrt[{deg}]{{{e}}}"
        case "nary":
            sign = _setting(element, "chr", "∫")
            operator = f"\\{_OPERATORS[sign]}" if sign in _OPERATORS else sign.strip("{}")
            return operator + "_{{{sub}}}^{{{sup}}} {e}"
        case "acc":
            return "\\" + _ACCENTS.get(_setting(element, "chr", "\u0302"), "hat") + "{{{e}}}"
        case "bar":
            return r"\overline{{{e}}}" if _setting(element, "pos", "bot") == "top" else r"\underline{{{e}}}"
        case "groupChr":
            sign = _setting(element, "chr", "⏟")
            return "\\" + _BRACES[sign] + "{{{e}}}" if sign in _BRACES else r"\overset{{{e}}}" + sign.strip("{}")
    return _TEMPLATES.get(name, "")


def _fill_template(template: str, fields: dict[str, str]) -> str:
    inner = fields["e"]
    fields["base"] = inner if inner.isalnum() or inner.endswith(r"\right)") else f"{{{inner}}}"
    if _FUNCTION.match(fields["fName"]):
        fields["fName"] = "\\" + fields["fName"]
    return template.format_map(fields).replace("_{}", "").replace("^{}", "").replace(r"\sqrt[]", r"\sqrt")


def _delimiter_tex(element: Any, items: list[str]) -> str:
    opening = _setting(element, "begChr", "(").translate(_ESCAPES) or "."
    closing = _setting(element, "endChr", ")").translate(_ESCAPES) or "."
    return rf"\left{opening}{_setting(element, 'sepChr', '|').join(items)}\right{closing}"


def _setting(element: Any, name: str, default: str) -> str:
    setting = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return default if setting is None else str(setting.get(_VALUE, ""))[:9]
