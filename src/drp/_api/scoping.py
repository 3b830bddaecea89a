"""Reads the options that keep a run or a search to some tags, folders and dates."""

import datetime
from collections.abc import Sequence
from pathlib import Path

from drp._errors import UsageError
from drp._records import Filter
from drp._text.filters import make_filter


def tag_filters(given: str | Sequence[str]) -> list[Filter]:
    """A note has to have every one of the tags."""
    names = (given if isinstance(given, str) else ",".join(given)).split(",")
    return [make_filter("tag", name) for name in names if name.strip()]


def folder_filters(given: str | Sequence[str], vault: Path | None) -> list[Filter]:
    """A note has to be in one of the folders. Each is relative to the vault, or a full path inside it."""
    filters: list[Filter] = []
    for name in [given] if isinstance(given, str) else given:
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
    """A year or a month stands for its first day in `since`, and for its last in `until`."""
    if value is None:
        return None
    text = value.isoformat()[:10] if isinstance(value, datetime.date) else str(value).strip()
    ends = ["", "-01", "-01-01"] if flag == "since" else ["", "-31", "-30", "-29", "-28", "-12-31"]
    for end in ends:
        try:
            return datetime.date.fromisoformat(text + end)
        except ValueError:
            continue
    raise UsageError(f"--{flag} is {value!r}, but it must be a date such as 2024, 2024-03 or 2024-03-31.")
