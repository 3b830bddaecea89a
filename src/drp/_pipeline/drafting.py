"""The verb `check`: gives a verdict to each statement of a draft that cites passages by id."""

import re
from collections.abc import Mapping

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._records import Claim, Draft, Finding
from drp._records.source import starts_within
from drp._text.lexicon import AUXILIARIES
from drp._text.words import listed, subject_terms, term_set, word_count, words
from drp._verify.drafts import DraftReader, passage_id, vocabulary_of
from drp._verify.inferences import find_addition
from drp._verify.judging import Judge

_GAP_OPENING = "The sources searched do not"
_LONGEST_GAP = 16  # words
_QUESTION_WORDS = {"how", "what", "when", "where", "whether", "which", "who"}
_STARTS_CLAUSE = re.compile(r"[,;:.]|\b(?:that|because|why|since)\b")
_SURELY_COVERED = 0.95  # relevance of a passage that also has every term of the topic
_QUERIES_NAMED = 3


class DraftChecker:
    """Reads a writer's Markdown into claims, backs its statements of gaps with searches, and asks the gate."""

    def __init__(self, run: RunContext, evidence: Evidence, judge: Judge | None = None) -> None:
        self._log, self._evidence, self._judge = run.log, evidence, judge
        passages, question = evidence.verbs.passages, evidence.question.in_full
        self._reader = DraftReader(passages, run.document, question, evidence.first_sub_query)

    def check(self, markdown: str) -> Draft:
        """Return the draft with a verdict on each statement."""
        return self._check(self._reader.read(markdown))

    def check_edits(self, draft: Draft, edits: Mapping[str, str]) -> Draft:
        """Return the draft with some claims, given by id, replaced by new Markdown, and with new verdicts."""
        return self._check(self._reader.apply_edits(draft, edits))

    def _check(self, draft: Draft) -> Draft:
        claims = []
        for claim in draft.claims:
            is_new_gap = claim.kind == "gap" and not claim.text.startswith(_GAP_OPENING)
            claims.append(self._check_gap(claim) if is_new_gap else claim)
        return self._evidence.gate.check(draft.replace(claims=claims), self._judge)

    def _check_gap(self, claim: Claim) -> Claim:
        """Word a statement that the sources lack something, and back it with the searches that were made."""
        topic = claim.text.rstrip(".?")
        verb = "say" if _is_question(topic) else "cover"
        claim = claim.replace(text=f"{_GAP_OPENING} {verb} {topic}.")
        if fault := self._fault_in_wording(topic) or self._covering_passage(topic):
            return claim.replace(check="unsupported", reason=fault)
        if not (queries := self._queries_on(topic)):
            return claim.replace(check="unsupported", reason="No search was made for this.")
        named = [f"“{query}”" for query in queries[:_QUERIES_NAMED]]
        return claim.replace(reasoning=f"searches for {listed(named)}")

    def _fault_in_wording(self, topic: str) -> str:
        """Return why the topic could smuggle a claim into the report, if it could."""
        vocabulary = vocabulary_of(self._evidence.question.in_full, self._evidence.verbs.passages.values())
        said = [word.lower() for word in words(topic)]
        has_verb = not (_is_question(topic) or AUXILIARIES.isdisjoint(said))
        is_clause = has_verb or _STARTS_CLAUSE.search(topic)
        if (
            not term_set(topic)
            or word_count(topic) > _LONGEST_GAP
            or is_clause
            or find_addition(topic, vocabulary.text)
        ):
            return "A gap only names what is missing, in the question's terms."
        if said[0] != "whether" and vocabulary.names_in(topic) and vocabulary.new_words(topic):
            return "It takes for granted what no passage says. Keep to the question's words, or begin with “whether”."
        return ""

    def _covering_passage(self, topic: str) -> str:
        """Search the vault for the topic, and return a sentence that names the passage which covers it, if any."""
        verbs = self._evidence.verbs
        if not verbs.places("vault"):
            return ""
        for best in verbs.search(topic, "vault").findings[:1]:
            held = term_set(f"{best.source.title} {best.quote.heading} {best.quote.text}")
            if best.relevance >= _SURELY_COVERED and term_set(topic) <= held:
                return f"The passage {passage_id(best)} seems to cover this. Cite it, or name what it leaves out."
        return ""

    def _queries_on(self, topic: str) -> list[str]:
        """Return the run's queries that hold at least half of the topic's terms, the shortest first."""
        wanted = subject_terms(topic)
        queries = {event.data["query"] for event in self._log.history() if event.kind == "search"}
        on_topic = [query for query in queries if 2 * len(wanted & term_set(query)) >= len(wanted)]
        return sorted(on_topic, key=lambda query: (len(query), query))


def is_cited(passage: Finding, claim: Claim) -> bool:
    return any(starts_within(quote, passage.quote) for quote in claim.citations)


def _is_question(topic: str) -> bool:
    return any(word.lower() in _QUESTION_WORDS for word in words(topic)[:1])
