"""A language model's research loop: in turn it reads passages, keeps what serves, and searches or opens more.

The vault and the outside each have a loop of their own, and the outside's never sees a word of the vault.
"""

from collections.abc import Sequence

from drp._errors import BudgetError, SourceError
from drp._pipeline.context import Audience, RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.verbs import audience_of
from drp._reasoners.llm.client import LLMClient
from drp._reasoners.llm.writing import ResearchState, ResearchStep, ShownPassage, research
from drp._records import Finding, SubQuery
from drp._sequences import round_robin
from drp._text.words import shortened, word_count
from drp._threads import parallel_map
from drp._verify.drafts import describe_source, passage_id, text_of_passage

_PASSAGES_PER_SUB_QUERY = 8
_PASSAGES_PER_SEARCH = 6
_SEARCHES_PER_TURN = 4
_READS_PER_TURN = 4
_WORDS_PER_READ = 1100
_NAMES_PER_LIST = 20  # of a source's sections, links or backlinks


def show_passage(run: RunContext, finding: Finding) -> ShownPassage:
    return ShownPassage(
        passage_id(finding), describe_source(finding), text_of_passage(finding, run.document(finding.source))
    )


class Exploration:
    """One loop, over the vault or over the outside sources."""

    def __init__(self, run: RunContext, client: LLMClient, evidence: Evidence, audience: Audience) -> None:
        self._run, self._client, self._evidence, self._audience = run, client, evidence, audience
        self._verbs = evidence.verbs
        self._points: list[tuple[SubQuery, str]] = []  # what an answer has to cover: a sub-query, and a dimension of it
        self._kept: dict[str, set[int]] = {}  # by passage id, the points that it answers
        self._seen: set[str] = set()
        self._done: list[str] = []  # the searches and reads, as the model is told of them
        leads = []
        for sub in evidence.plan.sub_queries:
            self._points += [(sub, dimension.name) for dimension in sub.dimensions] or [(sub, "")]
            self._done.append(f"search: {sub.wording}")
            found = [lead for lead in evidence.leads(sub.id) if audience_of(lead) == audience]
            leads.append(found[:_PASSAGES_PER_SUB_QUERY])
        self._waiting = round_robin(leads)
        self._verbs.add(self._waiting)

    def run(self) -> None:
        """Let the model choose the evidence. If it fails or chooses nothing, the local ranking stands."""
        is_hopeless = False
        for turns_left in range(self._run.request.depth_cap, -1, -1):
            unseen = {passage_id(finding): finding for finding in self._unseen(self._waiting)}
            passages = [show_passage(self._run, finding) for finding in unseen.values()]
            step = research(self._client, self._state(turns_left), passages)
            if step is None:
                break
            self._keep(step)
            # A small model ticks this box at random, so it counts only in a reply that asks for nothing more.
            is_hopeless = step.is_hopeless and not (step.kept or step.searches or step.reads)
            if not turns_left or not (step.searches or step.reads):
                break
            self._waiting = [*self._search_and_read(step), *self._waiting]
        chosen = self._chosen()
        if chosen or is_hopeless:
            self._evidence.choose(self._audience, chosen)

    def _state(self, turns_left: int) -> ResearchState:
        points = [f"{sub.text} ({dimension})" if dimension else sub.text for sub, dimension in self._points]
        kept = []
        for name, numbers in self._kept.items():
            passage = self._verbs.passages[name]
            summary = f"{describe_source(passage)}: {shortened(passage.quote.text, 90)}"
            kept.append(f"{name}, for points {sorted(number + 1 for number in numbers)}: {summary}")
        return ResearchState(self._evidence.question, self._audience, points, kept, self._done, turns_left)

    def _keep(self, step: ResearchStep) -> None:
        self._seen.update(step.seen)
        for name, numbers in step.kept.items():
            if name in self._seen:
                self._kept.setdefault(name, set()).update(n for n in numbers if 0 <= n < len(self._points))

    def _search_and_read(self, step: ResearchStep) -> list[Finding]:
        """Do what the model asked for, and return the passages that it has not seen."""
        found = [self._read(target) for target in step.reads[:_READS_PER_TURN]]
        queries = [text for text in dict.fromkeys(step.searches) if f"search: {text}" not in self._done]
        queries = queries[:_SEARCHES_PER_TURN]
        results = parallel_map(lambda text: self._verbs.search(text, self._audience), queries)
        for text, result in zip(queries, results, strict=True):
            self._done.append(f"search: {text} (failed)" if result.failed else f"search: {text}")
            # What it found is evidence only once the model keeps it.
            self._evidence.add(self._evidence.first_sub_query, result.replace(findings=[], corrections={}))
            found.append(self._unseen(result.findings)[:_PASSAGES_PER_SEARCH])
        return round_robin(found)

    def _read(self, target: str) -> list[Finding]:
        try:
            opened = self._verbs.read(target, self._audience)
        except (SourceError, BudgetError) as error:
            self._done.append(f"read: {target} ({error})")
            return []
        lists = {"sections": opened.outline, "links to": opened.links, "linked from": opened.backlinks}
        about = "; ".join(f"{label} {', '.join(names[:_NAMES_PER_LIST])}" for label, names in lists.items() if names)
        self._done.append(f"read: {opened.source.title} ({about})")
        passages, words = [], 0
        for finding in self._unseen(opened.passages):
            words += word_count(finding.quote.text)
            if words > _WORDS_PER_READ:
                break
            passages.append(finding)
        return passages

    def _unseen(self, findings: Sequence[Finding]) -> list[Finding]:
        return [finding for finding in findings if passage_id(finding) not in self._seen]

    def _chosen(self) -> list[Finding]:
        """Return each kept passage once for each sub-query that it serves, with the dimensions that it covers."""
        chosen = []
        for name, numbers in self._kept.items():
            covers: dict[str, list[str]] = {}
            for number in sorted(numbers):
                sub, dimension = self._points[number]
                covers.setdefault(sub.id, []).append(dimension)
            passage = self._verbs.passages[name]
            chosen += [passage.replace(sub_query=sub, covers=dimensions) for sub, dimensions in covers.items()]
        return chosen
