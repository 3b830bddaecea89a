import csv
import datetime
import io
import random

import limits
import openpyxl
import pytest
from fuzz_targets import sound
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from drp._documents import read_document
from drp._documents.office.number_formats import format_value
from drp._errors import UnreadableError

PRICES = [["Item", "Cost", "Supplier"], ["Oak shelf", "84,50", "Yard; north"], ["Café stool", "31", "Market"]]
READ = ["Item: Oak shelf; Cost: 84,50; Supplier: Yard; north", "Item: Café stool; Cost: 31; Supplier: Market"]


def as_csv(rows, separator=",", encoding="utf-8"):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return read_document(text.getvalue().encode(encoding), ".csv")


def as_xlsx(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return read_document(saved.getvalue(), ".xlsx")


def texts(document):
    return [sentence.text for sentence in document.sentences]


either_format = pytest.mark.parametrize("saved", [as_csv, as_xlsx])


@either_format
@pytest.mark.parametrize("seed", range(10))
def test_words_come_out_in_order(saved, seed):
    chance = random.Random(seed)
    width = chance.randint(1, 6)
    forms = ["", "w{}", "{}", 'a{}, "b";\nc']
    rows = [[chance.choice(forms).format(chance.randrange(10**6)) for _ in range(width)] for _ in range(30)]
    document = saved(rows)
    sound(document)
    assert document.text.removeprefix("Sheet").split() == " ".join(cell for row in rows for cell in row).split()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding_reads_alike(separator, encoding):
    assert texts(as_csv([["Prices, spring"], *PRICES], separator, encoding)) == ["Prices, spring", *READ]


def test_a_declared_separator_is_used():
    assert texts(read_document(b"sep=:\nItem:Cost\nOak, red:4\n", ".csv")) == ["Item: Oak, red; Cost: 4"]


@either_format
@pytest.mark.parametrize(
    "rows",
    [
        [[], [], *PRICES, [], ["", "", ""]],
        [line for row in PRICES for line in (row, [])],
        [["", row[0], "", *row[1:], ""] for row in PRICES],
        [["Prices"], [], *PRICES, [], ["All prices include tax"]],
        [["Prices", "", ""], ["Spring", "", ""], *PRICES],
        [*PRICES[:2], [], ["Seating"], [], PRICES[2]],
    ],
)
def test_empty_rows_and_columns_and_titles_change_no_row(saved, rows):
    assert [text for text in texts(saved(rows)) if "Cost" in text] == READ


@either_format
@pytest.mark.parametrize(
    "rows",
    [
        [*PRICES, [], ["Day", "Sold"], ["Monday", "4"]],
        [*PRICES, ["", "", "", "Day", "Sold"], ["", "", "", "Monday", "4"]],
        [[*PRICES[0], "", "Day", "Sold"], [*PRICES[1], "", "Monday", "4"], PRICES[2]],
    ],
    ids=["below", "at a corner", "beside"],
)
def test_each_table_of_a_sheet_has_its_own_header(saved, rows):
    assert texts(saved(rows)) == [*READ, "Day: Monday; Sold: 4"]


@either_format
def test_a_first_row_of_values_is_no_header(saved):
    assert texts(saved([["Oak", "84"], ["Pine", "31"]])) == ["Oak — 84", "Pine — 31"]
    assert texts(saved([["Wood", "2024"], ["Pine", "31"]])) == ["Wood: Pine; 2024: 31"]


MOMENT = datetime.datetime(2024, 3, 5, 14, 7)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0%", "13%"),
        (0.07, "0.0%", "7.0%"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-1234, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_)', "$(1,234)"),
        (-5, "0;[Red]0", "-5"),
        (2_500_000, '0.0,," m"', "2.5 m"),
        (501, "00000", "00501"),
        (5551234, "000-0000", "555-1234"),
        (1_200_000, "0.00E+00", "1.20E+06"),
        (0.75, "# ?/?", "0.75"),
        (True, "General", "TRUE"),
        (MOMENT, "mm-dd-yy", "2024-03-05"),
        (MOMENT, "d mmmm yyyy", "5 March 2024"),
        (MOMENT, "mmm-yy", "Mar-24"),
        (MOMENT, "dd/mm/yyyy hh:mm", "05/03/2024 14:07"),
        (MOMENT.time(), "h:mm AM/PM", "2:07 PM"),
        (datetime.timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    ],
)
def test_a_value_reads_as_its_format_shows_it(value, number_format, shown):
    assert format_value(value, number_format) == shown


def test_a_workbook_reads_as_it_is_shown():
    def change(sheet):
        sheet.title = "Hives"
        sheet["B2"].number_format, sheet["C2"].number_format = "0%", "d mmm yyyy"
        sheet["B3"].font = Font(strike=True)
        sheet["C3"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
        sheet.merge_cells("A2:A3")
        hidden = sheet.parent.create_sheet("Old")
        hidden["A1"], hidden.sheet_state = "Secret", "hidden"

    document = as_xlsx([["Hive", "Loss", "Seen"], ["North", 0.25, MOMENT], [None, "gone"]], change)
    assert texts(document) == ["Hive: North; Loss: 25%; Seen: 5 Mar 2024", "Hive: North; Seen: 10⁶"]
    assert {sentence.heading for sentence in document.sentences} == {"Hives"}


def test_a_formula_gives_its_saved_result_or_is_reported():
    document = read_document(limits.workbook([b"<row><c><f>1+1</f><v>2</v></c><c><f>2+2</f><v/></c></row>"]), ".xlsx")
    assert (texts(document), document.metadata.unread) == (["2"], "no result is saved for 1 formula")


def test_the_empty_cells_that_a_sheet_claims_are_not_laid_out():
    first = b'<row r="1"><c r="A1"><v>7</v></c></row>'
    assert texts(read_document(limits.workbook([first, limits.LAST_CELL]), ".xlsx")) == ["7", "1"]


@pytest.mark.parametrize(
    ("suffix", "make", "reason"),
    [
        (".csv", lambda: b"a,b\n" * 50_001, "100,000 filled cells"),
        (".csv", lambda: b"a," * 2000 + b"\nb" * 600 + b"\nb,c", "1,000,000 cells"),
        (".csv", lambda: b'a,b\nc,"d\ne,f\n', "quotation mark in line 2"),
        (".xlsx", lambda: limits.workbook([limits.TEN_CELLS] * 10_001), "100,000 filled cells"),
        (".xlsx", lambda: limits.workbook([b" " * 10**6] * 50), "when unpacked"),
        (".xlsx", lambda: limits.word([]), "not an Excel workbook"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(suffix, make, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_document(make(), suffix)
