"""Chooses which findings a report prints, and in which section."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from statistics import fmean

from drp._evidence.points import is_about_another_case, seem_to_differ
from drp._evidence.relevance import log_odds
from drp._records import Finding, Plan, SubQuery
from drp._text.sentences import sentence_spans
from drp._text.words import holds_phrase, overlap, term_set, uses_cue, word_count

_MOST_STATEMENTS = {"question": 12, "vault": 4, "facet": 3}
_MOST_ON_A_CLAUSE = 8
_MOST_BACKGROUND = 2  # on something that the question merely names
_WIDEST_SPREAD = 2.4  # log odds below the mean of a section's best three findings at which quoting stops
_NEW_SOURCE_ALLOWANCE, _CLEARLY_RELEVANT = 1.5, 0.85
_SOURCES_ON_A_CLAUSE, _SOURCE_SPREAD, _CLAUSE_SPREAD = 4, 2.8, 3.0
_SAME_POINT = 0.6  # overlap of terms
_MOST_ECHOES = 2


@dataclass
class Pick:
    finding: Finding
    echoes: list[Finding] = field(default_factory=list)  # other sources that say the same


def select(plan: Plan, findings: Sequence[Finding], max_words: int) -> dict[str, list[Pick]]:
    """Sections take turns, so a tight cap thins them all rather than emptying the last. Best first."""
    selection = _Selection(plan, findings, max_words)
    open_sections = sorted(plan.sub_queries, key=lambda sub: sub.origin != "question")
    while open_sections:
        open_sections = [sub for sub in open_sections if selection.take_next(sub)]
    return selection.picks


class _Selection:
    def __init__(self, plan: Plan, findings: Sequence[Finding], max_words: int) -> None:
        self.picks: dict[str, list[Pick]] = {sub.id: [] for sub in plan.sub_queries}
        self._pools = {sub.id: [f for f in findings if f.sub_query == sub.id] for sub in plan.sub_queries}
        self._best = {sub: fmean(nlargest(3, [f.rank for f in pool]) or [0.0]) for sub, pool in self._pools.items()}
        self._aspects = {sub.id for sub in plan.sub_queries if sub.cues and sub.origin == "question"}
        self._words_left = max_words
        self._homes = _homes(plan, findings)
        self._for_clauses = _telling_sources([self._pools[sub.id] for sub in plan.sub_queries if sub.is_clause])

    def take_next(self, sub: SubQuery) -> bool:
        pool, picked = self._pools[sub.id], self.picks[sub.id]
        while pool and len(picked) < _most_for(sub):
            finding = max(pool, key=lambda finding: self._appeal(finding, sub))
            pool.remove(finding)
            too_weak = picked and (self._is_outclassed(finding, sub) or self._is_wanted_elsewhere(finding))
            if too_weak or _cost(finding) > self._words_left or self._is_said(finding):
                continue
            self._words_left -= _cost(finding)
            picked.append(Pick(finding))
            return True
        return False

    def _is_outclassed(self, finding: Finding, sub: SubQuery) -> bool:
        """A source that the section has not heard from yet gets more room to fall short. Where the question
        asks for an aspect, such as limits, each such source may well name another, so it needs only be relevant."""
        if sub.is_clause:
            return finding.source.id not in self._for_clauses or finding.rank < self._best[sub.id] - _CLAUSE_SPREAD
        is_new_source = all(pick.finding.source.id != finding.source.id for pick in self.picks[sub.id])
        if is_new_source and finding.alone is not None:  # it speaks for a passage
            return False
        if is_new_source and sub.id in self._aspects and finding.relevance >= _CLEARLY_RELEVANT:
            return False
        allowance = _NEW_SOURCE_ALLOWANCE * (is_new_source and finding.relevance >= _CLEARLY_RELEVANT)
        return finding.rank + allowance < self._best[sub.id] - _WIDEST_SPREAD

    def _is_wanted_elsewhere(self, finding: Finding) -> bool:
        """Whether it serves better a section that asks for an aspect, and which has yet to consider it."""
        home = self._homes[finding.place]
        is_awaited = any(other.place == finding.place for other in self._pools[home])
        return home != finding.sub_query and home in self._aspects and is_awaited

    def _appeal(self, finding: Finding, sub: SubQuery) -> float:
        picked = [pick.finding for pick in self.picks[sub.id]]
        likeness, twin = max(
            ((overlap(term_set(finding.text), term_set(p.text)), p.text) for p in picked), default=(0, "")
        )
        if likeness > _SAME_POINT / 2 and seem_to_differ(finding.text, twin):
            likeness = 0  # a dissenting voice is no repetition
        same_source = sum(p.source.id == finding.source.id for p in picked)
        adds_dimension = bool(picked) and any(
            uses_cue(finding.text, d.cues) and not any(uses_cue(p.text, d.cues) for p in picked) for d in sub.dimensions
        )
        belongs_elsewhere = self._homes[finding.place] != sub.id and (bool(picked) or sub.origin != "question")
        return finding.rank - 2 * likeness - 0.3 * same_source + adds_dimension - 1.5 * belongs_elsewhere

    def _is_said(self, finding: Finding) -> bool:
        """Whether the report has this already. Another source's word for it is kept as a second citation."""
        for pick in (pick for picks in self.picks.values() for pick in picks):
            said = [pick.finding, *pick.echoes]
            if any(_share_text(finding, other) or _encloses(finding, other) for other in said):
                return True
            if _make_one_point(finding.text, pick.finding.text):
                is_new_source = all(other.source.id != finding.source.id for other in said)
                if is_new_source and len(pick.echoes) < _MOST_ECHOES:
                    self._words_left -= _cost(finding)
                    pick.echoes.append(finding)
                return True
        return False


