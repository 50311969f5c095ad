"""The reason that is given for a line with the verdict ALREADY_MATCHED."""

from dataclasses import replace

import pytest

from beanrecon.actions.booking.accepting import book_payment
from beanrecon.actions.booking.doubts import Doubts, Fares
from tests.booking.shop import proposals
from tests.ledgers import CARD, txn


@pytest.mark.parametrize(
    ("entries", "rows", "held", "words"),
    [
        (
            txn("2026-03-09", "Fern Cafe", "-12.50"),
            "2026-03-09,FERN CAFE,-21.50",
            "maybe_in_books",
            "possibly in the books",
        ),
        (
            txn("2026-03-09", "Fern Cafe", "-12.50"),
            "2026-03-09,FERN CAFE,-12.50\n2026-03-09,FERN CAFE,-12.50",
            "charged_twice",
            "possibly paid twice",
        ),
        (
            txn("2026-03-09", "Fern Cafe", "-12.50", CARD),
            "2026-03-09,FERN CAFE,-12.50",
            "misplaced",
            "possibly booked wrongly",
        ),
    ],
)
def test_a_held_line_keeps_its_code_and_says_why(ledger, entries, rows, held, words):
    books = ledger(entries)
    books.statement(rows)
    assert [(each["verdict"], each["held"]) for each in proposals(books)] == [("ALREADY_MATCHED", held)]
    text = books.run("book").output
    assert f"1 line left: 1 {words}." in text
    assert ("in the books already" in text) == (held == "maybe_in_books")


def test_lines_that_cancel_are_not_said_to_be_in_the_books(ledger):
    books = ledger()
    books.statement("2026-03-09,FERN CAFE,-12.50\n2026-03-10,FERN CAFE REVERSAL,12.50")
    loaded = books.books()
    [group] = loaded.groups
    ruling, _ = book_payment(loaded, group.bank[0])
    assert ruling.verdict == "ALREADY_MATCHED"
    assert ruling.reason.startswith("It is not in the books: another line cancels it")


def test_a_search_that_was_cut_short_is_given_as_the_reason(ledger):
    books = ledger()
    books.statement("2026-03-09,FERN CAFE,-12.50")
    loaded = books.books()
    [group] = loaded.groups
    doubts = Doubts(loaded, {}, Fares(group.bank, lambda _: []))
    assert doubts.about(group.bank[0], group, False) is None
    assert "cut short" in doubts.about(group.bank[0], replace(group, bounded=True), False).reason


def test_a_line_is_held_while_a_posting_of_its_amount_waits_under_another_name(ledger):
    fee = txn("2026-03-02", "Service fee", "-15.00", payee="Harbor Bank")
    books = ledger(fee + txn("2026-03-16", "Card payment", "-410.25", other=CARD, payee="Visa"))
    books.statement("2026-03-02,HARBOR BANK FEE,-15.00\n2026-03-16,HARBOR VISA AUTOPAY,-410.25")
    [proposal] = proposals(books)
    assert proposal["held"] == "maybe_in_books" and "pair them" in proposal["reason"]
    assert books.json("book", "--accept-above", "0")["transactions"] == []
