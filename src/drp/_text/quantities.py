"""Numbers with their units, however they are spelt."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

Bound = Literal["exactly", "about", "over", "under"]

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_CARDINALS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mln": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
# Words that can stand for a figure, but are too common as ordinary words to be held to one.
_LOOSE = {word: float(n) for n, word in enumerate(_ORDINALS, 1)} | {
    **dict.fromkeys(["both", "twice", "pair", "double", "doubled", "couple"], 2.0),
    **{"once": 1.0, "single": 1.0, "triple": 3.0, "tripled": 3.0, "decade": 10.0, "century": 100.0},
}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}

# Each kind of quantity, with the size of each of its units.
_UNIT_TABLE: dict[str, dict[str, float]] = {
    "percent": {"%|percent|per cent|pct": 1},
    "points": {"percentage points?": 1},
    "length": {
        **{"km|kilomet(?:er|re)s?": 1e3, "m|met(?:er|re)s?": 1, "cm|centimet(?:er|re)s?": 0.01},
        **{"mm|millimet(?:er|re)s?": 1e-3, "mi|miles?": 1609.344, "ft|feet|foot": 0.3048, "inch(?:es)?": 0.0254},
    },
    "mass": {
        **{"kg|kilos?|kilograms?": 1e3, "g|grams?": 1, "mg|milligrams?": 1e-3, "[µμu]g|mcg|micrograms?": 1e-6},
        **{"tonnes?|tons?": 1e6, "lbs?": 453.592, "oz|ounces?": 28.35},
    },
    "volume": {"l|lit(?:er|re)s?": 1, "ml|millilit(?:er|re)s?": 1e-3, "gallons?": 3.785},
    "time": {
        **{"ms|milliseconds?": 1e-3, "secs?|seconds?": 1, "mins?|minutes?": 60, "h|hrs?|hours?": 3600},
        **{"days?": 86400, "weeks?": 604800, "months?": 2629800, "yrs?|years?": 31557600, "decades?": 315576000},
    },
    "speed": {"km/h|kph": 1, "mph": 1.609344},
    "data": {"kb|kilobytes?": 1e3, "mb|megabytes?": 1e6, "gb|gigabytes?": 1e9, "tb|terabytes?": 1e12},
    "power": {"w|watts?": 1, "kw|kilowatts?": 1e3, "mw|megawatts?": 1e6, "gw|gigawatts?": 1e9},
    "energy": {"kwh": 1, "mwh": 1e3, "gwh": 1e6, "twh": 1e9},
    "celsius": {"° ?c|(?:degrees? )?celsius|degrees? c": 1},
    "fahrenheit": {"° ?f|(?:degrees? )?fahrenheit|degrees? f": 1},
    "$": {"(?:us )?dollars?|usd": 1},
    "€": {"euros?|eur|€": 1},
    "£": {"gbp|pounds sterling": 1},
    "¥": {"yen|yuan": 1},
}
_UNITS = [(kind, size, pattern) for kind, units in _UNIT_TABLE.items() for pattern, size in units.items()]
_UNIT = re.compile(r"[ -]?(?:" + "|".join(f"({pattern})" for _, _, pattern in _UNITS) + r")(?![\w/])", re.IGNORECASE)

_CARDINAL, _SCALE = "|".join(_CARDINALS), "|".join(_SCALES)
_NUMBER = re.compile(
    rf"""(?P<currency>[$€£¥]\ ?)?(?:
      (?<![\d])(?P<minus>(?<![\w%)])[-−]|(?<=[a-z(]\ )–)?
      (?P<digits>\d{{1,3}}(?:,\ ?\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:[.·]\d+)?|(?<!\w)\.\d+)
      (?P<scale>(?:[ -]?(?:{_SCALE})\b)+|\ ?(?:mn|mln|bn|tn)\b|[kmb]\b)?
    | \b(?P<fraction>(?:(?:an?|{_CARDINAL})[ -])(?:{"|".join(_FRACTIONS)})s?(?=\ of\b)|half(?!\ an?\b))\b
    | \b(?P<spelt>(?:(?:half\ )?an?\ (?={_SCALE})|(?={_CARDINAL}|{_SCALE}))(?:{_CARDINAL}|{_SCALE})\b
        (?:(?:[ -]|(?<=hundred)\ and\ )(?:{_CARDINAL}|{_SCALE})\b)*)
    | \b(?P<loose>{"|".join(_LOOSE)})\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_BOUND_WORDS: dict[Bound, tuple[str, str]] = {
    "about": ("about|around|roughly|approximately|nearly|almost|some|close to|estimated|circa", "[~≈]"),
    "under": ("under|below|less than|fewer than|up to|at most|no more than", "[<≤]"),
    "over": ("over|above|more than|at least|exceed(?:s|ed|ing)?|upwards of|greater than", "[>≥]"),
}
_BOUNDS = {
    bound: re.compile(rf"(?:\b(?:{words})|{signs}) ?(?:US)?$", re.IGNORECASE)
    for bound, (words, signs) in _BOUND_WORDS.items()
}
_SHARE_JOINT = re.compile(r" (?:in|out of)(?: every)? ")
_RANGE_JOINT = re.compile(r" ?(?:[-–—]|to|and|or) ?")
_SHORT_YEAR = re.compile(r"[-–/]\d\d(?![-/]\d)")
_SHARE_STEP = 5.0  # percentage points; "a third" and "three in ten" are no more exact than this
# How far a claimed figure may lie from the stated one, as a share of that: after "over" or "under", after "about",
# and with no such word.
_BOUND_TOLERANCE, _ABOUT_TOLERANCE, _ROUNDING_TOLERANCE = 0.25, 0.2, 0.05


@dataclass(frozen=True)
class Quantity:
    """A number in a text, with its unit and how exactly it is meant."""

    text: str
    start: int
    end: int
    value: float
    step: float = 1.0  # the place of its last significant digit
    kind: str = ""  # of its unit
    size: float = 1.0  # of its unit, in the kind's base unit
    bound: Bound = "exactly"
    is_firm: bool = True  # false for the likes of "one" and "second"

    @property
    def is_year(self) -> bool:
        return not self.kind and bool(re.fullmatch(r"1\d{3}|20\d\d|2100", self.text))


@lru_cache(maxsize=5000)
def quantities(text: str) -> tuple[Quantity, ...]:
    """Return the numbers in a text, whether in figures or in words."""
    found = [_quantity(match) for match in _NUMBER.finditer(text) if len(match[0]) < 100]
    return tuple(_across_ranges(text, list(_with_shares(text, found))))


def _with_shares(text: str, found: list[Quantity]) -> Iterator[Quantity]:
    """Yield the quantities, with "three in ten" as one: a percentage."""
    end = 0  # of the last share
    for part, whole in zip_longest(found, found[1:]):
        if part.start < end:
            continue
        is_share = whole and _SHARE_JOINT.fullmatch(text[part.end : whole.start]) and not (part.kind or whole.kind)
        if is_share and 0 < part.value < whole.value <= 100:
            share, end = 100 * part.value / whole.value, whole.end
            yield Quantity(text[part.start : end], part.start, end, share, _SHARE_STEP, "percent", bound="about")
        else:
            yield part


def _quantity(match: re.Match[str]) -> Quantity:
    text = match.string
    start, end = match.span()
    kind, size = (match["currency"] or "").strip(), 1.0
    scale = _casefold(match["scale"] or "").strip(" -")
    if scale in ("m", "b") and not kind and match["scale"].islower():  # "5m" is metres, "$5m" and "5M" millions
        scale, end = "", match.end("digits")
    value, step = _value(match, scale)
    if match["fraction"]:
        kind = "percent"
    elif not (match["loose"] or kind) and (unit := _UNIT.match(text, end)):
        kind, size, _ = _UNITS[(unit.lastindex or 1) - 1]
        end = unit.end()
    bound: Bound = "about" if match["fraction"] else _bound(text[max(0, start - 16) : start])
    is_firm = not (match["loose"] or match[0].lower() in ("one", "zero", "half"))
    return Quantity(text[start:end], start, end, value, step, kind, size, bound, is_firm)


def _casefold(words: str) -> str:
    """Fold case as a pattern does. That takes the Turkish İ and ı for an i, and str.casefold does not."""
    return re.sub("[İı]", "i", words).casefold()


def _bound(before: str) -> Bound:
    for bound, pattern in _BOUNDS.items():
        if pattern.search(before):
            return bound
    return "exactly"


def _value(match: re.Match[str], scale: str) -> tuple[float, float]:
    """Return a number's value, and the place of its last significant digit."""
    if match["loose"]:
        return _LOOSE[_casefold(match["loose"])], 1.0
    if match["fraction"]:
        *count, part = re.split("[ -]", _casefold(match["fraction"]))
        return 100 * _CARDINALS.get("".join(count), 1) / _FRACTIONS[part.removesuffix("s")], _SHARE_STEP
    if match["digits"]:
        digits = re.sub("[, ]", "", match["digits"]).replace("·", ".")
    else:
        digits = f"{_spelt_value(_casefold(match['spelt'])):.0f}"
    factor = _SHORT_SCALES.get(scale) or math.prod(_SCALES[word] for word in re.findall(_SCALE, scale))
    whole, _, decimals = digits.partition(".")
    place = -len(decimals) if decimals else len(whole) - len(whole.rstrip("0") or whole)
    value = float(digits) * factor
    return -value if match["minus"] else value, 10.0**place * factor


def _spelt_value(words: str) -> float:
    total = group = 0.0
    for word in re.findall(r"\w+", words):
        if word in _SCALES and _SCALES[word] >= 1000:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word in _SCALES:
            group = (group or 1) * _SCALES[word]
        else:
            group += 0.5 if word == "half" else _CARDINALS.get(word, 0)
    return total + group


def _across_ranges(text: str, found: list[Quantity]) -> Iterator[Quantity]:
    """Yield the quantities, with both ends of a range complete: "3 to 5 million km", "2010–12"."""
    for before, this, after in zip([None, *found], found, [*found[1:], None], strict=False):
        if before and before.is_year and _SHORT_YEAR.match(text[before.end : this.end + 2]):
            year = before.value // 100 * 100 + this.value
            this = replace(this, value=year, step=1.0) if year > before.value else this
        elif after and not this.is_year and _RANGE_JOINT.fullmatch(text[this.end : after.start]):
            scale = next((size for word, size in _SCALES.items() if word in after.text and word not in this.text), 1)
            scale = scale if this.value * scale <= after.value else 1
            unit = this if this.kind else after
            this = replace(this, value=this.value * scale, step=this.step * scale, kind=unit.kind, size=unit.size)
        yield this


def agrees(claimed: Quantity, stated: Quantity) -> bool:
    """Return whether `claimed` is `stated`, or an honest rounding or conversion of it."""
    value = _in_units_of(claimed, stated)
    if value is None:
        return False
    if math.isclose(claimed.value, value, rel_tol=1e-9):
        return {claimed.bound, stated.bound} != {"over", "under"}
    if (claimed.is_year and stated.is_year) or not value:
        return False
    if claimed.bound in ("over", "under"):
        return _is_fair_bound(claimed, stated, value)
    return _is_fair_rounding(claimed, stated, value)


def _is_fair_bound(claimed: Quantity, stated: Quantity, value: float) -> bool:
    """Return whether "over 40" is a rounder way to give a stated 43. `value` is that in the claim's units."""
    margin = value - claimed.value if claimed.bound == "over" else claimed.value - value
    is_rounder = claimed.step > stated.step * stated.size / claimed.size
    return 0 < margin / abs(value) <= _BOUND_TOLERANCE and is_rounder and stated.bound in ("exactly", "about")


def _is_fair_rounding(claimed: Quantity, stated: Quantity, value: float) -> bool:
    is_other_scale = claimed.kind != stated.kind and "fahrenheit" in (claimed.kind, stated.kind)
    is_converted = claimed.size != stated.size or is_other_scale
    difference = abs(claimed.value - value)
    if difference > claimed.step / 2 * 1.0001 or not (is_converted or claimed.step >= stated.step):
        return False
    if claimed.bound == "about":
        return difference / abs(value) <= _ABOUT_TOLERANCE
    # Unannounced, 48.7 may become 49 and 1,230,000 become 1.2 million, but 29 may not become 30.
    is_usual_step = claimed.step <= 1 or claimed.step >= 100 or is_converted
    return is_usual_step and difference / abs(value) <= _ROUNDING_TOLERANCE


def _in_units_of(claimed: Quantity, stated: Quantity) -> float | None:
    """Return the stated value in the claim's unit, or None if they measure different things."""
    if (claimed.kind, stated.kind) == ("percent", "") and stated.value < 1 < claimed.value:
        return stated.value * 100
    if not claimed.kind or not stated.kind:
        return stated.value
    if (claimed.kind, stated.kind) == ("celsius", "fahrenheit"):
        return (stated.value - 32) / 1.8
    if (claimed.kind, stated.kind) == ("fahrenheit", "celsius"):
        return stated.value * 1.8 + 32
    return stated.value * stated.size / claimed.size if claimed.kind == stated.kind else None
