"""Journeys in a real Chromium."""

import itertools
import os

import pytest
from playwright.sync_api import expect

from beanrecon.actions.unchecked import read_unchecked
from tests.answers.fees import fees_ledger, waiting
from tests.fava.browsing import PATIENCE, Site
from tests.importing.downloads import SAVINGS, a_year_of_downloads, assert_every_month_ties
from tests.ledgers import BANK, CARD, run, txn


def item(page, text):
    return page.locator(".item", has_text=text)


def button(within, name):
    return within.get_by_role("button", name=name)


def tab(page, name):
    page.locator(".tabs").get_by_role("link", name=name).click()
    expect(page.locator(".recon[data-ready] .tabs [aria-current]")).to_contain_text(name)


def left_to_review(page, number):
    expect(page.get_by_role("link", name="Needs review")).to_have_text(f"Needs review {number}")


def test_the_example_goes_from_upload_to_a_locked_month(example, visit):
    home = example.path.parent
    by_hand = {
        path: text for path, text in example.snapshot().items() if "recon" not in path.relative_to(home).parts
    }
    page = visit(example, "overview")
    page.get_by_role("link", name="No statement").click()
    page.wait_for_selector(".recon[data-ready] .drop")
    page.get_by_label("Statement files").set_input_files(home / "statements" / "card-2026-04.ofx")
    expect(page.locator("#recon-preview")).to_contain_text("New lines")
    expect(page.locator("#file-0").get_by_role("combobox", name="Account")).to_have_value("Liabilities:Card")
    button(page, "Import").click()
    left_to_review(page, 11)

    button(page, "Book them").click()
    left_to_review(page, 9)
    button(item(page, "855.00"), "Confirm").click()
    button(page.locator(".candidate", has_text="250.00"), "Pick").click()
    button(item(page, "CHECK 2007"), "Book the difference").click()
    left_to_review(page, 6)
    item(page, "LONGWIRE").get_by_role("combobox").fill("refunds")
    page.get_by_role("option", name="Assets:Refunds-Due").click()
    button(item(page, "LONGWIRE"), "Book anyway").click()
    item(page, "PRINTING FEE").get_by_role("combobox").fill("fees bank")
    page.keyboard.press("Enter")
    left_to_review(page, 4)
    item(page, "INV-1057").get_by_role("combobox").first.fill("Income:Sales:Shop")
    page.keyboard.press("Enter")
    button(page.get_by_role("alert"), "Book anyway").click()
    left_to_review(page, 3)
    button(page.locator(".toast"), "Undo").click()
    for number in (4, 3, 2, 1):  # as suggested
        left_to_review(page, number)
        page.locator(".item [value=book]").first.click()
    left_to_review(page, 0)
    expect(
        page.locator(".proof", has_text="Checking").locator("div", has_text="Not yet booked")
    ).to_contain_text("0.00")

    page.get_by_role("link", name="Go to the close of April 2026").click()
    expect(button(page, "Lock April 2026")).to_be_disabled()
    page.get_by_role("link", name="See the findings").click()
    page.wait_for_selector(".recon[data-ready] .finding")
    page.get_by_text("Dismiss…").click()
    page.get_by_label("Reason").fill("Two separate jobs")
    page.keyboard.press("Enter")
    expect(page.locator(".finding")).to_contain_text("Dismissed by")
    tab(page, "Close")
    button(page, "Sign off").click()
    button(page, "Lock April 2026").click()
    expect(page.locator("#lock")).to_contain_text("April 2026 is closed")

    books = example.books()
    assert (books.errors, max(books.closed)) == ([], "2026-04")
    assert len(list(home.glob("recon/closes/2026-04-*.beancount"))) == 1
    booked = "".join(path.read_text() for path in home.glob("recon/booked/2026-04-*.beancount"))
    assert all(text in booked for text in ("Assets:Refunds-Due", "Expenses:Repairs", "32.50 USD", "INV-1057"))
    picked = next(group for group in books.groups if [row.amount for row in group.bank] == [650])
    assert sorted(row.amount for row in picked.books) == [250, 400]
    assert {path: path.read_bytes() for path in by_hand} == by_hand
    run("reconcile", example.path, code=0)


