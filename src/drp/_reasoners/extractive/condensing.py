"""Turns the statements that speak to a sub-query into findings, and ranks them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from drp._evidence.relevance import RELEVANT, Relevance, log_odds, rarest_term, share_found
from drp._evidence.statements import continued, has_main_verb
from drp._reasoners.extractive.aspects import CAUSES, LIMITS, WORKINGS
from drp._reasoners.extractive.hops import WIKILINK
from drp._reasoners.extractive.options import OWN_WORK, Option, shortlist
from drp._reasoners.extractive.parsing import parse
from drp._reasoners.extractive.passages import judge
from drp._reasoners.extractive.topics import is_filed_under, topic_terms
from drp._records import Finding, Question, Reading, SubQuery
from drp._text.words import shortened, subject_terms, term_set, uses_cue, word_count

_KEPT = 24
_WORTH_KEEPING = 0.1  # below RELEVANT, but its names can still lead a follow-up somewhere
_PASSAGE_SHARE = 0.25  # log odds for each point of a passage's fit
_LATER_STEP = 1.0  # a chain reads from its start
_OWN_WORK = 1.5
_HEARD = 0.55  # the least relevance of the statement that speaks for a passage
_PERSONAL = re.compile(r"\b(?:I|I['’](?:m|ve|d|ll)|[Mm]y|me)\b|!")
_CAPTION = re.compile(
    r"\bin this (?:\w+ )?(?:photo|sketch|image|picture|illustration)|\b(?:Fig|Sec|Eq)(?:\.|ure|tion) ?\d"
)
_VARIABLE = re.compile(r"(?<![\w'’./-])[b-zα-ω](?![\w'’./-])")
_DAY = re.compile(r"[A-Z][a-z]+ \d\d?(?:st|nd|rd|th)(?:,? \d{4})?|\d{4}-\d\d-\d\d")
_EXPLAINS = {"mechanism": WORKINGS.cues, "cause": CAUSES.cues, "effect": CAUSES.cues}


def condense(question: Question, sub_query: SubQuery, reading: Reading, relevance: Relevance) -> list[Finding]:
    judged = judge(sub_query, reading, relevance)
    options = shortlist(sub_query, reading, judged.heard)
    candidates = [option.candidate for option in options]
    by_wording = [
        relevance.score(text, question.in_full, candidates, reading.hits.rarity) for text in _wordings(sub_query)
    ]
    scores = list(map(max, zip(*by_wording, strict=True)))
    scored = sorted(_without_idle_tails(list(zip(scores, options, strict=True))), key=lambda pair: -pair[0])
    speakers = _speakers(scored, judged.heard)
    scored = [(s, o) for n, (s, o) in enumerate(scored) if id(o) in speakers or (n < _KEPT and s >= _WORTH_KEEPING)]
    centrality = _centrality(sub_query, [option for score, option in scored if score >= RELEVANT], relevance)
    wanted = _Wanted.of(question, sub_query, reading.hits.rarity)
    ranked = []
    for (score, option), central in zip(scored, centrality + [-1.0] * len(scored), strict=False):
        merit = (
            central + _PASSAGE_SHARE * judged.fit_of(option.hit_rank) + wanted.aptness(option) - _awkwardness(option)
        )
        finding = as_finding(option, sub_query, score, merit)
        around = share_found(subject_terms(question.in_full), option.candidate.surroundings, reading.hits.rarity)
        finding = finding.but(fit=round(judged.best, 2), around=round(around, 3))
        ranked.append((_heard(finding, option, reading) if id(option) in speakers else finding, option))
    ranked.sort(key=lambda pair: -pair[0].rank)
    # One sentence seldom says how or why, so the best brings its paragraph along.
    explained = [_explained(*pair) for pair in ranked[: bool(wanted.explanation)]]
    return [*explained, *(finding for finding, _ in ranked[len(explained) :])]


def _wordings(sub_query: SubQuery) -> list[str]:
    """A text seldom calls a limit a "limit", and the reranker knows few synonyms."""
    others = [f"What problems or drawbacks come with {sub_query.topic}?"] * (sub_query.label == LIMITS.label)
    return [sub_query.text, *others]


def _explained(finding: Finding, option: Option) -> Finding:
    statement = continued(option.statement, option.document)
    return finding.but(text=statement.text, quote=option.document.quote(option.source.id, statement.sentences))


def _without_idle_tails(scored: list[tuple[float, Option]]) -> list[tuple[float, Option]]:
    """Drops a statement of several sentences where its first sentence does nearly as well alone."""
    alone = {(o.source.id, o.statement.sentences[0].start): s for s, o in scored if len(o.statement.sentences) == 1}
    return [
        (score, o)
        for score, o in scored
        if len(o.statement.sentences) == 1
        or log_odds(score) > log_odds(alone.get((o.source.id, o.statement.sentences[0].start), 0)) + 0.7
    ]


def as_finding(option: Option, sub_query: SubQuery, relevance: float, merit: float = 0.0) -> Finding:
    """`merit`, like the rank that it adds to, is in log odds."""
    return Finding(
        sub_query=sub_query.id,
        text=option.candidate.text,
        quote=option.document.quote(option.source.id, option.statement.sentences),
        source=option.source,
        relevance=round(relevance, 4),
        rank=round(log_odds(relevance) + 2 * math.log(option.source.weight) + merit, 4),
        # "We show" needs to say who.
        context=option.candidate.context
        or shortened(option.source.title, 60) * bool(OWN_WORK.search(option.candidate.text)),
    )


def _speakers(scored: list[tuple[float, Option]], heard: list[int]) -> set[int]:
    """Of each passage that is heard for its own sake, the best statement, by its id()."""
    in_passages = ([pair for pair in scored if pair[1].hit_rank == number] for number in heard)
    return {
        id(
            max(
                pairs,
                key=lambda p: (
                    log_odds(p[0]) - _awkwardness(p[1]) + _OWN_WORK * bool(OWN_WORK.search(p[1].candidate.text))
                ),
            )[1]
        )
        for pairs in in_passages
        if pairs
    }


def _heard(finding: Finding, option: Option, reading: Reading) -> Finding:
    hit = reading.hits.hits[option.hit_rank]
    first, last = option.document.sentences[hit.first], option.document.sentences[hit.end - 1]
    passage = " ".join([option.passage, *WIKILINK.findall(option.document.text[first.start : last.end])])
    relevance = max(finding.relevance, _HEARD)
    lift = log_odds(relevance) - log_odds(finding.relevance) - _LATER_STEP * bool(reading.query.links)
    return finding.but(relevance=relevance, alone=finding.relevance, rank=finding.rank + lift, passage=passage)


def _centrality(sub_query: SubQuery, options: list[Option], relevance: Relevance) -> list[float]:
    """A sentence can echo a question in passing. One that answers it is usually close in meaning to the others."""
    closeness = relevance.centrality(sub_query.text, [option.candidate.in_context for option in options])
    return [4 * (each - max(closeness)) for each in closeness]


@dataclass(frozen=True)
class _Wanted:
    """The kind of answer that a sub-query asks for."""

    topics: list[str]
    home: str  # the question's topic, after which the best note for it would be named
    key_term: str
    cues: list[str]  # for the heading of a section on the wanted aspect
    explanation: list[str]  # for a sentence that says how or why

    @classmethod
    def of(cls, question: Question, sub_query: SubQuery, rarity: Mapping[str, float]) -> "_Wanted":
        asked = parse(sub_query.text)
        topics = asked.rivals or [sub_query.topic or asked.topic]
        home = parse(question.text).topic if sub_query.origin == "vault" else topics[0]
        explanation = [] if sub_query.cues else _EXPLAINS.get(asked.kind, [])
        return cls(topics, home, rarest_term(sub_query.topic or sub_query.text, rarity), sub_query.cues, explanation)

    def aptness(self, option: Option) -> float:
        source, first = option.source, option.statement.sentences[0]
        is_at_home = any(is_filed_under(source, topic) for topic in self.topics)
        is_on_key_term = self.key_term in term_set(" ".join([*source.names, first.heading]))
        has_heading = term_set(first.heading) == topic_terms(self.topics[0]) or uses_cue(first.heading, self.cues)
        is_namesake = topic_terms(self.home) in map(term_set, source.names)
        return (
            0.7 * is_at_home
            + 0.7 * is_on_key_term
            + 1.5 * (has_heading and is_namesake)
            + 0.9 * (is_at_home and first.block <= option.document.sentences[0].block + 1)
            + 0.5 * uses_cue(option.candidate.text, self.explanation)
            - 1.5 * any(not topic_terms(topic) & option.in_place for topic in self.topics)
            # "Solana: PBFT with a clock" mentions PBFT, but describes Solana.
            - 1.5 * (option.statement.needs_subject and not (is_at_home or is_on_key_term))
            - 0.6 * bool(_DAY.fullmatch(first.heading))
        )


def _awkwardness(option: Option) -> float:
    """How much worse than a plain, self-contained sentence this reads."""
    statement, text = option.statement, option.candidate.text
    length = word_count(text)
    return (
        0.6 * bool(_PERSONAL.search(text))
        + 0.4 * bool(option.candidate.context and not statement.needs_subject)
        + 0.5 * min(3, len(_VARIABLE.findall(text)))
        + 0.4 * (len(statement.sentences) - 1)
        + 0.8 * (not statement.needs_subject and not has_main_verb(text))
        + 1.5 * bool(_CAPTION.search(text))
        + 0.4 * (text[0] in '"“')
        + 0.4 * (statement.sentences[0].form in ("item", "row"))
        + 0.15 * max(0, 12 - length)
        + 0.015 * max(0, length - 45)
    )
