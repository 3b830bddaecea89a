"""How each web back end, scholarly service and outside AI did in one run."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, get_args

from drp._features.evolve.past import PastRun
from drp._llm.completion import Completion
from drp._records import digest
from drp._settings import ScholarName
from drp._sources.ai import MOST_STATEMENTS
from drp._sources.ai.answers import ADDRESS, as_document, statements_in
from drp._text.language import is_english
from drp._text.urls import page_key

ServiceKey = tuple[str, str]  # a service's source, and its name

_OUR_LIMIT = re.compile(r"budget|tavily_credits", re.IGNORECASE)
_NO_SUCH_PAGE = re.compile(r"answered (?:404|410)")
_UNREADABLE = "none of the pages"
_RETRACTION_CHECK = re.compile(r"crossref: 10\.\S+$")  # which is no search


@dataclass
class ServiceTally:
    answers: int = 0
    useful: int = 0  # answers that led to evidence
    error: str = ""
    statements: int = 0  # of an outside AI, that were checked
    unsupported: int = 0


def tally_services(run: PastRun) -> dict[ServiceKey, ServiceTally]:
    """Return a tally for each service that the run asked."""
    tallies, tracer = defaultdict[ServiceKey, ServiceTally](ServiceTally), _EvidenceTracer(run)
    for about, output in run.steps("query"):
        name = about.partition(": ")[0].removesuffix(" crawl")
        if name == "wikidata" and not (output or run.contacted(name)):
            continue  # it passes over most queries without a request
        if isinstance(output, dict):
            source = "browser_ai" if name.startswith("browser:") else "api_ai"
            tracer.count_answer(tallies[source, name], Completion.model_validate(output))
        elif isinstance(output, list) and not _RETRACTION_CHECK.match(about):
            source = "scholar" if name in get_args(ScholarName) else "web"
            tallies[source, name].answers += 1
            if any(map(tracer.is_evidence, output)):
                tallies[source, name].useful += 1
    for source, diagnostics in run.result.diagnostics.items():
        for error in diagnostics.errors:
            _record_error(tallies, source, error)
    return dict(tallies)


def _record_error(tallies: defaultdict[ServiceKey, ServiceTally], source: str, error: str) -> None:
    """Put an error down to the service that it names, or to all of a source's if no page could be read."""
    if _OUR_LIMIT.search(error):
        return
    if error.startswith(_UNREADABLE):
        for (its_source, _), tally in tallies.items():
            if its_source == source and not tally.error:
                tally.error = error
    elif "not checked for retraction" not in error:
        name, _, reason = error.partition(": ")
        tallies[source, name].error = reason


class _EvidenceTracer:
    """Tells whether what a service answered ended up in a run's evidence."""

    def __init__(self, run: PastRun) -> None:
        self._evidence_keys: set[str] = set()  # whatever identifies a source of evidence
        for source in [*run.result.sources, *(finding.source for finding in run.evidence)]:
            self._evidence_keys |= {source.digest, source.doi, source.title, _key(source.location), _key(source.url)}
        self._evidence_keys.discard("")
        self._fetched = {_key(url): output for url, output in run.steps("fetch")}
        self._missing_pages: set[str] = set()
        for diagnostics in run.result.diagnostics.values():
            self._missing_pages |= {_key(url) for url, why in diagnostics.unread.items() if _NO_SUCH_PAGE.search(why)}
        # Read as plain data, since the hits that 0.1 and 0.2 stored count sentences where later ones count characters.
        hits = [hit for output in run.store.outputs(run.id, "search") for hit in output["hits"]]
        self._hits = {(hit["source"]["digest"], hit.get("first"), hit.get("start")) for hit in hits}
        self._quoted = {(finding.source.digest, finding.quote.start) for finding in run.evidence}
        self._had_checker = not any(map(run.has_caveat, ("Any reworded statement is unchecked", "by keyword alone")))

    def is_evidence(self, found: dict[str, Any]) -> bool:
        """Return whether a search result or a paper became evidence. Every service that offered it gets the credit."""
        url = found.get("url", "")
        keys = {_key(url), self._page_digest(url), found.get("title", ""), *found.get("dois", [])}
        return bool(keys & self._evidence_keys)

    def count_answer(self, tally: ServiceTally, answer: Completion) -> None:
        """Add an outside AI's answer to its tally."""
        document = as_document(answer)
        name = digest(document.model_dump_json(exclude_defaults=True))
        urls = [*answer.urls, *(url.rstrip(".,;:*") for url in re.findall(ADDRESS, answer.text))]
        tally.answers += 1
        if name in self._evidence_keys or any(self.is_evidence({"url": url}) for url in urls):
            tally.useful += 1
        # Pages that could not be read leave it unchecked. Citing nothing, or what does not exist, is its own fault.
        is_checked = any(map(self._page_digest, urls)) or self._missing_pages.issuperset(map(_key, urls))
        if not (is_checked and self._had_checker and is_english(document.text)):
            return
        starts = {number: document.sentences[number].start for number in statements_in(document)}
        tally.statements += min(len(starts), MOST_STATEMENTS)
        for number, start in starts.items():
            # An AI's own sentence becomes a hit only if no page bore it out. A search in which another AI failed is
            # not in the journal, and then only the sentences that became evidence are known.
            is_hit = (name, number, None) in self._hits or (name, None, start) in self._hits
            if is_hit or (name, start) in self._quoted:
                tally.unsupported += 1

    def _page_digest(self, url: str) -> str:
        """Return the digest of the page that was read there, if any."""
        output = self._fetched.get(_key(url))
        if isinstance(output, str):  # a redirect
            output = self._fetched.get(_key(output))
        return output.get("document", "") if isinstance(output, dict) else ""


def _key(url: str) -> str:
    try:
        return page_key(url) if url else ""
    except ValueError:
        return url
