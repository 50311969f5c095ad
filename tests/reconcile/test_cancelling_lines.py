"""Lines that cancel need no entries only if they do so within a month."""

from decimal import Decimal

import pytest

from beanrecon.actions.answers import choices_for
from tests.booking.shop import invoice
from tests.ledgers import txn

PAID = txn("2026-03-10", "Payment of INV-1001", "500.00", other="Assets:Receivable", payee="Alder Foods")
ROWS = (
    "2026-03-10,DEPOSIT ALDER FOODS INV-1001,500.00\n"
    "2026-03-14,RETURNED ITEM ALDER FOODS INV-1001,-500.00\n"
    "{},ACH CREDIT ALDER FOODS INV-1001,500.00"
)


def bounced(ledger, paid_again):
    books = ledger(invoice("INV-1001") + PAID)
    books.statement(ROWS.format(paid_again), "--period", "2026-03-01..2026-04-30", "--closing-balance", "500")
    return books


def receivable(books, month):
    support = books.json("close", month)["support"]
    return sum(Decimal(each["balance"]) for each in support if each["account"] == "Assets:Receivable")


@pytest.mark.parametrize(("paid_again", "review"), [("2026-03-31", False), ("2026-04-01", True)])
def test_a_month_cannot_be_locked_between_a_bounce_and_the_new_payment(ledger, paid_again, review):
    books = bounced(ledger, paid_again)
    assert [group["review"] for group in books.groups("reversal")] == [review]
    assert books.json("close", "2026-03")["ready"] is not review
    assert bool(books.json("packet", "2026-03")["caveats"]) is review
    assert not books.json("packet", "2026-04")["caveats"]


def test_the_first_answer_leads_to_the_debt_at_the_month_end(ledger):
    books = bounced(ledger, "2026-04-13")
    [group] = [each for each in books.books().groups if each.review]
    assert [choice.action for choice in choices_for(group)] == ["reject", "confirm"]
    books.run("decide", group.id, "reject")
    returned, again = (books.run("book", "--accept", line.id).stdout for line in group.bank)
    assert '"Returned payment of INV-1001"' in returned and '"Payment of INV-1001"' in again
    assert not books.groups(review=True)
    assert (receivable(books, "2026-03"), receivable(books, "2026-04")) == (500, 0)


def test_both_can_be_left_unbooked_on_purpose(ledger):
    books = bounced(ledger, "2026-04-13")
    books.run("decide", books.groups("reversal")[0]["id"], "confirm")
    assert not books.groups(review=True)


def test_a_purchase_and_its_refund_in_the_next_month_are_both_booked(ledger):
    books = ledger(txn("2026-02-02", "Lunch", "-9.00", payee="Fern Cafe"))
    books.statement("2026-03-30,FERN CAFE,-12.55\n2026-04-02,FERN CAFE REVERSAL,12.55")
    assert len(books.json("book", "--accept-above", "0")["transactions"]) == 2
