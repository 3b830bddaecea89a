"""Calendar dates in running text."""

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


_NOW = re.compile(
    r"\b(?:latest|newest|recent(?:ly)?|currently|today|yesterday|nowadays|news|upcoming|so far|right now|these days"
    r"|the current (?!(?:in|through|flow\w*)\b)\w+|(?:this|last|past) (?:week|month|quarter|year)|state of the art)\b",
    re.IGNORECASE,
)


def asks_about_now(question: str) -> bool:
    """Whether a question is about recent events, which notes may be too old to know."""
    years = map(int, re.findall(r"\b20\d\d\b", question))
    return bool(_NOW.search(question)) or any(year >= datetime.date.today().year - 1 for year in years)


@dataclass(frozen=True)
class Date:
    text: str
    start: int
    end: int
    month: int
    day: int | None
    year: int | None

    def fits(self, stated: "Date") -> bool:
        """Whether `stated` bears this date out. It may leave the year to be said elsewhere."""
        years_agree = None in (self.year, stated.year) or self.year == stated.year
        return self.month == stated.month and self.day in (None, stated.day) and years_agree


@lru_cache(maxsize=5000)
def dates(text: str) -> tuple[Date, ...]:
    """03/04/2020 comes back twice, once for each way of reading it."""
    found = []
    readings: list[tuple[int, int | None, int | None]]
    for match in _DATE.finditer(text):
        n = {name: int(value) for name, value in match.groupdict().items() if value and name != "month"}
        if "iso_year" in n:
            readings = [(n["iso_month"], n.get("iso_day"), n.get("iso_year"))]
        elif "a" in n:
            readings = [(n[month], n[day], n["short_year"]) for month, day in ("ab", "ba") if 1 <= n[month] <= 12]
        elif n or (
            match["month"] in MONTHS
            and re.search(r"\b(?:in|of|since|until|by|last) $", text[max(0, match.start() - 7) : match.start()], re.I)
        ):
            month = [name[:3] for name in MONTHS].index(match["month"][:3].title()) + 1
            readings = [(month, n.get("day", n.get("day_first")), n.get("year"))]
        else:
            continue  # "May", "March" and "Jan" are other words too
        found += [Date(match[0].rstrip("."), match.start(), match.end(), *reading) for reading in readings]
    return tuple(found)
