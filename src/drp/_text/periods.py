"""The period that a question names: a date, a range of dates, or one that is relative to today."""

import datetime
import re
from collections.abc import Iterator

from drp._records import Period
from drp._text.calendar import MONTH, YEAR, days, month_number, months, periods_in, year_in

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_WEEKDAY = "|".join(_WEEKDAYS)
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_COUNT = rf"(?P<count>[1-9]\d{{0,2}}|a|{'|'.join(_NUMBERS)})"
_UNIT_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 31, "quarter": 92, "year": 365}
_UNITS = "|".join(_UNIT_DAYS)
_DAYS_BACK = {
    "the day before yesterday": 2,
    "yesterday": 1,
    "last night": 1,
    "today": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
}
_RELATIVE = re.compile(
    "|".join(
        [
            rf"\b(?P<named>{'|'.join(_DAYS_BACK)})\b",
            rf"\b(?P<rolling>(?:the last|(?:the |this )?past|last(?= \S+ (?:{_UNITS})s\b))"
            rf" (?:\S+ )?(?:{_UNITS})s?)\b(?! of)",
            rf"\b(?P<ago>\S+ (?:{_UNITS})s? ago)\b",
            rf"(?<!the )\b(?P<which>this|last|on) (?P<what>weekend|week|month|quarter|year|{_WEEKDAY})\b",
            rf"\b(?:in|during|since|last|this|from|between|and|to) {MONTH}",
            rf"\b(?:in|during|from|of|my) {YEAR}\b(?![-./]\d| ?(?:[-–]|to|until|through) ?\d)",
        ]
    ),
    re.IGNORECASE,
)
_COUNTED_UNIT = re.compile(rf"\b(?:{_COUNT} )?(?P<unit>{_UNITS})", re.IGNORECASE)
_JOINT = r"(?: ?[-–] ?| (?:to|and|until|through) )"
# "3 to 9 March" and "March 3–9" name their month once.
_DAY_RANGE = re.compile(
    rf"(?<![-\d./])\b(?P<first>\d\d?)(?:st|nd|rd|th)?{_JOINT}(?:the )?(?P<last>\d\d?)(?:st|nd|rd|th)?\b(?![-./]\d)"
)
_LEAD = r"(?:\b(?P<lead>on|in|during|over|for|of|from|between|since|after|before) )?"
_WEEK_OF = r"(?P<week>(?:the )?(?:(?P<nth>first|second|third|last) )?week (?:of|in) )?"


def period_asked(question: str, today: datetime.date) -> Period | None:
    """Return the one period that a question names, with its preposition in `text`. Several unjoined ones are none."""
    found = sorted(_periods_named(question, today), key=lambda period: question.index(period.text))
    if not 1 <= len(found) <= 2:
        return None
    phrase = _JOINT.join(rf"(?:(?:{_WEEKDAY}),? )?(?:the )?{re.escape(period.text)}" for period in found)
    match = re.search(rf"{_LEAD}{_WEEK_OF}{phrase}(?:['’]s)?", question, re.IGNORECASE)
    if not match:
        return None
    first, last = found[0].first, found[-1].last
    if first > last and not year_in(found[0].text):  # "from December to February 2024"
        first = months(first.year - 1, first.month).first + datetime.timedelta(first.day - 1)
    if match["week"]:
        week = _week_of(first, last, (match["nth"] or "").lower())
        first, last = week.first, week.last
    lead = (match["lead"] or "").lower()
    if lead == "since":
        last = today
    elif lead == "after":
        first, last = last + datetime.timedelta(1), today
    elif lead == "before":
        first, last = datetime.date.min, first - datetime.timedelta(1)
    return Period(first=first, last=last, text=match[0]) if first <= last else None


def without_period(question: str, period: Period) -> str:
    """Return a question, or a part of one, without the words that name the period."""
    lead, _, rest = period.text.partition(" ")
    is_led = re.fullmatch(_LEAD, f"{lead} ", re.IGNORECASE)
    pattern = f"(?:{lead} )?{re.escape(rest)}" if is_led else re.escape(period.text)
    return re.sub(rf" ?{pattern},?", "", question).strip()


def _week_of(first: datetime.date, last: datetime.date, nth: str) -> Period:
    """Return the week that a day falls in, or the first, second, third or last seven days of a month."""
    if nth == "last":
        return days(last - datetime.timedelta(6), 7)
    if nth:
        return days(first + datetime.timedelta(weeks=["first", "second", "third"].index(nth)), 7)
    return _units_back("week", 0, first)


