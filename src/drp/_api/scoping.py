"""Reads the options that keep a run or a search to some tags, folders and dates."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from drp._errors import UsageError
from drp._records import Filter
from drp._text.filters import make_filter


def comma_separated(given: str | Sequence[str]) -> list[str]:
    """Return the values of an option that may be repeated, and may list several at once."""
    text = given if isinstance(given, str) else ",".join(given)
    return [value for value in text.split(",") if value.strip()]


def tag_filters(given: str | Sequence[str]) -> list[Filter]:
    """Return the filters for notes that have every one of the tags."""
    return [make_filter("tag", name) for name in comma_separated(given)]


def folder_filters(given: str | Sequence[str], vault: Path | None) -> list[Filter]:
    """Return the filters for notes in any of the folders. Each is relative to the vault, or a full path inside it."""
    filters: list[Filter] = []
    names = [given] if isinstance(given, str) else given
    for name in names:
        path = Path(name)
        if vault and path.is_absolute() and path.resolve().is_relative_to(vault):
            path = path.resolve().relative_to(vault)
        filters.append(make_filter("folder", path.as_posix()).replace(is_alternative=bool(filters)))
    return filters


def time_window(
    since: str | datetime.date | None, until: str | datetime.date | None
) -> tuple[datetime.date | None, datetime.date | None]:
    """Return the first and the last day."""
    first, last = _date("since", since), _date("until", until)
    if first and last and first > last:
        raise UsageError(f"--since {first} is later than --until {last}. Swap them.")
    return first, last


def _date(flag: str, value: str | datetime.date | None) -> datetime.date | None:
    """Parse a date. A year or a month stands for its first day in `since`, and for its last in `until`."""
    if value is None:
        return None
    text = value.isoformat()[:10] if isinstance(value, datetime.date) else str(value).strip()
    ends = ["", "-01", "-01-01"] if flag == "since" else ["", "-31", "-30", "-29", "-28", "-12-31"]
    for end in ends:
        with suppress(ValueError):
            return datetime.date.fromisoformat(text + end)
    raise UsageError(f"--{flag} is {value!r}, but it must be a date such as 2024, 2024-03 or 2024-03-31.")
