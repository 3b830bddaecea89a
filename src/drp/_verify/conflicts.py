"""Finds the statements of a draft that agree or disagree across sources, and weighs each disagreement."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, product

from drp._models import Models
from drp._records import Claim, Conflict, Draft, Source
from drp._text.language import is_english
from drp._text.sentences import sentence_spans
from drp._text.words import overlap, shortened, term_set
from drp._verify.checking.entailment import infer
from drp._verify.independence import SourceClusters
from drp._verify.points import differing_figures, have_same_figures, is_about_another_case

Pair = tuple[Claim, Claim]

# The model sees at most this many pairs, both ways round, and this many statements against the question.
_MOST_PAIRS, _MOST_STANCES = 8, 5
_SAME_POINT, _SAME_WORDS = 0.3, 0.6  # overlap of terms
_SURE = 0.9
_MIXED = "The second statement seems to speak against what was asked; the first does not, but may not settle it."
_AFFIRMS, _DENIES, _DOES_NOT_DENY = 0.5, 0.2, 0.2
# What comes before a name where only one name can be right, unlike "is used by".
_ONE_ANSWER = re.compile(
    r"(.+? (?:(?:designed|built|founded|invented|discovered|created|written|composed|painted|directed|won) by"
    r"|(?:born|died|founded|located|headquartered|signed) (?:in|at)|named after)) (?:the )?([A-Z][^,;]*)"
)


def compare(draft: Draft, proposition: str, models: Models) -> Draft:
    """Sets `agrees_with` and `conflicts`. `proposition` is what a yes-or-no question puts in doubt, or empty.

    Raises ModelUnavailableError if there is something to compare and the model cannot.
    """
    claims = [claim for claim in draft.findings if claim.check == "supported" and is_english(claim.text)]
    agreeing, opposed = _compare_pairs(claims, models)
    conflicts = _distinct_conflicts(opposed) or (_stance_conflicts(proposition, claims, models) if proposition else [])
    allies = {c.id: [(b if a.id == c.id else a).id for a, b in agreeing if c.id in (a.id, b.id)] for c in claims}
    return draft.replace(
        claims=[claim.replace(agrees_with=allies.get(claim.id, [])) for claim in draft.claims],
        conflicts=conflicts,
    )


def by_figures(draft: Draft) -> Draft:
    """The conflicts that can be found without a model."""
    opposed = [pair for pair in _pairs_on_same_point(draft.findings) if differing_figures(*map(_statement, pair))]
    return draft.replace(conflicts=_distinct_conflicts(opposed))


def _statement(claim: Claim) -> str:
    return f"{claim.context} {claim.gist}".strip()


def _share_no_source(a: Claim, b: Claim) -> bool:
    return not {quote.source for quote in a.citations} & {quote.source for quote in b.citations}


def _pairs_on_same_point(claims: Sequence[Claim]) -> list[Pair]:
    """Pairs from different sources that speak of the same thing, the most alike first."""
    pairs = [_narrow_to_figures(a, b) for a, b in combinations(claims, 2) if _share_no_source(a, b)]
    ranked = sorted((pair for pair in pairs if _similarity(pair) >= _SAME_POINT), key=_similarity, reverse=True)
    return [
        (a, b) for a, b in ranked if _give_rival_names(a, b) or not is_about_another_case(_statement(a), _statement(b))
    ]


def _similarity(pair: Pair) -> float:
    return overlap(term_set(pair[0].gist), term_set(pair[1].gist))


def _narrow_to_figures(a: Claim, b: Claim) -> Pair:
    """Return two excerpts cut down to a sentence each, where those give a figure in nearly the same words."""
    best = max(product(_sentences_with_figures(a), _sentences_with_figures(b)), key=_similarity, default=(a, b))
    return best if _similarity(best) >= max(_SAME_WORDS, _similarity((a, b))) else (a, b)


def _sentences_with_figures(claim: Claim) -> list[Claim]:
    sentences = [block.text[start:end] for block in claim.excerpt for start, end in sentence_spans(block.text)]
    return [claim.replace(text=text, excerpt=[]) for text in sentences if any(map(str.isdigit, text))]


def _give_rival_names(a: Claim, b: Claim) -> bool:
    """Two names mostly mean two cases. But where an AI puts another name in the same place, it may have it wrong."""
    one, other = _ONE_ANSWER.match(_statement(a)), _ONE_ANSWER.match(_statement(b))
    if not (one and other and {a.source_class, b.source_class} & {"API_AI", "BROWSER_AI"}):
        return False
    return term_set(one[1]) == term_set(other[1]) and not term_set(one[2]) & term_set(other[2])


def _compare_pairs(claims: Sequence[Claim], models: Models) -> tuple[list[Pair], list[Pair]]:
    pairs = _pairs_on_same_point(claims)
    opposed = [pair for pair in pairs if differing_figures(*map(_statement, pair))]
    agreeing = [pair for pair in pairs if have_same_figures(*map(_statement, pair))]  # the model cannot round
    asked = [pair for pair in pairs if pair not in opposed and pair not in agreeing][:_MOST_PAIRS]
    forward = infer(models, [(_statement(a), _statement(b)) for a, b in asked], "conflict_model")
    backward = infer(models, [(_statement(b), _statement(a)) for a, b in asked], "conflict_model")
    for (a, b), one, other in zip(asked, forward, backward, strict=True):
        if min(one.contradicts, other.contradicts) >= _SURE:
            opposed.append((a, b))
        elif max(one.entails, other.entails) >= _SURE:
            agreeing.append((a, b))
    return agreeing, opposed


def _stance_conflicts(proposition: str, claims: Sequence[Claim], models: Models) -> list[Conflict]:
    """Two statements can differ in every word and still answer the question in opposite ways."""
    on_point = [
        claim for claim in claims if not is_about_another_case(proposition, _statement(claim), by_subject=False)
    ]
    asked = term_set(proposition)
    on_point = sorted(on_point, key=lambda claim: -claim.relevance)[:_MOST_STANCES]
    if not any(_share_no_source(a, b) for a, b in combinations(on_point, 2)):
        return []
    inferences = infer(models, [(_statement(claim), proposition) for claim in on_point], "conflict_model")
    stances = list(zip(on_point, inferences, strict=True))
    pairs = [
        (
            yes.entails * no.contradicts,
            Conflict(claims=[a.id, b.id], is_firm=min(yes.entails, no.contradicts) >= _AFFIRMS),
        )
        for a, yes in stances
        if yes.contradicts < _DOES_NOT_DENY
        for b, no in stances
        if len(asked & term_set(_statement(b))) >= min(2, len(asked))
        # A statement that takes no side counts only if it is as much to the point as the one that denies.
        if no.contradicts >= _DENIES
        and _share_no_source(a, b)
        and (yes.entails >= yes.contradicts or a.relevance >= b.relevance)
    ]
    return [max(pairs, key=lambda item: item[0])[1]] if pairs else []


def _distinct_conflicts(opposed: Sequence[Pair]) -> list[Conflict]:
    """One outlier against three sources is one disagreement, not three."""
    kept: list[Conflict] = []
    for a, b in opposed:
        if not any({a.id, b.id}.intersection(earlier.claims) for earlier in kept):
            kept.append(Conflict(claims=[a.id, b.id]))
    return kept


def weigh(draft: Draft, sources: Mapping[str, Source], clusters: SourceClusters) -> Draft:
    """Writes each conflict's note, which says which side is better supported and why."""
    claims = {claim.id: claim for claim in draft.claims}
    sides = [[claims[claim] for claim in conflict.claims] for conflict in draft.conflicts]
    notes = [
        _explanation([[sources[source] for source in draft.backers(claim)] for claim in pair], clusters)
        for pair in sides
    ]
    return draft.replace(
        conflicts=[
            c.replace(note=note if c.is_firm else f"{_MIXED} {note}")
            for c, note in zip(draft.conflicts, notes, strict=True)
        ]
    )


