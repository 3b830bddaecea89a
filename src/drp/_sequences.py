"""Merging ranked lists."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def round_robin(lists: Iterable[Iterable[T]]) -> list[T]:
    """Return the first item of each list, then the second of each, and so on. None is left out."""
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]
