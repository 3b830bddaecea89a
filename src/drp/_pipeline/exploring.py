"""A language model's research: in turn it reads passages, keeps what serves, and searches or opens more.

The vault and the outside each have a loop of their own, and the outside's never sees a word of the vault.
"""

from collections.abc import Sequence

from drp._errors import BudgetError, SourceError
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.verbs import Audience, audience_of
from drp._reasoners import ResearchState, ResearchStep, ShownPassage
from drp._records import Finding
from drp._sequences import round_robin
from drp._text.words import shortened, word_count
from drp._threads import parallel_map
from drp._verify.drafts import passage_id, place_of, text_of_passage

_PER_SUB_QUERY, _PER_SEARCH = 8, 6  # passages
_MOST_SEARCHES, _MOST_READS = 4, 4  # in one turn
_WORDS_PER_READ = 1100


def explore(run: RunContext, evidence: Evidence, audience: Audience) -> None:
    """Let the model choose the evidence. If it fails or chooses nothing, the local ranking stands."""
    if run.editor and not evidence.question.is_listing:
        _Exploration(run, evidence, audience).run()


def shown(run: RunContext, finding: Finding) -> ShownPassage:
    return ShownPassage(passage_id(finding), place_of(finding), text_of_passage(finding, run.document(finding.source)))


class _Exploration:
    def __init__(self, run: RunContext, evidence: Evidence, audience: Audience) -> None:
        self._run, self._evidence, self._audience, self._verbs = run, evidence, audience, evidence.verbs
        subs = evidence.plan.sub_queries
        self._points = [(sub, name) for sub in subs for name in [each.name for each in sub.dimensions] or [""]]
        self._kept: dict[str, set[int]] = {}  # the points that each passage answers
        self._seen: set[str] = set()
        self._done = [f"search: {sub.wording}" for sub in subs]
        leads = [[f for f in evidence.leads(sub.id) if audience_of(f) == audience][:_PER_SUB_QUERY] for sub in subs]
        self._waiting = round_robin(leads)
        self._verbs.add(self._waiting)

    def run(self) -> None:
        editor, turns = self._run.editor, self._run.request.depth_cap + 1
        assert editor is not None
        is_hopeless = False
        for turn in range(1, turns + 1):
            fresh = {passage_id(each): each for each in self._waiting if passage_id(each) not in self._seen}
            step = editor.research(self._state(turns - turn), [shown(self._run, each) for each in fresh.values()])
            if step is None:
                break
            self._take(step)
            # A small model ticks this box at random, so it counts only in a reply that asks for nothing more.
            is_hopeless = step.is_hopeless and not (step.kept or step.searches or step.reads)
            if turn == turns or not (step.searches or step.reads):
                break
            self._waiting = [*self._act(step), *self._waiting]
        if (chosen := self._chosen()) or is_hopeless:
            self._evidence.choose(self._audience, chosen)

    def _state(self, turns_left: int) -> ResearchState:
        points = [f"{sub.text} ({name})" if name else sub.text for sub, name in self._points]
        kept = []
        for name, numbers in self._kept.items():
            passage = self._verbs.passages[name]
            summary = f"{place_of(passage)}: {shortened(passage.quote.text, 90)}"
            kept.append(f"{name}, for points {sorted(number + 1 for number in numbers)}: {summary}")
        return ResearchState(self._evidence.question, self._audience, points, kept, self._done, turns_left)

    def _take(self, step: ResearchStep) -> None:
        self._seen.update(step.seen)
        for name, numbers in step.kept.items():
            if name in self._seen:
                self._kept.setdefault(name, set()).update(n for n in numbers if 0 <= n < len(self._points))

    def _act(self, step: ResearchStep) -> list[Finding]:
        read = [self._read(target) for target in step.reads[:_MOST_READS]]
        queries = [text for text in dict.fromkeys(step.searches) if f"search: {text}" not in self._done]
        queries = queries[:_MOST_SEARCHES]
        results = list(parallel_map(lambda text: self._verbs.search(text, self._audience), queries))
        for text, found in zip(queries, results, strict=True):
            self._done.append(f"search: {text}" + (" (failed)" if found.failed else ""))
            self._evidence.add_leads(found)
        return round_robin([*read, *(self._unseen(found.findings)[:_PER_SEARCH] for found in results)])

    def _read(self, target: str) -> list[Finding]:
        try:
            opened = self._verbs.read(target, self._audience)
        except (SourceError, BudgetError) as error:
            self._done.append(f"read: {target} ({error})")
            return []
        lists = {"sections": opened.outline, "links to": opened.links, "linked from": opened.backlinks}
        about = "; ".join(f"{name} {', '.join(values[:20])}" for name, values in lists.items() if values)
        self._done.append(f"read: {opened.source.title} ({about})")
        passages, words = [], 0
        for finding in self._unseen(opened.passages):
            if (words := words + word_count(finding.quote.text)) <= _WORDS_PER_READ:
                passages.append(finding)
        return passages

    def _unseen(self, findings: Sequence[Finding]) -> list[Finding]:
        return [finding for finding in findings if passage_id(finding) not in self._seen]

    def _chosen(self) -> list[Finding]:
        """Return each kept passage once for each sub-query that it serves, with the dimensions that it covers."""
        chosen = []
        for name, numbers in self._kept.items():
            passage, points = self._verbs.passages[name], [self._points[number] for number in sorted(numbers)]
            for sub in dict.fromkeys(sub.id for sub, _ in points):
                covers = [dimension for other, dimension in points if other.id == sub]
                chosen.append(passage.replace(sub_query=sub, covers=covers))
        return chosen
