"""What was stored in a released format opens, whole. The sample folders are frozen: never edit them."""

import datetime
import json
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest

from beanrecon.books import load_books
from beanrecon.store.folder import FORMAT_VERSION
from beanrecon.store.records import Kind
from tests.ledgers import BANK, run

SAMPLES = Path(__file__).parent


@pytest.fixture
def v1(tmp_path):
    shutil.copytree(SAMPLES / "v1", tmp_path, dirs_exist_ok=True)
    return tmp_path / "main.beancount"


@pytest.fixture
def v2(tmp_path):
    """Format 1's sample, migrated, with more of everything and a second closed month."""
    shutil.copytree(SAMPLES / "v2", tmp_path, dirs_exist_ok=True)
    return tmp_path / "main.beancount"


def shown(command, ledger, *words):
    return json.loads(run(command, ledger, *words, "--json").stdout)


def test_every_version_has_a_sample():
    assert sorted(path.name for path in SAMPLES.glob("v*")) == [f"v{n}" for n in range(1, FORMAT_VERSION + 1)]


def test_v1_loads_with_every_record(v1):
    books = load_books(v1)
    assert (books.errors, list(books.closed), len(books.lines)) == ([], ["2026-01"], 12)
    assert Counter(record["kind"] for record in shown("log", v1)["records"]) == {
        "statement": 4,
        "decision": 6,
        "booking": 3,
        "enquiry": 3,
        "close": 2,
        "undo": 2,
        "proposal": 2,
        **dict.fromkeys(
            ("rule", "finding", "signoff", "waiver", "reopen", "rename", "input", "gate", "approval"), 1
        ),
    }


def test_v1_records_still_mean_what_they_meant(v1):
    result = shown("reconcile", v1)
    settled = [
        (each["bank"] or each["ledger"])[0]["description"] for each in result["groups"] if each["settled_by"]
    ]
    assert settled == [
        *("RACK SERVER", "LONGWIRE", "ALDER FOODS INV-1002", "MONTHLY FEE"),
        *("OSTERIA VERDE", "MILEPOST", "Retainer by transfer", "CHECK 19"),
    ]
    assert [(row["file"], row["row"]) for row in result["skipped"]] == [("february.csv", 10)]
    assert (result["proofs"][0]["status"], result["proofs"][0]["adjusted_bank"]) == ("ties", "1110.00")
    assert [each["status"] for each in shown("enquiry", v1)["enquiries"]] == ["resolved"]
    assert len(shown("queue", v1)["items"]) == 1
    assert shown("controls", v1)["findings"] == []


def test_v1_knows_its_lines_applies_its_rule_and_guards_its_lock(v1):
    statement = v1.with_name("later.csv")
    statement.write_text(
        "Date,Description,Amount\n2026-02-12,CHECK 19,-486.20\n2026-03-02,MONTHLY FEE,-5.00\n"
    )
    imported = shown("import", v1, statement, "--account", BANK)
    assert (imported["added"], imported["already_known"]) == (1, 1)
    assert [each["account"] for each in shown("book", v1)["proposals"] if each["auto"]] == ["Expenses:Fees"]
    v1.write_text(v1.read_text().replace("-30.00", "-31.00"))
    assert [error.message[:17] for error in load_books(v1).errors] == ["2026-01 is closed"]


def test_v2_has_every_kind_of_record_and_the_manual_describes_each(v2):
    books = load_books(v2)
    assert (books.errors, books.format, list(books.closed)) == ([], 2, ["2026-01", "2026-02"])
    assert {record.kind for record in books.log.records} == set(Kind)
    assert len(shown("log", v2)["records"]) == 45
    manual = (SAMPLES.parent.parent / "docs/reference/format.md").read_text(encoding="utf-8")
    assert [kind for kind in Kind if f"\n| `{kind}` | " not in manual] == []


def test_v2_lines_and_statements_keep_their_details(v2):
    books = load_books(v2)
    lines = {line.text: line for line in books.lines.values()}
    cafe, hotel, order = lines["CAFE CENTRAL"], lines["HOTEL LISBOA"], lines["Order 1"]
    assert (cafe.purchased, cafe.bank_id) == (datetime.date(2026, 3, 10), "T5")
    assert (cafe.foreign_amount, cafe.foreign_currency) == (Decimal("-20.00"), "EUR")
    assert (hotel.card, hotel.category, lines["Tunebox | PAYPAL"].bank_text) == ("4821", "Travel", "PAYPAL")
    assert (order.report, order.gross, order.payout) == (True, Decimal("100.00"), "po_1")
    statements = {each.file: each for each in books.statements}
    assert statements["card.csv"].day_balances[1] == (datetime.date(2026, 3, 4), Decimal("-120.49"))
    assert statements["card-later.csv"].particulars(lines['A "QUOTED" | NAME']).text.endswith("NAME ANYTOWN")
    assert [line.text for line in statements["late.csv"].held] == ["LATE FEE"]
    assert len(books.lines) == 18


def test_v2_records_still_mean_what_they_meant(v2):
    result = shown("reconcile", v2)
    reasons = Counter(group["reason"] for group in result["groups"])
    assert (reasons["Closed with 2026-01."], reasons["Closed with 2026-02."]) == (4, 5)
    ties = [(proof["account"], proof["month"]) for proof in result["proofs"] if proof["status"] == "ties"]
    assert ties == [(BANK, "2026-01"), ("Liabilities:Card", "2026-03")]
    statement = v2.with_name("later.csv")
    statement.write_text("Date,Description,Amount\n2026-04-02,CAFE ROMA,-5.00\n")
    run("import", v2, statement, "--account", "Liabilities:Card", "--signs", "as-is")
    assert [each["account"] for each in shown("book", v2)["proposals"] if each["auto"]] == ["Expenses:Meals"]


@pytest.mark.parametrize("lock", ["2026-01-ef1f1ada", "2026-02-"])
def test_v2_guards_its_locks(v2, lock):
    [path] = v2.parent.glob(f"recon/closes/{lock}*")
    path.write_text(path.read_text().replace('by: "bookkeeper"', 'by: "somebody else"'))
    [error] = load_books(v2).errors
    assert error.message.startswith(f"{lock[:7]} is closed, but its lock was edited")
