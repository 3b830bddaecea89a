"""What a refresh found."""

from collections.abc import Iterator

from drp._records import Changes, Revisited
from drp._report.outline import Block, Bullets, Paragraph, Part
from drp._report.prose import ClaimLayout
from drp._text.words import counted, flat, listed, shortened


def what_changed(changes: Changes, prose: ClaimLayout) -> Part:
    return Part("other", "What Changed", list(_blocks(changes, prose)))


def still_holding(changes: Changes) -> Part:
    lines = [_line(each, with_reason=bool(each.quote)) for each in changes.holds]
    return Part("appendix", "What Still Holds", [Bullets(lines) if lines else Paragraph("Nothing.")])


def _blocks(changes: Changes, prose: ClaimLayout) -> Iterator[Block]:
    total = counted(len(changes.holds + changes.lost + changes.unchecked), "statement")
    tally = [
        counted(len(changes.holds), "still holds", "still hold"),
        counted(len(changes.lost), "has lost its support", "have lost their support"),
        *([f"{len(changes.unchecked)} could not be checked"] if changes.unchecked else []),
    ]
    in_summary = len(prose.printed.intersection(changes.new))
    where = f", {in_summary} of them in the summary" if in_summary else ""
    yield Paragraph(
        f"The report of {changes.date} (run {changes.run_id}) took {total} from its sources: {listed(tally)}. "
        f"{counted(len(changes.new), 'statement is', 'statements are')} new{where}."
    )
    for lead, statements in (("Lost their support:", changes.lost), ("Could not be checked:", changes.unchecked)):
        if statements:
            yield Paragraph(lead=lead)
            yield Bullets([_line(each, with_reason=True) for each in statements])
    if changes.added:
        yield Paragraph(lead="Added to the passages below:")
        yield Bullets([_line(each, with_reason=False) for each in changes.added])
    in_place = {each.id for each in changes.added}
    yield from prose.blocks([claim for claim in changes.new if claim not in in_place], "New:")


def _line(statement: Revisited, with_reason: bool) -> str:
    now = f" Its nearest words now: “{shortened(flat(statement.quote), 300)}”" if statement.quote else ""
    return f"“{shortened(flat(statement.text), 300)}” ({listed(statement.locations)})" + (
        f" {statement.reason}{now}" if with_reason else ""
    )
