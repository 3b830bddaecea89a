"""Dates as a claim or a source states them, for checking one against the other."""

import datetime
import re
from dataclasses import dataclass
from functools import lru_cache

MONTHS = "January February March April May June July August September October November December".split()

_NAMES = [*MONTHS, "Sept", *(month[:3] for month in MONTHS)]
_MONTH = rf"(?:{'|'.join([*_NAMES, *map(str.upper, _NAMES)])})\b\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d|[.,]\d{3}\b|%)"
_DATE = re.compile(
    rf"""(?<!\d)(?P<iso_year>\d{{4}})[-/](?P<iso_month>0[1-9]|1[0-2])[-/](?P<iso_day>[0-3]\d)(?!\d)
    | (?<![\d/.])(?P<a>\d\d?)[/.](?P<b>\d\d?)[/.](?P<short_year>\d{{4}})(?!\d)
    | \b(?:(?P<day_first>{_DAY})(?:st|nd|rd|th)?\ (?:of\ )?)?(?P<month>{_MONTH})
      (?(day_first)|(?:\ (?:the\ )?(?P<day>{_DAY})(?:st|nd|rd|th)?)?)(?:(?:\ ?,|\ of)?\ (?P<year>\d{{4}})(?!\d))?""",
    re.VERBOSE,
)
_BEFORE_A_MONTH = re.compile(r"\b(?:in|of|since|until|by|last) $", re.IGNORECASE)
_NOW = re.compile(
    r"\b(?:latest|newest|recent(?:ly)?|currently|today|yesterday|nowadays|news|upcoming|so far|right now|these days"
    r"|the current (?!(?:in|through|flow\w*)\b)\w+|(?:this|last|past) (?:week|month|quarter|year)|state of the art)\b",
    re.IGNORECASE,
)


def asks_about_now(question: str) -> bool:
    """Return whether a question is about recent events, which notes may be too old to know."""
    years = map(int, re.findall(r"\b20\d\d\b", question))
    return bool(_NOW.search(question)) or any(year >= datetime.date.today().year - 1 for year in years)


@dataclass(frozen=True)
class Date:
    """A date and where it stands in a text. The day or the year may be left unsaid."""

    text: str
    start: int
    end: int
    month: int
    day: int | None
    year: int | None

    def fits(self, stated: "Date") -> bool:
        """Return whether `stated` bears this date out. It may leave the year to be said elsewhere."""
        years_agree = None in (self.year, stated.year) or self.year == stated.year
        return self.month == stated.month and self.day in (None, stated.day) and years_agree


@lru_cache(maxsize=5000)
def dates(text: str) -> tuple[Date, ...]:
    """Return the dates in a text. 03/04/2020 comes back twice, once for each way of reading it."""
    found = []
    for match in _DATE.finditer(text):
        found += [Date(match[0].rstrip("."), match.start(), match.end(), *reading) for reading in _readings(match)]
    return tuple(found)


def _readings(match: re.Match[str]) -> list[tuple[int, int | None, int | None]]:
    """Return each month, day and year that a match of _DATE can mean."""
    numbers = {name: int(value) for name, value in match.groupdict().items() if value and name != "month"}
    if "iso_year" in numbers:
        return [(numbers["iso_month"], numbers["iso_day"], numbers["iso_year"])]
    if "a" in numbers:
        orders = [(numbers["a"], numbers["b"]), (numbers["b"], numbers["a"])]
        return [(month, day, numbers["short_year"]) for month, day in orders if 1 <= month <= 12]
    before = match.string[max(0, match.start() - len(" since ")) : match.start()]
    if not numbers and not (match["month"] in MONTHS and _BEFORE_A_MONTH.search(before)):
        return []  # "May", "March" and "Jan" are other words too
    month = [name[:3] for name in MONTHS].index(match["month"][:3].title()) + 1
    return [(month, numbers.get("day", numbers.get("day_first")), numbers.get("year"))]
