"""Which claim goes where on a map. Code decides this, whichever reasoner named the concepts."""

from collections.abc import Sequence
from itertools import islice

from drp._features.map.claims import MapClaims
from drp._reasoners.extractive import outlines
from drp._records import Claim, Concept, Inquiry
from drp._retrieval.work import Work
from drp._text.words import holds_phrase, term_set

_MOST_LISTS = 2  # of alternatives


class Placer:
    """Takes the claims for each part of a map, and returns their ids. What is placed first gets the words."""

    def __init__(self, topic: str, works: Sequence[Work], inquiries: Sequence[Inquiry], taken: MapClaims) -> None:
        self._topic, self._works, self._inquiries, self._taken = topic, works, inquiries, taken
        first_loop = [inquiry.id for inquiry in inquiries if inquiry.loop == 1]
        self._answers = [claim for inquiry in first_loop for claim in taken.offered[inquiry]]
        self._main = outlines.main_work(topic, works) if self._answers else None

    def opening(self) -> list[str]:
        """Return the opening of the main work on the topic."""
        return self._taken.take_excerpt(self._main, outlines.opening(self._main)) if self._main else []

    def answer(self, opening: list[str]) -> list[str]:
        """Return the best answer to the first question, unless it is on the map already."""
        answers = self._answers[:2]
        if opening:  # a passage from under another title or heading would be on something narrower
            section = _section_of(self._taken.claims[opening[0]])
            answers = [claim for claim in answers if not claim.excerpt or _section_of(claim) == section]
        placed = set(self._taken.claims)
        return [name for name in self._taken.take_first(answers) if name not in placed]

    def alternatives(self) -> list[str]:
        """Return the lists in which the main work divides the topic into schools."""
        names = []
        if self._main:
            for sentences in islice(outlines.alternatives(self._main, self._topic), _MOST_LISTS):
                names += self._taken.take_excerpt(self._main, sentences)
        return names

    def explanation(self, name: str) -> list[str]:
        """Return the opening of a name's own section or work, or else the best claim that uses the name."""
        taken, main = self._taken, self._main
        if main and (own := taken.take_excerpt(main, outlines.opening(main, name))):
            return own
        work = outlines.named(name, self._works)
        if work and (own := taken.take_excerpt(work, outlines.opening(work))):
            return own
        offered = []
        for inquiry in self._inquiries:
            if holds_phrase(inquiry.question, name):
                offered += taken.offered[inquiry.id]
        using = [claim for claim in [*offered, *self._answers] if holds_phrase(claim.text, name)]
        if main and name in outlines.links_of(main):  # a link names a thing in place of explaining it
            using = [claim for claim in using if claim.citations[0].source != main.source.id]
        return taken.take_first(using)

    def concepts(self, names: Sequence[str]) -> list[Concept]:
        """Return the concepts in the order in which to learn them: each after those by which it is explained."""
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
        taken, explanation = self._taken, self.explanation(name)
        if not explanation:
            return Concept(name=name, standing="open")
        is_contested = any(
            all(holds_phrase(taken.claims[side].text, name) for side in conflict.claims) for conflict in taken.conflicts
        )
        text = taken.claims[explanation[0]].text
        return Concept(
            name=name,
            standing="contested" if is_contested else "known",
            claims=explanation,
            builds_on=[other for other in names if other != name and holds_phrase(text, other)],
        )

    def neighbour(self, name: str) -> Concept:
        """Return a neighbouring field, with what its own work says where it names the topic."""
        work = outlines.named(name, self._works)
        claims = self._mention_of_topic(work) if work else self.explanation(name)
        return Concept(name=name, standing="known" if claims else "open", claims=claims)

    def _mention_of_topic(self, work: Work) -> list[str]:
        document = work.document
        naming = [
            sentence
            for sentence in document.sentences
            if sentence.form in ("prose", "item")
            and term_set(self._topic) <= term_set(sentence.text)
            and not outlines.is_pointer(document, sentence)
        ]
        linking = [
            sentence for sentence in naming if self._main and outlines.leads_to(document, [sentence], self._main)
        ]
        return self._taken.take_excerpt(work, (linking or naming)[:1])

    def with_answer(self, inquiry: Inquiry, explained: Sequence[Concept]) -> Inquiry:
        """Return the inquiry with its answer, which may be on the map already."""
        offered = self._taken.offered[inquiry.id]
        for concept in explained:
            if offered and inquiry.question in (concept.name, f"{concept.name} ({self._topic})"):
                return inquiry.replace(claims=concept.claims, answered=bool(concept.claims) or self._taken.is_full)
        return inquiry.replace(claims=self._taken.take_first(offered[:2]))


def _section_of(claim: Claim) -> tuple[str, str]:
    return claim.citations[0].source, claim.citations[0].heading
