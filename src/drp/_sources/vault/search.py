"""The vault as a source."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import PurePosixPath

import numpy as np

from drp._documents.passages import Passage
from drp._errors import SourceError, UsageError
from drp._models import Array
from drp._records import Document, Filter, Hits, Period, Query, Selection, Source
from drp._retrieval.corpus import Corpus
from drp._retrieval.embedded import Embedded, is_asked_about, with_embedded
from drp._retrieval.listing import listing, spread
from drp._retrieval.vault_search import instant_search, related, search
from drp._retrieval.work import Work, work_of
from drp._sources.vault.filtering import NoteFilter
from drp._sources.vault.index import Index
from drp._sources.vault.notes import project_key
from drp._text.filters import make_filter
from drp._text.periods import without_period
from drp._text.words import composed, listed
from drp._verify.relevance import RELEVANT

_EMBED_WITHOUT_ASKING = 120  # passages; a few seconds' work
_PROJECT_HITS = 8
_LISTED_WORKS = 300  # that are read to choose a listing's passages from
_MENTIONS = 200  # passages that are looked through for links to a note
_PROJECT_BOOST, _CITED_BOOST = 10.0, 3.0  # on the scale of Hit.score


@dataclass(frozen=True)
class Scope:
    """Which part of the vault a run prefers, or keeps to."""

    nexus: str | None = None
    nexus_only: bool = False
    has_copies: bool = True  # whether saved reports bring in the pages and papers that they cite
    filters: Sequence[Filter] = ()
    has_key_sentences: bool = True  # see Corpus


class Vault:
    """Searches and reads the notes that are in a run's scope."""

    def __init__(self, index: Index, weights: Mapping[str, float], scope: Scope | None = None) -> None:
        self._index, self._weights, self._scope = index, weights, scope or Scope()
        self._lock = threading.Lock()
        self._filter = NoteFilter(index)
        self._is_loaded = False
        self._matrix: tuple[list[str], Array] | None = None  # only once every passage has a vector

    @cached_property
    def project(self) -> dict[str, float]:
        """The ids of the works of the run's project, each with the boost to its score."""
        if not self._scope.nexus:
            return {}
        key = project_key(self._scope.nexus)
        all_members = self._index.read_with_repair(lambda: self._index.catalogue.members())
        members = [member for member in all_members if member.nexus == key]
        own = {member.id: _PROJECT_BOOST for member in members if not member.is_only_cited}
        cited = {member.id: _CITED_BOOST for member in members if member.is_only_cited}
        return own if self._scope.nexus_only else cited | own

    @cached_property
    def works(self) -> set[str] | None:
        """The ids of the works that the run keeps to; None if it keeps to no part of the vault."""
        project = set(self.project) if self._scope.nexus_only else None
        if not self._scope.filters:
            return project
        passing = self._index.read_with_repair(lambda: self._filter.passing(self._scope.filters))
        return passing if project is None else passing & project

    def notes(self) -> list[Source]:
        return list(filter(self.is_in_scope, self._index.read_with_repair(lambda: self._filter.notes)))

    def linked(self) -> list[Source]:
        """Return the notes that the run's wikilinks lead to."""
        named = self._index.read_with_repair(lambda: self._filter.passing(self._scope.filters, has_backlinks=False))
        return [note for note in self.notes() if note.id in named]

    def why_none(self, filters: Sequence[Filter]) -> str:
        return self._index.read_with_repair(lambda: self._filter.why_none(filters))

    def dated_by(self, period: Period) -> list[str]:
        """Return the kinds of date by which passages fall in a period."""
        dated = self._index.read_with_repair(lambda: self._index.catalogue.dated(period))
        return sorted({kind for key, kind in dated if self.works is None or work_of(key) in self.works})

    def search(self, query: Query) -> Hits:
        project, works = self.project, self.works
        if query.selection:
            return self._index.read_with_repair(lambda: self._search_within(query, works))
        if self._scope.filters:
            found = self._index.read_with_repair(lambda: self._search_within(query, works))
        else:
            found = self._index.read_with_repair(lambda: self._search(query, project))
        return with_embedded(found, query, self._embedded(query), self._index.models)

    def instant_search(self, query: Query, limit: int) -> Hits:
        works = self.works
        return self._index.read_with_repair(
            lambda: instant_search(self._corpus(works), query, self._index.models, limit)
        )

    def related(self, name: str, query: Query) -> Hits:
        """Return the notes that are like the one with this path, name or alias, within the query's time window."""
        link, works = make_filter("note", name), self.works
        ids = self._index.read_with_repair(lambda: self._filter.passing([link], has_backlinks=False))
        named = [source for source in self._filter.notes if source.id in ids]
        if not named:
            raise UsageError(f"No note is called {name!r}. Nearest: {listed(self._filter.nearest(link))}.")
        named = [source for source in named if source.location == name] or named
        if len(named) > 1:
            paths = listed([source.location for source in named], "or")
            raise UsageError(f"Several notes are called {name!r}. Give the path: {paths}.")
        note = Work(named[0], self.read(named[0]))
        return self._index.read_with_repair(lambda: related(self._corpus(works), note, query, self._index.models))

    @property
    def has_backlog(self) -> bool:
        """Whether so many passages lack a vector that the vault is not searched by meaning."""
        return self._index.read_with_repair(self._has_backlog)

    def _has_backlog(self) -> bool:
        return len(self._index.unembedded(_EMBED_WITHOUT_ASKING + 1)) > _EMBED_WITHOUT_ASKING

    def _embedded(self, query: Query) -> Iterator[Embedded]:
        """Yield what notes embed under a title and headings that match the query."""
        for host, place, name, part in self._index.read_with_repair(lambda: self._index.catalogue.embeds()):
            if (self.works is None or host in self.works) and is_asked_about(place, query):
                if name == "*":
                    work = self._holding_block(part)
                else:
                    work = self.named(PurePosixPath(name).name.removesuffix(".md"))
                if work and self.is_in_scope(work.source) and query.admits(work.source.date):
                    yield Embedded(place, self._weighted_work(work), part)

    def _holding_block(self, part: str) -> Work | None:
        return self._index.read_with_repair(lambda: self._index.catalogue.holding_block(part))

    def _search(self, query: Query, project: dict[str, float]) -> Hits:
        models = self._index.models
        if self._scope.nexus_only:
            return search(self._corpus(project), query, models)
        found = search(self._corpus(None), query, models)
        if not project:
            return found
        # A search of their own, since in a large vault the project's passages could all be crowded out.
        places = {(hit.source.id, hit.start) for hit in found.hits}
        own = search(self._corpus(project), query, models).hits[:_PROJECT_HITS]
        hits = [*found.hits, *(hit for hit in own if (hit.source.id, hit.start) not in places)]
        return found.replace(hits=sorted(hits, key=lambda hit: -hit.score))

    def _search_within(self, query: Query, works: set[str] | None) -> Hits:
        """Search or list only the passages that the query's selection and the run's filters leave."""
        selection, filters = query.selection or Selection(), self._scope.filters
        keys = [key for key in self._filter.selected(selection) if works is None or work_of(key) in works]
        named = self._filter.passing(filters, has_backlinks=False)
        own = [key for key in keys if work_of(key) in named]
        if selection.is_listing:
            linking = self._filter.with_links([key for key in keys if work_of(key) not in named], filters)
            return self._listing(query, selection, keys if selection.document else [*own, *linking])
        if selection.period:  # an entry does not repeat its date
            wordings = {name: getattr(query, name) for name in ("text", "focus", "intent", "context")}
            query = query.replace(**{name: without_period(text, selection.period) for name, text in wordings.items()})
        # A note that the question links to has the first say, before the notes that link to it.
        found = search(self._corpus_of(own), query, self._index.models)
        if own == keys or any(hit.is_evidence for hit in found.hits):
            return found
        return search(self._corpus_of(keys), query, self._index.models)

    def _listing(self, query: Query, selection: Selection, keys: Sequence[str]) -> Hits:
        works = set(spread(list(dict.fromkeys(map(work_of, keys))), _LISTED_WORKS))
        found = filter(None, (self._passage(key) for key in keys if work_of(key) in works))
        passages = [(work, passage) for work, passage in found if query.admits(work.day(passage))]
        listed = listing(passages, bool(selection.period), RELEVANT if selection.is_guess else 1.0)
        return listed.replace(hits=[hit.replace(source=self._with_weight(hit.source)) for hit in listed.hits])

    def _corpus(self, works: Collection[str] | None) -> Corpus:
        keywords = self._index.keywords if works is None else self._index.keywords.within("id", works)
        nearest = partial(self._nearest, lambda key: works is None or work_of(key) in works)
        corpus = Corpus(keywords, self._passage, nearest, self._vectors, self._with_weight, self.project)
        return replace(corpus, has_key_sentences=self._scope.has_key_sentences, vector_cache=self._index.vectors)

    def _corpus_of(self, keys: Sequence[str]) -> Corpus:
        """Return a corpus of these passages alone. A few are searched by meaning even if the vault is not embedded."""
        wanted = set(keys)

        def passage(key: str) -> tuple[Work, Passage] | None:
            return self._passage(key) if key in wanted else None

        def nearest(vector: Array, count: int) -> list[str]:
            if len(keys) <= _EMBED_WITHOUT_ASKING:
                return list(keys)
            return self._nearest(lambda key: key in wanted, vector, count)

        keywords = self._index.keywords.within("key", keys)
        return replace(self._corpus(None), keywords=keywords, passage=passage, nearest=nearest)

    def _passage(self, key: str) -> tuple[Work, Passage] | None:
        found = self._index.passage(key)
        return found if found and (self._scope.has_copies or found[0].source.source_class == "VAULT") else None

    def successor(self, source: Source) -> Work | None:
        """Return a note that an earlier run read, as it is now."""
        note = self._index.read_with_repair(lambda: self._index.catalogue.successor(source))
        return self._weighted_work(note) if note else None

    def named(self, name: str) -> Work | None:
        """Return the note that a link with this name leads to."""
        source = self._by_name.get(name.casefold())
        note = source and self._index.read_with_repair(lambda: self._index.note(source.id, source.digest))
        return self._weighted_work(note) if note else None

    def backlinks(self, source: Source) -> list[Work]:
        """Return the notes that link to this one under one of its names."""
        names = {name.casefold() for name in source.names}

        def mentions() -> list[tuple[Work, Passage] | None]:
            keywords = self._index.keywords
            return [self._passage(key) for name in sorted(names) for key in keywords.holding(name, name, _MENTIONS)]

        linking = {}
        for work, passage in filter(None, self._index.read_with_repair(mentions)):
            if self.is_in_scope(work.source) and not names.isdisjoint(link.casefold() for link in passage.links):
                linking[work.source.id] = self._weighted_work(work)
        return list(linking.values())

    @cached_property
    def _by_name(self) -> dict[str, Source]:
        notes = self.notes()
        by_title = {name.casefold(): note for note in notes for name in note.names}
        return by_title | {composed(PurePosixPath(note.location).stem).casefold(): note for note in notes}

    def is_in_scope(self, source: Source) -> bool:
        return source.source_class == "VAULT" and (self.works is None or source.id in self.works)

    def read(self, source: Source) -> Document:
        if note := self._index.read_with_repair(lambda: self._index.note(source.id, source.digest)):
            return note.document
        raise SourceError(f"{source.location} changed while it was being read")

    def _weighted_work(self, work: Work) -> Work:
        return Work(self._with_weight(work.source), work.document)

    def _with_weight(self, source: Source) -> Source:
        """Return a note with its weight, and with its record if the reference library has one."""
        if source.source_class != "VAULT":
            return source
        source = source.replace(weight=self._weights.get(source.type, self._weights["working"]))
        return self._index.library.with_record(source) if self._index.library else source

    def _nearest(self, is_wanted: Callable[[str], bool], vector: Array, count: int) -> list[str]:
        """Return the keys nearest to a vector: among all passages or none, never just those that have a vector."""
        with self._lock:
            if not self._is_loaded:
                self._matrix, self._is_loaded = self._load_matrix(), True
        if not (self._matrix and self._matrix[0]):
            return []
        keys, matrix = self._matrix
        ordered = (keys[row] for row in np.argsort(-(matrix @ vector), kind="stable"))
        return list(islice(filter(is_wanted, ordered), count))

    def _load_matrix(self) -> tuple[list[str], Array] | None:
        if self._has_backlog():
            return None
        self._index.embed(self._index.unembedded())
        return self._index.vectors.matrix()

    def _vectors(self, keys: list[str]) -> Array:
        with self._lock:
            vectors = self._index.vectors.of(keys)
            if missing := [key for key in keys if key not in vectors]:
                self._index.embed(missing)
                vectors |= self._index.vectors.of(missing)
        # The keyword index can name a passage that is gone. The search drops it when it comes to read it.
        embedder = self._index.models.embedder
        assert embedder is not None
        return np.array([vectors[key] if key in vectors else embedder.embed([""])[0] for key in keys], np.float32)
