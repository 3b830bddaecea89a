"""Which sources are independent of each other, and how much confidence a claim gets from them."""

import re
from collections.abc import Iterable, Mapping
from itertools import combinations

from drp._files import name_key
from drp._records import Claim, Confidence, Draft, Source
from drp._text.urls import doi_in, host_of, is_within, site_of
from drp._text.words import words

# These host other people's work, so sharing one says nothing about sharing an author.
_REPOSITORIES = ("arxiv.org", "doi.org", "biorxiv.org", "medrxiv.org", "ssrn.com", "ncbi.nlm.nih.gov", "github.com")
_SHINGLE = 6  # words
# The share of the shorter text's shingles that makes it a copy; and the same, for files that are named like copies.
_COPIED_SHARE, _NAMESAKES_SHARE = 0.6, 0.1
# What iCloud, Google Drive or a file manager adds to a copy's name. OneDrive adds "-" and a computer's name.
_COPY_ENDING = re.compile(r"(?: \d{1,2}| ?\(\d{1,2}\)|(?: -)? copy)+$")


def publisher(source: Source) -> str:
    """Return the source's host, or for a paper its journal, since its address may be that of any repository."""
    if source.doi:
        return source.venue
    return host_of(source.url or (source.location if source.source_class == "WEB" else ""))


def shingles(text: str) -> frozenset[int]:
    parts = words(text.lower())
    return frozenset(hash(tuple(parts[i : i + _SHINGLE])) for i in range(max(1, len(parts) - _SHINGLE + 1)))


class SourceClusters:
    """Groups sources, given each with the shingles of its text, into independent clusters."""

    def __init__(self, sources: Iterable[tuple[Source, frozenset[int]]], own_notes_are_one: bool) -> None:
        sources = list(sources)
        self._hearsay = {source.id for source, _ in sources if source.is_hearsay}
        known = {s.id: (_identifiers(s, own_notes_are_one), text) for s, text in sources if not s.is_hearsay}
        self._cluster_of = {source: source for source in known}
        names = {s.id: name_key(s.location).rpartition(".")[0] for s, _ in sources if s.source_class == "VAULT"}
        for a, b in combinations(known, 2):
            (ids_a, text_a), (ids_b, text_b) = known[a], known[b]
            are_namesakes = a in names and b in names and _may_be_copies(names[a], names[b])
            share = _NAMESAKES_SHARE if are_namesakes else _COPIED_SHARE
            if ids_a & ids_b or len(text_a & text_b) > share * min(len(text_a), len(text_b)):
                joined, into = self._cluster_of[b], self._cluster_of[a]
                self._cluster_of = {source: into if v == joined else v for source, v in self._cluster_of.items()}

    def count(self, source_ids: Iterable[str]) -> int:
        """Return the number of clusters among these. An AI's word, or a snippet of an unread page, does not count."""
        return len({self._cluster_of.get(source, source) for source in source_ids if source not in self._hearsay})


def _may_be_copies(*names: str) -> bool:
    """Return whether two files are named like copies. So is "Chapter 2", so their text has to decide."""
    short, long = sorted((_COPY_ENDING.sub("", name) for name in names), key=len)
    return long == short or (long.startswith(f"{short}-") and "/" not in long[len(short) :])


def _identifiers(source: Source, own_notes_are_one: bool) -> set[tuple[str, str]]:
    """Return the author, work, address and outlet. Two sources that share any of them are not independent."""
    host = "" if source.doi or source.authors else publisher(source)  # two papers in one journal are two works
    identifiers = {
        ("author", (source.authors or [source.author])[0].lower()),
        ("work", source.doi or doi_in(source.url)),
        ("work", source.citekey),
        ("address", source.url),
        ("outlet", "" if is_within(host, _REPOSITORIES) else site_of(host)),
        ("own", "notes" if source.own and own_notes_are_one else ""),
    }
    return {(kind, value) for kind, value in identifiers if value}


_SOUND_WEIGHT = 0.8  # of provenance: above a forum, below an ordinary site


def confidence_of(claim: Claim, draft: Draft, sources: Mapping[str, Source], clusters: SourceClusters) -> Confidence:
    """Return HIGH when independent sources agree, MEDIUM for one sound source with context, else LOW."""
    if claim.source_class not in ("VAULT", "WEB") or claim.check != "supported":
        return "LOW"
    is_disputed = any(conflict.is_firm and claim.id in conflict.claims for conflict in draft.conflicts)
    if clusters.count(draft.backers(claim)) > 1:
        return "MEDIUM" if is_disputed else "HIGH"
    has_context = len(draft.findings_for(claim.sub_query or "")) > 1
    source = sources[claim.citations[0].source]
    is_sound = source.weight >= _SOUND_WEIGHT and not source.is_hearsay
    return "MEDIUM" if is_sound and has_context and not is_disputed else "LOW"
