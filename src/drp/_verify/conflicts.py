"""Finds the statements of a draft that agree or disagree across sources, and weighs each disagreement."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, product

from drp._models import Models
from drp._records import Claim, Conflict, Draft, Source
from drp._text.language import is_english
from drp._text.sentences import sentence_spans
from drp._text.words import shortened, term_set
from drp._verify.checking.entailment import infer_entailment
from drp._verify.independence import SourceClusters
from drp._verify.same_case import have_different_figures, have_same_figures, is_about_another_case
from drp._verify.same_point import FOR_CONFLICT, FOR_FIGURE_SENTENCES, is_same_point, term_overlap

Pair = tuple[Claim, Claim]

# The model sees at most this many pairs, both ways round, and this many statements against the question.
_MOST_PAIRS, _MOST_STANCES = 8, 5
_SURE = 0.9  # the model's probability from which two statements agree or conflict
_MIXED = "The second statement seems to speak against what was asked; the first does not, but may not settle it."
# Against the question: the probability from which a statement denies it, and from which both sides are firm.
_DENIES, _FIRM = 0.2, 0.5
# What comes before a name where only one name can be right, unlike "is used by".
_ONE_ANSWER = re.compile(
    r"(.+? (?:(?:designed|built|founded|invented|discovered|created|written|composed|painted|directed|won) by"
    r"|(?:born|died|founded|located|headquartered|signed) (?:in|at)|named after)) (?:the )?([A-Z][^,;]*)"
)


def find_conflicts(draft: Draft, proposition: str, models: Models) -> Draft:
    """Return the draft with `agrees_with` and `conflicts`. `proposition` is what a yes-or-no question asks, if any.

    Raises ModelUnavailableError if there is something to compare and the model cannot.
    """
    claims = [claim for claim in draft.findings if claim.check == "supported" and is_english(claim.text)]
    agreeing, opposed = _compare_pairs(claims, models)
    conflicts = _distinct_conflicts(opposed)
    if proposition and not conflicts:
        conflicts = _stance_conflicts(proposition, claims, models)
    agrees_with: dict[str, list[str]] = {claim.id: [] for claim in draft.claims}
    for a, b in agreeing:
        agrees_with[a.id].append(b.id)
        agrees_with[b.id].append(a.id)
    claims = [claim.replace(agrees_with=agrees_with[claim.id]) for claim in draft.claims]
    return draft.replace(claims=claims, conflicts=conflicts)


def find_figure_conflicts(draft: Draft) -> Draft:
    """Return the draft with the conflicts that can be found without a model: those between figures."""
    opposed = [pair for pair in _pairs_on_same_point(draft.findings) if have_different_figures(*map(_statement, pair))]
    return draft.replace(conflicts=_distinct_conflicts(opposed))


def _statement(claim: Claim) -> str:
    return f"{claim.context} {claim.gist}".strip()


def _share_no_source(a: Claim, b: Claim) -> bool:
    return not {quote.source for quote in a.citations} & {quote.source for quote in b.citations}


def _pairs_on_same_point(claims: Sequence[Claim]) -> list[Pair]:
    """Return the pairs from different sources that speak of the same point and case, the most alike first."""
    pairs = [_narrow_to_figures(a, b) for a, b in combinations(claims, 2) if _share_no_source(a, b)]
    pairs = [(a, b) for a, b in pairs if is_same_point(a.gist, b.gist, FOR_CONFLICT)]
    pairs.sort(key=_similarity, reverse=True)
    return [pair for pair in pairs if _is_same_case(*pair)]


def _is_same_case(a: Claim, b: Claim) -> bool:
    return _give_rival_names(a, b) or not is_about_another_case(_statement(a), _statement(b))


def _similarity(pair: Pair) -> float:
    return term_overlap(pair[0].gist, pair[1].gist)


def _narrow_to_figures(a: Claim, b: Claim) -> Pair:
    """Return two excerpts cut down to a sentence each, where those give a figure in nearly the same words."""
    best = max(product(_sentences_with_figures(a), _sentences_with_figures(b)), key=_similarity, default=(a, b))
    is_closer = _similarity(best) >= _similarity((a, b))
    return best if is_closer and is_same_point(best[0].gist, best[1].gist, FOR_FIGURE_SENTENCES) else (a, b)


def _sentences_with_figures(claim: Claim) -> list[Claim]:
    sentences = [block.text[start:end] for block in claim.excerpt for start, end in sentence_spans(block.text)]
    return [claim.replace(text=text, excerpt=[]) for text in sentences if any(map(str.isdigit, text))]


def _give_rival_names(a: Claim, b: Claim) -> bool:
    """Return whether an AI puts another name where only one can be right. Elsewhere two names mean two cases."""
    one, other = _ONE_ANSWER.match(_statement(a)), _ONE_ANSWER.match(_statement(b))
    if not (one and other and {a.source_class, b.source_class} & {"API_AI", "BROWSER_AI"}):
        return False
    return term_set(one[1]) == term_set(other[1]) and not term_set(one[2]) & term_set(other[2])


def _compare_pairs(claims: Sequence[Claim], models: Models) -> tuple[list[Pair], list[Pair]]:
    """Return the pairs that agree, and those that conflict."""
    pairs = _pairs_on_same_point(claims)
    opposed = [pair for pair in pairs if have_different_figures(*map(_statement, pair))]
    agreeing = [pair for pair in pairs if have_same_figures(*map(_statement, pair))]  # the model cannot round
    asked = [pair for pair in pairs if pair not in opposed and pair not in agreeing][:_MOST_PAIRS]
    forward = infer_entailment(models, [(_statement(a), _statement(b)) for a, b in asked], "conflict_model")
    backward = infer_entailment(models, [(_statement(b), _statement(a)) for a, b in asked], "conflict_model")
    for (a, b), one, other in zip(asked, forward, backward, strict=True):
        if min(one.contradicts, other.contradicts) >= _SURE:
            opposed.append((a, b))
        elif max(one.entails, other.entails) >= _SURE:
            agreeing.append((a, b))
    return agreeing, opposed


def _stance_conflicts(proposition: str, claims: Sequence[Claim], models: Models) -> list[Conflict]:
    """Return the pair, if any, that answers the question in the most opposite ways. It need share no word."""
    claims = [claim for claim in claims if not is_about_another_case(proposition, _statement(claim), by_subject=False)]
    claims = sorted(claims, key=lambda claim: -claim.relevance)[:_MOST_STANCES]
    if not any(_share_no_source(a, b) for a, b in combinations(claims, 2)):
        return []
    stances = infer_entailment(models, [(_statement(claim), proposition) for claim in claims], "conflict_model")
    asked = term_set(proposition)
    scored = []
    for (a, yes), (b, no) in product(zip(claims, stances, strict=True), repeat=2):
        only_b_denies = yes.contradicts < _DENIES <= no.contradicts
        b_is_on_topic = len(asked & term_set(_statement(b))) >= min(2, len(asked))
        # A statement that takes no side counts only if it is as much to the point as the one that denies.
        a_counts = yes.entails >= yes.contradicts or a.relevance >= b.relevance
        if only_b_denies and b_is_on_topic and a_counts and _share_no_source(a, b):
            conflict = Conflict(claims=[a.id, b.id], is_firm=min(yes.entails, no.contradicts) >= _FIRM)
            scored.append((yes.entails * no.contradicts, conflict))
    return [max(scored, key=lambda pair: pair[0])[1]] if scored else []


def _distinct_conflicts(opposed: Sequence[Pair]) -> list[Conflict]:
    """Return the conflicts, with no claim in two. One outlier against three sources is one disagreement."""
    kept: list[Conflict] = []
    for a, b in opposed:
        if not any({a.id, b.id}.intersection(earlier.claims) for earlier in kept):
            kept.append(Conflict(claims=[a.id, b.id]))
    return kept


def explain_conflicts(draft: Draft, sources: Mapping[str, Source], clusters: SourceClusters) -> Draft:
    """Return the draft with each conflict's explanation of which side is better supported, and why."""
    claims = {claim.id: claim for claim in draft.claims}
    conflicts = []
    for conflict in draft.conflicts:
        backers = [draft.backers(claims[claim_id]) for claim_id in conflict.claims]
        explanation = _explanation([[sources[source_id] for source_id in side] for side in backers], clusters)
        conflicts.append(conflict.replace(note=explanation if conflict.is_firm else f"{_MIXED} {explanation}"))
    return draft.replace(conflicts=conflicts)


