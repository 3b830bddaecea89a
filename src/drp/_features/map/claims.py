"""The claims on a map: each printed once, within the word limit."""

from collections.abc import Iterable, Mapping, Sequence

from drp._documents.passages import excerpt_of, text_of
from drp._pipeline.context import RunContext
from drp._records import Claim, Conflict, Draft, Result, Sentence, Source
from drp._records.source import overlaps
from drp._retrieval.work import Work
from drp._text.words import term_set, word_count
from drp._verify.checking import Checker
from drp._verify.gate import Gate
from drp._verify.independence import confidence_of, shingles

_REPEAT_SHARE = 0.5  # of a claim's shingles; where another claim has more, it says the same
_MOST_CONFLICTS = 3


class MapClaims:
    """The claims that the runs offer, and those taken. Whatever takes one returns a list of its id, or of none."""

    def __init__(self, run: RunContext, results: Mapping[str, Result]) -> None:
        self.sources: dict[str, Source] = {}
        self.claims: dict[str, Claim] = {}  # those on the map
        self.conflicts: list[Conflict] = []
        self.offered: dict[str, list[Claim]] = {}  # by inquiry, those of its report, the answer first
        self.is_full = False  # whether the word limit kept anything out
        self._run, self._results, self._words_left = run, results, run.request.max_words
        for inquiry, result in results.items():
            citable = {source.id for source in result.sources if self._is_citable(source)}
            usable = [
                claim.replace(sub_query=inquiry, agrees_with=[])
                for claim in result.claims
                if claim.citations and not claim.subject and citable.issuperset(q.source for q in claim.citations)
            ]
            self.offered[inquiry] = sorted(usable, key=lambda claim: (claim.id not in result.summary, -claim.relevance))

    def _is_citable(self, source: Source) -> bool:
        """Return whether this is the first text seen of its source. A note that was edited between runs has two."""
        return self.sources.setdefault(source.id, source).digest == source.digest

    def take(self, claim: Claim) -> list[str]:
        """Put a claim on the map and return its id, or that of one which says it already; none if it is too long."""
        own = shingles(claim.text)
        for other in self.claims.values():
            is_repeat = len(own & shingles(other.text)) > _REPEAT_SHARE * len(own)
            if is_repeat or overlaps(claim.citations[0], other.citations[0]):
                return [other.id]
        size = max(word_count(claim.text), sum(word_count(quote.quote) for quote in claim.citations))
        if size > self._words_left:
            self.is_full = True
            return []
        self._words_left -= size
        name = f"c{len(self.claims) + 1}"
        self.claims[name] = claim.replace(id=name)
        return [name]

    def take_first(self, claims: Iterable[Claim]) -> list[str]:
        """Take the first of these claims that fits."""
        return next(filter(None, map(self.take, claims)), [])

    def take_excerpt(self, work: Work, sentences: Sequence[Sentence]) -> list[str]:
        """Take an excerpt that no report has, once it has passed the gate."""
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
            passed.replace(confidence=confidence_of(passed, context, self.sources, clusters)) for passed in draft.claims
        )

    def take_conflicts(self) -> None:
        """Add the conflicts of the reports, where the map can show both sides."""
        for inquiry, result in self._results.items():
            offered = {claim.id: claim for claim in self.offered[inquiry]}
            for conflict in result.conflicts:
                if len(self.conflicts) < _MOST_CONFLICTS and offered.keys() >= set(conflict.claims):
                    self._take_conflict(conflict, [offered[name] for name in conflict.claims])

    def _take_conflict(self, conflict: Conflict, sides: Sequence[Claim]) -> None:
        # Research on a concept also finds what is disputed about it in other fields.
        if not all(map(self._is_on_topic, sides)):
            return
        taken: set[str] = set()
        for side in sides:
            # The id may be that of an overlapping claim, which lacks the disputed words.
            taken.update(name for name in self.take(side) if term_set(side.gist) <= term_set(self.claims[name].text))
        if len(taken) > 1 and all(taken.isdisjoint(known.claims) for known in self.conflicts):
            self.conflicts.append(conflict.replace(claims=sorted(taken)))

    def _is_on_topic(self, claim: Claim) -> bool:
        said = f"{self.sources[claim.citations[0].source].title} {claim.text}"
        return term_set(self._run.request.question) <= term_set(said)

    def draft(self, summary: list[str], placed: Iterable[str]) -> Draft:
        """Return the claims that the map prints, as a draft."""
        printed = {*summary, *placed, *(name for conflict in self.conflicts for name in conflict.claims)}
        claims = [claim for name, claim in self.claims.items() if name in printed]
        return Draft(claims=claims, summary=summary, conflicts=self.conflicts)
