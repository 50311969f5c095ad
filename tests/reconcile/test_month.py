"""One month, from statement to review list, through a ledger and through `compare`."""

import json
import subprocess
import sys
from decimal import Decimal

import pytest

from tests.ledgers import BANK, run, txn

STATEMENT = """
2026-03-01,Rent,-1200
2026-03-05,AWS,-59.99
2026-03-10,Client payment - Acme,5000
2026-03-14,Cheque 2004,-800
2026-03-15,Payroll debit,-3200
2026-03-18,Zoom,-45
2026-03-18,Zoom,-45
2026-03-22,Unknown debit,-340
"""
BOOKS = """
2026-03-01,Rent expense,-1200
2026-03-05,Hosting,-59.99
2026-03-10,Invoice 1010 - Acme,5000
2026-03-10,Cheque 2004 issued,-800
2026-03-15,Payroll - wages,-2600
2026-03-15,Payroll - employer taxes,-600
2026-03-18,Zoom subscription,-45
"""


def entries(rows):
    return "".join(txn(*row.split(",")) for row in rows.strip().splitlines())


@pytest.fixture(params=["ledger", "compare"])
def reconciled(request, ledger):
    def result(bank, books, *flags):
        made = ledger(entries(books))
        if request.param == "ledger":
            made.statement(bank)
            return made.run("reconcile", *flags)
        files = [
            made.file(name, f"Date,Description,Amount{rows}")
            for name, rows in (("bank.csv", bank), ("b.csv", books))
        ]
        return run("compare", *files, *flags)

    return result


def test_eight_lines_come_down_to_three_questions(reconciled):
    done = reconciled(STATEMENT, BOOKS, "--json")
    result = json.loads(done.stdout)
    assert done.exit_code == 1
    assert result["complete"] is True
    assert result["summary"] == {
        "bank_lines": 8,
        "ledger_lines": 7,
        "skipped_rows": 0,
        "needs_review": 3,
        "matched_ratio": 0.625,
        "matched": 4,
        "timing": 1,
        "split": 1,
        "duplicate": 1,
        "unmatched": 1,
        "amount_difference": 0,
        "reversal": 0,
        "ambiguous": 0,
        "outstanding": 0,
    }
    [timing] = [group for group in result["groups"] if group["bucket"] == "timing"]
    assert timing["difference"] == "0.00"
    assert timing["bank"][0] | {"id": "", "file": "", "line": 0} == {
        "id": "",
        "file": "",
        "line": 0,
        "date": "2026-03-14",
        "amount": "-800.00",
        "currency": timing["bank"][0]["currency"],
        "description": "Cheque 2004",
    }


def test_two_splits_that_compete_settle_nothing(reconciled):
    bank = "\n2026-03-02,A,100\n2026-03-02,B,50\n"
    books = "\n2026-03-02,C,40\n2026-03-02,D,60\n2026-03-02,E,150\n"
    groups = json.loads(reconciled(bank, books, "--json").stdout)["groups"]
    rows = [row["id"] for group in groups for row in group["bank"] + group["ledger"]]
    assert len(rows) == len(set(rows)) == 5
    assert all(group["review"] for group in groups if group["bank"])
    assert sum(Decimal(group["difference"]) for group in groups) == -100


def test_a_skipped_row_is_said_before_anything_else(reconciled):
    bank = "\n2026-03-01,Rent,-1200\nnot-a-date,Power,-60\n2026-03-05,Hosting,-59.99\n"
    done = reconciled(bank, "\n2026-03-01,Rent,-1200\n2026-03-05,Hosting,-59.99\n")
    assert done.exit_code == 1
    assert done.stdout.splitlines()[0] == "Incomplete: 1 row of bank.csv was never considered."
    assert "Row 3 of bank.csv" in done.stdout


def test_the_terminal_gives_the_count_then_the_items_then_the_totals(ledger):
    books = ledger(entries(BOOKS))
    books.statement(STATEMENT)
    text = books.run("reconcile", code=1).stdout
    [unknown] = books.groups("unmatched")
    landmarks = ["3 items need review", f"{unknown['id'][:8]} book ", "Bucket", "Statement balance"]
    assert [text.index(each) for each in landmarks] == sorted(text.index(each) for each in landmarks)


def test_a_clean_month_exits_0(ledger):
    books = ledger(txn("2026-03-01", "Rent", -1200))
    books.statement("2026-03-01,RENT,-1200.00")
    assert "Nothing needs review." in books.run("reconcile", code=0).stdout


def test_bank_text_cannot_command_the_terminal(ledger):
    books = ledger()
    books.statement("2026-03-01,[bold]\x1b]0;owned\x07 \u202eLIVE,-1.00")
    text = books.run("reconcile").stdout
    assert "[bold]" in text
    assert not {"\x1b", "\x07", "\u202e"} & set(text)


def test_filters_narrow_the_view_and_change_no_match(ledger):
    books = ledger(txn("2026-03-30", "Cheque 17", -80) + txn("2026-05-04", "Rent", -900))
    books.statement("2026-03-02,Fee,-1.00\n2026-04-02,CHECK 17,-80.00\n2026-05-04,RENT,-900.00")
    march = books.json("reconcile", "--month", "2026-03", "--account", "Assets:Bank")
    assert [group["bucket"] for group in march["groups"]] == ["unmatched", "timing"]
    assert [proof["month"] for proof in march["proofs"]] == ["2026-03"]


def test_a_month_with_no_statement_is_not_clean(ledger):
    books = ledger(txn("2026-03-01", "Rent", -1200))
    books.statement("2026-03-01,RENT,-1200.00")
    assert books.json("reconcile", "--month", "2026-07", code=1)["complete"] is False


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--month", "March"), "YYYY-MM"), (("--account", "Assets:Nowhere"), f"those that have: {BANK}")],
)
def test_a_bad_filter_is_refused(ledger, flags, message):
    books = ledger()
    books.statement("2026-03-01,RENT,-1200.00")
    assert message in books.run("reconcile", *flags, code=2).stderr


def test_a_ledger_that_does_not_load_is_incomplete(ledger):
    books = ledger(txn("2026-03-01", "Rent", -1200) + '\n2026-03-02 * "Broken\n')
    books.statement("2026-03-01,RENT,-1200.00")
    assert [each["kind"] for each in books.json("reconcile", code=1)["incomplete"]] == ["ledger"]


def test_bean_check_imports_nothing_heavy(ledger):
    books = ledger(txn("2026-03-01", "Rent", -1200))
    books.statement("2026-03-01,RENT,-1200.00")
    script = "import sys; from beancount import loader; loader.load_file(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, books.path], text=True).split()
    assert "beanrecon.plugin" in loaded
    heavy = {"rich", "beangulp", "fava", "beanquery", "filelock", "beanrecon_importers.reading", "tempfile"}
    assert not heavy & set(loaded)


def test_a_month_names_the_account_whose_statement_is_missing(ledger):
    books = ledger(txn("2026-04-01", "Rent", -1200))
    books.statement("2026-04-01,RENT,-1200.00")
    books.statement("2026-03-31,INTEREST,1.00", account="Assets:Bank:Savings")
    [problem] = books.json("reconcile", "--month", "2026-04", code=1)["incomplete"]
    assert problem["message"] == "No statement of Assets:Bank:Savings reaches into 2026-04."
    books.run("reconcile", "--month", "2026-04", "--account", BANK, code=0)