def _explanation(sides: list[list[Source]], clusters: SourceClusters) -> str:
    """Say which side is better supported: by independent sources, else by provenance, else by date."""
    names = [f"“{shortened(side[0].title, 60)}”" for side in sides]
    names = names if names[0] != names[1] else ["The first", "The second"]
    counts = [clusters.count(source.id for source in side) for side in sides]
    weights = [max(source.weight for source in side) for side in sides]
    dates = [max((source.date for source in side if source.date), default=None) for side in sides]
    if counts[0] != counts[1]:
        winner = counts.index(max(counts))
        why = f"{max(counts)} independent sources say so, against {min(counts)}"
        if not min(counts):
            why = "the other side is only an AI's word or a search snippet"
    elif weights[0] != weights[1]:
        winner = weights.index(max(weights))
        kinds = [side[0].type or "working" for side in sides]
        why = f"its provenance ranks higher ({kinds[winner]} against {kinds[1 - winner]})"
    elif dates[0] and dates[1] and dates[0] != dates[1]:
        winner = 0 if dates[0] > dates[1] else 1
        why = f"it is the more recent ({dates[winner]} against {dates[1 - winner]})"
    else:
        return "Neither side is better supported: independence, provenance and date do not separate them."
    return f"{names[winner]} is better supported: {why}."
