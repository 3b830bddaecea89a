"""A language model as the researcher. A step whose model is missing or fails is done the keyless way."""

from collections.abc import Callable, Sequence

from drp._pipeline.context import Audience, RunContext
from drp._pipeline.drafting import DraftChecker, is_cited
from drp._pipeline.evidence import Evidence
from drp._pipeline.exploring import Exploration, show_passage
from drp._pipeline.researcher import ProposedDraft, Researcher
from drp._reasoners.llm import charting, planning, writing
from drp._reasoners.llm.client import LLMClient
from drp._reasoners.llm.judging import LLMJudge
from drp._reasoners.llm.writing import RefusedSentence
from drp._records import (
    Caveat,
    Chart,
    Claim,
    Clarification,
    Correction,
    Draft,
    Finding,
    Inquiry,
    ParsedQuestion,
    Plan,
    Question,
    SubQuery,
    Survey,
)
from drp._text.language import is_english
from drp._text.words import counted, term_set, word_count
from drp._verify.drafts import as_written, passage_id
from drp._verify.gate import is_refused
from drp._verify.same_point import term_overlap
from drp._verify.translations import is_faithful

_REPAIR_ROUNDS = 2
_CANDIDATES = 2  # other passages that are offered for a refused sentence
_SAME_SENTENCE = 0.8  # overlap of terms, since a review seldom copies a sentence exactly
_TOO_SHORT_TO_TELL = 6  # words of a question, for its language
_DRAFT_FAILED = Caveat(
    kind="failure",
    text="Nothing that the language model wrote passed the check, so the extractive reasoner wrote the report.",
    brief="the language model's draft failed the check",
)


