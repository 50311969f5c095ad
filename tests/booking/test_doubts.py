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
    doubt = doubts.about(group.bank[0], replace(group, bounded=True), False)
    assert doubt.kind == "search_limit" and "cut short" in doubt.reason


def test_a_line_is_held_while_a_posting_of_its_amount_waits_under_another_name(ledger):
    fee = txn("2026-03-02", "Service fee", "-15.00", payee="Harbor Bank")
    books = ledger(fee + txn("2026-03-16", "Card payment", "-410.25", other=CARD, payee="Visa"))
    books.statement("2026-03-02,HARBOR BANK FEE,-15.00\n2026-03-16,HARBOR VISA AUTOPAY,-410.25")
    [proposal] = proposals(books)
    assert proposal["held"] == "maybe_in_books" and "pair them" in proposal["reason"]
    assert books.json("book", "--accept-above", "0")["transactions"] == []


def test_a_line_that_is_in_the_books_says_so(ledger):
    books = ledger(txn("2026-03-09", "Fern Cafe", "-12.55"))
    books.statement("2026-03-09,FERN CAFE,-12.55")
    assert doubt_about(books, "2026-03-09") == "in_books"


def test_lines_that_cancel_within_a_month_are_held(ledger):
    books = ledger()
    books.statement("2026-03-09,FERN CAFE,-12.50\n2026-03-10,FERN CAFE REVERSAL,12.50")
    assert doubt_about(books, "2026-03-09") == "cancelled"


@pytest.mark.parametrize(
    ("later_row", "held"),
    [
        ("2026-03-11,FERN CAFE LTD 0042,-12.55", "imported_twice"),
        ("2026-03-11,OAK GARAGE,-40.00", "withdrawn"),
    ],
)
def test_a_line_on_which_exports_disagree_is_held(ledger, later_row, held):
    books = ledger()
    books.statement("2026-03-02,RENT,-400.00\n2026-03-09,FERN CAFE,-12.55")
    books.statement(f"2026-03-02,RENT,-400.00\n{later_row}\n2026-03-20,FEE,-1.00", name="later.csv")
    assert held in [each["held"] for each in proposals(books)]


def test_a_line_that_two_branches_answered_differently_is_held(ledger):
    books = ledger()
    books.statement("2026-03-09,FERN CAFE,-12.55")
    loaded = books.books()
    [group] = loaded.groups
    loaded.decided.doubts[group.bank[0]] = "Two decisions disagree."
    assert (
        Doubts(loaded, {}, Fares(group.bank, lambda _: [])).about(group.bank[0], group, False).kind
        == "decision_in_doubt"
    )


def doubt_about(books, day):
    loaded = books.books()
    [line] = [line for group in loaded.groups for line in group.bank if str(line.date) == day]
    return Doubts(loaded, {}, Fares([line], lambda _: [])).about(line, loaded.group_of[line], False).kind
