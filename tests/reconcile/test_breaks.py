"""A break or a gap fails the month that it is in, and none before it."""

import datetime
import random
import re
from decimal import Decimal

import pytest

from beanrecon.core.periods import last_day, month_of
from beanrecon_importers.model import BalanceProblem
from tests.ledgers import BANK, txn

BALANCES = "Date,Description,Amount,Balance"
MONTHS = [f"2025-{month:02}" for month in range(1, 7)]
OPENING = txn("2024-12-31", "Opening", 1000, other="Equity:Opening-Balances")


def history(rng):
    """Rows with their running balance, on the first and last day of each month and on some between."""
    rows, balance = [], Decimal(1000)
    for month in MONTHS:
        days = [1, *sorted(rng.choices(range(2, 28), k=rng.randint(3, 6))), last_day(month).day]
        for day in days:
            amount = Decimal(rng.choice((-1, 1)) * rng.randint(100, 40000)).scaleb(-2)
            balance += amount
            rows.append((last_day(month).replace(day=day), f"PARTY {len(rows)}", amount, balance))
    return rows


def text_of(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


def books_of(ledger, rows):
    return ledger(OPENING + "".join(txn(*row[:3]) for row in rows))


def failing(books):
    """The months that are incomplete, or whose proof doesn't tie at their end."""
    loaded = books.books()
    assert [proof.month for proof in loaded.proofs] == MONTHS
    assert not loaded.proofs[-1].opening_difference
    return [
        proof.month
        for proof in loaded.proofs
        if proof.status != "ties"
        or proof.as_of != last_day(proof.month)
        or any(problem.concerns(BANK, proof.month) for problem in loaded.problems)
    ]


def planted(rows, fault, at):
    day, text, amount, balance = rows[at]
    changed = {
        "row missing": [],
        "wrong amount": [(day, text, amount + 7, balance)],
        "wrong balance": [(day, text, amount, balance + 7)],
        "unreadable date": [("soon", text, amount, balance)],
        "unreadable amount": [(day, text, "n/k", balance)],
        "row twice": [rows[at], rows[at]],
    }[fault]
    return [*rows[:at], *changed, *rows[at + 1 :]]


FAULTS = [
    "row missing",
    "wrong amount",
    "wrong balance",
    "unreadable date",
    "row twice",
    "gap",
    "month missing",
]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("seed", range(4))
def test_a_planted_fault_fails_its_own_month_only(ledger, fault, seed):
    rng = random.Random(f"{fault} {seed}")
    rows = history(rng)
    books = books_of(ledger, rows)
    month = rng.choice(MONTHS[1:-1] if fault == "month missing" else MONTHS)
    inside = [at for at, row in enumerate(rows) if month_of(row[0]) == month]
    at = rng.choice(inside[1:-1])
    if fault == "gap":
        files = [rows[:at], [row for row in rows[at:] if row[0] > rows[at][0]]]
    elif fault == "month missing":
        files = [rows[: inside[0]], rows[inside[-1] + 1 :]]
    else:
        cut = last_day(rng.choice(MONTHS))
        broken = planted(rows, fault, at)
        split = next(
            (index for index, row in enumerate(broken) if row[0] != "soon" and row[0] > cut), len(broken)
        )
        files = [some for some in (broken[:split], broken[split:]) if some]
    rng.shuffle(files)
    for number, some in enumerate(files):
        books.statement(text_of(some[:: rng.choice((1, -1))]), header=BALANCES, name=f"{number}.csv")
    assert failing(books) == [month]
    assert "no opening difference" in books.run("opening", BANK, code=2).stderr


@pytest.fixture
def rows():
    return history(random.Random(1))


def in_march(rows):
    return next(at for at, row in enumerate(rows) if row[0] > datetime.date(2025, 3, 1))


def test_later_months_show_what_an_earlier_one_is_missing(ledger, rows):
    books, at = books_of(ledger, rows), in_march(rows)
    result = books.statement(text_of(planted(rows, "row missing", at)), header=BALANCES, code=1)
    assert "Look at 2025-03-" in result["incomplete"][0]["message"]
    proofs = books.json("reconcile")["proofs"]
    missing = str(rows[at][2])
    assert [(each["unexplained"], each["missing_earlier"]) for each in proofs[1:4]] == [
        ("0.00", "0.00"),
        (missing, "0.00"),
        ("0.00", missing),
    ]
    assert "Missing since 2025-03" in books.run("reconcile", code=1).stdout
    books.run("close", "2025-01..2025-02", "--lock", code=0)
    assert "missing since 2025-03" in str(books.json("close", "2025-04", code=1))


def test_an_export_of_the_broken_month_alone_fills_the_break(ledger, rows):
    books = books_of(ledger, rows)
    books.statement(text_of(planted(rows, "row missing", in_march(rows))), header=BALANCES, code=1)
    march = [row for row in rows if row[0].month == 3]
    books.statement(text_of(march), header=BALANCES, name="march.csv", code=0)
    assert failing(books) == []


def test_a_statement_stored_without_daily_balances_is_proved_up_to_its_break(ledger, rows):
    books = books_of(ledger, rows)
    books.statement(text_of(planted(rows, "row missing", in_march(rows))), header=BALANCES, code=1)
    as_in_format_1(books)
    assert failing(books) == ["2025-03"]


def as_in_format_1(books):
    [stored] = (books.folder / "recon" / "statements").iterdir()
    text, removed = re.subn(r'  (day-balances|breaks|problem-kinds): "[^"]*"\n', "", stored.read_text())
    stored.write_text(text)
    assert removed == 3


def test_a_break_is_found_whatever_the_reader_says_of_it(ledger, rows):
    books = books_of(ledger, rows)
    books.statement(text_of(planted(rows, "wrong balance", in_march(rows))), header=BALANCES, code=1)
    [statement] = books.books().statements
    assert statement.breaks == [(rows[in_march(rows)][0],) * 2]


def test_a_problems_kind_and_not_its_wording_narrows_it_to_the_break(ledger, rows, monkeypatch):
    reported = BalanceProblem("A row is missing."), "The file was cut short before its closing balance."
    monkeypatch.setattr("beanrecon_importers.tables.statement_balances._breaks", lambda running: reported)
    books = books_of(ledger, rows)
    books.statement(text_of(planted(rows, "row missing", in_march(rows))), header=BALANCES, code=1)
    problems = books.books().problems
    assert [[month for month in MONTHS if each.concerns(BANK, month)] for each in problems] == [
        ["2025-03"],
        MONTHS,
    ]


def without_last_row_of_march(ledger, rows, files=1):
    """Books and exports that both lack the last row of March, which has another on the same day."""
    at = next(at for at, row in enumerate(rows) if row[0] == datetime.date(2025, 3, 31))
    rows[at - 1] = (rows[at][0], *rows[at - 1][1:])
    books = books_of(ledger, rows[:at] + rows[at + 1 :])
    parts = [rows[:at] + rows[at + 1 :]] if files == 1 else [rows[:at], rows[at + 1 :]]
    for number, some in enumerate(parts):
        books.statement(text_of(some), header=BALANCES, name=f"{number}.csv")
    return books, at


@pytest.mark.parametrize("files", [1, 2, "format 1"])
def test_a_break_between_two_months_leaves_neither_proved(ledger, rows, files):
    books, _ = without_last_row_of_march(ledger, rows, 2 if files == 2 else 1)
    if files == "format 1":
        as_in_format_1(books)
    assert failing(books) == ["2025-03", "2025-04"]
    assert books.books().proofs[2].status == "not checked"
    books.run("close", "2025-01..2025-02", "--lock", code=0)
    books.run("close", "2025-03", "--lock", code=(1, 2))
    assert "2025-03" not in books.books().closed


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize(("row", "month"), [(0, "2025-03"), (-1, "2025-04")])
def test_the_paper_balance_says_which_month_lacks_the_row(ledger, rows, files, row, month):
    books, at = without_last_row_of_march(ledger, rows, files)
    books.run("balance", BANK, "2025-03-31", "--", rows[at + row][3])
    assert failing(books) == [month]


@pytest.mark.parametrize("files", [1, 2])
def test_a_whole_export_of_the_earlier_month_mends_a_break_at_its_end(ledger, rows, files):
    books, at = without_last_row_of_march(ledger, rows, files)
    books.append(txn(*rows[at][:3]))
    books.statement(text_of(row for row in rows if row[0].month == 3), header=BALANCES, name="march.csv")
    assert failing(books) == []


@pytest.mark.parametrize("fault", ["wrong balance", "unreadable amount"])
def test_a_fault_that_is_plainly_in_a_months_first_row_spares_the_month_before(ledger, rows, fault):
    books, at = books_of(ledger, rows), in_march(rows) - 1
    broken = planted(rows, fault, at)
    books.statement(text_of(broken), header=BALANCES, code=1)
    assert failing(books) == ["2025-03"]


def test_a_daily_statement_that_is_missing_around_a_months_end_leaves_it_unproved(ledger):
    def daily(day, opening, closing):
        return (
            f":20:A\n:25:4711\n:28C:1\n:60F:C{day}USD{opening},00\n:61:{day}D1,00NMSCNONREF\n:86:FEE\n"
            f":62F:C{day}USD{closing},00\n-\n"
        )

    books = ledger(OPENING + txn("2025-01-28", "Fee", -1) + txn("2025-02-04", "Fee", -1))
    path = books.file("bank.sta", daily("250128", 1000, 999) + daily("250204", 900, 899))
    books.run("import", path, "--account", BANK, code=1)
    assert [proof.status for proof in books.books().proofs] == ["not checked", "does not tie"]


def test_months_between_two_balances_that_disagree_are_not_checked(ledger, rows):
    books = books_of(ledger, rows)
    bare = [row[:3] for row in planted(rows, "row missing", in_march(rows))]
    books.statement(text_of(bare), "--opening-balance", "1000", "--closing-balance", rows[-1][3], code=1)
    assert [proof.status for proof in books.books().proofs] == [*["not checked"] * 5, "does not tie"]


def test_a_difference_behind_a_gap_is_not_offered_to_equity(ledger):
    books = ledger(OPENING + txn("2025-01-31", "Fee", -1) + txn("2025-03-31", "Fee", -3))
    books.statement("2025-01-31,FEE,-1.00")
    books.statement(
        "2025-03-03,A,5.00,955.00\n2025-03-31,FEE,-3.00,952.00", header=BALANCES, name="b.csv", code=1
    )
    assert [proof.opening_difference for proof in books.books().proofs] == [None] * 3
    assert "opening balance is not known" in books.run("opening", BANK, code=2).stderr


def test_a_later_gap_does_not_hold_up_the_opening_difference(ledger):
    books = ledger()
    books.statement("2025-01-02,A,-1.00,999.00\n2025-01-31,B,-1.00,998.00", header=BALANCES)
    books.statement(
        "2025-03-03,C,5.00,955.00\n2025-03-31,D,-3.00,952.00", header=BALANCES, name="b.csv", code=1
    )
    assert "1000.00 USD" in books.run("opening", BANK, code=0).stdout


def test_any_gap_in_the_account_makes_an_import_incomplete(ledger):
    books = ledger()
    books.statement("2025-03-03,A,-1.00\n2025-03-04,B,-1.00", code=0)
    books.statement("2025-03-06,C,-1.00\n2025-03-31,D,-1.00", name="b.csv", code=1)
    result = books.statement("2025-04-01,E,-1.00", name="c.csv", code=1)
    assert [each["kind"] for each in result["incomplete"]] == ["gap"]


def test_assumed_days_are_named_on_the_checklist(ledger):
    books = ledger(OPENING + txn("2026-01-05", "Rent", -400) + txn("2026-01-30", "Fee", -1))
    books.statement("2026-01-05,RENT,-400.00,600.00\n2026-01-30,FEE,-1.00,599.00", header=BALANCES)
    assert "2026-01-01 to 2026-01-04, 2026-01-31 (a file ends on 2026-01-30)" in str(
        books.json("close", "2026-01")
    )
    books.statement("2026-02-03,FEE,-1.00,598.00", header=BALANCES, name="feb.csv")
    books.run("balance", BANK, "2025-12-31", "1000", code=0)
    assert "Assumed" not in str(books.json("close", "2026-01"))


@pytest.mark.parametrize(("day", "status"), [("31", "ties"), ("29", "not checked")])
def test_a_break_late_in_a_quiet_month_spares_a_balance_of_the_last_day_before(ledger, day, status):
    books = ledger(OPENING + txn(f"2025-01-{day}", "Fee", -1))
    books.statement(f"2025-01-{day},FEE,-1.00,999.00\n2025-02-20,FEE,-1.00,900.00", header=BALANCES, code=1)
    assert books.books().proofs[0].status == status
