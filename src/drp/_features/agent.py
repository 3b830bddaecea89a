"""A run whose research and writing are an agent's. drp keeps the passages, checks the draft, and publishes it."""

from drp._errors import UsageError
from drp._pipeline import evaluation, finalisation, integration, synthesis
from drp._pipeline.context import RunContext
from drp._pipeline.drafting import Drafting, is_cited
from drp._pipeline.evidence import Evidence
from drp._pipeline.verbs import Audience, Opened, audience_of
from drp._records import Diagnostics, Draft, Finding, Plan, Question, Result, SubQuery
from drp._text.filters import without_filters
from drp._text.lexicon import PLAIN_WORDS
from drp._text.words import listed, term_set, words

DRAFT, PASSAGES = "agent_draft", "agent_passages"  # in the run's state


class AgentSession:
    def __init__(self, run: RunContext) -> None:
        request = run.request
        text = without_filters(request.question) if request.filters else request.question
        question = Question(text=text, since=request.since, until=request.until)
        plan = Plan(
            sub_queries=[SubQuery(id="q1", text=text)], reasons=["1 sub-query as typed, researched by an agent"]
        )
        self.run, self._evidence = run, Evidence(run, question, plan)
        self._verbs = self._evidence.verbs
        self._verbs.add(map(Finding.model_validate, run.store.get(run.id, PASSAGES) or []))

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
            errors = [error for tally in self.run.diagnostics.values() for error in tally.errors]
            raise UsageError(f"The search failed ({'; '.join(errors)}). That says nothing of what the sources hold.")
        self._keep()
        return found.findings

    def read(self, target: str) -> Opened:
        passage = self._verbs.passages.get(target.partition("#")[0].partition(".")[0])
        audience: Audience = audience_of(passage) if passage else "outside" if "://" in target else "vault"
        opened = self._verbs.read(target, audience)
        self._keep()
        return opened

    def check(self, markdown: str) -> Draft:
        draft = Drafting(self.run, self._evidence).check(markdown)
        self._keep()
        return draft

    def publish(self, markdown: str) -> Result:
        """Run the last four layers on the draft."""
        run, evidence = self.run, self._evidence
        claims = self.check(markdown).claims
        cited = [each for each in self._verbs.passages.values() if any(is_cited(each, claim) for claim in claims)]
        for audience in ("vault", "outside"):
            evidence.choose(audience, [each for each in cited if audience_of(each) == audience])
        for name in ("proposed_plan", "plan"):
            run.keep(name, evidence.plan)
        run.keep("question", evidence.question)
        for place in {event.data["source"] for event in run.log.history() if event.kind == "search"}:
            run.diagnostics.setdefault(place, Diagnostics(asked=1))
        run.enter(5)
        gaps = evidence.publish()
        run.enter(6)
        report = synthesis.synthesise(run, evidence, gaps, integration.settled(gaps), 0, markdown)
        run.enter(7)
        report = evaluation.evaluate(run, evidence, report)
        run.enter(8)
        return finalisation.finalise(run, evidence, report)

    def _keep(self) -> None:
        self.run.keep(PASSAGES, list(self._verbs.passages.values()))

    def _from_vault(self, query: str) -> list[str]:
        """Return the query's words that the agent can have only from the notes that it was shown."""
        if self.run.request.share_vault:
            return []
        texts = {"vault": [], "outside": [self._evidence.question.text, *PLAIN_WORDS]}
        for each in self._verbs.passages.values():
            texts[audience_of(each)].append(f"{each.source.known_as} {each.quote.heading} {each.quote.quote}")
        private = term_set(" ".join(texts["vault"])) - term_set(" ".join(texts["outside"]))
        return [f"“{word}”" for word in words(query) if term_set(word) & private]
