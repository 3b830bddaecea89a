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
from drp._verify.quality import standing

T = TypeVar("T")

_SEARCH_SECONDS = 3600  # how long a search's results are reused; they age much faster than pages
_MOST_KEYWORDS = 6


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
        host = host_of(url)
        is_blocked = is_within(host, self.settings.block_domains)
        return bool(host) and not is_blocked and (not self.sites or is_within(host, self.sites))

    def cached_search(self, about: str, inputs: object, returns: type[T], search: Callable[[], T]) -> T:
        keep = min(_SEARCH_SECONDS, self.settings.cache_days * 86400)
        return self.fetch_cache.once("query", about, [self.settings.service_urls, inputs], returns, search, keep)

    def cached_fetch(self, about: str, inputs: object, returns: type[T], fetch: Callable[[], T]) -> T:
        return self.fetch_cache.once("fetch", about, inputs, returns, fetch, self.settings.cache_days * 86400)

    def work(self, location: str, stored: str, **details: Any) -> Work:
        """A stored text as a source. `details` fill in what the text does not say of itself."""
        document = self.fetch_cache.document(stored)
        about, home = document.metadata, details.get("url") or location
        kind, weight = standing(home, self.question, self.settings.trust_domains, document)
        known = details | {name: value for name in ("title", "author", "date") if (value := getattr(about, name))}
        name = digest(f"{location} {stored}")[:10]
        source = Source(id=name, source_class="WEB", location=location, digest=stored, title="")
        source = source.replace(**{"type": kind, "weight": weight} | known)
        title, author = shortened(flat(source.title), 300) or host_of(home), shortened(flat(source.author), 120)
        return Work(source.replace(title=title, author=author), document)


def keywords(query: Query, most: int = _MOST_KEYWORDS) -> list[str]:
    """For services that want every word to match, and so find nothing for a whole question."""
    text = query.text
    found = [word for word in words(text) if word.lower() not in STOP_WORDS | ASKING_WORDS]
    distinct = list({term_set(word): word for word in reversed(found) if term_set(word)}.values())[::-1]
    telling = sorted(distinct, key=lambda word: (word.lower() in PLAIN_WORDS, word.islower(), -len(word)))
    return [word for word in distinct if word in telling[:most]] or words(text)[:most]


def search_by_keywords(query: Query, search: Callable[[Sequence[str]], list[T]]) -> list[T]:
    """Asks again with the more telling half of the keywords, if all of them find nothing."""
    wanted = keywords(query)
    return search(wanted) or (search(keywords(query, (len(wanted) + 1) // 2)) if len(wanted) > 2 else [])


@contextmanager
def reading_reply() -> Iterator[None]:
    """A reply can be malformed in any way, and a plug-in can raise anything. Neither may end the run."""
    try:
        yield
    except DrpError:
        raise
    except Exception as error:
        raise SourceError(f"its reply was not as documented ({type(error).__name__})") from error
