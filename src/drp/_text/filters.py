"""Obsidian's search operators in a question: tag:, path:, file: and [[a note]]."""

import re
from collections.abc import Sequence
from typing import cast

from drp._records import Filter, FilterKind
from drp._text.words import flat, listed

_OPERATOR = re.compile(
    r"""`[^`]*`  # code is left as it stands
    | (?P<either>\ OR\ )?(?<![^\s(])(?P<minus>-)?(?P<kind>(?i:tag|path|file)):
      (?:["“](?P<quoted>[^"“”]+)["”]|(?P<bare>(?!//)[^\s"“”]*[^\s"“”.,;:?!)]))
    | (?P<unlinked>(?<!\S)-)?!?\[\[(?P<note>[^\[\]|\#]+)(?:[|\#][^\[\]]*)?\]\]""",
    re.VERBOSE,
)


def filters_in(question: str) -> list[Filter]:
    """Return a question's filters. Of several wikilinks, a note has to match only one."""
    operators: list[Filter] = []
    links: list[Filter] = []
    for match in _OPERATOR.finditer(question):
        if match["kind"]:
            operator = make_filter(cast(FilterKind, match["kind"].lower()), match["quoted"] or match["bare"])
            is_alternative = bool(match["either"] and operators)
            operators.append(operator.replace(is_negated=bool(match["minus"]), is_alternative=is_alternative))
        elif match["unlinked"]:
            operators.append(make_filter("note", match["note"]).replace(is_negated=True))
        elif match["note"]:
            links.append(make_filter("note", match["note"]).replace(is_alternative=bool(links)))
    return [*operators, *links]


def make_filter(kind: FilterKind, value: str) -> Filter:
    return Filter(kind=kind, value=flat(value).lstrip("#") if kind == "tag" else flat(value))


def without_filters(question: str, keeps_names: bool = True) -> str:
    """Return the question's own words. With `keeps_names`, a wikilink reads as the name of its note."""

    def replacement(match: re.Match[str]) -> str:
        if match["kind"] or match["unlinked"]:
            return ""
        if match["note"]:
            return match["note"].rpartition("/")[2] if keeps_names else ""
        return match[0]

    text = _OPERATOR.sub(replacement, question)
    text = flat(re.sub(r"(?<!\w)\( *\)", "", text))  # brackets that held only filters
    return re.sub(r" (?=[,.?!](?: |$))", "", text).strip(" ,;:")


def alternatives(filters: Sequence[Filter]) -> list[list[Filter]]:
    """Return the filters in groups. A note has to pass one filter of every group."""
    groups: list[list[Filter]] = []
    for condition in filters:
        if condition.is_alternative and groups:
            groups[-1].append(condition)
        else:
            groups.append([condition])
    return groups


def describe_filters(filters: Sequence[Filter]) -> str:
    """Return the filters in words, for a message."""
    return listed([" or ".join(f"“{condition}”" for condition in group) for group in alternatives(filters)])
