"""A household is shown what its books have data for, and a card's proof has a card's words."""

import pytest

from beanrecon.store.roles import KINDS, Roles
from tests.fava.browsing import Site, text_of
from tests.ledgers import CARD, run, txn

HOME = (
    "2010-01-01 open Income:Salary\n"
    + txn("2026-03-02", "Pay", "3000.00", other="Income:Salary")
    + txn("2026-03-03", "Rent", "-900.00", other="Expenses:Rent")
)
SALE = txn("2026-03-04", "Pots", "80.00", other="Income:Sales")


@pytest.fixture
def home(ledger):
    books = ledger(HOME)
    books.statement("2026-03-02,PAY,3000.00\n2026-03-03,RENT,-900.00")
    return books


def tabs(site, view="overview"):
    return [each.contents[0].strip() for each in site.view(view).select(".tabs a")]


@pytest.mark.parametrize(
    ("used", "is_business"),
    [
        ("Assets:Bank Expenses:Food", False),
        ("Income:Salary Income:Other Income:Ebay Assets:Receivable:Ann Expenses:Taxes:Payroll", False),
        ("Income:Salary:Acme-Services Income:Interest", False),
        ("Income:Salary Income:Consulting", True),
        ("Income:Salary Expenses:COGS", True),
        ("Income:Umsatz", True),
        ("Liabilities:Payable Expenses:Office", True),
    ],
)
def test_a_business_is_told_by_the_accounts_that_it_uses(used, is_business):
    roles = Roles([], {f"name_{kind}": kind.capitalize() for kind in KINDS})
    assert roles.show_a_business(used.split()) == is_business


def test_business_reports_and_checks_appear_with_the_first_sale(home):
    def shown():
        controls, checklist = home.run("controls").output, home.run("close", "2026-03").output
        packet = home.run("packet", "2026-03").stdout
        return {
            "ratios": "Net margin" in home.run("ratios").output,
            "controls": "Not checked" in controls or "could not be made" in controls,
            "unchecked steps": "only in part" in checklist,
            "idle steps": "[depreciation]" in checklist,
            "packet's ratios": "Net margin" in packet,
            "packet's checks": "Not checked (" in packet,
            "packet's ageing": "Aged payables" in packet,
        }

    assert not any(shown().values()), shown()
    home.append(SALE)
    assert all(shown().values()), shown()


def test_programs_still_get_everything(home):
    assert home.json("ratios")["ratios"]["net_margin"]["value"] == "0.7000"
    assert "Net margin" in home.run("ratios", "--all").output
    assert [each["applies"] for each in home.json("controls")["not_checked"]] == [False] * 6
    assert "depreciation" in [step["id"] for step in home.json("close", "2026-03")["checklist"]]
    assert {"ratios", "findings", "aged-payables"} <= home.json("packet", "2026-03")["tables"].keys()


def test_a_households_check_that_lacks_part_of_its_input_says_so(home):
    home.append(txn("2026-03-05", "Nanny", "-400.00", meta='employee: "Jo"'))
    assert [line for line in home.run("controls").output.splitlines() if "Not checked" in line] == [
        "Not checked, payroll: There is no roster. Add recon-employee records."
    ]
    assert "Controls" in tabs(Site(home.path))


@pytest.mark.parametrize(
    ("starter", "more"), [("household", []), ("business", ["Controls", "Ratios", "Assets"])]
)
def test_new_books_go_by_their_chart_of_accounts(tmp_path, starter, more):
    run("init", tmp_path / "main.beancount", "--starter", starter, "--currency", "USD")
    assert tabs(Site(tmp_path / "main.beancount")) == ["Overview", "Import", *more]


def test_tabs_appear_with_their_data_and_every_address_works(ledger):
    books = ledger(HOME)
    books.statement("2026-03-02,PAY,3000.00")
    site = Site(books.path)
    assert tabs(site) == ["Overview", "Import", "Book", "Reconcile", "Close", "Spending", "Audit log"]
    assert "Approvals" not in text_of(site.view("reconcile"))
    assert "Not checked" not in text_of(site.view("controls"))
    assert ("Ratios" in tabs(site, "ratios"), "Net margin" in text_of(site.view("ratios"))) == (True, True)
    books.append(SALE)
    assert {"Controls", "Ratios", "Assets"} <= set(tabs(Site(books.path)))


def test_a_cards_proof_speaks_of_charges_and_payments(ledger):
    books = ledger(
        txn("2026-03-02", "Cafe", "-5.00", CARD)
        + txn("2026-03-30", "Toys", "-20.00", CARD)
        + txn("2026-03-31", "Payment", "7.00", CARD, other="Assets:Bank:Savings")
    )
    books.statement("2026-03-02,CAFE,-5.00", "--signs", "as-is", account=CARD)
    books.run("balance", CARD, "2026-03-31", "5.00")
    site = Site(books.path)
    for text in (
        books.run("reconcile").output,
        books.run("close", "2026-03", "--all").output,
        books.run("packet", "2026-03").stdout,
        *(text_of(site.view(view)) for view in ("overview", "reconcile", "close")),
    ):
        words = text.lower()
        assert "uncleared charges" in words
        assert "uncleared payments" in words
        assert not any(each in words for each in ("in transit", "deposit", "outstanding payments"))
    [proof] = books.json("reconcile")["proofs"]
    assert (proof["deposits_in_transit"], proof["outstanding_payments"]) == ("7.00", "-20.00")
