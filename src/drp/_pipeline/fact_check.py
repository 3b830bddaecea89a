"""`--fact-check`: one search for counter-evidence to each key finding."""

from drp._documents.passages import excerpt_of, text_of
from drp._errors import ModelUnavailableError
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.searching import consult, in_parallel
from drp._records import Caveat, Claim, Conflict, Consultation, Draft, Finding, Query, SubQuery
from drp._text.phrases import noun_phrases
from drp._text.words import counted, shortened
from drp._verify.checking import Checker
from drp._verify.checking.entailment import infer_entailment
from drp._verify.gate import Gate
from drp._verify.relevance import RELEVANT
from drp._verify.same_case import have_different_figures, is_about_another_case
from drp._verify.same_point import FOR_COUNTER_EVIDENCE, is_same_point

_KEY_FINDINGS = 5
_CANDIDATES = 8
_SURE = 0.9  # probability of a contradiction, read in both directions
_AGAINST = "criticism evidence against"


def with_counter_evidence(run: RunContext, evidence: Evidence, draft: Draft) -> tuple[Draft, list[Caveat]]:
    """Return the draft with what speaks against a key finding as the other side of a conflict, in its own words."""
    claims = {claim.id: claim for claim in draft.findings}
    leading = dict.fromkeys([*draft.summary, *(name for section in draft.sections for name in section.takeaway)])
    key = [claims[name] for name in leading if name in claims][:_KEY_FINDINGS]
    searches = in_parallel(run, lambda claim: _search(run, evidence, claim), key)
    checked = opposed = 0
    for claim, results in zip(key, searches, strict=True):
        evidence.add_retracted([paper for result in results for paper in result.retracted])
        found = [finding for result in results for finding in result.findings]
        try:
            rival = _rival(run, claim, [finding for finding in found if not evidence.is_retracted(finding.source)])
        except ModelUnavailableError:
            continue
        if any(not result.failed for result in results):
            checked += 1
        if rival:
            opposed += 1
            evidence.add(rival.sub_query, Consultation(findings=[rival]))
            draft = _with_rival(run, evidence, draft, claim, rival)
    text = f"Counter-evidence was sought for {checked} of {counted(len(key), 'key finding')}, and found for {opposed}."
    caveats = [Caveat(kind="scope", text=text)]
    if reason := run.models.missing.get("conflict_model"):
        caveats.append(Caveat(kind="limit", text=f"Counter-evidence could not be judged: {reason}."))
    return draft, caveats


def _search(run: RunContext, evidence: Evidence, claim: Claim) -> list[Consultation]:
    """Search the vault and the outside sources for what speaks against a claim.

    An outside query is made from an outside source's words, or else from the plan's. It is never made from the
    claim's, whose writer saw the vault.
    """
    sub, quote = evidence.sub_queries[claim.sub_query or ""], claim.citations[0]
    if sub.origin == "vault":
        sub = SubQuery(id=sub.id, text=evidence.question.in_full)
    said = claim.gist if claim.excerpt else quote.text
    is_public = run.request.share_vault or evidence.came_from_outside(quote.source)
    public = " ".join(noun_phrases(said)[:5]) if is_public else ""
    queries = {"vault": Query(text=said), "outside": Query(text=f"{shortened(public, 120) or sub.wording} {_AGAINST}")}
    point = SubQuery(id=sub.id, text=said, source_hints=sub.source_hints)  # only the extractive reasoner sees it
    places = run.sources.for_further_queries
    return [consult(run, evidence.question, point, names, queries[audience]) for audience, names in places.items()]


def _rival(run: RunContext, claim: Claim, found: list[Finding]) -> Finding | None:
    """Return the best finding from another source that contradicts the claim."""
    own = {quote.source for quote in claim.citations}
    near = [
        finding
        for finding in sorted(found, key=lambda finding: -finding.rank)
        if finding.source.id not in own
        and is_same_point(claim.gist, finding.text, FOR_COUNTER_EVIDENCE)
        and not is_about_another_case(claim.gist, finding.text)
    ][:_CANDIDATES]
    for finding in near:
        if have_different_figures(claim.gist, finding.text):
            return finding
        readings = infer_entailment(
            run.models, [(finding.text, claim.gist), (claim.gist, finding.text)], "conflict_model"
        )
        if min(reading.contradicts for reading in readings) >= _SURE:
            return finding
    return None


def _with_rival(run: RunContext, evidence: Evidence, draft: Draft, claim: Claim, rival: Finding) -> Draft:
    """Return the draft with the rival's key sentence quoted, and in conflict with the claim."""
    document = run.document(rival.source)
    sentences = document.between(rival.key_sentences[0], rival.quote.end)[:1]
    quote = document.quote(rival.source.id, sentences)

    def is_quoted_in(claim: Claim) -> bool:
        return any(own.source == quote.source and own.start <= quote.start < own.end for own in claim.citations)

    other = next(filter(is_quoted_in, draft.findings), None)
    if not other:
        excerpt = excerpt_of(document, sentences)
        added = Claim(
            id=f"against-{claim.id}",
            sub_query=claim.sub_query,
            text=text_of(excerpt),
            excerpt=excerpt,
            source_class=rival.source.source_class,
            citations=[quote],
            relevance=max(rival.relevance, RELEVANT),
        )
        gate = Gate(Checker(run.models), evidence.sources, run.document, "")
        if not (admitted := gate.admit(Draft(claims=[added])).claims):
            return draft
        other = admitted[0]
        sections = [
            each.replace(paragraphs=[*each.paragraphs, [other.id]]) if each.sub_query == other.sub_query else each
            for each in draft.sections
        ]
        draft = draft.replace(claims=[*draft.claims, other], sections=sections)
    is_known = any(other.id in conflict.claims for conflict in draft.conflicts)
    return draft if is_known else draft.replace(conflicts=[*draft.conflicts, Conflict(claims=[claim.id, other.id])])