def test_a_long_review_by_keyboard_keeps_its_place_and_meets_a_stale_page(ledger, visit):
    names = [
        f"{first}{second} SHOP"
        for first in ("ASH", "ELM", "OAK", "YEW")
        for second in ("BY", "TON", "WICK", "FORD")
    ]
    books = ledger(txn("2026-01-20", "Hall hire", "-300.10") + txn("2026-01-21", "Chairs", "-0.20"))
    rows = [f"2026-01-{day:02},{name},-{day}.37" for day, name in enumerate(names, 1)]
    books.statement("\n".join([*rows, "2026-01-17,CORNER CAFE,-41.01", "2026-01-18,CORNER CAFE,-43.02"]))
    page = visit(Site(books.path), "reconcile")
    current, keys = page.locator(".item.current"), page.keyboard
    keys.type("j" * 13 + "k")
    expect(current).to_contain_text("OAKTON")

    # With the server held up, answers show at once and wait in line.
    held = []
    page.route("**/act", lambda route: held.append(route), times=1)
    keys.type("bmeals\n")
    keys.type("c")
    expect(page.locator(".item.answered")).to_have_count(2)
    expect(current).to_contain_text("YEWBY")
    keys.type("brent")
    place = current.bounding_box()["y"]
    held.pop().continue_()
    left_to_review(page, 16)
    assert current.bounding_box()["y"] == pytest.approx(place, abs=2)
    keys.press("Enter")  # what was half typed has outlasted the new page
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Rent")
    left_to_review(page, 15)
    keys.type("u")
    left_to_review(page, 16)

    keys.type("/cafe\n")
    left_to_review(page, 2)
    keys.type("wmbExpenses:Coffee\n")
    expect(button(page, "Make the rule")).to_be_enabled()
    keys.press("Enter")
    left_to_review(page, 0)
    assert [rule.to for rule in books.books().rules] == ["Expenses:Coffee"]

    keys.type("/")
    keys.press("Backspace")
    left_to_review(page, 14)
    page.get_by_role("link", name="Pair by hand").click()
    page.wait_for_selector(".recon[data-ready] .lone")
    for text in ("ASHBY", "Hall hire", "Chairs"):
        item(page, text).get_by_role("checkbox").check()
    expect(page.locator("[data-sum]")).to_have_text(["-1.37", "-300.30", "298.93"])
    books.append(txn("2026-01-22", "Typed meanwhile", "-9.00"))
    button(page, "Pair and leave it unbooked").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The ledger has changed")
    expect(item(page, "Typed meanwhile")).to_be_visible()
    expect(page.locator("[data-row]:checked")).to_have_count(3)
    button(page, "Pair and leave it unbooked").press("Enter")
    left_to_review(page, 13)
    assert [len(group["ledger"]) for group in books.groups("amount_difference")] == [2]
    keys.type("gj")  # Fava's own shortcuts still work
    page.wait_for_url("**/journal/**")


def test_a_first_import_by_dropping_a_file_and_answering_its_question(ledger, visit):
    books = ledger()
    page = visit(Site(books.path), "overview")
    page.get_by_role("link", name="Import a statement").click()
    page.wait_for_selector(".recon[data-ready] .drop")
    dropped = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], '<b>bank.csv')); return d }",
        "Date,Description,Amount\n03/04/2026,<i>RENT</i>,-900.00\n",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#recon-preview")).to_contain_text("doesn't say which account")
    page.locator(".upload .picker input").first.fill("check")
    page.keyboard.press("Enter")
    button(page, "Day, month, year").click()
    expect(page.locator("#recon-preview tbody td")).to_have_text(["2026-04-03", "<i>RENT</i>", "-900.00"])
    button(page, "Import 1 line").click()
    left_to_review(page, 1)
    assert [(each.file, each.account) for each in books.books().statements] == [("<b>bank.csv", BANK)]


def test_a_year_of_downloads_goes_in_with_one_drop(ledger, visit):
    books = ledger(header="")
    files = a_year_of_downloads(books.folder / "downloads")
    page = visit(Site(books.path), "import")
    page.get_by_label("Statement files").set_input_files(files)
    for account, left in ((CARD, 36), (BANK, 24), (SAVINGS, 12)):
        expect(page.locator(".file.waiting")).to_have_count(left)
        page.locator(".file.waiting").first.get_by_role("combobox", name="Account").fill(account)
        page.keyboard.press("Enter")
    button(page, "Import").click()
    expect(page.locator(".toast")).to_contain_text("Imported")
    assert_every_month_ties(books)


