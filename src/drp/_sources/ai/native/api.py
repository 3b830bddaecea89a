"""What the adapter of a vendor's API is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

MOST_SEARCHES = 5

Post = Callable[[str, Any, Mapping[str, str]], Any]  # from a path, a JSON body and headers to the JSON reply


@dataclass(frozen=True)
class Assignment:
    model: str
    key: str = field(repr=False)
    message: str
    max_output_tokens: int
    sites: list[str]
    post: Post


@dataclass
class Found:
    text: str = ""
    cited: list[str] = field(default_factory=list)
    retrieved: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    is_cut_off: bool = False
    failure: str = ""  # where the request went through, and still brought no answer from the web


@dataclass(frozen=True)
class Api:
    url: str
    url_variable: str
    search_fee: float  # an estimate in US dollars for one search, which the price list of tokens lacks
    search: Callable[[Assignment], Found]
