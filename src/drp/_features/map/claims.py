"""The statements on a map: each printed once, within the word limit."""

from collections.abc import Iterable, Mapping, Sequence

from drp._documents.passages import excerpt_of, text_of
from drp._pipeline.context import RunContext
from drp._records import Claim, Conflict, Draft, Result, Sentence, Source
from drp._retrieval.work import Work
from drp._text.words import term_set, word_count
from drp._verify.checking import Checker
from drp._verify.confidence import confidence_of
from drp._verify.gate import Gate
from drp._verify.independence import shingles

_SAID_ALREADY = 0.5  # share of a statement's runs of words
_MOST_CONFLICTS = 3


class MapClaims:
    def __init__(self, run: RunContext, results: Mapping[str, Result]) -> None:
        self.sources: dict[str, Source] = {}
        self.claims: dict[str, Claim] = {}  # those on the map
        self.conflicts: list[Conflict] = []
        self.offered: dict[str, list[Claim]] = {}  # by inquiry, those of its report, the answer first
        self.is_full = False  # whether the word limit kept anything out
        self._run, self._results, self._words_left = run, results, run.request.max_words
        for inquiry, result in results.items():
            same = {source.id for source in result.sources if self._is_citable(source)}
            usable = [
                claim.replace(sub_query=inquiry, agrees_with=[])
                for claim in result.claims
                if claim.citations and not claim.subject and same.issuperset(q.source for q in claim.citations)
            ]
            self.offered[inquiry] = sorted(usable, key=lambda claim: (claim.id not in result.summary, -claim.relevance))

    def _is_citable(self, source: Source) -> bool:
        """A note that was edited between two runs has two texts, and the map can cite only one."""
        return self.sources.setdefault(source.id, source).digest == source.digest

    def take(self, claim: Claim) -> list[str]:
        """Put a claim on the map and return its id, or that of one which says it already; none if it is too long."""
        quote, runs = claim.citations[0], shingles(claim.text)
        for other in self.claims.values():
            place = other.citations[0]
            overlaps = place.source == quote.source and place.start < quote.end and quote.start < place.end
            is_repeat = len(runs & shingles(other.text)) > _SAID_ALREADY * len(runs)
            if overlaps or is_repeat:
                return [other.id]
        size = max(word_count(claim.text), sum(word_count(each.quote) for each in claim.citations))
        if size > self._words_left:
            self.is_full = True
            return []
        self._words_left -= size
        name = f"c{len(self.claims) + 1}"
        self.claims[name] = claim.replace(id=name)
        return [name]

    def take_first(self, claims: Iterable[Claim]) -> list[str]:
        return next(filter(None, map(self.take, claims)), [])

    def quote(self, work: Work, sentences: Sequence[Sentence]) -> list[str]:
        """Do as `take` with an excerpt that no report has, once it has passed the gate."""
        source, run = work.source, self._run
        if not (sentences and self._is_citable(source)):
            return []
        run.store.keep_documents([source], lambda _: work.document)
        blocks = excerpt_of(work.document, sentences)
        claim = Claim(
            id="c",
            sub_query=next(iter(self._results)),
            text=text_of(blocks),
            excerpt=blocks,
            source_class=source.source_class,
            citations=[work.document.quote(source.id, sentences)],
        )
        draft = Gate(Checker(run.models), self.sources, run.document, "").admit(Draft(claims=[claim]))
        context, clusters = Draft(claims=[*self.claims.values(), *draft.claims]), run.clusters([source])
        return self.take_first(
            each.replace(confidence=confidence_of(each, context, self.sources, clusters)) for each in draft.claims
        )

    def take_conflicts(self) -> None:
        """Add the conflicts of the reports, where the map can show both sides."""
        for inquiry, result in self._results.items():
            offered = {claim.id: claim for claim in self.offered[inquiry]}
            for conflict in result.conflicts:
                if len(self.conflicts) == _MOST_CONFLICTS or not offered.keys() >= set(conflict.claims):
                    continue
                # Research on a concept also finds what is disputed about it in other fields.
                if not all(self._is_on_topic(offered[side]) for side in conflict.claims):
                    continue
                sides = {
                    name
                    for claim in map(offered.__getitem__, conflict.claims)
                    for name in self.take(claim)
                    if term_set(claim.gist) <= term_set(self.claims[name].text)
                }
                if len(sides) > 1 and all(sides.isdisjoint(known.claims) for known in self.conflicts):
                    self.conflicts.append(conflict.replace(claims=sorted(sides)))

    def _is_on_topic(self, claim: Claim) -> bool:
        said = f"{self.sources[claim.citations[0].source].title} {claim.text}"
        return term_set(self._run.request.question) <= term_set(said)

    def draft(self, summary: list[str], placed: Iterable[str]) -> Draft:
        printed = {*summary, *placed, *(name for conflict in self.conflicts for name in conflict.claims)}
        claims = [claim for name, claim in self.claims.items() if name in printed]
        return Draft(claims=claims, summary=summary, conflicts=self.conflicts)