def test_an_answer_goes_to_similar_files_only_if_that_is_ticked(ledger, visit):
    books = ledger()
    files = [
        books.file(f"bank-{day}.csv", f"Date,Description,Amount\n2026-03-0{day},FEE,-1.00\n") for day in "123"
    ]
    page = visit(Site(books.path), "import")
    page.get_by_label("Statement files").set_input_files(files)
    button(page.locator("#file-0"), SAVINGS).click()
    expect(page.locator(".file.waiting")).to_have_count(2)
    page.locator("#file-1").get_by_label("The same for 1 similar file").check()
    button(page.locator("#file-1"), BANK).click()
    button(page, "Import 3 lines").click()
    left_to_review(page, 3)
    assert [each.account for each in books.books().statements] == [SAVINGS, BANK, BANK]


def test_a_file_that_changes_on_disk_after_its_preview_is_named(ledger, visit):
    books = ledger()
    file = books.file("checking.csv", "Date,Description,Amount\n2026-03-02,RENT,-900.00\n")
    page = visit(Site(books.path), "import")
    page.get_by_label("Statement files").set_input_files(file)
    button(page, BANK).click()
    expect(button(page, "Import 1 line")).to_be_enabled()
    file.write_text("Date,Description,Amount\n2026-03-02,RENT,-1900.00\n")
    os.utime(file, (0, file.stat().st_mtime + 10))
    button(page, "Import 1 line").click()
    expect(page.get_by_role("alert")).to_contain_text("checking.csv has changed on disk since its preview")
    assert not books.books().statements
    expect(page.locator(".file")).to_have_count(0)
    page.get_by_label("Statement files").set_input_files(file)
    button(page, BANK).click()
    expect(page.locator("#recon-preview tbody")).to_contain_text("-1,900.00")


def test_the_keyboard_never_loses_its_place(example, visit):
    page = visit(example, "reconcile")
    current, keys = page.locator(".item.current"), page.keyboard
    keys.type("wc")  # the case's other item can't be confirmed, so it comes next
    left_to_review(page, 7)
    expect(current).to_contain_text("Candidate 1")
    keys.type("u")
    expect(current).to_contain_text("855.00")

    tab(page, "Close")
    button(page, "Sign off").press("Enter")
    expect(page.locator("#step-unbilled[data-status=pass]")).to_be_focused()
    keys.type("u")
    expect(button(page, "Sign off")).to_be_visible()


def test_a_large_ledgers_suggestions_follow_the_list(example, visit, monkeypatch):
    monkeypatch.setattr("fava_beanrecon.snapshot._QUICK_TO_LEARN", 0)
    page, held = visit(example, "overview"), []
    page.route("**/*suggest=true*", lambda route: held.append(route), times=1)
    tab(page, "Reconcile")
    fee = item(page, "PRINTING FEE")
    fee.get_by_text("Looking for a suggestion").click()
    page.keyboard.type("b\n")  # nothing is booked to an account that has not been shown
    held.pop().continue_()
    expect(fee.get_by_role("combobox")).to_have_value("Expenses:Fees:Bank")
    left_to_review(page, 8)
    page.keyboard.type("repairs\n")
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Repairs")


def test_no_view_spills_out_of_a_narrow_window(example, visit):
    page = visit(example, "overview")
    page.set_viewport_size({"width": 380, "height": 800})
    for address in example.every_view():
        page.locator(".recon").evaluate("(node, html) => node.outerHTML = html", str(example.view(**address)))
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, address


def test_a_tables_last_column_stays_in_view(example, visit):
    page = visit(example, "overview")
    for view, width in itertools.product(("overview", "import", "log"), (380, 850, 1000)):
        page.set_viewport_size({"width": width, "height": 800})
        page.locator(".recon").evaluate("(node, html) => node.outerHTML = html", str(example.view(view)))
        hidden = page.locator(".scroll:has(.stacked)").evaluate("node => node.scrollWidth - node.clientWidth")
        assert hidden == 0, (view, width)


def test_a_paper_balance_is_typed_into_the_overviews_cell(ledger, visit):
    books = ledger(txn("2026-01-05", "Sale", "2599.80", other="Income:Sales"))
    books.statement("2026-01-05,SALE,2599.80")
    page = visit(Site(books.path), "overview")
    button(page, "Enter balance").click()
    page.keyboard.type("2 599.80")
    page.keyboard.press("Enter")
    expect(page.locator(".cell")).to_have_text("Clean")
    expect(page.locator(".toast")).to_contain_text("on 2026-01-31 is 2,599.80 USD")


