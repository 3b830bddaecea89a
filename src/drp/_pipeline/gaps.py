"""Statements that the sources lack something. drp words each one, and backs it with a search."""

import re

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._records import Claim, Draft
from drp._text.lexicon import AUXILIARIES
from drp._text.words import listed, subject_terms, term_set, word_count, words
from drp._verify.drafts import passage_id, vocabulary_of
from drp._verify.inferences import unfounded

_OPENING = "The sources searched do not"
_LONGEST = 16  # words
_QUESTION_WORDS = {"how", "what", "when", "where", "whether", "which", "who"}
_SURELY_COVERED = 0.95  # relevance of a passage that also has every term of the topic
_QUERIES_NAMED = 3


def with_gaps_searched(run: RunContext, evidence: Evidence, draft: Draft) -> Draft:
    def is_new(claim: Claim) -> bool:
        return claim.kind == "gap" and not claim.text.startswith(_OPENING)

    return draft.replace(claims=[_searched(run, evidence, claim) if is_new(claim) else claim for claim in draft.claims])


def _searched(run: RunContext, evidence: Evidence, claim: Claim) -> Claim:
    topic = claim.text.rstrip(".?")
    said = [word.lower() for word in words(topic)]
    is_question = bool(said) and said[0] in _QUESTION_WORDS
    claim = claim.replace(text=f"{_OPENING} {'say' if is_question else 'cover'} {topic}.")
    vocabulary = vocabulary_of(evidence.question.in_full, evidence.verbs.passages.values())
    is_clause = re.search(r"[,;:.]|\b(?:that|because|why|since)\b", topic) or not (
        is_question or AUXILIARIES.isdisjoint(said)
    )
    if not term_set(topic) or word_count(topic) > _LONGEST or is_clause or unfounded(topic, vocabulary.text):
        return claim.replace(check="unsupported", reason="A gap only names what is missing, in the question's terms.")
    if said[0] != "whether" and vocabulary.names_in(topic) and vocabulary.new_words(topic):
        reason = "It takes for granted what no passage says. Keep to the question's words, or begin with “whether”."
        return claim.replace(check="unsupported", reason=reason)
    if evidence.verbs.places("vault"):
        found = evidence.verbs.search(topic, "vault")
        for finding in found.findings[:1]:
            held = term_set(f"{finding.source.title} {finding.quote.heading} {finding.quote.text}")
            if finding.relevance >= _SURELY_COVERED and term_set(topic) <= held:
                reason = f"The passage {passage_id(finding)} seems to cover this. Cite it, or name what it leaves out."
                return claim.replace(check="unsupported", reason=reason)
    searches = [event.data for event in run.log.history() if event.kind == "search"]
    wanted = subject_terms(topic)
    queries = [each["query"] for each in searches if 2 * len(wanted & term_set(each["query"])) >= len(wanted)]
    if not queries:
        return claim.replace(check="unsupported", reason="No search was made for this.")
    named = [f"“{query}”" for query in sorted(set(queries), key=lambda query: (len(query), query))[:_QUERIES_NAMED]]
    return claim.replace(reasoning=f"searches for {listed(named)}")
