import json
import re

import pytest

from beanrecon.store.records import Kind
from tests.closing.months import (
    ACCRUAL,
    BOOKS,
    JANUARY,
    MANUAL,
    failing,
    import_february,
    import_january,
    january,
    steps,
)
from tests.ledgers import CARD, txn

UNSURE = txn("2026-01-20", "Unsure", "-7.00", CARD).replace("*", "!")


def test_lock_edit_reopen_and_lock_again(ledger):
    books = january(ledger)
    assert books.json("close", "2026-01", "--lock", "--by", "Owner", code=0)["locked"]
    assert "Locked by Owner" in steps(books)["lock"]["detail"]
    assert not books.errors()

    books.edit("  Expenses:Rent", "  Expenses:Meals")
    assert books.json("close", "2026-01", code=1)["locked"]
    assert "Expenses:Meals" in steps(books)["lock"]["evidence"][0]["text"]

    result = books.json("reopen", "2026-01", "--reason", "It was a meal", code=0)
    assert (result["locked"], result["reopened"]) == (False, ["2026-01"])
    assert [record.why for record in books.books().log.live(Kind.REOPEN)] == ["It was a meal"]
    books.run("close", "2026-01", "--lock", code=0)
    assert not books.errors()


def test_locking_twice_writes_nothing(ledger):
    books = january(ledger)
    books.run("close", "2026-01", "--lock", code=0)
    before = books.snapshot()
    assert "2026-01 is closed" in books.run("close", "2026-01", "--lock", code=0).output
    assert books.snapshot() == before


def test_a_cheque_outstanding_at_the_close_clears_later(ledger):
    books = january(ledger)
    books.run("close", "2026-01", "--lock", code=0)
    import_february(books).run("close", "2026-02", "--lock", code=0)
    assert [group["ledger"][0]["amount"] for group in books.groups("timing")] == ["-80.00"]
    assert not books.errors()


def test_a_cheque_that_goes_stale_blocks_the_open_month_and_not_the_closed_one(ledger):
    books = january(ledger)
    books.run("close", "2026-01", "--lock", code=0)
    rows = "2026-02-16,CEDAR CAFE,350.00"
    books.statement(rows, "--period", "2026-02-01..2026-12-31", "--closing-balance", "1850.00")
    assert (failing(books), failing(books, "2026-02")) == ([], ["review"])


def test_a_run_of_months_is_locked_whole_or_not_at_all(ledger):
    books = import_february(january(ledger, UNSURE.replace("01-20", "02-20")))
    before = books.snapshot()
    refused = books.run("close", "2026-01..2026-02", "--lock", "--json", code=2)
    assert "2026-02 is not ready" in refused.stderr and "flagged" in refused.stderr
    assert [(each["ready"], each["locked"]) for each in json.loads(refused.stdout)["months"]] == [
        (True, False),
        (False, False),
    ]
    assert books.snapshot() == before

    books.run("close", "2026-01..2026-02", "--waive", "flagged", "--reason", "A draft", code=0)
    assert "earlier_months" in books.run("close", "2026-02", "--lock", code=2).stderr
    assert books.json("close", "2026-01..2026-02", "--lock", code=0)["locked"]
    assert steps(books, "2026-02")["flagged"]["status"] == "waived"
    assert books.json("reopen", "2026-01", "--reason", "Audit")["reopened"] == ["2026-01", "2026-02"]


def test_a_sign_off_lapses_with_the_figures_and_not_with_wording(ledger):
    books = january(ledger, config=MANUAL)
    step = steps(books)["stock-count"]
    assert (step["status"], step["owner"], step["due"]) == ("fail", "Stores", "2026-02-28")
    books.run("close", "2026-01", "--sign", "stock-count", "--by", "Stores", code=0)
    books.edit("Rent for January", "January's rent")
    books.append(ACCRUAL.replace("01-31", "02-01"))
    assert "Signed off by Stores" in steps(books)["stock-count"]["detail"]
    assert failing(books) == []

    books.append(ACCRUAL)
    assert "lapsed" in books.run("close", "2026-01", "--lock", code=2).stderr
    books.run("close", "2026-01", "--sign", "stock-count", code=0)
    books.run("close", "2026-01", "--lock", code=0)