def test_the_picker_offers_only_new_accounts_that_booking_opens(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,CORNER CAFE,-4.10\n2026-01-06,TOY SHOP,-9.00")
    page = visit(Site(books.path), "reconcile")
    field = item(page, "CORNER CAFE").get_by_role("combobox")
    for refused in ("Expense:Coffee", "Expenses:Tea_Room", "Expenses:Tea&Cake", "Expenses:"):
        field.fill(refused)
        expect(page.locator("[data-note='open a new account']")).to_have_count(0)
    field.fill("Expenses:Café")
    expect(page.locator("[data-note='open a new account']")).to_have_count(1)
    item(page, "CORNER CAFE").locator("[value=book]").click()  # without choosing it from the list
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Café")
    left_to_review(page, 1)
    item(page, "TOY SHOP").get_by_role("combobox").fill("meals")
    item(page, "TOY SHOP").locator("[value=book]").click()
    expect(page.locator(".toast")).to_contain_text("Booked to Expenses:Meals")


def test_a_refresh_keeps_what_is_typed_and_highlighted_in_a_picker(ledger, visit):
    books = ledger()
    books.statement("2026-01-05,CORNER CAFE,-4.10\n2026-01-06,TOY SHOP,-9.00")
    page, held = visit(Site(books.path), "reconcile"), []
    page.route("**/act", lambda route: held.append(route), times=1)
    page.keyboard.type("bmeals\nbexp")
    page.keyboard.press("ArrowDown")
    highlighted = page.locator("[role=option][aria-selected=true]").inner_text()
    held.pop().continue_()
    left_to_review(page, 1)
    expect(page.locator(".item.current").get_by_role("combobox")).to_have_value("exp")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text(f"Booked to {highlighted}")


def test_a_rule_is_shown_and_narrowed_before_it_is_made(ledger, visit):
    books = ledger()
    books.statement("\n".join(f"2026-0{month}-10,CORNER CAFE,-{month}.50" for month in (3, 4, 5)))
    page = visit(Site(books.path), "reconcile")
    dialog = page.locator("dialog")
    page.keyboard.type("mbExpenses:Meals\n")
    expect(dialog.locator("[data-caught] li")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    assert books.books().postings == []

    page.keyboard.type("bExpenses:Meals\n")
    dialog.get_by_label("At most").fill("5")
    expect(dialog.locator("[data-caught] li")).to_have_count(1)
    button(dialog, "Make the rule").click()
    left_to_review(page, 1)

    page.get_by_role("link", name="Rules").click()
    button(page, "New rule").click()
    dialog.get_by_label("Text contains").fill("cafe")
    dialog.get_by_label("To account").fill("Expenses:Other")
    expect(dialog.locator("[data-caught] li")).to_have_count(1)
    button(dialog, "Make the rule").click()
    left_to_review(page, 0)
    assert [rule.to for rule in books.books().rules] == ["Expenses:Meals", "Expenses:Other"]


def book_first(page, account):
    page.keyboard.press("b")
    page.keyboard.type(account)
    page.keyboard.press("Enter")


def test_a_pause_brings_a_rejected_booking_back_with_its_error(tmp_path, visit):
    ledger = fees_ledger(tmp_path)
    page = visit(Site(ledger.path), "reconcile")
    book_first(page, "Expenses:Meals")
    expect(page.locator(".toast")).to_contain_text("A meal needs a receipt")
    expect(item(page, "ALDER")).to_contain_text("A meal needs a receipt")
    left_to_review(page, 4)
    assert ledger.errors() == []


def test_an_undo_waits_for_the_answer_that_is_on_its_way(tmp_path, visit):
    ledger, held = fees_ledger(tmp_path), []
    page = visit(Site(ledger.path), "reconcile")
    page.route("**/act", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/act"):
        book_first(page, "Expenses:Other")
    page.keyboard.press("u")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator(".toast")).to_contain_text("Undone")
    books = ledger.books()
    assert ([each.kind for each in books.log.records][-2:], len(waiting(books))) == (["booking", "undo"], 4)


def test_leaving_the_page_asks_for_the_check(tmp_path, visit, monkeypatch):
    monkeypatch.setattr("beanrecon.actions.unchecked._SHORTEST_PAUSE", 10 * PATIENCE)
    ledger = fees_ledger(tmp_path)
    page = visit(Site(ledger.path), "reconcile")
    book_first(page, "Expenses:Meals")
    left_to_review(page, 3)
    page.goto("about:blank")
    for _ in range(PATIENCE // 100):
        if not read_unchecked(ledger.path).bookings:
            break
        page.wait_for_timeout(100)
    assert (len(waiting(ledger.books())), ledger.errors()) == (4, [])
