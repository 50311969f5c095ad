"""An opening difference that cheques and deposits from before the first statement explain."""

import pytest

from tests.fava.browsing import Site, text_of
from tests.ledgers import BANK, txn


@pytest.fixture
def started(ledger):
    """Books that have 500.00 when March starts, with a bank that has `bank`."""

    def start(bank):
        books = ledger(
            txn("2026-01-02", "Grant", "740.00")
            + txn("2026-02-20", "Cheque 103", "-90.00")
            + txn("2026-02-24", "Cheque 104", "-150.00")
            + txn("2026-03-05", "Rent", "-400.00")
        )
        books.statement(f"2026-03-05,RENT,-400.00,{bank - 400}.00", header="Date,Description,Amount,Balance")
        return books

    return start


def outstanding(books):
    [proof] = books.books().proofs
    return proof.opening_difference, proof.outstanding_payments


def test_opening_names_the_cheque_and_the_command_that_declares_it(started):
    books = started(650)
    refusal = " ".join(books.run("opening", BANK, code=2).output.split())
    assert 'explained if 2026-02-24 -150.00 "Cheque 104" had not cleared by 2026-02-28' in refusal
    books.run("decide", *refusal.split("decide main.beancount ")[1].replace("`", " ").split()[:2])
    assert outstanding(books) == (0, -150)


@pytest.mark.parametrize(("bank", "flags"), [(650, ["--anyway"]), (651, [])])
def test_it_goes_to_equity_on_request_or_if_nothing_explains_it(started, bank, flags):
    books = started(bank)
    books.run("opening", BANK, *flags, code=0)
    assert outstanding(books) == (0, 0)


def test_the_review_declares_two_cheques_with_one_key(started):
    books = started(740)
    assert '"Cheque 104" and 2026-02-20 -90.00 "Cheque 103"' in books.run("review", input="o").output
    assert outstanding(books) == (0, -240)


def test_fava_offers_the_explanation_first_and_any_other_posting_after_it(started):
    books = started(740)
    site = Site(books.path)
    page = site.view("reconcile")
    options = page.select(".proof option")
    assert [text_of(each) for each in options] == [
        "Those 2 postings",
        "2026-02-24 -150.00 Cheque 104",
        "2026-02-20 -90.00 Cheque 103",
        "2026-01-02 740.00 Grant",
    ]
    site.press(page, "Declare outstanding", rows=options[2]["value"])
    assert outstanding(books) == (150, -90)
