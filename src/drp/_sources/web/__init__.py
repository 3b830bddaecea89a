"""The open web: search engines in tiers, with Wikipedia, Wikidata and any MCP servers beside them."""

from collections.abc import Callable, Mapping
from functools import partial

from drp._errors import SourceError
from drp._records import Document, Hits, Query, Source
from drp._retrieval.ranker import rank
from drp._sources.context import FetchContext
from drp._sources.fetch_result import FetchResult
from drp._sources.web import tavily
from drp._sources.web.backends import MCP, is_always_asked
from drp._sources.web.following import LeadReader
from drp._sources.web.search import Backend, Lead, Search, is_wanted, language_for
from drp._text.questions import clauses
from drp._threads import parallel_map


class Web:
    def __init__(self, context: FetchContext, follower: LeadReader, backends: Mapping[str, Backend]) -> None:
        self._context, self._follower, self._backends = context, follower, backends
        self._tiers = [name for name in backends if not is_always_asked(name)]

    def search(self, query: Query) -> Hits:
        search = Search(self._context, query)
        jobs: list[Callable[[], FetchResult]] = [partial(self._ask_tiers, search, query)]
        jobs += [partial(self._ask, name, search) for name in self._backends if is_always_asked(name)]
        jobs += [partial(self._crawl, site, search) for site in search.sites if "tavily" in self._backends]
        # A search engine finds little for a long chain of clauses, so each is asked as well.
        for clause in [query.replace(text=text, intent="") for text in clauses(query.text)]:
            jobs.append(partial(self._ask_tiers, Search(self._context, clause), clause))
        results = parallel_map(lambda job: job(), jobs)
        fetched = FetchResult.merge(results)
        if self._tiers:  # that an encyclopedia has nothing does not show that the web has nothing
            fetched.was_answered = results[0].was_answered
        return fetched.hits(query, self._context.models)

    def search_sites(self, query: Query, sites: list[str]) -> FetchResult:
        """Put the query to the search engines, limited to these sites."""
        search = Search(self._context, query)
        search.sites = sites
        return self._ask_tiers(search, query)

    def read(self, source: Source) -> Document:
        return self._context.fetch_cache.document(source.digest)

    def _ask_tiers(self, search: Search, query: Query) -> FetchResult:
        """Ask the search engines in order, until one of them brings evidence."""
        fetched = FetchResult()
        for name in self._tiers:
            fetched = FetchResult.merge([fetched, self._ask(name, search)])
            if name == self._tiers[-1] or self._has_evidence(fetched, query):
                break
        return fetched

    def _has_evidence(self, fetched: FetchResult, query: Query) -> bool:
        """Return whether a page that was read holds evidence. The back ends' own scores are not comparable."""
        works = [work for work in fetched.works if work.source.extent != "snippet"]
        return any(hit.is_evidence for hit in rank(works, query, self._context.models).hits)

    def _ask(self, name: str, search: Search) -> FetchResult:
        settings, backend = self._context.settings, self._backends[name]
        asked = [search.text, search.keywords, search.since, search.until, search.sites, language_for(search)]
        inputs: list[object] = [name, settings.searxng_url, settings.block_domains, *asked]
        inputs += [server for known, server in settings.mcp_search.items() if MCP + known == name]
        return self._follow(name, search, inputs, lambda: [Lead.model_validate(lead) for lead in backend(search)])

    def _crawl(self, site: str, search: Search) -> FetchResult:
        inputs = ["crawl", site, self._context.question]
        return self._follow("tavily crawl", search, inputs, lambda: tavily.crawl(self._context, site))

    def _follow(self, name: str, search: Search, inputs: object, ask: Callable[[], list[Lead]]) -> FetchResult:
        """Get leads from `ask` or the cache, and read the pages of those that pass the filters."""
        try:
            leads = self._context.cached_search(f"{name}: {search.text}", inputs, list[Lead], ask)
        except SourceError as error:
            return FetchResult(failures=[f"{name}: {error}"])
        wanted = [lead for lead in leads if is_wanted(search, lead)]
        if name.startswith(MCP):
            return self._follower.follow_excerpts(wanted)
        return self._follower.follow(wanted, "record" if name == "wikidata" else "full")
