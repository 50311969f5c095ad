"""Text PDFs, which are accepted only when their balances prove the reading."""

import datetime
import sys

import pytest

from beanrecon_importers.model import StatementError
from tests.importers.samples import ends, pdf, rows, texts

COLUMNS = [
    """
    Account number: 11112222           Period: 1 December 2025 to 31 January 2026
    Opening balance    £1,000.00       Closing balance    £845.50

    Date      Details                      Paid out     Paid in     Balance
    01 Dec    Balance brought forward                              1,000.00
    30 Dec    RENT                           200.00
              STORE 12                         4.50                  795.50
              Balance carried forward                                795.50
    """,
    """
    Date      Details                      Paid out     Paid in     Balance
              Balance brought forward                                795.50
    02 Jan    ALDER FOODS
              INVOICE 7                                   50.00      845.50
    Page 2 of 2
    """,
]
SECTIONS = """
    March 1 - March 31, 2026
    Beginning Balance                    $500.00
    Deposits and Additions               1,000.00
    Ending Balance                       $1,165.00

    DEPOSITS AND ADDITIONS
    03/02   Client payment                        $1,000.00
    Total Deposits and Additions                  $1,000.00
    CHECKS PAID
    2004   03/05   100.00      2005   03/06   200.00
    ELECTRONIC WITHDRAWALS
    03/09   Hosting                                   35.00
            Order 77
    DAILY ENDING BALANCE
    03/02   1,500.00     03/05   1,400.00
"""
CARD = """
    Opening/Closing Date   02/16/26 - 03/15/26
    Previous Balance       $100.00
    New Balance            $42.00
    Minimum Payment Due    $25.00

    02/20  02/21   Bank transfer                    -100.00
    03/01  03/03   NEW BALANCE                        12.00
    03/04  03/05   HOTEL PARIS EUR 27.00              30.00
"""
UNSIGNED = """
    Statement period 2026-03-01 to 2026-03-31
    Opening balance 100.00
    2026-03-02 Coffee       4.00     96.00
    2026-03-03 Refund      10.00    106.00
    Closing balance 106.00
"""
GERMAN = """
    Kontostand am 28.02.2026                    1.000,00 H
    02.03.  02.03.  Miete                         400,00 S
    15.03.  16.03.  Gehalt                      2.000,00 H
    Kontostand am 31.03.2026                    2.600,00 H
"""


def test_columns_over_two_pages_and_a_year_end(read):
    statement = read(pdf(*COLUMNS))
    assert rows(statement) == ["2025-12-30 -200.00", "2025-12-30 -4.50", "2026-01-02 50.00"]
    assert texts(statement) == ["RENT", "STORE 12", "ALDER FOODS INVOICE 7"]
    assert (ends(statement), statement.currency, statement.account_number) == (
        ("1000.00", "845.50"),
        "GBP",
        "11112222",
    )
    assert (statement.start, statement.end) == (datetime.date(2025, 12, 1), datetime.date(2026, 1, 31))


def test_sections_give_the_signs(read):
    statement = read(pdf(SECTIONS))
    assert rows(statement) == [
        "2026-03-02 1000.00",
        "2026-03-05 -100.00",
        "2026-03-06 -200.00",
        "2026-03-09 -35.00",
    ]
    assert (statement.lines[1].cheque, texts(statement)[3]) == ("2004", "Hosting Order 77")


@pytest.mark.parametrize("liability", [True, None])
def test_a_card_shows_what_is_owed(read, liability):
    statement = read(pdf(CARD), liability=liability)
    assert rows(statement) == ["2026-02-21 100.00", "2026-03-03 -12.00", "2026-03-05 -30.00"]
    assert (ends(statement), statement.problems) == (("-100.00", "-42.00"), ())


def test_the_running_balance_gives_the_signs(read):
    assert rows(read(pdf(UNSIGNED))) == ["2026-03-02 -4.00", "2026-03-03 10.00"]


@pytest.mark.parametrize("gap", [" ", "    "])
def test_a_description_that_starts_with_a_number_is_not_a_year(read, gap):
    statement = read(pdf(UNSIGNED.replace("2026-03-02 Coffee", f"Mar 2{gap}25 Main St")))
    assert (rows(statement)[0], texts(statement)[0]) == ("2026-03-02 -4.00", "25 Main St")


def test_marks_give_the_signs(read):
    statement = read(pdf(GERMAN))
    assert (rows(statement), ends(statement)) == (
        ["2026-03-02 -400.00", "2026-03-15 2000.00"],
        ("1000.00", "2600.00"),
    )


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        (COLUMNS[:1], "don't lead from its opening balance of 1,000.00 to its closing balance of 845.50"),
        ([SECTIONS.replace("35.00", "53.00")], "don't lead"),
        ([UNSIGNED.replace("Opening balance 100.00", "Welcome")], "doesn't state both"),
        (["", ""], "is a scan"),
    ],
)
def test_what_cannot_be_proved_is_refused(read, pages, cause):
    with pytest.raises(StatementError, match=cause):
        read(pdf(*pages))


def test_without_the_extra_the_remedy_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pdfplumber", None)
    with pytest.raises(StatementError, match="pip install pdfplumber"):
        read(pdf(UNSIGNED))


def drawn(*commands):
    """The page UNSIGNED without its first row's figures, with more text drawn on it."""
    page = UNSIGNED.replace("4.00     96.00", "")
    extra = " ET BT /F1 9 Tf " + " ".join(f"{matrix} Tm ({text}) Tj" for matrix, text in commands)
    plain = pdf(page + " " * len(extra))  # the spaces keep the file's length and offsets
    return plain.replace(b" " * len(extra) + b") ' ET", b") '" + extra.encode() + b" ET")


@pytest.mark.parametrize(
    "commands",
    [
        pytest.param([("1 0 0 1 181 756", "4.00     96.00")], id="figures a little above their line"),
        pytest.param(
            [("1 0 0 1 181 752", "4.00     96.00"), ("1 0 0 1 181.3 752", "4.00     96.00")],
            id="bold type that is printed twice",
        ),
        pytest.param(
            [("1 0 0 1 181 752", "4.00     96.00"), ("0.9 0.4 -0.4 0.9 170 742", "COPY 2026")],
            id="a watermark",
        ),
    ],
)
def test_habits_of_printing_change_nothing(read, commands):
    statement = read(drawn(*commands))
    assert (rows(statement), texts(statement)) == (
        ["2026-03-02 -4.00", "2026-03-03 10.00"],
        ["Coffee", "Refund"],
    )
