"""How each web back end, scholarly service and outside AI did in one run."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, get_args

from drp._features.evolve.past import PastRun
from drp._llm.completion import Completion
from drp._records import digest
from drp._settings import ScholarName
from drp._sources.ai import STATEMENTS
from drp._sources.ai.wording import ADDRESS, as_document, statements_in
from drp._text.language import is_english
from drp._text.urls import page_key

Contributor = tuple[str, str]  # its source, and its name

_OUR_LIMIT = re.compile(r"budget|tavily_credits", re.IGNORECASE)
_NO_SUCH_PAGE = re.compile(r"answered (?:404|410)")
_UNREADABLE = "none of the pages"
_LOOK_UP = re.compile(r"crossref: 10\.\S+$")  # for a retraction, which is no search


@dataclass
class Showing:
    answers: int = 0
    useful: int = 0  # answers that led to evidence
    error: str = ""
    statements: int = 0  # of an outside AI, that were checked
    unsupported: int = 0


def showings(run: PastRun) -> dict[Contributor, Showing]:
    """A service that was never asked has none."""
    found, trail = defaultdict[Contributor, Showing](Showing), _Trail(run)
    for about, output in run.steps("query"):
        name = about.partition(": ")[0].removesuffix(" crawl")
        if name == "wikidata" and not (output or run.contacted(name)):
            continue  # it passes over most queries without a request
        if isinstance(output, dict):
            source = "browser_ai" if name.startswith("browser:") else "api_ai"
            trail.add_answer(found[source, name], Completion.model_validate(output))
        elif isinstance(output, list) and not _LOOK_UP.match(about):
            showing = found["scholar" if name in get_args(ScholarName) else "web", name]
            showing.answers += 1
            showing.useful += any(map(trail.is_evidence, output))
    for source, record in run.result.diagnostics.items():
        for error in [error for error in record.errors if not _OUR_LIMIT.search(error)]:
            if error.startswith(_UNREADABLE):
                for showing in [showing for (each, _), showing in found.items() if each == source]:
                    showing.error = showing.error or error
            elif "not checked for retraction" not in error:
                name, _, reason = error.partition(": ")
                found[source, name].error = reason
    return dict(found)


class _Trail:
    """From what a service answered to the run's evidence."""

    def __init__(self, run: PastRun) -> None:
        sources = [*run.result.sources, *(finding.source for finding in run.evidence)]
        self._marks = {mark for s in sources for mark in (s.digest, s.doi, s.title, *map(_key, (s.location, s.url)))}
        self._fetched = {_key(url): output for url, output in run.steps("fetch")}
        unread = [item for record in run.result.diagnostics.values() for item in record.unread.items()]
        self._missing = {_key(url) for url, reason in unread if _NO_SUCH_PAGE.search(reason)}
        # An AI's own sentence is passed on only if no page bore it out. A search in which another AI failed is
        # not in the journal, and then only those that became evidence are known.
        # Read as plain data, since the hits that 0.1 and 0.2 stored count sentences where later ones count characters.
        hits = [hit for output in run.store.outputs(run.id, "search") for hit in output["hits"]]
        self._hearsay = {(hit["source"]["digest"], hit.get("first"), hit.get("start")) for hit in hits}
        self._quoted = {(finding.source.digest, finding.quote.start) for finding in run.evidence}
        self._had_checker = not any(map(run.warns, ("Any reworded statement is unchecked", "by keyword alone")))

    def is_evidence(self, found: dict[str, Any]) -> bool:
        """Of a search result or a paper. Every service that offered a work gets the credit."""
        url = found.get("url", "")
        marks = {_key(url), self._page(url), found.get("title", ""), *found.get("dois", [])}
        return bool(marks & self._marks - {""})

    def add_answer(self, showing: Showing, answer: Completion) -> None:
        document = as_document(answer)
        name = digest(document.model_dump_json(exclude_defaults=True))
        urls = [*answer.urls, *(url.rstrip(".,;:*") for url in re.findall(ADDRESS, answer.text))]
        showing.answers += 1
        showing.useful += name in self._marks or any(self.is_evidence({"url": url}) for url in urls)
        # Pages that could not be read leave it unchecked. Citing nothing, or what does not exist, is its own fault.
        is_checked = any(map(self._page, urls)) or self._missing.issuperset(map(_key, urls))
        if is_checked and self._had_checker and is_english(document.text):
            starts = {number: document.sentences[number].start for number in statements_in(document)}
            showing.statements += min(len(starts), STATEMENTS)
            showing.unsupported += sum(
                not self._hearsay.isdisjoint([(name, number, None), (name, None, start)])
                or (name, start) in self._quoted
                for number, start in starts.items()
            )

    def _page(self, url: str) -> str:
        """The digest of the page that was read there, if any."""
        output = self._fetched.get(_key(url))
        output = self._fetched.get(_key(output)) if isinstance(output, str) else output  # a redirect
        return output.get("document", "") if isinstance(output, dict) else ""


def _key(url: str) -> str:
    try:
        return url and page_key(url)
    except ValueError:
        return url
