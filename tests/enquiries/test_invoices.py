"""Enquiries about payments of invoices: what the mail says, and where a rest is written off."""

import pytest

from tests.booking.shop import balance, invoice
from tests.enquiries.asking import approved, ask, opened
from tests.ledgers import BANK, HEADER, Ledger, txn

RECEIVABLE = "Assets:Receivable"


def part_payment(folder, more="", row="ALDER FOODS INV-1001,2000.00", **options):
    books = Ledger(folder, invoice("INV-1001", "3600.00 USD") + more, **options)
    books.statement(f"2026-03-10,{row}")
    return books


def test_the_mail_states_what_is_due_and_asks_about_the_rest(tmp_path):
    body = opened(part_payment(tmp_path))["body"]
    assert "Due before this payment: 3,600.00 USD on invoice INV-1001 of 2026-03-02" in body
    assert "That leaves 1,600.00 USD unpaid. Please tell us whether the rest will follow." in body
    assert "nothing" not in body and "Write-Offs" not in body


@pytest.mark.parametrize(
    ("more", "flags", "account"),
    [
        ("", [], "Expenses:Write-Offs (a new account)"),
        ("2010-01-01 open Expenses:BadDebts\n", [], "Expenses:BadDebts"),
        ("", ["--account", "Expenses:Fees"], "Expenses:Fees"),
        ("", ["--account", "Income:Discounts", "--open"], "Income:Discounts"),
        ("", ["--account", RECEIVABLE], "Expenses:Write-Offs (a new account)"),
    ],
)
def test_the_approval_names_the_account_that_takes_the_rest(tmp_path, more, flags, account):
    books = part_payment(tmp_path, more)
    sent = approved(books, "Alder Foods", *flags)
    follows, final = (each["effect"] for each in sent["options"])
    assert final == f"{follows}; write off 1,600.00 USD to {account}"
    assert ask(books, "reply", sent["id"], "--text", "Option 2")["rule"] is None
    assert (balance(books, RECEIVABLE), balance(books, account.split()[0])) == ({}, {"USD": 1600})
    books.run("decide", books.groups()[0]["id"], "undo", code=0)
    assert (balance(books, RECEIVABLE), balance(books, account.split()[0])) == ({"USD": 3600}, {})


@pytest.mark.parametrize(
    ("account", "message"),
    [(BANK, "itself"), ("Expenses:Feez", "Did you mean Expenses:Fees"), ("Expenses:Euro", "not open to USD")],
)
def test_an_account_that_can_take_nothing_is_refused(tmp_path, account, message):
    books = part_payment(tmp_path, "2010-01-01 open Expenses:Euro EUR\n")
    draft = opened(books)
    assert message in books.run("enquiry", "redraft", draft["id"], "--account", account, code=2).stderr


def test_no_more_is_written_off_than_was_approved(tmp_path):
    books = part_payment(tmp_path)
    sent = approved(books)
    books.edit("3600.00", "4600.00")
    assert "has changed" in books.run("enquiry", "reply", sent["id"], "--text", "2", code=2).stderr
    ask(books, "reply", sent["id"], "--text", "Option 1, the rest will follow.", code=0)
    assert balance(books, RECEIVABLE) == {"USD": 2600}


def test_the_rest_is_an_exact_match_when_it_follows(tmp_path):
    payment = txn("2026-03-09", "Payment", "3600.00", other=RECEIVABLE, payee="Alder Foods")
    books = part_payment(tmp_path, payment, "ALDER FOODS,3575.00")
    ask(books, "reply", approved(books)["id"], "--text", "The rest will follow.", code=0)
    books.statement("2026-03-28,ALDER FOODS INV-1001,25.00", name="later.csv")
    assert [each["verdict"] for each in books.json("book")["proposals"]] == ["EXACT_MATCH"]


@pytest.mark.parametrize("booked_at", ["", "@ 1.07 USD", "{1.07 USD}"])
def test_the_rest_of_a_foreign_invoice_is_stated_in_its_currency(tmp_path, booked_at):
    books = Ledger(
        tmp_path, invoice("INV-1001", f"1000.00 EUR {booked_at}") + "2026-03-10 price EUR 1.10 USD\n"
    )
    books.statement("2026-03-10,ALDER FOODS INV-1001,660.00")
    sent = approved(books)
    assert "That leaves 400.00 EUR unpaid" in sent["body"]
    ask(books, "reply", sent["id"], "--text", "2", code=0)
    assert balance(books, RECEIVABLE) == {}
    assert balance(books, "Expenses:Write-Offs") == {"USD": 428 if booked_at else 440}


def test_another_customers_invoice_is_not_disclosed(tmp_path):
    birch = invoice("INV-1002").replace("Alder Foods", "Birch Cafe")
    for row in ("BIRCH CAFE INV-1001,2000.00", "CEDAR,3600.00"):
        (folder := tmp_path / row[:5]).mkdir()
        books = part_payment(folder, birch, row)
        body = opened(books, books.json("reconcile")["cases"][0]["party"])["body"]
        assert "due" not in body.casefold() and "invoice" not in body


@pytest.mark.parametrize(
    ("accounts", "flags", "owed_to"),
    [
        ("Assets:Receivable:Birch Assets:Receivable:AlderFoods", [], "Assets:Receivable:AlderFoods"),
        ("Assets:Receivable:Birch", [], "Assets:Receivable (a new account)"),
        ("Assets:Advances", ["--account", "Assets:Advances"], "Assets:Advances"),
    ],
)
def test_a_difference_that_is_owed_goes_to_no_other_partys_account(tmp_path, accounts, flags, owed_to):
    header = HEADER.replace(f"2010-01-01 open {RECEIVABLE}\n", "")
    header += "".join(f"2010-01-01 open {name}\n" for name in accounts.split())
    books = Ledger(tmp_path, txn("2026-03-02", "Beans", "-459.00", payee="Alder Foods"), header)
    books.statement("2026-03-03,ALDER FOODS,-495.00")
    sent = approved(books, "Alder Foods", *flags)
    assert [each["effect"].partition(" to ")[2] for each in sent["options"]] == ["Expenses:Other", owed_to]
    ask(books, "reply", sent["id"], "--text", "2", code=0)
    assert balance(books, owed_to.split()[0]) == {"USD": 36}


def test_a_stored_option_that_calls_an_amount_final_and_leaves_it_owing_is_refused(tmp_path, monkeypatch):
    payment = txn("2026-03-09", "Payment", "3600.00", other=RECEIVABLE, payee="Alder Foods")
    books = part_payment(tmp_path, payment, "ALDER FOODS,3575.00")
    with monkeypatch.context() as as_released:
        as_released.setattr("beanrecon.actions.enquiries.items._payment_step", lambda *_: None)
        sent = approved(books)
    assert sent["options"][0]["effect"].endswith(RECEIVABLE)
    assert "owing" in books.run("enquiry", "reply", sent["id"], "--text", "1", code=2).stderr


def test_a_split_entry_with_the_wrong_sign_is_turned_round(tmp_path):
    entry = (
        f'2026-03-02 * "Alder" "Lunch"\n  {BANK} 119.00 USD\n  Expenses:Meals -100.00 USD\n  Expenses:Fees\n'
    )
    books = Ledger(tmp_path, entry)
    books.statement("2026-03-03,ALDER,-119.00")
    ask(books, "reply", approved(books, "Alder")["id"], "--text", "1", code=0)
    found = [balance(books, name)["USD"] for name in (BANK, "Expenses:Meals", "Expenses:Fees")]
    assert (found, books.groups(review=True)) == ([-119, 100, 19], [])
