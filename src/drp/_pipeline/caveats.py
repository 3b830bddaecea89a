"""Everything that a reader should know before trusting the report, the weightiest first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from drp._llm.budget import LIMIT_FLAGS
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.source_caveats import selection_caveats, source_caveats
from drp._records import Caveat, Claim, Report, Source
from drp._text.language import language_of
from drp._text.words import capitalised, counted, listed, shortened
from drp._verify.independence import publisher
from drp._verify.relevance import CLEAR_ANSWER

_ORDER = ["failure", "gap", "conflict", "checkpoint", "limit", "thin", "scope", "bias", "assumption", "inference"]
_SKEWED = 0.6  # share of statements
_ENOUGH_TO_SKEW = 4  # statements
_OLD_YEARS = 3  # after which the newest source counts as old


def all_caveats(
    run: RunContext, evidence: Evidence, report: Report, model_failures: Sequence[tuple[str, str]] = ()
) -> list[Caveat]:
    """Return the caveats that the layers gave the report, with those that follow from its content and the run."""
    found = [
        *report.caveats,
        *source_caveats(run, evidence, report),
        *_missing_models(run),
        *_fallbacks(model_failures),
        *budget_caveats(run),
        *_gaps(run, evidence, report),
        *_conflicts(report),
    ]
    if not evidence.question.is_listing:
        found += [*_thin_evidence(run, evidence, report), *_bias(report)]
    found += [
        *selection_caveats(run, evidence, report),
        *_other_language(report),
        *_assumptions(evidence),
        *_marks(report.draft.claims),
    ]
    return sorted(found, key=lambda caveat: _ORDER.index(caveat.kind))


def _assumptions(evidence: Evidence) -> Iterator[Caveat]:
    for assumption in evidence.question.assumptions:
        brief = "some assumptions were made"
        if assumption.startswith("The question follows"):
            brief = assumption.replace("The question", "this", 1)
        yield Caveat(kind="assumption", text=f"Assumed: {assumption}", brief=brief)
    for word, read in evidence.corrections.items():
        yield Caveat(kind="assumption", text=f"In the vault, “{word}” was read as “{read}”.")


def _marks(claims: list[Claim]) -> Iterator[Caveat]:
    """Yield what each mark on a statement means."""
    inferences = [claim for claim in claims if claim.source_class == "INFERRED" and claim.kind != "gap"]
    if marks := sorted({claim.label for claim in inferences}):
        text = f"What is marked {listed(marks, 'or')} is the writer's own reading, and no source states it."
        yield Caveat(kind="inference", text=text)
    if any(claim.is_judged for claim in claims):
        text = "What is marked JUDGED was only likely to the local checker, and the language model held it supported."
        yield Caveat(kind="inference", text=text)
    if any(claim.original for claim in claims):
        text = "What is marked TRANSLATED was checked before translation; after it, only its figures were."
        yield Caveat(kind="inference", text=text)


def _missing_models(run: RunContext) -> Iterator[Caveat]:
    """Yield which local models the search had to do without, now or before the run was resumed."""
    missing = run.state.searched_without | run.models.missing
    if reasons := [missing[role] for role in ("embedder", "reranker") if role in missing]:
        brief = "search ran by keyword alone" if len(reasons) == 2 else "search ran without one of its two models"
        text = f"{capitalised(brief)}, so relevant passages may have been missed: {listed(reasons)}."
        yield Caveat(kind="failure", text=text, brief=brief)
    if "multilingual_embedder" in missing:
        brief = "languages other than English were searched by keyword alone"
        text = (
            f"{capitalised(brief)}, so passages in other words or in another language than the question's "
            f"may have been missed: {missing['multilingual_embedder']}."
        )
        yield Caveat(kind="failure", text=text, brief=brief)


def _fallbacks(model_failures: Sequence[tuple[str, str]]) -> Iterator[Caveat]:
    """Yield a caveat for each reason that kept a step from its language model."""
    steps_by_reason: dict[str, set[str]] = {}
    for step, reason in model_failures:
        steps_by_reason.setdefault(reason, set()).add(step.replace("_", " "))
    for reason, steps in sorted(steps_by_reason.items()):
        text = (
            f"The language model could not be used to {listed(sorted(steps), 'or')} ({reason}), "
            "so there drp fell back on the extractive reasoner and the local checker."
        )
        yield Caveat(kind="failure", text=text, brief="some steps fell back to the extractive reasoner")


def budget_caveats(run: RunContext) -> Iterator[Caveat]:
    for limit in sorted(run.budget.reached):
        fix = f"drp resume {run.id} with a higher {LIMIT_FLAGS[limit]}"
        text = f"The {limit} budget cut the work short. To go on: {fix}."
        yield Caveat(kind="limit", text=text, brief=f"the {limit} budget cut the work short")


def _gaps(run: RunContext, evidence: Evidence, report: Report) -> Iterator[Caveat]:
    """Yield what keeps an answer from being whole."""
    if not report.answered:
        return
    # With a source down, an empty result is not a finding.
    is_failing = any(tally.failed for tally in run.searches.diagnostics.values())
    nothing = "nothing could be established on" if is_failing else "no source covers"
    has_parts = any(sub.kind in ("part", "side") for sub in evidence.plan.sub_queries[1:])
    found = []
    for outcome in report.sub_queries:
        sub = evidence.sub_queries[outcome.id]
        if sub.origin != "question" or (has_parts and sub.kind == "question"):
            continue  # nobody asked about a theme, and the parts say better than the whole what is missing
        if outcome.coverage == "UNCOVERED":
            found.append(f"{nothing} “{sub.text}”")
        elif outcome.missing:
            found.append(f"the evidence on “{sub.text}” does not mention {_quoted(outcome.missing)}")
    if not found and any(claim.kind == "gap" for claim in report.draft.claims):
        found.append("the sources lack what is marked GAP")
    best = max(claim.relevance for claim in report.draft.findings)
    if not found and best < CLEAR_ANSWER:
        terms = f", and none mentions {_quoted(report.unknown_terms)}" if report.unknown_terms else ""
        found.append(f"these passages only come close to the question{terms}")
    for brief in found:
        yield Caveat(kind="gap", text=f"{capitalised(brief)}.", brief=brief)


def _quoted(terms: list[str]) -> str:
    return listed([f"“{term}”" for term in terms], "or")


def _conflicts(report: Report) -> Iterator[Caveat]:
    if conflicts := report.draft.conflicts:
        brief = f"the sources differ on {counted(len(conflicts), 'point')}"
        yield Caveat(kind="conflict", text=f"{capitalised(brief)}; the synthesis has both sides.", brief=brief)


def _thin_evidence(run: RunContext, evidence: Evidence, report: Report) -> Iterator[Caveat]:
    """Yield where the report, or its answer to a sub-query, rests on one independent source."""
    clusters = run.clusters(report.sources)

    def has_one_source(claims: list[Claim]) -> bool:
        return clusters.count(quote.source for claim in claims for quote in claim.citations) == 1

    if has_one_source(report.draft.findings):
        yield Caveat(kind="thin", text="The evidence is thin: it rests on a single independent source.")
        return
    thin = [f"“{sub.text}”" for sub in evidence.asked if has_one_source(evidence.claims_on(sub.id, report.draft))]
    if thin:
        yield Caveat(kind="thin", text=f"The evidence is thin: only one independent source speaks to {listed(thin)}.")


def _bias(report: Report) -> Iterator[Caveat]:
    """Yield a caveat if most statements have one origin, and another if all the dated sources are old."""
    sources = {source.id: source for source in report.sources}
    first_citations = [claim.citations[0] for claim in report.draft.findings if claim.citations]
    cited = [sources[quote.source] for quote in first_citations if quote.source in sources]
    if len(cited) < _ENOUGH_TO_SKEW or all(source.own for source in cited):  # nobody expects balance of their own notes
        return
    origin, count = Counter(map(_origin, cited)).most_common(1)[0]
    if count >= _SKEWED * len(cited):
        text = f"The sources are skewed: {count} of {len(cited)} statements come from {origin}."
        yield Caveat(kind="bias", text=text, brief="most statements have one origin")
    years = list(filter(None, map(_year, cited)))
    if len(years) >= _SKEWED * len(cited) and max(years) <= report.date.year - _OLD_YEARS:
        period = f"{min(years)} to {max(years)}" if len(set(years)) > 1 else years[0]
        text = f"The dated sources are all from {period}, so later developments may be missing."
        yield Caveat(kind="bias", text=text, brief=f"no dated source is newer than {max(years)}")


def _origin(source: Source) -> str:
    return publisher(source) or source.author or f"“{shortened(source.title, 60)}”"


def _year(source: Source) -> int | None:
    return source.date.year if source.date else source.year


def _other_language(report: Report) -> Iterator[Caveat]:
    texts = [claim.original or claim.text for claim in report.draft.findings]
    # A short sentence may show no sign of its language, so they are judged together too.
    if texts and language_of(report.question) not in map(language_of, [*texts, " ".join(texts)]):
        yield Caveat(kind="bias", text="All the evidence is in another language than the question.")
