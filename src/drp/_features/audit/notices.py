"""What an audit says about itself: its total, and what kept it from checking."""

from collections.abc import Iterator, Mapping, Sequence

from drp._features.audit.citations import Citation
from drp._text.words import counted, shortened

_EXAMPLES = 3


def summary_of(counts: Mapping[str, int], share: float) -> str:
    """Return the total. Where no statement got a verdict, a share of 0% would read as a finding."""
    tally = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    total = f"{counted(sum(counts.values()), 'statement')}: {tally}."
    if not any(counts[check] for check in ("supported", "partial", "unsupported", "contradicted")):
        return f"{total} Nothing could be checked."
    aside = ", inferences aside" if counts["inferred"] else ""
    return f"{total} {int(share * 100 + 1e-9)}% supported{aside}."


def notices_for(citations: Sequence[Citation], unreadable: Mapping[str, str]) -> Iterator[str]:
    """Yield what kept the audit from checking, each with its fix."""
    targets = {citation.target for citation in citations if citation.target}
    if not citations:
        yield "No statement cites a source. Export the report with its links, or ask the assistant to add them."
    if targets and targets.issubset(unreadable):
        yield (
            "No source could be read, so this says nothing about whether the report is right. "
            "The reason for each source is listed."
        )
    if markers := [citation.label for citation in citations if not citation.target]:
        yield (
            f"{missing_address_notice(markers)} Export the report with its sources, "
            "or add a numbered list that gives each one's link or file."
        )


def missing_address_notice(markers: Sequence[str]) -> str:
    """Return the sentence that names the markers which lead nowhere."""
    distinct = list(dict.fromkeys(markers))
    examples = [shortened(marker, 40) for marker in distinct[:_EXAMPLES]]
    more = ", …" if len(distinct) > _EXAMPLES else ""
    count = counted(len(distinct), "citation marker has", "citation markers have")
    return f"{count} no address: {', '.join(examples)}{more}."
