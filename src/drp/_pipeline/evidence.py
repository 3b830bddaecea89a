"""The evidence that a run has gathered, and how far it covers the plan."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from drp._pipeline.context import Audience, RunContext
from drp._pipeline.searching import unknown_to_all
from drp._pipeline.verbs import Verbs, audience_of
from drp._records import (
    Claim,
    Consultation,
    Coverage,
    Dimension,
    Draft,
    Finding,
    Gap,
    ParsedQuestion,
    Plan,
    Query,
    Source,
    SubQuery,
)
from drp._records.source import overlaps
from drp._sequences import round_robin
from drp._text.language import is_english
from drp._text.urls import doi_in
from drp._text.words import subject_terms, term_set, uses_cue, word_count
from drp._verify.checking import Checker
from drp._verify.gate import Gate
from drp._verify.relevance import CLEAR_ANSWER

EVIDENCE_BUDGET = 4  # times the words that the report may have
_LEAST_WORDS = 1000  # a short report still needs a choice of evidence
_NAMED_SHARE = 0.35  # of the question's terms, which a language model's evidence has to hold


def _covers(finding: Finding, dimension: Dimension) -> bool:
    """Return whether a finding covers a dimension: by a language model's word if it gave one, or else by the cues."""
    if finding.covers is not None:
        return dimension.name in finding.covers
    text = f"{finding.source.title}. {finding.quote.heading}. {finding.quote.text}"
    return not dimension.cues or uses_cue(text, dimension.cues)


