"""The account picker, and the messages around it, in a real Chromium."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.booking.shop import balance
from tests.booking.test_queue import PAID
from tests.fava.browsing import PATIENCE, Site
from tests.ledgers import txn

NEW = "[data-note='open a new account']"


def button(page, name):
    return page.get_by_role("button", name=name).first


def type_account(page, field, name):
    field.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(name)


@pytest.fixture
def shops(ledger):
    books = ledger()
    books.statement("2026-01-05,ASH CAFE,-4.00\n2026-01-06,ELM TOYS,-9.00\n2026-01-07,OAK TOOLS,-20.00")
    return books


def test_approvals_opens_the_account_that_it_offers(ledger, visit):
    books = ledger(PAID)
    books.statement("2026-03-20,REFUND INV-1,-30.00")
    page = visit(Site(books.path), "reconcile&show=approvals")
    type_account(page, page.locator(".work").get_by_role("combobox"), "Income:Returns")
    expect(page.locator(NEW)).to_have_text("Income:Returns")
    button(page, "Approve").click()
    expect(page.locator(".toast")).to_contain_text("Approved.")
    assert balance(books, "Income:Returns") == {"USD": 30}


def test_asking_opens_the_account_that_it_offers_only_with_a_draft(shops, visit):
    page = visit(Site(shops.path), "reconcile&q=toys")
    page.get_by_text("Ask them").click()
    type_account(page, page.get_by_label("Account for what they confirm"), "Expenses:Toys")
    button(page, "Draft an enquiry").click()
    expect(page.get_by_role("alert")).to_contain_text("No mail address")
    assert "Expenses:Toys" not in shops.books().opens
    page.get_by_label("Their mail address").fill("shop@example.org")
    expect(page.locator(".toast")).to_be_hidden()
    button(page, "Draft an enquiry").click()
    expect(page.locator(".enquiry")).to_contain_text("Expenses:Toys")
    assert ("Expenses:Toys" in shops.books().opens, shops.errors()) == (True, [])


def test_the_asset_form_lists_accounts_and_offers_a_new_one(shops, visit):
    page = visit(Site(shops.path), "assets")
    page.get_by_text("Add an asset").click()
    type_account(page, page.get_by_label("Paid from"), "check")
    expect(page.locator("#recon-options li")).to_have_text(["Assets:Bank:Checking"])
    page.keyboard.press("Tab")
    type_account(page, page.get_by_label("The asset's account"), "Assets:Tools")
    expect(page.locator(NEW)).to_have_text("Assets:Tools")


def test_a_name_in_small_letters_is_offered_as_new_and_closed_accounts_come_last(shops, visit):
    shops.append("2010-01-01 open Expenses:Mead\n2011-01-01 close Expenses:Mead\n")
    page = visit(Site(shops.path), "book")
    page.keyboard.type("bmea")
    expect(page.locator("#recon-options li")).to_have_text(["Expenses:Meals", "Expenses:Mead"])
    type_account(page, page.locator(".current").get_by_role("combobox"), "expenses:coffee")
    expect(page.locator("#recon-options [aria-selected=true]")).to_have_count(0)
    page.locator(NEW).click()
    page.locator(".current [value=book]").click()
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Coffee")


def held_back(page, pattern):
    """The next request that fits, kept from the server until it is continued."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def release():
        while not held:
            page.wait_for_timeout(10)
        held.pop().continue_()

    return release


def test_a_refresh_between_press_and_release_loses_no_click(shops, visit, monkeypatch):
    # Or the check would bring a second refresh, which may move the button before it is pressed.
    monkeypatch.setattr("beanrecon.actions.unchecked._SHORTEST_PAUSE", 10 * PATIENCE)
    page = visit(Site(shops.path), "book")
    release = held_back(page, "**/*partial=true*")
    page.keyboard.type("bmeals\nbExpenses:Toys")
    page.locator(".current [value=book]").hover()
    page.mouse.down()
    with page.expect_response("**/*partial=true*") as refreshed:
        release()
    refreshed.value.finished()
    page.wait_for_timeout(200)
    page.mouse.up()
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Toys")


def test_an_account_that_the_last_answer_opened_is_found_by_what_was_typed_meanwhile(shops, visit):
    page = visit(Site(shops.path), "book")
    release = held_back(page, "**/act")
    page.keyboard.type("bExpenses:Treats\nbtre")
    release()
    expect(page.locator("#recon-options li")).to_have_text(["Expenses:Treats"])
    page.keyboard.type("ats\n")
    expect(page.locator(".toolbar h2")).to_contain_text("1 entry")
    assert balance(shops, "Expenses:Treats") == {"USD": Decimal(13)}


def test_a_refusal_that_arrives_in_the_middle_of_a_name_leaves_it_whole(shops, visit):
    page = visit(Site(shops.path), "reconcile")
    release = held_back(page, "**/act")
    page.keyboard.type("bnowhere\nbExpenses:")
    release()
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.type("Comics")  # c would leave the refused line unbooked
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Comics")
    assert len(shops.groups(review=True)) == 2


def test_the_rest_of_a_name_whose_item_has_gone_gives_no_answer(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,ASH MOVE,-50.00\n2026-01-07,OAK TOOLS,-20.00")
    books.statement("2026-01-05,ELM MOVE,50.00", account="Assets:Bank:Savings", name="savings.csv")
    page = visit(Site(books.path), "reconcile")
    release = held_back(page, "**/*partial=true*")
    page.keyboard.type("bsavings\nbbank:")  # the first answer books the second line too
    expect(page.locator(".toast")).to_contain_text("Booked")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))  # so that a slow machine makes no pause
    page.keyboard.press("Backspace")
    release()
    expect(page.locator(".item")).to_have_count(1)
    page.keyboard.type("checking\n")
    expect(page.locator(".item.answered")).to_have_count(0)
    assert len(books.groups(review=True)) == 1


def test_an_error_keeps_clear_of_the_pair_button_and_goes_with_its_list(ledger, visit):
    books = ledger(txn("2026-01-20", "Hall", "-70.00", other="Expenses:Rent"))
    books.statement("2026-01-05,ASH CAFE,-4.00\n2026-01-06,ELM TOYS,-9.00")
    page = visit(Site(books.path), "reconcile")
    alert = page.get_by_role("alert")
    for change_the_list in (
        lambda: page.keyboard.press("t"),
        lambda: page.keyboard.type("/cafe\n"),
        lambda: page.get_by_role("link", name="Pair by hand").click(),
    ):
        page.keyboard.type("bnowhere\n")
        expect(alert).to_be_visible()
        expect(page.locator(".item.answered")).to_have_count(0)
        if (bar := page.locator(".pairing.active")).count():
            assert alert.bounding_box()["y"] + alert.bounding_box()["height"] < bar.bounding_box()["y"]
        change_the_list()
        expect(alert).to_be_hidden()


def test_on_a_phone_nothing_covers_favas_menu(example, visit):
    page = visit(example, "reconcile")
    page.set_viewport_size({"width": 390, "height": 760})
    page.keyboard.press("t")
    page.evaluate("scrollTo(0, 900)")
    is_ours = "([x, y]) => Boolean(document.elementFromPoint(x, y).closest('.recon'))"
    assert not page.evaluate(is_ours, [30, 20])
    page.mouse.click(30, 20)
    page.wait_for_function("document.querySelector('aside').getBoundingClientRect().left === 0")
    assert not any(page.evaluate(is_ours, [100, y]) for y in range(5, 760, 25))
