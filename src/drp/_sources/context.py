"""What the outside sources of one run share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from drp._errors import DrpError, SourceError
from drp._models import Models
from drp._net import Client
from drp._records import Document, Query, Source, digest
from drp._retrieval.work import Work
from drp._settings import Settings
from drp._text.lexicon import ASKING_WORDS, PLAIN_WORDS, STOP_WORDS
from drp._text.urls import host_of, is_within
from drp._text.words import flat, shortened, term_set, words
from drp._verify.quality import rate_site

T = TypeVar("T")

_SEARCH_SECONDS = 3600  # how long a search's results are reused; they age much faster than pages
_DAY_SECONDS = 86400
_MOST_KEYWORDS = 6
_LONGEST_TITLE, _LONGEST_AUTHOR = 300, 120  # characters; a page can claim anything


class FetchStore(Protocol):
    """The run's journal, the cache and the stored texts."""

    def once(
        self, kind: str, about: str, inputs: object, returns: type[T], compute: Callable[[], T], keep: float
    ) -> T: ...

    def keep_document(self, document: Document) -> str: ...

    def document(self, name: str) -> Document: ...

    def spend(self, account: str, amount: int, budget: float) -> bool: ...


@dataclass(frozen=True)
class FetchContext:
    settings: Settings
    client: Client
    fetch_cache: FetchStore
    models: Models
    question: str = ""
    sites: Sequence[str] = ()

    def wants(self, url: str) -> bool:
        """Return whether an address passes the blocked domains and --site."""
        host = host_of(url)
        is_blocked = is_within(host, self.settings.block_domains)
        return bool(host) and not is_blocked and (not self.sites or is_within(host, self.sites))

    def cached_search(self, about: str, inputs: object, returns: type[T], search: Callable[[], T]) -> T:
        """Return the results from the journal or the cache, or else search. A bad reply raises SourceError."""
        keep = min(_SEARCH_SECONDS, self.settings.cache_days * _DAY_SECONDS)
        with reading_reply():
            return self.fetch_cache.once("query", about, [self.settings.service_urls, inputs], returns, search, keep)

    def cached_fetch(self, about: str, inputs: object, returns: type[T], fetch: Callable[[], T]) -> T:
        return self.fetch_cache.once("fetch", about, inputs, returns, fetch, self.settings.cache_days * _DAY_SECONDS)

    def work(self, location: str, stored: str, **details: Any) -> Work:
        """Return a stored text with its source. `details` fill in what the text does not say of itself."""
        document = self.fetch_cache.document(stored)
        url = details.get("url") or location
        kind, weight = rate_site(url, self.question, self.settings.trust_domains, document)
        fields = {"type": kind, "weight": weight, **details}
        for name in ("title", "author", "date"):
            if value := getattr(document.metadata, name):
                fields[name] = value
        fields["title"] = shortened(flat(fields.get("title", "")), _LONGEST_TITLE) or host_of(url)
        fields["author"] = shortened(flat(fields.get("author", "")), _LONGEST_AUTHOR)
        source_id = digest(f"{location} {stored}")[:10]
        source = Source(id=source_id, source_class="WEB", location=location, digest=stored, title="")
        return Work(source.replace(**fields), document)


def keywords(query: Query, most: int = _MOST_KEYWORDS) -> list[str]:
    """Return the query's most specific words in their order, for services that want every word to match."""
    typed = words(query.text)
    found = [word for word in typed if word.lower() not in STOP_WORDS | ASKING_WORDS]
    distinct = list({term_set(word): word for word in reversed(found) if term_set(word)}.values())[::-1]
    best = sorted(distinct, key=lambda word: (word.lower() in PLAIN_WORDS, word.islower(), -len(word)))[:most]
    return [word for word in distinct if word in best] or typed[:most]


def search_by_keywords(query: Query, search: Callable[[Sequence[str]], list[T]]) -> list[T]:
    """Search with all the keywords, and if that finds nothing, with the more specific half."""
    wanted = keywords(query)
    found = search(wanted)
    if found or len(wanted) <= 2:
        return found
    return search(keywords(query, (len(wanted) + 1) // 2))


@contextmanager
def reading_reply() -> Iterator[None]:
    """Turn any unexpected error into a SourceError, so that no malformed reply or plug-in ends the run."""
    try:
        yield
    except DrpError:
        raise
    except Exception as error:
        raise SourceError(f"its reply was not as documented ({type(error).__name__})") from error
