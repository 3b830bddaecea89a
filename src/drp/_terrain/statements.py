"""The statements of a map's reports, which have all passed the gate. The map prints each at most once."""

from collections.abc import Callable, Mapping

from drp._records import Claim, Conflict, Draft, Result, Source
from drp._text.words import word_count


class Statements:
    def __init__(self, results: Mapping[str, Result], answers: Mapping[str, set[str]], max_words: int) -> None:
        self.sources: dict[str, Source] = {}
        self.answers: dict[str, list[str]] = {}  # by inquiry, the statements on its own question, best first
        self.conflicts: list[Conflict] = []
        self._all: dict[object, Claim] = {}  # by the place of their first quote
        self.taken: set[str] = set()
        self._words_left = max_words
        for inquiry, result in results.items():
            self._add(inquiry, result, answers[inquiry])
        self.claims = {claim.id: claim for claim in self._all.values()}

    def _add(self, inquiry: str, result: Result, answers: set[str]) -> None:
        # A note that was edited between two runs has two texts, and the map can cite only one.
        same = {
            source.id for source in result.sources if self.sources.setdefault(source.id, source).digest == source.digest
        }
        names, place = {}, {name: number for number, name in enumerate(result.summary)}
        for claim in sorted(result.claims, key=lambda claim: (place.get(claim.id, len(place)), -claim.relevance)):
            if claim.citations and not claim.subject and all(quote.source in same for quote in claim.citations):
                renamed = claim.but(id=f"c{len(self._all) + 1}", sub_query=inquiry, agrees_with=[])
                names[claim.id] = self._all.setdefault(
                    (claim.citations[0].source, claim.citations[0].start), renamed
                ).id
                self.answers.setdefault(inquiry, []).extend([names[claim.id]] * (claim.id in answers))
        for conflict in result.conflicts:
            sides = [names[side] for side in conflict.claims if side in names]
            if len(set(sides)) > 1 and not any(set(sides) & set(known.claims) for known in self.conflicts):
                self.conflicts.append(conflict.but(claims=sides))

    def take(self, merit: Callable[[Claim], float], most: int) -> list[str]:
        """The best that are not printed yet, of those with any merit, while the word limit lasts."""
        merits = {name: merit(claim) for name, claim in self.claims.items() if name not in self.taken}
        taken: list[str] = []
        for name in sorted((name for name in merits if merits[name] > 0), key=lambda name: -merits[name]):
            claim = self.claims[name]
            size = max(word_count(claim.text), sum(word_count(quote.quote) for quote in claim.citations))
            if len(taken) < most and size <= self._words_left:
                self._words_left -= size
                taken.append(name)
        self.taken.update(taken)
        return taken

    def draft(self, summary: list[str]) -> Draft:
        conflicts = [conflict for conflict in self.conflicts if self.taken.issuperset(conflict.claims)]
        claims = [claim for name, claim in self.claims.items() if name in self.taken]
        return Draft(claims=claims, summary=summary, conflicts=conflicts)