class ModelResearcher(Researcher):
    """Each call to the model is a step of the journal, keyed by its very prompt."""

    always_reads_earlier_question = True

    def __init__(self, client: LLMClient) -> None:
        self._client = client
        self.judge, self.identity = LLMJudge(client), client.identity

    @property
    def failures(self) -> Sequence[tuple[str, str]]:
        return self._client.failures

    def clarify(self, run: RunContext, question: str) -> list[Clarification]:
        doubts = planning.clarify(self._client, question)
        return run.extractive.clarify(question) if doubts is None else doubts

    def wants_survey(self, run: RunContext, question: ParsedQuestion) -> bool:
        """Return whether the model may see the vault before it writes sub-queries, which can leave the machine."""
        return run.sources.is_vault_only or run.request.share_vault

    def plan(self, run: RunContext, question: ParsedQuestion, survey: Survey) -> Plan:
        return planning.plan(self._client, question, survey, run.date) or run.extractive.plan(question, survey)

    def review_plan(self, question: Question, plan: Plan) -> tuple[list[SubQuery], list[SubQuery]]:
        return planning.review(self._client, question, plan)

    def with_sources_needed(self, run: RunContext, question: ParsedQuestion, plan: Plan) -> Plan:
        return plan  # the model has said how many each sub-query needs

    def given_words(self, question: Question, plan: Plan) -> str:
        return question.in_full  # the model's sub-queries could bring any name

    def explore(self, run: RunContext, evidence: Evidence, audience: Audience) -> None:
        if not evidence.question.is_listing:
            Exploration(run, self._client, evidence, audience).run()

    def chart(self, run: RunContext, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart:
        return charting.chart(self._client, topic, survey, asked) or run.extractive.chart(topic, survey, asked)

    def write(self, run: RunContext, evidence: Evidence, render: Callable[[Draft], str]) -> ProposedDraft | None:
        """Let the model write, repair what the check refuses, and review the report."""
        if not evidence.answered:
            return None
        checker = DraftChecker(run, evidence, self.judge)
        passages = {passage_id(finding): finding for finding in evidence.for_writer(run.request.max_words)}
        evidence.verbs.passages.update(passages)
        offered = [show_passage(run, finding) for finding in passages.values()]
        markdown = writing.write(self._client, evidence.question, offered, _lacking(evidence), run.request.max_words)
        if not markdown:
            return ProposedDraft(self.extract(run, evidence))

        written = self._repair(run, evidence, checker, checker.check(markdown), list(passages.values()))
        draft = evidence.gate.admit(written, self.judge)
        if written.findings and not draft.findings:
            extracted = self.extract(run, evidence)
            corrections = [*draft.corrections, *extracted.corrections]
            return ProposedDraft(extracted.replace(corrections=corrections), caveats=[_DRAFT_FAILED])
        if not draft.findings:  # the model found that the passages do not answer the question
            return ProposedDraft(draft.replace(claims=[]).without({}))

        opinion, edits = writing.review(self._client, evidence.question, render(draft))
        return ProposedDraft(_apply_review(checker, draft, edits), opinion)

    def _repair(
        self, run: RunContext, evidence: Evidence, checker: DraftChecker, draft: Draft, passages: Sequence[Finding]
    ) -> Draft:
        """Send the refused sentences back to the model, and check what it makes of them."""
        for _ in range(_REPAIR_ROUNDS):
            refused = list(filter(is_refused, draft.claims))
            if not refused:
                break
            cases = [_describe_refusal(run, evidence, claim, draft, passages) for claim in refused]
            edits = {refused[number].id: text for number, text in writing.repair(self._client, cases).items()}
            if not edits:
                break
            corrections = [_rewriting(claim, edits[claim.id]) for claim in refused if claim.id in edits]
            draft = checker.check_edits(draft, edits).replace(corrections=[*draft.corrections, *corrections])
        return draft

    def translate(self, evidence: Evidence, draft: Draft) -> tuple[Draft, list[Caveat]]:
        """Put the claims, which were written and checked in the language of their evidence, into the question's."""
        language, question = evidence.plan.language, evidence.question.text
        into_english = language.lower() == "english" if language else is_english(question)
        is_plausible = into_english == is_english(question) or word_count(question) < _TOO_SHORT_TO_TELL
        written = [claim for claim in draft.claims if not claim.excerpt]
        foreign = [claim for claim in written if not (into_english and is_english(claim.text))]
        if not (foreign and is_plausible):
            return draft, []

        originals = [text for claim in foreign for text in (claim.text, claim.reasoning) if text]
        replies = writing.translate(self._client, originals, language or f"the language of “{question}”")
        translations = {}
        for number, original in enumerate(originals):
            if number in replies and is_faithful(original, replies[number]):
                translations[original] = replies[number]

        caveats = []
        if left := sum(claim.text not in translations for claim in foreign):
            text = (
                f"{counted(left, 'statement')} stayed in the evidence's language, for want of a faithful translation."
            )
            caveats.append(Caveat(kind="limit", text=text))
        return draft.replace(claims=[_in_translation(claim, translations) for claim in draft.claims]), caveats


def _lacking(evidence: Evidence) -> list[str]:
    """Describe what the evidence does not cover."""
    return [
        f"{evidence.sub_queries[gap.sub_query].text} ({', '.join(gap.missing) or 'all of it'})"
        for gap in evidence.gap_map()
        if gap.missing or gap.coverage == "UNCOVERED"
    ]


def _describe_refusal(
    run: RunContext, evidence: Evidence, claim: Claim, draft: Draft, passages: Sequence[Finding]
) -> RefusedSentence:
    cited = [passage for passage in evidence.verbs.passages.values() if is_cited(passage, claim)]
    wanted = term_set(claim.in_full)
    others = [passage for passage in passages if passage not in cited]
    others.sort(key=lambda passage: -len(wanted & term_set(passage.quote.text)))
    if claim.subject:
        around = f"A table's cell, in the row {claim.subject} and the column {claim.column}."
    else:
        paragraph = [other for other in draft.claims if other.paragraph == claim.paragraph and not other.subject]
        around = " ".join(other.text for other in paragraph)
    read_as = "" if claim.in_full == claim.text else f" It was checked as “{claim.in_full}”"
    return RefusedSentence(
        sentence=as_written(claim),
        paragraph=around,
        fault=claim.reason + read_as,
        cited=[show_passage(run, passage) for passage in cited],
        candidates=[show_passage(run, passage) for passage in others[:_CANDIDATES]],
    )


def _rewriting(claim: Claim, text: str) -> Correction:
    return Correction.of(claim, "rewritten" if text else "withdrawn", "the first wording failed the check")


def _apply_review(checker: DraftChecker, draft: Draft, edits: Sequence[tuple[str, str]]) -> Draft:
    """Return the draft with those of the review's edits that pass the check."""
    replacements = {}
    for sentence, replacement in edits:
        written = [claim for claim in draft.claims if not claim.excerpt]
        overlaps = {claim.id: term_overlap(claim.text, sentence) for claim in written}
        closest = max(overlaps, key=lambda claim_id: overlaps[claim_id], default=None)
        if closest is not None and overlaps[closest] >= _SAME_SENTENCE:
            replacements[closest] = replacement
    checker.check_edits(draft, replacements)  # together first, so that the judge rules on them in one call
    for claim_id, replacement in replacements.items():
        edited = checker.check_edits(draft, {claim_id: replacement})
        if edited.findings and not any(map(is_refused, edited.claims)):
            correction = Correction(sub_query=None, action="edited", reason="the last review asked for it")
            draft = edited.replace(corrections=[*draft.corrections, correction])
    return draft


def _in_translation(claim: Claim, translations: dict[str, str]) -> Claim:
    text = translations.get(claim.text, claim.text)
    if text == claim.text:
        return claim
    return claim.replace(text=text, original=claim.text, reasoning=translations.get(claim.reasoning, claim.reasoning))
