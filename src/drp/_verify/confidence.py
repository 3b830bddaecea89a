"""A claim's confidence, from the number and provenance of its sources."""

from collections.abc import Mapping

from drp._records import Claim, Confidence, Draft, Source
from drp._verify.independence import SourceClusters

_SOUND_WEIGHT = 0.8  # of provenance: above a forum, below an ordinary site


def confidence_of(claim: Claim, draft: Draft, sources: Mapping[str, Source], clusters: SourceClusters) -> Confidence:
    """Return HIGH when independent sources agree, MEDIUM for one sound source with context, else LOW."""
    if claim.source_class not in ("VAULT", "WEB") or claim.check != "supported":
        return "LOW"
    is_disputed = any(conflict.is_firm and claim.id in conflict.claims for conflict in draft.conflicts)
    if clusters.count(draft.backers(claim)) > 1:
        return "MEDIUM" if is_disputed else "HIGH"
    has_context = len(draft.findings_for(claim.sub_query or "")) > 1
    source = sources[claim.citations[0].source]
    is_sound = source.weight >= _SOUND_WEIGHT and not source.is_hearsay
    return "MEDIUM" if is_sound and has_context and not is_disputed else "LOW"
