"""Splits, wording and whole parties, on the command line and in the review."""

from decimal import Decimal

import pytest

from tests.booking.shop import HISTORY, balance, line_id, proposals
from tests.ledgers import BANK

ACCOUNTS = "".join(
    f"2010-01-01 open {name}\n"
    for name in ("Liabilities:Loan", "Expenses:Interest", "Income:Interest", "Income:Salary", "Expenses:Tax")
)
TWO_PARTIES = """
    2026-01-05,CORNER SHOP 0042,-10.00
    2026-01-09,LONGWIRE INTERNET,-50.01
    2026-02-05,CORNER SHOP 0977,-20.00
    2026-02-09,LONGWIRE INTERNET,-60.00
    2026-03-05,CORNER SHOP 0042,-30.00
"""
LOAN = "\n".join(f"2026-0{month}-05,ELM FINANCE,-300.00" for month in (1, 2, 3))


@pytest.fixture
def books(ledger):
    return ledger(ACCOUNTS)


def entries(books):
    assert not books.errors()
    return books.books().contents.pinned


def legs(books):
    return [
        [f"{each.account} {each.units.number}" for each in entry.postings[1:]] for entry in entries(books)
    ]


def review(books, *typed, code=0):
    return books.run("review", input="\n".join([*typed, ""]), code=code).stdout


@pytest.mark.parametrize("command", ["book", "decide"])
def test_a_pay_slip_with_its_wording(books, command):
    books.statement("2026-03-25,ACME PAYROLL,3000.00")
    split = ["Income:Salary=-4200", "Expenses:Tax=900", "Assets:Pension"]
    words = [f"--accept={line_id(books)}", *(f"--to={leg}" for leg in split)]
    words = words if command == "book" else [line_id(books), "book", *split]
    wording = "--payee", "Acme", "--narration", 'The "March"\x1b[2J pay', "--tag", "#pay", "--link", "slip-3"
    books.run(command, *words, *wording, "--open", code=0)
    [entry] = entries(books)
    assert (entry.payee, entry.narration) == ("Acme", 'The "March" pay')
    assert (entry.tags, entry.links) == ({"pay"}, {"slip-3"})
    assert legs(books) == [["Income:Salary -4200.00", "Expenses:Tax 900.00", "Assets:Pension 300.00"]]


def test_what_is_left_unsaid_comes_from_the_proposal(ledger):
    books = ledger(HISTORY)
    books.statement("2026-03-09,FERN CAFE 0042,-12.50")
    books.run("book", "--accept", line_id(books), "--tag", "trip", code=0)
    [entry] = entries(books)
    assert (entry.payee, entry.narration, entry.tags) == ("Fern Cafe", "Lunch", {"trip"})
    assert legs(books) == [["Expenses:Meals 12.50"]]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--to Expenses:Fees --to Expenses:Rent", "Only one account can take the rest"),
        ("--to Expenses:Fees=4 --to Expenses:Rent=5", "1.00 is left"),
        ("--to Expenses:Fees=4", "6.00 is left"),
        ("--to Expenses:Fees=4 --to Expenses:Rant", "Did you mean Expenses:Rent"),
        (f"--to Expenses:Fees=4 --to {BANK}", "itself"),
        ("--to Expenses:Fees --tag a,b", "is not a tag"),
        ("--to Expenses:Fees --owed 100", "No loan"),
        ("--to Liabilities:Loan --owed 9", "less than"),
    ],
)
def test_a_booking_that_cannot_be_meant_writes_nothing(books, flags, cause):
    books.statement("2026-03-09,SHOP,-10.00")
    before = books.snapshot()
    assert cause in books.run("book", "--accept", line_id(books), *flags.split(), code=2).stderr
    assert books.snapshot() == before


def test_a_party_is_booked_across_months_and_taken_back_by_one_undo(books):
    books.statement(TWO_PARTIES)
    books.run("book", "--accept-party", "longwire", "--to", "Expenses:Fees=50%", "--to", "Expenses:Rent")
    batch = books.json("book", "--accept-party", "corner", "--to", "Expenses:Other", code=0)["undo"]
    assert f"in batch {batch[:8]}" in books.run("log").stdout
    books.run("decide", entries(books)[0].meta["recon-record"], "undo", code=0)
    assert len(entries(books)) == 4
    books.run("decide", batch[:8], "undo", code=0)
    assert legs(books) == [
        ["Expenses:Fees 25.01", "Expenses:Rent 25.00"],
        ["Expenses:Fees 30.00", "Expenses:Rent 30.00"],
    ]
    assert "no longer counts" in books.run("decide", batch, "undo", code=2).stderr


def test_all_above_a_confidence_is_taken_back_by_one_undo(ledger):
    books = ledger(HISTORY)
    books.statement("2026-01-05,FERN CAFE,-12.50\n2026-02-05,FERN CAFE,-12.50")
    batch = books.json("book", "--accept-above", "0.8", code=0)["undo"]
    assert books.json("decide", batch, "undo", code=0)["removed"] == 2


def test_a_party_name_must_fit_one_and_a_possible_double_charge_is_left(books):
    books.statement("2026-01-05,ELM SHOP,-80.00\n2026-01-05,ELM SHOP,-80.00\n2026-01-06,ELM GARAGE,-5.00")
    assert "fits 2 parties" in books.run("book", "--accept-party", "elm", code=2).stderr
    assert "No unbooked line" in books.run("book", "--accept-party", "oak", code=2).stderr
    books.run("book", "--accept-party", "Elm Shop", "--to", "Expenses:Other", code=1)
    assert legs(books) == [["Expenses:Other 80.00"]]


