"""Opens the sources of a run."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from drp._errors import EmptyVaultError, GoneError, SourceError, UsageError
from drp._llm.budget import Budget
from drp._models import Models
from drp._pipeline.context import IndexStatus, Sources
from drp._records import Caveat, Document, Hits, Query, Request, Source, SourceName
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work
from drp._settings import Settings
from drp._sources import Searchable
from drp._sources.vault import Index, Scope, Vault, check_vault
from drp._sources.vault.access import Access
from drp._sources.vault.unread import backlog_notice, unread_caveats
from drp._store import EventLog, FetchCache, Journal, RunState, Store
from drp._text.filters import without_filters
from drp._threads import cores

if TYPE_CHECKING:
    from drp._net.client import Announce
    from drp._sources.ai.pool import ProviderPool
    from drp._sources.context import FetchContext
    from drp._sources.pages import PageReader

_LEAST_READING_SECONDS = 1  # however short the time limit, since a run with no notes finds nothing
_READING_SHARE, _EMBEDDING_SHARE = 0.5, 0.25  # of the time that is left; the rest is for searching
_EMBEDDING_SECONDS = 2  # at most, since keyword search covers the passages that have no vector yet
_EMBEDDED_PER_CORE = 4  # passages at once
_PAGES_PER_WORKER = 4  # fetched at once for each worker after the first; a cap of one means one page at a time


class StoredEvidence:
    """What an earlier run read, as a source that its follow-up can search."""

    def __init__(self, works: Sequence[Work], models: Models) -> None:
        self._works, self._models = {work.source.id: work for work in works}, models

    def search(self, query: Query) -> Hits:
        return rank(list(self._works.values()), query, self._models)

    def read(self, source: Source) -> Document:
        return self._works[source.id].document


@dataclass(frozen=True)
class _OutsideSources:
    by_name: dict[SourceName, Searchable] = field(default_factory=dict)
    reader: "PageReader | None" = None
    pools: Sequence["ProviderPool"] = ()


def check_sources(names: Sequence[SourceName], settings: Settings) -> None:
    """Raise UsageError for a source that is not set up, before any work is done."""
    if "vault" in names or settings.vault:
        check_vault(settings.vault)
    if "web" in names:
        from drp._sources.web.backends import load_backends

        load_backends(settings)
    if "api_ai" in names or "browser_ai" in names:
        from drp._sources.ai.configured import check_ais

        check_ais(names, settings)


@dataclass(frozen=True)
class SourceOpener:
    """Opens the sources that a run's request names."""

    request: Request
    settings: Settings
    store: Store
    log: EventLog
    journal: Journal
    budget: Budget
    models: Models

    @property
    def _state(self) -> RunState:
        return self.store.state(self.log.run_id)

    @property
    def _reads_afresh(self) -> bool:
        """Whether to see every source as it is now, past any cache or saved copy."""
        return self.request.kind == "refresh"

    @contextmanager
    def open(self) -> Iterator[Sources]:
        request = self.request
        by_name: dict[SourceName, Searchable] = {}
        vault, index_status, outside = None, IndexStatus(), _OutsideSources()
        with ExitStack() as stack:
            if "vault" in request.sources:
                vault, index_status = stack.enter_context(self._open_vault())
                by_name["vault"] = vault
            if set(request.sources) - {"vault"}:
                outside = stack.enter_context(self._open_outside())
                by_name |= outside.by_name
            access = Access(Path(request.vault), self.settings.ignore) if request.vault else None
            yield Sources(
                by_name=by_name,
                stored=self._stored_evidence(vault) if request.kind == "ask" else None,
                index=index_status,
                reread=partial(_reread, vault, outside.reader),
                may_read=partial(_may_read, access),
                ais_for=lambda sub: [name for pool in outside.pools for name in pool.route(sub)],
            )

    @contextmanager
    def _open_vault(self) -> Iterator[tuple[Vault, IndexStatus]]:
        """Bring the index up to date, and yield the vault. Raises EmptyVaultError if no note is in scope."""
        request = self.request
        if request.vault and not Path(request.vault).is_dir():
            fix = f"drp resume {self.log.run_id} --vault FOLDER"
            raise UsageError(f"The run's vault {request.vault} is gone. If it has moved, say where: {fix}")
        folder = check_vault(Path(request.vault) if request.vault else None)
        with closing(Index(folder, self.settings, self.models, self.log.progress)) as index:
            update = index.update(self.store.cited, may_be_empty=bool(request.parent), seconds=self._reading_seconds())
            scope = Scope(request.nexus, request.nexus_only, has_copies=not self._reads_afresh, filters=request.filters)
            vault = Vault(index, self.settings.weights, scope)
            if request.nexus_only and not vault.project and request.sources == ["vault"] and not request.parent:
                raise EmptyVaultError(
                    f"No note in {folder} has the nexus {request.nexus!r} in its frontmatter. "
                    "Check the name, or leave out --nexus-only."
                )
            # A refresh has to be able to report that the notes are gone.
            if request.filters and not vault.works and not self._reads_afresh:
                raise EmptyVaultError(vault.why_none(request.filters))
            self.log.emit("index", f"Vault: {update}", notes=update.notes, skipped=len(update.skipped))
            caveats = list(unread_caveats(update, request.question))
            if vault.has_backlog:
                caveats += self._embed_some(index, vault, update.passages)
            yield vault, IndexStatus(update.notes, bool(update.postponed), caveats)

    def _reading_seconds(self) -> float:
        """Return the time for reading new notes. A filter or a refresh would take an unread note for a missing one."""
        if self.request.filters or self.request.nexus_only or self._reads_afresh:
            return math.inf
        return max(_LEAST_READING_SECONDS, _READING_SHARE * self.budget.seconds_left())

    def _embed_some(self, index: Index, vault: Vault, passages: int) -> list[Caveat]:
        """Spend a bounded time on embedding, once for a run. Return a caveat if some passages are left."""
        done = self._state.embedded
        if done is None:
            seconds = min(_EMBEDDING_SECONDS, _EMBEDDING_SHARE * self.budget.seconds_left())
            index.read_with_repair(lambda: index.embed_for(seconds, _EMBEDDED_PER_CORE * cores()))
            done = passages - len(index.read_with_repair(index.unembedded))
            self._state.embedded = done
        if not vault.has_backlog or "embedder" in self.models.missing:
            return []
        text = backlog_notice(done, passages)
        self.log.emit("warning", text)
        return [Caveat(kind="limit", text=text)]

    def _stored_evidence(self, vault: Vault | None) -> StoredEvidence:
        """Return what the earlier run read. A note is taken as it is now, and left out if it is gone or ignored."""
        works = []
        for source in self._state.stored:
            if source.source_class != "VAULT":
                works.append(Work(source, self.store.document(source.digest)))
            elif vault and (note := vault.successor(source)):
                works.append(note)
        if vault and self.request.filters:
            works = [work for work in works if work.source.source_class != "VAULT" or vault.is_in_scope(work.source)]
        return StoredEvidence(works, self.models)

    @contextmanager
    def _open_outside(self) -> Iterator[_OutsideSources]:
        # These are slow to import, and a run on the vault alone needs none of them.
        from drp._sources.ai import OutsideAI
        from drp._sources.ai.configured import providers_by_source
        from drp._sources.ai.pool import ProviderPool
        from drp._sources.scholar import PaperReader, Scholar
        from drp._sources.web import Web
        from drp._sources.web.backends import open_backends
        from drp._sources.web.following import LeadReader

        def announce(service: str, url: str, query: str) -> None:
            line = (query or url).partition("\n")[0]
            self.log.emit("request", f"{service}: {line}", service=service, url=url, query=query)

        request, settings, stop = self.request, self.settings, self.log.stop
        cache = FetchCache(self.store, self.journal, afresh=self._reads_afresh)
        at_once = 1 + _PAGES_PER_WORKER * (request.subagent_cap - 1)
        question = without_filters(request.question, keeps_names=False) if request.filters else request.question
        with ExitStack() as stack:
            context, reader = stack.enter_context(
                context_with_reader(settings, cache, self.models, announce, stop, at_once, question, request.site)
            )
            context.client.seconds_left = self.budget.seconds_left
            papers = PaperReader(context, reader)
            backends = stack.enter_context(open_backends(settings)) if "web" in request.sources else {}
            lead_reader = LeadReader(context, reader, papers, can_extract="tavily" in backends)
            web = Web(context, lead_reader, backends)
            sources: dict[SourceName, Searchable] = {"web": web, "scholar": Scholar(context, papers)}
            pools = []
            for name, providers in providers_by_source(request.sources, settings).items():
                pool = ProviderPool(providers, context, self.budget, stop)
                pools.append(pool)
                source_class: Literal["API_AI", "BROWSER_AI"] = "API_AI" if name == "api_ai" else "BROWSER_AI"
                sources[name] = OutsideAI(context, lead_reader, source_class, pool, web if backends else None)
            wanted = {name: source for name, source in sources.items() if name in request.sources}
            yield _OutsideSources(wanted, reader, pools)


