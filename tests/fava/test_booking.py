"""The entry editor, the booking view and the close of several months, by their forms."""

import re
from decimal import Decimal
from urllib.parse import urlencode

import pytest

from beanrecon.actions.waiting import waiting_line
from fava_beanrecon.tokens import line_token
from tests.fava.browsing import Site, filled_in, text_of
from tests.ledgers import BANK, CARD, run, txn

SLIP = """
2026-01-15 * "Halden Labs" "Pay" #work
  Assets:Bank:Checking  800.00 USD
  Income:Sales  -1000.00 USD
  Expenses:Fees  150.00 USD
  Expenses:Rent  50.00 USD
"""
CAFE = "\n".join(f"2026-0{month}-05,CORNER CAFE,-{month}.10" for month in range(1, 7))


def entries(site):
    found = [each for each in site.books().contents.transactions if "recon-record" in each.meta]
    return sorted(found, key=lambda each: each.date)


def legs(entry):
    return {each.account: str(each.units.number) for each in entry.postings if each.account != BANK}


def party(site, name, **parameters):
    [found] = [each for each in site.view("book", **parameters).select(".party") if name in each.h4.text]
    return found


def party_lines(card):
    return card.select_one(".heading [name=lines]")["value"]


def status(site, item, **typed):
    return site.post("entry", **filled_in(item.form) | typed).json


@pytest.fixture
def pay(ledger):
    books = ledger(SLIP)
    books.statement("2026-01-15,HALDEN LABS PAYROLL,800.00\n2026-02-15,HALDEN LABS PAYROLL,800.00")
    return books


@pytest.fixture
def cafe(ledger):
    books = ledger()
    books.statement(f"{CAFE}\n2026-06-20,TOY SHOP,-9.00")
    return books


@pytest.mark.parametrize("incognito", [False, True])
@pytest.mark.parametrize("view", ["book", "reconcile"])
def test_a_proposal_that_stands_is_booked_whole(pay, view, incognito):
    site = Site(pay.path, incognito=incognito)
    item = site.view(view).select_one(".item")
    assert len(item.select(".leg")) == 3
    assert ("150.00" in str(item)) != incognito
    site.press(item, "Book")
    [entry] = entries(site)
    assert legs(entry) == {"Income:Sales": "-1000.00", "Expenses:Fees": "150.00", "Expenses:Rent": "50.00"}
    assert (entry.payee, entry.narration) == ("Halden Labs", "Pay")


def test_a_changed_leg_moves_the_rest_and_only_changed_wording_counts(pay):
    site = Site(pay.path)
    item = site.view("book").select_one(".item")
    share = item.select_one(".leg-share[value='150.00']")["name"]
    typed = {
        share: "175.00",
        "payee": "stale",
        "tags": "#a, b",
        "links": "^slip-2",
        "edited": "legs tags links",
    }
    shown = status(site, item, **typed)
    assert (shown["rest"], shown["status"]) == ("-1,025.00", "It balances.")
    site.press(item, "Book", **typed)
    [entry] = entries(site)
    assert legs(entry) == {"Income:Sales": "-1025.00", "Expenses:Fees": "175.00", "Expenses:Rent": "50.00"}
    assert (entry.payee, entry.tags, entry.links) == ("Halden Labs", {"a", "b"}, {"slip-2"})


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"account": "Expenses:Meals", "share": "4"}, "5.00 USD is left."),
        ({"account": "Expenses:Meals", "share": "10%"}, "8.10 USD is left."),
        ({"account": "Expenses:Meals", "share": "4,50"}, "is not an amount"),
        ({"account": "", "share": "4"}, "Choose the account that takes 4"),
        ({"account": "Expenses:Meals", "account-1": "Expenses:Rent"}, "all legs but one"),
        ({"account": "Expenses:Meals", "share": "10", "account-1": "Expenses:Rent"}, "1.00 USD more"),
        ({"account": "Expenses:Meals", "tags": "a!", "edited": "tags"}, "is not a tag"),
        ({"account": BANK}, "its other side"),
    ],
)
def test_the_editor_says_what_is_left_or_wrong_and_that_is_not_booked(cafe, typed, said):
    site = Site(cafe.path)
    item = party(site, "Toy Shop").select_one(".item")
    assert said in status(site, item, **typed)["status"]
    site.press(item, "Book", 422, **typed)
    assert not entries(site)


