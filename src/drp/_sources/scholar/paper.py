"""A paper as the scholarly services describe it, and how to tell that two descriptions are of one paper."""

import datetime
import html
import re
from collections.abc import Iterable

from drp._records import Record
from drp._text.urls import ARXIV_PREFIX
from drp._text.words import flat, words

LIMIT = 10  # papers asked of each service
_DISTINCTIVE_TITLE = 4  # words; many papers are called "Editorial"
_RETRACTED_TITLE = re.compile(r"^\W*(?:RETRACTED|WITHDRAWN)\b|^\W*(?i:retracted|withdrawn)(?i: article)?[:\]]")


class Paper(Record):
    title: str
    dois: list[str] = []  # a published paper and its preprint each have one
    authors: list[str] = []
    year: int | None = None
    date: datetime.date | None = None
    venue: str = ""
    abstract: str = ""
    url: str = ""  # its page
    full_texts: list[str] = []  # addresses of open-access copies
    retracted: bool | None = None  # None where the service does not say

    @property
    def doi(self) -> str:
        return min(filter(None, self.dois), key=lambda doi: doi.startswith(ARXIV_PREFIX), default="")

    @property
    def is_retracted(self) -> bool:
        return bool(self.retracted or _RETRACTED_TITLE.search(self.title))

    @property
    def identifiers(self) -> set[str]:
        """Two descriptions that share one of these are of the same work."""
        title = words(_RETRACTED_TITLE.sub("", self.title).lower().replace("-", " "))
        return {*self.dois, self.url, (" ".join(title) if len(title) >= _DISTINCTIVE_TITLE else "")} - {""}

    def combine(self, other: "Paper") -> "Paper":
        """With what only the other knows. The published version's details win over a preprint's."""
        first, second = sorted([self, other], key=lambda paper: not paper.doi or paper.doi.startswith(ARXIV_PREFIX))
        known = {name: getattr(first, name) or getattr(second, name) for name in Paper.model_fields}
        flags = [paper.is_retracted for paper in (first, second) if paper.retracted is not None or paper.is_retracted]
        return Paper(**known).replace(
            dois=list(dict.fromkeys([*first.dois, *second.dois])),
            date=first.date if first.year else second.date,
            abstract=max(first.abstract, second.abstract, key=len),
            full_texts=list(dict.fromkeys([*first.full_texts, *second.full_texts])),
            retracted=max(flags, default=None),
        )


def merge_duplicates(papers: Iterable[Paper]) -> list[Paper]:
    groups: list[tuple[set[str], Paper]] = []
    for paper in papers:
        identifiers, place = paper.identifiers, len(groups)
        for number in reversed([n for n, (known, _) in enumerate(groups) if known & identifiers]):
            known, twin = groups.pop(number)
            identifiers, paper, place = identifiers | known, twin.combine(paper), number
        groups.insert(place, (identifiers, paper))
    return [paper for _, paper in groups]


def strip_tags(markup: str | None) -> str:
    """Titles and abstracts come with JATS or HTML tags. A paragraph stays a paragraph; a heading goes."""
    text = re.sub(r"<(jats:title|title|h\d)\b[^>]*>[^<]*</\1>", "", markup or "")
    paragraphs = re.split(r"</(?:jats:)?p>", text)
    bare = (flat(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", paragraph))) for paragraph in paragraphs)
    return "\n\n".join(filter(None, bare))