def _periods_named(question: str, today: datetime.date) -> Iterator[Period]:
    """Yield the dates that a question writes out, and then the periods that it gives relative to today."""
    year = year_in(question)
    for period in list(_written_periods(question, year or today.year)):
        # The weekday of "on Tuesday 5 March" is no second date.
        question = re.sub(rf"(?i:(?:{_WEEKDAY}),? (?:the )?)?{re.escape(period.text)}", "\n", question)
        if not year and period.first > today:  # a day without a year is the last such day
            yield from _written_periods(period.text, today.year - 1)
        else:
            yield period
    for match in _RELATIVE.finditer(question):
        if re.match(r"[ ,]+(?:of )?\d", question[match.end() :]):
            continue  # "in March 1917" is a subject, and not last March
        if relative := _relative_period(match, today, year):
            yield relative


def _written_periods(question: str, year: int) -> Iterator[Period]:
    """Yield the dates in a question, with a range of days such as "3 to 9 March" as one period."""
    if not (span := _DAY_RANGE.search(question)):
        yield from periods_in(question, year)
        return
    before, after = question[: span.start()], question[span.end() :]
    starts = periods_in(before + span["first"] + after, year)
    ends = periods_in(before + span["last"] + after, year)
    for start, end in zip(starts, ends, strict=False):
        text = start.text if start == end else end.text.replace(span["last"], span[0], 1)
        if text in question:
            yield Period(first=start.first, last=end.last, text=text)


def _relative_period(match: re.Match[str], today: datetime.date, year: int | None) -> Period | None:
    """Return the period that a match of _RELATIVE stands for."""
    if match["named"]:
        return days(today - datetime.timedelta(_DAYS_BACK[match["named"].lower()])).replace(text=match[0])
    if match["year"]:
        return months(int(match["year"]), 1, 12).replace(text=match["year"])
    if match["month"]:
        return _named_month(match, today, year)
    if match["what"]:
        return _calendar_unit(match["what"].lower(), match["which"].lower(), today).replace(text=match[0])
    counted = _COUNTED_UNIT.search(match[0].lower())
    # "The past few days" has no count to go by.
    if not counted or not (counted["count"] or match[0].lower().split()[-2] in ("last", "past")):
        return None
    count, unit = _parse_count(counted["count"] or "a"), counted["unit"]
    if match["ago"]:
        return _units_back(unit, count, today).replace(text=match[0])
    return Period(first=today - datetime.timedelta(count * _UNIT_DAYS[unit]), last=today, text=match[0])


def _named_month(match: re.Match[str], today: datetime.date, year: int | None) -> Period | None:
    """Return the month of "in March" or "last March". Without a year, it is the latest such month."""
    lead, month = match[0].split()[0].lower(), month_number(match["month"])
    # "May" and "Jan" are other words too.
    if lead not in ("in", "during", "since", "last") and (len(match["month"]) == 3 or match["month"].islower()):
        return None
    if not year:
        is_ahead = month >= today.month if lead == "last" else month > today.month
        year = today.year - 1 if is_ahead and lead != "this" else today.year
    period = months(year, month)
    return period.replace(text=match[0] if lead in ("last", "this") else match["month"])


def _parse_count(word: str) -> int:
    if word.isdigit():
        return int(word)
    return 1 if word == "a" else _NUMBERS.index(word) + 1


def _calendar_unit(what: str, which: str, today: datetime.date) -> Period:
    """Return the period of a phrase such as "last week", "this month" or "on Tuesday"."""
    if what in _UNIT_DAYS:
        return _units_back(what, 1 if which == "last" else 0, today)
    weekday = _WEEKDAYS.index("sunday" if what == "weekend" else what)
    back = (today.weekday() - weekday) % 7
    if which == "this":
        back = today.weekday() - weekday
    elif which == "last":
        back = back or 7
    day = today - datetime.timedelta(back)
    return days(day - datetime.timedelta(1), 2) if what == "weekend" else days(day)


def _units_back(unit: str, count: int, today: datetime.date) -> Period:
    """Return the whole day, week, month, quarter or year that lies so many before today's. Weeks start on Monday."""
    if unit == "year":
        return months(today.year - count, 1, 12)
    if unit == "quarter":
        return months(today.year, today.month - (today.month - 1) % 3 - 3 * count, 3)
    if unit == "month":
        return months(today.year, today.month - count)
    day = today - datetime.timedelta(count * _UNIT_DAYS[unit])
    return days(day) if unit == "day" else days(day - datetime.timedelta(day.weekday()), 7)
