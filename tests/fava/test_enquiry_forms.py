"""Enquiries in Fava: the account of a draft, and the rule that a reply offers."""

from tests.booking.shop import balance
from tests.enquiries.asking import approved, ask, short_payment
from tests.fava.browsing import Site, text_of
from tests.ledgers import Ledger, txn


def card(site):
    return site.view("reconcile", show="enquiries").select_one(".enquiry")


def test_a_part_payment_keeps_its_options_whichever_account_is_chosen(example):
    case = example.item("INV-1057").find_parent(class_="case")
    example.press(case, "Draft an enquiry", to="ap@elmrow.example", account="Expenses:Fees:Bank")
    assert "write off 1,600.00 USD to Expenses:Fees:Bank" in text_of(card(example))
    example.press(card(example), "Approve", 422, account="Expenses:Office")
    example.press(card(example), "Use this account", 422, account="Expenses:Bad-Debts")
    example.press(card(example), "Use this account", account="Expenses:Bad-Debts", open="1")
    example.press(card(example), "Approve")
    example.press(card(example), "File the reply", text="Option 2")
    assert "INV-1057" not in example.view("reconcile").text
    assert balance(example, "Expenses:Bad-Debts") == {"USD": 1600}


def offering_a_rule(folder):
    books = short_payment(folder)
    sent = approved(books, "Alder Foods", "--account", "Expenses:Fees")
    return books, sent["id"], ask(books, "reply", sent["id"], "--text", "Option 1")["rule"]


def boxes(site):
    return {text_of(box.parent): {box["name"]: "on"} for box in card(site).select("[type=checkbox]")}


def test_an_offered_rule_replaces_another_only_if_that_is_ticked(tmp_path):
    books, name, offered = offering_a_rule(tmp_path)
    ask(books, "rule", name)
    [file] = (books.folder / "recon" / "rules").iterdir()
    books.edit("Expenses:Fees", "Expenses:Other", file)
    site = Site(books.path)
    for ticked in ({}, boxes(site)["Make it all the same"]):
        assert (
            "“Replace the other rule”" in site.press(card(site), "Make it a rule", 422, **ticked)["message"]
        )
    site.press(card(site), "Make it a rule", **boxes(site)["Replace the other rule"])
    assert list(map(str, books.books().rules)) == [offered]


def test_an_offered_rule_differs_from_past_bookings_only_if_that_is_ticked(tmp_path):
    books = Ledger(tmp_path)
    books.statement("2026-03-05,LONGWIRE,-19.00")
    sent = approved(books, "Longwire", "--account", "Expenses:Fees")
    offered = ask(books, "reply", sent["id"], "--text", "Option 1")["rule"]
    books.append(txn("2025-12-05", "Internet", "-19.00", payee="Longwire"))
    site = Site(books.path)
    for ticked in ({}, boxes(site)["Replace the other rule"]):
        assert "“Make it all the same”" in site.press(card(site), "Make it a rule", 422, **ticked)["message"]
    site.press(card(site), "Make it a rule", **boxes(site)["Make it all the same"])
    assert list(map(str, books.books().rules)) == [offered]
