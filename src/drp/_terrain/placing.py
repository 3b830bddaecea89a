"""Which statement goes where on a map. Code decides this, whichever reasoner named the concepts."""

import re
from collections.abc import Sequence
from functools import partial

from drp._records import Chart, Claim, Concept, Inquiry
from drp._terrain.statements import Statements
from drp._text.phrases import defines
from drp._text.words import holds_phrase, subject_terms, term_set, uses_cue, words

_RIVALRY = [
    *("families of", "schools of", "two main", "three main", "competing", "rival", "versus"),
    *("whereas", "unlike", "in contrast", "as opposed to", "alternative to", "proponents", "opponents", "camps"),
]
_DISPUTE = ["debate", "controversial", "disputed", "disagree", "contested", "contentious", "critics"]
_UNSOLVED = ["unsolved", "unresolved", "open problem", "open question", "remains unclear", "not yet known"]


def _said(claim: Claim) -> str:
    return f"{claim.context}: {claim.original or claim.text}"


def _place_in(names: Sequence[str], claim: Claim) -> float:
    """1 for the first, and less for each later one."""
    return 1 / (1 + names.index(claim.id)) if claim.id in names else 0.0


def _is_on(topic: str, claim: Claim, statements: Statements) -> bool:
    where = statements.sources[claim.citations[0].source].known_as
    return 2 * len(subject_terms(topic) & term_set(f"{where} {_said(claim)}")) > len(subject_terms(topic))


def scope(topic: str, statements: Statements) -> list[str]:
    opening = next(filter(None, statements.answers.values()), [])

    def merit(claim: Claim) -> float:
        return (claim.id in opening) * (2 + _place_in(opening, claim) + defines(claim.text, topic) - _aside(claim))

    return statements.take(merit, most=2)


def schools(topic: str, chart: Chart, statements: Statements) -> list[str]:
    """Conflicts come first, since they are printed here too, each with both of its sides."""
    for conflict in statements.conflicts:
        statements.take(lambda claim: claim.id in conflict.claims, most=2)  # noqa: B023  it is used at once
    named = [
        name
        for school in chart.schools
        for name in statements.take(partial(_about, topic, statements, school, [], True), most=1)
    ]

    def rivalry(claim: Claim) -> float:
        names = sum(holds_phrase(claim.text, _without(topic, name)) for name in [*chart.concepts, *chart.neighbours])
        kinds = [f"{word} of {topic}" for word in ("kinds", "types", "forms")]
        cues = sum(uses_cue(claim.text, [cue]) for cue in [*_RIVALRY, *kinds]) * _is_on(topic, claim, statements)
        return cues and cues + names - 2 * _aside(claim) - (not names and ":" not in claim.text)

    return named + statements.take(rivalry, 3 - len(named))


def concepts(topic: str, chart: Chart, statements: Statements, inquiries: Sequence[Inquiry]) -> list[Concept]:
    """In the order in which to learn them: first what the others are explained by."""
    short = {name: _without(topic, name) for name in chart.concepts}
    taken: dict[str, list[str]] = {name: [] for name in short}
    for name in [*short, *short]:  # a second statement only once each has had its first
        asked = [
            a for each in inquiries if holds_phrase(each.question, name) for a in statements.answers.get(each.id, [])
        ]
        taken[name] += statements.take(partial(_about, topic, statements, short[name], asked, not taken[name]), most=1)
    found = [_concept(name, claims, short, statements) for name, claims in taken.items()]
    needed = {name: sum(name in other.builds_on for other in found) for name in short}
    found.sort(key=lambda each: (each.standing == "open", len(each.builds_on) - needed[each.name]))
    # Of two that explain each other, one has to come first.
    return [each.but(builds_on=[b.name for b in found[:n] if b.name in each.builds_on]) for n, each in enumerate(found)]


def _without(topic: str, name: str) -> str:
    """A source on CRDTs says "state-based" for "state-based CRDTs"."""
    return name.removesuffix(f" {topic}")


def _about(
    topic: str, statements: Statements, name: str, answers: Sequence[str], is_first: bool, claim: Claim
) -> float:
    """One word may mean something else in another field, so only a longer term may be explained from there."""
    title = statements.sources[claim.citations[0].source].title
    is_its_own_note, is_on_topic = term_set(title) == term_set(name), _is_on(topic, claim, statements)
    is_about_it = holds_phrase(_said(claim), name) or (is_its_own_note and claim.id in answers)
    if not is_about_it or not (is_on_topic or (is_first and len(term_set(name)) > 1) or claim.id in answers[:1]):
        return 0.0
    opens_with_it = holds_phrase(" ".join(words(claim.text)[: len(words(name)) + 4]), name)
    fit = 2 * defines(claim.text, name) + opens_with_it + is_its_own_note + is_on_topic + 2 * _place_in(answers, claim)
    return fit + claim.relevance - _aside(claim) - max(0, len(words(claim.text)) - 45) / 15


def _aside(claim: Claim) -> float:
    """A newcomer is better served by a plain statement than by a remark, a quotation or a formula."""
    return 1.5 * bool(re.search(r"^(?:It|This|They|\")|\b(?:I|[Ww]e|[Yy]ou|[Ll]et's)\b|[=<>≤!?]", claim.text))


def _concept(name: str, claims: list[str], short: dict[str, str], statements: Statements) -> Concept:
    on_it = [claim for claim in statements.claims.values() if holds_phrase(_said(claim), short[name])]
    disputed = {claim for conflict in statements.conflicts for claim in conflict.claims}
    # All that is said of it may be printed under another heading already.
    claims = claims or [claim.id for claim in on_it if claim.id in statements.taken][:1]
    text = " ".join(statements.claims[claim].text for claim in claims)
    is_contested = uses_cue(text, _DISPUTE) or any(claim.id in disputed for claim in on_it)
    return Concept(
        name=name,
        standing="contested" if is_contested else "open" if not claims or uses_cue(text, _UNSOLVED) else "known",
        claims=claims,
        builds_on=[other for other in short if other != name and holds_phrase(text, short[other])],
    )


def neighbours(topic: str, chart: Chart, statements: Statements) -> list[Concept]:
    """Each with a statement that ties it to the topic."""

    def tie(name: str, claim: Claim) -> float:
        is_filed_there = holds_phrase(statements.sources[claim.citations[0].source].title, name)
        return _is_on(topic, claim, statements) * (2 * holds_phrase(claim.text, name) + is_filed_there)

    ties = {name: statements.take(partial(tie, name), most=1) for name in chart.neighbours}
    return [Concept(name=name, standing="known" if claims else "open", claims=claims) for name, claims in ties.items()]


def closed(inquiry: Inquiry, statements: Statements) -> Inquiry:
    answers = statements.answers.get(inquiry.id, [])
    # One of the two best answers may be printed already, and then a worse one would add nothing.
    printed = [claim for claim in answers if claim in statements.taken][:1]
    if not set(printed).intersection(answers[:2]):
        printed = statements.take(lambda claim: _place_in(answers[:5], claim) - _aside(claim) / 4, most=1) or printed
    return inquiry.but(claims=printed)
