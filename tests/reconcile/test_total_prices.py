"""Beancount fills in the blank side of `3.00 EUR @@ 10.00 USD` as -9.999..., which is no difference."""

from decimal import Decimal

import pytest

from beanrecon.core.money import without_residue
from tests.ledgers import BANK, txn

FILLED_IN = "-9.999999999999999999999999999"
OPENING = txn("2026-02-28", "Opening", 12, other="Equity:Opening-Balances")


def purchase(account=BANK, meta=""):
    return (
        f'\n2026-03-05 * "Cloudhost" "Hosting"\n{meta}  Expenses:Other 3.00 EUR @@ 10.00 USD\n  {account}\n'
    )


def with_statement(books, row="2026-03-05,CLOUDHOST,-10.00,2.00"):
    books.statement(row, "--period", "2026-03-01..2026-03-31", header="Date,Description,Amount,Balance")
    return books


@pytest.mark.parametrize(
    ("amount", "currency", "expected"),
    [
        (FILLED_IN, "USD", "-10.00"),
        ("6000.000000000000000000000000", "EUR", "6000.00"),
        ("1499.999999999999999999999999", "JPY", "1500"),
        ("-0.000000000000000000000000001", "USD", "0.00"),
        ("20.369337", "USD", "20.369337"),
        ("3.333333333333333333333333333", "USD", "3.333333333333333333333333333"),
        ("2.000000000000000001", "ETH", "2.000000000000000001"),
    ],
)
def test_only_the_error_of_a_division_is_taken_off(amount, currency, expected):
    assert f"{without_residue(Decimal(amount), currency):f}" == expected


def test_the_posting_matches_and_the_month_closes_on_plain_figures(ledger):
    books = with_statement(ledger(OPENING + purchase()))
    report = books.json("reconcile", code=0)
    assert [(group["bucket"], group["review"]) for group in report["groups"]] == [("matched", False)]
    assert [(proof["book_balance"], proof["unexplained"]) for proof in report["proofs"]] == [("2.00", "0.00")]
    books.run("close", "2026-03", "--lock", code=0)
    assert books.errors() == []
    packet = books.run("packet", "2026-03", "--json").stdout
    assert "9999" not in packet
    assert "0000000" not in packet


def test_a_stored_decision_that_names_the_long_amount_still_holds(ledger):
    books = with_statement(ledger(OPENING + purchase()), "2026-03-05,CLOUDHOST,-10.50,1.50")
    [group] = books.groups(review=True)
    books.run("decide", group["id"], "confirm")
    [log] = books.folder.glob("recon/log/*")
    books.edit(f"{BANK} -10.00", f"{BANK} {FILLED_IN}", log)
    books.edit("difference: -0.50", "difference: -0.500000000000000000000000001", log)
    assert (books.groups(review=True), books.errors()) == ([], [])


def test_the_round_amount_pays_such_a_bill_exactly(ledger):
    bill = purchase("Liabilities:Payable", '  invoice: "B-1042"\n')
    books = with_statement(ledger(OPENING + bill), "2026-03-20,CLOUDHOST B-1042,-10.00,2.00")
    assert "It pays the 10.00 USD due" in books.run("book").output