def _outnumbers(more: int, fewer: int) -> str:
    if not fewer:
        return "the other side is only an AI's word or a search snippet"
    return f"{more} independent sources say so, against {fewer}"


def _explanation(sides: list[list[Source]], clusters: SourceClusters) -> str:
    names = [f"“{shortened(side[0].title, 60)}”" for side in sides]
    names = names if names[0] != names[1] else ["The first", "The second"]
    counts = [clusters.count(source.id for source in side) for side in sides]
    weights = [max(source.weight for source in side) for side in sides]
    dates = [max((source.date for source in side if source.date), default=None) for side in sides]
    if counts[0] != counts[1]:
        winner, why = counts.index(max(counts)), _outnumbers(max(counts), min(counts))
    elif weights[0] != weights[1]:
        winner = weights.index(max(weights))
        kinds = [side[0].type or "working" for side in sides]
        why = f"its provenance ranks higher ({kinds[winner]} against {kinds[1 - winner]})"
    elif dates[0] and dates[1] and dates[0] != dates[1]:
        winner = int(dates[1] > dates[0])
        why = f"it is the more recent ({dates[winner]} against {dates[1 - winner]})"
    else:
        return "Neither side is better supported: independence, provenance and date do not separate them."
    return f"{names[winner]} is better supported: {why}."
