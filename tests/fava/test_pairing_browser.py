"""The bar that pairs ticked rows asks where their difference goes."""

from playwright.sync_api import expect

from tests.booking.shop import balance
from tests.fava.browsing import Site
from tests.ledgers import txn


def test_a_difference_is_booked_by_keyboard(ledger, visit):
    books = ledger(txn("2026-01-05", "Sign", "-100.00") + txn("2026-01-06", "Paint", "-30.00"))
    books.statement("2026-01-02,FEE,-1.00\n2026-03-31,ZQX,-131.00")
    page = visit(Site(books.path), "reconcile&show=pair")
    question = page.get_by_role("combobox", name="Account for the difference")
    for text in ("ZQX", "Sign", "Paint", "FEE"):
        page.locator(".item", has_text=text).get_by_role("checkbox").check()
    page.get_by_role("button", name="Pair and book it").click()  # with no account, nothing is sent
    expect(question).to_be_focused()
    page.locator(".item", has_text="FEE").get_by_role("checkbox").uncheck()
    page.keyboard.type("p")
    expect(question).to_be_focused()
    expect(page.locator("#recon-options li").first).to_have_text("Expenses:Other")
    page.keyboard.type("Expenses:Rush\n")
    expect(page.get_by_role("status")).to_contain_text("The difference is booked to Expenses:Rush.")
    expect(question).to_be_hidden()
    assert (balance(books, "Expenses:Rush"), len(books.groups(review=True))) == ({"USD": 1}, 1)


def test_without_an_answer_the_difference_stays_in_the_review(ledger):
    books = ledger(txn("2026-01-05", "Sign", "-100.00"))
    books.statement("2026-03-31,ZQX,-130.00", "--period", "2026-01-01..2026-03-31")
    site = Site(books.path)
    rows = [box["data-row"] for box in site.view("reconcile", show="pair").select("[data-row]")]
    assert "still needs review" in site.press(site.view("reconcile"), "Pair", rows=" ".join(rows))["message"]
    site.press(site.item("ZQX"), "Book the difference")
    assert (balance(books, "Expenses:Other"), books.groups(review=True)) == ({"USD": 130}, [])
