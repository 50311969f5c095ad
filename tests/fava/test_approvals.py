"""A refund on a statement, from its import to its answer."""

import pytest

from tests.booking.shop import balance
from tests.booking.test_queue import PAID
from tests.fava.browsing import Site, text_of
from tests.ledgers import BANK


@pytest.fixture
def books(ledger):
    books = ledger(PAID)
    books.statement("2026-03-20,REFUND INV-1,-30.00")
    return books


def test_a_refund_is_in_approvals_at_once_and_again_after_an_undo(books):
    site = Site(books.path)
    assert "Approvals 1" in text_of(site.view("reconcile"))
    approved = site.press(site.view("reconcile", show="approvals"), "Approve")
    assert balance(books, "Assets:Receivable") == {}
    site.post(action="undo", records=" ".join(approved["undo"]), version=site.version())
    assert "Approvals 1" in text_of(site.view("reconcile"))
    assert balance(books, BANK) == {"USD": 530}


@pytest.mark.parametrize("view", ["reconcile", "book"])
def test_a_rejected_refund_has_no_usual_answer(books, view):
    site = Site(books.path)
    site.press(site.view("reconcile", show="approvals"), "Reject", why="Not ours")
    item = site.view(view, q="refund").select_one(".item")
    assert "rejected as a refund" in text_of(item)
    assert not item.select(".primary")
    site.press(item, "Book", 422)
    assert "Not ours" in site.press(item, "Book", 422, account="Assets:Receivable")["message"]
    assert balance(books, BANK) == {"USD": 530}
