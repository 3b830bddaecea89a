"""A report's statements, each with what it cites."""

from drp._audit.any_report import read_any_report
from drp._audit.excerpts import QuotedExcerpt
from drp._audit.own_report import is_own_report, read_own_report
from drp._audit.reading import Assertion, Reading
from drp._decoding import well_formed
from drp._documents.limits import MARKS, within_limits
from drp._errors import UnreadableError, UsageError
from drp._text.words import composed, counted


def read_report(markdown: str) -> Reading:
    try:
        text = composed(well_formed(within_limits(markdown)))
        MARKS.check(sum(map(text.count, "\\`[<&*_")))
        reading = read_own_report(text) if is_own_report(text) else read_any_report(text.replace("\xa0", " "))
    except UnreadableError as error:
        raise UsageError(f"The report cannot be read: {error}. Check it in parts.") from error
    reading.statements.sort(key=lambda statement: statement.line)
    reading.skipped.sort(key=lambda skipped: skipped.line)
    if own_words := sum(skipped.kind == "drp" for skipped in reading.skipped):
        reading.notices.append(
            f"The report has drp's form, so {counted(own_words, 'line')} of caveats, bibliography and record "
            "count as drp's own words. They are listed, and not checked."
        )
    return reading


def statements(markdown: str) -> list[Assertion | QuotedExcerpt]:
    return read_report(markdown).statements
