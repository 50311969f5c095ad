"""The booking view and the entry editor in a real Chromium."""

from decimal import ROUND_HALF_UP, Decimal

from beancount.core import realization
from playwright.sync_api import expect

from tests.fava.browsing import EXAMPLE, Site, text_of
from tests.ledgers import run


def keys(page, text):
    for index, part in enumerate(text.split("\t")):
        if index:
            page.keyboard.press("Tab")
        page.keyboard.type(part)


def left_to_book(page, number):
    expect(page.locator(".toolbar h2")).to_contain_text(f"{number} entr")
    expect(page.locator(".item.answered")).to_have_count(0)


def go_to(page, party):
    page.locator(".party", has=page.locator("h4", has_text=party)).locator(".what > p").first.click()


def balance(site, account):
    found = realization.get(realization.realize(site.books().entries), account)
    return found.balance.get_currency_units("USD").number


def test_a_household_goes_from_no_ledger_to_twelve_locked_months(tmp_path, visit):
    """The path of docs/starting.md."""
    run("init", tmp_path / "main.beancount", "--starter", "household", "--currency", "USD")
    site = Site(tmp_path / "main.beancount")
    page = visit(site, "import")
    page.get_by_label("Statement files").set_input_files(sorted((EXAMPLE / "household").glob("*.csv")))
    for left, account in ((2, "card"), (1, "checking")):
        expect(page.locator(".file.waiting")).to_have_count(left)
        page.locator(".file.waiting").first.get_by_role("combobox", name="Account").fill(account)
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Import 96 lines").click()
    page.get_by_role("link", name="Book them by party").click()
    page.wait_for_selector(".recon[data-ready] .party")
    left_to_book(page, 84)

    go_to(page, "Hearthstone")
    keys(page, "binterest\t1050\tescrow\t320\t")
    expect(page.locator(".current .balance")).to_have_text("315.40 USD is left.")
    keys(page, "mortgage\t")
    page.locator(".current").get_by_label("Owed before this payment").fill("210000")
    page.keyboard.press("Enter")
    left_to_book(page, 83)
    expect(page.locator(".current .leg-share[value='1048.42']")).to_be_visible()
    keys(page, "a")
    left_to_book(page, 72)

    go_to(page, "Larkspur")
    keys(page, "bsalary\t5200\ttaxes:income\t728\tsocial\t397.80\tretire\n")
    left_to_book(page, 71)
    keys(page, "a")
    left_to_book(page, 60)
    for left, party, account in ((36, "Greengage", "groc"), (24, "Anytown", "util"), (12, "Fern", "dining")):
        go_to(page, party)
        keys(page, f"b{account}")
        page.keyboard.press("Shift+Enter")
        left_to_book(page, left)
    keys(page, "a")  # the card's payments

    page.get_by_role("link", name="Go to the close").click()
    page.get_by_role("link", name="Close 12 open months together").click()
    for left in (2, 1):
        expect(page.get_by_role("button", name="Book the opening difference")).to_have_count(left)
        page.get_by_role("button", name="Book the opening difference").first.click()
    page.locator("#lock .primary:enabled").click()
    expect(page.locator("#lock")).to_contain_text("December 2025 is closed")

    assert (site.books().errors, len(site.books().closed)) == ([], 12)
    owed = Decimal(210000)
    for _ in range(12):
        owed -= Decimal("1365.40") - (owed * Decimal("0.005")).quantize(Decimal("0.01"), ROUND_HALF_UP)
    assert balance(site, "Liabilities:Mortgage") == -owed
    assert balance(site, "Income:Salary") == -(8 * 5200 + 4 * 5460)