def test_one_answer_books_a_party_across_months_and_one_undo_takes_it_back(cafe):
    site = Site(cafe.path)
    card = party(site, "Corner Cafe")
    assert "4 more lines" in text_of(card)
    typed = {"account": "Expenses:Meals", "share": "50%", "account-1": "Assets:Owed", "open-account-1": "1"}
    site.press(card, "Book all 6", 422, lines=party_lines(card), **typed | {"share": "0.55"})
    done = site.press(card, "Book all 6", lines=party_lines(card), **typed)
    assert [legs(each)["Assets:Owed"] for each in entries(site)] == [
        "0.55",
        "1.05",
        "1.55",
        "2.05",
        "2.55",
        "3.05",
    ]
    site.post(action="undo", records=" ".join(done["undo"]), version=done["version"])
    assert not entries(site)


def test_a_partys_lines_follow_the_one_that_was_split(ledger):
    books = ledger()
    books.statement("\n".join(f"2026-0{month}-15,HALDEN LABS PAYROLL,800.00" for month in (1, 2, 3)))
    site = Site(books.path)
    typed = {"account": "Expenses:Fees", "share": "200", "account-1": "Income:Sales"}
    site.press(site.view("book").select_one(".item"), "Book", **typed)
    site.press(party(site, "Halden"), "Accept 2")
    assert [legs(each) for each in entries(site)] == [
        {"Expenses:Fees": "200.00", "Income:Sales": "-1000.00"}
    ] * 3


def test_a_bulk_acceptance_keeps_a_lines_edit_and_leaves_a_proposal_that_has_changed(cafe):
    site = Site(cafe.path)
    site.press(party(site, "Cafe").select_one(".item"), "Book", account="Expenses:Meals")
    shown = party(site, "Cafe")
    tokens = party_lines(shown).split()
    tokens[-1] = f"{tokens[-1][:17]}000000"
    edit = urlencode(filled_in(shown.select_one(".item form")) | {"account": "Expenses:Rent"})
    done = site.press(shown, "Accept 5", lines=" ".join(tokens), **{f"edit-{tokens[0][:16]}": edit})
    assert done["message"] == "Booked 4 entries. Left 1 line with a new proposal, for you to look at."
    assert ["Expenses:Rent" in legs(each) for each in entries(site)] == [False, True, False, False, False]


def test_a_selection_of_several_parties_goes_to_one_account(cafe):
    site = Site(cafe.path)
    view = site.view("book")
    lines = " ".join(each.select_one(".item")["data-line"] for each in view.select(".party"))
    site.press(view, "Book there", 422, lines=lines)
    site.press(view, "Book there", lines=lines, account="Expenses:Treats", open="1")
    assert [legs(each) for each in entries(site)] == [
        {"Expenses:Treats": "1.10"},
        {"Expenses:Treats": "9.00"},
    ]


def test_both_sides_of_a_transfer_are_one_entry(ledger):
    books = ledger()
    books.statement("2026-01-05,CARD AUTOPAY,-300.00")
    books.statement("2026-01-06,PAYMENT THANK YOU,300.00", "--signs", "as-is", account=CARD, name="c.csv")
    site = Site(books.path)
    assert len(site.view("book").select(".item")) == 1
    site.press(site.view("book").select_one(".party"), "Accept 1")
    assert [legs(each) for each in entries(site)] == [{CARD: "300.00"}]
    assert "No line waits" in site.view("book").text


def test_the_other_side_of_a_conversion_is_chosen_where_several_fit(ledger):
    books = ledger("2020-01-01 open Assets:Euro EUR\n")
    books.statement("2026-01-09,WISE,-500.00\n2026-01-10,TOY SHOP,-450.00")
    books.statement("2026-01-11,CONVERTED,460.84", "--currency", "EUR", account="Assets:Euro", name="e.csv")
    site = Site(books.path)
    item = party(site, "Converted").select_one(".item")
    assert "“Other side”" in site.press(item, "Book", 422, account=BANK)["message"]
    [wise] = [name for name, text in status(site, item, account=BANK)["sides"].items() if "WISE" in text]
    site.press(item, "Book", account=BANK, **{"with": wise})
    assert [str(each.units) for each in entries(site)[0].postings] == ["-500.00 USD", "460.84 EUR"]


