"""Removes what a page strikes out, and what it does not show, which is where prompt injections are put."""

import re
from typing import Any

_HIDING = re.compile(
    r"(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|opacity:0(?:\.0\d*)?%?|color:transparent"
    r"|font-size:(?:0(?:\.0\d*)?[a-z%]*|[0-2](?:\.\d+)?p[xt])|(?:left|top|text-indent|margin-left):-\d{3,}[a-z]*"
    r"|transform:scale\(0\)|clip:rect\([01px,]+\)|clip-path:inset\((?:50|100)%\)"
    r"|text-decoration(?:-line)?:[^;]*line-through[^;]*)(?=;|$)"
)
_ZERO_SIZE = re.compile(r"(?:^|;)(?:max-)?(?:height|width):[01](?:px)?(?=;|$)")
_COLOUR = re.compile(r"(?:^|;)color:([^;]+)")
_BACKGROUND = re.compile(r"(?:^|;)background(?:-color)?:([^;]+)")
_DARK_BODY = re.compile(r"\bbody\s*\{[^{}]{0,500}background(?:-color)?:\s*(?!\s|#f|white)", re.IGNORECASE)
_SAME_COLOUR = {"white": "#fff", "#ffffff": "#fff", "rgb(255,255,255)": "#fff", "black": "#000", "#000000": "#000"}
_NEVER_READ = {"template", "noscript", "s", "del", "strike"}
_HIDING_CLASSES = {"sr-only", "visually-hidden", "screen-reader-text"}
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z]+\d?)?[.#][\w-]+")
# Zero-width and direction marks, and the tag characters that can spell out a whole invisible text.
INVISIBLE = re.compile("[\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]")


def drop_hidden(tree: Any) -> None:
    css = "\n".join(tree.xpath("//style[not(@media='print')][not(ancestor::noscript)]/text()"))
    selectors, is_dark = _hiding_selectors(css), bool(_DARK_BODY.search(css))
    for element in tree.xpath("//body//*"):
        if _is_hidden(element, selectors, is_dark):
            element.drop_tree()


def _is_hidden(element: Any, selectors: set[str], is_dark: bool) -> bool:
    if element.tag in _NEVER_READ or element.get("hidden") not in (None, "until-found"):
        return True
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    if any(name in selectors or f"{element.tag}{name}" in selectors for name in names):
        return True
    # A whole page is often marked so while a dialog covers it.
    if element.get("aria-hidden") == "true" and len(element.findall(".//p")) < 3:
        return True
    style = _style(element)
    return bool(style) and (_hides(style) or _matches_background(element, style, is_dark))


def _style(element: Any) -> str:
    return _compact(element.get("style", ""))


def _compact(css: str) -> str:
    return re.sub(r"\s|!important", "", css.lower())


def _hides(style: str) -> bool:
    return bool(_HIDING.search(style) or ("overflow:hidden" in style and _ZERO_SIZE.search(style)))


def _matches_background(element: Any, style: str, is_dark: bool) -> bool:
    if not (colour := _COLOUR.search(style)):
        return False
    backgrounds = (_BACKGROUND.search(_style(outer)) for outer in (element, *element.iterancestors()))
    ground = next((match[1] for match in backgrounds if match), "" if is_dark else "white")
    return _SAME_COLOUR.get(colour[1], colour[1]) == _SAME_COLOUR.get(ground, ground)


def _hiding_selectors(css: str) -> set[str]:
    """Return the selectors that hide an element. Rules under @media depend on the screen, so they do not count."""
    found, depth, before = {f".{name}" for name in _HIDING_CLASSES}, 0, ""
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", css):
        if brace == "}" and depth == 1 and _hides(_compact(text)):
            selectors = before.rpartition("*/")[2].split(",")
            found |= set(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors)))
        depth = depth + 1 if brace == "{" else max(depth - 1, 0)
        before = text
    return found
