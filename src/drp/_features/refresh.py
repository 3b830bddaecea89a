"""`drp refresh`: holds an earlier report against its sources as they are now."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Literal

from drp._errors import GoneError, SourceError
from drp._pipeline.context import RunContext, User
from drp._pipeline.evidence import Evidence
from drp._pipeline.fan_out import Recheck
from drp._pipeline.finalisation import publish
from drp._pipeline.intake import parse_question, with_sources_for
from drp._pipeline.pipeline import gather_evidence, write_report
from drp._pipeline.planning import reuse_plan
from drp._pipeline.researcher import Researcher
from drp._records import Changes, Claim, Document, Quote, Report, Result, Revisited, Sentence, Source
from drp._retrieval.work import Work
from drp._text.words import capitalised, flat
from drp._threads import parallel_map
from drp._verify.checking import Checker, CitedText
from drp._verify.checking.cited_text import normalise

Fate = Literal["holds", "lost", "unchecked"]
_Reread = Mapping[str, Work | SourceError]  # by the earlier source's id
_UNCHANGED = "Its source still has these words."
_LONGEST_QUOTE = 40  # sentences


def run_refresh(run: RunContext, researcher: Researcher, user: User) -> Result:
    """Research the earlier question by the earlier plan, and report what has changed."""
    earlier, asked, planned = run.state.earlier, run.state.question, run.state.proposed_plan
    assert asked and planned, "a refresh is created with both"
    run.enter(1)
    question = parse_question(asked)
    run = with_sources_for(run, question)

    run.enter(2)
    plan = reuse_plan(run, user, question, planned)

    evidence = Evidence(run, question, plan, researcher.given_words(question, plan))
    assessment = gather_evidence(run, researcher, evidence, Recheck(since=earlier.date))
    report = write_report(run, researcher, evidence, assessment)
    changes = _compare(run, evidence, earlier, report)
    return publish(run, evidence, report.replace(changes=changes), is_worth_saving=bool(changes.lost or changes.new))


def _compare(run: RunContext, evidence: Evidence, earlier: Report, report: Report) -> Changes:
    checker = Checker(run.models)
    sources = {source.id: source for source in earlier.sources}
    now = dict(zip(sources, parallel_map(lambda s: _reread(run, evidence, s), earlier.sources), strict=True))
    fates: dict[Fate, list[Revisited]] = {"holds": [], "lost": [], "unchecked": []}
    for claim in earlier.draft.findings:
        for fate, statement in _recheck(run, claim, sources, now, checker):
            fates[fate].append(statement)
    shown = [statement.quote for statement in chain(*fates.values()) if statement.quote]
    new, added = _find_new(run, report, shown)
    return Changes(
        run_id=earlier.run_id,
        date=earlier.date,
        holds=fates["holds"],
        lost=fates["lost"],
        unchecked=fates["unchecked"],
        new=new,
        added=added,
    )


def _reread(run: RunContext, evidence: Evidence, source: Source) -> Work | SourceError:
    """Return a source as it is now, or why it cannot be had."""
    if evidence.is_retracted(source):
        return GoneError("the paper was retracted")
    # An abstract or a record comes from a service and not from its address, so only a search brings it again.
    for found in evidence.sources.values():
        if (found.location, found.extent) == (source.location, source.extent):
            return Work(found, run.document(found))
    try:
        return run.sources.reread(source)
    except SourceError as error:
        return error


def _recheck(
    run: RunContext, claim: Claim, sources: Mapping[str, Source], now: _Reread, checker: Checker
) -> Iterator[tuple[Fate, Revisited]]:
    """Yield what became of a claim. Of an excerpt, each sentence that changed is judged alone."""
    cited = {quote.source: now[quote.source] for quote in claim.citations}
    works = {name: work for name, work in cited.items() if isinstance(work, Work)}
    errors = [error for error in cited.values() if isinstance(error, SourceError)]
    whole = Revisited(id=claim.id, text=claim.in_full, locations=[sources[name].location for name in cited], reason="")
    if not all(run.sources.may_read(sources[name]) for name in cited):
        yield "lost", Revisited(id=claim.id, text="…", locations=["a note"], reason="The vault now ignores it.")
        return
    # What was not read, or not read in the same way, may still say it.
    is_unread = any(not isinstance(error, GoneError) for error in errors)
    is_read_otherwise = any(work.source.extent != sources[name].extent for name, work in works.items())
    missing: Fate = "unchecked" if is_unread or is_read_otherwise else "lost"
    if not works:
        yield missing, whole.replace(reason=_error_sentence(errors[0]))
        return
    before = {name: run.document(sources[name]) for name in works}
    cited_text = CitedText([(name, work.document, work.source.known_as) for name, work in works.items()])

    def judge(statement: Revisited, text: str) -> tuple[Fate, Revisited]:
        judgement = checker.check(text, cited_text)
        fates: dict[str, Fate] = {"supported": "holds", "unchecked": "unchecked"}
        return fates.get(judgement.check, missing), statement.replace(quote=judgement.quote, reason=judgement.reason)

    if not claim.excerpt:
        stands = not errors and all(_survives(q, before[q.source], works[q.source].document) for q in claim.citations)
        if stands:
            yield "holds", whole.replace(reason=_UNCHANGED)
        else:
            yield judge(whole, claim.original or claim.in_full)
        return
    quote = claim.citations[0]
    old, new = before[quote.source], works[quote.source].document
    sentences = old.between(quote.start, quote.end)
    present = {_wording(new, sentence) for sentence in new.sentences}
    changed = [sentence for sentence in sentences if _wording(old, sentence) not in present]
    if len(changed) < len(sentences):
        rest = " ".join(sentence.text for sentence in sentences if sentence not in changed)
        yield "holds", whole.replace(text=rest if changed else whole.text, reason=_UNCHANGED)
    literals = {text for sentence in new.sentences for text in _inline_literals(sentence)}
    for sentence in changed:
        if _is_literal(old, sentence) or not literals.issuperset(_inline_literals(sentence)):
            yield missing, whole.replace(text=sentence.text, reason="Its source no longer has this code or formula.")
        else:
            yield judge(whole.replace(text=sentence.text), sentence.text)


def _is_literal(document: Document, sentence: Sentence) -> bool:
    """Return whether it is code or a formula, where one sign can change the sense and the checker cannot tell."""
    return document.block(sentence.block).kind in ("code", "maths")


def _inline_literals(sentence: Sentence) -> list[str]:
    return [run.text for run in sentence.runs if run.style != "plain"]


def _wording(document: Document, sentence: Sentence) -> str:
    """Return what has to stay the same for a sentence to be the same."""
    if _is_literal(document, sentence):
        return flat(sentence.text)
    return normalise(sentence.text) + " ".join(_inline_literals(sentence))


def _survives(quote: Quote, old: Document, new: Document) -> bool:
    """Return whether a quote from the old text is still in the new one."""
    if _stands_in(quote, new):
        return True
    # 0.1 and 0.2 cut and spelt lists, rows and formulas otherwise, so there the source's own lines decide.
    start, end = old.text.rfind("\n", 0, quote.start) + 1, f"{old.text}\n".index("\n", quote.end)
    return not old.blocks and f"\n{old.text[start:end]}\n" in f"\n{new.text}\n"


def _error_sentence(error: SourceError) -> str:
    return f"{capitalised(str(error))}." if isinstance(error, GoneError) else f"Its source was not read: {error}."


def _spelling_of(document: Document) -> str:
    return normalise(" ".join(sentence.text for sentence in document.sentences))


def _stands_in(quote: Quote, document: Document) -> bool:
    """Return whether a text has a quote as whole sentences. A "not" put in front would leave its words standing."""
    sentences = [normalise(sentence.text).strip() for sentence in document.sentences]
    wanted = normalise(quote.text)
    for first, opening in enumerate(sentences):
        if opening and wanted.startswith(f" {opening} "):
            following = (f"{sentence} " for sentence in sentences[first : first + _LONGEST_QUOTE])
            if wanted in accumulate(following, initial=" "):
                return True
    return False


def _find_new(run: RunContext, report: Report, shown: Sequence[str]) -> tuple[list[str], list[Revisited]]:
    """Return the claims with words that the earlier run read nowhere, and `Changes.added`.

    `shown` are the new wordings of earlier statements, which are reported as such.
    """
    read = {source.location: run.document(source) for source in run.state.stored}
    known = "\n".join([*map(_spelling_of, read.values()), *map(normalise, shown)])
    raw = "\n".join(document.text for document in read.values())
    is_older_format = any(not document.blocks for document in read.values())
    sources = {source.id: source for source in report.sources}

    def differs_by_a_sign(document: Document, sentence: Sentence) -> bool:
        return _is_literal(document, sentence) or any(text not in raw for text in _inline_literals(sentence))

    def unread(quote: Quote) -> list[Sentence]:
        source = sources[quote.source]
        document = run.document(source)
        sentences = document.between(quote.start, quote.end)
        if is_older_format and _is_untouched(run, source):  # which an older search may merely have missed
            return []
        if is_older_format and source.source_class != "VAULT" and source.location in read:
            # An older version kept little of a page but its prose.
            sentences = [sentence for sentence in sentences if sentence.form == "prose"]
        return [
            sentence
            for sentence in sentences
            if document.text[sentence.start : sentence.end] not in raw
            and (differs_by_a_sign(document, sentence) or normalise(sentence.text) not in known)
        ]

    new, added = [], []
    for claim in report.draft.findings:
        fresh = list(map(unread, claim.citations))
        if not all(fresh):
            continue
        new.append(claim.id)
        quote = claim.citations[0]
        source = sources[quote.source]
        is_partly_new = len(fresh[0]) < len(run.document(source).numbers(quote.start, quote.end))
        if claim.excerpt and (is_partly_new or claim.id in report.draft.summary):
            text = " ".join(sentence.text for sentence in fresh[0])
            added.append(Revisited(id=claim.id, text=text, locations=[source.location], reason=""))
    return new, added


def _is_untouched(run: RunContext, source: Source) -> bool:
    """Return whether it is a note whose file has stayed as it was since before the earlier run."""
    if source.source_class != "VAULT":
        return False
    try:
        status = Path(run.request.vault or "", source.location).stat()
    except OSError:
        return False
    return max(status.st_mtime, status.st_ctime) < run.state.earlier_time
