"""A run whose research and writing are an agent's. drp keeps the passages, checks the draft, and publishes it."""

from collections.abc import Callable

from drp._errors import UsageError
from drp._pipeline.context import Audience, RunContext
from drp._pipeline.drafting import DraftChecker, is_cited
from drp._pipeline.evidence import Evidence
from drp._pipeline.finalisation import publish
from drp._pipeline.intake import parse_question
from drp._pipeline.integration import Assessment, final_verdict
from drp._pipeline.pipeline import write_report
from drp._pipeline.researcher import ProposedDraft, Researcher
from drp._pipeline.verbs import OpenedSource, audience_of
from drp._records import Diagnostics, Draft, Finding, Plan, Question, Result, SubQuery
from drp._text.filters import without_filters
from drp._text.lexicon import PLAIN_WORDS
from drp._text.words import listed, term_set, words


class AgentResearcher(Researcher):
    """An agent that has done its research, and hands in a draft."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown

    def write(self, run: RunContext, evidence: Evidence, render: Callable[[Draft], str]) -> ProposedDraft:
        return ProposedDraft(DraftChecker(run, evidence).check(self._markdown))


class AgentSession:
    """The four verbs, for one call of an agent. The passages that it has been shown last from call to call."""

    def __init__(self, run: RunContext) -> None:
        request = run.request
        text = without_filters(request.question) if request.filters else request.question
        question = parse_question(Question(text=text, since=request.since, until=request.until))
        reason = "1 sub-query as typed, researched by an agent"
        plan = Plan(sub_queries=[SubQuery(id="q1", text=text)], reasons=[reason])
        self.run, self._evidence = run, Evidence(run, question, plan, given_words=text)
        self._verbs = self._evidence.verbs
        self._verbs.add(run.state.agent_passages or [])

    def search(self, query: str, audience: Audience) -> list[Finding]:
        if not self._verbs.places(audience):
            raise UsageError(f"This server offers no {'vault' if audience == 'vault' else 'outside source'}.")
        if audience == "outside" and (private := self._from_vault(query)):
            raise UsageError(
                f"The user's notes may not shape an outside query, and only they hold {listed(private)}. "
                "Use words of the question or of outside passages, or ask the user to set share_vault."
            )
        found = self._verbs.search(query, audience)
        if found.failed:
            errors = [error for tally in self.run.searches.diagnostics.values() for error in tally.errors]
            raise UsageError(f"The search failed ({'; '.join(errors)}). That says nothing of what the sources hold.")
        self._save_passages()
        return found.findings

    def read(self, target: str) -> OpenedSource:
        passage = self._verbs.passages.get(target.partition("#")[0].partition(".")[0])
        by_address: Audience = "outside" if "://" in target else "vault"
        opened = self._verbs.read(target, audience_of(passage) if passage else by_address)
        self._save_passages()
        return opened

    def check(self, markdown: str) -> Draft:
        draft = DraftChecker(self.run, self._evidence).check(markdown)
        self._save_passages()
        return draft

    def publish(self, markdown: str) -> Result:
        """Run the last four layers on the draft, with the passages that it cites as the evidence."""
        run, evidence = self.run, self._evidence
        claims = self.check(markdown).claims
        cited = [passage for passage in self._verbs.passages.values() if any(is_cited(passage, c) for c in claims)]
        for audience in ("vault", "outside"):
            evidence.choose(audience, [passage for passage in cited if audience_of(passage) == audience])
        run.state.proposed_plan = run.state.plan = evidence.plan
        run.state.question = evidence.question
        for place in {event.data["source"] for event in run.log.history() if event.kind == "search"}:
            run.searches.diagnostics.setdefault(place, Diagnostics(asked=1))  # in an earlier call

        run.enter(5)
        gaps = evidence.save_gap_map()
        report = write_report(run, AgentResearcher(markdown), evidence, Assessment(gaps, final_verdict(gaps)))
        return publish(run, evidence, report)

    def _save_passages(self) -> None:
        self.run.state.agent_passages = list(self._verbs.passages.values())

    def _from_vault(self, query: str) -> list[str]:
        """Return the query's words that the agent can have only from the notes that it was shown."""
        if self.run.request.share_vault:
            return []
        texts = {"vault": [], "outside": [self._evidence.question.text, *PLAIN_WORDS]}
        for each in self._verbs.passages.values():
            texts[audience_of(each)].append(f"{each.source.known_as} {each.quote.heading} {each.quote.quote}")
        private = term_set(" ".join(texts["vault"])) - term_set(" ".join(texts["outside"]))
        return [f"“{word}”" for word in words(query) if term_set(word) & private]
