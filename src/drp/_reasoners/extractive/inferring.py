"""The synthesis: what sections share and where they differ, as far as their words and sources show it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from drp._records import Claim, Finding, Plan, Question
from drp._text.phrases import noun_phrases
from drp._text.words import capitalised, holds_phrase, listed, shortened, subject_terms, term_set, terms

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh"]
_MOST_SHARED = 2
_LINK_TEXT = re.compile(r"\[\[(?:[^\]|]*[|/])?([^\]|#/]+)\]\]")
_ABSTRACT_NOUN = re.compile(r"[a-z]{5,}(?:ions?|ity|nc[ey]|ism|ment|ness)")


@dataclass
class _Concept:
    name: str
    salience: float
    claims: list[Claim] = field(default_factory=list)

    @property
    def sections(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(claim.sub_query or "" for claim in self.claims))


def infer(question: Question, plan: Plan, claims: Sequence[Claim], findings: Sequence[Finding]) -> list[Claim]:
    names = {
        sub.id: f"the section on {sub.label}" if sub.label else f"the {ordinal} section"
        for sub, ordinal in zip(plan.sub_queries, _ORDINALS, strict=False)
    }
    planned = subject_terms(" ".join([question.in_full, *(sub.text for sub in plan.sub_queries)]))
    concepts = _concepts(claims, findings, planned)
    titles = {finding.source.id: finding.source.title for finding in findings}
    return [*_shared(concepts, names), *_differences(concepts, names), *_common_source(claims, names, titles)]


def _concepts(claims: Sequence[Claim], findings: Sequence[Finding], planned: frozenset[str]) -> list[_Concept]:
    """What the claims bring up unasked, the most salient first, none inside another.

    A phrase is a concept if its author linked it, or if the evidence uses it more than once.
    """
    sentences = {finding.quote.source + finding.text[-60:]: finding.text for finding in findings}.values()
    uses = Counter(key for text in sentences for key in {tuple(terms(phrase)) for phrase in _phrases(text)})
    found: dict[tuple[str, ...], _Concept] = {}
    for claim in claims:
        linked = [name for name in _LINK_TEXT.findall(claim.citations[0].quote) if name in claim.text]
        for phrase in [*linked, *_phrases(claim.text)]:
            key = tuple(terms(phrase))
            salience = min(uses[key], 4) + 2 * (phrase in linked) + 0.5 * (len(key) > 1)
            if salience >= 2 and len(key) <= 4 and set(key) - planned and not re.search(r"\d", phrase):
                concept = found.setdefault(key, _Concept(phrase, salience))
                concept.name = phrase if phrase.islower() else concept.name
    kept: list[_Concept] = []
    for concept in sorted(found.values(), key=lambda concept: -concept.salience):
        if not any((term_set(concept.name) & term_set(other.name)) - planned for other in kept):
            concept.claims = [claim for claim in claims if holds_phrase(claim.text, concept.name)]
            kept += [concept] * bool(concept.claims)
    return kept


def _phrases(text: str) -> Iterator[str]:
    for phrase in noun_phrases(re.sub(r"(?i)\bof course\b", ",", text)):
        parts = phrase.split()
        is_name = phrase[0].isupper() and re.search(rf"[a-z,] {re.escape(phrase)}", text)
        if min(map(len, parts)) >= 3 and (2 <= len(parts) <= 3 or is_name or _ABSTRACT_NOUN.fullmatch(phrase)):
            yield phrase


def _shared(concepts: Sequence[_Concept], names: dict[str, str]) -> Iterator[Claim]:
    groups: dict[tuple[str, ...], list[_Concept]] = {}
    for concept in [concept for concept in concepts if len(concept.sections) > 1][: 2 * _MOST_SHARED]:
        groups.setdefault(concept.sections, []).append(concept)
    for sections, group in list(groups.items())[:_MOST_SHARED]:
        basis = [next(c for c in concept.claims if c.sub_query == s) for concept in group for s in sections]
        text = f"{_each([names[section] for section in sections])} come back to {_quoted(group)}."
        yield _inference(text, basis, "the same terms recur in these statements")


def _differences(concepts: Sequence[_Concept], names: dict[str, str]) -> Iterator[Claim]:
    own = {name: [c for c in concepts if c.sections == (section,)][:2] for section, name in names.items()}
    distinct = [(name, group) for name, group in own.items() if group][:3]
    if len(distinct) > 1:
        clauses = [f"only {name} brings up {_quoted(group)}" for name, group in distinct]
        basis = [concept.claims[0] for _, group in distinct for concept in group]
        text = f"The sections differ in what they dwell on: {'; '.join(clauses)}."
        yield _inference(text, basis, "no other section's statements use these terms")


def _common_source(claims: Sequence[Claim], names: dict[str, str], titles: dict[str, str]) -> Iterator[Claim]:
    firsts: dict[str, dict[str, Claim]] = {}
    for claim in claims:
        firsts.setdefault(claim.citations[0].source, {}).setdefault(claim.sub_query or "", claim)
    source, sections = max(firsts.items(), key=lambda item: len(item[1]), default=("", {}))
    if len(sections) > 1 and 3 * sum(claim.citations[0].source == source for claim in claims) >= len(claims):
        most = "The sections all" if len(sections) == len(names) else "Several sections"
        subject = most if len(sections) > 2 else _each([names[section] for section in sections])
        text = f"{subject} draw on “{shortened(titles[source], 70)}”, so they do not confirm each other independently."
        yield _inference(text, list(sections.values()), "these statements have the same source")


def _each(sections: list[str]) -> str:
    """A subject such as "The first section and the sections on cost and risk all"."""
    labels = [name.removeprefix("the section on ") for name in sections if name.startswith("the section on ")]
    ordinals = [name.split()[1] for name in sections if not name.startswith("the section on ")]
    parts = [f"the {listed(ordinals)} section{'s' * (len(ordinals) > 1)}"] * bool(ordinals)
    parts += [f"the section{'s' * (len(labels) > 1)} on {listed(labels)}"] * bool(labels)
    return f"{capitalised(' and '.join(parts))} {'both' if len(sections) == 2 else 'all'}"


def _quoted(concepts: Sequence[_Concept]) -> str:
    return listed([f"“{concept.name}”" for concept in concepts])


def _inference(text: str, basis: Sequence[Claim], reasoning: str) -> Claim:
    premises = list(dict.fromkeys(claim.id for claim in basis))
    return Claim(id="", sub_query=None, text=text, source_class="INFERRED", basis=premises, reasoning=reasoning)
