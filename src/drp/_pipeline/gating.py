"""From a draft as written to one that may be printed: checked, within the cap, weighed and translated."""

from drp._documents import PARSER_VERSION
from drp._errors import ModelUnavailableError
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.fact_check import with_counter_evidence
from drp._records import Caveat, Claim, Correction, Draft
from drp._text.language import is_english
from drp._text.words import counted, word_count
from drp._verify.confidence import confidence_of
from drp._verify.conflicts import by_figures, compare, weigh
from drp._verify.translations import is_faithful


def gated(run: RunContext, evidence: Evidence, draft: Draft) -> Draft:
    if not run.request.models:  # it is three times the size of all else that a keyless report needs
        run.models.never_downloaded.add("conflict_model")
    draft = _checked(run, evidence, draft)
    if run.request.fact_check:
        draft = with_counter_evidence(run, evidence, draft)
        if reason := run.models.missing.get("conflict_model"):
            run.caveats.append(Caveat(kind="limit", text=f"Counter-evidence could not be judged: {reason}."))
    draft, sources = _within_cap(draft, run.request.max_words), evidence.sources
    clusters = run.clusters([sources[quote.source] for claim in draft.claims for quote in claim.citations])
    claims = [claim.replace(confidence=confidence_of(claim, draft, sources, clusters)) for claim in draft.claims]
    return _translated(run, evidence, weigh(draft.replace(claims=claims), sources, clusters))


def _checked(run: RunContext, evidence: Evidence, draft: Draft) -> Draft:
    """What was settled without a model, because it failed, is not journalled, so a resumed run tries again."""
    plan, gate, editor = evidence.plan, evidence.gate, run.editor
    checker = gate.checker
    failures = editor.failures if editor else []
    failed_before = len(failures)
    uncompared: list[str] = []  # the reason, if statements had to be compared without the model

    def checked() -> Draft:
        admitted = gate.admit(draft, editor)
        if evidence.question.is_listing:  # what differs from day to day is no conflict
            return admitted
        try:
            return compare(admitted, plan.proposition, run.models)
        except ModelUnavailableError as error:
            uncompared.append(str(error))
            return by_figures(admitted)

    def is_sound(_: Draft) -> bool:
        return not (checker.failure or uncompared) and len(failures) == failed_before

    names = run.models.names
    inputs = [PARSER_VERSION, draft, names["checker"], names["conflict_model"], editor and editor.identity]
    result = run.journal.step("check", "the draft's statements", inputs, Draft, checked, is_sound)
    if checker.failure:
        text = f"Any reworded statement is unchecked: {checker.failure}."
        run.caveats.append(Caveat(kind="failure", text=text, brief="reworded statements were not checked"))
    if uncompared:
        text = f"Only conflicting figures were sought: {uncompared[0]}."
        run.caveats.append(Caveat(kind="limit", text=text, brief="conflicts between sources may have been missed"))
    return result


def _within_cap(draft: Draft, max_words: int) -> Draft:
    """Cuts the longest section from its end, and last of all what the summary or a conflict needs."""
    while _words(draft) > max_words:
        needed = {*draft.summary, *(claim for conflict in draft.conflicts for claim in conflict.claims)}
        needed |= {name for section in draft.sections for name in section.takeaway}
        needed |= {name for claim in draft.claims for name in claim.basis}
        last = min(
            reversed(draft.findings),
            key=lambda c: (c.id in draft.summary[:1], c.id in needed, -len(draft.findings_for(c.sub_query or ""))),
        )
        draft = draft.without({last.id: Correction.of(last, "dropped", "it did not fit the word limit")})
    return draft


def _words(draft: Draft) -> int:
    """Return the words of the statements, and of the source's text that the excerpts show."""
    quoted = {quote for claim in draft.findings if claim.excerpt for quote in claim.citations}
    written = sum(word_count(claim.text) for claim in draft.findings if not claim.excerpt)
    return written + sum(word_count(quote.quote) for quote in quoted)


def _translated(run: RunContext, evidence: Evidence, draft: Draft) -> Draft:
    """Claims were written, and checked, in the language of their evidence."""
    language, question = evidence.plan.language, evidence.question.text
    into_english = language.lower() == "english" or (not language and is_english(question))
    foreign = [claim for claim in draft.claims if not (claim.excerpt or (into_english and is_english(claim.text)))]
    is_plausible = into_english == is_english(question) or word_count(question) < 6  # too short to tell
    if not (run.editor and foreign and is_plausible):
        return draft
    parts = [text for claim in foreign for text in (claim.text, claim.reasoning) if text]
    found = run.editor.translate(parts, language or f"the language of “{question}”")
    texts = {part: found[n] for n, part in enumerate(parts) if n in found and is_faithful(part, found[n])}
    if left := sum(claim.text not in texts for claim in foreign):
        text = f"{counted(left, 'statement')} stayed in the evidence's language, for want of a faithful translation."
        run.caveats.append(Caveat(kind="limit", text=text))
    return draft.replace(claims=[_in_translation(claim, texts) for claim in draft.claims])


def _in_translation(claim: Claim, texts: dict[str, str]) -> Claim:
    if (text := texts.get(claim.text, claim.text)) == claim.text:
        return claim
    return claim.replace(text=text, original=claim.text, reasoning=texts.get(claim.reasoning, claim.reasoning))
