"""Monthly downloads that name no account, and the slips that go with them."""

from tests.fava.browsing import Site, text_of
from tests.ledgers import BANK, CARD, txn

SAVINGS = "Assets:Bank:Savings"
HEADER = "Date,Description,Amount,Balance"
JANUARY = "2026-01-05,RENT,-900.00,310.55\n2026-01-09,CAFE,-4.00,306.55\n2026-01-20,PAY,700.00,1006.55"


def test_a_file_goes_to_the_account_whose_balance_it_continues(ledger):
    books = ledger()
    books.statement(JANUARY, header=HEADER)
    books.statement("2026-01-31,INTEREST,1.00,5001.00", header=HEADER, account=SAVINGS, name="saved.csv")
    march = books.file("a.csv", f"{HEADER}\n2026-02-06,CAFE,-6.00,100.55\n2026-03-06,CAFE,-4.00,96.55\n")
    february = books.file(
        "b.csv", f"{HEADER}\n2026-02-05,RENT,-900.00,106.55\n2026-02-06,CAFE,-6.00,100.55\n"
    )
    assert "whose balance it continues" in books.run("import", march, february).output
    accounts = {each.file: each.account for each in books.books().statements}
    assert (accounts["a.csv"], accounts["b.csv"]) == (BANK, BANK)


def test_a_round_balance_or_one_that_two_accounts_have_places_no_file(ledger):
    books = ledger()
    books.statement("2026-01-05,RENT,-9.00,7.55\n2026-01-06,CAFE,-4.00,3.55", header=HEADER)
    rows = "2026-01-07,FEE,-1.00,5.55\n2026-01-08,FEE,-2.00,3.55"
    books.statement(rows, header=HEADER, account=SAVINGS, name="saved.csv")
    following = books.file("a.csv", f"{HEADER}\n2026-02-05,CAFE,-1.00,2.55\n2026-02-06,SWEEP,-2.55,0.00\n")
    assert "which account" in books.run("import", following, code=2).output
    books.run("import", following, "--account", BANK)
    swept = books.file("b.csv", f"{HEADER}\n2026-03-05,PAY,8.00,8.00\n2026-03-06,CAFE,-1.00,7.00\n")
    assert "which account" in books.run("import", swept, code=2).output


def test_a_file_in_the_wrong_account_is_taken_back_before_it_goes_to_the_right_one(ledger):
    books = ledger()
    books.statement(JANUARY, header=HEADER, account=SAVINGS)
    refusal = books.run("import", books.folder / "bank.csv", "--account", BANK, code=2).output
    assert f"already in {SAVINGS}" in refusal
    assert "unimport" in refusal
    books.run("unimport", "bank.csv", "--yes")
    books.statement(JANUARY, header=HEADER)
    assert [each.account for each in books.books().lines.values()] == [BANK] * 3


def test_a_gap_between_two_entered_balances_says_by_how_much_they_disagree(ledger):
    books = ledger()
    for month in (1, 2, 3):
        rows = f"2026-0{month}-10,CAFE,-4.00\n2026-0{month}-20,SHOP,-6.00"
        books.statement(rows, "--signs", "as-is", account=CARD, name=f"{month}.csv")
    books.run("balance", CARD, "2026-01", "671.98")
    mistyped = books.run("balance", CARD, "2026-03", "637.98").output
    assert "balances of 2026-01-31 and 2026-03-31 leave 54.00 USD unexplained" in mistyped
    books.run("balance", CARD, "2026-01", "617.98")
    assert not books.books().problems


def test_a_file_whose_rows_another_account_has_gets_a_caution(ledger):
    days = {f"2026-01-1{number}": f"-{number}7.25" for number in range(1, 6)}
    books = ledger("".join(txn(day, "Shop", amount) for day, amount in days.items()))
    rows = "".join(f"{day},SHOP,{amount}\n" for day, amount in days.items())
    path = books.file("bank.csv", f"Date,Description,Amount\n{rows}")
    caution = f"It may be a statement of {BANK}, which has 5 of its 5 rows."
    assert caution in books.run("import", path, "--account", SAVINGS, "--signs", "as-is").output
    books.run("unimport", "bank.csv", "--yes")
    assert "may be a statement" not in books.run("import", path, "--account", BANK, "--signs", "as-is").output


def test_the_remedy_for_an_accounts_gaps_is_given_once(ledger):
    books = ledger()
    for month in (1, 2, 3):
        books.statement(f"2026-0{month}-10,CAFE,-4.00", "--signs", "as-is", account=CARD, name=f"{month}.csv")
    for text in (books.run("reconcile").output, text_of(Site(books.path).view())):
        assert (text.count("No statement of"), text.count("Import the statement for")) == (2, 1)
