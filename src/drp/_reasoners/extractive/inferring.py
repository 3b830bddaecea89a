"""The synthesis: what sections share and where they differ, as far as their words show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from drp._records import Claim, Plan, Question
from drp._text.phrases import noun_phrases
from drp._text.words import capitalised, listed, subject_terms, term_set, terms

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh"]
_MOST_SHARED = 2
_LONG_WORD = 9  # letters; a shorter single word is seldom a concept of its own


@dataclass
class _Concept:
    name: str
    claims: list[Claim] = field(default_factory=list)

    @property
    def sections(self) -> list[str]:
        return list(dict.fromkeys(claim.sub_query or "" for claim in self.claims))

    @property
    def salience(self) -> float:
        sources = {claim.citations[0].source for claim in self.claims}
        return len(self.claims) + len(sources) + 2.5 * (" " in self.name)


def infer(question: Question, plan: Plan, claims: Sequence[Claim]) -> list[Claim]:
    names = {
        sub.id: f"the section on {sub.label}" if sub.label else f"the {ordinal} section"
        for sub, ordinal in zip(plan.sub_queries, _ORDINALS, strict=False)
    }
    planned = subject_terms(" ".join([question.in_full, *(sub.text for sub in plan.sub_queries)]))
    concepts = _concepts(claims, planned)
    return [*_shared(concepts, names), *_differences(concepts, names)]


def _concepts(claims: Sequence[Claim], planned: frozenset[str]) -> list[_Concept]:
    """Phrases that the findings bring up themselves, the most salient first, none inside another."""
    found: dict[tuple[str, ...], _Concept] = {}
    for claim in claims:
        for phrase in _phrases(claim.text):
            if term_set(phrase) - planned:
                concept = found.setdefault(tuple(terms(phrase)), _Concept(phrase))
                concept.name = phrase if phrase.islower() else concept.name
                concept.claims += [claim] if claim not in concept.claims else []
    kept: list[_Concept] = []
    for concept in sorted(found.values(), key=lambda concept: -concept.salience):
        if not any((term_set(concept.name) & term_set(other.name)) - planned for other in kept):
            kept.append(concept)
    return kept


def _phrases(text: str) -> Iterator[str]:
    for phrase in noun_phrases(text):
        parts = phrase.split()
        if any(c.isdigit() for c in phrase) or min(map(len, parts)) < 3:
            continue
        if 2 <= len(parts) <= 3 or (len(parts) == 1 and _could_be_concept(phrase, text)):
            yield phrase
        if len(parts) > 2:
            yield " ".join(parts[-2:])


def _could_be_concept(word: str, text: str) -> bool:
    is_name = word[0].isupper() and not text.startswith(word) and f". {word}" not in text
    return is_name or (len(word) >= _LONG_WORD and word.endswith(("ion", "ions", "ity", "ncy", "ism", "ment", "ness")))


def _shared(concepts: Sequence[_Concept], names: dict[str, str]) -> Iterator[Claim]:
    groups: dict[tuple[str, ...], list[_Concept]] = {}
    for concept in [concept for concept in concepts if len(concept.sections) > 1][: 2 * _MOST_SHARED]:
        groups.setdefault(tuple(concept.sections), []).append(concept)
    for sections, group in list(groups.items())[:_MOST_SHARED]:
        subject = capitalised(listed([names[section] for section in sections]))
        basis = [next(c for c in concept.claims if c.sub_query == s) for concept in group for s in sections]
        text = f"{subject} {'both' if len(sections) == 2 else 'all'} come back to {_quoted(group)}."
        yield _inference(text, basis, "these statements answer different sub-queries in the same terms")


def _differences(concepts: Sequence[_Concept], names: dict[str, str]) -> Iterator[Claim]:
    own = {
        section: [c for c in concepts if c.sections == [section] and (len(c.claims) > 1 or " " in c.name)][:2]
        for section in names
    }
    distinct = [(names[section], group) for section, group in own.items() if group][:3]
    if len(distinct) > 1:
        clauses = [f"only {name} brings up {_quoted(group)}" for name, group in distinct]
        basis = [concept.claims[0] for _, group in distinct for concept in group]
        text = f"The sections differ in what they dwell on: {'; '.join(clauses)}."
        yield _inference(text, basis, "no statement in another section uses these terms")


def _quoted(concepts: Sequence[_Concept]) -> str:
    return listed([f"“{concept.name}”" for concept in concepts])


def _inference(text: str, basis: Sequence[Claim], reasoning: str) -> Claim:
    premises = list(dict.fromkeys(claim.id for claim in basis))
    return Claim(id="", sub_query=None, text=text, source_class="INFERRED", basis=premises, reasoning=reasoning)
