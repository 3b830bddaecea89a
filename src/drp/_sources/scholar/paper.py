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
        """The published version's DOI, or else the preprint's."""
        return min(filter(None, self.dois), key=lambda doi: doi.startswith(ARXIV_PREFIX), default="")

    @property
    def is_retracted(self) -> bool:
        return bool(self.retracted or _RETRACTED_TITLE.search(self.title))

    @property
    def identifiers(self) -> set[str]:
        """Its DOIs, address and distinctive title. Two descriptions that share one are of the same paper."""
        title = words(_RETRACTED_TITLE.sub("", self.title).lower().replace("-", " "))
        return {*self.dois, self.url, (" ".join(title) if len(title) >= _DISTINCTIVE_TITLE else "")} - {""}

    def combine(self, other: "Paper") -> "Paper":
        """Return one description from two. The published version's details win over a preprint's."""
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
    """Return each paper once, at the place of its first description. A later one can join two earlier ones."""
    groups: list[tuple[set[str], Paper]] = []
    for paper in papers:
        identifiers, place = paper.identifiers, len(groups)
        duplicates = [number for number, (known, _) in enumerate(groups) if known & identifiers]
        for place in reversed(duplicates):
            known, duplicate = groups.pop(place)
            identifiers |= known
            paper = duplicate.combine(paper)
        groups.insert(place, (identifiers, paper))
    return [paper for _, paper in groups]


def strip_tags(markup: str | None) -> str:
    """Return a title or abstract without its JATS or HTML tags. Paragraphs stay, and headings go."""
    text = re.sub(r"<(jats:title|title|h\d)\b[^>]*>[^<]*</\1>", "", markup or "")
    paragraphs = re.split(r"</(?:jats:)?p>", text)
    bare = (flat(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", paragraph))) for paragraph in paragraphs)
    return "\n\n".join(filter(None, bare))
