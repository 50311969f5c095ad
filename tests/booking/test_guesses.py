"""What is proposed for a party that the books hardly know, and what of that is booked in bulk."""

from decimal import Decimal

from beanrecon.actions.waiting import by_party, unbooked_lines
from beanrecon.cli.review_questions import next_question
from beanrecon.learning.suggestions import Suggester
from tests.booking.history import line, paid
from tests.fava.browsing import Site
from tests.ledgers import BANK, txn

SAVINGS = "Assets:Bank:Savings"
LOAN = f"""
2010-01-01 open Liabilities:Mortgage
2010-01-01 open Expenses:Interest
2025-01-01 * "Opening"
  Liabilities:Mortgage  -100000.00 USD
  Equity:Opening-Balances
2025-01-02 * "LAKESIDE MTG"
  {BANK}  -900.00 USD
  Expenses:Interest  500.00 USD
  Liabilities:Mortgage
"""


def booked_to(books, account):
    postings = (each for entry in books.books().contents.transactions for each in entry.postings)
    return [each.units.number for each in postings if each.account == account]


def test_a_stranger_is_not_sent_to_an_account_whose_payments_are_of_another_size():
    suggester = Suggester(
        [paid(f"2025-0{month}-01", "LAKESIDE MTG", "-2186.61", "Liabilities:Mortgage") for month in (1, 2, 3)]
    )
    assert suggester.suggest(line("2025-04-06", "KROGER #877", "-121.63")).account is None
    alike = suggester.suggest(line("2025-04-06", "OAKWOOD HL", "-2100.00"))
    assert (alike.account, alike.by_size_alone) == ("Liabilities:Mortgage", True)


def test_two_orders_from_a_shop_do_not_make_the_next_one_sure():
    orders = [
        ("01-10", "-37.33", "Health"),
        ("01-23", "-47.63", "Shopping"),
        ("02-10", "-105.86", "Shopping"),
    ]
    history = [paid(f"2025-{day}", "AMZN Mktp US", amount, f"Expenses:{to}") for day, amount, to in orders]
    for known in (history[:1], history[1:], history):
        assert Suggester(known).suggest(line("2025-02-20", "AMZN Mktp US", "-106.35")).confidence < 0.9


def test_a_guess_from_the_amount_alone_is_not_booked_with_its_party(ledger):
    books = ledger(txn("2025-12-02", "Ash Cafe", "-20.00", other="Expenses:Meals"))
    books.statement("2026-01-05,QUOKKA LABS,-21.00\n2026-02-05,QUOKKA LABS,-23.00")
    assert {each["account"] for each in books.json("book")["proposals"]} == {"Expenses:Meals"}
    assert "only guesses" in books.run("book", "--accept-party", "quokka", code=2).output
    site = Site(books.path)
    assert "with only a guess" in str(
        site.press(site.view("book").select_one(".party"), "Accept", status=422)
    )
    assert booked_to(books, "Expenses:Meals") == [20]


def test_loan_payments_after_a_missing_month_are_left_for_a_look(ledger):
    books = ledger(LOAN)
    books.statement("\n".join(f"2025-0{month}-02,LAKESIDE MTG,-900.00" for month in (1, 2, 3, 5, 6)))
    loaded = books.books()
    assert len(next_question(loaded, [each for each in loaded.groups if each.review]).like_first) == 2
    books.run("book", "--accept-party", "lakeside")
    assert booked_to(books, "Expenses:Interest") == [500, 498, Decimal("495.99")]


def test_cash_withdrawals_go_to_cash_and_share_an_answer(ledger):
    books = ledger("2010-01-01 open Assets:Cash\n" + txn("2025-12-02", "Ash Cafe", "-40.00"))
    books.statement(
        """
        2026-01-05,ATM WITHDRAWAL 7867 MAIN ST,-40.00
        2026-02-05,ATM WITHDRAWAL 1443 MAIN ST,-100.00
        2026-02-06,CHECK 1001,-700.00
        """
    )
    loaded = books.books()
    cash, cheque = by_party(loaded, unbooked_lines(loaded))
    assert [each.proposal.account for each in cash.lines] == ["Assets:Cash"] * 2
    assert (cash.share_an_answer, cheque.share_an_answer) == (True, False)


def test_a_party_can_be_named_without_its_accents(ledger):
    books = ledger()
    books.statement("2026-01-05,CAFÉ MÜLLER,-4.00")
    books.run("book", "--accept-party", "cafe muller", "--to", "Expenses:Meals")
    assert booked_to(books, "Expenses:Meals") == [4]


def test_a_rule_books_no_transfer_that_the_other_statement_lacks(ledger):
    books = ledger(f'2026-01-01 custom "recon-rule" "book" {SAVINGS}\n  contains: "TO SAV"\n')
    books.statement("2026-01-15,TRANSFER TO SAV,-50.00\n2026-03-16,TRANSFER TO SAV,-60.00")
    books.statement("2026-01-02,INTEREST,1.00\n2026-01-31,INTEREST,1.01", account=SAVINGS, name="saved.csv")
    books.run("book", "--apply")
    assert booked_to(books, SAVINGS) == [60]  # March's statement is yet to come
    [left] = [each for each in books.json("book")["proposals"] if each["verdict"] == "RULE"]
    assert f"the statement of {SAVINGS} has no such line" in left["reason"]
    books.run("book", "--accept-party", "sav", code=2)