def test_a_confidence_accepts_only_what_is_that_sure_and_in_view(ledger):
    history = (
        txn(f"2025-{month:02}-05", "Lunch", "-7.77", other="Expenses:Meals", payee="Corner Cafe")
        for month in range(1, 9)
    )
    books = ledger("".join(history))
    books.statement(f"{CAFE}\n2026-06-20,TOY SHOP,-9.00")
    site = Site(books.path)
    site.press(site.view("book", above="70", month="2026-03").select_one("#bulk"), "Accept 1 entry")
    site.press(site.view("book", above="70").select_one("#bulk"), "Accept 5 entries")
    assert sum(Decimal(legs(each)["Expenses:Meals"]) for each in entries(site)) == Decimal("21.60")
    assert "confidence of 70% or more" in site.view("log").text
    assert "no confidence of 1%" in site.view("book", above="1").text


def test_doubted_flagged_and_invoice_lines_are_marked_and_no_bulk_acceptance_takes_them(example):
    fee = example.item("PRINTING FEE")["id"][5:]
    run("queue", example.path, "escalate", fee, "--why", "Ask the bank")
    view = example.view("book", above="50")
    held = {text_of(each.select_one(".tag")): each for each in view.select(".item:has(.tag)")}
    assert held.keys() == {"Doubted", "Flagged", "Invoice"}
    assert "approval queue" in held["Flagged"].text
    named = " ".join(each["value"] for each in view.select("[name=lines]"))
    assert not any(each["id"][5:] in named or each.select("[type=checkbox]") for each in held.values())
    books = example.books()
    tokens = [line_token(waiting_line(books, books.lines[each["id"][5:]]).proposal) for each in held.values()]
    refused = example.post(action="accept", lines=" ".join(tokens), version=example.version())
    assert refused.json["message"] == "Nothing was booked. Left 3 lines to be answered singly."


def test_a_long_party_has_pages_of_its_own(ledger):
    books = ledger()
    books.statement(
        "\n".join(f"2026-01-{number % 28 + 1:02},CORNER CAFE,-{number}.10" for number in range(60))
    )
    site = Site(books.path)
    name = party(site, "Cafe")["id"].removeprefix("party-")
    assert [len(site.view("book", party=name, page=number).select(".item")) for number in (1, 2)] == [50, 10]


def test_months_are_waived_and_locked_together_as_far_as_they_are_ready(ledger):
    books = ledger("".join(txn(f"2026-0{month}-05", "Rent", "-900.00") for month in (1, 2)))
    books.statement("2026-01-05,RENT,-900.00\n2026-02-05,RENT,-900.00\n2026-03-31,FEE,-1.00")
    site = Site(books.path)
    assert "through=2026-03" in site.view("close").select_one("#lock a")["href"]

    def together():
        return site.view("close", through="2026-03")

    site.press(together(), "Lock 3 months", 422)
    site.press(together().select_one("#step-proofs"), "Waive for 3 months", why="The bank gives no balance")
    assert site.press(together(), "Lock 2 months")["message"] == "2026-01 to 2026-02 are closed."
    assert list(site.books().closed) == ["2026-01", "2026-02"]
    assert together().select_one("#step-review")["data-status"] == "fail"


def test_a_partys_bookings_are_found_in_the_log_and_undone_together(ledger):
    books = ledger()
    books.statement("2026-01-05,ASH CAFE,-4.00\n2026-02-05,ASH CAFE,-5.00\n2026-02-06,ELM TOYS,-9.00")
    books.run("book", "--accept-party", "ash", "--to", "Expenses:Rent")
    books.run("book", "--accept-party", "elm", "--to", "Expenses:Other")
    site = Site(books.path)
    found = site.view("log", q="ash cafe")
    assert [re.search(r"line (\S+)", text_of(row))[1] for row in found.select("tbody tr")] == [
        "2026-02-05",
        "2026-01-05",
    ]
    site.press(found, "Undo all 2")
    assert [each.postings[0].units.number for each in site.books().contents.transactions] == [-9]


def test_an_unmatched_line_shows_no_confidence_but_that_of_its_proposal(ledger):
    books = ledger()
    books.statement("2026-01-05,QUOKKA LABS,-4.00")
    assert "% sure" not in text_of(Site(books.path).item("QUOKKA"))
