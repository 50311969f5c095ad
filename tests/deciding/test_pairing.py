"""Rows that are paired by hand although their amounts differ."""

import pytest

from tests.booking.shop import balance
from tests.ledgers import BANK, Ledger, txn

DINNERS = (("Lunch", "-50.00"), ("Dinner", "-51.00"))


@pytest.fixture
def books(tmp_path):
    books = Ledger(tmp_path, txn("2026-01-05", "Sign", "-100.00", payee="Bob Ames"))
    books.statement("2026-01-02,FEE,-1.00\n2026-03-31,ZQX,-130.00")
    return books


def pair(books, *flags, code=0):
    rows = {row["description"]: row["id"] for each in books.groups() for row in each["bank"] + each["ledger"]}
    return books.run("decide", rows["ZQX"], "pair", rows["Sign"], *flags, code=code)


def differences(books):
    return [(each["difference"], each["review"]) for each in books.groups() if each["ledger"]]


def test_a_difference_stays_open_and_the_commands_that_settle_it_are_shown(books):
    shown = pair(books).stdout
    [group] = books.groups("amount_difference", review=True)
    assert "-30.00 USD is not booked" in group["reason"]
    assert f"{group['id'][:8]} book Expenses:Other" in shown and f"{group['id'][:8]} confirm" in shown
    books.run("decide", group["id"], "book", code=0)
    assert (differences(books), balance(books, "Expenses:Other")) == ([("0.00", False)], {"USD": 130})


def test_json_names_the_open_difference(books):
    assert '"open_difference": "-30.00"' in pair(books, "--json").stdout


def test_the_review_asks_where_it_goes(books):
    pair(books)
    asked = books.run("review", input="s\nt\nFees\n").stdout
    assert "Book the difference" in asked and "Leave the difference unbooked" in asked
    assert balance(books, "Expenses:Fees") == {"USD": 30}


def test_it_is_booked_with_the_pairing_and_undone_with_it(books):
    assert "--open" in pair(books, "--difference-to", "Expenses:Rush", code=2).stderr
    pair(books, "--difference-to", "Expenses:Rush", "--open")
    assert (balance(books, BANK), balance(books, "Expenses:Rush")) == ({"USD": -130}, {"USD": 30})
    assert differences(books) == [("0.00", False)]
    books.run("decide", books.groups(review=False)[0]["id"], "undo", code=0)
    assert (balance(books, BANK), len(books.groups())) == ({"USD": -100}, 3)


def test_it_is_left_unbooked_only_on_request(books):
    before = books.snapshot()
    pair(books, "--leave-difference", "--difference-to", "Expenses:Fees", code=2)
    pair(books, "--difference-to", BANK, code=2)
    books.run("decide", books.groups()[0]["id"], "confirm", "--leave-difference", code=2)
    assert books.snapshot() == before
    pair(books, "--leave-difference")
    assert (differences(books), balance(books, BANK)) == ([("-30.00", False)], {"USD": -100})


@pytest.mark.parametrize(
    ("flags", "tolerance"), [([], 0), (["--difference-to", "Expenses:Fees"], 0), (["--leave-difference"], 30)]
)
def test_its_rule_leaves_later_differences_unbooked_only_if_this_one_was(books, flags, tolerance):
    pair(books, "--rule", *flags)
    assert [rule.scope.tolerance for rule in books.books().rules] == [tolerance]


def test_picking_a_candidate_does_not_accept_its_difference(tmp_path):
    dinners = "".join(txn("2026-03-02", name, amount, payee="Fern Cafe") for name, amount in DINNERS)
    books = Ledger(tmp_path, dinners)
    books.statement("2026-03-03,FERN CAFE,-59.00")
    [group] = [each for each in books.groups(review=True) if each["bank"]]
    assert "Where does it go?" in books.run("decide", group["id"], "pick", "1", code=0).stdout
    assert len(books.groups("amount_difference", review=True)) == 1