def test_a_waiver_covers_what_blocked_the_step_and_nothing_new(ledger):
    books = january(ledger, UNSURE)
    books.run(
        "close", "2026-01", "--waive", "flagged", "--reason", "Asked | the supplier", "--by", "Owner", code=0
    )
    books.append(ACCRUAL)
    books.edit("Unsure", "Not sure")
    assert "Waived by Owner" in steps(books)["flagged"]["detail"]

    books.append(UNSURE)  # its very twin is something new
    assert "waiver lapsed" in steps(books)["flagged"]["detail"]
    books.run("close", "2026-01", "--waive", "flagged", "--reason", "Both | asked", code=0)
    books.run("close", "2026-01", "--lock", code=0)
    assert "Both | asked" in steps(books)["flagged"]["detail"]


def test_a_waived_proof_does_not_cover_another_difference(ledger):
    books = import_january(ledger(BOOKS), JANUARY, "1510.00")
    books.run("close", "2026-01", "--waive", "proofs", "--reason", "Ten dollars", code=0)
    books.edit("1000.00", "100.00")
    assert failing(books) == ["proofs"]


def test_a_waived_manual_step_lapses_with_the_figures(ledger):
    books = january(ledger, config=MANUAL)
    books.run("close", "2026-01", "--waive", "stock-count", "--reason", "No stock", code=0)
    books.append(ACCRUAL)
    assert failing(books) == ["stock-count"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("close", "2026-13"), "not a month"),
        (("close", "2026-01.."), "not a month"),
        (("close", "2026-02..2026-01"), "backwards"),
        (("close", "1026-01..2026-01"), "more than 600"),
        (("close", "2026-01", "--waive", "flagged"), "needs a reason"),
        (("close", "2026-01", "--waive", "flags", "--reason", "x"), "Its steps are: ledger"),
        (("close", "2026-01", "--waive", "proofs", "--reason", "x"), "nothing to waive"),
        (("close", "2026-01", "--sign", "flagged"), "checks itself"),
        (("close", "2026-01", "--sign", "a", "--lock"), "one at a time"),
        (("close", "2026-01", "--lock", "--reason", "x"), "goes with"),
        (("close", "2025-12", "--waive", "flagged", "--reason", "x"), "is closed"),
        (("reopen", "2025-12", "--reason", " "), "needs a reason"),
        (("reopen", "2026-01", "--reason", "x"), "not closed"),
    ],
)
def test_refusals_write_nothing(ledger, words, message):
    books = january(ledger, UNSURE)
    books.run("close", "2025-12", "--lock", code=0)
    before = books.snapshot()
    assert message in books.run(*words, code=2).stderr
    assert books.snapshot() == before


def test_a_recorded_renaming_keeps_locks_and_sign_offs(ledger):
    books = import_february(january(ledger, config=MANUAL))
    books.run("close", "2026-01..2026-02", "--sign", "stock-count", code=0)
    books.run("close", "2026-01", "--lock", code=0)
    assert books.json("rename", "Expenses:Rent", "Expenses:Premises", code=0)["files"] == ["main.beancount"]
    books.edit("Expenses:Rent", "Expenses:Premises")
    assert not books.errors()
    assert (failing(books), failing(books, "2026-02")) == ([], [])


def test_undoing_a_sign_off_withdraws_it(ledger):
    books = january(ledger, config=MANUAL)
    books.run("close", "2026-01", "--sign", "stock-count", code=0)
    books.run("decide", steps(books)["stock-count"]["record"], "undo")
    assert failing(books) == ["stock-count"]


def test_months_that_are_locked_together_are_logged_in_order(ledger):
    books = ledger(txn("2026-01-05", "Rent", "-400.00"))
    books.statement(
        "2026-01-05,RENT,-400.00", "--period", "2026-01-01..2026-08-31", "--closing-balance", "-400"
    )
    books.run("close", "2026-01..2026-08", "--lock", code=0)
    assert re.findall(r"Closed 2026-0(\d)", books.run("log").stdout) == list("12345678")
