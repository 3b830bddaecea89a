"""Who is speaking. Copies of one text, or one author or outlet repeating itself, are one voice."""

from collections.abc import Iterable
from itertools import combinations
from urllib.parse import urlsplit

from drp._records import Source
from drp._text.words import words

# These host other people's work, so sharing one says nothing about sharing an author.
_REPOSITORIES = ("arxiv.org", "doi.org", "biorxiv.org", "medrxiv.org", "ssrn.com", "nih.gov", "github.com")
_SHINGLE = 6
_COPIED_SHARE = 0.6


def publisher(source: Source) -> str:
    url = source.url or (source.location if source.source_class != "VAULT" else "")
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def shingles(text: str) -> frozenset[int]:
    parts = words(text.lower())
    return frozenset(hash(tuple(parts[i : i + _SHINGLE])) for i in range(max(1, len(parts) - _SHINGLE + 1)))


class Voices:
    """Groups sources, given each with the shingles of its text, into independent voices."""

    def __init__(self, sources: Iterable[tuple[Source, frozenset[int]]], own_notes_are_one: bool) -> None:
        known = {source.id: (_marks(source, own_notes_are_one), text) for source, text in sources}
        self._voice = {source: source for source in known}
        for a, b in combinations(known, 2):
            (marks_a, text_a), (marks_b, text_b) = known[a], known[b]
            if marks_a & marks_b or len(text_a & text_b) > _COPIED_SHARE * min(len(text_a), len(text_b)):
                joined, into = self._voice[b], self._voice[a]
                self._voice = {source: into if v == joined else v for source, v in self._voice.items()}

    def count(self, source_ids: Iterable[str]) -> int:
        return len({self._voice.get(source, source) for source in source_ids})


def _marks(source: Source, own_notes_are_one: bool) -> set[tuple[str, str]]:
    host = publisher(source)
    marks = {
        ("author", source.author.lower()),
        ("work", source.citekey),
        ("address", source.url),
        ("outlet", "" if host.endswith(_REPOSITORIES) else host),
        ("own", "notes" if source.own and own_notes_are_one else ""),
    }
    return {mark for mark in marks if mark[1]}
