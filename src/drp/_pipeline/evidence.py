"""The evidence that a run has gathered, and how far it covers the plan."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from drp._pipeline.context import RunContext
from drp._pipeline.searching import unknown_to_all
from drp._pipeline.verbs import Audience, Verbs, audience_of
from drp._records import (
    Claim,
    Consultation,
    Coverage,
    Dimension,
    Draft,
    Finding,
    Gap,
    Plan,
    Query,
    Question,
    Source,
    SubQuery,
)
from drp._text.language import is_english
from drp._text.questions import asks_about_oneself
from drp._text.urls import doi_in
from drp._text.words import subject_terms, term_set, uses_cue
from drp._verify.checking import Checker
from drp._verify.gate import Gate
from drp._verify.relevance import CLEAR_ANSWER

_NAMED_SHARE = 0.35  # of the question's terms


def _covers(finding: Finding, dimension: Dimension) -> bool:
    if finding.covers is not None:
        return dimension.name in finding.covers
    return not dimension.cues or uses_cue(
        f"{finding.source.title}. {finding.quote.heading}. {finding.quote.text}", dimension.cues
    )


class Evidence:
    def __init__(self, run: RunContext, question: Question, plan: Plan) -> None:
        self.question, self.plan = question, plan
        self.sub_queries = {sub.id: sub for sub in plan.sub_queries}
        self.follow_ups = dict.fromkeys(self.sub_queries, 0)  # rounds
        self.tried: dict[tuple[str, str], list[Query]] = defaultdict(list)  # by sub-query and audience
        self.retracted: dict[str, Source] = {}  # by DOI, or else by title
        self.explored: set[Audience] = set()  # where a language model has chosen the evidence
        self.verbs = Verbs(run, question, plan.sub_queries[0].id)
        self.corrections: dict[str, str] = {}  # misspelt words of the question, and how they were read
        self._unknown: dict[str, list[str] | None] = dict.fromkeys(self.sub_queries)
        self._run = run
        self._found: dict[str, dict[tuple[str, int], Finding]] = {sub: {} for sub in self.sub_queries}

    def add(self, sub_query: str, condensed: Consultation) -> int:
        """Merge a worker's findings. Returns how many are both new and relevant."""
        before = len(self.relevant(sub_query))
        self._unknown[sub_query] = unknown_to_all([self._unknown[sub_query], condensed.unknown_terms])
        self.corrections |= condensed.corrections
        self.retracted |= {paper.doi or paper.title: paper for paper in condensed.retracted}
        for finding in condensed.findings:
            known = self._found[sub_query].get(finding.place)
            if not known or (finding.is_evidence, finding.rank) > (known.is_evidence, known.rank):
                self._found[sub_query][finding.place] = finding
        return len(self.relevant(sub_query)) - before

    def add_leads(self, condensed: Consultation) -> None:
        """Take note of a language model's own search. What it found is evidence only once the model keeps it."""
        first = next(iter(self.sub_queries))
        self.add(first, condensed.replace(findings=[], corrections={}))

    def choose(self, audience: Audience, chosen: Sequence[Finding]) -> None:
        """Put a writer's choice of evidence in the place of the local ranking's."""
        self.explored.add(audience)
        for found in self._found.values():
            found |= {
                place: each.replace(is_evidence=False) for place, each in found.items() if audience_of(each) == audience
            }
        for finding in chosen:
            relevance = max(finding.relevance, CLEAR_ANSWER)
            self._found[finding.sub_query][finding.place] = finding.replace(is_evidence=True, relevance=relevance)

    @cached_property
    def gate(self) -> Gate:
        # A model's sub-queries could bring any name, and so may not vouch for one.
        labels = [] if self._run.editor else [sub.text for sub in self.plan.sub_queries]
        asked = "\n".join([self.question.in_full, *labels])
        return Gate(Checker(self._run.models), self.sources, self._run.document, asked)

    def leads(self, sub_query: str) -> list[Finding]:
        """Every finding, the weak ones too, best first."""
        standing = [finding for finding in self._found[sub_query].values() if not self.is_retracted(finding.source)]
        return sorted(standing, key=lambda finding: (-finding.rank, finding.place))

    def is_retracted(self, source: Source) -> bool:
        """One service may know of a retraction that another, or a clipping in the vault, does not."""
        return (source.doi or doi_in(source.url) or source.title) in self.retracted

    def relevant(self, sub_query: str) -> list[Finding]:
        """Return the findings that answer the sub-query or add to its answer, best first."""
        relevant = [finding for finding in self.leads(sub_query) if finding.is_evidence]
        return [finding for finding in relevant if finding.source.extent != "snippet"] or relevant  # a last resort

    def claims_on(self, sub_query: str, draft: Draft) -> list[Claim]:
        """Return the claims that serve a sub-query, in whichever section they are printed."""
        own = [finding.quote for finding in self.relevant(sub_query)]
        return [
            claim
            for claim in draft.findings
            if claim.sub_query == sub_query
            or any(a.source == b.source and a.start < b.end and b.start < a.end for a in claim.citations for b in own)
        ]

    def unknown_terms(self, sub_query: str) -> list[str]:
        """Return those of the user's words in a sub-query that no source holds."""
        typed = self.question.in_full.casefold()
        return [term for term in self._unknown[sub_query] or [] if term.casefold() in typed]

    @property
    def sources(self) -> dict[str, Source]:
        handed_out = [each for each in self.verbs.passages.values() if not self.is_retracted(each.source)]
        return {f.source.id: f.source for f in [*handed_out, *(f for sub in self.sub_queries for f in self.leads(sub))]}

    def came_from_outside(self, source: str) -> bool:
        found = (finding for findings in self._found.values() for finding in findings.values())
        return any(finding.source.id == source and finding.origin != "vault" for finding in found)

    @property
    def answered(self) -> bool:
        """Whether the question has evidence: as a whole, for a thing that it compares, or beyond doubt for a part."""
        found = {sub.id: self.relevant(sub.id) for sub in self.plan.sub_queries if sub.origin == "question"}
        chosen = [finding for findings in found.values() for finding in findings if finding.covers is not None]
        if chosen and not self._speak_of_question(chosen):
            return False
        has_whole = any(sub.kind == "question" for sub in self.plan.sub_queries)
        least = {sub: CLEAR_ANSWER if has_whole and self.sub_queries[sub].kind == "part" else 0.0 for sub in found}
        return any(finding.relevance >= least[sub] for sub, findings in found.items() for finding in findings)

    def _speak_of_question(self, findings: list[Finding]) -> bool:
        """The sub-queries that a language model wrote may have drifted, and its choice of evidence with them."""
        question = self.question.in_full
        if not (is_english(question) and any(is_english(finding.text) for finding in findings)):
            return True  # two languages share no words
        leads = [finding for sub in self.sub_queries for finding in self.relevant(sub)]
        named = term_set(" ".join(f"{f.source.known_as} {f.quote.heading} {f.quote.text}" for f in leads))
        return len(subject_terms(question) & named) >= _NAMED_SHARE * len(subject_terms(question))

    def gap_map(self) -> list[Gap]:
        answered = self.answered
        return [self._gap(sub, self.relevant(sub.id) if answered else []) for sub in self.plan.sub_queries]

    def _gap(self, sub: SubQuery, findings: list[Finding]) -> Gap:
        missing = [d.name for d in sub.dimensions if not any(_covers(finding, d) for finding in findings)]
        sources = [finding.source for finding in findings]
        clusters = self._run.clusters(sources).count(source.id for source in sources)
        is_about_world = not self._run.is_vault_only and sub.origin != "vault"
        is_about_world = is_about_world and not asks_about_oneself(self.question.in_full)
        has_only_notes = all(source.own or source.is_hearsay for source in sources)
        is_met = not missing and clusters >= sub.sources_needed and not (is_about_world and has_only_notes)
        is_clear = sub.origin == "vault" or any(finding.relevance >= CLEAR_ANSWER for finding in findings)
        is_met = is_met and is_clear
        coverage: Coverage = "UNCOVERED" if not findings else "COMPLETE" if is_met else "PARTIAL"
        return Gap(
            sub_query=sub.id,
            coverage=coverage,
            missing=missing,
            independent_sources=clusters,
            follow_ups=self.follow_ups[sub.id],
        )

    def publish(self) -> list[Gap]:
        """The gap map, stored and announced."""
        gaps = self.gap_map()
        self._run.keep("gap_map", gaps)
        self._run.keep("evidence", [finding for sub in self.sub_queries for finding in self.leads(sub)])
        line = ", ".join(f"{gap.sub_query} {gap.coverage}" for gap in gaps)
        self._run.log.emit("coverage", f"Coverage: {line}", coverage={g.sub_query: g.coverage for g in gaps})
        return gaps