def test_a_selection_is_booked_with_an_edit_that_outlasts_a_refresh(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,ASH CAFE,-4.00\n2026-01-06,ELM TOYS,-9.00\n2026-01-07,OAK TOOLS,-20.00")
    site = Site(books.path)
    page, held = visit(site, "book"), []
    page.route("**/act", lambda route: held.append(route), times=1)
    keys(page, "bmeals\nbrent\t25%\tExpenses:To")
    held.pop().continue_()
    left_to_book(page, 2)
    keys(page, "ys\t\tElm & Sons")
    expect(page.locator(".current output")).to_have_text(["2.25", "6.75"])
    page.keyboard.press("Escape")
    keys(page, "tJt")
    expect(page.locator("[data-ticked]")).to_have_text("2 lines selected")
    keys(page, "Bfees\n")
    expect(page.locator(".toast")).to_contain_text("Booked 2 entries.")
    amounts = [balance(site, f"Expenses:{name}") for name in ("Rent", "Toys", "Fees")]
    assert amounts == [Decimal("2.25"), Decimal("6.75"), 20]
    assert "Elm & Sons" in [each.payee for each in site.books().contents.transactions]
    keys(page, "u")
    left_to_book(page, 2)


def test_an_account_typed_when_no_line_is_open_gives_no_answer(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,ASH CAFE,-4.00")
    site = Site(books.path)
    page, held = visit(site, "book"), []
    page.route("**/act", lambda route: held.append(route), times=1)
    keys(page, "bmeals\nbsubscriptions\n")  # u would undo, and n would open Fava's form for a new entry
    held.pop().continue_()
    left_to_book(page, 0)
    assert balance(site, "Expenses:Meals") == 4


def test_an_answer_in_the_booking_view_becomes_a_rule(ledger, visit):
    books = ledger()
    books.statement("\n".join(f"2026-0{month}-10,CORNER CAFE,-{month}.50" for month in (3, 4, 5)))
    site = Site(books.path)
    page = visit(site, "book")
    keys(page, "mbmeals")
    page.keyboard.press("Shift+Enter")
    expect(page.locator("dialog [data-caught] li")).to_have_count(2)
    page.get_by_role("button", name="Make the rule").click()
    left_to_book(page, 0)
    assert [rule.to for rule in site.books().rules] == ["Expenses:Meals"]
    assert balance(site, "Expenses:Meals") == Decimal("13.50")


def test_yen_are_shown_and_summed_without_decimals(ledger, visit):
    books = ledger('2026-01-20 * "Hall"\n  Assets:Bank:Checking  -7000 JPY\n  Expenses:Rent\n')
    books.statement("2026-01-05,ASH CAFE,-1200", "--currency", "JPY")
    site = Site(books.path)
    for text in (
        books.run("reconcile").output,
        *(text_of(site.view(view)) for view in ("overview", "book", "reconcile")),
    ):
        assert "-1,200" in text
        assert ".00" not in text
    page = visit(site, "reconcile&show=pair")
    for box in page.locator("[data-row]").all():
        box.check()
    expect(page.locator("[data-sum]")).to_have_text(["-1,200", "-7,000", "5,800"])


def test_an_account_typed_for_a_line_with_no_editor_gives_no_answer(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,ELM TOYS,-9.37\n2026-01-09,ELM TOYS,9.37\n2026-01-12,ASH CAFE,-4.00")
    site = Site(books.path)
    page, before = visit(site, "book"), site.snapshot()
    go_to(page, "Elm Toys")
    keys(
        page, "bExpenses:Rent\nBExpenses:Rent\n"
    )  # n would open Fava's form for a new entry, and Enter save it
    assert (page.url.partition("#")[2], site.snapshot()) == ("", before)


def test_a_click_on_a_partys_name_turns_the_keys_to_it(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,ASH CAFE,-4.00\n2026-01-06,ELM TOYS,-9.00")
    site = Site(books.path)
    page = visit(site, "book")
    page.locator("h4", has_text="Elm Toys").click()
    keys(page, "brent\n")
    left_to_book(page, 1)
    assert balance(site, "Expenses:Rent") == 9