def test_a_loans_other_payments_follow_one_split_whatever_else_is_unbooked(books):
    books.statement(f"{LOAN}\n2026-01-20,QUIXLEY,-310.00\n2026-02-20,ZORBEN,-290.00")
    split = "--to", "Expenses:Interest=100", "--to", "Liabilities:Loan"
    books.run("book", "--accept", line_id(books), *split, "--owed", "10,000.00")
    books.run("book", "--accept-party", "Elm Finance", code=1)
    assert balance(books, "Expenses:Interest") == {"USD": Decimal("293.98")}  # 100, 98 and 95.98
    assert balance(books, "Liabilities:Loan") == {"USD": Decimal("-9393.98")}


def test_the_amount_owed_can_be_given_with_a_later_payment(books):
    books.statement(LOAN)
    for interest, flags in (("100", []), ("98", ["--owed", "9800"])):
        split = "--to", f"Expenses:Interest={interest}", "--to", "Liabilities:Loan"
        books.run("book", "--accept", line_id(books), *split, *flags, code=1)
    books.run("book", "--accept-party", "Elm Finance", code=0)
    assert balance(books, "Equity:Opening-Balances") == {"USD": 10000}
    assert balance(books, "Liabilities:Loan") == {"USD": Decimal("-9393.98")}


def test_naming_an_account_in_another_currency_books_the_exchange(books):
    books.statement("2026-03-02,FX ORDER,-110.00")
    rows = "2026-03-03,CONVERTED,100.00"
    books.statement(rows, "--open", "--currency", "EUR", account="Assets:Bank:Euro", name="euro.csv")
    books.run("book", "--accept", line_id(books), "--to", "Assets:Bank:Euro", code=0)
    assert balance(books, "Assets:Bank:Euro") == {"EUR": 100}
    assert proposals(books) == []


def test_the_review_asks_once_for_a_party(books):
    books.statement(TWO_PARTIES)
    said = review(books, "n", "The Corner", "-", "#home", "t", "meals", "p", "fees=50%", "rent")
    assert said.count(" open)") == 2
    corner = [entry for entry in entries(books) if entry.postings[1].account == "Expenses:Meals"]
    assert [(each.payee, each.narration, each.tags) for each in corner] == [("The Corner", "", {"home"})] * 3
    assert balance(books, "Expenses:Fees") == {"USD": Decimal("55.01")}


def test_the_review_answers_one_line_on_request_and_undoes_a_party_at_once(books):
    books.statement(TWO_PARTIES)
    review(books, "f", "t", "rent", "t", "meals", "u", "q", code=1)
    assert legs(books) == [["Expenses:Rent 10.00"]]


def test_the_review_asks_about_each_cheque(books):
    books.statement("2026-01-05,CHECK 1001,-10.00\n2026-02-05,CHECK 1002,-20.00")
    review(books, "t", "rent", "t", "fees")
    assert legs(books) == [["Expenses:Rent 10.00"], ["Expenses:Fees 20.00"]]


def test_the_review_asks_again_for_a_mistyped_leg_and_undoes_a_loan_with_its_balance(books):
    books.statement(LOAN)
    typed = "p", "nothing=1", "interest=1,00", "interest=100", "1", "loan", "lots", "10000"
    said = review(books, *typed, "u", "q", code=1)
    assert all(text in said for text in ("fits no account", "is not an amount", "200.00 left", "98.00"))
    assert books.books().contents.transactions == []


def test_the_review_books_all_that_is_sure_with_one_key(ledger):
    books = ledger(HISTORY)
    books.statement("2026-01-02,QUIXLEY,-700.00\n2026-01-05,FERN CAFE,-12.50")
    assert "1 item left" in review(books, "g", "q", code=1)
    assert legs(books) == [["Expenses:Meals 12.50"]]


def test_one_amount_of_interest_is_not_repeated_for_a_loans_other_payments(books):
    books.statement(LOAN)
    words = ["book", "--accept-party", "elm", "--to", "Expenses:Interest=100", "--to", "Liabilities:Loan"]
    assert "Book the first alone" in books.run(*words, code=2).stderr
    assert balance(books, "Expenses:Interest") == {}
    books.run(*words, "--anyway")
    assert balance(books, "Expenses:Interest") == {"USD": Decimal(300)}


def test_the_entries_of_one_command_are_filed_in_date_order(books):
    books.statement(TWO_PARTIES)
    file = books.folder / "booked.beancount"
    parties = ["--accept-party", "longwire", "--accept-party", "corner"]
    books.run("book", *parties, "--to", "Expenses:Fees", "--file", file)
    days = [text[5:10] for text in file.read_text().splitlines() if text.startswith("2026")]
    assert days == ["01-05", "01-09", "02-05", "02-09", "03-05"]


def test_a_loan_opens_before_the_month_of_its_first_payment(books):
    books.statement("\n".join(f"2026-0{month}-28,ELM FINANCE,-300.00" for month in (1, 2, 3)))
    split = "--to", "Expenses:Interest=100", "--to", "Liabilities:Loan"
    books.run("book", "--accept", line_id(books), *split, "--owed", "10000")
    books.run("book", "--accept-party", "Elm Finance")
    assert str(books.books().contents.transactions[0].date) == "2025-12-31"
    assert balance(books, "Expenses:Interest") == {"USD": Decimal("293.98")}
