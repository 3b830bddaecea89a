"""Opens the sources of a run."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from drp._errors import EmptyVaultError, GoneError, SourceError, UsageError
from drp._models import Models
from drp._pipeline.context import RunContext
from drp._records import Caveat, Source, SourceName
from drp._retrieval.work import Work
from drp._settings import Settings
from drp._sources import Searchable
from drp._sources.stored import StoredEvidence
from drp._sources.vault import Index, Scope, Vault, check_vault
from drp._sources.vault.access import Access
from drp._sources.vault.unread import backlog_notice, unread_caveats
from drp._store import FetchCache
from drp._text.filters import without_filters
from drp._threads import cores

if TYPE_CHECKING:
    from drp._net.client import Announce
    from drp._sources.context import FetchContext
    from drp._sources.pages import PageReader
    from drp._sources.web import Web
    from drp._sources.web.following import Follower

_LEAST_READING_SECONDS = 1  # however short the time limit, since a run with no notes finds nothing
_EMBEDDING_SECONDS, _EMBEDDED_PER_CORE = 2, 4
_PAGES_PER_WORKER = 4  # fetched at once for each worker after the first; a cap of one means one page at a time


def check_sources(names: Sequence[SourceName], settings: Settings) -> None:
    """Raises UsageError for a source that is not set up, before any work is done."""
    if "vault" in names or settings.vault:
        check_vault(settings.vault)
    if "web" in names:
        from drp._sources.web.backends import chosen_backends

        chosen_backends(settings)
    if "api_ai" in names or "browser_ai" in names:
        from drp._sources.ai.configured import check_ais

        check_ais(names, settings)


@contextmanager
def opened_sources(run: RunContext, settings: Settings) -> Iterator[None]:
    """The outside sources' libraries are imported only for a run that has any."""
    vault, outside, reader = None, dict[SourceName, Searchable](), None
    with ExitStack() as stack:
        if "vault" in run.request.sources:
            vault = stack.enter_context(_vault(run, settings))
        if set(run.request.sources) - {"vault"}:
            outside, reader = stack.enter_context(_outside(run, settings))
        run.sources = {"vault": vault, **outside} if vault else outside
        run.reread = partial(_reread, vault, reader)
        if run.request.vault:
            access = Access(Path(run.request.vault), settings.ignore)
            run.may_read = lambda source: source.source_class != "VAULT" or access.may_read(source.location)
        if run.request.kind == "ask":
            run.stored = _stored(run, vault)
        yield


@contextmanager
def _vault(run: RunContext, settings: Settings) -> Iterator[Vault]:
    request = run.request
    if request.vault and not Path(request.vault).is_dir():
        fix = f"drp resume {run.id} --vault FOLDER"
        raise UsageError(f"The run's vault {request.vault} is gone. If it has moved, say where: {fix}")
    folder = check_vault(Path(request.vault) if request.vault else None)
    with closing(Index(folder, settings, run.models, run.log.progress)) as index:
        update = index.update(run.store.cited, may_be_empty=bool(request.parent), seconds=_reading_seconds(run))
        # To a refresh, the pages that saved reports cite are what has to be read again.
        scope = Scope(request.nexus, request.nexus_only, request.kind != "refresh", request.filters)
        vault = Vault(index, settings.weights, scope)
        if request.nexus_only and not vault.project and request.sources == ["vault"] and not request.parent:
            raise EmptyVaultError(
                f"No note in {folder} has the nexus {request.nexus!r} in its frontmatter. "
                "Check the name, or leave out --nexus-only."
            )
        # A refresh has to be able to report that the notes are gone.
        if request.filters and not vault.works and request.kind != "refresh":
            raise EmptyVaultError(vault.why_none(request.filters))
        run.log.emit("index", f"Vault: {update}", notes=update.notes, skipped=len(update.skipped))
        run.caveats += unread_caveats(update, request.question)
        if vault.has_backlog:
            _embed_some(run, index, vault, update.passages)
        run.notes, run.has_unread_notes = update.notes, bool(update.postponed)
        yield vault


def _reading_seconds(run: RunContext) -> float:
    """Return the time for reading new notes. A filter or a refresh would take an unread note for a missing one."""
    request = run.request
    if request.filters or request.nexus_only or request.kind == "refresh":
        return math.inf
    return max(_LEAST_READING_SECONDS, run.budget.seconds_left() / 2)