def _most_for(sub: SubQuery) -> int:
    if sub.origin == "facet" and sub.label == sub.topic:
        return _MOST_BACKGROUND
    return _MOST_ON_A_CLAUSE if sub.is_clause else _MOST_STATEMENTS[sub.origin]


def _telling_sources(pools: Sequence[Sequence[Finding]]) -> set[str]:
    """A clause of a long question refers to something particular, so only its best few sources are meant. One that
    also speaks to the other clauses, or to this one at length, is the likelier."""
    counts, chosen = [Counter(finding.source.id for finding in pool) for pool in pools], set[str]()
    for pool, own in zip(pools, counts, strict=True):
        merits = {
            source: max(finding.rank for finding in pool if finding.source.id == source)
            + min(2, sum(source in others for others in counts) - 1)
            + min(2, count - 1) / 2
            for source, count in own.items()
        }
        best = nlargest(_SOURCES_ON_A_CLAUSE, merits, key=merits.__getitem__)
        chosen |= {source for source in best if merits[source] >= merits[best[0]] - _SOURCE_SPREAD}
    return chosen


def _homes(plan: Plan, findings: Sequence[Finding]) -> dict[tuple[str, int], str]:
    """The sub-query that each quote serves best. Meeting a narrow one says more than meeting a broad one."""
    narrow = {sub.id for sub in plan.sub_queries if sub.origin == "vault" or (sub.cues and sub.origin == "question")}
    by_fit = sorted(findings, key=lambda finding: log_odds(finding.relevance) + (finding.sub_query in narrow))
    return {finding.place: finding.sub_query for finding in by_fit}


def _make_one_point(new: str, old: str) -> bool:
    a, b = term_set(new), term_set(old)
    is_alike = overlap(a, b) >= _SAME_POINT or len(a & b) >= 0.9 * len(a)
    return is_alike and not seem_to_differ(new, old) and not is_about_another_case(new, old)


def _share_text(a: Finding, b: Finding) -> bool:
    return a.source.id == b.source.id and a.quote.start < b.quote.end and b.quote.start < a.quote.end


def _encloses(new: Finding, old: Finding) -> bool:
    """Whether one note quotes, among other sentences, what the report has from another."""
    return len(sentence_spans(new.text)) > len(sentence_spans(old.text)) and holds_phrase(new.text, old.text)


def _cost(finding: Finding) -> int:
    return max(word_count(f"{finding.context} {finding.text}"), word_count(finding.quote.quote))
