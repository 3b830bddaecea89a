"""How each web back end, scholarly service and outside AI did in one run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from drp._features.evolve.past import PastRun
from drp._features.evolve.proposals import LISTED_IN, Edits, Proposal, pattern
from drp._llm.completion import Completion
from drp._records import digest
from drp._settings import ScholarName
from drp._sources.ai import STATEMENTS
from drp._sources.ai.wording import ADDRESS, as_document, statements_in
from drp._text.language import is_english
from drp._text.urls import page_key
from drp._text.words import counted, shortened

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


_NOUNS = {"web": "web back end", "scholar": "scholarly service", "api_ai": "outside AI", "browser_ai": "outside AI"}


Shown = Mapping[str, Mapping[Contributor, Showing]]  # by run, newest first


def _was_cut_off(shown: Mapping[Contributor, Showing]) -> bool:
    """Where several sources fail and nothing answers, the fault is the connection's and no one service's."""
    return len({source for source, _ in shown} & _NOUNS.keys()) > 1 and not any(s.answers for s in shown.values())


def no_connection(shown: Shown, changes: Edits) -> Iterator[Proposal]:
    tried = {run: _was_cut_off(services) for run, services in shown.items() if services}
    if (runs := pattern(tried)) and runs[0] == next(iter(tried)) and changes.sources != ["vault"]:
        has_vault = "vault" in changes.sources
        yield Proposal(
            kind="failing",
            subject="connection",
            finding=f"No outside service answered in {len(runs)} of the {len(tried)} runs that asked any.",
            counts={"runs_asked": len(tried), "runs_failed": len(runs)},
            runs=runs,
            advice="Check the connection and any proxy."
            + (" If this machine stays offline, ask only the vault." if has_vault else ""),
            settings=changes.set("sources", ["vault"]) if has_vault else [],
        )


def poor_services(runs: Sequence[PastRun], shown: Shown) -> dict[Contributor, Proposal]:
    records: dict[Contributor, dict[str, Showing]] = {}
    for run in [run for run in runs if not _was_cut_off(shown[run.id])]:
        for service, showing in shown[run.id].items():
            records.setdefault(service, {})[run.id] = showing
    answered = {run.id for run in runs if run.result.answered}
    return {
        (source, name): fault.replace(finding=f"The {_NOUNS[source]} {name} {fault.finding}")
        for (source, name), seen in sorted(records.items())
        if source in _NOUNS
        if (fault := _failing(name, seen) or _unsupported(name, seen) or _idle(name, seen, answered))
    }


def _failing(name: str, seen: Mapping[str, Showing]) -> Proposal | None:
    """Not one that worked when it was last asked."""
    failed = {run: bool(showing.error) and not showing.useful for run, showing in seen.items()}
    if not (runs := pattern(failed)) or runs[0] != next(iter(seen)):
        return None
    reason = shortened(Counter(seen[run].error for run in runs).most_common(1)[0][0], 240).rstrip(".")
    finding = f"failed, and brought no evidence, in {len(runs)} of the {len(seen)} runs that asked it: {reason}."
    counts = {"runs_asked": len(seen), "runs_failed": len(runs), "answers": sum(s.answers for s in seen.values())}
    return Proposal(kind="failing", subject=name, finding=finding, counts=counts, runs=runs)


def _unsupported(name: str, seen: Mapping[str, Showing]) -> Proposal | None:
    checked = {run: showing for run, showing in seen.items() if showing.statements}
    if not (runs := pattern({run: 2 * s.unsupported > s.statements for run, s in checked.items()})):
        return None
    made, failed = sum(s.statements for s in checked.values()), sum(s.unsupported for s in checked.values())
    finding = f"made {made} statements in {len(checked)} runs, and no page that it cited bore out {failed} of them."
    counts = {"runs_checked": len(checked), "statements": made, "unsupported": failed}
    return Proposal(kind="unsupported", subject=name, finding=finding, counts=counts, runs=runs)


def _idle(name: str, seen: Mapping[str, Showing], answered: set[str]) -> Proposal | None:
    """Where nothing answered the question, the question may be to blame."""
    runs = pattern({run: not showing.error for run, showing in seen.items() if run in answered})
    if not runs or any(showing.useful for showing in seen.values()):
        return None
    answers = sum(seen[run].answers for run in runs)
    finding = (
        f"answered {counted(answers, 'query', 'queries')} in {len(runs)} runs, "
        "and none led to evidence, though each run found some elsewhere."
    )
    counts = {"runs_asked": len(seen), "answers": answers, "useful": 0}
    return Proposal(kind="adds_nothing", subject=name, finding=finding, counts=counts, runs=runs)


def without(poor: Mapping[Contributor, Proposal], changes: Edits) -> Iterator[Proposal]:
    """Drops those that are in use. A source with no other service goes as a whole, if a sound one is left."""
    in_use = {source: list(changes.services(source)) for source in changes.sources if source in LISTED_IN}
    sound = {source: [name for name in names if (source, name) not in poor] for source, names in in_use.items()}
    # Wikidata answers too few kinds of question to be the web by itself.
    lost = [source for source, names in sound.items() if names in ([], ["wikidata"]) and names != in_use[source]]
    left = [source for source in changes.sources if source not in lost]
    for source, names in in_use.items():
        if not (faults := {name: poor[source, name] for name in names if (source, name) in poor}):
            continue
        if source not in lost:
            advice, settings = "", changes.drop(source, faults)
        elif left:
            advice, settings = f"That leaves the source {source} with no sound search.", changes.set("sources", left)
        else:
            advice, settings = "Without it no sound source would be left. Mend it, or set up another.", []
        yield from (fault.replace(advice=advice, settings=settings) for fault in faults.values())
