"""What a refresh found."""

from collections.abc import Iterator

from drp._records import Changes, Revisited
from drp._render.outline import Block, Bullets, Paragraph, Part
from drp._render.prose import Prose
from drp._text.words import counted, flat, listed, shortened


def what_changed(changes: Changes, prose: Prose) -> Part:
    return Part("other", "What Changed", list(_blocks(changes, prose)))


def still_holding(changes: Changes) -> Part:
    lines = [_line(each, with_reason=bool(each.quote)) for each in changes.holds]
    return Part("appendix", "What Still Holds", [Bullets(lines) if lines else Paragraph("Nothing.")])


def _blocks(changes: Changes, prose: Prose) -> Iterator[Block]:
    total = counted(len(changes.holds + changes.lost + changes.unchecked), "statement")
    tally = [f"still hold: {len(changes.holds)}", f"lost their support: {len(changes.lost)}"]
    tally += [f"could not be checked: {len(changes.unchecked)}"] * bool(changes.unchecked)
    yield Paragraph(
        f"The report of {changes.date} (run {changes.run_id}) quoted its sources for {total}. Of those, "
        f"{'; '.join(tally)}. New since then: {len(changes.new)}."
    )
    for lead, statements in (("Lost their support:", changes.lost), ("Could not be checked:", changes.unchecked)):
        if statements:
            yield Paragraph(lead=lead)
            yield Bullets([_line(each, with_reason=True) for each in statements])
    yield from (prose.paragraph([claim], "New:") for claim in changes.new)


def _line(statement: Revisited, with_reason: bool) -> str:
    now = f" Its nearest words now: “{shortened(flat(statement.quote), 300)}”" * bool(statement.quote)
    return f"“{statement.text}” ({listed(statement.locations)})" + f" {statement.reason}{now}" * with_reason
