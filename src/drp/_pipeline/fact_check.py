"""`--fact-check`: one search for counter-evidence to each key finding."""

from drp._documents.passages import excerpt_of, text_of
from drp._errors import ModelUnavailableError
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.fan_out import in_parallel
from drp._pipeline.searching import consult
from drp._records import Caveat, Claim, Conflict, Consultation, Draft, Finding, Query, SubQuery
from drp._text.phrases import noun_phrases
from drp._text.words import counted, overlap, shortened, term_set
from drp._verify.checking import Checker
from drp._verify.checking.entailment import infer
from drp._verify.gate import Gate
from drp._verify.points import differing_figures, is_about_another_case
from drp._verify.relevance import RELEVANT

_KEY_FINDINGS = 5
_CANDIDATES = 8
_SAME_POINT = 0.2  # overlap of terms
_SURE = 0.9
_AGAINST = "criticism evidence against"


def with_counter_evidence(run: RunContext, evidence: Evidence, draft: Draft) -> Draft:
    """What speaks against a finding joins it as the other side of a conflict, in its source's own words."""
    claims = {claim.id: claim for claim in draft.findings}
    leading = dict.fromkeys([*draft.summary, *(name for section in draft.sections for name in section.takeaway)])
    key = [claims[name] for name in leading if name in claims][:_KEY_FINDINGS]
    results = in_parallel(run, lambda claim: _search(run, evidence, claim), key)
    checked = opposed = 0
    for claim, brought in zip(key, results, strict=True):
        evidence.retracted |= {p.doi or p.title: p for condensed in brought for p in condensed.retracted}
        try:
            rival = _rival(run, claim, [f for c in brought for f in c.findings if not evidence.is_retracted(f.source)])
        except ModelUnavailableError:
            continue
        checked += any(not condensed.failed for condensed in brought)
        if rival:
            evidence.add(rival.sub_query, Consultation(findings=[rival]))
            draft, opposed = _with_rival(run, evidence, draft, claim, rival), opposed + 1
    text = f"Counter-evidence was sought for {checked} of {counted(len(key), 'key finding')}, and found for {opposed}."
    run.caveats.append(Caveat(kind="scope", text=text))
    return draft


def _search(run: RunContext, evidence: Evidence, claim: Claim) -> list[Consultation]:
    """An outside query is made from an outside source's words, or else from the plan's. Never from the claim's,
    whose writer saw the vault."""
    sub, quote = evidence.sub_queries[claim.sub_query or ""], claim.citations[0]
    sub = sub if sub.origin != "vault" else SubQuery(id=sub.id, text=evidence.question.in_full)
    said = claim.gist if claim.excerpt else quote.text
    is_public = run.request.share_vault or evidence.came_from_outside(quote.source)
    public = " ".join(noun_phrases(said)[:5]) if is_public else ""
    asks = {
        "vault": Query(text=said),
        "outside": Query(text=f"{shortened(public, 120) or sub.wording} {_AGAINST}"),
    }
    point = SubQuery(id=sub.id, text=said, source_hints=sub.source_hints)  # only the local reasoner sees it
    question = evidence.question
    return [consult(run, question, point, names, asks[to]) for to, names in run.audiences(again=True).items()]


def _rival(run: RunContext, claim: Claim, found: list[Finding]) -> Finding | None:
    own = {quote.source for quote in claim.citations}
    near = [
        finding
        for finding in sorted(found, key=lambda finding: -finding.rank)
        if finding.source.id not in own
        and overlap(term_set(finding.text), term_set(claim.gist)) >= _SAME_POINT
        and not is_about_another_case(claim.gist, finding.text)
    ][:_CANDIDATES]
    for finding in near:
        if differing_figures(claim.gist, finding.text):
            return finding
        readings = infer(run.models, [(finding.text, claim.gist), (claim.gist, finding.text)], "conflict_model")
        if min(reading.contradicts for reading in readings) >= _SURE:
            return finding
    return None


def _with_rival(run: RunContext, evidence: Evidence, draft: Draft, claim: Claim, rival: Finding) -> Draft:
    document = run.document(rival.source)
    sentences = document.between(rival.key_sentences[0], rival.quote.end)[:1]
    quote = document.quote(rival.source.id, sentences)
    quoting = (
        c for c in draft.findings for q in c.citations if q.source == quote.source and q.start <= quote.start < q.end
    )
    if not (other := next(quoting, None)):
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
            s.replace(paragraphs=[*s.paragraphs, *([[other.id]] if s.sub_query == other.sub_query else [])])
            for s in draft.sections
        ]
        draft = draft.replace(claims=[*draft.claims, other], sections=sections)
    is_known = any(other.id in conflict.claims for conflict in draft.conflicts)
    return draft if is_known else draft.replace(conflicts=[*draft.conflicts, Conflict(claims=[claim.id, other.id])])