class Evidence:
    """The findings for each sub-query. Layers 3 to 5 add to them, and the later ones write from them."""

    def __init__(self, run: RunContext, question: ParsedQuestion, plan: Plan, given_words: str) -> None:
        """A draft may use the names in `given_words` without a source for them."""
        self.question, self.plan = question, plan
        self.sub_queries = {sub.id: sub for sub in plan.sub_queries}
        self.first_sub_query = plan.sub_queries[0].id
        self.asked = [sub for sub in plan.sub_queries if sub.origin == "question"]  # rather than themes of the vault
        self.follow_ups = dict.fromkeys(self.sub_queries, 0)  # how many rounds each has had
        self.tried: dict[tuple[str, Audience], list[Query]] = defaultdict(list)  # by sub-query and audience
        self.retracted: dict[str, Source] = {}  # by DOI, or else by title
        self.explored: set[Audience] = set()  # where a language model has chosen the evidence
        self.verbs = Verbs(run, question, self.first_sub_query)
        self.corrections: dict[str, str] = {}  # misspelt words of the question, and how they were read
        self._unknown_terms: dict[str, list[str] | None] = dict.fromkeys(self.sub_queries)
        self._run, self._given_words = run, given_words
        self._found: dict[str, dict[tuple[str, int], Finding]] = {sub: {} for sub in self.sub_queries}

    def add(self, sub_query: str, found: Consultation) -> int:
        """Merge the findings of a search, and return how many are both new and relevant."""
        before = len(self.relevant(sub_query))
        self._unknown_terms[sub_query] = unknown_to_all([self._unknown_terms[sub_query], found.unknown_terms])
        self.corrections |= found.corrections
        self.add_retracted(found.retracted)
        for finding in found.findings:
            known = self._found[sub_query].get(finding.place)
            if not known or (finding.is_evidence, finding.rank) > (known.is_evidence, known.rank):
                self._found[sub_query][finding.place] = finding
        return len(self.relevant(sub_query)) - before

    def add_retracted(self, papers: Sequence[Source]) -> None:
        self.retracted |= {paper.doi or paper.title: paper for paper in papers}

    def choose(self, audience: Audience, chosen: Sequence[Finding]) -> None:
        """Put a writer's choice of evidence in the place of the local ranking's."""
        self.explored.add(audience)
        for findings in self._found.values():
            for place, finding in findings.items():
                if audience_of(finding) == audience:
                    findings[place] = finding.replace(is_evidence=False)
        for finding in chosen:
            relevance = max(finding.relevance, CLEAR_ANSWER)
            self._found[finding.sub_query][finding.place] = finding.replace(is_evidence=True, relevance=relevance)

    @cached_property
    def gate(self) -> Gate:
        return Gate(Checker(self._run.models), self.sources, self._run.document, self._given_words)

    def leads(self, sub_query: str) -> list[Finding]:
        """Return every finding, the weak ones too, best first."""
        leads = [finding for finding in self._found[sub_query].values() if not self.is_retracted(finding.source)]
        return sorted(leads, key=lambda finding: (-finding.rank, finding.place))

    def is_retracted(self, source: Source) -> bool:
        """Return whether any service has reported it retracted. Another, or a clipping in the vault, may not know."""
        return (source.doi or doi_in(source.url) or source.title) in self.retracted

    def relevant(self, sub_query: str) -> list[Finding]:
        """Return the findings that answer the sub-query or add to its answer, best first."""
        relevant = [finding for finding in self.leads(sub_query) if finding.is_evidence]
        without_snippets = [finding for finding in relevant if finding.source.extent != "snippet"]
        return without_snippets or relevant  # a search engine's snippet is a last resort

    def all_relevant(self) -> list[Finding]:
        return [finding for sub in self.sub_queries for finding in self.relevant(sub)]

    def for_writer(self, max_words: int) -> list[Finding]:
        """Return the best findings of each sub-query in turn, as many as a writer can use."""
        words_left = EVIDENCE_BUDGET * max(max_words, _LEAST_WORDS)
        kept = []
        for finding in round_robin(map(self.relevant, self.sub_queries)):
            words_left -= word_count(finding.quote.text)
            if words_left < 0:
                break
            kept.append(finding)
        return kept

    def claims_on(self, sub_query: str, draft: Draft) -> list[Claim]:
        """Return the claims that serve a sub-query, in whichever section they are printed."""
        own = [finding.quote for finding in self.relevant(sub_query)]

        def quotes_own(claim: Claim) -> bool:
            return any(overlaps(cited, quote) for cited, quote in product(claim.citations, own))

        return [claim for claim in draft.findings if claim.sub_query == sub_query or quotes_own(claim)]

    def unknown_terms(self, sub_query: str) -> list[str]:
        """Return those of the user's words in a sub-query that no source holds."""
        typed = self.question.in_full.casefold()
        return [term for term in self._unknown_terms[sub_query] or [] if term.casefold() in typed]

    @property
    def sources(self) -> dict[str, Source]:
        """The sources that a draft may cite, by id."""
        handed_out = [passage for passage in self.verbs.passages.values() if not self.is_retracted(passage.source)]
        return {finding.source.id: finding.source for finding in [*handed_out, *self._all_leads()]}

    def _all_leads(self) -> list[Finding]:
        return [finding for sub in self.sub_queries for finding in self.leads(sub)]

    def came_from_outside(self, source_id: str) -> bool:
        """Return whether an outside search found the source, so that its words are not the vault's alone."""
        found = (finding for findings in self._found.values() for finding in findings.values())
        return any(finding.source.id == source_id and finding.origin != "vault" for finding in found)

    @property
    def answered(self) -> bool:
        """Whether the question has evidence: as a whole, for a thing that it compares, or beyond doubt for a part."""
        found = [finding for sub in self.asked for finding in self.relevant(sub.id)]
        chosen_by_model = [finding for finding in found if finding.covers is not None]
        if chosen_by_model and not self._is_on_subject(chosen_by_model):
            return False
        has_whole = any(sub.kind == "question" for sub in self.plan.sub_queries)
        for sub in self.asked:
            least = CLEAR_ANSWER if has_whole and sub.kind == "part" else 0.0
            if any(finding.relevance >= least for finding in self.relevant(sub.id)):
                return True
        return False

    def _is_on_subject(self, findings: list[Finding]) -> bool:
        """Return whether a model's choice of evidence names the question's subject. Its sub-queries may drift."""
        question = self.question.in_full
        if not (is_english(question) and any(is_english(finding.text) for finding in findings)):
            return True  # two languages share no words
        texts = [f"{found.source.known_as} {found.quote.heading} {found.quote.text}" for found in self.all_relevant()]
        asked, named = subject_terms(question), term_set(" ".join(texts))
        return len(asked & named) >= _NAMED_SHARE * len(asked)

    def gap_map(self) -> list[Gap]:
        """Return how far each sub-query is covered."""
        answered = self.answered
        return [self._gap(sub, self.relevant(sub.id) if answered else []) for sub in self.plan.sub_queries]

    def _gap(self, sub: SubQuery, findings: list[Finding]) -> Gap:
        missing = []
        for dimension in sub.dimensions:
            if not any(_covers(finding, dimension) for finding in findings):
                missing.append(dimension.name)
        sources = [finding.source for finding in findings]
        independent = self._run.clusters(sources).count(source.id for source in sources)
        is_theme = sub.origin == "vault"
        is_clear = is_theme or any(finding.relevance >= CLEAR_ANSWER for finding in findings)
        # On a question about the world, the user's own notes are not enough while other sources can be asked.
        is_about_world = not (self._run.sources.is_vault_only or is_theme or self.question.is_about_oneself)
        needs_outside_source = is_about_world and all(source.own or source.is_hearsay for source in sources)
        coverage: Coverage = "COMPLETE"
        if not findings:
            coverage = "UNCOVERED"
        elif missing or independent < sub.sources_needed or needs_outside_source or not is_clear:
            coverage = "PARTIAL"
        return Gap(
            sub_query=sub.id,
            coverage=coverage,
            missing=missing,
            independent_sources=independent,
            follow_ups=self.follow_ups[sub.id],
        )

    def save_gap_map(self) -> list[Gap]:
        """Store and announce the gap map, with the findings behind it, and return it."""
        gaps = self._run.state.gap_map = self.gap_map()
        self._run.state.evidence = self._all_leads()
        coverage = {gap.sub_query: gap.coverage for gap in gaps}
        line = ", ".join(f"{sub_query} {level}" for sub_query, level in coverage.items())
        self._run.log.emit("coverage", f"Coverage: {line}", coverage=coverage)
        return gaps
