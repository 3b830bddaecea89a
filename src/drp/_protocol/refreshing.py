"""`drp refresh`: holds an earlier report against its sources as they are now."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Literal

from drp._errors import GoneError, SourceError
from drp._evidence.checking import Checker, Grounds
from drp._evidence.checking.grounds import spelling
from drp._protocol.evidence import Evidence
from drp._protocol.run import Run
from drp._records import Changes, Claim, Document, Quote, Report, Revisited, Source
from drp._retrieval.work import Work
from drp._text.words import capitalised
from drp._threads import all_at_once

Fate = Literal["holds", "lost", "unchecked"]
_Reread = Mapping[str, Work | SourceError]  # by the earlier source's id


def earlier_report(run: Run) -> Report:
    return Report.model_validate(run.store.get(run.id, "earlier"))


def changes_since(run: Run, evidence: Evidence, report: Report) -> Changes:
    earlier, checker = earlier_report(run), Checker(run.models)
    sources = {source.id: source for source in earlier.sources}
    now = dict(zip(sources, all_at_once(lambda s: _reread(run, evidence, s), earlier.sources), strict=True))
    fates = {claim.id: _fate(claim, sources, now, checker) for claim in earlier.draft.findings}
    by_fate = {fate: [each for was, each in fates.values() if was == fate] for fate in ("holds", "lost", "unchecked")}
    return Changes(run_id=earlier.run_id, date=earlier.date, new=_new(run, report), **by_fate)


def _reread(run: Run, evidence: Evidence, source: Source) -> Work | SourceError:
    if evidence.is_retracted(source):
        return GoneError("the paper was retracted")
    # An abstract or a record comes from a service and not from its address, so only a search brings it again.
    for found in evidence.sources.values():
        if (found.location, found.extent) == (source.location, source.extent):
            return Work(found, run.document(found))
    try:
        return run.reread(source)
    except SourceError as error:
        return error


def _fate(claim: Claim, sources: Mapping[str, Source], now: _Reread, checker: Checker) -> tuple[Fate, Revisited]:
    cited = {quote.source: now[quote.source] for quote in claim.citations}
    works = {name: work for name, work in cited.items() if isinstance(work, Work)}
    errors = [error for error in cited.values() if isinstance(error, SourceError)]
    it = Revisited(id=claim.id, text=claim.in_full, locations=[sources[name].location for name in cited], reason="")
    if all(quote.source in works and _stands_in(quote, works[quote.source].document) for quote in claim.citations):
        return "holds", it.but(reason="Its source still has these words.")
    # What was not read, or not read in the same way, may still say it.
    is_blind = any(not isinstance(error, GoneError) for error in errors)
    is_blind |= any(work.source.extent != sources[name].extent for name, work in works.items())
    if not works:
        return "unchecked" if is_blind else "lost", it.but(reason=_as_sentence(errors[0]))
    grounds = Grounds([(name, work.document, work.source.known_as) for name, work in works.items()])
    judgement = checker.check(claim.original or claim.in_full, grounds)
    it = it.but(quote=judgement.quote, reason=judgement.reason)
    if judgement.check == "supported":
        return "holds", it
    return "unchecked" if is_blind or judgement.check == "unchecked" else "lost", it


def _as_sentence(error: SourceError) -> str:
    return f"{capitalised(str(error))}." if isinstance(error, GoneError) else f"Its source was not read: {error}."


def _spelt(document: Document) -> str:
    return spelling(" ".join(sentence.text for sentence in document.sentences))


def _stands_in(quote: Quote, document: Document) -> bool:
    """As whole sentences, since a "not" put in front would leave its words standing."""
    sentences, wanted = [spelling(sentence.text).strip() for sentence in document.sentences], spelling(quote.text)
    for first in (n for n, sentence in enumerate(sentences) if sentence and wanted.startswith(f" {sentence} ")):
        if wanted in accumulate((f"{sentence} " for sentence in sentences[first : first + 40]), initial=" "):
            return True
    return False


def _new(run: Run, report: Report) -> list[str]:
    """Not merely chosen this time: the earlier run had its words in none of the works that it drew evidence from."""
    read = "\n".join(_spelt(run.store.document(source["digest"])) for source in run.store.get(run.id, "stored"))
    return [claim.id for claim in report.draft.findings if not any(spelling(q.text) in read for q in claim.citations)]
