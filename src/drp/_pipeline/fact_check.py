"""`--fact-check`: one search for counter-evidence to each key finding."""

from drp._documents.passages import excerpt_of, text_of
from drp._errors import ModelUnavailableError
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.searching import consult, in_parallel
from drp._records import Caveat, Claim, Conflict, Consultation, Draft, Finding, Query, Quote, SubQuery
from drp._records.source import starts_within
from drp._text.phrases import noun_phrases
from drp._text.words import counted, shortened
from drp._verify.checking import Checker
from drp._verify.checking.entailment import infer_entailment
from drp._verify.gate import Gate
from drp._verify.relevance import RELEVANT
from drp._verify.same_case import have_different_figures, is_about_another_case
from drp._verify.same_point import FOR_COUNTER_EVIDENCE, is_same_point

_KEY_FINDINGS = 5  # each costs a search of every source
_CANDIDATES = 8  # findings that are compared with one claim
_SURE = 0.9  # probability of a contradiction, read in both directions
_QUERY_PHRASES, _QUERY_CHARACTERS = 5, 120  # that an outside query takes from the claim's source
_AGAINST = "criticism evidence against"


def with_counter_evidence(run: RunContext, evidence: Evidence, draft: Draft) -> tuple[Draft, list[Caveat]]:
    """Return the draft with a conflict for each key finding that another source contradicts, and the caveats."""
    claims = _key_findings(draft)
    searches = in_parallel(run, lambda claim: _search(run, evidence, claim), claims)
    checked = opposed = 0
    for claim, results in zip(claims, searches, strict=True):
        found: list[Finding] = []
        for result in results:
            evidence.add_retracted(result.retracted)
            found += result.findings
        found = [finding for finding in found if not evidence.is_retracted(finding.source)]
        try:
            counter = _find_contradiction(run, claim, found)
        except ModelUnavailableError:
            continue
        if any(not result.failed for result in results):
            checked += 1
        if counter:
            opposed += 1
            evidence.add(counter.sub_query, Consultation(findings=[counter]))
            draft = _with_conflict(run, evidence, draft, claim, counter)
    sought = f"{checked} of {counted(len(claims), 'key finding')}"
    caveats = [Caveat(kind="scope", text=f"Counter-evidence was sought for {sought}, and found for {opposed}.")]
    if reason := run.models.missing.get("conflict_model"):
        caveats.append(Caveat(kind="limit", text=f"Counter-evidence could not be judged: {reason}."))
    return draft, caveats


def _key_findings(draft: Draft) -> list[Claim]:
    """Return the first few sourced claims of the summary and the takeaways."""
    claim_ids = list(draft.summary)
    for section in draft.sections:
        claim_ids += section.takeaway
    by_id = {claim.id: claim for claim in draft.findings}
    return [by_id[claim_id] for claim_id in dict.fromkeys(claim_ids) if claim_id in by_id][:_KEY_FINDINGS]


def _search(run: RunContext, evidence: Evidence, claim: Claim) -> list[Consultation]:
    """Search the vault and the outside sources for what speaks against a claim.

    An outside query is made from an outside source's words, or else from the plan's. It is never made from the
    claim's, whose writer saw the vault.
    """
    sub, quote = evidence.sub_queries[claim.sub_query or ""], claim.citations[0]
    if sub.origin == "vault":
        sub = SubQuery(id=sub.id, text=evidence.question.in_full)
    said = claim.gist if claim.excerpt else quote.text
    topic = ""
    if run.request.share_vault or evidence.came_from_outside(quote.source):
        topic = shortened(" ".join(noun_phrases(said)[:_QUERY_PHRASES]), _QUERY_CHARACTERS)
    queries = {"vault": Query(text=said), "outside": Query(text=f"{topic or sub.wording} {_AGAINST}")}
    point = SubQuery(id=sub.id, text=said, source_hints=sub.source_hints)  # only the extractive reasoner sees it
    places = run.sources.for_further_queries
    return [consult(run, evidence.question, point, names, queries[audience]) for audience, names in places.items()]


def _find_contradiction(run: RunContext, claim: Claim, found: list[Finding]) -> Finding | None:
    """Return the best finding from another source that contradicts the claim."""
    cited = {quote.source for quote in claim.citations}
    candidates = [
        finding
        for finding in sorted(found, key=lambda finding: -finding.rank)
        if finding.source.id not in cited
        and is_same_point(claim.gist, finding.text, FOR_COUNTER_EVIDENCE)
        and not is_about_another_case(claim.gist, finding.text)
    ]
    for finding in candidates[:_CANDIDATES]:
        if have_different_figures(claim.gist, finding.text):
            return finding
        both_ways = [(finding.text, claim.gist), (claim.gist, finding.text)]
        readings = infer_entailment(run.models, both_ways, "conflict_model")
        if min(reading.contradicts for reading in readings) >= _SURE:
            return finding
    return None


def _with_conflict(run: RunContext, evidence: Evidence, draft: Draft, claim: Claim, counter: Finding) -> Draft:
    """Return the draft with the counter-evidence's key sentence quoted, and in conflict with the claim."""
    document = run.document(counter.source)
    sentences = document.between(counter.key_sentences[0], counter.quote.end)[:1]
    quote = document.quote(counter.source.id, sentences)
    other_side = next((other for other in draft.findings if _quotes(other, quote)), None)
    if not other_side:
        excerpt = excerpt_of(document, sentences)
        added = Claim(
            id=f"against-{claim.id}",
            sub_query=claim.sub_query,
            text=text_of(excerpt),
            excerpt=excerpt,
            source_class=counter.source.source_class,
            citations=[quote],
            relevance=max(counter.relevance, RELEVANT),
        )
        gate = Gate(Checker(run.models), evidence.sources, run.document, asked="")
        admitted = gate.admit(Draft(claims=[added])).claims
        if not admitted:
            return draft
        other_side = admitted[0]
        draft = _with_claim(draft, other_side)
    if any(other_side.id in conflict.claims for conflict in draft.conflicts):
        return draft
    return draft.replace(conflicts=[*draft.conflicts, Conflict(claims=[claim.id, other_side.id])])


def _quotes(claim: Claim, quote: Quote) -> bool:
    """Return whether the quote begins within one of the claim's citations."""
    return any(starts_within(quote, cited) for cited in claim.citations)


def _with_claim(draft: Draft, claim: Claim) -> Draft:
    """Return the draft with the claim as the last paragraph of its sub-query's section."""
    sections = []
    for section in draft.sections:
        if section.sub_query == claim.sub_query:
            section = section.replace(paragraphs=[*section.paragraphs, [claim.id]])
        sections.append(section)
    return draft.replace(claims=[*draft.claims, claim], sections=sections)