def _may_read(access: Access | None, source: Source) -> bool:
    return access is None or source.source_class != "VAULT" or access.may_read(source.location)


def _reread(vault: Vault | None, reader: "PageReader | None", source: Source) -> Work:
    """Return a source as it is now. Raises GoneError if it is no more, and SourceError if that is not known."""
    if source.source_class == "VAULT":
        if not vault:
            raise SourceError("the vault was not consulted")
        if note := vault.successor(source):
            return note
        raise GoneError("the note is no longer in the vault, or no longer read")
    if source.source_class != "WEB" or not source.location.startswith("http"):
        raise SourceError("it cannot be read again")
    if not reader:
        raise SourceError("no outside source was allowed")
    return reader.reread(source.location)


@contextmanager
def context_with_reader(
    settings: Settings,
    fetch_cache: FetchCache,
    models: Models,
    announce: "Announce",
    stop: threading.Event,
    at_once: int,
    question: str = "",
    sites: Sequence[str] = (),
) -> Iterator[tuple["FetchContext", "PageReader"]]:
    """Yield what the outside sources fetch with, and a reader that has up to `at_once` pages under way."""
    from drp._net import Client
    from drp._sources.context import FetchContext
    from drp._sources.pages import PageReader

    with closing(Client(settings, announce, stop, shared_state=fetch_cache.shared_state)) as client:
        context = FetchContext(settings, client, fetch_cache, models, question, sites)
        with closing(PageReader(context, at_once)) as reader:
            yield context, reader
