"""Written dates as periods: in a file's path, a heading, a property or a passage."""

import calendar
import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from drp._records import Period
from drp._text.dates import MONTHS

_MONTH_NUMBERS = {month.lower(): n for n, month in enumerate(MONTHS, 1)}
_MONTH_NUMBERS |= {month[:3]: n for month, n in _MONTH_NUMBERS.items()} | {"sept": 9}
MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTH_NUMBERS)})(?![a-z])"
# Unix time starts in 1970. An earlier date is what a note is about, and not when it was written.
YEAR = r"(?<!\d)(?P<year>19[7-9]\d|20\d\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\da-z]|:\d)"
_GAP = r"(?:[-_./, ]{1,3}(?:of |the )?)"
_ANY_YEAR = r"(?P<year>\d{4})(?!\d)"
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"{YEAR}[-_./ 年](?P<month>\d\d?)[-_./ 月](?P<day>\d\d?)(?!\d)日?",
        rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
        rf"(?<![\d.])(?P<one>\d\d?)(?P<mark>[-_./])(?P<other>\d\d?)(?P=mark){YEAR}(?!\d)",
        rf"{YEAR}[-_./ ](?:\d\d[-_ ])?{MONTH}[-_./ ]{_DAY}",
        rf"{_DAY}{_GAP}?{MONTH}(?:{_GAP}?{_ANY_YEAR})?",
        rf"{MONTH}{_GAP}{_DAY}(?:{_GAP}{_ANY_YEAR})?",
        rf"{MONTH}{_GAP}{_ANY_YEAR}",
        rf"{YEAR}[-_./ ]{MONTH}",
        rf"{YEAR}[-_/年](?P<month>\d\d)(?![-_./]?\d)月?",
        rf"{YEAR}[-_ ]?W(?P<week>\d\d?)(?!\d)",
        rf"\bQ(?P<quarter>[1-4]){_GAP}{YEAR}(?!\d)",
    )
]
_YEAR = re.compile(rf"{YEAR}(?!\d)")
_REACH = len("the 25th of September, ")  # how far from its year a date may start or end


def periods_in(text: str, year: int | None = None) -> Iterator[Period]:
    """Yield the days, weeks, months and quarters that a text names. `year` is that of a day which has none."""
    if not re.search(r"\d" if year else YEAR, text):
        return
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            with suppress(ValueError):  # no such day, or two ways to read it
                yield _period(match, year)
        # "March 2024" must not be found again inside "5 March 2024".
        text = spelling.sub("\n", text)


def periods_mentioned(text: str) -> Iterator[Period]:
    """Yield the periods that running text names. Only the words around a year are read."""
    around: list[list[int]] = []
    for year in _YEAR.finditer(text):
        if around and year.start() - _REACH <= around[-1][1]:
            around[-1][1] = year.end() + _REACH
        else:
            around.append([max(0, year.start() - _REACH), year.end() + _REACH])
    return periods_in("\n".join(text[start:end] for start, end in around))


def year_in(text: str) -> int | None:
    """Return the last year that a text names."""
    years = _YEAR.findall(text)
    return int(years[-1]) if years else None


def day_in(text: str, year: int | None = None) -> datetime.date | None:
    return next((period.first for period in periods_in(text, year) if period.days == 1), None)


def period_of_path(path: str) -> Period | None:
    """Return the day that a file or its folders are named after; failing that, the week or month of its name."""
    file = PurePosixPath(path)
    named = next(periods_in(file.stem, year_in(str(file.parent))), None)
    if named and named.days == 1:
        return named
    whole = next(periods_in(str(file.with_suffix(""))), None)
    if whole and (whole.days == 1 or whole.text.endswith(file.stem)):
        return whole
    return named


def day_of_path(path: str) -> datetime.date | None:
    period = period_of_path(path)
    return period.first if period and period.days == 1 else None


def period_of_headings(headings: Sequence[str], year: int | None) -> Period | None:
    """Return the day of the innermost heading that names one, or else the month that a heading consists of."""
    found = None
    for heading in headings:
        year = year_in(heading) or year
        whole = f"{heading} {year}" if year and heading.lower() in _MONTH_NUMBERS else heading
        period = next(periods_in(whole, year), None)
        if period and (period.days == 1 or (period.text == whole and not found)):
            found = period
    return found


def months(year: int, month: int, count: int = 1) -> Period:
    """Return whole months, from this one on. A month below 1 or above 12 is one of another year."""
    first_year, first_month = divmod(12 * year + month - 1, 12)
    last_year, last_month = divmod(12 * year + month + count - 2, 12)
    last_day = calendar.monthrange(last_year, last_month + 1)[1]
    return Period(
        first=datetime.date(first_year, first_month + 1, 1), last=datetime.date(last_year, last_month + 1, last_day)
    )


def days(first: datetime.date, count: int = 1) -> Period:
    return Period(first=first, last=first + datetime.timedelta(count - 1))


def month_number(name: str) -> int:
    return int(name) if name.isdigit() else _MONTH_NUMBERS.get(name.lower(), 0)


def _period(match: re.Match[str], default_year: int | None) -> Period:
    """Return the period that a match of one of the spellings stands for, or raise ValueError if it is no date."""
    parts = {name: value for name, value in match.groupdict().items() if value}
    year = int(parts.get("year", default_year or 0))
    month = month_number(parts.get("month", ""))
    if not _YEAR.fullmatch(str(year)):
        raise ValueError("no year of writing")
    if "mark" in parts:
        period = days(_numeric_day(int(parts["one"]), int(parts["other"]), year, parts["mark"]))
    elif "day" in parts:
        period = days(datetime.date(year, month, int(parts["day"])))
    elif "week" in parts:
        period = days(datetime.date.fromisocalendar(year, int(parts["week"]), 1), 7)
    elif "quarter" in parts:
        period = months(year, 3 * int(parts["quarter"]) - 2, 3)
    elif 1 <= month <= 12:
        period = months(year, month)
    else:
        raise ValueError("no such month")
    return period.replace(text=match[0])


def _numeric_day(one: int, other: int, year: int, mark: str) -> datetime.date:
    if other > 12:
        return datetime.date(year, one, other)
    # Those who write dots put the day first. With slashes or hyphens, 05/03 is two dates.
    if one > 12 or one == other or mark == ".":
        return datetime.date(year, other, one)
    raise ValueError("the day and month could be either way round")


def parse_date(text: str) -> datetime.date | None:
    """Return the date in any spelling that has only one reading. 01/02/2024 has two, so it gives None."""
    if match := re.match(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?(?![\d/])", text):
        with suppress(ValueError):
            return datetime.date(*(int(part or 1) for part in match.groups()))
    return day_in(text)
