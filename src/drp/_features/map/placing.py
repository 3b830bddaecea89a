"""Which statement goes where on a map. Code decides this, whichever reasoner named the concepts."""

from collections.abc import Sequence

from drp._features.map.claims import MapClaims
from drp._reasoners.extractive import outlines
from drp._records import Concept, Inquiry
from drp._retrieval.work import Work
from drp._text.words import holds_phrase, term_set

_MOST_LISTS = 2  # of alternatives


class Placer:
    """Each method returns the ids of claims, or records that hold them. What is placed first gets the words."""

    def __init__(self, topic: str, works: Sequence[Work], inquiries: Sequence[Inquiry], statements: MapClaims) -> None:
        self._topic, self._works, self._inquiries, self._statements = topic, works, inquiries, statements
        first_loop = [each.id for each in inquiries if each.loop == 1]
        self._answers = [claim for inquiry in first_loop for claim in statements.offered[inquiry]]
        self._home = outlines.home_of(topic, works) if self._answers else None

    def opening(self) -> list[str]:
        return self._statements.quote(self._home, outlines.opening(self._home)) if self._home else []

    def answer(self, opening: list[str]) -> list[str]:
        """Return the best answer to the first question, unless it is on the map already."""
        answers = self._answers[:2]
        if opening:  # a passage from under another title or heading would be on something narrower
            place = self._statements.claims[opening[0]].citations[0]
            answers = [
                claim
                for claim in answers
                if not claim.excerpt
                or (claim.citations[0].source, claim.citations[0].heading) == (place.source, place.heading)
            ]
        placed = set(self._statements.claims)
        return [name for name in self._statements.take_first(answers) if name not in placed]

    def alternatives(self) -> list[str]:
        if not (home := self._home):
            return []
        lists = list(outlines.alternatives(home, self._topic))[:_MOST_LISTS]
        return [name for sentences in lists for name in self._statements.quote(home, sentences)]

    def explanation(self, name: str) -> list[str]:
        """Return the opening of a name's own section or work, or else the best statement that uses the name."""
        statements = self._statements
        if (home := self._home) and (own := statements.quote(home, outlines.opening(home, name))):
            return own
        if (work := outlines.named(name, self._works)) and (own := statements.quote(work, outlines.opening(work))):
            return own
        asked = [
            c for each in self._inquiries if holds_phrase(each.question, name) for c in statements.offered[each.id]
        ]
        using = [claim for claim in [*asked, *self._answers] if holds_phrase(claim.text, name)]
        if home and name in outlines.links_of(home):  # a link names a thing in place of explaining it
            using = [claim for claim in using if claim.citations[0].source != home.source.id]
        return statements.take_first(using)

    def concepts(self, names: Sequence[str]) -> list[Concept]:
        """Return them in the order in which to learn them: each after those by which it is explained."""
        waiting = {name: self._concept(name, names) for name in names}
        ordered: dict[str, Concept] = {}

        def place(name: str) -> None:
            if concept := waiting.pop(name, None):
                for basis in concept.builds_on:
                    place(basis)
                # Of two that explain each other, one has to come first.
                ordered[name] = concept.replace(builds_on=[basis for basis in concept.builds_on if basis in ordered])

        for name in names:
            place(name)
        return list(ordered.values())

    def _concept(self, name: str, names: Sequence[str]) -> Concept:
        statements, explanation = self._statements, self.explanation(name)
        if not explanation:
            return Concept(name=name, standing="open")
        is_contested = any(
            all(holds_phrase(statements.claims[side].text, name) for side in conflict.claims)
            for conflict in statements.conflicts
        )
        text = statements.claims[explanation[0]].text
        return Concept(
            name=name,
            standing="contested" if is_contested else "known",
            claims=explanation,
            builds_on=[other for other in names if other != name and holds_phrase(text, other)],
        )

    def neighbour(self, name: str) -> Concept:
        """Return a neighbouring field, with what its own work says where it names the topic."""
        work = outlines.named(name, self._works)
        claims = self._tie(work) if work else self.explanation(name)
        return Concept(name=name, standing="known" if claims else "open", claims=claims)

    def _tie(self, work: Work) -> list[str]:
        document = work.document
        naming = [
            sentence
            for sentence in document.sentences
            if sentence.form in ("prose", "item")
            and term_set(self._topic) <= term_set(sentence.text)
            and not outlines.is_pointer(document, sentence)
        ]
        linking = [each for each in naming if self._home and outlines.leads_to(document, [each], self._home)]
        return self._statements.quote(work, (linking or naming)[:1])

    def closed(self, inquiry: Inquiry, explained: Sequence[Concept]) -> Inquiry:
        """Return the inquiry with its answer, which may be on the map already."""
        offered = self._statements.offered[inquiry.id]
        for concept in explained:
            if offered and inquiry.question in (concept.name, f"{concept.name} ({self._topic})"):
                return inquiry.replace(claims=concept.claims, answered=bool(concept.claims) or self._statements.is_full)
        return inquiry.replace(claims=self._statements.take_first(offered[:2]))