def _embed_some(run: RunContext, index: Index, vault: Vault, passages: int) -> None:
    """Spend a bounded time on embedding, once for a run, and say how much is done."""
    if (done := run.store.get(run.id, "embedded")) is None:
        seconds = min(_EMBEDDING_SECONDS, run.budget.seconds_left() / 4)
        index.mending(lambda: index.embed_for(seconds, _EMBEDDED_PER_CORE * cores()))
        run.keep("embedded", done := passages - len(index.mending(index.unembedded)))
    if vault.has_backlog and "embedder" not in run.models.missing:
        text = backlog_notice(done, passages)
        run.log.emit("warning", text)
        run.caveats.append(Caveat(kind="limit", text=text))


def _reread(vault: Vault | None, reader: "PageReader | None", source: Source) -> Work:
    if source.source_class == "VAULT" and vault:
        if note := vault.successor(source):
            return note
        raise GoneError("the note is no longer in the vault, or no longer read")
    if source.source_class != "WEB" or not source.location.startswith("http"):
        raise SourceError(
            "it cannot be read again" if source.source_class != "VAULT" else "the vault was not consulted"
        )
    if not reader:
        raise SourceError("no outside source was allowed")
    return reader.reread(source.location)


def _stored(run: RunContext, vault: Vault | None) -> StoredEvidence:
    """Return what the earlier run read. A note is taken as it is now, and left out if it is gone or ignored."""
    works = []
    for source in map(Source.model_validate, run.store.get(run.id, "stored")):
        if source.source_class != "VAULT":
            works.append(Work(source, run.document(source)))
        elif vault and (note := vault.successor(source)):
            works.append(note)
    if vault and run.request.filters:
        works = [work for work in works if work.source.source_class != "VAULT" or vault.is_in_scope(work.source)]
    return StoredEvidence(works, run.models)


@contextmanager
def _outside(run: RunContext, settings: Settings) -> Iterator[tuple[dict[SourceName, Searchable], "PageReader"]]:
    from drp._sources.scholar import Papers, Scholar
    from drp._sources.web import Web
    from drp._sources.web.backends import opened_backends
    from drp._sources.web.following import Follower

    def announce(service: str, url: str, query: str) -> None:
        line = (query or url).partition("\n")[0]
        run.log.emit("request", f"{service}: {line}", service=service, url=url, query=query)

    request, fetch_cache = run.request, FetchCache(run.store, run.journal, afresh=run.request.kind == "refresh")
    at_once = 1 + _PAGES_PER_WORKER * (request.subagent_cap - 1)
    question = without_filters(request.question, keeps_names=False) if request.filters else request.question
    trip = context_with_reader(
        settings, fetch_cache, run.models, announce, run.log.stop, at_once, question, request.site
    )
    with trip as (context, reader), ExitStack() as stack:
        context.client.seconds_left = run.budget.seconds_left
        papers = Papers(context, reader)
        backends = stack.enter_context(opened_backends(settings)) if "web" in request.sources else {}
        follower = Follower(context, reader, papers, can_extract="tavily" in backends)
        web = Web(context, follower, backends)
        sources: dict[SourceName, Searchable] = {
            "web": web,
            "scholar": Scholar(context, papers),
            **_ais(run, context, follower, web if backends else None),
        }
        yield {name: source for name, source in sources.items() if name in request.sources}, reader


def _ais(
    run: RunContext, context: "FetchContext", follower: "Follower", web: "Web | None"
) -> dict[SourceName, Searchable]:
    """Also tells the run which of them gets which sub-query."""
    from drp._sources.ai import OutsideAI
    from drp._sources.ai.configured import roster
    from drp._sources.ai.pool import ProviderPool

    named = roster(run.request.sources, context.settings)
    pools = {source: ProviderPool(providers, context, run.budget, run.log.stop) for source, providers in named.items()}
    run.route = lambda sub: [name for pool in pools.values() for name in pool.route(sub)]
    return {
        source: OutsideAI(context, follower, "API_AI" if source == "api_ai" else "BROWSER_AI", pool, web)
        for source, pool in pools.items()
    }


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
    from drp._net import Client
    from drp._sources.context import FetchContext
    from drp._sources.pages import PageReader

    with closing(Client(settings, announce, stop, shared_state=fetch_cache.shared_state)) as client:
        context = FetchContext(settings, client, fetch_cache, models, question, sites)
        with closing(PageReader(context, at_once)) as reader:
            yield context, reader
