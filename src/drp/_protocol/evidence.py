"""The evidence that a run has gathered, and how far it covers the plan."""

import re
from collections import defaultdict

from drp._evidence.answers import addresses_question
from drp._evidence.relevance import RELEVANT, is_short, share_found
from drp._protocol.run import Run
from drp._records import Condensed, Coverage, Dimension, Finding, Gap, Plan, Query, Question, Source, SubQuery
from drp._text.language import is_english
from drp._text.urls import doi_in
from drp._text.words import subject_terms, term_set, uses_cue

_DIRECT_SHARE = 0.85
_NAMED_SHARE = 0.35  # of the question's terms, by their rarity
_ABOUT_ONESELF = re.compile(
    r"\b(?:[Mm]y|[Oo]ur) (?:own )?(?:notes?|vault|journal|project|plans?)\b|\b(?:did|have) (?:I|we)\b"
)


def _asked(sub: SubQuery) -> str:
    """Evidence on "the limits of X" has shown its aspect by a cue, and need not use the word "limits"."""
    return sub.topic if sub.cues else sub.text if is_english(sub.text) else sub.wording


def _was_chosen(findings: list[Finding]) -> bool:
    """A language model's choice that the relevance scale bears out needs no test of shared words."""
    return any(finding.covers is not None and finding.relevance >= RELEVANT for finding in findings)


def _covers(finding: Finding, dimension: Dimension) -> bool:
    if finding.covers is not None:
        return dimension.name in finding.covers
    return not dimension.cues or uses_cue(
        f"{finding.source.title}. {finding.quote.heading}. {finding.text}", dimension.cues
    )


class Evidence:
    def __init__(self, run: Run, question: Question, plan: Plan) -> None:
        self.question, self.plan = question, plan
        self.sub_queries = {sub.id: sub for sub in plan.sub_queries}
        self.follow_ups = dict.fromkeys(self.sub_queries, 0)  # rounds
        self.tried: dict[tuple[str, str], list[Query]] = defaultdict(list)  # by sub-query and audience
        self.retracted: dict[str, Source] = {}  # by DOI, or else by title
        self.doubted: set[str] = set()  # sub-queries that a second reader found unanswered, until new evidence comes
        self.was_reviewed = False
        self.rarity: dict[str, float] = {}
        self._run = run
        self._found: dict[str, dict[tuple[str, int], Finding]] = {sub: {} for sub in self.sub_queries}

    def add(self, sub_query: str, condensed: Condensed) -> int:
        """Merge a worker's findings. Returns how many are both new and relevant."""
        before = len(self.relevant(sub_query))
        self.rarity = condensed.rarity | self.rarity
        self.retracted |= {paper.doi or paper.title: paper for paper in condensed.retracted}
        for finding in condensed.findings:
            known = self._found[sub_query].get(finding.place)
            if not known or (bool(finding.passage), finding.rank) > (bool(known.passage), known.rank):
                self._found[sub_query][finding.place] = finding
        if (new := len(self.relevant(sub_query)) - before) > 0:
            self.doubted.discard(sub_query)
        return new

    def leads(self, sub_query: str) -> list[Finding]:
        """Every finding, the weak ones too, best first."""
        standing = [finding for finding in self._found[sub_query].values() if not self.is_retracted(finding.source)]
        return sorted(standing, key=lambda finding: (-finding.rank, finding.place))

    def is_retracted(self, source: Source) -> bool:
        """One service may know of a retraction that another, or a clipping in the vault, does not."""
        return (source.doi or doi_in(source.url) or source.title) in self.retracted

    def relevant(self, sub_query: str) -> list[Finding]:
        """Nothing, if even the best findings are only near the point. A long question's clauses are too
        fragmentary to be judged one by one, so those are judged together, by `answered`."""
        leads, sub = self.leads(sub_query), self.sub_queries[sub_query]
        is_whole = sub.origin != "question" or is_short(self.question.in_full)
        if is_whole and not _was_chosen(leads) and not addresses_question(_asked(sub), [leads], self.rarity, [sub]):
            return []
        relevant = [finding for finding in leads if finding.relevance >= RELEVANT]
        return [finding for finding in relevant if finding.source.extent != "snippet"] or relevant  # a last resort

    @property
    def sources(self) -> dict[str, Source]:
        return {f.source.id: f.source for sub in self.sub_queries for f in self.leads(sub)}

    def came_from_outside(self, source: str) -> bool:
        found = (finding for findings in self._found.values() for finding in findings.values())
        return any(finding.source.id == source and finding.origin != "vault" for finding in found)

    @property
    def answered(self) -> bool:
        """Background on the topic is no answer: the question's own parts need evidence."""
        asked = [sub.id for sub in self.plan.sub_queries if sub.origin == "question"]
        if not any(map(self.relevant, asked)):
            return False
        question = self.question.in_full
        parts = list(map(self.leads, asked))
        if any(map(_was_chosen, parts)):  # for sub-queries that the model wrote, which may have drifted
            named = term_set(
                " ".join(f"{f.source.known_as} {f.quote.heading} {f.quote.text}" for p in parts for f in p)
            )
            chosen = [f.text for part in parts for f in part if _was_chosen([f])]
            is_comparable = is_english(question) and any(map(is_english, chosen))  # two languages share no words
            return not is_comparable or share_found(subject_terms(question), named, self.rarity) >= _NAMED_SHARE
        subs = [self.sub_queries[sub] for sub in asked]
        return is_short(question) or addresses_question(question, parts, self.rarity, subs)

    def gap_map(self) -> list[Gap]:
        answered = self.answered
        return [self._gap(sub, self.relevant(sub.id) if answered else []) for sub in self.plan.sub_queries]

    def _gap(self, sub: SubQuery, findings: list[Finding]) -> Gap:
        missing = [d.name for d in sub.dimensions if not any(_covers(finding, d) for finding in findings)]
        sources = [finding.source for finding in findings]
        voices = self._run.voices(sources).count(source.id for source in sources)
        is_about_world = not self._run.is_vault_only and not _ABOUT_ONESELF.search(self.question.in_full)
        has_only_notes = all(source.own or source.is_hearsay for source in sources)
        is_met = not missing and voices >= sub.sources_needed and not (is_about_world and has_only_notes)
        is_met = is_met and sub.id not in self.doubted and not self._awaits_hop(sub, findings)
        coverage: Coverage = "UNCOVERED" if not findings else "COMPLETE" if is_met else "PARTIAL"
        return Gap(
            sub_query=sub.id,
            coverage=coverage,
            missing=missing,
            independent_sources=voices,
            follow_ups=self.follow_ups[sub.id],
        )

    def _awaits_hop(self, sub: SubQuery, findings: list[Finding]) -> bool:
        """A chain's words can all turn up in findings that have nothing to do with each other."""
        said = (term_set(f"{f.source.title} {f.quote.heading} {f.text}") for f in findings)
        is_direct = any(share_found(subject_terms(sub.text), terms, self.rarity) >= _DIRECT_SHARE for terms in said)
        return sub.is_chain and not self.follow_ups[sub.id] and not is_direct

    def publish(self) -> list[Gap]:
        """The gap map, stored and announced."""
        gaps = self.gap_map()
        self._run.keep("gap_map", gaps)
        self._run.keep("evidence", [finding for sub in self.sub_queries for finding in self.leads(sub)])
        line = ", ".join(f"{gap.sub_query} {gap.coverage}" for gap in gaps)
        self._run.log.emit("coverage", f"Coverage: {line}", coverage={g.sub_query: g.coverage for g in gaps})
        return gaps
